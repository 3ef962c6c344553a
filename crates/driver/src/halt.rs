//! The failures after which the pipeline starts over, without the methods or the pass that failed.
//!
//! It cannot simply go on: by then the program has changed, and a method's old body no longer fits it.

use jarpress_bytecode::Bailout;
use jarpress_diagnostics::Diagnostic;
use jarpress_names::MethodRef;
use jarpress_pass::Failure;
use jarpress_program::{MethodId, Program};
use rustc_hash::FxHashMap;

use crate::session::Session;
use crate::{Error, debugging};

/// Why one attempt at the pipeline ended without an output. Pass it on with `?`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Halt {
    /// The run fails.
    Error(Error),
    /// These methods, by their names in the input, keep their bytecode in the next attempt.
    MethodsFailed(Vec<(MethodRef, Bailout)>),
    /// The program pass of this name has panicked, and is left out of the next attempt.
    PassFailed(&'static str),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Halt {
    /// The fault may lie in code that was inlined into a method. Freezing the method undoes that too.
    pub(crate) fn freezing(program: &Program, methods: impl IntoIterator<Item = (MethodId, Bailout)>) -> Self {
        Self::MethodsFailed(methods.into_iter().map(|(method, why)| (program[method].original(), why)).collect())
    }

    /// A pass that fails has a bug, which must cost the user no more than some optimization.
    pub(crate) fn passes_failed(session: &Session<'_>, program: &Program, failures: Vec<Failure>) -> Self {
        if let Some(error) = failures.iter().find_map(debugging::broken_ir) {
            return error.into();
        }
        let of_program = failures.iter().find(|failure| failure.method.is_none());
        let left = if of_program.is_some() { "a pass is left out" } else { "these methods are left as they are" };
        let warning = Diagnostic::warning(format!("{left}, because of a bug in the pass:"));
        let cases: Vec<String> = failures.iter().map(Failure::to_string).collect();
        session.report_group(warning.with_help("please report it"), &cases);
        let methods = failures.iter().filter_map(|failure| Some((failure.method?, Bailout::PassFailed(failure.pass))));
        of_program.map_or_else(|| Self::freezing(program, methods), |failure| Self::PassFailed(failure.pass))
    }
}

/// What has failed in earlier attempts.
#[derive(Default)]
pub(crate) struct Exclusions {
    pub(crate) methods: FxHashMap<MethodRef, Bailout>,
    pub(crate) passes: Vec<&'static str>,
}

impl Exclusions {
    /// Fails unless there is something new to exclude, since another attempt would end the same way.
    pub(crate) fn add(&mut self, halt: Halt) -> Result<(), Error> {
        match halt {
            Halt::Error(error) => return Err(error),
            Halt::MethodsFailed(failures) if failures.iter().any(|(it, _)| !self.methods.contains_key(it)) => {
                self.methods.extend(failures);
            }
            Halt::MethodsFailed(failures) => {
                let first = failures.first().map(|(method, why)| format!("{method}, since {why}"));
                return Err(Error::Stuck(first.unwrap_or_default()));
            }
            Halt::PassFailed(pass) if self.passes.contains(&pass) => return Err(Error::PassFailed(pass.to_owned())),
            Halt::PassFailed(pass) => self.passes.push(pass),
        }
        Ok(())
    }
}
