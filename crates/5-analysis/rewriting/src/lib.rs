//! The edits that several optimizers make: copying one body into another, and moving code and members between classes.
//!
//! To inline, check the move with [`BodyRelocation`] and then [`splice`]. To merge classes, check each move with
//! [`Relocation`], collect the moves in a [`Merge`], and apply that once.
//!
//! ```
//! use jarpress_ir::{Builder, Op, ValueType, check};
//! use jarpress_names::{InvokeKind, Kind, MethodRef, Type};
//! use jarpress_rewriting::splice;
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
//! ```

mod caller_classes;
mod free_signatures;
mod initializers;
mod link_failures;
mod merge;
mod narrowing;
mod rebinding;
mod relocation;
mod sharing;
mod splice;

pub use caller_classes::preserve_caller_classes;
pub use free_signatures::FreeSignatures;
pub use initializers::{MAX_INITIALIZER_SIZE, concatenate_initializers, initializer_size};
pub use link_failures::preserve_link_failures;
pub use merge::{Merge, family, set_supertypes};
pub use narrowing::{fits, narrowed};
pub use rebinding::{ExtraArguments, Rebinding, direct_call};
pub use relocation::{BodyRelocation, Obstacle, Relocation, dispatch_private_calls, initializes_first};
pub use sharing::{can_stand_beside, place_for_shared_class};
pub use splice::splice;
