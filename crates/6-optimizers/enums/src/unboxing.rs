//! Turns an enum into `int`s: a constant is its ordinal plus one, and null is 0.
//!
//! ```java
//! enum Mode { ON, OFF }  Mode mode = Mode.OFF;      ⇒      int mode = 2;
//! ```
//!
//! The constants must have no state, and creating them must have no side effect. Each value of the enum's type must
//! stay in places of exactly that type, where it is only compared, or asked for its ordinal or its name. Then no
//! library, lock, cast or reflection ever sees one, nor the class, so a rule that keeps every enum's `values()` has
//! nothing to protect. The class stays behind as the holder of its methods, which are all static now.

mod helpers;
mod rewrite;
mod uses;

use std::collections::VecDeque;

use jarpress_analysis::Analyses;
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_ir::{Function, Op, Value, ValueType};
use jarpress_names::{MethodRef, Proto, Signature, Symbol, Type};
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, ClassId, Field, FieldId, Item, MethodId, Pin, Program, Refusal};
use jarpress_reachability::Instantiation;
use jarpress_rewriting::FreeSignatures;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::constants::{EnumConstant, constants_of};

/// The pass `enum-unboxing`.
pub struct EnumUnboxing<'a> {
    analyses: &'a Analyses<'a>,
}

const PINNED: Refusal = Refusal::new("PINNED", "it, or a member that names it, should be kept");
const HAS_STATE: Refusal = Refusal::new("HAS_STATE", "its constants have fields, bodies or interfaces");
const STATIC_INITIALIZER: Refusal =
    Refusal::new("STATIC_INITIALIZER", "its static initializer does more than make its constants");
const ESCAPES: Refusal = Refusal::new("ESCAPES", "one of its values is used as an object");
const IS_LOCKED: Refusal = Refusal::new("SYNCHRONIZED", "its constants serve as locks");
const NO_FUEL: Refusal = Refusal::new("NO_FUEL", "the fuel has run out");
const CONFLICT: Refusal = Refusal::new("CONFLICT", "two members would get the same descriptor");

struct Candidate {
    class: ClassId,
    constants: Vec<EnumConstant>,
}

/// The enums that are still in the running.
struct Candidates(FxHashMap<Type, Candidate>);

impl Candidates {
    /// The candidate that a type is, or is an array of.
    fn behind(&self, ty: Type) -> Option<Type> {
        Some(ty.element()).filter(|element| self.0.contains_key(element))
    }

    /// Whether a body, or the method that it belongs to, names a candidate.
    fn occur_in(&self, function: &Function) -> bool {
        let is_candidate = |ty: Type| ty.is_reference() && self.behind(ty).is_some();
        let has_type =
            |value: Value| matches!(function[value].ty, ValueType::Ref(ty) | ValueType::Uninit(ty) if is_candidate(ty));
        let conts = function.conts().iter().copied().chain([function.return_cont()]);
        conts.flat_map(|cont| &function[cont].params).any(|&param| has_type(param))
            || function.prims().any(|(value, prim)| match prim.op {
                Op::Field(_, field) => is_candidate(field.ty),
                Op::Invoke(_, method) | Op::Construct(method) => {
                    method.proto.types().chain([method.holder]).any(is_candidate)
                }
                _ => has_type(value),
            })
    }

    fn unboxed(&self, ty: Type) -> Type {
        if self.behind(ty).is_some() { Type::INT.with_dimensions(ty.dimensions()) } else { ty }
    }

    /// An instance method of an enum gets its receiver as a parameter.
    fn unboxed_proto(&self, program: &Program, method: MethodId) -> Proto {
        let data = &program[method];
        let receiver = self.behind(data.reference().holder).filter(|_| !data.is_static());
        let params: Vec<Type> = receiver.iter().chain(data.proto().params()).map(|&ty| self.unboxed(ty)).collect();
        Proto::new(&params, self.unboxed(data.proto().result()))
    }

    fn named_by(&self, program: &Program, method: MethodId) -> impl Iterator<Item = Type> {
        let data = &program[method];
        let receiver = (!data.is_static()).then_some(data.reference().holder);
        receiver.into_iter().chain(data.proto().types()).filter_map(|ty| self.behind(ty))
    }
}

