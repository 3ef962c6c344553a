//! Readers for the parts of a class file: the constant pool, the attributes and the code.

mod annotations;
mod attributes;
mod code;
mod cursor;
mod frames;
mod instructions;
mod method_code;
mod module;
mod pool;

pub(crate) use self::attributes::{AttributeReader, Detail};
pub use self::code::EncodedCode;
pub(crate) use self::code::Source;
pub(crate) use self::cursor::Cursor;
pub use self::method_code::MethodCode;
pub use self::pool::RawConstant;
pub(crate) use self::pool::{Pool, PoolIndex};
use crate::ReadError;

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

/// How deep annotation values and dynamic constants may nest. It bounds the recursion of every walk over them.
const MAX_NESTING: usize = 64;

/// Where the contents of an attribute lie in the file.
pub(crate) type Span = std::ops::Range<u32>;
