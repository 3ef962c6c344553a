//! The version of a class file.

/// A class file's version.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Version {
    /// 45 for Java 1.1, and one more for each release since.
    pub major: u16,
    /// 65535 if the class uses preview features.
    pub minor: u16,
}

impl Version {
    /// The newest version whose format is known in full.
    pub const LATEST: Self = Self::java(25);

    /// The version that javac writes for a release from 2 (Java 1.2) on.
    pub const fn java(release: u16) -> Self {
        Self { major: release + 44, minor: 0 }
    }

    /// Whether the JVM reads the stack map frames of such a class.
    pub(crate) fn has_frames(self) -> bool {
        self >= Self::java(6)
    }
}
