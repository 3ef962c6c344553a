//! Decides whether jarpress keeps the behaviour of one program.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jarpress_diagnostics::Outcome;
use jarpress_driver::{Event, Options, Summary};
use jarpress_testkit::{Files, Jdk, TempDir, assemble};
use rustc_hash::FxHashMap;

use crate::Sample;
use crate::harness::Harness;

/// HotSpot compiles each of the program's methods before it runs, and logs those whose locking it cannot follow.
const COMPILING_ALL: [&str; 8] = [
    "-Xcomp",
    "-Dharness.resolveAll=true",
    "-Xlog:monitormismatch=info:stdout:none",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,java*::*",
    "-XX:CompileCommand=exclude,jdk*::*",
    "-XX:CompileCommand=exclude,sun*::*",
    "-XX:CompileCommand=exclude,Harness*::*",
];
const MISMATCH: &str = "Monitor mismatch";
/// More changes than any generated program takes.
const MAX_FUEL: u64 = 1 << 13;
/// The samples of bytecode share their Java sources, and so do the steps of a bisection.
const MAX_REMEMBERED_COMPILATIONS: usize = 64;

/// The result of testing one program.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Verdict {
    /// It behaves the same, with and without renaming.
    Same,
    /// It does not compile or run even as it is, for this reason.
    Invalid(String),
    /// jarpress is at fault.
    Failed(Failure),
}

/// A fault of jarpress.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Failure {
    /// Its kind, which reduction preserves.
    pub fault: Fault,
    /// Whether it showed under `--rename`.
    pub rename: bool,
    /// What was seen.
    pub detail: String,
}

/// A kind of failure.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fault {
    /// jarpress panicked, or failed its integrity or idempotency check.
    Error,
    /// A method did not get through the IR.
    Bailout,
    /// The output does not verify, or does not run to its end.
    Broken,
    /// The output prints something else.
    Different,
    /// HotSpot no longer compiles a method that takes a lock.
    MonitorMismatch,
}

/// Judges one program after another, on JVMs that it keeps running.
pub struct Judge {
    jdk: Jdk,
    folder: TempDir,
    harness: Harness,
    compiling_harness: Harness,
    compilations: FxHashMap<Sample, Files>,
    fuel: Option<u64>,
    /// For each pass, and for each `pass REASON` of an applied remark: in how many programs it fired, and how often.
    pub counts: BTreeMap<String, (u64, u64)>,
}

impl Judge {
    /// This JDK compiles and runs the programs, and is their library.
    pub fn new(jdk: Jdk) -> Self {
        let (harness, compiling_harness) = (Harness::new(&jdk, &[]), Harness::new(&jdk, &COMPILING_ALL));
        let counts = jarpress_driver::pass_names().map(|pass| (pass.to_owned(), (0, 0))).collect();
        Self {
            jdk,
            folder: TempDir::new().unwrap(),
            harness,
            compiling_harness,
            compilations: FxHashMap::default(),
            fuel: None,
            counts,
        }
    }

    /// Presses the program without and with renaming, and runs all three forms.
    pub fn judge(&mut self, sample: &Sample) -> Verdict {
        self.judge_with(sample, &[false, true])
    }

    /// Names the first change with which the program fails, by bisecting the fuel.
    pub fn blame(&mut self, sample: &Sample, failure: &Failure) -> String {
        let counts = self.counts.clone();
        let (mut low, mut high) = (0, MAX_FUEL);
        while low < high {
            let middle = low.midpoint(high);
            self.fuel = Some(middle);
            let passes = self.judge_with(sample, &[failure.rename]) == Verdict::Same;
            (low, high) = if passes { (middle + 1, high) } else { (low, middle) };
        }
        self.fuel = Some(low);
        let messages = self.press(&self.output(), failure.rename).map_or_else(|error| error, |(_, messages)| messages);
        (self.fuel, self.counts) = (None, counts);
        messages.lines().find(|line| line.contains("change")).unwrap_or_default().to_owned()
    }

    /// A small program that fails in the same way.
    pub fn reduce(&mut self, sample: Sample, failure: &Failure) -> Sample {
        let counts = self.counts.clone();
        let reduced = crate::reduce::reduce(
            sample,
            |candidate| matches!(self.judge_with(candidate, &[failure.rename]), Verdict::Failed(new) if new.fault == failure.fault),
        );
        self.counts = counts;
        reduced
    }

