//! The continuation-passing IR: nodes, a builder, walks, constant folding and the integrity checker.
//!
//! A [`Function`] is a tree of continuations. The body of each is a list of [`Binding`]s (`LetPrim` and `LetCont`)
//! that ends in a [`Tail`]. Continuation parameters are the phis, and a return is a jump to the return continuation.
//! A primitive that can throw names a [`Chain`] of handlers, so exception flow is made of ordinary edges.
//!
//! # Changing a function
//!
//! Edit nodes in place, [`replace`](Function::replace) values and [`remove`](Function::remove) primitives, keeping
//! only this true: a value is computed on every path to its uses. Then call [`normalize`](Function::normalize). It
//! drops what became unreachable and binds each continuation as deep as its uses allow. In this normal form, which
//! every pass takes and leaves, lexical scope is exactly dominance.
//!
//! ```
//! use jarpress_ir::{Builder, Op, ValueType, check};
//! use jarpress_names::{Condition, Kind};
//!
//! // int abs(int n) { return n < 0 ? -n : n; }
//! let mut builder = Builder::new(&[ValueType::Int], ValueType::Int);
//! let (n, zero) = (builder.param(0), builder.int(0));
//! let (negative, other) = builder.branch(Condition::Lt, n, zero);
//! builder.switch_to(negative);
//! let negated = builder.prim(Op::Negate(Kind::Int), &[n]);
//! builder.return_(&[negated]);
//! builder.switch_to(other);
//! builder.return_(&[n]);
//!
//! let function = builder.finish();
//! assert_eq!(check(&function), Ok(()));
//! assert_eq!(function.conts().len(), 3);
//! ```

mod builder;
mod edges;
mod effects;
mod fold;
mod function;
mod graph;
mod integrity;
mod nodes;
mod normalize;
mod op;
mod prefetch;
mod value_type;
mod walk;

pub use builder::Builder;
/// Typed handles, and the dense tables that they index.
pub use cranelift_entity as entity;
pub use effects::Effects;
pub use fold::{fold, fold_condition};
pub use function::Function;
pub use graph::Groups;
pub use integrity::{IntegrityError, Node, check};
/// The names, types and operators that nodes hold.
pub use jarpress_names as names;
pub use nodes::{
    Binding, Bindings, Branch, Chain, Cont, ContData, ContKind, Def, Handler, Jump, Literal, Position, PositionData,
    Prim, Switch, Tail, Value, ValueData, Values, Variable, VariableData,
};
pub use op::Op;
pub use value_type::ValueType;
pub use walk::{Edge, Incoming, ScopeEvent, ScopeWalk};
