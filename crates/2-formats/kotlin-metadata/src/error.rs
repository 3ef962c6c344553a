//! Why metadata cannot be read.

/// The major and minor number of the newest version of the format that this crate knows.
pub const NEWEST_VERSION: [i32; 2] = [2, 4];

/// Why metadata cannot be read.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A newer Kotlin compiler wrote it. These are the major and the minor number of its version.
    #[error("its version, {0}.{1}, is newer than {major}.{minor}", major = NEWEST_VERSION[0], minor = NEWEST_VERSION[1])]
    TooNew(i32, i32),
    /// It has a field with this number that this crate does not know, such as one that a compiler plugin adds.
    #[error("it has an unknown field, number {0}")]
    UnknownField(u32),
    /// It is damaged, or its messages are nested too deeply.
    #[error("it is malformed")]
    Malformed,
}

/// Accepts the versions from Kotlin 1.0, which wrote 1.1, up to the newest that is known.
pub(crate) fn check_version(version: &[i32]) -> Result<(), Error> {
    match *version {
        [major, minor, ..] if [major, minor] > NEWEST_VERSION => Err(Error::TooNew(major, minor)),
        [major, minor, ..] if [major, minor] >= [1, 1] => Ok(()),
        _ => Err(Error::Malformed),
    }
}
