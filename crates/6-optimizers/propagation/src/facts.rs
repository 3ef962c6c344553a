//! What is known across methods.
//!
//! Every field, parameter and result is a node. Each body says, in parallel, what flows into which node: a fact, or
//! whatever another node holds. The graph is then solved from "nothing flows" upwards, so a value that is only passed
//! around in a cycle stays a constant. Branches play no part here; the next round sees those that were folded.

mod assignment;
mod flows;
mod guards;
mod liveness;

use jarpress_analysis::{Analyses, Dispatch, Purity};
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Groups, Literal};
use jarpress_names::{FieldRef, Type};
use jarpress_program::{AssumedValue, Bodies, FieldId, Item, MethodId, Program};
use jarpress_reachability::Reachability;
use rayon::prelude::*;

use self::flows::{Flow, Source, Summary};
pub(crate) use self::guards::Guard;
use crate::fact::{Fact, is_verified};

type Node = u32;

/// Where the nodes of each item are. A method's result comes first, and then its parameters without the receiver.
#[derive(Default)]
struct Nodes {
    fields: SecondaryMap<FieldId, Option<Node>>,
    methods: SecondaryMap<MethodId, Option<Node>>,
    /// The same for the calls that dispatch from a virtual method.
    calls: SecondaryMap<MethodId, Option<Node>>,
    types: Vec<Type>,
    is_param: Vec<bool>,
}

impl Nodes {
    fn new(program: &Program) -> Self {
        let mut nodes = Self::default();
        for field in program.fields() {
            nodes.fields[field] = Some(nodes.add(program[field].ty(), &[]));
        }
        for method in program.methods() {
            let proto = program[method].proto();
            nodes.methods[method] = Some(nodes.add(proto.result(), proto.params()));
            nodes.calls[method] = program[method].is_virtual().then(|| nodes.add(proto.result(), proto.params()));
        }
        nodes
    }

    fn add(&mut self, value: Type, params: &[Type]) -> Node {
        let first = self.types.len() as Node;
        self.types.extend([value].iter().chain(params));
        self.is_param.push(false);
        self.is_param.resize(self.types.len(), true);
        first
    }

    fn of_call(&self, (method, dispatches): (MethodId, bool)) -> Option<Node> {
        if dispatches { self.calls[method] } else { self.methods[method] }
    }
}

/// What the fields of a program can hold, and what its methods can get, return and do.
pub struct Facts<'a> {
    pub(crate) reachability: &'a Reachability,
    pub(crate) dispatch: &'a Dispatch,
    pub(crate) purity: &'a Purity,
    pub(crate) guards: SecondaryMap<MethodId, Option<Guard>>,
    /// Whether the program's own code can observe that an object is collected, as with a weak reference.
    watches_collection: bool,
    nodes: Nodes,
    values: Vec<Fact>,
    /// Whether a field is read, or keeps an object alive in a way that may show.
    is_read: SecondaryMap<FieldId, bool>,
}

impl<'a> Facts<'a> {
    /// For the program that `analyses` describes.
    pub fn compute(program: &Program, bodies: &Bodies, analyses: &'a Analyses<'a>) -> Self {
        let (reachability, dispatch) = (analyses.reachability, analyses.dispatch(program));
        // What is serial runs beside what is parallel.
        let ((nodes, guards), purity) =
            rayon::join(|| (Nodes::new(program), guards::find(program, bodies)), || analyses.purity(program, bodies));
        let (values, is_read) = (Vec::new(), SecondaryMap::with_capacity(program.id_bounds()[1]));
        let mut facts =
            Self { reachability, dispatch, purity, guards, watches_collection: false, nodes, values, is_read };
        let assigned = assignment::assigned_before_use(program, bodies, reachability, purity);
        let summarize = |(method, function)| flows::summarize(program, &facts.nodes, &facts.guards, method, function);
        let (outer, summaries): (Vec<Flow>, Vec<Summary>) = rayon::join(
            || facts.outer_flows(program, bodies, &assigned),
            || bodies.par_iter().map(summarize).collect(),
        );

        summaries.iter().flat_map(|summary| &summary.reads).for_each(|&field| facts.is_read[field] = true);
        facts.watches_collection = summaries.iter().any(|summary| summary.watches_collection)
            || program.methods().any(|method| liveness::bytecode_watches_collection(program, method));
        facts.solve(program, summaries.iter().flat_map(|summary| &summary.flows).chain(&outer));
        let stores: Vec<_> = bodies.iter().zip(&summaries).map(|((_, body), it)| (body, &it.stores[..])).collect();
        let holders =
            stores.par_iter().flat_map_iter(|&(body, stores)| liveness::holders(program, &facts, body, stores));
        holders.collect::<Vec<FieldId>>().into_iter().for_each(|field| facts.is_read[field] = true);
        facts
    }

