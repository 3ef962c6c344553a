//! What several optimizers need: call targets, effects, class initialization, sizes, and splicing one body into
//! another.
//!
//! The whole-program tables here hold no borrow of the program. They stay true while passes change bodies without
//! changing what those do, and must be computed again once declarations have changed.
//!
//! ```
//! use jarpress_analysis::{code_size, splice};
//! use jarpress_ir::{Builder, Op, ValueType, check};
//! use jarpress_names::{InvokeKind, Kind, MethodRef, Type};
//!
//! let mut callee = Builder::new(&[ValueType::Int], ValueType::Int);
//! let negated = callee.prim(Op::Negate(Kind::Int), &[callee.param(0)]);
//! callee.return_(&[negated]);
//!
//! let mut caller = Builder::new(&[ValueType::Int], ValueType::Int);
//! let negate = MethodRef::known("Numbers", "negate", "(I)I");
//! let result = caller.prim(Op::Invoke(InvokeKind::Static, negate), &[caller.param(0)]);
//! caller.return_(&[result]);
//! let mut caller = caller.finish();
//!
//! let entry = caller.entry();
//! splice(&mut caller, entry, 0, &callee.finish(), Type::INT);
//! caller.normalize();
//! assert_eq!(check(&caller), Ok(()));
//! assert!(caller.prims().all(|(_, prim)| prim.op == Op::Negate(Kind::Int)));
//! assert!(code_size(&caller).code > 0);
//! ```

mod analyses;
mod dispatch;
mod free_signatures;
mod initialization;
mod library;
mod link_failures;
mod linking;
#[doc(hidden)]
pub mod merging;
mod narrowing;
mod purity;
mod size;
mod splice;

pub use analyses::Analyses;
pub use dispatch::{Dispatch, Targets};
#[doc(hidden)]
pub use free_signatures::FreeSignatures;
#[doc(hidden)]
pub use initialization::{Initialization, Initializations};
#[doc(hidden)]
pub use library::{is_caller_sensitive, is_plain_value, is_pure_library_method, is_sought_by_name};
#[doc(hidden)]
pub use link_failures::preserve_link_failures;
#[doc(hidden)]
pub use linking::Linker;
#[doc(hidden)]
pub use narrowing::{fits, narrowed};
#[doc(hidden)]
pub use purity::{Purity, Scope, may_be_finalized};
pub use size::{CodeSize, code_size};
#[doc(hidden)]
pub use size::{literal_size, op_size};
pub use splice::splice;
