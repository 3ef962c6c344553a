//! Builds the jar through which build tools start jarpress in the place of ProGuard or R8.

use std::path::{Path, PathBuf};

use anyhow::Context;

/// Writes `jarpress-launcher.jar` into `folder`, and returns its path.
pub(crate) fn build(folder: &Path) -> anyhow::Result<PathBuf> {
    let jar = folder.join("jarpress-launcher.jar");
    let bytes = jarpress_testkit::launcher().to_jar();
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&jar, bytes));
    written.with_context(|| format!("cannot write {}", jar.display()))?;
    Ok(jar)
}
