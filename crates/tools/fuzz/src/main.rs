//! The program behind `cargo xtask fuzz`.

#![allow(clippy::print_stdout, reason = "this is a program, not a library")]

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Mutex;
use std::{fs, iter, thread};

use clap::Parser;
use jarpress_fuzz::{Failure, JdkVerdict, Judge, Sample, Verdict, verify_jdk};
use jarpress_testkit::{Jdk, cache_folder};

const PROGRESS_PERIOD: usize = 100;

/// Compares generated programs with what jarpress makes of them. Failures are written to target/fuzz as cases.
#[derive(Parser)]
#[command(bin_name = "cargo xtask fuzz")]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Try just these seeds
    #[arg(long, value_delimiter = ',', conflicts_with_all = ["seed", "count"])]
    only: Option<Vec<u64>>,
    /// How many programs to try
    #[arg(long, default_value_t = 200)]
    count: usize,
    /// The JDK that compiles and runs them
    #[arg(long, default_value_t = 17)]
    jdk: u32,
    /// How many programs to try at a time [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// Write failures as they are, without reducing them or looking for the change that is to blame
    #[arg(long)]
    no_reduce: bool,
    /// Instead, run the verifier of jarpress over every class of that JDK
    #[arg(long, conflicts_with_all = ["seed", "only", "count", "jobs", "no_reduce"])]
    verify_jdk: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let passed = if arguments.verify_jdk { verify(&Jdk::get(arguments.jdk)) } else { fuzz(&arguments) };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn verify(jdk: &Jdk) -> bool {
    let JdkVerdict { classes, methods, rejections } = verify_jdk(jdk);
    rejections.iter().for_each(|rejection| println!("{rejection}"));
    println!("{classes} classes, {methods} methods with code, {} rejected", rejections.len());
    rejections.is_empty() && methods > 0
}

/// The results so far.
#[derive(Default)]
struct Tally {
    same: usize,
    invalid: usize,
    failed: usize,
    counts: BTreeMap<String, (u64, u64)>,
}

fn fuzz(arguments: &Arguments) -> bool {
    let seeds = arguments.only.clone().unwrap_or_else(|| (arguments.seed..).take(arguments.count).collect());
    let jobs = arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (pending, tally) = (Mutex::new(seeds.iter().copied()), Mutex::new(Tally::default()));
    let next_seed = || pending.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..jobs.min(seeds.len()) {
            scope.spawn(|| try_seeds(arguments, iter::from_fn(next_seed), seeds.len(), &tally));
        }
    });
    let Tally { same, failed, counts, .. } = tally.into_inner().unwrap();
    println!("\n{:44} {:>9} {:>9}", "pass, and reason of its remarks", "programs", "times");
    counts.iter().for_each(|(name, (programs, times))| println!("{name:44} {programs:9} {times:9}"));
    failed == 0 && same > 0
}

/// One job, with JVMs of its own.
fn try_seeds(arguments: &Arguments, seeds: impl Iterator<Item = u64>, total: usize, tally: &Mutex<Tally>) {
    let mut judge = Judge::new(Jdk::get(arguments.jdk));
    for seed in seeds {
        let sample = Sample::generate(seed);
        let verdict = judge.judge(&sample);
        if let Verdict::Failed(failure) = &verdict {
            record(arguments, &mut judge, seed, sample, failure);
        }
        let Tally { same, invalid, failed, .. } = &mut *tally.lock().unwrap();
        match verdict {
            Verdict::Same => *same += 1,
            Verdict::Failed(_) => *failed += 1,
            Verdict::Invalid(reason) => {
                *invalid += 1;
                let path = cache_folder("fuzz").join(format!("{seed}.skipped"));
                fs::write(&path, format!("{reason}\n{}", Sample::generate(seed).to_case(""))).unwrap();
                println!("seed {seed}: skipped, since the program itself fails; see {}", path.display());
            }
        }
        let tried = *same + *invalid + *failed;
        if tried.is_multiple_of(PROGRESS_PERIOD) || tried == total {
            println!("{tried} programs: {same} the same, {failed} failed, {invalid} skipped");
        }
    }
    let counts = &mut tally.lock().unwrap().counts;
    for (name, (programs, times)) in judge.counts {
        let count = counts.entry(name).or_default();
        *count = (count.0 + programs, count.1 + times);
    }
}

fn record(arguments: &Arguments, judge: &mut Judge, seed: u64, sample: Sample, failure: &Failure) {
    let path = cache_folder("fuzz").join(format!("{seed}.case"));
    let rename = if failure.rename { " --rename" } else { "" };
    println!("seed {seed}: {:?}{rename}, in {}\n{}", failure.fault, path.display(), excerpt(&failure.detail));
    let options = format!("options: --verify-each --check-idempotency{rename}");
    let header = format!("# Seed {seed}: {:?}.\njdk: {}\n{options}\nbailouts: 0\n", failure.fault, arguments.jdk);
    fs::write(&path, sample.to_case(&header)).unwrap();
    if !arguments.no_reduce {
        println!("seed {seed}: {}", judge.blame(&sample, failure));
        fs::write(&path, judge.reduce(sample, failure).to_case(&header)).unwrap();
    }
}

fn excerpt(text: &str) -> String {
    text.lines().take(8).map(|line| format!("    {line:.300}")).collect::<Vec<String>>().join("\n")
}
