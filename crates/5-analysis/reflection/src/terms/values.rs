//! The values that flow, and the rules by which they do.

use jarpress_names::{Symbol, Type};
use jarpress_program::MethodId;

use super::{ContainerId, LookupId, NodeId, OperationId, PartsId, Selector, SetId};
use crate::text::Style;

/// What a variable may hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Value {
    /// Any object of this type. If it is a class or a member it has escaped, and so have the elements of a container.
    Instance(Type),
    /// An object that reflection has made of a class in this set.
    Made(SetId),
    /// The containers that one instruction makes.
    Container(ContainerId),
    /// A class or a member in this set.
    Mirror(SetId),
    Text(Symbol),
    Concatenation(PartsId),
    /// A name of a class in this set.
    Name(SetId, Style),
    /// A string that occurs in the program, or an external one.
    AnyText,
}

impl Value {
    /// Any object at all, or any string, class or member that has escaped.
    pub(crate) const ANYTHING: Self = Self::Instance(Type::OBJECT);

    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Text(_) | Self::Concatenation(_) | Self::Name(..) | Self::AnyText)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Source {
    Nothing,
    Value(Value),
    Node(NodeId),
}

impl From<NodeId> for Source {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// A constraint on each value of a node. Its `MethodId` is the site that is blamed for what the rule keeps.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Rule {
    Flow(NodeId),
    /// Its elements flow to the node.
    Load(NodeId),
    /// The node's values become its elements.
    Store(NodeId),
    Escape,
    Show(MethodId),
    /// It goes to a library that may do anything with it.
    Surrender(MethodId),
    /// It is used as this type.
    Fit(Type),
    /// It is a class or an instance that is used as the types that this operation collects.
    FitAny(OperationId),
    /// The operation is applied to the classes or members that it is, or holds.
    Reflect(OperationId),
    /// The operation is applied to its class.
    ReflectOnClass(OperationId),
    /// A name that this look-up uses has a new value.
    Wake(LookupId),
}

/// What a name is the name of.
#[derive(Clone)]
pub(crate) enum Goal {
    Class,
    Bundle,
    Resource { relative_to: Source, gives_url: bool },
    Members { classes: Source, selector: Selector, is_prefix: bool },
}
