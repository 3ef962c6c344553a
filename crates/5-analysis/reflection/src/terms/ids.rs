//! The handles of the solver's tables.

use jarpress_ir::entity::entity_impl;

use crate::sort::Kinds;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);
entity_impl!(NodeId, "node");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ContainerId(u32);
entity_impl!(ContainerId, "container");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PartsId(u32);
entity_impl!(PartsId, "parts");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SetId(u32);
entity_impl!(SetId, "set");

/// The sets that stand in where a flow is lost.
impl SetId {
    /// The classes that have escaped to untracked code. The next three sets are the fields, methods and constructors.
    pub(crate) const ESCAPED: Self = Self(0);
    pub(crate) const INSTANTIATED: Self = Self(4);
    /// The classes whose names the program carries.
    pub(crate) const CARRIED: Self = Self(5);
    /// The classes that have a method that runs.
    pub(crate) const RUNNING: Self = Self(6);
    /// The types of the annotations that are read.
    pub(crate) const ANNOTATIONS: Self = Self(7);
    pub(crate) const LIVE: Self = Self(8);
    /// The classes that a constant names, or that a kept field is of.
    pub(crate) const CONSTANTS: Self = Self(9);
    /// The methods that the handler of a proxy can be given.
    pub(crate) const PROXIED: Self = Self(10);
    /// The classes that arrays are made of.
    pub(crate) const ELEMENTS: Self = Self(11);
    /// Those and the instantiated ones. It is one set, since a node has room for few large ones.
    pub(crate) const OF_OBJECTS: Self = Self(12);
    pub(crate) const COUNT: u32 = 13;

    /// The sets of the items of these kinds that have escaped.
    pub(crate) fn escaped(kinds: Kinds) -> impl Iterator<Item = Self> {
        kinds.iter().map(|kind| Self(kind.bits().trailing_zeros()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct OperationId(u32);
entity_impl!(OperationId, "operation");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LookupId(u32);
entity_impl!(LookupId, "lookup");
