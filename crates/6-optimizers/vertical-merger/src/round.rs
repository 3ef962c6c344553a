//! One round: each class takes part in one change at most, so the changes can be judged apart and applied together.

use jarpress_analysis::{Census, SelfContained};
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_pass::ProgramContext;
use jarpress_program::{Bodies, ClassId, Program, Refusal, Subtypes};
use jarpress_reachability::{Instantiation, Reachability};
use jarpress_rewriting::{Merge, Rebinding, Relocation};
use rustc_hash::FxHashSet;

use crate::hoisting::{self, Hoisting};
use crate::initialization::{self, Order};
use crate::{AbortReason, NAME, interfaces, members, policy};

#[derive(Default)]
pub(crate) struct Outcome {
    /// The classes whose declarations or code have changed.
    pub(crate) changed: FxHashSet<ClassId>,
    /// Whether a change had to wait for, or prepares, another.
    pub(crate) has_more: bool,
    pub(crate) refusals: Vec<(ClassId, Refusal)>,
}

/// What might be done to a class, as far as that is known before anything is widened.
enum Candidate {
    Merge(ClassId, Order),
    Hoist(Hoisting),
    UnusedInterface,
}

pub(crate) fn run(
    program: &mut Program,
    bodies: &mut Bodies,
    reachability: &Reachability,
    census: &Census,
    context: &ProgramContext<'_>,
) -> Outcome {
    let subtypes = &Subtypes::compute(program);
    let (mut merge, mut outcome) = (Merge::new(program), Outcome::default());
    let candidates = find(Relocation { program, reachability, census, subtypes, merge: &merge }, bodies, &mut outcome);

    let mut busy: FxHashSet<ClassId> = FxHashSet::default();
    let (mut plans, mut hoistings, mut unused) = (Vec::new(), Vec::new(), Vec::new());
    for (source, candidate) in candidates {
        let below = subtypes.direct(source);
        let is_free = !busy.contains(&source) && below.iter().all(|class| !busy.contains(class));
        outcome.has_more |= !is_free;
        let remark = |reason: &'static str, message: &dyn Fn(&str) -> String| {
            let subject = || program.subject(source);
            context.remarks().emit(|| Remark::applied(NAME, subject(), reason, message(&subject())));
        };
        let has_fuel = || context.consume_fuel(program[source].original());
        match candidate {
            // Its subtypes only get other interfaces, which any number of removals can do at once.
            Candidate::UnusedInterface if has_fuel() => {
                remark("UNUSED_INTERFACE", &|it| {
                    format!("Removed {it} from its subtypes since nothing needs it there.")
                });
                unused.push(source);
            }
            Candidate::Hoist(hoisting) if is_free && has_fuel() => {
                hoistings.push(hoisting);
                outcome.has_more = true;
            }
            Candidate::Merge(target, order) => {
                let setting = Relocation { program, reachability, census, subtypes, merge: &merge };
                let busy = AbortReason::AlreadyMerged.since("it or {} is already part of a merge").about(target);
                match busy.when(!is_free).and_then(|()| members::plan(setting, source, target, order)) {
                    Ok(plan) if has_fuel() => {
                        context.remarks().emit(|| {
                            let (source, target) = (program.subject(source), program.subject(target));
                            let message = format!("Merged {source} into {target}.");
                            Remark::applied(NAME, source, "MERGED", message).with_merge_target(target)
                        });
                        merge.widen(program, &plan.widened);
                        merge.add(source, target);
                        plans.push(plan);
                    }
                    Ok(_) => continue,
                    Err(refusal) => {
                        outcome.refusals.push((source, refusal));
                        continue;
                    }
                }
            }
            Candidate::UnusedInterface | Candidate::Hoist(_) => continue,
        }
        busy.extend(below.iter().copied().chain([source]));
    }

    // A superinterface of one that goes may be left with a single subtype.
    outcome.has_more |=
        unused.iter().any(|&it| program[it].interfaces.iter().any(|&ty| program.input_class(ty).is_some()));
    let mut rebinding = Rebinding::default();
    plans.iter().for_each(|plan| plan.move_members(program, bodies, census, &mut merge, &mut rebinding));
    hoistings.into_iter().for_each(|hoisting| hoisting.apply(program, &mut rebinding));
    rebinding.apply(program, bodies);
    plans.iter().for_each(|plan| plan.join_declarations(program, bodies));
    interfaces::remove(program, subtypes, &unused, &mut merge);
    busy.extend(merge.apply(program, bodies, subtypes, census));
    outcome.changed = busy;
    outcome
}

/// Unused interfaces come first, so that nothing else is planned for their subtypes.
fn find(setting: Relocation<'_>, bodies: &Bodies, outcome: &mut Outcome) -> Vec<(ClassId, Candidate)> {
    let Relocation { program, reachability, subtypes, .. } = setting;
    let self_contained = SelfContained::new(program, bodies);
    let mut candidates = Vec::new();
    for &source in program.classes() {
        let is_allocated = reachability.instantiation(source).contains(Instantiation::NEW);
        match *subtypes.direct(source) {
            [] => {}
            _ if program[source].is_interface() && interfaces::is_unused(setting, source) => {
                candidates.push((source, Candidate::UnusedInterface));
            }
            _ if is_allocated || program[source].flags.contains(Flags::ANNOTATION) => {}
            [target] => {
                let checked = policy::check(setting, source, target);
                match checked.and_then(|()| initialization::order(setting, bodies, &self_contained, source, target)) {
                    Ok(order) => candidates.push((source, Candidate::Merge(target, order))),
                    Err(refusal) => outcome.refusals.push((source, refusal)),
                }
            }
            _ => candidates.extend(hoisting::plan(setting, bodies, source).map(|it| (source, Candidate::Hoist(it)))),
        }
    }
    candidates.sort_by_key(|(_, candidate)| !matches!(candidate, Candidate::UnusedInterface));
    candidates
}
