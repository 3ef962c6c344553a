//! Why a class cannot be read or written.

use jarpress_names::BadDescriptor;

use crate::{Label, Version};

/// Why bytes are not a class file that can be used.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The magic number is missing.
    #[error("not a class file")]
    NotAClassFile,
    /// The class is newer than [`Version::LATEST`].
    #[error(
        "class file version {} (Java {}) is newer than the latest supported, {} (Java {})",
        .0.major, .0.major - 44, Version::LATEST.major, Version::LATEST.major - 44
    )]
    TooNew(Version),
    /// The file or one of its attributes ends too early.
    #[error("the class file is truncated")]
    Truncated,
    /// An index is out of range, or leads to the wrong kind of constant.
    #[error("constant pool entry {index} is not {expected}")]
    BadConstant {
        /// The index into the constant pool.
        index: u16,
        /// What its user needs.
        expected: &'static str,
    },
    /// A class name or a descriptor is malformed.
    #[error(transparent)]
    BadDescriptor(#[from] BadDescriptor),
    /// A byte where an instruction starts is no opcode.
    #[error("{0:#04x} is not an opcode")]
    BadOpcode(u8),
    /// A branch, a handler or a frame names this offset, where no instruction starts.
    #[error("no instruction starts at offset {0}")]
    BadOffset(u32),
    /// Another rule of the format is broken.
    #[error("{0}")]
    Malformed(&'static str),
    /// One of the [limits](crate#limits) is exceeded.
    #[error("{what} exceeds the limit of {limit}")]
    OverLimit {
        /// What is too large.
        what: &'static str,
        /// The most that is accepted.
        limit: usize,
    },
}

/// Why a class does not fit the class file format.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{kind}")]
#[non_exhaustive]
pub struct WriteError {
    /// The index in [`ClassFile::methods`](crate::ClassFile::methods) of the method at fault, if one is.
    pub method: Option<usize>,
    /// What is wrong.
    pub kind: WriteErrorKind,
}

/// What keeps a class from being written.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteErrorKind {
    /// The instructions take this many bytes.
    #[error("the code takes {0} bytes; the limit is 65535")]
    CodeTooLarge(usize),
    /// The constant pool needs this many slots.
    #[error("the constant pool needs {0} slots; the limit is 65534")]
    PoolOverflow(usize),
    /// A string, a name or a descriptor takes this many bytes.
    #[error("a string or name takes {0} bytes; the limit is 65535")]
    StringTooLong(usize),
    /// The conditional branch at this place cannot reach its target.
    #[error("the conditional branch at instruction {0} spans more than 32767 bytes")]
    BranchTooFar(Label),
    /// A list has this many items, which its length field cannot express.
    #[error("a table of {0} entries is too long for a class file")]
    TableTooLong(usize),
    /// The instruction at this place has no encoding, as with a shift of a `float`.
    #[error("instruction {0} has no encoding")]
    BadInstruction(Label),
    /// The structures contradict the format in another way.
    #[error("{0}")]
    Malformed(&'static str),
    /// A body that was still encoded cannot be decoded.
    #[error(transparent)]
    Undecodable(#[from] ReadError),
}
