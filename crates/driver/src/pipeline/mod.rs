//! The way from the inputs to the output, as one list.

pub(crate) mod freezing;
mod loaders;
mod naming;
mod optimizing;
pub(crate) mod roots;
pub(crate) mod schedule;
pub(crate) mod tracing;

use std::num::NonZeroUsize;
use std::sync::Arc;

use jarpress_archive::JarEntry;
use jarpress_pass::Runner;
use jarpress_rules::Configuration;
use jarpress_tree_shaker::explain_cuts;

use self::freezing::{Frozen, Halt};
use self::naming::Naming;
use self::tracing::Traced;
use crate::debugging::dumps::Dumps;
use crate::explaining::{Questions, Written, reporting, sites};
use crate::input::packaging::Packaging;
use crate::input::{classes, libraries, rule_files, world};
use crate::output::listings::Listings;
use crate::output::{destinations, jars};
use crate::session::Session;
use crate::{Error, Event, Options, Size, Summary, debugging, output};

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
    session.spare(destinations::check(session.options, &rules, &packaging)?);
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
    let (options, inputs) = (session.options, &packaging.inputs);
    let libraries = session.stage("open libraries", || libraries::open(session, rules, packaging))?;
    let (mut program, contents) = session.stage("read classes", || classes::read(session, packaging, libraries))?;
    let mut summary = Summary { before: Size::of(&program, packaging.size), ..Summary::default() };
    let matches = session.stage("match rules", || roots::pin(session, rules, &contents, &mut program));
    session.stage("match rules", || loaders::pin(packaging, &mut program))?;
    let world = Arc::new(session.stage("read resources", || world::gather(session, &contents))?);
    let mut questions = Questions::new(session, &program, &matches.queries)?;
    let naming = Naming::new(session, rules, &contents)?;

    let mut traced = Traced::new(session, rules, inputs, program, world, naming.renames())?;
    let listings = Listings::new(session, rules, &matches.seeds, &traced.program, &traced.reachability);
    traced.shake_first(session);
    questions.note_first_uses(&traced);

    let optimizes = !rules.dont_optimize || options.passes.is_some();
    if optimizes {
        summary.bailouts = traced.lift(session, frozen)?;
    }
    if optimizes || options.rename {
        traced.preserve_link_failures(session, inputs)?;
    }
    naming.strip(&mut traced)?;
    if optimizes {
        optimizing::run(session, inputs, rules, runner, &mut traced, naming.debug_info.keeps_lines())?;
    }
    traced.refresh(session, inputs)?;
    naming.rename(&mut traced, &matches.queries)?;
    session.stage("explain cuts", || explain_cuts(&mut traced.program, &mut traced.bodies, &traced.reachability));

    let (classes, mapping) =
        session.stage("write classes", || jars::class_entries(rules, &traced, &naming.debug_info))?;
    let remarks = session.remarks.take();
    summary.class_bytes = classes.iter().map(JarEntry::size).sum();
    if !options.trust_rules {
        summary.reflective_sites = sites::measure(&traced, &classes);
    }
    let written = Written { classes: &classes, sites: &summary.reflective_sites, debug_info: &naming.debug_info };
    let report = questions.answer(packaging, rules, &traced, &remarks, written)?;
    if session.question.is_some() {
        return Ok(Summary::default());
    }

    listings.write(session)?;
    naming.write_mapping(&traced.program, mapping)?;
    session.stage("write remarks", || output::write_remarks(session, &remarks))?;
    let written = session.stage("write jar", || jars::write(session, rules, &traced, classes, contents))?;
    (summary.after, summary.outputs) = (Size::of(&traced.program, written.bytes), written.paths);
    reporting::write(session, report, &summary)?;
    if options.leak_memory {
        std::mem::forget(traced);
    }
    Ok(summary.completed(session, runner, remarks))
}
