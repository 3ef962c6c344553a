//! The way from the inputs to the output. [`stages`] lists every step of it.

mod naming;
pub(crate) mod optimizing;
mod relocating;
mod stages;

use std::num::NonZeroUsize;

use self::stages::Attempt;
pub use self::stages::{Lifted, World};
use crate::debugging::dumps::Dumps;
use crate::halt::Exclusions;
use crate::input::packaging::Packaging;
use crate::input::rule_files;
use crate::output::destinations;
use crate::session::Session;
use crate::{Error, Event, Halt, Options, Schedule, Summary, debugging};

/// Shrinks and optimizes the inputs that `options` names, and writes the output.
///
/// `on_event` is called from a worker thread, in an order that is the same for every run.
pub fn run(options: &Options, on_event: impl Fn(Event) + Sync) -> Result<Summary, Error> {
    run_as_usual(&Session::new(options, &on_event))
}

/// Like [`run`], but `stages` takes the program from the [`World`] that was read to the output.
///
/// If a method or a pass fails on the way, the inputs are read again, and `stages` is called again without it.
pub fn run_with(
    options: &Options,
    on_event: impl Fn(Event) + Sync,
    stages: impl Fn(World<'_>) -> Result<Summary, Halt> + Sync,
) -> Result<Summary, Error> {
    on_worker_threads(&Session::new(options, &on_event), &stages)
}

/// Does all that [`run`] does except writing, and explains the classes or members that `name` means, as
/// [`Event::Output`]. It is spelt `a.B`, `a.B#run` or `a.B#run(int)`, with `*` for any text.
pub fn why(name: &str, options: &Options, on_event: impl Fn(Event) + Sync) -> Result<(), Error> {
    let mut session = Session::new(options, &on_event);
    session.question = Some(name);
    run_as_usual(&session).map(drop)
}

/// Writes the output and nothing else, and says nothing.
#[cfg(feature = "cli")]
pub(crate) fn run_trial(options: &Options) -> Result<Summary, Error> {
    let mut session = Session::new(options, &drop);
    session.is_trial = true;
    run_as_usual(&session)
}

pub(crate) fn run_as_usual(session: &Session<'_>) -> Result<Summary, Error> {
    let schedule = Schedule::usual();
    optimizing::check_names(session.options, &schedule)?;
    on_worker_threads(session, &|world| world.lift()?.optimize(&schedule)?.write())
}

type Stages<'s> = dyn Fn(World<'_>) -> Result<Summary, Halt> + Sync + 's;

fn on_worker_threads(session: &Session<'_>, stages: &Stages<'_>) -> Result<Summary, Error> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(session.options.threads.map_or(0, NonZeroUsize::get));
    let threads = threads.build().map_err(|error| Error::Threads(error.to_string()))?;
    threads.install(|| attempt_until_done(session, stages))
}

fn attempt_until_done(session: &Session<'_>, stages: &Stages<'_>) -> Result<Summary, Error> {
    let own_rules = session.stage("read rules", || rule_files::read(session.options))?;
    let packaging = &session.stage("open inputs", || Packaging::open(session, &own_rules))?;
    let rules = &session.stage("read rules", || rule_files::with_shipped(session, own_rules.clone(), packaging))?;
    session.spare(destinations::check(session.options, rules, packaging)?);
    let mut excluded = Exclusions::default();
    loop {
        let dumps = Dumps::new(&session.options.debugging);
        let runner = &debugging::runner(session, dumps.as_ref());
        let world = World::read(Attempt { session, packaging, rules, runner, excluded: &excluded });
        let outcome = world.map_err(Halt::Error).and_then(stages);
        // The trace of an attempt that failed is the one that shows why.
        dumps.iter().try_for_each(|dumps| dumps.flush(session))?;
        match outcome {
            Ok(summary) => {
                session.commit()?;
                return debugging::conclude(session, runner).map(|()| summary);
            }
            Err(halt) => excluded.add(halt)?,
        }
        session.start_over();
    }
}
