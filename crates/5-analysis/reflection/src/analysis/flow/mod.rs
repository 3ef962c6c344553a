//! Which values each variable may hold: a flow-insensitive and context-insensitive points-to graph.
//!
//! Two things keep it near linear. A node is filled only once a rule wants its values, so most strings never move. And a
//! node holds only so many values: further ones *escape* to the heap, and it then holds whatever the heap does
//! (saturation, as in Wimmer et al., "Scaling Type-Based Points-to Analysis with Saturation", 2024).

mod generics;
mod linking;
mod rules;

use std::collections::VecDeque;

use jarpress_ir::entity::PrimaryMap;
use jarpress_names::Type;
use rustc_hash::FxHashMap;

pub(crate) use self::generics::Signatures;
pub(crate) use self::linking::Links;
use crate::Analysis;
use crate::sort::{Kinds, Sort};
use crate::terms::{ContainerId, NodeId, Origin, PartsId, Rule, SetId, Source, Value};

/// How many strings, objects and containers a node tells apart.
const MAX_VALUES: usize = 48;
/// With more sets of classes or members than this, a node collects further ones in a set of its own.
const MAX_SEPARATE_SETS: usize = 12;
/// With more than this, they escape.
const MAX_SETS: usize = 32;
/// Likewise with more than this many of the large sets that stand for untracked values.
const MAX_LARGE_SETS: usize = 2;

/// What a node is to get once it is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    Values(Source),
    Elements(Source),
}

struct Node {
    ty: Type,
    sort: Sort,
    is_queued: bool,
    values: Vec<Value>,
    /// A node is wanted once it has one.
    rules: Vec<Rule>,
    inputs: Vec<Input>,
    /// So many values have met so many rules.
    done: (u16, u32),
}

/// For a collection the two nodes are one. For a function they are its parameters and its result.
#[derive(Clone, Copy)]
pub(crate) struct Container {
    ty: Type,
    input: NodeId,
    output: NodeId,
    has_escaped: bool,
}

/// What a string is built from.
pub(crate) struct Parts {
    /// [`Source::Nothing`] stands for an unknown part.
    pub(crate) sequence: Box<[Source]>,
    /// The strings that the unknown parts of the sequence are made from.
    pub(crate) ingredients: Box<[Source]>,
}

#[derive(Default)]
pub(crate) struct Graph {
    nodes: PrimaryMap<NodeId, Node>,
    containers: PrimaryMap<ContainerId, Container>,
    pub(crate) parts: PrimaryMap<PartsId, Parts>,
    queue: VecDeque<NodeId>,
    overflow_sets: FxHashMap<(NodeId, Kinds), SetId>,
    constants: FxHashMap<Value, NodeId>,
}

impl Graph {
    pub(crate) fn values(&self, node: NodeId) -> &[Value] {
        &self.nodes[node].values
    }

    fn enqueue(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.nodes[node].is_queued, true) {
            self.queue.push_back(node);
        }
    }
}

