//! Methods that do not go through the IR, and the failures that make the pipeline start over without them.

use jarpress_bytecode::{Bailout, lift};
use jarpress_diagnostics::{Diagnostic, Remark};
use jarpress_names::MethodRef;
use jarpress_pass::Failure;
use jarpress_program::{Balance, Bodies, MethodId, Pin, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::session::Session;
use crate::{Error, debugging};

/// The name under which bailouts are remarks.
pub(crate) const PASS: &str = "bytecode";

/// Why one attempt at the pipeline ended without an output.
pub(crate) enum Halt {
    Error(Error),
    /// These methods, by their names in the input, failed when their old bodies no longer fitted the program.
    Late(Vec<(MethodRef, Reason)>),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// Why a method keeps its bytecode.
#[derive(Clone)]
pub(crate) struct Reason {
    code: &'static str,
    text: String,
}

impl Reason {
    pub(crate) fn unwritable(cause: impl std::fmt::Display) -> Self {
        Self { code: "TOO_LARGE", text: format!("its lowered code cannot be written: {cause}") }
    }
}

impl From<Bailout> for Reason {
    fn from(bailout: Bailout) -> Self {
        Self { code: bailout.code(), text: bailout.to_string() }
    }
}

impl Halt {
    /// The failure of a method. If others were inlined into it they may be at fault, but with their caller frozen they
    /// are no longer inlined there.
    pub(crate) fn late(program: &Program, methods: impl IntoIterator<Item = (MethodId, Reason)>) -> Self {
        Self::Late(methods.into_iter().map(|(method, reason)| (program[method].original(), reason)).collect())
    }

    /// A pass that fails is a bug of ours, which costs the user only the optimization of some methods.
    pub(crate) fn passes_failed(session: &Session<'_>, program: &Program, failures: Vec<Failure>) -> Self {
        if let Some(error) = failures.iter().find_map(debugging::broken_ir) {
            return error.into();
        }
        let warning = Diagnostic::warning("these methods are left as they are, because of a bug in jarpress:");
        let cases: Vec<String> = failures.iter().map(Failure::to_string).collect();
        session.report_group(warning.with_help("please report it"), &cases);
        let reason =
            |failure: &Failure| Reason { code: "PASS_FAILED", text: format!("pass `{}` failed on it", failure.pass) };
        Self::late(program, failures.iter().filter_map(|failure| Some((failure.method?, reason(failure)))))
    }
}

/// The methods that failed in earlier attempts.
#[derive(Default)]
pub(crate) struct Frozen(FxHashMap<MethodRef, Reason>);

impl Frozen {
    /// Fails if none of the methods is new, since another attempt would then end the same way.
    pub(crate) fn add(&mut self, failures: Vec<(MethodRef, Reason)>) -> Result<(), Error> {
        let known = self.0.len();
        let first = failures.first().map(|(method, reason)| format!("{method}, since {}", reason.text));
        self.0.extend(failures);
        if self.0.len() > known { Ok(()) } else { Err(Error::Stuck(first.unwrap_or_default())) }
    }

    /// Lifts every method that has code and is not frozen. Returns the bodies, and how many methods bailed out.
    pub(crate) fn lift_others(&self, session: &Session<'_>, program: &mut Program) -> Result<(Bodies, u64), Error> {
        let methods: Vec<MethodId> = program.methods().filter(|&method| program[method].code.is_some()).collect();
        let must_keep = |method: MethodId| {
            program.pins.has(method, Pin::KEEP_CODE) || program[program[method].holder()].has_other_versions()
        };
        let attempt = |&method: &MethodId| match self.0.get(&program[method].original()) {
            _ if must_keep(method) => Err(None),
            Some(reason) => Err(Some(reason.clone())),
            None => lift(&program[method]).map(Box::new).map_err(|bailout| Some(bailout.into())),
        };
        let lifted: Vec<_> = methods.par_iter().balanced().map(attempt).collect();

        let (mut bodies, mut bailouts) = (Bodies::default(), 0);
        for (method, outcome) in methods.into_iter().zip(lifted) {
            match outcome {
                Ok(function) => {
                    bodies.insert(method, function);
                    program[method].code = None;
                }
                Err(reason) => {
                    program
                        .freeze(method)
                        .map_err(|cause| Error::BadClass { place: program.subject(method), cause })?;
                    if let Some(Reason { code, text }) = reason {
                        bailouts += 1;
                        let subject = program.subject(method);
                        let message = format!("Cannot optimize {subject} since {text}.");
                        session.remarks.emit(|| Remark::refused(PASS, subject, code, message));
                    }
                }
            }
        }
        Ok((bodies, bailouts))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use jarpress_fixtures::{lifted, method_named};
    use jarpress_ir::Function;
    use jarpress_pass::{Context, FunctionPass, Pipeline};

    use super::*;
    use crate::{Event, Options};

    /// Panics on a method with two parameters.
    struct Fragile;

    impl FunctionPass for Fragile {
        fn name(&self) -> &'static str {
            "fragile"
        }

        fn run(&self, function: &mut Function, _: &Context<'_>) -> bool {
            assert_ne!(function.params().len(), 2);
            false
        }
    }

    #[test]
    fn a_panic_in_a_pass_costs_only_its_method() {
        let source = "class Main { public static void main(String[] args) { add(1, 2); }
            static int add(int a, int b) { return a + b; } }";
        let (options, messages) = (Options::new([""], ""), Mutex::new(String::new()));
        let on_event = |event: Event| {
            if let Event::Diagnostic(diagnostic) = event {
                *messages.lock().unwrap() += &diagnostic.to_string();
            }
        };
        let session = Session::new(&options, &on_event);
        let (runner, pipeline) = (options.debugging.runner(&session, None), Pipeline::new().then(&Fragile));
        let (program, mut bodies, _) = lifted(source);
        let failures = runner.run_pipeline(&pipeline, &program, &mut bodies).unwrap_err();
        let Halt::Late(failures) = Halt::passes_failed(&session, &program, failures) else { panic!("not a retry") };
        let warning = messages.lock().unwrap().clone();
        assert!(warning.contains("Main#add") && warning.contains("please report it"), "{warning}");

        let (mut frozen, (mut program, ..)) = (Frozen::default(), lifted(source));
        frozen.add(failures).unwrap();
        let (mut bodies, bailouts) = frozen.lift_others(&session, &mut program).unwrap();
        assert_eq!(bailouts, 1);
        assert!(program[method_named(&program, "add")].code.is_some());
        assert!(bodies.get(method_named(&program, "main")).is_some());
        assert!(runner.run_pipeline(&pipeline, &program, &mut bodies).is_ok());
    }
}
