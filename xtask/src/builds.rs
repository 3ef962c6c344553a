//! Publishes the Maven and Gradle plugins, and tests them in real builds.

use std::path::{self, Path, PathBuf};

use anyhow::ensure;
use xshell::{Shell, cmd};

use crate::dist;

pub(crate) fn publish(shell: &Shell, folder: &Path, binary: Option<PathBuf>) -> anyhow::Result<()> {
    let binary = given_or_built(shell, binary, "release")?;
    let published = jarpress_testkit::publish(folder, &binary);
    println!("Published both plugins and {}", published.display());
    Ok(())
}

/// A debug build would need minutes for a Spring Boot application, so the tests get an optimized binary.
pub(crate) fn test(shell: &Shell, binary: Option<PathBuf>, filters: &[String]) -> anyhow::Result<()> {
    let binary = given_or_built(shell, binary, "quick")?;
    let tests = cmd!(shell, "cargo test --package jarpress-driver --test builds -- --include-ignored {filters...}");
    tests.env("JARPRESS_TEST_BINARY", binary).run()?;
    let images = if filters.is_empty() { &["images::".to_owned()] } else { filters };
    Ok(cmd!(shell, "cargo test --package jarpress-driver --test cli -- --ignored {images...}").run()?)
}

pub(crate) fn given_or_built(shell: &Shell, binary: Option<PathBuf>, profile: &str) -> anyhow::Result<PathBuf> {
    let Some(binary) = binary else { return dist::build(shell, profile) };
    ensure!(binary.is_file(), "{} is not a file", binary.display());
    Ok(path::absolute(binary)?)
}
