//! The way from the inputs to the output, as one list.

use std::num::NonZeroUsize;

use jarpress_archive::Archive;
use jarpress_program::Bodies;
use jarpress_tree_shaker::{preserve_serial_versions, shake};

use crate::session::Session;
use crate::{Error, Event, Options, Size, Summary, destinations, input, libraries, output, rule_files, tracing};

/// Shrinks the inputs that `options` names, and writes the output.
///
/// `on_event` is called from a worker thread, in an order that is the same for every run.
pub fn run(options: &Options, on_event: impl Fn(Event) + Sync) -> Result<Summary, Error> {
    destinations::check(options)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, NonZeroUsize::get));
    let threads = threads.build().map_err(|error| Error::Threads(error.to_string()))?;
    threads.install(|| press(&Session::new(options, &on_event)))
}

fn press(session: &Session<'_>) -> Result<Summary, Error> {
    let inputs = session.stage("open inputs", || input::open(session))?;
    let rules = session.stage("read rules", || rule_files::read(session, &inputs))?;
    let libraries = session.stage("open libraries", || libraries::open(session, &rules))?;
    let (mut program, resources) = session.stage("read classes", || input::read(session, &inputs, libraries))?;
    let before = Size::of(&program, inputs.iter().map(Archive::size).sum());

    let mut bodies = Bodies::default();
    let queries = session.stage("match rules", || tracing::pin_roots(session, &rules, &resources, &mut program));
    let reachability = session.stage("trace", || tracing::trace(&inputs, &mut program, &bodies))?;
    tracing::review(session, &rules, &program, &reachability)?;
    tracing::answer(session, &queries, &program, &reachability)?;
    session.stage("shake", || {
        preserve_serial_versions(&mut program, &reachability);
        shake(&mut program, &mut bodies, &reachability, &session.remarks)
    });

    let remarks = session.stage("write remarks", || output::take_remarks(session))?;
    let bytes = session.stage("write jar", || output::write(session, &inputs, &rules, &program, resources))?;
    let summary = Summary { before, after: Size::of(&program, bytes), timings: session.timings(), remarks };
    if session.options.leak_memory {
        std::mem::forget((program, bodies, reachability));
    }
    Ok(summary)
}