    fn judge_with(&mut self, sample: &Sample, renamings: &[bool]) -> Verdict {
        let expected = match self.build(sample).and_then(|()| self.harness.run(&self.input())) {
            Ok(printed) if !printed.contains("Error") => printed,
            Ok(reason) | Err(reason) => return Verdict::Invalid(reason),
        };
        let mut fired = BTreeSet::new();
        for &rename in renamings {
            if let Err((fault, detail)) = self.compare(sample, &expected, rename, &mut fired) {
                return Verdict::Failed(Failure { fault, rename, detail });
            }
        }
        fired.into_iter().for_each(|name| self.counts.entry(name).or_default().0 += 1);
        Verdict::Same
    }

    /// What HotSpot says about the locking in a jar; empty if it can compile every method of the initialized classes.
    pub fn monitor_mismatches(&mut self, jar: &Path) -> String {
        let log = self.compiling_harness.run(jar).unwrap_or_else(|log| log);
        log.split_inclusive('\n').filter(|line| line.contains(MISMATCH)).collect()
    }

    fn input(&self) -> PathBuf {
        self.folder.path().join("input.jar")
    }

    fn output(&self) -> PathBuf {
        self.folder.path().join("output.jar")
    }

    fn build(&mut self, sample: &Sample) -> Result<(), String> {
        let (files, others): (Vec<_>, Vec<_>) =
            sample.files.iter().cloned().partition(|(path, _)| path.ends_with(".java"));
        let sources = Sample { release: sample.release, files };
        let mut classes = match self.compilations.get(&sources) {
            Some(classes) => classes.clone(),
            None => self.harness.compile(sources.release, &sources.files)?,
        };
        if self.compilations.len() == MAX_REMEMBERED_COMPILATIONS {
            self.compilations.clear();
        }
        self.compilations.insert(sources, classes.clone());
        for (path, text) in others {
            let (entry, bytes) = if path.ends_with(".jasm") { assemble(&path, &text)? } else { (path, text.into()) };
            classes.insert(entry, bytes);
        }
        classes.with_main_class("Main").write_jar(&self.input());
        Ok(())
    }

    fn compare(
        &mut self,
        sample: &Sample,
        expected: &str,
        rename: bool,
        fired: &mut BTreeSet<String>,
    ) -> Result<(), (Fault, String)> {
        let output = self.output();
        let (summary, warnings) = self.press(&output, rename).map_err(|detail| (Fault::Error, detail))?;
        if let Some(bailout) = summary.remarks.iter().find(|remark| remark.pass == "bytecode") {
            return Err((Fault::Bailout, format!("{warnings}{}", bailout.message)));
        }
        let actual = self.harness.run(&output).map_err(|detail| (Fault::Broken, detail))?;
        if actual != expected {
            let same = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
            let [expected, actual] = [expected, &actual].map(|text| text.lines().nth(same).unwrap_or("nothing"));
            return Err((Fault::Different, format!("line {} is {actual}, not {expected}", same + 1)));
        }
        if !rename && sample.files.iter().any(|(_, text)| text.contains("synchronized (")) {
            let mismatches = self.monitor_mismatches(&output);
            // javac's own code is refused too if it takes one lock twice.
            if !mismatches.is_empty() && self.monitor_mismatches(&self.input()).is_empty() {
                return Err((Fault::MonitorMismatch, mismatches));
            }
        }

        let applied = summary.remarks.iter().filter(|remark| remark.outcome == Outcome::Applied);
        let remarks = applied.map(|remark| (format!("{} {}", remark.pass, remark.reason), 1));
        let changes = summary.pass_timings.iter().map(|(pass, timing)| ((*pass).to_owned(), timing.changes));
        for (name, count) in remarks.chain(changes).filter(|&(_, count)| count > 0) {
            self.counts.entry(name.clone()).or_default().1 += count;
            fired.insert(name);
        }
        Ok(())
    }

    /// Also returns the warnings.
    fn press(&self, output: &Path, rename: bool) -> Result<(Summary, String), String> {
        let mut options = Options::new([self.input()], output);
        options.libraries.push(self.jdk.home().into());
        (options.rename, options.record_remarks, options.threads) = (rename, true, Some(NonZeroUsize::MIN));
        (options.debugging.verify_each, options.debugging.time_passes) = (true, true);
        // The check costs more than the passes, and renaming changes little of what they see.
        options.debugging.check_idempotency = (!rename).then(Vec::new);
        options.debugging.fuel = self.fuel;
        let warnings = Mutex::new(String::new());
        let on_event = |event| {
            if let Event::Diagnostic(warning) = event {
                warnings.lock().unwrap().push_str(&format!("{warning}\n"));
            }
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| jarpress_driver::run(&options, on_event)));
        let warnings = warnings.into_inner().unwrap();
        let summary = outcome.map_err(|_| "jarpress panicked")?.map_err(|error| format!("{warnings}{error}"))?;
        Ok((summary, warnings))
    }
}
