//! Interned JVM names, types and member references.
//!
//! Everything here is `Copy`, and compares and hashes in constant time. Interning is global to the process and never
//! frees, so a name can be shown anywhere without a table at hand.
//!
//! Handles are numbered in the order in which threads happen to arrive. They have no `Ord`, so that this order cannot
//! reach an output: sort by their bytes instead.
//!
//! ```
//! use jarpress_names::{MethodRef, Proto, Symbol, Type};
//!
//! let add = MethodRef {
//!     holder: Type::class("shop/Cart"),
//!     name: Symbol::new("add"),
//!     proto: Proto::new(&[Type::STRING.array(), Type::INT], Type::VOID),
//! };
//! assert_eq!(add.proto.descriptor(), b"([Ljava/lang/String;I)V");
//! assert_eq!(add.to_string(), "shop.Cart#add(java.lang.String[],int)");
//! ```

mod constant;
mod interner;
mod member;
mod mutf8;
mod operator;
mod proto;
mod symbol;
mod types;

pub use constant::{CallSite, CallSiteData, Constant, DynamicConstant, DynamicConstantData, Handle, HandleData};
pub use interner::RawHandle;
pub use member::{FieldAccess, FieldRef, InvokeKind, MethodRef, Signature};
pub use operator::{ArrayKind, BinaryOp, Comparison, Condition, Conversion};
pub use proto::Proto;
pub use symbol::Symbol;
pub use types::{BadDescriptor, Kind, Type};
