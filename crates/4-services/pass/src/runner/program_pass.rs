//! Passes over the whole program, and what they are told.

use std::fmt::Display;
use std::sync::Mutex;

use jarpress_diagnostics::Remarks;
use jarpress_ir::Function;
use jarpress_program::{Bodies, MethodId, Program};

use crate::{Failure, Pipeline, Runner, Subject, lock};

/// A transformation of declarations, or of several bodies at once. It is constructed with the facts that it needs.
pub trait ProgramPass: Send {
    /// What options, remarks and traces call it.
    fn name(&self) -> &'static str;

    /// Takes bodies in normal form and leaves them in normal form. Returns whether anything changed.
    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool;

    /// Which analyses still hold after a run that changed something. The default is always safe.
    fn preserves(&self) -> Preserved {
        Preserved::Nothing
    }
}

/// The analyses that still hold after a [`ProgramPass`]. A function pass must preserve all of them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Preserved {
    /// The pass may have added declarations, or made code use something that was dead. The program is traced again
    /// before the next pass.
    Nothing,
    /// Nothing that was dead has become live, but classes and members may have moved or changed their descriptors.
    Liveness,
    /// Also call targets, side effects and the values of fields and parameters: every method does what it did.
    Everything,
}

/// What one run of a [`ProgramPass`] may ask, from any thread.
pub struct ProgramContext<'a> {
    pub(super) pass: &'static str,
    pub(super) runner: &'a Runner<'a>,
    pub(super) failures: Mutex<Vec<Failure>>,
}

impl<'a> ProgramContext<'a> {
    /// Asks whether one more change to `subject` is allowed. After the first refusal, every answer is no.
    ///
    /// With limited fuel the pass runs on one thread, so its parallel loops ask in a fixed order.
    #[must_use]
    pub fn consume_fuel(&self, subject: impl Display) -> bool {
        self.runner.fuel.as_ref().is_none_or(|fuel| fuel.consume(self.pass, &subject))
    }

    /// Where decisions are recorded.
    pub fn remarks(&self) -> &'a Remarks {
        self.runner.remarks
    }

    /// Runs function passes, with all hooks, on a body that this pass has left in normal form. Returns whether they
    /// changed it.
    ///
    /// If one of them fails, the body becomes `Unreachable` and the whole run of this pass ends as a failure.
    pub fn run_pipeline(
        &self,
        pipeline: &Pipeline<'_>,
        program: &Program,
        method: MethodId,
        function: &mut Function,
    ) -> bool {
        let subject = Subject::Method(program, method);
        let inspected = self.runner.inspect(self.pass, subject, function);
        inspected.and_then(|()| self.runner.run(pipeline, subject, function)).unwrap_or_else(|failure| {
            lock(&self.failures).push(failure);
            true
        })
    }
}
