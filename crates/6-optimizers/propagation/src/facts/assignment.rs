//! Fields whose default value is never observed, since they are assigned before their object or class escapes.
//!
//! An object escapes when its constructor uses `this` for anything but a field access. A class escapes when its
//! initializer runs other code, unless all of that code is free of side effects.

use jarpress_analysis::{Purity, is_pure_library_method};
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Cont, ContKind, Effects, Function, Op, Prim, Value};
use jarpress_names::{FieldRef, MethodRef, Signature};
use jarpress_program::{Balance, Bodies, ClassId, FieldId, Program};
use jarpress_reachability::{Instantiation, Reachability};
use rayon::prelude::*;

/// Some of a class's first fields, as bits.
type FieldSet = u128;

/// How far up a chain of constructors is followed.
const MAX_CONSTRUCTOR_DEPTH: usize = 8;

pub(super) fn assigned_before_use(
    program: &Program,
    bodies: &Bodies,
    reachability: &Reachability,
    purity: &Purity,
) -> SecondaryMap<FieldId, bool> {
    let analyze = |&class: &ClassId| {
        let analysis = ClassAnalysis { program, bodies, class };
        let has = |is_static: bool| program[class].fields().any(|field| program[field].is_static() == is_static);
        let statics = if has(true) { analysis.statics(purity) } else { 0 };
        let instance = if has(false) { analysis.instance_fields(reachability) } else { 0 };
        (statics, instance)
    };
    let sets: Vec<(FieldSet, FieldSet)> = program.classes().par_iter().balanced().map(analyze).collect();
    let mut assigned = SecondaryMap::with_capacity(program.id_bounds()[1]);
    for (&class, (statics, instance)) in program.classes().iter().zip(sets) {
        for (index, field) in (0..FieldSet::BITS).zip(program[class].fields()) {
            assigned[field] = (if program[field].is_static() { statics } else { instance }) & 1 << index != 0;
        }
    }
    assigned
}

enum Event {
    Assigns(FieldSet),
    /// These fields may be read here.
    Shows(FieldSet),
}

struct ClassAnalysis<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    class: ClassId,
}

