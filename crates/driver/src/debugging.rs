//! The options for debugging passes, and the hooks of the runner that they turn on.

use std::path::PathBuf;

use jarpress_diagnostics::Diagnostic;
use jarpress_ir::Function;
use jarpress_pass::{Failure, Fault, Runner};
use jarpress_printers::sexpr;

use crate::dumps::Dumps;
use crate::session::Session;
use crate::{Error, Format};

/// How a run watches and checks its passes. Only `fuel` has an effect on the output.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Debugging {
    /// Whether to run the integrity checker after every pass.
    pub verify_each: bool,
    /// The function passes whose second run must change nothing; all of them if the list is empty.
    pub check_idempotency: Option<Vec<String>>,
    /// Shows the methods whose full name, as in `a.B#run(I)V`, contains this, after each pass that changed them.
    pub trace: Option<String>,
    /// How traced methods are shown.
    pub trace_format: Format,
    /// Where to write the traces and the dumps of the idempotency check, in a folder for each method. Without it,
    /// traces come as [`Event::Output`](crate::Event::Output).
    pub dump_dir: Option<PathBuf>,
    /// Stops optimizing after this many changes.
    pub fuel: Option<u64>,
    /// Whether to fill [`Summary::pass_timings`](crate::Summary::pass_timings).
    pub time_passes: bool,
}

impl Debugging {
    /// A runner with the hooks that these options ask for.
    pub(crate) fn runner<'a>(&self, session: &'a Session<'_>, dumps: Option<&'a Dumps<'_>>) -> Runner<'a> {
        let mut runner = Runner::new(&session.remarks);
        if self.verify_each {
            runner = runner.verify_each();
        }
        if let Some(passes) = &self.check_idempotency {
            runner = runner.check_idempotency(passes.clone(), typed_text);
        }
        if let Some(dumps) = dumps {
            runner = runner.with_observer(dumps);
        }
        if let Some(fuel) = self.fuel {
            runner = runner.with_fuel(fuel);
        }
        if self.time_passes {
            runner = runner.with_timings();
        }
        runner
    }
}

fn typed_text(function: &Function) -> String {
    sexpr::Printer::new().with_types().print("checked", function)
}

/// Says what became of the fuel, and fails if the idempotency check did.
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
    if faults.is_empty() { Ok(()) } else { Err(Error::NotIdempotent(faults.len())) }
}

/// The error that a failure is when a check has found it, with the node marked.
pub(crate) fn broken_ir(failure: &Failure) -> Option<Error> {
    let Fault::Integrity { error, function } = &failure.fault else { return None };
    let printer = sexpr::Printer::new().with_types().marking(error.node, &error.message);
    Some(Error::PassFailed(format!("{failure}\n{}", printer.print(&failure.subject, function).trim_end())))
}
