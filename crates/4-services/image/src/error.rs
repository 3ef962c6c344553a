//! Why an image cannot be made.

use std::io;
use std::path::{Path, PathBuf};

use jarpress_archive::ArchiveError;

/// Why an image cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields are")]
pub enum ImageError {
    /// The program or the JDK cannot be read.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// A file cannot be written, or a tool cannot be started.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// The JDK lacks what linking takes. `version` is its feature version, if that is known.
    #[error("the JDK at {} cannot link a runtime, since {why}", home.display())]
    CannotLink { home: PathBuf, version: Option<u32>, why: String },
    /// A tool of the JDK has failed.
    #[error("{tool} has failed:\n{messages}")]
    Tool { tool: &'static str, messages: String },
    /// The settings name a module that the JDK does not have.
    #[error("the JDK has no module `{0}`")]
    UnknownModule(String),
    /// The program cannot be started.
    #[error("an image needs a main class, and no input's manifest has a `Main-Class`")]
    NoMainClass,
    /// The folder has files of someone else.
    #[error("{} is neither an empty folder nor an earlier image", .0.display())]
    Occupied(PathBuf),
}

impl ImageError {
    /// What the user can do about it.
    pub fn help(&self) -> Option<String> {
        let Self::CannotLink { version, .. } = self else { return None };
        let version = version.filter(|&it| it >= 11).unwrap_or(25);
        Some(format!(
            "install a whole JDK with its jmods, and name it with `--lib`: `openjdk-{version}-jdk-headless` on Debian and \
             Ubuntu, `java-{version}-openjdk-devel` and `java-{version}-openjdk-jmods` on Fedora and RHEL, \
             `openjdk{version}-jdk` and `openjdk{version}-jmods` on Alpine, or Temurin's JMODs archive"
        ))
    }
}

/// For `map_err`.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> ImageError {
    |cause| ImageError::Io { path: path.to_owned(), cause }
}
