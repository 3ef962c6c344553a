//! Runs passes, with the hooks around them.

mod program_pass;

use std::collections::BTreeSet;
use std::sync::Mutex;

use jarpress_diagnostics::Remarks;
use jarpress_ir::{Function, check};
use jarpress_program::{Bodies, Program};
use rayon::prelude::*;

pub use self::program_pass::{Preserved, ProgramContext, ProgramPass};
use crate::failure::{catch_panic, discard_body};
use crate::fuel::Fuel;
use crate::idempotency::IdempotencyCheck;
use crate::timing::Timings;
use crate::{Context, Failure, Fault, FuelReport, FunctionPass, Observer, Pipeline, Subject, Timing, lock};

/// Runs passes. A new runner has no hook on, and then adds next to nothing to their cost.
pub struct Runner<'a> {
    remarks: &'a Remarks,
    fuel: Option<Fuel>,
    observers: Vec<&'a dyn Observer>,
    verifies: bool,
    timings: Option<Timings>,
    idempotency: Option<IdempotencyCheck>,
    not_idempotent: Mutex<BTreeSet<(&'static str, String)>>,
}

impl<'a> Runner<'a> {
    /// A runner whose passes write to `remarks`.
    pub fn new(remarks: &'a Remarks) -> Self {
        Self {
            remarks,
            fuel: None,
            observers: Vec::new(),
            verifies: false,
            timings: None,
            idempotency: None,
            not_idempotent: Mutex::default(),
        }
    }

    /// Runs the integrity checker after every pass.
    pub fn verify_each(self) -> Self {
        Self { verifies: true, ..self }
    }

    /// Measures every pass, for [`Self::timings`].
    pub fn with_timings(self) -> Self {
        Self { timings: Some(Timings::default()), ..self }
    }

    /// Allows only this many changes, and visits methods in a fixed order.
    pub fn with_fuel(self, changes: u64) -> Self {
        Self { fuel: Some(Fuel::new(changes)), ..self }
    }

    /// Adds an observer.
    pub fn with_observer(mut self, observer: &'a dyn Observer) -> Self {
        self.observers.push(observer);
        self
    }

    /// Checks, on a copy, that a second run of a function pass changes nothing in what `print` shows. `passes` names
    /// the passes to check; if it is empty, all are. See [`Self::not_idempotent`] for the result.
    pub fn check_idempotency(self, passes: Vec<String>, print: fn(&Function) -> String) -> Self {
        Self { idempotency: Some(IdempotencyCheck { passes, print }), ..self }
    }

    /// Runs a pipeline on one function. Returns whether it changed.
    pub fn run(&self, pipeline: &Pipeline<'_>, subject: Subject<'_>, function: &mut Function) -> Result<bool, Failure> {
        let mut progress = pipeline.start();
        for &pass in &pipeline.passes {
            if let Some(check) = self.idempotency.as_ref().filter(|check| check.covers(pass)) {
                let holds = catch_panic(|| check.holds(pass, pipeline.reducer, subject, function, &self.observers));
                if !holds.unwrap_or(false) {
                    lock(&self.not_idempotent).insert((pass.name(), subject.to_string()));
                }
            }
            progress.step(pass, pipeline.reducer, |pass| self.run_once(pass, subject, function))?;
        }
        Ok(progress.changed)
    }

    /// Runs a pipeline on every body, in parallel. Returns whether any changed, or else all failures.
    pub fn run_pipeline(
        &self,
        pipeline: &Pipeline<'_>,
        program: &Program,
        bodies: &mut Bodies,
    ) -> Result<bool, Vec<Failure>> {
        self.for_each_body(program, bodies, |subject, function| self.run(pipeline, subject, function))
    }

    /// Runs a program pass. Returns whether it changed anything, or else all failures. If the pass panics, the failure
    /// names no method, and the whole program must be discarded.
    pub fn run_program_pass(
        &self,
        pass: &mut dyn ProgramPass,
        program: &mut Program,
        bodies: &mut Bodies,
    ) -> Result<bool, Vec<Failure>> {
        let context = ProgramContext { pass: pass.name(), runner: self, failures: Mutex::default() };
        let run = || self.in_fixed_order(|| self.timed(context.pass, || pass.run(program, bodies, &context)));
        let changed =
            catch_panic(run).map_err(|fault| vec![Failure::new(context.pass, Subject::Text("the program"), fault)])?;
        sorted(std::mem::take(&mut lock(&context.failures)))?;
        self.inspect_all(context.pass, program, bodies)?;
        Ok(changed)
    }