impl<'a> EnumUnboxing<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "enum-unboxing";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses }
    }

    fn candidate(&self, program: &Program, bodies: &Bodies, class: ClassId) -> Result<Candidate, Refusal> {
        let data = &program[class];
        if program.pins.is_pinned(class) || self.analyses.reachability.instantiation(class) != Instantiation::NEW {
            return Err(PINNED.pinned(Pin::KEEP));
        }
        let is_alone =
            self.analyses.reachability.instantiated_subtypes(class) == [class] && data.flags.contains(Flags::FINAL);
        if !is_alone || !data.interfaces.is_empty() || data.fields().any(|field| !program[field].is_static()) {
            return Err(HAS_STATE);
        }
        let locks = |it: MethodId| !program[it].is_static() && program[it].flags.contains(Flags::SYNCHRONIZED);
        IS_LOCKED.when(data.methods().any(locks))?;
        constants_of(program, bodies, class).map(|constants| Candidate { class, constants }).ok_or(STATIC_INITIALIZER)
    }

    /// The candidates that declarations rule out.
    fn refusals_by_declarations(
        &self,
        program: &Program,
        bodies: &Bodies,
        candidates: &Candidates,
    ) -> Vec<(Type, Refusal)> {
        let is_pinned = |item: Item| program.pins.is_pinned(item);
        let is_fixed_field = |&field: &FieldId| {
            is_pinned(field.into())
                || self.analyses.reachability.has_unseen_access(field)
                || program[field].attributes.common.signature.is_some()
        };
        let is_fixed_method = |&method: &MethodId| {
            let data = &program[method];
            let is_described = data.attributes.common.signature.is_some()
                && !(data.is_constructor() && candidates.behind(data.reference().holder).is_some());
            let is_exempt = is_generated_lookup(program, method) && bodies.contains(method);
            !is_exempt
                && (is_pinned(method.into())
                    || self.analyses.reachability.has_unseen_callers(method)
                    || program.pins.assumed_value(method).is_some()
                    || program[data.holder()].flags.contains(Flags::ANNOTATION)
                    || (!bodies.contains(method) && !data.is_abstract())
                    || is_described)
        };
        let in_fields =
            program.fields().filter(is_fixed_field).filter_map(|field| candidates.behind(program[field].ty()));
        let in_methods =
            program.methods().filter(is_fixed_method).flat_map(|method| candidates.named_by(program, method));
        in_fields.chain(in_methods).map(|ty| (ty, PINNED)).collect()
    }
}

/// Whether a method is the `values` or `valueOf` that every enum has. It names no other enum than its own.
fn is_generated_lookup(program: &Program, method: MethodId) -> bool {
    let (data, holder) = (&program[method], program[method].reference().holder);
    let is_lookup = match (data.name().as_bytes(), data.proto().params()) {
        (b"values", []) => data.proto().result() == holder.array(),
        (b"valueOf", [Type::STRING]) => data.proto().result() == holder,
        _ => false,
    };
    is_lookup && data.is_static() && program[data.holder()].superclass == Some(Type::ENUM)
}

