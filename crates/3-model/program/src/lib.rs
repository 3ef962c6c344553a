//! The whole program: its classes and members, the hierarchy, resolution and access, and what is pinned.
//!
//! A [`Program`] holds declarations. It loads library classes when they are first asked for, from any thread, and
//! hands out the same kinds of id for both. The CPS of lifted methods lives apart, in [`Bodies`], so that many
//! threads can each change one body while all of them read the declarations.
//!
//! ```
//! use jarpress_archive::{ClassPath, find_jdk};
//! use jarpress_names::{MethodRef, Type};
//! use jarpress_program::Program;
//!
//! let program = Program::new(Vec::new(), ClassPath::open(&[find_jdk()?])?)?;
//! assert_eq!(program.is_subtype(Type::STRING.array(), Type::SERIALIZABLE.array()), Some(true));
//!
//! let inherited = program.resolve_method(MethodRef::known("java/util/Stack", "size", "()I"))?;
//! assert_eq!(program[inherited].reference().to_string(), "java.util.Vector#size()");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod arena;
mod balance;
mod bodies;
mod class;
mod edit;
mod hierarchy;
mod lens;
mod lineage;
mod members;
mod memo;
mod observations;
mod pin;
mod pins;
mod program;
mod refusal;
mod resolution;
mod rewrite;
mod widening;

pub use balance::Balance;
pub use bodies::{Bodies, Body};
pub use class::{Class, ClassId, Field, FieldId, InputClass, Item, Method, MethodId, Origin};
pub use hierarchy::Subtypes;
pub use lens::Lens;
pub use lineage::Lineage;
pub use observations::{Asks, Observations, ResourceLookup, Seen};
pub use pin::Pin;
pub use pins::{AssumedValue, Cause, ConditionalPins, Pins, Trigger};
pub use program::{Program, ProgramError, Service};
pub use refusal::Refusal;
pub use resolution::Unresolved;
pub use rewrite::{remap_function, remap_op, visit_op};
