//! The methods that can leave their classes.

use jarpress_analysis::{Analyses, Linker, Purity};
use jarpress_classfile::{Flags, Visit};
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Function, Op, Prim, Value};
use jarpress_names::{Proto, Signature, Symbol, Type};
use jarpress_program::{Balance, Bodies, ClassId, Lineage, MethodId, Program, visit_op};
use jarpress_rewriting::{can_stand_beside, initializes_first};
use rayon::prelude::*;

/// A descriptor has at most this many slots, those of a receiver included.
const MAX_SLOTS: usize = 255;

pub(super) struct Candidate {
    pub(super) method: MethodId,
    /// Its descriptor as a static method.
    pub(super) proto: Proto,
    /// Whether it must start with a null check, which its calls no longer make.
    pub(super) checks_receiver: bool,
    /// Whether its declaration stays, and forwards to the body.
    pub(super) forwards: bool,
    /// The classes that will call the body, each once.
    pub(super) calling_classes: Vec<ClassId>,
}

#[derive(Clone, Copy)]
struct Call {
    caller: MethodId,
    has_non_null_receiver: bool,
}

/// In the order of the program.
pub(super) fn find(program: &Program, bodies: &Bodies, analyses: &Analyses<'_>, may_forward: bool) -> Vec<Candidate> {
    let (dispatch, purity) = (analyses.dispatch(program), analyses.purity(program, bodies));
    let mut stays: SecondaryMap<MethodId, bool> = SecondaryMap::new();
    for method in program.methods() {
        dispatch.targets(method).known.iter().filter(|&&it| it != method).for_each(|&it| stays[it] = true);
    }
    let enclosing = program.classes().iter().filter_map(|&it| program[it].attributes.enclosing_method?.method_ref());
    enclosing.flat_map(|method| program.resolve_method(method)).for_each(|method| stays[method] = true);

    let mut calls: SecondaryMap<MethodId, Vec<Call>> = SecondaryMap::new();
    let found = bodies.par_iter().flat_map_iter(|(caller, function)| calls_in(program, caller, function));
    found.collect::<Vec<_>>().into_iter().for_each(|(callee, call)| calls[callee].push(call));

    let is_direct = |method: MethodId| {
        let dispatches = program[method].is_virtual();
        !stays[method]
            && !analyses.reachability.has_unseen_callers(method)
            && dispatch.single_target(program, (method, dispatches)) == Some(method)
    };
    let candidate = |&method: &MethodId| {
        let function = bodies.get(method).filter(|function| has_movable_body(program, method, function))?;
        let forwards = !is_direct(method) || !can_leave(program, purity, method, function, &calls[method]);
        (may_forward || !forwards)
            .then(|| Candidate::new(program, method, function, (!forwards).then(|| &calls[method][..])))
    };
    program.methods().collect::<Vec<MethodId>>().par_iter().balanced().filter_map(candidate).collect()
}

fn calls_in(program: &Program, caller: MethodId, function: &Function) -> Vec<(MethodId, Call)> {
    let this = function.params().first().filter(|_| !program[caller].is_static());
    let mut calls = Vec::new();
    for &cont in function.conts() {
        let mut non_null: Vec<Value> = this.into_iter().copied().collect();
        for (value, prim) in function.prims_of(cont) {
            let has_non_null_receiver = prim
                .args
                .first()
                .is_some_and(|it| non_null.iter().rev().take(16).any(|known| known == it) || Some(it) == this);
            let callee = Linker::of(program, caller).call(prim.op).filter(|&(callee, _)| !program.is_library(callee));
            calls.extend(callee.map(|(callee, _)| (callee, Call { caller, has_non_null_receiver })));
            match prim.op {
                Op::Construct(_) => non_null.push(value),
                op if op.dereferences() && !has_non_null_receiver => non_null.push(prim.args[0]),
                _ => {}
            }
        }
    }
    calls
}

