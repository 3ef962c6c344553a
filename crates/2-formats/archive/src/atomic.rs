//! Files that appear whole and together, or not at all.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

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
            self.create_folders(&path).map_err(|error| Problem::Write(error).in_file(&path))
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
        // What `new/../old` means is settled only once `new` exists.
        let file = self.create_folders(path.parent().unwrap_or(path)).and_then(|()| {
            let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
            if is_special { File::create(path) } else { self.create_temporary(path, is_executable) }
        });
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
        let mut builder = tempfile::Builder::new();
        // The umask narrows these, as it does for any new file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable { 0o777 } else { 0o666 }));
        let (file, temporary) = builder.prefix(".jarpress-").tempfile_in(folder)?.keep()?;
        unfinished.insert(temporary.clone());
        self.files.push(Staged { temporary, path });
        Ok(file)
    }

    /// One by one, so that only what is really made here is taken back.
    fn create_folders(&mut self, folder: &Path) -> io::Result<()> {
        let absent: Vec<&Path> = folder.ancestors().take_while(|it| *it != Path::new("") && !it.exists()).collect();
        for folder in absent.into_iter().rev() {
            let mut unfinished = unfinished();
            match fs::create_dir(folder) {
                Ok(()) => {
                    let folder = folder.canonicalize()?;
                    unfinished.insert(folder.clone());
                    self.new_folders.push(folder);
                }
                Err(_) if folder.is_dir() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Gives each file its name. All bytes are written by now, so what is left to fail is a rename within a folder.
    pub fn commit(self) -> Result<(), ArchiveError> {
        self.commit_sparing(&[])
    }

    /// As [`commit`](Self::commit), but does nothing if a file would replace one of `spared`, or lie in one.
    pub fn commit_sparing(mut self, spared: &[PathBuf]) -> Result<(), ArchiveError> {
        self.check_places(spared)?;
        let mut unfinished = unfinished();
        for Staged { temporary, path } in &self.files {
            fs::rename(temporary, path).map_err(|error| Problem::Write(error).in_file(path))?;
        }
        let temporaries = self.files.drain(..).map(|file| file.temporary);
        temporaries.chain(self.new_folders.drain(..)).for_each(|path| _ = unfinished.remove(&path));
        Ok(())
    }

    fn check_places(&self, spared: &[PathBuf]) -> Result<(), ArchiveError> {
        let spared: FxHashMap<_, &PathBuf> = spared.iter().filter_map(|it| Some((identity(it)?, it))).collect();
        let mut checked: FxHashSet<&Path> = FxHashSet::default();
        let mut places: FxHashMap<(_, Option<&OsStr>), &PathBuf> = FxHashMap::default();
        for Staged { temporary, path } in &self.files {
            if path.is_dir() {
                return Err(Problem::Write(io::ErrorKind::IsADirectory.into()).in_file(path));
            }
            let folder = temporary.parent().unwrap_or(temporary);
            let real_folder = folder.canonicalize().ok().filter(|_| checked.insert(folder));
            let mut changed = [&**path].into_iter().chain(real_folder.iter().flat_map(|it| it.ancestors()));
            let other = changed.find_map(|it| spared.get(&identity(it)?).copied());
            if let Some(other) = other.or(places.insert((identity(folder), path.file_name()), path)) {
                return Err(Problem::WouldChange(other.clone()).in_file(path));
            }
        }
        Ok(())
    }
}

/// A file's identity, which is the same for every path to it, through any links and mounts. `None` if there is no such
/// file.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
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

/// For a process that is told to stop: removes what every open [`Batch`] has written, and calls `exit` while no other
/// thread can add to one. A commit that is under way is finished first.
pub fn abandon_batches(exit: impl FnOnce()) {
    let unfinished = unfinished();
    // A folder sorts before what is in it.
    unfinished.iter().rev().for_each(|path| remove(path));
    exit();
}

/// Creates or replaces one file, as a [`Batch`] of its own.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), ArchiveError> {
    let mut batch = Batch::default();
    batch.add(path, write)?;
    batch.commit()
}
