//! JVM bytecode in the context of a whole program.

mod verify;

pub use verify::{VerifyError, verify};
