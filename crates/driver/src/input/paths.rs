//! Tells whether two paths lead to the same place.

use std::path::{self, Component, Path, PathBuf};

/// Where `path` leads, with all links resolved, once the folders that it lacks have been made.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for step in path::absolute(path).as_deref().unwrap_or(path).components() {
        match step {
            Component::ParentDir => _ = real.pop(),
            _ => real.push(step),
        }
        if matches!(step, Component::Normal(_)) {
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}
