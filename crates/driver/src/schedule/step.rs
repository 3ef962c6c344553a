//! One entry of the schedule: a pass, or the way to make one from the analyses that it needs.

use std::sync::Arc;

use jarpress_analysis::Analyses;
use jarpress_pass::{FunctionPass, Pipeline, ProgramPass};
use jarpress_program::{Bodies, Program};
use jarpress_propagation::Facts;
use jarpress_rules::Configuration;

/// What a pass can be made from. The pass may hold on to what lives for `'a`, but not to the program.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Setup<'p, 'a> {
    /// The declarations, as they are just before the pass runs.
    pub program: &'p Program,
    /// The lifted methods.
    pub bodies: &'p Bodies,
    /// What is live, call targets and side effects. Passes share them until one does not preserve them.
    pub analyses: &'a Analyses<'a>,
    /// The rules of the run.
    pub rules: &'a Configuration,
    /// Whether classes and members are going to be renamed.
    pub renames: bool,
    /// Whether the output has line numbers.
    pub keeps_lines: bool,
    /// The passes of `Phase::AfterInlining` for a step [with clean-up](Step::with_cleanup); none for any other.
    pub cleanup: &'a Pipeline<'a>,
    pub(crate) facts: &'a dyn Fn(&Program, &Bodies) -> &'a Facts<'a>,
}

impl<'a> Setup<'_, 'a> {
    /// What fields hold, and what methods get and return. It is computed once, and shared like the analyses.
    pub fn facts(&self) -> &'a Facts<'a> {
        (self.facts)(self.program, self.bodies)
    }
}

type MakeFunctionPass = dyn for<'a> Fn(Setup<'_, 'a>) -> Arc<dyn FunctionPass + 'a> + Send + Sync;
type MakeProgramPass = dyn for<'a> Fn(Setup<'_, 'a>) -> Box<dyn ProgramPass + 'a> + Send + Sync;

/// A pass in a schedule.
#[derive(Clone)]
pub struct Step {
    name: &'static str,
    pub(crate) kind: Kind,
    standalone: Option<Arc<dyn FunctionPass + Send>>,
    pub(crate) needs_cleanup: bool,
    pub(crate) needs_renaming: bool,
    pub(crate) needs_application: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Function(Arc<MakeFunctionPass>),
    Program(Arc<MakeProgramPass>),
}

impl Step {
    /// A function pass that needs no analysis.
    pub fn function(pass: impl FunctionPass + Send + 'static) -> Self {
        let pass = Arc::new(pass);
        let (name, standalone) = (pass.name(), Some(pass.clone() as Arc<dyn FunctionPass + Send>));
        Self {
            name,
            kind: Kind::Function(Arc::new(move |_| pass.clone())),
            standalone,
            needs_cleanup: false,
            needs_renaming: false,
            needs_application: false,
        }
    }

    /// A function pass that is made anew whenever the step runs. `name` must be the pass's.
    pub fn function_with(
        name: &'static str,
        make: impl for<'a> Fn(Setup<'_, 'a>) -> Box<dyn FunctionPass + 'a> + Send + Sync + 'static,
    ) -> Self {
        let kind = Kind::Function(Arc::new(move |setup| make(setup).into()));
        Self { name, kind, standalone: None, needs_cleanup: false, needs_renaming: false, needs_application: false }
    }

    /// A program pass, which is made anew whenever the step runs. `name` must be the pass's.
    pub fn program(
        name: &'static str,
        make: impl for<'a> Fn(Setup<'_, 'a>) -> Box<dyn ProgramPass + 'a> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            kind: Kind::Program(Arc::new(make)),
            standalone: None,
            needs_cleanup: false,
            needs_renaming: false,
            needs_application: false,
        }
    }

    /// Has a program pass get [`Setup::cleanup`].
    pub fn with_cleanup(self) -> Self {
        Self { needs_cleanup: true, ..self }
    }

    /// Runs the pass only if the program is going to be renamed.
    pub fn if_renaming(self) -> Self {
        Self { needs_renaming: true, ..self }
    }

    /// Runs the pass only on an application: a program with a `main` that is kept, and no API. A library's output may
    /// become the input of other tools, and not only of a JVM, and they would take a public class that a pass adds for API.
    pub fn if_application(self) -> Self {
        Self { needs_application: true, ..self }
    }

    /// Uses the function pass only on text IR, and the one from `make` on programs.
    pub(crate) fn adapted(
        self,
        make: impl for<'a> Fn(Setup<'_, 'a>) -> Box<dyn FunctionPass + 'a> + Send + Sync + 'static,
    ) -> Self {
        Self { standalone: self.standalone, ..Self::function_with(self.name, make) }
    }

    /// What options, remarks and traces call the pass.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The pass, if it can run on a function that belongs to no program.
    pub fn standalone(&self) -> Option<&dyn FunctionPass> {
        self.standalone.as_deref().map(|pass| pass as &dyn FunctionPass)
    }

    pub(crate) fn is_function_pass(&self) -> bool {
        matches!(self.kind, Kind::Function(_))
    }
}
