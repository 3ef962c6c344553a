//! Which methods change together, and into what.

use jarpress_analysis::{Analyses, Dispatch};
use jarpress_classfile::{Flags, Visibility};
use jarpress_diagnostics::Remark;
use jarpress_ir::Groups;
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{Proto, Signature, Type};
use jarpress_pass::ProgramContext;
use jarpress_program::{Bodies, MethodId, Program};
use jarpress_rewriting::FreeSignatures;
use rustc_hash::FxHashMap;

use crate::Signatures;
use crate::usage::{self, Needs};

#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub(crate) keeps: Needs,
    pub(crate) signature: Signature,
}

pub(crate) fn changes(
    program: &Program,
    bodies: &Bodies,
    analyses: &Analyses<'_>,
    context: &ProgramContext<'_>,
) -> FxHashMap<MethodId, Change> {
    let (reachability, dispatch, needs) =
        (analyses.reachability, analyses.dispatch(program), usage::needs(program, bodies));
    let is_fixed = |method: MethodId| {
        let (data, attributes) = (&program[method], &program[method].attributes);
        let is_described = attributes.common.signature.is_some()
            || attributes.common.type_annotations.iter().next().is_some()
            || attributes.parameter_annotations.iter().next().is_some();
        program.pins.keeps_shape(method)
            || program.pins.keeps_name(method)
            || program.pins.has_no_side_effects(method)
            || program.pins.assumed_value(method).is_some()
            || reachability.has_unseen_callers(method)
            || (!bodies.contains(method) && !data.is_abstract())
            || (data.is_virtual() && !dispatch.targets(method).is_complete)
            || program[data.holder()].is_library()
            || program[data.holder()].flags.contains(Flags::ANNOTATION)
            || is_described
    };
    let mut namer = FreeSignatures::new(program);
    let mut changes = FxHashMap::default();
    for_each_family(program, dispatch, |family| {
        let first = &program[family[0]];
        let mut keeps = family.iter().fold(Needs::default(), |keeps, &member| keeps.union(needs[member]));
        keeps.receiver |= family.len() > 1
            || first.is_constructor()
            || program[first.holder()].is_interface()
            || first.flags.intersects(Flags::STATIC | Flags::SYNCHRONIZED | Flags::ABSTRACT)
            // A static call waits for the class's initializer, and fails if that does. A call on an object that escaped
            // from it does not.
            || !analyses.purity(program, bodies).initializes_silently(program, first.holder());
        let params = first.proto().params().iter().enumerate().filter(|&(index, _)| keeps.param(index));
        let params: Vec<Type> = params.map(|(_, &param)| param).collect();
        let proto = Proto::new(&params, if keeps.result { first.proto().result() } else { Type::VOID });
        let is_unchanged = proto == first.proto() && (keeps.receiver || first.is_static());
        if is_unchanged || family.iter().copied().any(is_fixed) || !selects_plainly(program, family) {
            return;
        }
        let Some(signature) = namer.claim(family, Signature { name: first.name(), proto }) else { return };
        if context.consume_fuel(first.original()) {
            for &member in family {
                changes.insert(member, Change { keeps, signature });
                context.remarks().emit(|| {
                    let subject = program.subject(member);
                    let message = format!("Dropped what nothing uses of the signature of {subject}.");
                    Remark::applied(Signatures::NAME, subject, "SIMPLIFIED", message)
                });
            }
        }
    });
    changes
}

/// A family is a connected component of the relation "a call of this method can run that one".
fn for_each_family(program: &Program, dispatch: &Dispatch, mut visit: impl FnMut(&[MethodId])) {
    let mut links: Vec<(u32, MethodId)> = Vec::new();
    for method in program.methods() {
        for &target in dispatch.targets(method).known.iter().filter(|&&target| target != method) {
            links.extend([(method.as_u32(), target), (target.as_u32(), method)]);
        }
    }
    let links = Groups::new(program.id_bounds()[2], links.iter().copied());
    let mut is_seen: SecondaryMap<MethodId, bool> = SecondaryMap::new();
    let mut family: Vec<MethodId> = Vec::new();
    for method in program.methods() {
        family.clear();
        family.extend((!std::mem::replace(&mut is_seen[method], true)).then_some(method));
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            family.extend(
                links.get(member.as_u32()).iter().filter(|&&other| !std::mem::replace(&mut is_seen[other], true)),
            );
            next += 1;
        }
        if !family.is_empty() {
            visit(&family);
        }
    }
}

/// Whether selection within a family cannot depend on a method outside it, as it does where an abstract method hides a
/// default one, or where a package-private method is overridden by way of a wider one.
fn selects_plainly(program: &Program, family: &[MethodId]) -> bool {
    let holders = || family.iter().map(|&member| program[member].holder());
    let defaults = family
        .iter()
        .filter(|&&member| program[program[member].holder()].is_interface() && !program[member].is_abstract());
    let has_package_private = family.iter().any(|&member| program[member].flags.visibility() == Visibility::Package);
    defaults.count() <= 1
        && (!has_package_private || holders().zip(holders().skip(1)).all(|(a, b)| program.share_package(a, b)))
}
