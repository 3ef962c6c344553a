//! What every stage of a run shares: the options, and the ways to report.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use jarpress_archive::Batch;
use jarpress_diagnostics::{Diagnostic, Remarks};
use jarpress_rules::Destination;
use rustc_hash::FxHashSet;

use crate::timing::{Times, Timings};
use crate::{Error, Options};

/// How many cases a grouped message lists, unless the run is verbose.
const CASES_LISTED: usize = 8;

/// Something that a caller may want to show while a run goes on.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The stage with this name starts.
    Stage(&'static str),
    /// A warning or a note.
    Diagnostic(Diagnostic),
    /// Text that the options asked for, such as a trace.
    Output(String),
}

pub(crate) struct Session<'a> {
    pub(crate) options: &'a Options,
    pub(crate) remarks: Remarks,
    /// The name that `jarpress why` asks about.
    pub(crate) question: Option<&'a str>,
    /// Whether this is one of the builds of `jarpress bisect`, which write no report and answer no question.
    pub(crate) is_trial: bool,
    /// The modules of the JDK that `jarpress image` is told to add.
    pub(crate) added_modules: &'a [String],
    on_event: &'a (dyn Fn(Event) + Sync),
    timings: Mutex<Timings>,
    /// What has been reported, so that a second attempt does not repeat it.
    reported: Mutex<FxHashSet<String>>,
    files: Mutex<Batch>,
    /// What the run reads, and so must not write to.
    spared: OnceLock<Vec<PathBuf>>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(options: &'a Options, on_event: &'a (dyn Fn(Event) + Sync)) -> Self {
        let wants_remarks = options.record_remarks || options.verbose || options.remarks_file.is_some();
        let remarks = if wants_remarks { Remarks::recording() } else { Remarks::default() };
        let (timings, reported, files, spared) = Default::default();
        Self {
            options,
            remarks,
            question: None,
            is_trial: false,
            added_modules: &[],
            on_event,
            timings,
            reported,
            files,
            spared,
        }
    }

    /// Announces and times `work`. The times of stages with one name add up.
    pub(crate) fn stage<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        (self.on_event)(Event::Stage(name));
        let (result, times) = Times::of(work);
        log::debug!("{name} took {times:.1?}");
        self.timings.lock().unwrap_or_else(PoisonError::into_inner).add(name, times);
        result
    }

    pub(crate) fn timings(&self) -> Timings {
        self.timings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn report(&self, diagnostic: Diagnostic) {
        if self.reported.lock().unwrap_or_else(PoisonError::into_inner).insert(diagnostic.to_string()) {
            (self.on_event)(Event::Diagnostic(diagnostic));
        }
    }

    pub(crate) fn output(&self, text: String) {
        (self.on_event)(Event::Output(text));
    }

    /// Puts `text` where a rule has asked for it.
    pub(crate) fn deliver(&self, destination: &Destination, text: &str) -> Result<(), Error> {
        match destination {
            Destination::StandardOutput => self.output(text.to_owned()),
            Destination::File(path) => self.files().add(path, |out| out.write_all(text.as_bytes()))?,
        }
        Ok(())
    }

    /// The files that the run writes. They appear together, in [`Self::commit`].
    pub(crate) fn files(&self) -> MutexGuard<'_, Batch> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn spare(&self, paths: Vec<PathBuf>) {
        self.spared.get_or_init(|| paths);
    }

    pub(crate) fn commit(&self) -> Result<(), Error> {
        self.commit_batch(std::mem::take(&mut *self.files()))
    }

    /// For files that appear whether or not the run succeeds.
    pub(crate) fn commit_batch(&self, batch: Batch) -> Result<(), Error> {
        Ok(batch.commit_sparing(self.spared.get().map_or(&[], Vec::as_slice))?)
    }

    /// Forgets the decisions and the files of an attempt that was given up.
    pub(crate) fn start_over(&self) {
        self.remarks.take();
        *self.files() = Batch::default();
    }

    /// Reports `diagnostic` once, with a line for each of `cases`; or not at all, if there are none.
    pub(crate) fn report_group(&self, mut diagnostic: Diagnostic, cases: &[String]) {
        if cases.is_empty() {
            return;
        }
        let listed = if self.options.verbose { cases.len() } else { cases.len().min(CASES_LISTED) };
        diagnostic.message.extend(cases[..listed].iter().flat_map(|case| ["\n", case]));
        if listed < cases.len() {
            diagnostic.message += &format!("\nand {} more, which `-v` lists", cases.len() - listed);
        }
        self.report(diagnostic);
    }
}
