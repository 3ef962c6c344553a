//! The folder of an image. A new image is put together inside it, and then takes the place of the earlier one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::ImageError;
use crate::error::at;

/// Marks a folder as an image, and lists its files. Only those are ever replaced.
const CONTENTS: &str = ".jarpress-image";
/// Where the next image is put together. A run that is killed leaves it to the next one to remove.
const STAGING: &str = ".jarpress-unfinished";

#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    pub(crate) staging: PathBuf,
    is_new: bool,
}

impl Folder {
    pub(crate) fn claim(path: &Path) -> Result<Self, ImageError> {
        let is_new = !path.exists();
        let is_empty =
            || fs::read_dir(path).is_ok_and(|mut all| all.all(|it| it.is_ok_and(|it| it.file_name() == STAGING)));
        if !is_new && !path.join(CONTENTS).is_file() && !is_empty() {
            return Err(ImageError::Occupied(path.to_owned()));
        }
        fs::create_dir_all(path).map_err(at(path))?;
        // The archive records where the jars are, and the launcher resolves links. A JVM on Windows cannot take the
        // verbatim paths that resolving gives there.
        let path = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }.map_err(at(path))?;
        let folder = Self { staging: path.join(STAGING), path, is_new };
        _ = fs::remove_dir_all(&folder.staging);
        for part in ["bin", "lib"].map(|part| folder.staging.join(part)) {
            fs::create_dir_all(&part).map_err(at(&part))?;
        }
        Ok(folder)
    }

    /// Moves `bin`, `lib` and `runtime` into place. `later` are the files that will be added there.
    pub(crate) fn commit(&self, later: &[PathBuf]) -> Result<(), ImageError> {
        let staged = ["bin", "lib", "runtime"].into_iter().flat_map(|part| files_under(&self.staging.join(part)));
        let new: Vec<PathBuf> = staged.filter_map(|it| Some(it.strip_prefix(&self.staging).ok()?.to_owned())).collect();
        let (contents, all) = (self.path.join(CONTENTS), || new.iter().chain(later));
        let earlier = fs::read_to_string(&contents).unwrap_or_default();
        // What is found by walking lies inside the folder, whatever the list says.
        let is_listed = |file: &PathBuf| earlier.lines().any(|line| self.path.join(line) == *file);
        for file in ["bin", "lib", "runtime"].iter().flat_map(|it| files_under(&self.path.join(it))).filter(is_listed) {
            fs::remove_file(&file).map_err(at(&file))?;
            _ = file.ancestors().skip(1).take_while(|&folder| folder != self.path).try_for_each(fs::remove_dir);
        }
        let lines: String = all().map(|file| format!("{}\n", file.display())).collect();
        fs::write(&contents, lines).map_err(at(&contents))?;
        for file in &new {
            let target = self.path.join(file);
            let moved = fs::create_dir_all(target.parent().unwrap_or(&self.path));
            moved.and_then(|()| fs::rename(self.staging.join(file), &target)).map_err(at(&target))?;
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.staging);
        // This fails, as it should, once there is an image.
        if self.is_new {
            _ = fs::remove_dir(&self.path);
        }
    }
}

/// The files and links under a folder, sorted. Links are not followed.
pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).follow_root_links(false).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

pub(crate) fn size_of(folder: &Path) -> u64 {
    files_under(folder).iter().filter_map(|file| file.symlink_metadata().ok()).map(|it| it.len()).sum()
}
