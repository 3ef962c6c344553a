//! Turns on the hooks of the pass runner that the debugging options ask for.

pub(crate) mod dumps;

use jarpress_diagnostics::Diagnostic;
use jarpress_ir::Function;
use jarpress_pass::{Failure, Fault, Runner};
use jarpress_printers::sexpr;

use self::dumps::Dumps;
use crate::Error;
use crate::session::Session;

/// A runner with the hooks that the options ask for.
pub(crate) fn runner<'a>(session: &'a Session<'_>, dumps: Option<&'a Dumps<'_>>) -> Runner<'a> {
    let options = &session.options.debugging;
    let mut runner = Runner::new(&session.remarks);
    if options.verify_each {
        runner = runner.verify_each();
    }
    if let Some(passes) = &options.check_idempotency {
        runner = runner.check_idempotency(passes.clone(), typed_text);
    }
    if let Some(dumps) = dumps {
        runner = runner.with_observer(dumps);
    }
    if let Some(fuel) = options.fuel {
        runner = runner.with_fuel(fuel);
    }
    if options.time_passes {
        runner = runner.with_timings();
    }
    runner
}

fn typed_text(function: &Function) -> String {
    sexpr::Printer::new().with_types().print("checked", function)
}

/// Reports how much fuel was used, and fails if the idempotency check did.
pub(crate) fn conclude(session: &Session<'_>, runner: &Runner<'_>) -> Result<(), Error> {
    if let Some(report) = runner.fuel_report() {
        session.report(Diagnostic::note(match report.last_change {
            Some((pass, subject)) => format!("the fuel ran out at change {}: `{pass}` on {subject}", report.spent),
            None => format!("the passes made {} changes", report.spent),
        }));
    }
    let faults = runner.not_idempotent();
    let cases: Vec<String> = faults.iter().map(|(pass, subject)| format!("`{pass}` on {subject}")).collect();
    let help = "`--trace METHOD` shows the difference, and `--dump-dir DIR` also writes the three forms";
    session.report_group(Diagnostic::warning("a second run of a pass changes these methods:").with_help(help), &cases);
    if faults.is_empty() { Ok(()) } else { Err(Error::NotIdempotent) }
}

/// The error for a failure that the integrity checker found, with the faulty node marked.
pub(crate) fn broken_ir(failure: &Failure) -> Option<Error> {
    let Fault::Integrity { error, function } = &failure.fault else { return None };
    let printer = sexpr::Printer::new().with_types().marking(error.node, &error.message);
    Some(Error::PassFailed(format!("{failure}\n{}", printer.print(&failure.subject, function).trim_end())))
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use jarpress_diagnostics::Source;
    use jarpress_pass::{Context, FunctionPass, Pipeline, Subject};
    use jarpress_testkit::{Files, TempDir};

    use super::*;
    use crate::{Debugging, Event, Options};

    /// Removes the last primitive, used or not. That is neither idempotent nor sound.
    struct Nibble;

    impl FunctionPass for Nibble {
        fn name(&self) -> &'static str {
            "nibble"
        }

        fn run(&self, function: &mut Function, _: &Context<'_>) -> bool {
            let entry = function.entry();
            function[entry].bindings.pop().is_some()
        }
    }

    /// Runs [`Nibble`] on a function that returns `result`, and gives all messages with the error last.
    fn messages(debugging: Debugging, result: &str) -> String {
        let text = "(Function f ((n int)) int (LetPrim a (Add int n 1)) (LetPrim b (Add int n 2))";
        let source = Source::new("f.cps", format!("{text} (InvokeContinuation return {result}))"));
        let (_, mut function) = sexpr::parse(&source).unwrap().remove(0);
        let (options, messages) = (Options { debugging, ..Options::new([""], "") }, Mutex::new(String::new()));
        let on_event = |event: Event| {
            if let Event::Diagnostic(diagnostic) = event {
                *messages.lock().unwrap() += &diagnostic.message;
            }
        };
        let (session, dumps) = (Session::new(&options, &on_event), Dumps::new(&options.debugging));
        let runner = runner(&session, dumps.as_ref());
        let outcome = runner.run(&Pipeline::new().then(&Nibble), Subject::Text("a.B#f(I)I"), &mut function);
        dumps.iter().for_each(|dumps| dumps.flush(&session).unwrap());
        let error = outcome.map_or_else(|failure| broken_ir(&failure), |_| conclude(&session, &runner).err());
        format!("{}\n{}", messages.lock().unwrap(), error.unwrap())
    }

    #[test]
    fn a_pass_that_is_not_idempotent_is_named_diffed_and_dumped() {
        let folder = TempDir::new().unwrap();
        let (trace, dump_dir) = (Some("B#f".to_owned()), Some(folder.path().to_owned()));
        let text =
            messages(Debugging { check_idempotency: Some(vec![]), trace, dump_dir, ..Debugging::default() }, "n");
        assert!(text.contains("\n-  (LetPrim (v1 int) (Add int v0 1))\n"), "{text}");
        assert!(text.ends_with("`nibble` on a.B#f(I)I\nthe idempotency check failed"), "{text}");
        let files = Files::read_folder(folder.path());
        let prims =
            |form: &str| files[&format!("a.B_f_I_I/nibble/{form}.dump")].split(|&byte| byte == b'\n').count() - 4;
        assert_eq!(["original", "before", "after"].map(prims), [2, 1, 0]);
    }

    #[test]
    fn broken_ir_names_the_pass_and_the_method_and_marks_the_node() {
        let text = messages(Debugging { verify_each: true, ..Debugging::default() }, "b");
        assert!(text.contains("pass `nibble` failed on a.B#f(I)I"), "{text}");
        assert!(text.ends_with("(InvokeContinuation return v2))\n; ^^^ the value is not in scope"), "{text}");
    }
}