impl ProgramPass for EnumUnboxing<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Liveness
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let refuse = |class: ClassId, refusal: Refusal| {
            context.remarks().emit(|| refusal.to_remark(program, Self::NAME, "unbox {}", class));
        };
        let enums: Vec<ClassId> =
            program.classes().iter().copied().filter(|&it| program[it].superclass == Some(Type::ENUM)).collect();
        let accepted = enums
            .iter()
            .filter_map(|&class| self.candidate(program, bodies, class).map_err(|why| refuse(class, why)).ok());
        let mut candidates = Candidates(accepted.map(|candidate| (program[candidate.class].ty(), candidate)).collect());
        let rule_out = |candidates: &mut Candidates, refusals: Vec<(Type, Refusal)>| {
            let mut pending = VecDeque::from(refusals);
            while let Some((ty, why)) = pending.pop_front() {
                let Some(Candidate { class, .. }) = candidates.0.remove(&ty) else { continue };
                refuse(class, why);
                // Its constructors stay after all, so what they do to other enums counts.
                for (method, function) in program[class].methods().filter_map(|it| Some((it, bodies.get(it)?))) {
                    pending.extend(
                        uses::escaping(program, candidates, method, function).into_iter().map(|ty| (ty, ESCAPES)),
                    );
                }
            }
            !candidates.0.is_empty()
        };
        let by_declarations = self.refusals_by_declarations(program, bodies, &candidates);
        if !rule_out(&mut candidates, by_declarations) {
            return false;
        }
        let escaping = bodies
            .par_iter()
            .flat_map_iter(|(method, function)| uses::escaping(program, &candidates, method, function));
        let escaping = escaping.map(|ty| (ty, ESCAPES)).collect();
        if !rule_out(&mut candidates, escaping) {
            return false;
        }
        let purity = self.analyses.purity(program, bodies);
        let loud = enums.iter().filter(|&&class| !purity.initializes_silently(program, class));
        rule_out(&mut candidates, loud.map(|&class| (program[class].ty(), STATIC_INITIALIZER)).collect());
        for &class in &enums {
            if candidates.0.contains_key(&program[class].ty()) && !context.consume_fuel(program[class].original()) {
                rule_out(&mut candidates, vec![(program[class].ty(), NO_FUEL)]);
            }
        }
        let signatures = loop {
            match new_signatures(program, &candidates) {
                Ok(signatures) => break signatures,
                Err(clashing) => rule_out(&mut candidates, clashing.into_iter().map(|ty| (ty, CONFLICT)).collect()),
            };
        };
        let unboxed: Vec<ClassId> =
            enums.into_iter().filter(|&class| candidates.0.contains_key(&program[class].ty())).collect();
        for &class in &unboxed {
            let subject = program.subject(class);
            context
                .remarks()
                .emit(|| Remark::applied(Self::NAME, &subject, "UNBOXED", format!("Turned {subject} into ints.")));
        }
        if !unboxed.is_empty() {
            rewrite::apply(program, bodies, &candidates, &unboxed, &signatures);
        }
        !unboxed.is_empty()
    }
}

/// The methods whose signatures change, in program order; or else candidates that cause a clash.
fn new_signatures(program: &Program, candidates: &Candidates) -> Result<Vec<(MethodId, Signature)>, Vec<Type>> {
    let mut by_name: FxHashMap<Symbol, Vec<FieldId>> = FxHashMap::default();
    program.fields().for_each(|field| by_name.entry(program[field].name()).or_default().push(field));
    for (field, ty) in
        program.fields().filter_map(|field| Some((&program[field], candidates.behind(program[field].ty())?)))
    {
        let may_meet = |other: &Field| {
            let is_related =
                || program.inherits(field.holder(), other.holder()) || program.inherits(other.holder(), field.holder());
            other.ty() != field.ty() && candidates.unboxed(other.ty()) == candidates.unboxed(field.ty()) && is_related()
        };
        let inherited = program
            .ancestors(field.holder())
            .filter_map(|it| program[it].field(field.name(), candidates.unboxed(field.ty())));
        if by_name[&field.name()].iter().copied().chain(inherited).any(|other| may_meet(&program[other])) {
            return Err(vec![ty]);
        }
    }
    // Methods that override each other have one signature before, and so get one afterwards.
    let mut groups: Vec<Vec<MethodId>> = Vec::new();
    let mut group_of: FxHashMap<(Signature, Proto), usize> = FxHashMap::default();
    for method in program.methods().filter(|&method| candidates.named_by(program, method).next().is_some()) {
        if !rewrite::is_dropped(program, candidates, method) {
            let key = (program[method].signature(), candidates.unboxed_proto(program, method));
            let index = *group_of.entry(key).or_insert(groups.len());
            groups.resize(groups.len().max(index + 1), Vec::new());
            groups[index].push(method);
        }
    }
    let (mut free, mut signatures) = (FreeSignatures::new(program), Vec::new());
    for group in groups {
        let wanted = Signature { name: program[group[0]].name(), proto: candidates.unboxed_proto(program, group[0]) };
        let named = || group.iter().flat_map(|&method| candidates.named_by(program, method)).collect::<Vec<Type>>();
        let signature = free.claim(&group, wanted).ok_or_else(named)?;
        signatures.extend(group.iter().map(|&method| (method, signature)));
    }
    Ok(signatures)
}

fn is_array_clone(method: MethodRef) -> bool {
    method.holder.is_array() && method.name == "clone"
}
