//! The vocabulary that the parts of the analysis share.

mod ids;
mod operations;
mod values;

pub(crate) use self::ids::{ContainerId, LookupId, NodeId, OperationId, PartsId, SetId};
pub(crate) use self::operations::{
    Effect, Filter, Operation, Origin, Relation, Scope, Selection, Selector, Use, Yield,
};
pub(crate) use self::values::{Goal, Rule, Source, Value};
