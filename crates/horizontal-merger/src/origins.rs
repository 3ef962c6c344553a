//! What a value of type `Object` can really be, found by following it back through parameters and fields.

use jarpress_ir::{Def, Function, Op, Value, ValueType};
use jarpress_names::{MethodRef, Signature, Symbol, Type};
use jarpress_program::{Bodies, MethodId, Pin, Program};
use jarpress_reachability::Reachability;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many values are followed for one question.
const MAX_VALUES: usize = 256;

/// A value in the body of a method.
type Place = (MethodId, Value);

/// Where an `Object` is passed on. A call may run any method of its signature, for all that is known here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Channel {
    Field(Symbol),
    Method(Signature),
    Constructor(MethodRef),
}

impl Channel {
    fn of(method: MethodRef) -> Self {
        if method.name == Symbol::INIT { Self::Constructor(method) } else { Self::Method(method.signature()) }
    }

    fn fed_by(op: Op) -> Option<Self> {
        match op {
            Op::Field(access, field) if access.is_write() && field.ty == Type::OBJECT => Some(Self::Field(field.name)),
            Op::Invoke(_, called) | Op::Construct(called) if called.proto.params().contains(&Type::OBJECT) => {
                Some(Self::of(called))
            }
            _ => None,
        }
    }
}

pub(crate) struct Origins<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    reachability: &'a Reachability,
    /// The stores and the calls.
    senders: FxHashMap<Channel, Vec<Place>>,
}

impl<'a> Origins<'a> {
    pub(crate) fn new(program: &'a Program, bodies: &'a Bodies, reachability: &'a Reachability) -> Self {
        let sent_by = |(method, function): (MethodId, &'a Function)| {
            function.prims().filter_map(move |(value, prim)| Some((Channel::fed_by(prim.op)?, (method, value))))
        };
        let mut senders: FxHashMap<Channel, Vec<Place>> = FxHashMap::default();
        for (channel, place) in bodies.par_iter().flat_map_iter(sent_by).collect::<Vec<(Channel, Place)>>() {
            senders.entry(channel).or_default().push(place);
        }
        Self { program, bodies, reachability, senders }
    }

    /// Types of which the value has one, none of them `Object`; or `None` if it can be anything.
    pub(crate) fn types_of(&self, start: Place) -> Option<Vec<Type>> {
        let Self { program, bodies, reachability, .. } = *self;
        let (mut pending, mut seen, mut types) = (vec![start], FxHashSet::default(), Vec::new());
        while let Some(place @ (method, value)) = pending.pop() {
            let function = bodies.get(method).filter(|_| seen.len() + pending.len() < MAX_VALUES)?;
            match (function[value].ty, &function[value].def) {
                _ if !seen.insert(place) => {}
                (ValueType::Ref(Type::OBJECT), &Def::Param(cont)) if cont == function.entry() => {
                    let from_end = function.params().iter().rev().position(|&param| param == value)?;
                    let params = program[method].proto().params();
                    let is_known = !reachability.has_unseen_callers(method)
                        && !program.pins.has(method, Pin::NO_OPTIMIZE)
                        && params.iter().rev().nth(from_end) == Some(&Type::OBJECT);
                    is_known.then(|| pending.extend(self.sent(Channel::of(program[method].reference()), from_end)))?;
                }
                (ValueType::Ref(Type::OBJECT), &Def::Param(cont)) => {
                    let index = function[cont].phis().iter().position(|&phi| phi == value)?;
                    pending.extend(function.jumps().filter(|it| it.target == cont).map(|it| (method, it.args[index])));
                }
                (ValueType::Ref(Type::OBJECT), Def::Prim(prim)) => match prim.op {
                    Op::Construct(_) => {}
                    Op::Field(_, reference) if reference.ty == Type::OBJECT => {
                        let field = program.resolve_field(reference).ok()?;
                        let is_known = !program.is_library(field)
                            && !reachability.has_unseen_access(field)
                            && !program.pins.has(field, Pin::NO_OPTIMIZE);
                        is_known.then(|| pending.extend(self.sent(Channel::Field(reference.name), 0)))?;
                    }
                    _ => return None,
                },
                (ValueType::Ref(ty), _) => types.push(ty),
                _ => {}
            }
        }
        Some(types)
    }

    /// What the senders of a channel pass as one operand, counted from the last.
    fn sent(&self, channel: Channel, from_end: usize) -> impl Iterator<Item = Place> {
        self.senders.get(&channel).into_iter().flatten().filter_map(move |&(method, sender)| {
            Some((method, *self.bodies.get(method)?.as_prim(sender)?.args.iter().rev().nth(from_end)?))
        })
    }
}
