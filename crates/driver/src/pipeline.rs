//! The way from the inputs to the output, as one list.

use std::num::NonZeroUsize;

use jarpress_archive::Archive;
use jarpress_pass::Runner;
use jarpress_program::Bodies;
use jarpress_renamer::settle_kotlin_metadata;
use jarpress_rules::Configuration;
use jarpress_tree_shaker::{preserve_serial_versions, shake};

use crate::dumps::Dumps;
use crate::freezing::{Frozen, Halt};
use crate::naming::Naming;
use crate::optimizing::Optimizer;
use crate::schedule;
use crate::session::Session;
use crate::{
    Error, Event, Options, Size, Summary, debugging, destinations, input, libraries, output, rule_files, tracing,
};

/// Shrinks and optimizes the inputs that `options` names, and writes the output.
///
/// `on_event` is called from a worker thread, in an order that is the same for every run.
pub fn run(options: &Options, on_event: impl Fn(Event) + Sync) -> Result<Summary, Error> {
    schedule::check_names(options)?;
    destinations::check(options, &[])?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, NonZeroUsize::get));
    let threads = threads.build().map_err(|error| Error::Threads(error.to_string()))?;
    threads.install(|| press(&Session::new(options, &on_event)))
}

/// A method that fails late is frozen, and everything starts over: by then its old body no longer fits the program.
fn press(session: &Session<'_>) -> Result<Summary, Error> {
    let inputs = session.stage("open inputs", || input::open(session))?;
    let rules = session.stage("read rules", || rule_files::read(session, &inputs))?;
    let mut frozen = Frozen::default();
    loop {
        let dumps = Dumps::new(&session.options.debugging);
        let runner = session.options.debugging.runner(session, dumps.as_ref());
        let outcome = attempt(session, &inputs, &rules, &frozen, &runner);
        // The trace of an attempt that failed is the one that shows why.
        dumps.iter().try_for_each(|dumps| dumps.flush(session))?;
        match outcome {
            Ok(summary) => return debugging::conclude(session, &runner).map(|()| summary),
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Late(failures)) => frozen.add(failures)?,
        }
        session.start_over();
    }
}

fn attempt(
    session: &Session<'_>,
    inputs: &[Archive],
    rules: &Configuration,
    frozen: &Frozen,
    runner: &Runner<'_>,
) -> Result<Summary, Halt> {
    let libraries = session.stage("open libraries", || libraries::open(session, rules))?;
    let (mut program, resources) = session.stage("read classes", || input::read(session, inputs, libraries))?;
    let before = Size::of(&program, inputs.iter().map(Archive::size).sum());

    let (mut bodies, mut bailouts) = (Bodies::default(), 0);
    let queries = session.stage("match rules", || tracing::pin_roots(session, rules, &resources, &mut program));
    let naming = Naming::new(session, rules, &resources)?;
    settle_kotlin_metadata(&mut program, rules, session.options.rename);
    let mut reachability = session.stage("trace", || tracing::trace(inputs, &mut program, &bodies))?;
    tracing::review(session, rules, &program, &reachability)?;
    session.stage("shake", || {
        preserve_serial_versions(&mut program, &reachability, naming.renames());
        shake(&mut program, &mut bodies, &reachability, &session.remarks)
    });

    let optimizes = !rules.dont_optimize || session.options.passes.is_some();
    if optimizes {
        (bodies, bailouts) = session.stage("lift", || frozen.lift_others(session, &mut program))?;
    }
    let is_stale = naming.strip(&mut program, &bodies)? || bailouts > 0;
    {
        let (program, bodies, reachability) = (&mut program, &mut bodies, &mut reachability);
        let mut optimizer = Optimizer {
            session,
            inputs,
            rules,
            runner,
            program,
            bodies,
            reachability,
            keeps_lines: naming.debug_info.keeps_lines(),
            is_stale,
        };
        if optimizes { optimizer.run()? } else { optimizer.trace_and_shake()? }
    }
    tracing::answer(session, &queries, &program, &reachability)?;
    naming.rename(&mut program, &mut bodies, &queries)?;

    let (classes, mapping) =
        session.stage("write classes", || output::class_entries(rules, &program, &bodies, &naming.debug_info))?;
    naming.write_mapping(&program, mapping)?;
    let remarks = session.stage("write remarks", || output::take_remarks(session))?;
    let bytes = session.stage("write jar", || output::write(session, inputs, rules, &program, classes, resources))?;
    let (timings, pass_timings) = (session.timings(), runner.timings());
    let summary = Summary { before, after: Size::of(&program, bytes), bailouts, timings, pass_timings, remarks };
    if session.options.leak_memory {
        std::mem::forget((program, bodies, reachability));
    }
    Ok(summary)
}
