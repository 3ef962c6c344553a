//! Runs the optimizers of the schedule, with the analyses and the traces that they need.

use jarpress_analysis::Analyses;
use jarpress_archive::Archive;
use jarpress_diagnostics::Remark;
use jarpress_enums::{EnumUnboxing, SwitchMaps};
use jarpress_horizontal_merger::HorizontalMerger;
use jarpress_inliner::Inliner;
use jarpress_pass::{Failure, FunctionPass, ProgramPass, Runner};
use jarpress_propagation::{Facts, NullCheckPolicy, Propagation, StaticInitializers};
use jarpress_rules::{Configuration, KotlinNullChecks};
use jarpress_scalar_replacement::ScalarReplacement;
use jarpress_signatures::Signatures;
use jarpress_tail_merging::TailMerging;
use jarpress_vertical_merger::VerticalMerger;

use crate::pipeline::freezing::{self, Halt};
use crate::pipeline::schedule::{self, AFTER_FIRST_ROUND, AFTER_INLINING, CLOSING, OPENING, ROUND, SIMPLIFYING, TRACE};
use crate::pipeline::tracing::Traced;
use crate::session::Session;

const MAX_ROUNDS: usize = 6;
/// A further round mostly saves about a hundredth of the size, for a quarter more time. With up to this many classes
/// and members, that time is too short to notice.
const SMALL_PROGRAM: usize = 2000;
/// Where time does not count, another round follows one that removed more than one in so many classes and members.
const WORTHWHILE_SHARE: usize = 12;
/// If simplifying after a round kills more than one in so many, whole features are falling away, and more will follow.
const LANDSLIDE_SHARE: usize = 20;
/// A round that removes less than one in so many, as when rules keep everything, leaves nothing new to simplify.
const NEGLIGIBLE_SHARE: usize = 200;

/// Runs the passes that the options ask for. `keeps_lines` says whether the output has line numbers.
pub(crate) fn run(
    session: &Session<'_>,
    inputs: &[Archive],
    rules: &Configuration,
    runner: &Runner<'_>,
    traced: &mut Traced,
    keeps_lines: bool,
) -> Result<(), Halt> {
    Optimizer { session, inputs, rules, runner, traced, keeps_lines, merge_refusals: Vec::new() }.run()
}

/// A program on its way through the optimizers.
struct Optimizer<'a> {
    session: &'a Session<'a>,
    inputs: &'a [Archive],
    rules: &'a Configuration,
    runner: &'a Runner<'a>,
    traced: &'a mut Traced,
    keeps_lines: bool,
    /// The vertical merger's last word on the classes that it has left.
    merge_refusals: Vec<Remark>,
}