    /// Applies the hooks that follow a pass, for a change made outside of the runner, such as lifting.
    pub fn inspect(&self, pass: &'static str, subject: Subject<'_>, function: &mut Function) -> Result<(), Failure> {
        self.observers.iter().for_each(|observer| observer.after_pass(pass, subject, function));
        self.verify(pass, subject, function)
    }

    /// [`Self::inspect`] for every body.
    pub fn inspect_all(&self, pass: &'static str, program: &Program, bodies: &mut Bodies) -> Result<(), Vec<Failure>> {
        if self.verifies || !self.observers.is_empty() {
            let inspect = |subject: Subject<'_>, function: &mut Function| self.inspect(pass, subject, function);
            self.for_each_body(program, bodies, |subject, function| inspect(subject, function).map(|()| false))?;
        }
        Ok(())
    }

    /// The totals of each pass so far, in order of name. Empty unless they were asked for.
    pub fn timings(&self) -> Vec<(&'static str, Timing)> {
        self.timings.as_ref().map(Timings::totals).unwrap_or_default()
    }

    /// What became of the fuel, if it is limited.
    pub fn fuel_report(&self) -> Option<FuelReport> {
        self.fuel.as_ref().map(Fuel::report)
    }

    /// Each pass and method on which the idempotency check has failed or panicked so far, sorted.
    pub fn not_idempotent(&self) -> Vec<(&'static str, String)> {
        lock(&self.not_idempotent).iter().cloned().collect()
    }

    fn run_once(
        &self,
        pass: &dyn FunctionPass,
        subject: Subject<'_>,
        function: &mut Function,
    ) -> Result<bool, Failure> {
        let name = pass.name();
        let context = Context { pass: name, subject, fuel: self.fuel.as_ref(), remarks: Some(self.remarks) };
        match catch_panic(|| self.timed(name, || pass.run(function, &context))) {
            Ok(true) => self.inspect(name, subject, function).map(|()| true),
            // A pass that is wrong about the IR may be wrong about this too.
            Ok(false) => self.verify(name, subject, function).map(|()| false),
            Err(fault) => {
                discard_body(function);
                Err(Failure::new(name, subject, fault))
            }
        }
    }

    fn verify(&self, pass: &'static str, subject: Subject<'_>, function: &mut Function) -> Result<(), Failure> {
        if self.verifies
            && let Err(error) = check(function)
        {
            let function = Box::new(discard_body(function));
            return Err(Failure::new(pass, subject, Fault::Integrity { error, function }));
        }
        Ok(())
    }

    fn for_each_body(
        &self,
        program: &Program,
        bodies: &mut Bodies,
        work: impl Fn(Subject<'_>, &mut Function) -> Result<bool, Failure> + Sync,
    ) -> Result<bool, Vec<Failure>> {
        let failures: Mutex<Vec<Failure>> = Mutex::default();
        let changed = self.in_fixed_order(|| {
            let results = bodies.par_iter_mut().map(|(method, body)| work(Subject::Method(program, method), body));
            results.filter_map(|result| result.map_err(|failure| lock(&failures).push(failure)).ok()).max()
        });
        sorted(std::mem::take(&mut lock(&failures)))?;
        Ok(changed == Some(true))
    }

    fn in_fixed_order<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.fuel {
            Some(fuel) => fuel.single_thread.install(work),
            None => work(),
        }
    }

    fn timed(&self, pass: &'static str, run: impl FnOnce() -> bool) -> bool {
        match &self.timings {
            Some(timings) => timings.measure(pass, run),
            None => run(),
        }
    }
}

/// Fails if there are any failures, and puts them in an order that does not depend on thread timing.
fn sorted(mut failures: Vec<Failure>) -> Result<(), Vec<Failure>> {
    failures.sort_by(|a, b| a.subject.cmp(&b.subject));
    if failures.is_empty() { Ok(()) } else { Err(failures) }
}
