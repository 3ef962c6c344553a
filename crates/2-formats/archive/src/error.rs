//! What can go wrong, and where.

use std::io;
use std::path::{Path, PathBuf};

/// The most bytes that one entry may unpack to.
pub const MAX_ENTRY_SIZE: u64 = 1 << 30;
/// The most bytes that all entries of one archive may unpack to.
pub const MAX_TOTAL_SIZE: u64 = 16 << 30;
/// The most entries that one archive may have.
pub const MAX_ENTRIES: usize = 2_000_000;

/// A failure to read or write. It displays with the file and the entry.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArchiveError {
    /// A file as a whole is at fault.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is the matter with it.
        problem: Problem,
    },
    /// One entry is at fault.
    #[error("{}!/{entry}: {problem}", path.display())]
    Entry {
        /// The jar or folder.
        path: PathBuf,
        /// The entry's name.
        entry: String,
        /// What is the matter with it.
        problem: Problem,
    },
    /// Neither `JAVA_HOME` nor `PATH` leads to a JDK.
    #[error("no JDK found: JAVA_HOME is not set, and there is no `java` on PATH")]
    NoJdk,
}

/// The cause of an [`ArchiveError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused to read.
    #[error("cannot read: {0}")]
    Read(io::Error),
    /// The operating system refused to write.
    #[error("cannot write: {0}")]
    Write(io::Error),
    /// The bytes break their format; the text says how.
    #[error("{0}")]
    Malformed(String),
    /// The bytes use a feature of their format that is not implemented; the text names it.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// An entry is past [`MAX_ENTRY_SIZE`].
    #[error("larger than the limit of {} GiB for one entry", MAX_ENTRY_SIZE >> 30)]
    EntryTooLarge,
    /// An archive is past [`MAX_ENTRIES`] or [`MAX_TOTAL_SIZE`].
    #[error("larger than the limit of {MAX_ENTRIES} entries and {} GiB, unpacked", MAX_TOTAL_SIZE >> 30)]
    ArchiveTooLarge,
    /// An entry's name is absolute, or has `..` in it.
    #[error("this name would lead outside the folder")]
    LeavesFolder,
    /// An output is, or lies inside, this other file or folder.
    #[error("cannot write: that would change {}, which this run also uses", .0.display())]
    WouldChange(PathBuf),
    /// The folder that `JAVA_HOME` or `java` points to holds no class library.
    #[error("not a JDK: it has no lib/modules, jmods or rt.jar")]
    NotAJdk,
}

impl Problem {
    pub(crate) fn malformed(how: impl Into<String>) -> Self {
        Self::Malformed(how.into())
    }

    pub(crate) fn in_file(self, path: &Path) -> ArchiveError {
        ArchiveError::File { path: path.to_owned(), problem: self }
    }

    pub(crate) fn in_entry(self, path: &Path, entry: &str) -> ArchiveError {
        ArchiveError::Entry { path: path.to_owned(), entry: entry.to_owned(), problem: self }
    }
}
