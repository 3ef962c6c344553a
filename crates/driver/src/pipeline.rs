//! The way from the inputs to the output, as one list.

use std::num::NonZeroUsize;

use jarpress_pass::Runner;
use jarpress_program::Bodies;
use jarpress_proto_shrinking::Protos;
use jarpress_renamer::settle_kotlin_metadata;
use jarpress_rules::{Configuration, Matches};
use jarpress_tree_shaker::{preserve_serial_versions, shake};

use crate::dumps::Dumps;
use crate::explaining::{Explainer, find_items};
use crate::first_uses::FirstUses;
use crate::freezing::{Frozen, Halt};
use crate::listings::Listings;
use crate::naming::Naming;
use crate::optimizing::Optimizer;
use crate::packaging::Packaging;
use crate::schedule;
use crate::session::Session;
use crate::{
    Error, Event, Options, Size, Summary, debugging, destinations, input, libraries, output, reporting, rule_files,
    summary, tracing,
};

/// Shrinks and optimizes the inputs that `options` names, and writes the output.
///
/// `on_event` is called from a worker thread, in an order that is the same for every run.
pub fn run(options: &Options, on_event: impl Fn(Event) + Sync) -> Result<Summary, Error> {
    schedule::check_names(options)?;
    on_worker_threads(options, || press(&Session::new(options, &on_event)))
}

/// Does all that [`run`] does but to write, and explains the classes or members that `name` means, as
/// [`Event::Output`]. It is spelt `a.B`, `a.B#run` or `a.B#run(int)`, with `*` for any text.
pub fn why(name: &str, options: &Options, on_event: impl Fn(Event) + Sync) -> Result<(), Error> {
    schedule::check_names(options)?;
    let mut session = Session::new(options, &on_event);
    session.question = Some(name);
    on_worker_threads(options, || press(&session)).map(drop)
}

/// Writes the output and nothing else, and says nothing.
pub(crate) fn run_trial(options: &Options) -> Result<Summary, Error> {
    schedule::check_names(options)?;
    let mut session = Session::new(options, &drop);
    session.is_trial = true;
    on_worker_threads(options, || press(&session))
}

fn on_worker_threads(
    options: &Options,
    work: impl FnOnce() -> Result<Summary, Error> + Send,
) -> Result<Summary, Error> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, NonZeroUsize::get));
    let threads = threads.build().map_err(|error| Error::Threads(error.to_string()))?;
    threads.install(work)
}

/// A method that fails late is frozen, and everything starts over: by then its old body no longer fits the program.
fn press(session: &Session<'_>) -> Result<Summary, Error> {
    let own_rules = session.stage("read rules", || rule_files::read(session.options))?;
    let packaging = session.stage("open inputs", || Packaging::open(session, &own_rules))?;
    let rules = session.stage("read rules", || rule_files::with_shipped(session, own_rules.clone(), &packaging))?;
    destinations::check(session.options, &rules, &packaging)?;
    let mut frozen = Frozen::default();
    loop {
        let dumps = Dumps::new(&session.options.debugging);
        let runner = session.options.debugging.runner(session, dumps.as_ref());
        let outcome = attempt(session, &packaging, &rules, &frozen, &runner);
        // The trace of an attempt that failed is the one that shows why.
        dumps.iter().try_for_each(|dumps| dumps.flush(session))?;
        match outcome {
            Ok(summary) => {
                session.commit()?;
                return debugging::conclude(session, &runner).map(|()| summary);
            }
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Late(failures)) => frozen.add(failures)?,
        }
        session.start_over();
    }
}

fn attempt(
    session: &Session<'_>,
    packaging: &Packaging<'_>,
    rules: &Configuration,
    frozen: &Frozen,
    runner: &Runner<'_>,
) -> Result<Summary, Halt> {
    let inputs = &packaging.inputs;
    let libraries = session.stage("open libraries", || libraries::open(session, rules, packaging))?;
    let (mut program, resources) = session.stage("read classes", || input::read(session, packaging, libraries))?;
    let before = Size::of(&program, packaging.size);

    let (mut bodies, mut bailouts) = (Bodies::default(), 0);
    let Matches { queries, seeds, .. } =
        session.stage("match rules", || tracing::pin_roots(session, rules, &resources, &mut program));
    session.stage("match rules", || crate::frameworks::pin(&resources, &mut program))?;
    let asked = session.question.map(|name| find_items(&program, name)).transpose()?;
    let explains = asked.is_some() || !queries.is_empty() || session.options.report_file.is_some();
    if explains {
        session.remarks.start_recording();
    }
    let naming = Naming::new(session, rules, &resources)?;
    settle_kotlin_metadata(&mut program, rules, session.options.rename);
    let prunes_protos = session.options.prune_protos || rules.shrink_unused_proto_fields;
    let mut protos = Protos::default().pruning(prunes_protos).expecting_renaming(naming.renames());
    let mut reachability =
        session.stage("trace", || tracing::trace_first(session, inputs, &mut program, &mut protos))?;
    tracing::review(session, rules, &program, &reachability)?;
    let listings = Listings::new(session, rules, &seeds, &program, &reachability);
    session.stage("shake", || {
        preserve_serial_versions(&mut program, &reachability, naming.renames());
        shake(&mut program, &mut bodies, &reachability, &session.remarks)
    });
    let first_uses = explains.then(|| FirstUses::of(&program, &reachability));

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
            protos: &mut protos,
            keeps_lines: naming.debug_info.keeps_lines(),
            is_stale,
            merge_refusals: Vec::new(),
        };
        if optimizes { optimizer.run()? } else { optimizer.trace_and_shake()? }
    }
    naming.rename(&mut program, &mut bodies, &protos, &queries)?;

    let (classes, mapping) =
        session.stage("write classes", || output::class_entries(rules, &program, &bodies, &naming.debug_info))?;
    let remarks = session.remarks.take();
    let mut report = None;
    if let Some(first_uses) = &first_uses {
        let explainer = Explainer::new(&program, &reachability, first_uses, &remarks);
        if let Some(items) = asked {
            items.into_iter().for_each(|item| session.output(explainer.explain(item) + "\n"));
            return Ok(Summary::default());
        }
        explainer.answer(session, &queries)?;
        report = reporting::gather(session, packaging, rules, &explainer, &classes)?;
    }
    let refusals = if session.options.verbose { summary::count_refusals(&remarks) } else { Vec::new() };
    listings.write(session)?;
    naming.write_mapping(&program, mapping)?;
    let remarks = session.stage("write remarks", || output::write_remarks(session, remarks))?;
    let written = session.stage("write jar", || output::write(session, rules, &program, classes, resources))?;
    let (outputs, bytes) = (written.paths, written.bytes);
    reporting::write(session, report, &outputs, before.bytes, bytes)?;
    let (timings, pass_timings) = (session.timings(), runner.timings());
    let summary = Summary {
        before,
        after: Size::of(&program, bytes),
        outputs,
        bailouts,
        timings,
        pass_timings,
        refusals,
        remarks,
    };
    if session.options.leak_memory {
        std::mem::forget((program, bodies, reachability));
    }
    Ok(summary)
}
