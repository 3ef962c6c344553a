//! Runs a schedule: its rounds, the analyses that its passes share, and the traces in between.

use std::cell::OnceCell;
use std::sync::Arc;

use jarpress_analysis::Analyses;
use jarpress_pass::{Failure, FunctionPass, Pipeline, Preserved, Runner};
use jarpress_program::{Bodies, MethodId, Program};
use jarpress_propagation::Facts;
use jarpress_rules::Configuration;
use jarpress_shrinking::Reducer;

use crate::schedule::Kind;
use crate::schedule::Phase::{AfterFirstRound, AfterInlining, Closing, Opening, Round, Simplifying};
use crate::session::Session;
use crate::traced::Traced;
use crate::{Error, Halt, Options, Schedule, Setup, Step};

const MAX_ROUNDS: usize = 6;
/// A further round usually saves about 1% of the size, for 25% more time. In a program of up to this many classes and
/// members, that time is too short to notice.
const SMALL_PROGRAM: usize = 2000;
/// Where time does not matter, another round follows one that removed more than 1/12 of the classes and members.
const WORTHWHILE_SHARE: usize = 12;
/// If simplifying after a round removes more than 1/100 of them, whole features are going dead, and more will follow.
const LANDSLIDE_SHARE: usize = 100;
/// A round that removes less than 1/200 of them, as when rules keep everything, leaves nothing new to simplify.
const NEGLIGIBLE_SHARE: usize = 200;

/// Refuses options that name a pass which the schedule lacks.
pub(crate) fn check_names(options: &Options, schedule: &Schedule) -> Result<(), Error> {
    options.passes.iter().flatten().chain(&options.disabled_passes).try_for_each(|it| find(schedule, it).map(drop))?;
    options.debugging.check_idempotency.iter().flatten().try_for_each(|name| {
        if find(schedule, name)?.is_function_pass() { Ok(()) } else { Err(Error::NotAFunctionPass(name.clone())) }
    })
}

pub(crate) fn find<'s>(schedule: &'s Schedule, name: &str) -> Result<&'s Step, Error> {
    schedule.passes().find(|step| step.name() == name).ok_or_else(|| Error::UnknownPass(name.to_owned()))
}

/// All that running a schedule needs beside the program.
pub(crate) struct Optimizer<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) rules: &'a Configuration,
    pub(crate) runner: &'a Runner<'a>,
    pub(crate) schedule: &'a Schedule,
    /// The passes that have panicked in an earlier attempt.
    pub(crate) failed_passes: &'a [&'static str],
    pub(crate) renames: bool,
    pub(crate) keeps_lines: bool,
}

