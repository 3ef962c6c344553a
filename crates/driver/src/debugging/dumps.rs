//! The observer behind `--trace`. It buffers its output until the end, so that the order does not depend on threads.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use jarpress_archive::Batch;
use jarpress_diagnostics::Diagnostic;
use jarpress_ir::Function;
use jarpress_pass::{Divergence, Observer, Subject};
use rustc_hash::FxHashSet;
use similar::TextDiff;

use crate::format::Snapshot;
use crate::session::Session;
use crate::{Debugging, Error, Format};

/// Well below the 255 bytes that file systems allow.
const MAX_FOLDER_NAME: usize = 150;

pub(crate) struct Dumps<'a> {
    filter: &'a str,
    options: &'a Debugging,
    methods: Mutex<BTreeMap<String, Record>>,
}

#[derive(Default)]
struct Record {
    history: Vec<Snapshot>,
    /// The last snapshot in full. A program pass does not say which methods it changed.
    latest_text: String,
    /// For each pass that is not idempotent: the original, and the forms before and after the second run.
    divergences: BTreeMap<&'static str, [String; 3]>,
}

impl Observer for Dumps<'_> {
    fn after_pass(&self, pass: &'static str, subject: Subject<'_>, function: &Function) {
        let Some(name) = self.traced_name(subject) else { return };
        let text = Format::SexprDebug.print(&name, function);
        self.update(name, |record| {
            if record.latest_text != text {
                record.latest_text = text;
                record.history.push((pass, function.clone()));
            }
        });
    }

    fn not_idempotent(&self, divergence: &Divergence<'_>) {
        let Some(name) = self.traced_name(divergence.subject) else { return };
        let forms = || [divergence.original, divergence.before, divergence.after].map(str::to_owned);
        self.update(name, |record| _ = record.divergences.entry(divergence.pass).or_insert_with(forms));
    }
}

impl<'a> Dumps<'a> {
    /// `None` unless the options ask for a trace.
    pub(crate) fn new(options: &'a Debugging) -> Option<Self> {
        Some(Self { filter: options.trace.as_deref()?, options, methods: Mutex::default() })
    }

    /// The filter may also spell the method as remarks do.
    fn traced_name(&self, subject: Subject<'_>) -> Option<String> {
        Some(subject.to_string())
            .filter(|name| name.contains(self.filter) || subject.remark_name().contains(self.filter))
    }

    fn update(&self, name: String, change: impl FnOnce(&mut Record)) {
        change(self.methods.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_default());
    }

    /// Shows or writes what has been seen, in order of name.
    pub(crate) fn flush(&self, session: &Session<'_>) -> Result<(), Error> {
        let methods = std::mem::take(&mut *self.methods.lock().unwrap_or_else(PoisonError::into_inner));
        if methods.is_empty() {
            let warning = Diagnostic::warning(format!("no optimized method's name contains `{}`", self.filter));
            session.report(warning.with_help("a full name looks like `shop.Cart#add(Ljava/lang/String;I)V`"));
        }
        let format = self.options.trace_format;
        let mut taken: FxHashSet<String> = FxHashSet::default();
        let mut files = Batch::default();
        let mut write = |folder: &Path, file: &str, text: &str| files.add_entry(folder, file, text.as_bytes());
        for (name, record) in methods {
            let folder = self.options.dump_dir.as_ref().map(|root| root.join(folder_name(&name, &mut taken)));
            let trace = format.print_history(&name, &record.history);
            match &folder {
                Some(folder) => write(folder, &format!("trace.{}", format.extension()), &trace)?,
                None => session.output(trace),
            }
            for (pass, [original, before, after]) in record.divergences {
                let diff = TextDiff::from_lines(&before, &after).unified_diff().header("before", "after").to_string();
                session.report(Diagnostic::note(format!("a second run of `{pass}` on {name}:\n{}", diff.trim_end())));
                for (file, text) in [("original.dump", original), ("before.dump", before), ("after.dump", after)] {
                    folder.iter().try_for_each(|folder| write(&folder.join(pass), file, &text))?;
                }
            }
        }
        session.commit_batch(files)
    }
}

/// A name that every file system takes, and that differs from those `taken` by more than its case.
fn folder_name(method: &str, taken: &mut FxHashSet<String>) -> String {
    let safe = |char: char| if char.is_ascii_alphanumeric() || char == '.' { char } else { '_' };
    let stem: String = method.trim_matches('.').chars().map(safe).take(MAX_FOLDER_NAME).collect();
    let mut name = stem.clone();
    while name.is_empty() || !taken.insert(name.to_lowercase()) {
        name = format!("{stem}-{}", taken.len());
    }
    name
}
