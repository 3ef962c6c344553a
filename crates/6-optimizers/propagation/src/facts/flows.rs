//! What one body passes, stores and returns, and which fields it reads.

use std::cell::LazyCell;

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Cont, Def, Function, Incoming, Op, Prim, Value};
use jarpress_names::{FieldAccess, InvokeKind, Type};
use jarpress_program::{FieldId, MethodId, Program};
use smallvec::{SmallVec, smallvec};

use super::{Guard, Node, Nodes, liveness};
use crate::fact::Fact;

/// How many values are followed back from one use, through parameters and casts, before giving up.
const MAX_SOURCES: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Fact(Fact),
    /// What a node holds, after a cast and perhaps a dereference.
    Node {
        node: Node,
        cast: Type,
        is_non_null: bool,
    },
}

impl Source {
    pub(super) fn node(self) -> Option<Node> {
        if let Self::Node { node, .. } = self { Some(node) } else { None }
    }
}

pub(super) struct Flow {
    pub(super) from: Source,
    pub(super) to: Node,
}

impl Flow {
    pub(super) fn copy(node: Node, to: Node) -> Self {
        Self { from: Source::Node { node, cast: Type::OBJECT, is_non_null: false }, to }
    }
}

#[derive(Default)]
pub(super) struct Summary {
    pub(super) flows: Vec<Flow>,
    pub(super) reads: Vec<FieldId>,
    /// The objects that it stores into fields.
    pub(super) stores: Vec<(FieldId, Value)>,
    pub(super) watches_collection: bool,
}

/// References are resolved without regard to access: one that only seems to fail must still count.
pub(super) fn summarize(
    program: &Program,
    nodes: &Nodes,
    guards: &SecondaryMap<MethodId, Option<Guard>>,
    method: MethodId,
    function: &Function,
) -> Summary {
    let mut collector = Collector {
        program,
        function,
        method,
        origins: vec![Origin::default(); function.value_count()],
        incoming: None,
        summary: Summary::default(),
    };
    let result = nodes.methods[method];
    let params = &function.params()[usize::from(!program[method].is_static())..];
    for (index, &param) in (1..).zip(params) {
        collector.origin(param).node = result.map(|result| result + index);
    }
    // Loops let a value flow into a use that comes before it, so all origins are found first.
    let sinks: Vec<Option<Node>> =
        function.prims().map(|(value, prim)| collector.link(nodes, guards, value, prim)).collect();
    let mut sinks = sinks.into_iter();
    for &cont in function.conts() {
        for ((value, prim), sink) in function.prims_of(cont).zip(&mut sinks) {
            let passed = &prim.args[usize::from(prim.op.dereferences() || matches!(prim.op, Op::Construct(_)))..];
            (0..).zip(passed).for_each(|(index, &arg)| collector.flow(cont, arg, sink.map(|first| first + index)));
            let checked =
                collector.origin(value).checked_operand.map(usize::from).or(prim.op.dereferences().then_some(0));
            if let Some(operand) = checked.map(|index| collector.origin(prim.args[index])) {
                operand.dereferenced_in =
                    operand.dereferenced_in.filter(|&first| first == function.entry()).or(Some(cont));
            }
        }
        if function[cont].tail.targets().any(|target| target == function.return_cont()) {
            match function[cont].tail.operands() {
                &[returned] => collector.flow(cont, returned, result),
                _ => collector.summary.flows.extend(result.map(|to| Flow { from: Source::Fact(Fact::Unknown), to })),
            }
        }
    }
    collector.note_reads();
    collector.summary
}

#[derive(Clone, Copy, Default)]
struct Origin {
    /// The node that the value is read from.
    node: Option<Node>,
    /// The field that a primitive reads or writes.
    field: Option<FieldId>,
    /// The argument that a call throws on if it is null.
    checked_operand: Option<u8>,
    dereferenced_in: Option<Cont>,
}

struct Collector<'a> {
    program: &'a Program,
    function: &'a Function,
    method: MethodId,
    origins: Vec<Origin>,
    incoming: Option<Incoming>,
    summary: Summary,
}

