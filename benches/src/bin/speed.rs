//! Times a program before and after jarpress, in alternating runs, and prints the medians as a row of a Markdown table.

#![allow(clippy::print_stdout, reason = "this is a program, not a library")]

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::Parser;
use jarpress_testkit::{Jdk, TempDir};

/// Times a program before and after jarpress, on JDK 17.
#[derive(Parser)]
#[command(bin_name = "cargo xtask speed")]
struct Arguments {
    /// The jar that jarpress has read
    input: PathBuf,
    /// The jar that it has written
    output: PathBuf,
    /// The main class and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    program: Vec<String>,
    /// How often to run each jar
    #[arg(long, default_value = "11")]
    pairs: std::num::NonZeroUsize,
    /// Call `main` for 15 seconds in one JVM, and time the fastest call [default: the time from the JVM's start to the first output]
    #[arg(long)]
    warm: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let (jdk, scratch) = (Jdk::get(17), TempDir::new()?);
    let harness = scratch.path().join("repeat.jar");
    jdk.compile(&[("Repeat.java", include_str!("../Repeat.java"))]).write_jar(&harness);
    let time = |jar: &Path| {
        // The JVM's defaults, as users run it: `Jdk::java` turns off the optimizing compiler.
        let mut java = Command::new(jdk.home().join("bin/java"));
        java.stdin(Stdio::null()).stderr(Stdio::null()).arg("-cp").arg(std::env::join_paths([jar, &harness])?);
        match arguments.warm {
            true => fastest_call(java, &arguments.program, &scratch.path().join("nanoseconds")),
            false => first_output(java, &arguments.program),
        }
    };
    let mut pairs: Vec<[f64; 2]> = Vec::new();
    for _ in 0..arguments.pairs.get() {
        pairs.push([time(&arguments.input)?, time(&arguments.output)?].map(|time| time.as_secs_f64() * 1000.0));
    }
    let median = |of: fn(&[f64; 2]) -> f64| {
        let mut values: Vec<f64> = pairs.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let (before, after, ratio) = (median(|it| it[0]), median(|it| it[1]), median(|it| it[1] / it[0]));
    println!(
        "| {} | {before:.1} ms | {after:.1} ms | {ratio:.2} |",
        arguments.input.file_stem().unwrap_or_default().display()
    );
    Ok(())
}

fn first_output(mut java: Command, program: &[String]) -> anyhow::Result<Duration> {
    let start = Instant::now();
    let mut child = java.args(program).stdout(Stdio::piped()).spawn()?;
    let mut stdout = child.stdout.take().expect("it is piped");
    let (has_printed, time) = (stdout.read(&mut [0])? > 0, start.elapsed());
    io::copy(&mut stdout, &mut io::sink())?;
    ensure!(child.wait()?.success() && has_printed, "this fails, or prints nothing: {java:?}");
    Ok(time)
}

fn fastest_call(mut java: Command, program: &[String], result: &Path) -> anyhow::Result<Duration> {
    java.arg("Repeat").arg(result).args(program).stdout(Stdio::null());
    ensure!(java.status()?.success(), "this fails: {java:?}");
    Ok(Duration::from_nanos(std::fs::read_to_string(result)?.parse()?))
}