impl ClassAnalysis<'_> {
    fn statics(&self, purity: &Purity) -> FieldSet {
        let (program, class) = (self.program, self.class);
        let initializer = program[class].method(Signature::CLINIT).and_then(|method| self.bodies.get(method));
        let Some(function) = initializer.filter(|_| purity.supertypes_initialize_silently(program, class)) else {
            return 0;
        };
        let is_silent = purity.initializes_silently(program, class);
        assigned_throughout(function, |prim| match prim.op {
            Op::Field(access, field) if access.is_static() && self.bit(field) != 0 => match access.is_write() {
                true => Event::Assigns(self.bit(field)),
                false => Event::Shows(self.bit(field)),
            },
            Op::New(ty) if ty.package().starts_with(b"java/") => Event::Shows(0),
            Op::Invoke(_, method) | Op::Construct(method) if is_pure_library_method(method) => Event::Shows(0),
            op if !is_silent && op.effects().intersects(Effects::CALLS | Effects::INITIALIZES) => Event::Shows(!0),
            _ => Event::Shows(0),
        })
    }

    fn instance_fields(&self, reachability: &Reachability) -> FieldSet {
        let (program, class) = (self.program, self.class);
        // A finalizer sees an object whose constructor threw.
        let is_constructed_plainly = |&subtype: &ClassId| {
            !reachability.instantiation(subtype).intersects(Instantiation::UNSEEN | Instantiation::UNSEEN_SUBTYPE)
                && program.finalizer(subtype).is_ok_and(|method| program.is_library(method))
        };
        let subtypes = reachability.instantiated_subtypes(class);
        if subtypes.is_empty() || !subtypes.iter().all(is_constructed_plainly) {
            return 0;
        }
        let constructors = program[class].methods().filter(|&method| program[method].is_constructor());
        constructors
            .map(|method| self.bodies.get(method).map_or(0, |body| self.in_constructor(body)))
            .fold(!0, |a, b| a & b)
    }

    fn in_constructor(&self, function: &Function) -> FieldSet {
        if passes_this_to_a_continuation(function) {
            return 0;
        }
        assigned_throughout(function, |prim| match prim.op {
            _ if passes_this(function, prim) => Event::Shows(!0),
            _ if !prim.args.first().is_some_and(|&first| is_this(function, first)) => Event::Shows(0),
            Op::Field(access, field) if access.is_write() => Event::Assigns(self.bit(field)),
            Op::Field(_, field) => Event::Shows(self.bit(field)),
            // The other constructor is analyzed in its own right.
            Op::Construct(other) if other.holder == self.program[self.class].ty() => Event::Assigns(!0),
            Op::Construct(parent) if self.keeps_this_to_itself(parent, MAX_CONSTRUCTOR_DEPTH) => Event::Shows(0),
            _ => Event::Shows(!0),
        })
    }

    fn keeps_this_to_itself(&self, constructor: MethodRef, depth: usize) -> bool {
        let body = self.program.resolve_method(constructor).ok().and_then(|method| self.bodies.get(method));
        let Some(function) = body.filter(|_| depth > 0) else { return is_pure_library_method(constructor) };
        !passes_this_to_a_continuation(function)
            && function.prims().all(|(_, prim)| match prim.op {
                _ if passes_this(function, prim) => false,
                Op::Construct(next) if is_this(function, prim.args[0]) => self.keeps_this_to_itself(next, depth - 1),
                _ => true,
            })
    }

    fn bit(&self, reference: FieldRef) -> FieldSet {
        let field = self.program.resolve_field(reference).ok();
        let mut first_fields = self.program[self.class].fields().take(FieldSet::BITS as usize);
        first_fields.position(|own| Some(own) == field).map_or(0, |index| 1 << index)
    }
}

fn is_this(function: &Function, value: Value) -> bool {
    let raw =
        function.as_prim(value).filter(|prim| matches!(prim.op, Op::Construct(_))).map_or(value, |prim| prim.args[0]);
    raw == function.params()[0]
}

fn passes_this(function: &Function, prim: &Prim) -> bool {
    let is_own_access =
        matches!(prim.op, Op::Construct(_)) || matches!(prim.op, Op::Field(access, _) if !access.is_static());
    prim.args[usize::from(is_own_access)..].iter().any(|&arg| is_this(function, arg))
}

/// Also as an exception.
fn passes_this_to_a_continuation(function: &Function) -> bool {
    let in_tails = function.conts().iter().flat_map(|&cont| function[cont].tail.operands());
    in_tails.chain(function.jumps().flat_map(|jump| &jump.args)).any(|&value| is_this(function, value))
}

/// The fields that are assigned on every path to where they may be read, and to the end.
fn assigned_throughout(function: &Function, event: impl Fn(&Prim) -> Event) -> FieldSet {
    let mut at_entry: SecondaryMap<Cont, FieldSet> = SecondaryMap::with_default(!0);
    let mut is_done: SecondaryMap<Cont, bool> = SecondaryMap::new();
    let mut safe: FieldSet = !0;
    for &cont in function.conts() {
        let mut assigned = if function[cont].kind == ContKind::Join { at_entry[cont] } else { 0 };
        at_entry[cont] = assigned;
        is_done[cont] = true;
        for (_, prim) in function.prims_of(cont) {
            match event(prim) {
                Event::Assigns(fields) => assigned |= fields,
                Event::Shows(fields) => safe &= assigned | !fields,
            }
        }
        for target in function[cont].tail.targets() {
            // A back edge that brings less than was assumed can only belong to an irreducible loop.
            safe &= if is_done[target] { assigned | !at_entry[target] } else { !0 };
            at_entry[target] &= assigned;
        }
    }
    safe & at_entry[function.return_cont()]
}
