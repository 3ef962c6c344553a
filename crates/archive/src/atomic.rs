//! Files that appear whole and together, or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{ArchiveError, Problem};

const BUFFER_SIZE: usize = 1 << 18;

/// The temporary files and the new folders of all batches that are still open.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Files that are written under temporary names, and take their own in [`commit`](Self::commit).
///
/// A batch that is dropped leaves nothing behind, and existing files as they were. A device or a pipe cannot wait,
/// and is written at once.
#[derive(Default, Debug)]
pub struct Batch {
    files: Vec<Staged>,
    /// Parents first.
    new_folders: Vec<PathBuf>,
}

#[derive(Debug)]
struct Staged {
    temporary: PathBuf,
    path: PathBuf,
}

impl Batch {
    /// Adds the file at `path`, and the folders above it, with what `write` produces.
    pub fn add(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), ArchiveError> {
        self.add_file(path, false, write)
    }

    /// Adds an entry of a jar as a file or a directory in `folder`. A name that would lead outside is refused.
    pub fn add_entry(&mut self, folder: &Path, name: &str, bytes: &[u8]) -> Result<(), ArchiveError> {
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if !is_inside || name.is_empty() {
            return Err(Problem::LeavesFolder.in_entry(folder, name));
        }
        let path = folder.join(name);
        if name.ends_with('/') {
            self.create_folders(&path, &mut unfinished()).map_err(|error| Problem::Write(error).in_file(&path))
        } else {
            self.add(&path, |out| out.write_all(bytes))
        }
    }

    pub(crate) fn add_file(
        &mut self,
        path: &Path,
        is_executable: bool,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), ArchiveError> {
        let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
        let file = if is_special { File::create(path) } else { self.create_temporary(path, is_executable) };
        let fill = |file: File| {
            let mut writer = BufWriter::with_capacity(BUFFER_SIZE, file);
            write(&mut writer).and_then(|()| writer.flush())
        };
        file.and_then(fill).map_err(|error| Problem::Write(error).in_file(path))
    }

    #[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
    fn create_temporary(&mut self, path: &Path, is_executable: bool) -> io::Result<File> {
        // A symbolic link stays, and its target is replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let (folder, mut unfinished) = (path.parent().unwrap_or(&path), unfinished());
        self.create_folders(folder, &mut unfinished)?;
        let mut builder = tempfile::Builder::new();
        // The umask narrows these, as it does for any new file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable { 0o777 } else { 0o666 }));
        let (file, temporary) = builder.prefix(".jarpress-").tempfile_in(folder)?.keep()?;
        unfinished.insert(temporary.clone());
        self.files.push(Staged { temporary, path });
        Ok(file)
    }

    fn create_folders(&mut self, folder: &Path, unfinished: &mut BTreeSet<PathBuf>) -> io::Result<()> {
        let folder = std::path::absolute(folder)?;
        let absent: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        unfinished.extend(absent.iter().map(PathBuf::from));
        self.new_folders.extend(absent.iter().rev().map(PathBuf::from));
        fs::create_dir_all(folder)
    }

    /// Gives each file its name. All bytes are written by now, so what is left to fail is a rename within a folder.
    pub fn commit(mut self) -> Result<(), ArchiveError> {
        let mut unfinished = unfinished();
        if let Some(Staged { path, .. }) = self.files.iter().find(|file| file.path.is_dir()) {
            return Err(Problem::Write(io::ErrorKind::IsADirectory.into()).in_file(path));
        }
        for Staged { temporary, path } in &self.files {
            fs::rename(temporary, path).map_err(|error| Problem::Write(error).in_file(path))?;
        }
        let temporaries = self.files.drain(..).map(|file| file.temporary);
        temporaries.chain(self.new_folders.drain(..)).for_each(|path| _ = unfinished.remove(&path));
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        for path in self.files.iter().map(|file| &file.temporary).chain(self.new_folders.iter().rev()) {
            remove(path);
            unfinished.remove(path);
        }
    }
}

/// A folder in which somebody else has put a file stays.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
}

/// For a process that is told to stop: takes back what every open [`Batch`] has written, and calls `exit` while no
/// other thread can add to one. A commit that is under way is finished first.
#[doc(hidden)]
pub fn abandon_batches(exit: impl FnOnce()) {
    let unfinished = unfinished();
    // A folder sorts before what is in it.
    unfinished.iter().rev().for_each(|path| remove(path));
    exit();
}

/// Creates or replaces one file, as a [`Batch`] of its own.
#[doc(hidden)]
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), ArchiveError> {
    let mut batch = Batch::default();
    batch.add(path, write)?;
    batch.commit()
}