    /// The flows that no instruction causes: default values, outside code, and virtual dispatch.
    fn outer_flows(&self, program: &Program, bodies: &Bodies, assigned: &SecondaryMap<FieldId, bool>) -> Vec<Flow> {
        let mut flows: Vec<Flow> = Vec::new();
        let anything = |to: Node| Flow { to, from: Source::Fact(Fact::of_type(self.nodes.types[to as usize])) };
        for (field, to) in program.fields().filter_map(|field| Some((field, self.nodes.fields[field]?))) {
            if self.is_touched_unseen(program, field) {
                flows.push(anything(to));
            } else if let Some(kind) = program[field].ty().kind().filter(|_| !assigned[field]) {
                let constant = program[field].attributes.constant_value.filter(|_| program[field].is_static());
                let initial = constant.and_then(Literal::from_constant).unwrap_or(Literal::zero(kind));
                flows.push(Flow { to, from: Source::Fact(Fact::Literal(initial)) });
            }
        }
        for (method, own) in program.methods().filter_map(|method| Some((method, self.nodes.methods[method]?))) {
            let params = 1..=program[method].proto().params().len() as Node;
            let is_pinned = program.pins.keeps_shape(method);
            let is_called_unseen = is_pinned || self.reachability.has_unseen_callers(method);
            flows.extend((is_pinned || !bodies.contains(method)).then(|| anything(own)));
            flows.extend(params.clone().filter(|_| is_called_unseen).map(|index| anything(own + index)));
            let Some(call) = self.nodes.calls[method] else { continue };
            let targets = self.dispatch.targets(method);
            flows.extend((is_pinned || !targets.is_complete).then(|| anything(call)));
            flows.extend(params.clone().filter(|_| is_pinned).map(|index| anything(call + index)));
            for &target in &targets.known {
                match self.nodes.methods[target] {
                    Some(target) => {
                        flows.push(Flow::copy(target, call));
                        flows.extend(params.clone().map(|index| Flow::copy(call + index, target + index)));
                    }
                    None => flows.push(anything(call)),
                }
            }
        }
        flows
    }

    fn solve<'f>(&mut self, program: &Program, flows: impl DoubleEndedIterator<Item = &'f Flow> + Clone + Send) {
        self.values = vec![Fact::Never; self.nodes.types.len()];
        let (nodes, constants) = (self.values.len(), flows.clone().filter(|flow| flow.from.node().is_none()));
        let (outgoing, ()) = rayon::join(
            || Groups::new(nodes, flows.filter_map(|flow| Some((flow.from.node()?, flow)))),
            || constants.for_each(|flow| _ = self.absorb(program, flow)),
        );
        let mut is_queued: Vec<bool> = self.values.iter().map(|&fact| fact != Fact::Never).collect();
        let mut queue: std::collections::VecDeque<Node> =
            (0..).zip(&is_queued).filter(|(_, queued)| **queued).map(|(node, _)| node).collect();
        while let Some(node) = queue.pop_front() {
            is_queued[node as usize] = false;
            for flow in outgoing.get(node) {
                if self.absorb(program, flow) && !std::mem::replace(&mut is_queued[flow.to as usize], true) {
                    queue.push_back(flow.to);
                }
            }
        }
    }

    /// Returns whether the node that `flow` leads to has changed.
    fn absorb(&mut self, program: &Program, flow: &Flow) -> bool {
        let (current, declared) = (self.values[flow.to as usize], self.nodes.types[flow.to as usize]);
        if current == Fact::Unknown || matches!(flow.from, Source::Fact(fact) if fact == current) {
            return false;
        }
        let mut incoming = match flow.from {
            Source::Fact(fact) => fact,
            Source::Node { node, cast, is_non_null } => {
                let fact = self.values[node as usize].within(program, cast);
                if is_non_null { fact.non_null() } else { fact }
            }
        };
        // A store or a return truncates an `int` to the declared type, but a call does not.
        let narrows = || {
            if declared.is_reference() {
                is_verified(program, declared)
            } else {
                !self.nodes.is_param[flow.to as usize]
            }
        };
        if incoming != current && narrows() {
            incoming = incoming.within(program, declared);
        }
        self.values[flow.to as usize] = current.join(incoming, program, declared);
        self.values[flow.to as usize] != current
    }

    fn is_touched_unseen(&self, program: &Program, field: FieldId) -> bool {
        program.pins.keeps_shape(field) || self.reachability.has_unseen_access(field)
    }

    /// Whether only unseen code could fill a field, with an instance of a class that nothing is known to make. A read of
    /// it stays, so that the output can test there that the field is null indeed.
    pub(crate) fn may_hold_unmade(&self, program: &Program, field: FieldRef) -> bool {
        program.input_class(field.ty).is_some_and(|class| !self.reachability.has_instances(program, class))
            && program.resolve_field(field).is_ok_and(|field| self.is_touched_unseen(program, field))
    }

    /// Whether nothing can ever see what a field holds, or for how long.
    pub(crate) fn is_write_only(&self, program: &Program, field: FieldId) -> bool {
        self.nodes.fields[field].is_some() && !self.is_read[field] && !self.is_touched_unseen(program, field)
    }

    /// What a field of the input holds, or what a rule says of a library's.
    pub(crate) fn field(&self, program: &Program, field: FieldId) -> Option<Fact> {
        let ty = program[field].ty();
        self.assumed(program, field.into(), ty).or_else(|| Some(self.values[self.nodes.fields[field]? as usize]))
    }

    /// What a call returns, if a rule says so or its targets are in the input. For `void`, whether it returns.
    pub(crate) fn result(&self, program: &Program, call: (MethodId, bool)) -> Option<Fact> {
        let ty = program[call.0].proto().result();
        self.assumed(program, call.0.into(), ty).or_else(|| Some(self.values[self.nodes.of_call(call)? as usize]))
    }

    /// What a method gets for a parameter of its descriptor.
    pub(crate) fn param(&self, method: MethodId, index: usize) -> Fact {
        let fact = self.nodes.methods[method].map(|result| self.values[result as usize + 1 + index]);
        fact.filter(|&fact| fact != Fact::Never).unwrap_or_default()
    }

    fn assumed(&self, program: &Program, member: Item, ty: Type) -> Option<Fact> {
        match program.pins.assumed_value(member)? {
            AssumedValue::StaticField(source) if source.ty.kind() == ty.kind() => {
                Some(self.values[self.nodes.fields[program.resolve_field(source).ok()?]? as usize])
            }
            value => Fact::assumed(value, ty),
        }
    }
}
