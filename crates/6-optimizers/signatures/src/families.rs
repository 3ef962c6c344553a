//! The methods that must have one signature, and whether that can change.

use jarpress_analysis::{Analyses, Dispatch};
use jarpress_classfile::{Flags, Visibility};
use jarpress_ir::Groups;
use jarpress_ir::entity::SecondaryMap;
use jarpress_program::{Bodies, MethodId, Program};

/// Whether every call of a family's methods is an instruction of a lifted method, and nothing else describes them.
pub(crate) fn can_change(program: &Program, bodies: &Bodies, analyses: &Analyses<'_>, family: &[MethodId]) -> bool {
    let (reachability, dispatch) = (analyses.reachability, analyses.dispatch(program));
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
    !family.iter().copied().any(is_fixed) && selects_plainly(program, family)
}

/// A family is a connected component of the relation "a call of this method can run that one".
pub(crate) fn for_each_family(program: &Program, dispatch: &Dispatch, mut visit: impl FnMut(&[MethodId])) {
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
