//! JVM class files to and from structures.

mod attributes;
mod class;
mod code;
mod flags;
mod instruction;

pub use attributes::*;
pub use class::*;
pub use code::*;
pub use flags::{Flags, Visibility};
pub use instruction::*;
