//! What a run achieved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use jarpress_diagnostics::{Outcome, Remark};
use jarpress_image::Needs;
use jarpress_pass::{Runner, Timing};
use jarpress_program::Program;

use crate::session::Session;

/// The summary names this many reflective sites, if all sites together keep more than 1% of the class bytes.
const SHOWN_SITES: usize = 5;

/// The result of a run. It displays as a short before-and-after table.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The inputs, without the classes that an earlier one of the same name shadows.
    pub before: Size,
    /// The outputs.
    pub after: Size,
    /// The jars and the folders of loose files that were written.
    pub outputs: Vec<PathBuf>,
    /// How many methods could not go through the IR, and keep their bytecode. Each is a remark of pass `bytecode`.
    pub bailouts: u64,
    /// The methods whose reflection keeps anything, the costliest first; empty if the rules are trusted.
    pub reflective_sites: Vec<ReflectiveSite>,
    /// The bytes of the output's class files, before compression.
    pub class_bytes: u64,
    /// How many native libraries were dropped for being of other platforms.
    pub removed_libraries: u64,
    /// How many resources were dropped since no live code can read them.
    pub removed_resources: u64,
    /// The modules of the JDK that the output needs, in order of name, without those that these require in turn.
    pub modules: Vec<String>,
    pub(crate) needs: Needs,
    /// The wall time of each stage, in the order in which they first ran.
    pub timings: Vec<(&'static str, Duration)>,
    /// For each stage, the time in which it used one thread only, as a share of the whole run's CPU time. It is estimated
    /// from the stage's wall and CPU time, so it needs an idle machine, and is empty for a run on one thread.
    /// The last stages of an image have none, since the JDK's tools do their work.
    pub serial_shares: Vec<(&'static str, f64)>,
    /// The totals of each pass, in order of name; empty unless the options ask for them.
    pub pass_timings: Vec<(&'static str, Timing)>,
    /// Each pass and reason with the number of items refused for it, by pass and then the most first; empty unless the run is verbose.
    pub refusals: Vec<(&'static str, &'static str, u64)>,
    /// The decisions, sorted; empty unless the options ask for them.
    pub remarks: Vec<Remark>,
}

/// How large a program is.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub struct Size {
    /// Classes and interfaces.
    pub classes: u64,
    /// Methods, with or without a body.
    pub methods: u64,
    /// Fields.
    pub fields: u64,
    /// The bytes on disk, resources included.
    pub bytes: u64,
}

impl Summary {
    /// Adds the timings, and as much of the remarks as the options ask for.
    pub(crate) fn completed(self, session: &Session<'_>, runner: &Runner<'_>, remarks: Vec<Remark>) -> Self {
        Self {
            timings: session.timings().wall(),
            serial_shares: session.timings().serial_shares(rayon::current_num_threads() as u32),
            pass_timings: runner.timings(),
            refusals: if session.options.verbose { count_refusals(&remarks) } else { Vec::new() },
            remarks: if session.options.record_remarks { remarks } else { Vec::new() },
            ..self
        }
    }
}

impl Summary {
    fn write_sites(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: u64 = self.reflective_sites.iter().map(|site| site.bytes).sum();
        if all <= self.class_bytes / 100 {
            return Ok(());
        }
        let (all, whole) = (with_commas(all), with_commas(self.class_bytes));
        write!(f, "\nReflection keeps about {all} of the {whole} bytes of class files, most of them for:")?;
        let shown = &self.reflective_sites[..self.reflective_sites.len().min(SHOWN_SITES)];
        shown.iter().try_for_each(|site| write!(f, "\n{:>12}  {}", with_commas(site.bytes), site.name()))?;
        write!(f, "\nTo get them back, write rules with `jarpress record` and pass them with `--trust-rules`.")?;
        match shown.iter().find_map(|site| site.rule.as_ref()) {
            Some(rule) => write!(f, "\nFor one site, keep what it finds and add a rule like `{rule}`."),
            None => Ok(()),
        }
    }
}

impl Size {
    pub(crate) fn of(program: &Program, bytes: u64) -> Self {
        let [classes, methods, fields] =
            [program.classes().len(), program.methods().count(), program.fields().count()].map(|count| count as u64);
        Self { classes, methods, fields, bytes }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, after, .. } = self;
        write!(f, "{:8} {:>12} {:>12}", "", "before", "after")?;
        for (name, before, after) in [
            ("classes", before.classes, after.classes),
            ("methods", before.methods, after.methods),
            ("fields", before.fields, after.fields),
            ("bytes", before.bytes, after.bytes),
        ] {
            write!(f, "\n{name:8} {:>12} {:>12}", with_commas(before), with_commas(after))?;
            if before > 0 {
                write!(f, " {:>+7.1}%", (after as f64 / before as f64 - 1.0) * 100.0)?;
            }
        }
        if self.bailouts > 0 {
            write!(f, "\nMethods left as they were: {} (`--remarks` says why)", with_commas(self.bailouts))?;
        }
        let removed = [
            ("Native libraries of other platforms", self.removed_libraries),
            ("Unread resources", self.removed_resources),
        ];
        for (what, count) in removed.into_iter().filter(|&(_, count)| count > 0) {
            write!(f, "\n{what} removed: {}", with_commas(count))?;
        }
        if !self.modules.is_empty() {
            write!(f, "\nJDK modules: {}", self.modules.join(","))?;
        }
        self.write_sites(f)?;
        if !self.refusals.is_empty() {
            write!(f, "\nRefusals by reason:")?;
        }
        for &(pass, reason, count) in &self.refusals {
            write!(f, "\n{:>8}  {pass} {reason}", with_commas(count))?;
        }
        Ok(())
    }
}

fn count_refusals(remarks: &[Remark]) -> Vec<(&'static str, &'static str, u64)> {
    let mut subjects: BTreeMap<(&'static str, &'static str), BTreeSet<&str>> = BTreeMap::new();
    for remark in remarks.iter().filter(|remark| remark.outcome == Outcome::Refused) {
        subjects.entry((remark.pass, remark.reason)).or_default().insert(&remark.subject);
    }
    let mut counts: Vec<_> =
        subjects.into_iter().map(|((pass, reason), all)| (pass, reason, all.len() as u64)).collect();
    counts.sort_by_key(|&(pass, _, count)| (pass, Reverse(count)));
    counts
}

fn with_commas(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

/// A method whose reflection keeps classes or members that nothing else needs.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ReflectiveSite {
    /// Its name in the input, as in `a.B#load(java.lang.String)`; `None` for the reflection of the JDK, libraries and containers.
    pub method: Option<String>,
    /// About how many bytes of the output's class files it keeps. What several sites need counts for the nearest.
    pub bytes: u64,
    /// The `-trustrules` rule for this method.
    pub rule: Option<String>,
}

impl ReflectiveSite {
    pub(crate) fn name(&self) -> &str {
        self.method.as_deref().unwrap_or("the JDK, a library or a container")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_shows_each_change() {
        let before = Size { classes: 4, methods: 10, fields: 0, bytes: 2_000_050 };
        let after = Size { classes: 1, methods: 11, fields: 0, bytes: 1_000_025 };
        let expected = [
            "               before        after",
            "classes             4            1   -75.0%",
            "methods            10           11   +10.0%",
            "fields              0            0",
            "bytes       2,000,050    1,000,025   -50.0%",
        ];
        assert_eq!(Summary { before, after, ..Summary::default() }.to_string(), expected.join("\n"));
    }
}