impl Optimizer<'_> {
    pub(crate) fn run(&self, traced: &mut Traced<'_>) -> Result<(), Halt> {
        let Some(names) = &self.session.options.passes else {
            self.run_rounds(traced)?;
            return self.run_steps(traced, &self.schedule.steps(&[Closing]));
        };
        let steps: Vec<&Step> = names.iter().map(|name| find(self.schedule, name)).collect::<Result<_, _>>()?;
        // Each pass that uses analyses gets fresh ones.
        for steps in steps.chunk_by(|_, next| next.standalone().is_some()) {
            if steps[0].standalone().is_none() {
                traced.refresh()?;
            }
            self.run_steps(traced, steps)?;
        }
        Ok(())
    }

    /// Each round is followed by a simplification, which shows how much the round has made possible.
    fn run_rounds(&self, traced: &mut Traced<'_>) -> Result<(), Halt> {
        let size = |Traced { program, .. }: &Traced<'_>| {
            program.classes().len() + program.fields().count() + program.methods().count()
        };
        let asked_for = self.rules.optimization_passes.map(usize::from);
        let has_time = asked_for.is_some() || size(traced) <= SMALL_PROGRAM;
        for number in 0..asked_for.unwrap_or(MAX_ROUNDS) {
            let at_start = size(traced);
            let phases: &[_] = if number == 0 { &[Opening, Simplifying, Round, AfterFirstRound] } else { &[Round] };
            self.run_steps(traced, &self.schedule.steps(phases))?;
            traced.refresh()?;
            let after_round = size(traced);
            if !has_time && at_start.saturating_sub(after_round) < at_start / NEGLIGIBLE_SHARE {
                break;
            }
            self.run_steps(traced, &self.schedule.steps(&[Simplifying]))?;
            traced.refresh()?;
            let has_lost = |before: usize, share: usize| before.saturating_sub(size(traced)) > before / share;
            let has_gained = number == 0 || has_lost(at_start, WORTHWHILE_SHARE);
            if !(has_lost(after_round, LANDSLIDE_SHARE) || has_time && has_gained) {
                break;
            }
        }
        Ok(())
    }

    fn is_application(&self, program: &Program) -> bool {
        let is_entry_point = |method: MethodId| program[method].name() == "main" && program.pins.is_kept(method);
        self.session.options.api_inputs.is_empty() && program.methods().any(is_entry_point)
    }

    fn is_enabled(&self, name: &str) -> bool {
        self.session.options.disabled_passes.iter().all(|it| it != name) && !self.failed_passes.contains(&name)
    }

    fn run_steps(&self, traced: &mut Traced<'_>, steps: &[&Step]) -> Result<(), Halt> {
        let applies = |step: &&Step| {
            self.is_enabled(step.name())
                && (self.renames || !step.needs_renaming)
                && (!step.needs_application || self.is_application(&traced.program))
        };
        let steps: Vec<&Step> = steps.iter().copied().filter(applies).collect();
        // Function passes that follow each other run back to back on each method.
        let mut groups = steps.chunk_by(|a, b| a.is_function_pass() && b.is_function_pass()).peekable();
        while groups.peek().is_some() {
            let outcome = self.run_while_analyses_hold(traced, &mut groups);
            if outcome.map_err(|failures| Halt::passes_failed(self.session, &traced.program, failures))?
                == Preserved::Nothing
            {
                traced.refresh()?;
            }
        }
        Ok(())
    }

    /// Stops after the first pass that changes something and does not preserve everything. Returns what it preserves.
    fn run_while_analyses_hold<'s>(
        &self,
        Traced { program, bodies, reachability, is_stale, .. }: &mut Traced<'_>,
        groups: impl Iterator<Item = &'s [&'s Step]>,
    ) -> Result<Preserved, Vec<Failure>> {
        let Self { session, rules, runner, renames, keeps_lines, .. } = *self;
        let (analyses, cached_facts, no_passes) = (&Analyses::new(reachability), OnceCell::new(), Pipeline::new());
        for group in groups {
            let facts = &|program: &Program, bodies: &Bodies| -> &Facts<'_> {
                cached_facts.get_or_init(|| session.stage("find facts", || Facts::compute(program, bodies, analyses)))
            };
            let setup = Setup { program, bodies, analyses, rules, renames, keeps_lines, cleanup: &no_passes, facts };
            let Kind::Program(make) = &group[0].kind else {
                let passes = FunctionPasses::make(group, setup);
                let pipeline = passes.pipeline().retain(|name| self.is_enabled(name));
                // What little the other passes leave to reduce can wait, unless the group starts with the reducer.
                let can_wait = session.options.passes.is_none() && group[0].name() != Reducer.name();
                let pipeline = if can_wait { pipeline.expecting_reduced() } else { pipeline };
                *is_stale |= session.stage("function passes", || runner.run_pipeline(&pipeline, program, bodies))?;
                continue;
            };
            // With `--passes`, only those that are named clean up.
            let is_named = |name: &str| session.options.passes.as_ref().is_none_or(|it| it.iter().any(|it| it == name));
            let may_clean_up = |name: &str| group[0].needs_cleanup && self.is_enabled(name) && is_named(name);
            let mut cleanup = self.schedule.steps(&[AfterInlining]);
            cleanup.retain(|step| may_clean_up(step.name()));
            let cleanup = FunctionPasses::make(&cleanup, setup);
            let cleanup = &cleanup.pipeline().retain(may_clean_up);
            let facts = &|program: &Program, bodies: &Bodies| -> &Facts<'_> { facts(program, bodies) };
            let mut pass = make(Setup { program, bodies, analyses, rules, renames, keeps_lines, cleanup, facts });
            let changed = session.stage(pass.name(), || runner.run_program_pass(&mut *pass, program, bodies))?;
            *is_stale |= changed;
            if changed && pass.preserves() != Preserved::Everything {
                return Ok(pass.preserves());
            }
        }
        Ok(Preserved::Everything)
    }
}

/// The passes of some steps. Steps of one name share a pass, which lets the runner skip one that has nothing to do.
struct FunctionPasses<'a>(Vec<Arc<dyn FunctionPass + 'a>>);

impl<'a> FunctionPasses<'a> {
    fn make(steps: &[&Step], setup: Setup<'_, 'a>) -> Self {
        let mut passes: Vec<Arc<dyn FunctionPass + 'a>> = Vec::new();
        for step in steps {
            let Kind::Function(make) = &step.kind else { continue };
            passes.push(passes.iter().find(|it| it.name() == step.name()).cloned().unwrap_or_else(|| make(setup)));
        }
        Self(passes)
    }

    fn pipeline(&self) -> Pipeline<'_> {
        let passes = self.0.iter().map(|pass| &**pass as &dyn FunctionPass);
        let reducer = passes.clone().find(|pass| pass.name() == Reducer.name()).unwrap_or(&Reducer);
        passes.fold(Pipeline::new().with_reducer(reducer), Pipeline::then)
    }
}