impl Optimizer<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        let lifted = self.runner.inspect_all(freezing::PASS, &self.traced.program, &mut self.traced.bodies);
        self.conclude(lifted.map(|()| false))?;
        if let Some(names) = &self.session.options.passes {
            let traced = |name| schedule::needs_trace(name).then_some(TRACE).into_iter().chain([name]);
            self.run_in_order(&names.iter().map(String::as_str).flat_map(traced).collect::<Vec<&str>>())?;
        } else {
            self.run_rounds()?;
            self.run_in_order(CLOSING)?;
        }
        self.merge_refusals.drain(..).for_each(|remark| self.session.remarks.emit(|| remark));
        Ok(())
    }

    /// Each round is followed by a simplification, which shows how much the round has made possible.
    fn run_rounds(&mut self) -> Result<(), Halt> {
        let asked_for = self.rules.optimization_passes.map(usize::from);
        let has_time = asked_for.is_some() || self.declarations() <= SMALL_PROGRAM;
        let mut round = [OPENING, SIMPLIFYING, ROUND, AFTER_FIRST_ROUND, &[TRACE]].concat();
        for number in 0..asked_for.unwrap_or(MAX_ROUNDS) {
            let at_start = self.declarations();
            self.run_in_order(&round)?;
            let after_round = self.declarations();
            if !has_time && at_start.saturating_sub(after_round) < at_start / NEGLIGIBLE_SHARE {
                break;
            }
            self.run_in_order(&[SIMPLIFYING, &[TRACE]].concat())?;
            let has_lost = |before: usize, share: usize| before.saturating_sub(self.declarations()) > before / share;
            let has_gained = number == 0 || has_lost(at_start, WORTHWHILE_SHARE);
            if !(has_lost(after_round, LANDSLIDE_SHARE) || has_time && has_gained) {
                break;
            }
            round = [ROUND, &[TRACE]].concat();
        }
        Ok(())
    }

    fn declarations(&self) -> usize {
        let program = &self.traced.program;
        program.classes().len() + program.fields().count() + program.methods().count()
    }

    fn run_in_order(&mut self, names: &[&str]) -> Result<(), Halt> {
        let is_enabled = |name: &&str| schedule::is_enabled(self.session.options, name);
        let names: Vec<&str> = names.iter().copied().filter(is_enabled).collect();
        for stretch in names.split_inclusive(|name| schedule::outdates_analyses(name)) {
            let (passes, traces) = stretch.strip_suffix(&[TRACE]).map_or((stretch, false), |passes| (passes, true));
            let outcome = self.run_with_shared_analyses(passes);
            self.conclude(outcome)?;
            if traces {
                self.traced.refresh(self.session, self.inputs)?;
            }
        }
        Ok(())
    }

    /// Function passes that follow each other run back to back on each method.
    fn run_with_shared_analyses(&mut self, names: &[&str]) -> Result<bool, Vec<Failure>> {
        let (session, options, runner) = (self.session, self.session.options, self.runner);
        let Traced { program, bodies, reachability, .. } = self.traced;
        let (reachability, analyses) = (&*reachability, &Analyses::new(reachability));
        let needs_facts = names.iter().any(|&name| name == Propagation::NAME || name == Inliner::NAME);
        let facts = needs_facts.then(|| session.stage("find facts", || Facts::compute(program, bodies, analyses)));
        let policy = null_check_policy(self.rules);
        let propagation = facts.as_ref().map(|facts| Propagation::new(facts).with_kotlin_null_checks(policy));
        let tail_merging = if self.keeps_lines { TailMerging::KEEPING_LINES } else { TailMerging::IGNORING_LINES };
        let mut configured: Vec<&dyn FunctionPass> = vec![&tail_merging];
        configured.extend(propagation.as_ref().map(|pass| pass as &dyn FunctionPass));
        let pipeline = |names: &[&str]| schedule::function_pipeline(options, names, &configured);
        // With `--passes`, the inliner cleans up with only those that are named.
        let is_named = |name: &str| options.passes.as_ref().is_none_or(|named| named.iter().any(|it| it == name));
        let cleanup = pipeline(AFTER_INLINING).retain(is_named);

        let renames = options.rename && !self.rules.dont_obfuscate;
        let mut runs = names.chunk_by(|a, b| schedule::is_function_pass(a) && schedule::is_function_pass(b));
        runs.try_fold(false, |changed, run| {
            let pass: &mut dyn ProgramPass = match run[0] {
                Inliner::NAME => &mut Inliner::new(analyses, &cleanup).expecting_renaming(renames),
                ScalarReplacement::NAME => &mut ScalarReplacement::new(analyses),
                SwitchMaps::NAME => &mut SwitchMaps::new(analyses),
                StaticInitializers::NAME => &mut StaticInitializers::new(analyses),
                Signatures::NAME => &mut Signatures::new(analyses),
                EnumUnboxing::NAME => &mut EnumUnboxing::new(analyses),
                VerticalMerger::NAME => {
                    &mut VerticalMerger::new(reachability).holding_refusals(&mut self.merge_refusals)
                }
                HorizontalMerger::NAME => {
                    &mut HorizontalMerger::new(reachability).expecting_renaming(renames).keeping_lines(self.keeps_lines)
                }
                _ => {
                    // What little the other passes leave to reduce can wait, unless the list starts with that.
                    let is_lazy = options.passes.is_none() && run[0] != "shrinking";
                    let pipeline = if is_lazy { pipeline(run).expecting_reduced() } else { pipeline(run) };
                    let run = || runner.run_pipeline(&pipeline, program, bodies);
                    return Ok(changed | session.stage("function passes", run)?);
                }
            };
            Ok(changed | session.stage(pass.name(), || runner.run_program_pass(pass, program, bodies))?)
        })
    }

    fn conclude(&mut self, outcome: Result<bool, Vec<Failure>>) -> Result<(), Halt> {
        let halt = |failures| Halt::passes_failed(self.session, &self.traced.program, failures);
        self.traced.is_stale |= outcome.map_err(halt)?;
        Ok(())
    }
}

fn null_check_policy(rules: &Configuration) -> NullCheckPolicy {
    match rules.kotlin_null_checks {
        Some(KotlinNullChecks::Remove) => NullCheckPolicy::Remove,
        Some(KotlinNullChecks::RemoveMessage) => NullCheckPolicy::RemoveMessage,
        _ => NullCheckPolicy::Keep,
    }
}
