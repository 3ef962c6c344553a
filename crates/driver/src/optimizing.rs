//! Runs the optimizers of the schedule, with the analyses and the traces that they need.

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
use crate::schedule::{self, AFTER_INLINING, CLOSING, OPENING, ROUND, TRACE};
use crate::session::Session;
use crate::tracing;

const MAX_ROUNDS: usize = 6;
/// Another round follows if this one removed more than one in so many of the classes and members.
const WORTHWHILE_SHARE: usize = 50;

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
        // Pins that freezing added change what counts as unseen.
        self.trace_and_shake()?;
        if let Some(names) = &self.session.options.passes {
            let traced = |name| schedule::needs_trace(name).then_some(TRACE).into_iter().chain([name]);
            self.run_in_order(&names.iter().map(String::as_str).flat_map(traced).collect::<Vec<&str>>())?;
        } else {
            self.run_in_order(OPENING)?;
            for _ in 0..MAX_ROUNDS {
                let before = self.declarations();
                self.run_in_order(ROUND)?;
                if before.saturating_sub(self.declarations()) <= before / WORTHWHILE_SHARE {
                    break;
                }
            }
            self.run_in_order(CLOSING)?;
        }
        self.merge_refusals.drain(..).for_each(|remark| self.session.remarks.emit(|| remark));
        self.trace_and_shake()
    }

    fn declarations(&self) -> usize {
        self.program.classes().len() + self.program.fields().count() + self.program.methods().count()
    }

    fn run_in_order(&mut self, names: &[&str]) -> Result<(), Halt> {
        let names: Vec<&str> =
            names.iter().copied().filter(|name| schedule::is_enabled(self.session.options, name)).collect();
        let keeps_declarations = |name: &str| schedule::is_function_pass(name) || name == Inliner::NAME;
        names.chunk_by(|a, b| keeps_declarations(a) && keeps_declarations(b)).try_for_each(|run| match run[0] {
            TRACE => self.trace_and_shake(),
            name if keeps_declarations(name) => self.run_on_bodies(run),
            name => self.run_on_declarations(name),
        })
    }

    /// Passes that change only bodies share one set of facts. Function passes run back to back on each method.
    fn run_on_bodies(&mut self, names: &[&str]) -> Result<(), Halt> {
        let (session, options, reachability) = (self.session, self.session.options, &*self.reachability);
        let needs_facts = names.iter().any(|&name| name == Propagation::NAME || name == Inliner::NAME);
        let facts = needs_facts
            .then(|| session.stage("find facts", || Facts::compute(self.program, self.bodies, reachability)));
        let policy = null_check_policy(self.rules);
        let propagation = facts.as_ref().map(|facts| Propagation::new(facts).with_kotlin_null_checks(policy));
        let tail_merging = if self.keeps_lines { TailMerging::KEEPING_LINES } else { TailMerging::IGNORING_LINES };
        let mut configured: Vec<&dyn FunctionPass> = vec![&tail_merging];
        configured.extend(propagation.as_ref().map(|pass| pass as &dyn FunctionPass));
        let pipeline = |names: &[&str]| schedule::function_pipeline(options, names, &configured);
        // With `--passes`, the inliner cleans up with only those that are named.
        let is_named = |name: &str| options.passes.as_ref().is_none_or(|named| named.iter().any(|it| it == name));
        let cleanup = pipeline(AFTER_INLINING).retain(is_named);

        let mut runs = names.chunk_by(|a, b| schedule::is_function_pass(a) && schedule::is_function_pass(b));
        let outcome = runs.try_fold(false, |changed, run| {
            let has_changed = if run == [Inliner::NAME] {
                let mut inliner = Inliner::new(reachability, &cleanup).expecting_renaming(options.rename);
                session.stage(Inliner::NAME, || self.runner.run_program_pass(&mut inliner, self.program, self.bodies))
            } else {
                session.stage("function passes", || self.runner.run_pipeline(&pipeline(run), self.program, self.bodies))
            };
            Ok(changed | has_changed?)
        });
        self.conclude(outcome)
    }

    fn run_on_declarations(&mut self, name: &str) -> Result<(), Halt> {
        let reachability = &*self.reachability;
        let pass: &mut dyn ProgramPass = match name {
            Signatures::NAME => &mut Signatures::new(reachability),
            StaticInitializers::NAME => &mut StaticInitializers::new(reachability),
            ScalarReplacement::NAME => &mut ScalarReplacement::new(reachability),
            SwitchMaps::NAME => &mut SwitchMaps::new(reachability),
            EnumUnboxing::NAME => &mut EnumUnboxing::new(reachability),
            HorizontalMerger::NAME => &mut HorizontalMerger::new(reachability)
                .expecting_renaming(self.session.options.rename && !self.rules.dont_obfuscate)
                .keeping_lines(self.keeps_lines),
            VerticalMerger::NAME => &mut VerticalMerger::new(reachability).holding_refusals(&mut self.merge_refusals),
            _ => return Err(crate::Error::UnknownPass(name.to_owned()).into()),
        };
        let outcome = self.session.stage(pass.name(), || self.runner.run_program_pass(pass, self.program, self.bodies));
        self.conclude(outcome)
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
