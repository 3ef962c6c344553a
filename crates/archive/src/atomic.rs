//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{ArchiveError, Problem};

const BUFFER_SIZE: usize = 1 << 18;

/// Creates or replaces the file at `path`, and the folders above it, with what `write` produces.
///
/// The bytes go to a temporary file that takes the name at the end, so a failure or an interrupt leaves an existing
/// file as it was. A device or a pipe is written directly.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), ArchiveError> {
    replace(path, false, write)
}

pub(crate) fn replace(
    path: &Path,
    is_executable: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), ArchiveError> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(BUFFER_SIZE, file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let result = if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        File::create(path).and_then(|file| fill(&file))
    } else {
        through_temporary_file(path, is_executable, fill)
    };
    result.map_err(|error| Problem::Write(error).in_file(path))
}

#[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
fn through_temporary_file(
    path: &Path,
    is_executable: bool,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // A symbolic link stays, and its target is replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // The umask narrows these, as it does for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable { 0o777 } else { 0o666 }));
    let temporary = builder.prefix(".jarpress-").tempfile_in(folder)?;
    fill(temporary.as_file())?;
    temporary.persist(&path)?;
    Ok(())
}
