//! Runs jarpress and its peers side by side on real applications, checks each output by running it, and prints a
//! Markdown table.

#![allow(clippy::print_stdout, reason = "this is a program, not a library")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::Parser;
use jarpress_archive::{Archive, JarEntry};
use jarpress_benches::Application;
use jarpress_testkit::{Files, Jdk, TempDir, cache_folder, maven_class_path};
use rayon::prelude::*;
use wait4::Wait4;

const PROGUARD_VERSION: &str = "7.9.1";
/// What every tool gets besides an application's own rules.
const COMMON_RULES: &str = "-allowaccessmodification\n-repackageclasses\n";
/// The fastest settings that we found for the peers on two cores.
const JVM_OPTIONS: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseParallelGC"];

/// Runs jarpress and its peers side by side on real applications.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// The applications [default: all under benches/applications]
    applications: Vec<String>,
    /// Also run the R8 on this class path
    #[arg(long, value_name = "CLASS_PATH")]
    r8: Option<PathBuf>,
    /// Run the ProGuard on this class path [default: the official one, from Maven Central]
    #[arg(long, value_name = "CLASS_PATH")]
    proguard: Option<PathBuf>,
    /// Leave ProGuard out, which takes most of the time
    #[arg(long, conflicts_with = "proguard")]
    no_proguard: bool,
    /// The jarpress binary
    #[arg(long, hide = true)]
    jarpress: PathBuf,
}

#[derive(Clone, Copy)]
enum Tool<'a> {
    Jarpress(&'a Path),
    R8(&'a Path),
    ProGuard(&'a Path),
}

impl Tool<'_> {
    fn name(self) -> &'static str {
        match self {
            Self::Jarpress(_) => "jarpress",
            Self::R8(_) => "R8",
            Self::ProGuard(_) => "ProGuard",
        }
    }

    fn command(self, application: &Application, common_rules: &Path, output: &Path) -> Command {
        let (input, jdk, rules) = (&application.jar, application.jdk.home(), application.rules());
        let java = |class_path: &Path, main: &str| {
            let mut java = Command::new(Jdk::get(17).home().join("bin/java"));
            java.args(JVM_OPTIONS).arg("-cp").arg(class_path).arg(main);
            java
        };
        let quoted = |option: &str, path: &Path| format!("{option} '{}'", path.display());
        let mut command;
        match self {
            Self::Jarpress(binary) => {
                command = Command::new(binary);
                command.arg(input).arg("--rename").arg("-o").arg(output).arg("--lib").arg(jdk);
                command.arg("--trust-rules").arg("--rules").arg(rules).arg("--rules").arg(common_rules);
            }
            Self::R8(class_path) => {
                command = java(class_path, "com.android.tools.r8.R8");
                command
                    .args(["--release", "--classfile", "--no-desugaring", "--output"])
                    .arg(output)
                    .arg("--lib")
                    .arg(jdk);
                command.arg("--pg-conf").arg(rules).arg("--pg-conf").arg(common_rules).arg(input);
            }
            Self::ProGuard(class_path) => {
                command = java(class_path, "proguard.ProGuard");
                command.args([quoted("-injars", input), quoted("-outjars", output), quoted("-include", &rules)]);
                command.args([quoted("-include", common_rules), "-optimizationpasses 3".to_owned()]);
                command.arg(quoted("-libraryjars", &jdk.join("jmods")) + "(!**.jar;!module-info.class)");
            }
        }
        command
    }
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let official = || maven_class_path("com.guardsquare", "proguard-base", PROGUARD_VERSION).into();
    let proguard = (!arguments.no_proguard).then(|| arguments.proguard.clone().unwrap_or_else(official));
    let peers = [arguments.r8.as_deref().map(Tool::R8), proguard.as_deref().map(Tool::ProGuard)];
    let tools: Vec<Tool<'_>> =
        [Tool::Jarpress(&arguments.jarpress)].into_iter().chain(peers.into_iter().flatten()).collect();
    let names = if arguments.applications.is_empty() { Application::names()? } else { arguments.applications.clone() };

    println!("| Application | Tool | Class bytes | Jar bytes | Time | Floor | Peak memory | Workload |");
    println!("|---|---|--:|--:|--:|--:|--:|---|");
    let mut broken: Vec<&str> = Vec::new();
    for name in &names {
        let application = Application::assemble(name)?;
        let (expected, time) = run_workload(&application, &application.jar)?;
        ensure!(expected.is_some(), "the workload of {name} fails before anything is optimized");
        println!("| {name} | input | {} | | | | {time:.1?} |", sizes(&application.jar)?);
        for &tool in &tools {
            if !compare(&application, tool, expected.as_deref())? && matches!(tool, Tool::Jarpress(_)) {
                broken.push(name);
            }
        }
    }
    ensure!(broken.is_empty(), "jarpress broke {}", broken.join(", "));
    Ok(())
}

