//! Lifts JVM bytecode to CPS, lowers it back, and verifies it.
//!
//! A method for which any of the three fails gets a [`Bailout`], and keeps the bytecode that it came with.
//!
//! ```
//! use jarpress_archive::{ClassPath, find_jdk};
//! use jarpress_bytecode::{lift, lower, verify};
//! use jarpress_classfile::ClassFile;
//! use jarpress_names::MethodRef;
//! use jarpress_program::{InputClass, Origin, Program};
//!
//! let jdk = ClassPath::open(&[find_jdk()?])?;
//! let file = ClassFile::parse(jdk.find(b"java/util/Stack")?.unwrap().into_owned())?;
//! let program = Program::new(vec![InputClass { file, origin: Origin::default() }], jdk)?;
//! let peek = program.resolve_method(MethodRef::known("java/util/Stack", "peek", "()Ljava/lang/Object;"))?;
//!
//! let function = lift(&program[peek])?;
//! let lowered = lower(&program, peek, &function)?;
//! verify(&program, peek, &lowered.code)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bailout;
mod bits;
mod collecting;
mod lift;
mod lower;
mod opcodes;
mod verify;
mod whole_program;

pub use bailout::Bailout;
pub use lift::{lift, lift_code};
pub use lower::{Lowered, lower};
pub use opcodes::operations;
pub use verify::{VerifyError, verify};
pub use whole_program::{Bailouts, UnreadableCode, lift_program, lower_class};
