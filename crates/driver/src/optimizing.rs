//! The optimizers, their usual order, and the traces between them.

use jarpress_archive::Archive;
use jarpress_pass::{FunctionPass, Pipeline, Runner};
use jarpress_program::{Bodies, Program};
use jarpress_reachability::Reachability;
use jarpress_redundant_join::{RedundantJoins, RedundantPhis};
use jarpress_shrinking::Reducer;
use jarpress_tree_shaker::shake;

use crate::freezing::{self, Halt};
use crate::session::Session;
use crate::{Error, Options, tracing};

/// The passes that look at one method and need no facts about the program.
pub const FUNCTION_PASSES: &[&dyn FunctionPass] = &[&Reducer, &RedundantJoins, &RedundantPhis];

/// What runs unless `--passes` says otherwise.
const USUAL_ORDER: &[&str] = &["shrinking", "redundant-phi", "redundant-join", "redundant-phi"];

fn function_pass(name: &str) -> Option<&'static dyn FunctionPass> {
    FUNCTION_PASSES.iter().copied().find(|pass| pass.name() == name)
}

/// The name of every optimizer.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    FUNCTION_PASSES.iter().map(|pass| pass.name())
}

/// Refuses options that name a pass which does not exist.
pub(crate) fn check_names(options: &Options) -> Result<(), Error> {
    options.passes.iter().flatten().chain(&options.disabled_passes).try_for_each(|name| check_name(name))?;
    options.debugging.check_idempotency.iter().flatten().try_for_each(|name| check_function_pass(name))
}

pub(crate) fn check_function_pass(name: &str) -> Result<(), Error> {
    check_name(name)?;
    function_pass(name).map(drop).ok_or_else(|| Error::NotAFunctionPass(name.to_owned()))
}

/// The function passes among `names`, without those that the options disable.
pub(crate) fn function_pipeline(options: &Options, names: &[&str]) -> Pipeline<'static> {
    let is_enabled = |name: &str| options.disabled_passes.iter().all(|disabled| disabled != name);
    let passes = names.iter().filter_map(|name| function_pass(name));
    passes.fold(Pipeline::new().with_reducer(&Reducer), Pipeline::then).retain(is_enabled)
}

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    if pass_names().any(|known| known == name) { Ok(()) } else { Err(Error::UnknownPass(name.to_owned())) }
}

/// A program on its way through the optimizers.
pub(crate) struct Optimizer<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) inputs: &'a [Archive],
    pub(crate) runner: &'a Runner<'a>,
    pub(crate) program: &'a mut Program,
    pub(crate) bodies: &'a mut Bodies,
    pub(crate) reachability: &'a mut Reachability,
    /// Whether the program has changed since `reachability` was found.
    pub(crate) is_stale: bool,
}

impl Optimizer<'_> {
    /// Runs the passes that the options ask for, and leaves the program traced and shaken.
    pub(crate) fn run(&mut self) -> Result<(), Halt> {
        let lifted = self.runner.inspect_all(freezing::PASS, self.program, self.bodies);
        lifted.map_err(|failures| Halt::passes_failed(self.session, self.program, failures))?;
        match &self.session.options.passes {
            Some(names) => self.run_in_order(&names.iter().map(String::as_str).collect::<Vec<&str>>())?,
            None => self.run_in_order(USUAL_ORDER)?,
        }
        self.trace_and_shake()
    }

    /// Function passes that follow each other run back to back on each method.
    fn run_in_order(&mut self, names: &[&str]) -> Result<(), Halt> {
        let pipeline = function_pipeline(self.session.options, names);
        let run = || self.runner.run_pipeline(&pipeline, self.program, self.bodies);
        let outcome = self.session.stage("function passes", run);
        self.is_stale |= outcome.map_err(|failures| Halt::passes_failed(self.session, self.program, failures))?;
        Ok(())
    }

    pub(crate) fn trace_and_shake(&mut self) -> Result<(), Halt> {
        if std::mem::take(&mut self.is_stale) {
            *self.reachability =
                self.session.stage("trace", || tracing::trace(self.inputs, self.program, self.bodies))?;
            self.session.stage("shake", || shake(self.program, self.bodies, self.reachability, &self.session.remarks));
        }
        Ok(())
    }
}