impl Analysis<'_> {
    pub(crate) fn node(&mut self, ty: Type) -> NodeId {
        let (sort, values, rules, inputs) = (Sort::of(self.program, ty), Vec::new(), Vec::new(), Vec::new());
        self.graph.nodes.push(Node { ty, sort, is_queued: false, values, rules, inputs, done: (0, 0) })
    }

    /// Any value of a type.
    pub(crate) fn unknown(&self, ty: Type) -> Source {
        match Sort::of(self.program, ty) {
            _ if !ty.is_reference() => Source::Nothing,
            Sort::Text => Value::AnyText.into(),
            Sort::Any => Value::ANYTHING.into(),
            Sort::Plain | Sort::Mirror | Sort::Container => Value::Instance(ty).into(),
        }
    }

    pub(crate) fn container(&mut self, ty: Type, input: NodeId, output: NodeId) -> Value {
        Value::Container(self.graph.containers.push(Container { ty, input, output, has_escaped: false }))
    }

    /// A container of this type, and the node of its elements.
    pub(crate) fn collection(&mut self, ty: Type) -> (Value, NodeId) {
        let elements = self.node(ty.component().unwrap_or(Type::OBJECT));
        (self.container(ty, elements, elements), elements)
    }

    pub(crate) fn flow(&mut self, from: impl Into<Source>, to: NodeId) {
        self.connect(Input::Values(from.into()), to);
    }

    pub(crate) fn load(&mut self, container: Source, to: NodeId) {
        self.connect(Input::Elements(container), to);
    }

    pub(crate) fn store(&mut self, container: Source, from: Source) {
        let from = match from {
            Source::Nothing => return,
            Source::Node(node) => node,
            Source::Value(value) => self.constant(value),
        };
        self.watch(container, Rule::Store(from));
    }

    fn constant(&mut self, value: Value) -> NodeId {
        self.graph.constants.get(&value).copied().unwrap_or_else(|| {
            let node = self.node(Type::OBJECT);
            self.graph.nodes[node].values.push(value);
            self.graph.constants.insert(value, node);
            node
        })
    }

    fn connect(&mut self, input: Input, to: NodeId) {
        let node = &mut self.graph.nodes[to];
        match input {
            Input::Values(Source::Nothing) | Input::Elements(Source::Nothing) => {}
            _ if node.rules.is_empty() => node.inputs.extend((node.inputs.last() != Some(&input)).then_some(input)),
            Input::Values(source) => self.watch(source, Rule::Flow(to)),
            Input::Elements(source) => self.watch(source, Rule::Load(to)),
        }
    }

    /// Applies a rule to each value that a source has, or will have.
    pub(crate) fn watch(&mut self, source: impl Into<Source>, rule: Rule) {
        match source.into() {
            Source::Nothing => {}
            Source::Value(value) => self.apply(rule, value),
            Source::Node(node) if self.graph.nodes[node].rules.last() == Some(&rule) => {}
            Source::Node(node) => {
                self.graph.nodes[node].rules.push(rule);
                self.graph.enqueue(node);
            }
        }
    }

    /// Brings the nodes up to date. Returns whether there was anything to do.
    pub(crate) fn propagate_values(&mut self) -> bool {
        let had_work = !self.graph.queue.is_empty();
        while let Some(id) = self.graph.queue.pop_front() {
            for input in std::mem::take(&mut self.graph.nodes[id].inputs) {
                self.connect(input, id);
            }
            let node = &mut self.graph.nodes[id];
            node.is_queued = false;
            let (values, rules) = (node.values.len(), node.rules.len());
            let (old_values, old_rules) = std::mem::replace(&mut node.done, (values as u16, rules as u32));
            let first_rule = if values == usize::from(old_values) { old_rules as usize } else { 0 };
            for rule in first_rule..rules {
                for value in if rule < old_rules as usize { old_values.into() } else { 0 }..values {
                    let node = &self.graph.nodes[id];
                    self.apply(node.rules[rule], node.values[value]);
                }
            }
        }
        had_work
    }

    fn add(&mut self, id: NodeId, value: Value) {
        let Node { ty, sort, .. } = self.graph.nodes[id];
        let Some(value) = self.cast(value, ty, sort) else { return };
        if self.graph.nodes[id].values.contains(&value) {
            return;
        }
        let value = self.saturate(id, value);
        if !self.graph.nodes[id].values.contains(&value) {
            self.graph.nodes[id].values.push(value);
            self.graph.enqueue(id);
        }
    }

    /// What remains of a value once it is assigned to a variable of some type.
    fn cast(&mut self, value: Value, ty: Type, sort: Sort) -> Option<Value> {
        match (sort, value) {
            (Sort::Any | Sort::Plain, _) => Some(value),
            (Sort::Text, _) if value.is_text() => Some(value),
            (Sort::Mirror, Value::Mirror(set)) => self.sets.kinds(set).intersects(Kinds::of_type(ty)).then_some(value),
            (Sort::Text, Value::Instance(actual)) => self.may_be(actual, ty).then_some(Value::AnyText),
            (Sort::Text, Value::Made(_)) => Some(Value::AnyText),
            (Sort::Text, Value::Container(it)) => {
                self.is_subtype(self.graph.containers[it].ty, ty).then_some(Value::AnyText)
            }
            (Sort::Mirror | Sort::Container, Value::Instance(actual)) if self.is_subtype(actual, ty) => Some(value),
            (Sort::Mirror | Sort::Container, Value::Instance(actual)) => {
                self.may_be(actual, ty).then_some(Value::Instance(ty))
            }
            (Sort::Container, Value::Made(_)) => (!ty.is_array()).then_some(Value::Instance(ty)),
            (Sort::Container, Value::Container(it)) => {
                (self.graph.containers[it].ty.is_array() == ty.is_array()).then_some(value)
            }
            _ => None,
        }
    }

    /// A more general value that includes this one, for a node that is full.
    fn saturate(&mut self, id: NodeId, value: Value) -> Value {
        let node = &self.graph.nodes[id];
        let lost =
            Value::Instance(if matches!(node.sort, Sort::Container | Sort::Mirror) { node.ty } else { Type::OBJECT });
        let sets = node.values.iter().filter_map(|&it| if let Value::Mirror(set) = it { Some(set) } else { None });
        let has_room = match value {
            Value::Mirror(set) if self.sets.origin(set) == Origin::Lost => {
                let is_alike = |&other: &SetId| {
                    self.sets.origin(other) == Origin::Lost && self.sets.kinds(other) == self.sets.kinds(set)
                };
                !node.values.contains(&lost) && sets.filter(is_alike).count() < MAX_LARGE_SETS
            }
            Value::Mirror(set) if self.sets.origin(set) == Origin::Union => {
                !node.values.contains(&lost) && sets.count() < MAX_SETS
            }
            Value::Mirror(set) if sets.clone().count() >= MAX_SEPARATE_SETS && !node.values.contains(&lost) => {
                let kinds = self.sets.kinds(set);
                let own = *self.graph.overflow_sets.entry((id, kinds)).or_insert_with(|| self.sets.union(kinds, id));
                self.include(set, own);
                return Value::Mirror(own);
            }
            Value::Mirror(_) => sets.count() < MAX_SEPARATE_SETS,
            _ => node.values.len() < MAX_VALUES || node.values.len() - sets.count() < MAX_VALUES,
        };
        match value {
            _ if has_room => value,
            _ if value.is_text() => Value::AnyText,
            _ => {
                self.apply(Rule::Escape, value);
                lost
            }
        }
    }
}