/// Prints one row, and returns whether the tool's output works.
fn compare(application: &Application, tool: Tool<'_>, expected: Option<&[u8]>) -> anyhow::Result<bool> {
    let scratch = TempDir::new()?;
    let (common_rules, output) = (scratch.path().join("common.pro"), scratch.path().join("output.jar"));
    std::fs::write(&common_rules, COMMON_RULES)?;
    let mut command = tool.command(application, &common_rules, &output);
    let log = cache_folder("applications").join(format!("{}-{}.log", application.name, tool.name()));
    let messages = std::fs::File::create(&log)?;
    let start = Instant::now();
    let usage = command.stdout(messages.try_clone()?).stderr(messages).spawn()?.wait4()?;
    let time = start.elapsed();
    if !usage.status.success() {
        println!("| | {} | | | | | | no output; see {} |", tool.name(), log.display());
        return Ok(false);
    }
    let floor = if let Tool::Jarpress(_) = tool {
        format!("{:.2} s", floor(&application.jar, &output)?.as_secs_f64())
    } else {
        String::new()
    };
    let (printed, workload_time) = run_workload(application, &output)?;
    let works = printed.as_deref() == expected;
    let verdict = if works { format!("{workload_time:.1?}") } else { "differs".to_owned() };
    let (seconds, megabytes) = (time.as_secs_f64(), usage.rusage.maxrss >> 20);
    println!("| | {} | {} | {seconds:.2} s | {floor} | {megabytes} MB | {verdict} |", tool.name(), sizes(&output)?);
    Ok(works)
}

/// What the workload prints, unless it fails, and how long it takes.
fn run_workload(application: &Application, jar: &Path) -> anyhow::Result<(Option<Vec<u8>>, Duration)> {
    let (scratch, start) = (TempDir::new()?, Instant::now());
    let output = application.workload(jar, scratch.path()).stdin(Stdio::null()).output()?;
    Ok((output.status.success().then_some(output.stdout), start.elapsed()))
}

fn sizes(jar: &Path) -> anyhow::Result<String> {
    let class_bytes: usize = Files::read_jar(jar).classes().map(|(_, bytes)| bytes.len()).sum();
    Ok(format!("{class_bytes} | {}", jar.metadata()?.len()))
}

/// The time to only inflate the input's classes and deflate the output's, on all cores.
fn floor(input: &Path, output: &Path) -> anyhow::Result<Duration> {
    let written = Files::read_jar(output);
    let written: Vec<(String, &[u8])> = written.classes().collect();
    let start = Instant::now();
    let archive = Archive::open(input)?;
    let classes = archive.entries().par_iter().filter(|entry| entry.name().ends_with(".class"));
    classes.try_for_each(|entry| archive.read(entry).map(drop))?;
    written.par_iter().for_each(|(name, bytes)| drop(JarEntry::compress(name.as_str(), bytes)));
    Ok(start.elapsed())
}