impl Collector<'_> {
    fn origin(&mut self, value: Value) -> &mut Origin {
        &mut self.origins[value.as_u32() as usize]
    }

    /// Notes where a primitive's result comes from, and returns the node for the first value that it passes on.
    fn link(
        &mut self,
        nodes: &Nodes,
        guards: &SecondaryMap<MethodId, Option<Guard>>,
        value: Value,
        prim: &Prim,
    ) -> Option<Node> {
        let program = self.program;
        let (kind, reference) = match prim.op {
            Op::Field(access, reference) => {
                let field = program.resolve_field(reference).ok()?;
                self.origin(value).field = Some(field);
                self.origin(value).node = nodes.fields[field];
                let stored = prim.args.last().filter(|_| access.is_write() && reference.ty.is_reference());
                self.summary.stores.extend(stored.map(|&stored| (field, stored)));
                return nodes.fields[field].filter(|_| access.is_write());
            }
            Op::Invoke(kind, reference) => (kind, reference),
            Op::Construct(reference) => (InvokeKind::Special, reference),
            Op::InvokeDynamic(site) => {
                self.summary.watches_collection |= liveness::site_watches_collection(program, site);
                return None;
            }
            _ => return None,
        };
        let resolved = program.resolve_method(reference).ok()?;
        if program[resolved].is_static() == kind.has_receiver() {
            return None;
        }
        self.summary.watches_collection |= liveness::watches_collection(program, resolved);
        let call = match program[resolved].is_virtual() && !kind.dispatches() {
            true => (program.select_special(program[self.method].holder(), reference).unwrap_or(resolved), false),
            false => (resolved, program[resolved].is_virtual()),
        };
        let result = nodes.of_call(call)?;
        let origin = self.origin(value);
        origin.node = Some(result).filter(|_| !program[resolved].is_constructor());
        origin.checked_operand = guards[resolved].filter(|guard| guard.throws_on_null).map(|guard| guard.param);
        Some(result + 1)
    }

    fn flow(&mut self, cont: Cont, used: Value, to: Option<Node>) {
        let (Some(to), function) = (to, self.function) else { return };
        let is_non_null = match self.origin(used).dereferenced_in {
            Some(place) => place == cont || (place == function.entry() && function.chains().is_empty()),
            None => false,
        };
        let mut sources: SmallVec<[(Value, Type); 4]> = smallvec![(used, Type::OBJECT)];
        for index in 0.. {
            let Some(&(value, cast)) = sources.get(index) else { return };
            let earlier = match (self.origin(value).node, &function[value].def) {
                (Some(node), _) => {
                    self.summary.flows.push(Flow { from: Source::Node { node, cast, is_non_null }, to });
                    continue;
                }
                (_, Def::Prim(Prim { op: Op::CheckCast(ty), args, .. })) if index < MAX_SOURCES => {
                    smallvec![(args[0], if cast == Type::OBJECT { *ty } else { cast })]
                }
                (_, &Def::Param(join)) if function.is_phi(value) && index < MAX_SOURCES => {
                    self.arguments(join, value, cast)
                }
                _ => SmallVec::new(),
            };
            if earlier.is_empty() {
                let fact = self.fact(value).within(self.program, cast);
                self.summary
                    .flows
                    .push(Flow { from: Source::Fact(if is_non_null { fact.non_null() } else { fact }), to });
            }
            for source in earlier {
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
    }

    /// The argument for a parameter; nothing if it cannot be followed.
    fn arguments(&mut self, join: Cont, phi: Value, cast: Type) -> SmallVec<[(Value, Type); 4]> {
        let function = self.function;
        let edges = self.incoming.get_or_insert_with(|| function.incoming()).to(join);
        let place = function[join].phis().iter().position(|&other| other == phi).unwrap_or_default();
        let jumps = edges.iter().filter_map(|&edge| function.edge_jump(edge));
        jumps.take_while(|_| edges.len() <= MAX_SOURCES).map(|jump| (jump.args[place], cast)).collect()
    }

    fn fact(&self, value: Value) -> Fact {
        let (program, function) = (self.program, self.function);
        let method = &program[self.method];
        let is_this = |value: Value| !method.is_static() && value == function.params()[0];
        let fact = match &function[value].def {
            &Def::Literal(literal) => Fact::Literal(literal),
            Def::Prim(Prim { op: Op::Construct(_), args, .. }) => return self.fact(args[0]),
            Def::Prim(prim) => Fact::of_result(prim.op),
            _ if is_this(value) => Fact::of_type(method.reference().holder).non_null(),
            _ => Fact::Unknown,
        };
        if fact == Fact::Unknown { Fact::verified(program, function[value].ty) } else { fact }
    }

    /// A read whose value goes only into the same field again, as in `count++`, is not observable.
    fn note_reads(&mut self) {
        let function = self.function;
        let uses = LazyCell::new(|| function.use_counts());
        for (value, prim) in function.prims() {
            if let Op::Field(FieldAccess::PutField | FieldAccess::PutStatic, _) = prim.op
                && let Some(&stored) = prim.args.last()
                && let Some(sum @ Prim { op: Op::Binary(..), .. }) = function.as_prim(stored)
                && !sum.op.can_throw()
                && let written = self.origin(value).field
                && self.origin(sum.args[0]).field == written
                && (uses[stored], uses[sum.args[0]]) == (1, 1)
            {
                self.origin(sum.args[0]).field = None;
            }
        }
        let reads = function.prims().filter(|(_, prim)| matches!(prim.op, Op::Field(access, _) if !access.is_write()));
        self.summary.reads = reads.filter_map(|(value, _)| self.origins[value.as_u32() as usize].field).collect();
    }
}
