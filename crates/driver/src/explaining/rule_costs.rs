//! Finds what each rule alone keeps, by tracing the input without it.
//!
//! The reasons that a trace records would not do: they name only the first of several rules that keep an item, and a
//! virtual call needs two reasons at once, the call and the receiver.

use std::collections::BinaryHeap;
use std::sync::Arc;

use jarpress_diagnostics::Remarks;
use jarpress_program::{ClassId, Item, Pins, Program};
use jarpress_proto_shrinking::Protos;
use jarpress_reachability::{Environment, Reachability, TraceError};
use jarpress_report::{Effect, Loss, Rule};
use jarpress_rules::{Configuration, RuleMatch};
use rayon::prelude::*;

/// The extra traces may visit about this many live items in total, which bounds their time.
const ITEM_BUDGET: usize = 4_000_000;
const MIN_TRACES: usize = 16;
const MAX_TRACES: usize = 2000;

/// About what a class file spends on its class, and on a member, besides names and code.
const CLASS_OVERHEAD: usize = 100;
const MEMBER_OVERHEAD: usize = 30;

/// `program` is as it was read, with the pins that no rule causes. `sizes` are those of its class files.
pub(crate) fn measure(
    rules: &Configuration,
    environment: &Arc<Environment>,
    program: &mut Program,
    sizes: &[u64],
) -> Result<Vec<Rule>, TraceError> {
    let matches = rules.match_each(program);
    let mut effects: Vec<Effect> = matches.iter().map(effect_without_a_trace).collect();
    if effects.iter().any(|effect| matches!(effect, Effect::Keeps(_))) {
        let other_pins = std::mem::take(&mut program.pins);
        let with_all = trace_without(&[], &matches, &other_pins, environment, program)?;
        let keeps_something = |&rule: &usize| matches[rule].kept_items().any(|item| with_all.is_live(item));
        let candidates: Vec<usize> = (0..matches.len()).filter(keeps_something).collect();
        let live_items = program.methods().filter(|&method| with_all.is_live(method)).count() + sizes.len();
        let traces = (ITEM_BUDGET / live_items).clamp(MIN_TRACES, MAX_TRACES);
        let measured = isolate(&candidates, traces, |group| {
            let without = trace_without(group, &matches, &other_pins, environment, program)?;
            let classes = program.classes().par_iter().zip(sizes);
            let lost = classes.map(|(&class, &size)| lost_bytes(program, class, size, &with_all, &without));
            Ok(lost.enumerate().filter(|&(_, bytes)| bytes > 0).collect())
        })?;
        measured.into_iter().for_each(|(rule, effect)| effects[rule] = effect);
    }
    let describe = |(found, effect): (&RuleMatch, Effect)| {
        let mut rule = Rule::new(found.text.to_string(), found.text.text(), effect);
        rule.is_embedded = found.is_embedded;
        rule
    };
    Ok(matches.iter().zip(effects).map(describe).collect())
}

fn effect_without_a_trace(rule: &RuleMatch) -> Effect {
    match rule.kept_items().next() {
        Some(_) => Effect::Keeps(Loss::new()),
        None if rule.matches_nothing() => Effect::MatchesNothing,
        None => Effect::AllowsRemoval,
    }
}

/// `group` holds ascending indices into `rules`.
fn trace_without(
    group: &[usize],
    rules: &[RuleMatch],
    other_pins: &Pins,
    environment: &Arc<Environment>,
    program: &mut Program,
) -> Result<Reachability, TraceError> {
    program.pins = other_pins.clone();
    let others = rules.iter().enumerate().filter(|(position, _)| group.binary_search(position).is_err());
    others.for_each(|(_, rule)| rule.add_to(&mut program.pins));
    // Pruning would edit the program that the next trace needs.
    Protos::default().within(Arc::clone(environment)).trace(program, &Remarks::default())
}

/// The part of a class file's `size` that only the first trace needs. Members share it by their names and their code.
fn lost_bytes(program: &Program, class: ClassId, size: u64, with: &Reachability, without: &Reachability) -> u64 {
    let is_lost = |item: Item| with.is_live(item) && !without.is_live(item);
    let data = &program[class];
    let mut parts = vec![(CLASS_OVERHEAD + data.ty().descriptor().len(), is_lost(class.into()))];
    for field in data.fields() {
        parts.push((MEMBER_OVERHEAD + program[field].name().as_bytes().len(), is_lost(field.into())));
    }
    for id in data.methods() {
        let method = &program[id];
        let names = method.name().as_bytes().len() + method.proto().descriptor().len();
        parts.push((MEMBER_OVERHEAD + names, is_lost(id.into())));
        parts.extend(method.code.as_ref().map(|code| (code.byte_len(), with.runs(id) && !without.runs(id))));
    }
    let whole: usize = parts.iter().map(|&(weight, _)| weight).sum();
    let lost: usize = parts.iter().filter(|&&(_, is_lost)| is_lost).map(|&(weight, _)| weight).sum();
    (size * lost as u64).div_ceil(whole as u64)
}

/// The effect of each of `rules`, from at most `traces` calls of `loss_without`.
///
/// If there are more rules than that, they are left out in groups, and the costliest group is halved as long as traces
/// remain. No rule alone keeps more than its group, so the others get an upper bound.
fn isolate<E>(
    rules: &[usize],
    traces: usize,
    mut loss_without: impl FnMut(&[usize]) -> Result<Loss, E>,
) -> Result<Vec<(usize, Effect)>, E> {
    let group_size = if rules.len() <= traces { 1 } else { rules.len().div_ceil(traces / 4) };
    let (mut pending, mut traces_left): (Vec<&[usize]>, usize) = (rules.chunks(group_size).collect(), traces);
    let (mut effects, mut groups) = (Vec::new(), BinaryHeap::new());
    loop {
        for group in pending.drain(..) {
            let loss = loss_without(group)?;
            traces_left -= 1;
            if group.len() == 1 || loss.is_empty() {
                effects.extend(group.iter().map(|&rule| (rule, Effect::Keeps(loss.clone()))));
            } else {
                groups.push((loss.iter().map(|&(_, bytes)| bytes).sum::<u64>(), group));
            }
        }
        let Some((_, costliest)) = (traces_left >= 2).then(|| groups.pop()).flatten() else { break };
        pending.extend(costliest.chunks(costliest.len().div_ceil(2)));
    }
    for (bytes, group) in groups {
        effects.extend(group.iter().map(|&rule| (rule, Effect::KeepsAtMost(bytes))));
    }
    Ok(effects)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_too_few_traces_the_costliest_rule_is_exact_and_the_others_are_bounded() {
        let cost = |rule: usize| if rule == 77 { 5000 } else { rule as u64 % 3 };
        let mut traces = 0;
        let effects = isolate(&Vec::from_iter(0..200), 24, |group| {
            traces += 1;
            Ok::<Loss, ()>(group.iter().map(|&rule| (rule, cost(rule))).filter(|&(_, bytes)| bytes > 0).collect())
        });
        let effects = effects.unwrap();
        assert!(traces <= 24 && effects.len() == 200);
        for (rule, effect) in effects {
            match effect {
                Effect::Keeps(loss) => assert_eq!(loss.iter().map(|it| it.1).sum::<u64>(), cost(rule)),
                Effect::KeepsAtMost(bytes) => assert!(rule != 77 && (cost(rule)..5000).contains(&bytes)),
                other => panic!("{other:?}"),
            }
        }
    }
}
