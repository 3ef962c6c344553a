//! Runs the optimizers of the schedule, with the analyses and the traces that they need.

use jarpress_analysis::Analyses;
use jarpress_archive::Archive;
use jarpress_diagnostics::Remark;
use jarpress_enums::{EnumUnboxing, SwitchMaps};
use jarpress_horizontal_merger::HorizontalMerger;
use jarpress_inliner::Inliner;
use jarpress_pass::{Failure, FunctionPass, ProgramPass, Runner};
use jarpress_program::{Bodies, Program};
use jarpress_propagation::{Facts, NullCheckPolicy, Propagation, StaticInitializers};
use jarpress_proto_shrinking::Protos;
use jarpress_reachability::Reachability;
use jarpress_rules::{Configuration, KotlinNullChecks};
use jarpress_scalar_replacement::ScalarReplacement;
use jarpress_signatures::Signatures;
use jarpress_tail_merging::TailMerging;
use jarpress_tree_shaker::shake;
use jarpress_vertical_merger::VerticalMerger;

use crate::freezing::{self, Halt};
use crate::schedule::{self, AFTER_FIRST_ROUND, AFTER_INLINING, CLOSING, OPENING, ROUND, SIMPLIFYING, TRACE};
use crate::session::Session;
use crate::tracing;

const MAX_ROUNDS: usize = 6;
/// A further round mostly saves about a hundredth of the size, for a quarter more time. With up to this many classes
/// and members, that time is too short to notice.
const SMALL_PROGRAM: usize = 2000;
/// Where time does not count, another round follows one that removed more than one in so many classes and members.
const WORTHWHILE_SHARE: usize = 12;
/// If simplifying after a round kills more than one in so many, whole features are falling away, and more will follow.
const LANDSLIDE_SHARE: usize = 20;

/// A program on its way through the optimizers.
pub(crate) struct Optimizer<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) inputs: &'a [Archive],
    pub(crate) rules: &'a Configuration,
    pub(crate) runner: &'a Runner<'a>,
    pub(crate) program: &'a mut Program,
    pub(crate) bodies: &'a mut Bodies,
    /// While it is stale it still holds for the program, but counts too much as live.
    pub(crate) reachability: &'a mut Reachability,
    pub(crate) protos: &'a mut Protos,
    /// Whether the output has line numbers.
    pub(crate) keeps_lines: bool,
    /// Whether the program has changed since `reachability` was found.
    pub(crate) is_stale: bool,
    /// The vertical merger's last word on the classes that it has left.
    pub(crate) merge_refusals: Vec<Remark>,
}

impl Optimizer<'_> {
    /// Runs the passes that the options ask for, and leaves the program traced and shaken.
    pub(crate) fn run(&mut self) -> Result<(), Halt> {
        let lifted = self.runner.inspect_all(freezing::PASS, self.program, self.bodies);
        self.conclude(lifted.map(|()| false))?;
        if let Some(names) = &self.session.options.passes {
            let traced = |name| schedule::needs_trace(name).then_some(TRACE).into_iter().chain([name]);
            self.run_in_order(&names.iter().map(String::as_str).flat_map(traced).collect::<Vec<&str>>())?;
        } else {
            self.run_rounds()?;
            self.run_in_order(CLOSING)?;
        }
        self.merge_refusals.drain(..).for_each(|remark| self.session.remarks.emit(|| remark));
        self.trace_and_shake()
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
        self.program.classes().len() + self.program.fields().count() + self.program.methods().count()
    }

    fn run_in_order(&mut self, names: &[&str]) -> Result<(), Halt> {
        let is_enabled = |name: &&str| schedule::is_enabled(self.session.options, name);
        let names: Vec<&str> = names.iter().copied().filter(is_enabled).collect();
        for stretch in names.split_inclusive(|name| schedule::outdates_analyses(name)) {
            let (passes, traces) = stretch.strip_suffix(&[TRACE]).map_or((stretch, false), |passes| (passes, true));
            let outcome = self.run_with_shared_analyses(passes);
            self.conclude(outcome)?;
            if traces {
                self.trace_and_shake()?;
            }
        }
        Ok(())
    }

    /// Function passes that follow each other run back to back on each method.
    fn run_with_shared_analyses(&mut self, names: &[&str]) -> Result<bool, Vec<Failure>> {
        let (session, options, runner) = (self.session, self.session.options, self.runner);
        let (reachability, analyses) = (&*self.reachability, &Analyses::new(self.reachability));
        let needs_facts = names.iter().any(|&name| name == Propagation::NAME || name == Inliner::NAME);
        let facts =
            needs_facts.then(|| session.stage("find facts", || Facts::compute(self.program, self.bodies, analyses)));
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
                    let run = || runner.run_pipeline(&pipeline, self.program, self.bodies);
                    return Ok(changed | session.stage("function passes", run)?);
                }
            };
            Ok(changed | session.stage(pass.name(), || runner.run_program_pass(pass, self.program, self.bodies))?)
        })
    }

    fn conclude(&mut self, outcome: Result<bool, Vec<Failure>>) -> Result<(), Halt> {
        self.is_stale |= outcome.map_err(|failures| Halt::passes_failed(self.session, self.program, failures))?;
        Ok(())
    }

    pub(crate) fn trace_and_shake(&mut self) -> Result<(), Halt> {
        if std::mem::take(&mut self.is_stale) {
            *self.reachability =
                self.session.stage(TRACE, || tracing::trace(self.inputs, self.program, self.bodies, self.protos))?;
            self.session.stage("shake", || shake(self.program, self.bodies, self.reachability, &self.session.remarks));
        }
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
