//! `jarpress opt`: function passes on text IR.

use std::path::{Path, PathBuf};

use jarpress_diagnostics::{Diagnostic, Source};
use jarpress_pass::{Failure, Pipeline, Subject};
use jarpress_printers::sexpr;
use jarpress_shrinking::Reducer;

use crate::debugging::dumps::Dumps;
use crate::pipeline::optimizing;
use crate::session::Session;
use crate::{Debugging, Error, Event, Format, Options, Schedule, debugging};

/// The name of the parsing step in traces.
const PARSER: &str = "parser";

/// Runs `passes` on each function in the file at `path`, and hands the results to `on_event` in this format.
pub fn run_on_text(
    path: &Path,
    passes: Vec<String>,
    format: Format,
    debugging: Debugging,
    on_event: impl Fn(Event) + Sync,
) -> Result<(), Error> {
    let options = Options { passes: Some(passes), debugging, ..Options::new([path], PathBuf::new()) };
    let schedule = Schedule::usual();
    optimizing::check_names(&options, &schedule)?;
    let find =
        |name: &String| optimizing::find(&schedule, name)?.standalone().ok_or(Error::NotAFunctionPass(name.clone()));
    let passes: Vec<_> = options.passes.iter().flatten().map(find).collect::<Result<_, _>>()?;
    let pipeline = passes.into_iter().fold(Pipeline::new().with_reducer(&Reducer), Pipeline::then);

    let text = std::fs::read_to_string(path)
        .map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display())))?;
    let mut functions = sexpr::parse(&Source::new(path.display().to_string(), text))?;

    if functions.is_empty() {
        return Err(Diagnostic::error(format!("{} holds no function", path.display())).into());
    }

    let session = &Session::new(&options, &on_event);
    let dumps = Dumps::new(&options.debugging);
    let runner = debugging::runner(session, dumps.as_ref());
    let outcome = functions.iter_mut().try_for_each(|(name, function)| -> Result<(), Failure> {
        runner.inspect(PARSER, Subject::Text(name), function)?;
        runner.run(&pipeline, Subject::Text(name), function).map(drop)
    });
    dumps.iter().try_for_each(|dumps| dumps.flush(session))?;
    outcome.map_err(|failure| debugging::broken_ir(&failure).unwrap_or(Error::PassFailed(failure.to_string())))?;
    functions.iter().for_each(|(name, function)| session.output(format.print(name, function)));
    debugging::conclude(session, &runner)
}