fn has_movable_body(program: &Program, method: MethodId, function: &Function) -> bool {
    let data = &program[method];
    let is_final = |field| program.resolve_field(field).is_ok_and(|it| program[it].flags.contains(Flags::FINAL));
    let is_bound = matches!(data.name(), Symbol::INIT | Symbol::CLINIT)
        || data.proto().param_slots() >= MAX_SLOTS
        || program.pins.forbids_inlining(method)
        || !can_stand_beside(program, data.holder())
        || function.prims().any(|(_, it)| matches!(it.op, Op::Field(how, field) if how.is_write() && is_final(field)));
    !is_bound && !names_optional_class(program, method, function)
}

/// Whether the declaration of a method that only `calls` reach can go with its body.
fn can_leave(program: &Program, purity: &Purity, method: MethodId, function: &Function, calls: &[Call]) -> bool {
    let (data, home, attributes) = (&program[method], program[method].holder(), &program[method].attributes);
    let is_described = attributes.common.signature.is_some()
        || attributes.parameters.is_some()
        || attributes.common.type_annotations.iter().next().is_some()
        || attributes.parameter_annotations.iter().next().is_some();
    let is_pinned = !program.pins.get(method).is_empty() || program.pins.assumed_value(method).is_some();
    let keeps_initialization = match data.is_static() {
        true => {
            calls.iter().all(|call| purity.can_skip_initialization(program, call.caller, home))
                || (initializes_first(program, function, home) && !starts_with_call(function))
        }
        // An interface is initialized with its implementers only as long as it has a default method.
        false => !program[home].is_interface() || program[home].method(Signature::CLINIT).is_none(),
    };
    !is_described && !is_pinned && !data.flags.contains(Flags::SYNCHRONIZED) && keeps_initialization
}

impl Candidate {
    /// `calls` are those that will go straight to the body; `None` if the method forwards.
    fn new(program: &Program, method: MethodId, function: &Function, calls: Option<&[Call]>) -> Self {
        let (data, forwards, calls) = (&program[method], calls.is_none(), calls.unwrap_or_default());
        let receiver = (!data.is_static()).then_some(data.reference().holder);
        let params: Vec<Type> = receiver.iter().chain(data.proto().params()).copied().collect();
        let checks_receiver = receiver.is_some()
            && !calls.iter().all(|it| it.has_non_null_receiver)
            && !starts_with_field_access(function);
        let callers = calls.iter().map(|call| call.caller).chain(forwards.then_some(method));
        let mut calling_classes: Vec<ClassId> = callers.map(|caller| program[caller].holder()).collect();
        calling_classes.sort_unstable();
        calling_classes.dedup();
        Self { method, proto: Proto::new(&params, data.proto().result()), checks_receiver, forwards, calling_classes }
    }
}

/// Such a call cannot be relied on to initialize the class, since its target may move too.
fn starts_with_call(function: &Function) -> bool {
    first_effect(function).is_some_and(|prim| matches!(prim.op, Op::Invoke(..)))
}

fn first_effect(function: &Function) -> Option<&Prim> {
    function.prims_of(function.entry()).map(|(_, prim)| prim).find(|prim| function.effects(prim).is_observable())
}

/// Whether an instance method would throw on a null receiver before it does anything else.
fn starts_with_field_access(function: &Function) -> bool {
    first_effect(function).is_some_and(|prim| {
        matches!(prim.op, Op::Field(access, _) if !access.is_static())
            && prim.args[0] == function.params()[0]
            && prim.handlers.is_none()
    })
}

/// The JVM verifies all methods of a class at once, and may load what they name. So one method that names a class of an
/// optional library, or a class for a newer JVM, could make all that share its new class fail.
fn names_optional_class(program: &Program, method: MethodId, function: &Function) -> bool {
    struct Search<'a>(&'a Program, ClassId, bool);

    impl Visit for Search<'_> {
        fn class(&mut self, ty: Type) {
            let Self(program, home, has_found) = self;
            let is_optional = |it: Lineage| it.has_library_class || it.version > Some(program[*home].version);
            *has_found = *has_found || program.class(ty).is_none_or(|it| is_optional(program.lineage(it)));
        }
    }

    let mut search = Search(program, program[method].holder(), false);
    search.method_types(program[method].reference());
    function.prims().for_each(|(_, prim)| visit_op(prim.op, &mut search));
    function.chains().iter().filter_map(|&chain| function[chain].catch).for_each(|ty| search.ty(ty));
    search.2
}
