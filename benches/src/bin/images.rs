//! Makes images of real applications beside the usual recipe of `jdeps` and `jlink`, checks each by its workload, and
//! prints a Markdown table of their sizes and of the times to the first output.

#![allow(clippy::print_stdout, reason = "this is a program, not a library")]

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Parser;
use jarpress_benches::Application;
use jarpress_testkit::{Files, TempDir, stdout_of};

/// Each application with the arguments that it is timed with. `@` stands for its folder.
const APPLICATIONS: [(&str, &[&str]); 4] = [
    ("guava-app", &["@/trips.json"]),
    ("h2", &["-url", "jdbc:h2:mem:", "-script", "@/work.sql", "-showResults", "-continueOnError"]),
    ("jackson-cli", &["total", "@/orders.json"]),
    ("boot-web", &[]),
];
/// What `jdeps` does not find, and a runtime needs for TLS, for most charsets and for any language but English.
const UNSEEN_MODULES: &str = ",jdk.charsets,jdk.crypto.ec,jdk.localedata";
/// Stands for `java` in a workload, and starts the launcher with the program's arguments.
const JAVA: &str = r#"#!/bin/sh
while [ "${1#-X}" != "$1" ]; do export JAVA_OPTS="$JAVA_OPTS $1"; shift; done
if [ "$1" = -cp ]; then shift 3; else shift 2; fi
exec "$LAUNCHER" "$@"
"#;
const USUAL_LAUNCHER: &str =
    "#!/bin/sh\nexec \"${0%/*}/runtime/bin/java\" $JAVA_OPTS -jar \"${0%/*}/app.jar\" \"$@\"\n";

/// Compares `jarpress image` with `jdeps` and `jlink`.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-images")]
struct Arguments {
    /// Some of guava-app, h2, jackson-cli and boot-web [default: all]
    applications: Vec<String>,
    /// How often to start each folder
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The jarpress binary
    #[arg(long, hide = true)]
    jarpress: PathBuf,
}

struct Candidate {
    name: &'static str,
    folder: PathBuf,
    launcher: PathBuf,
    times: Vec<Duration>,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    for name in &arguments.applications {
        ensure!(APPLICATIONS.iter().any(|(known, _)| known == name), "there is no application {name}");
    }
    println!("| Application | Recipe | MB without archives | Ratio | MB in all | First output | Ratio | Workload |");
    println!("|---|---|--:|--:|--:|--:|--:|---|");
    let is_chosen =
        |name: &str| arguments.applications.is_empty() || arguments.applications.iter().any(|it| it == name);
    for (name, words) in APPLICATIONS.into_iter().filter(|(name, _)| is_chosen(name)) {
        let application = Application::assemble(name)?;
        let words: Vec<String> =
            words.iter().map(|it| it.replace('@', &application.folder.to_string_lossy())).collect();
        compare(&arguments, &application, &words)?;
    }
    Ok(())
}

fn compare(arguments: &Arguments, application: &Application, words: &[String]) -> anyhow::Result<()> {
    let scratch = TempDir::new()?;
    let (root, modules) = (scratch.path(), modules_by_jdeps(application, &scratch.path().join("unpacked")));
    let training: Vec<String> = words.iter().map(|word| format!("--train={word}")).chain(["--train".into()]).collect();
    let image = |name, folder: &str, options: &[String]| {
        let (mut jarpress, folder) = (Command::new(&arguments.jarpress), root.join(folder));
        jarpress.arg("image").arg(&application.jar).arg("-o").arg(&folder).arg("--lib").arg(application.jdk.home());
        stdout_of(jarpress.args(options).current_dir(root));
        Candidate { name, launcher: folder.join("bin").join(&application.name), folder, times: Vec::new() }
    };
    let mut candidates = [
        usual("jdeps, jlink", application, &modules, root.join("usual"))?,
        usual("with charsets, locales, TLS", application, &(modules.clone() + UNSEEN_MODULES), root.join("whole"))?,
        image("`jarpress image`", "image", &[]),
        image("with `--locales en --train`", "tuned", &[training, vec!["--locales=en".into()]].concat()),
    ];
    // Taking turns spreads the machine's load evenly.
    for _ in 0..arguments.rounds {
        for candidate in &mut candidates {
            candidate.times.push(time_to_first_output(&candidate.launcher, words)?);
        }
    }
    let expected = stdout_of(&mut application.workload(&application.jar, TempDir::new()?.path()));
    let (usual_size, usual_time) = (megabytes(&candidates[0].folder, false), median(&candidates[0].times));
    for (position, Candidate { name, folder, launcher, times }) in candidates.iter().enumerate() {
        let works = workload_output(application, launcher)?.as_ref() == Some(&expected);
        let (size, whole, time) = (megabytes(folder, false), megabytes(folder, true), median(times));
        println!(
            "| {} | {name} | {size:.1} | {:.2} | {whole:.1} | {time:.2} s | {:.2} | {} |",
            if position == 0 { &application.name } else { "" },
            size / usual_size,
            time / usual_time,
            if works { "passes" } else { "differs" },
        );
        ensure!(works || position < 2, "the image of {} is broken", application.name);
    }
    Ok(())
}

/// jdeps does not look into nested jars, so those of Spring Boot are unpacked for it.
fn modules_by_jdeps(application: &Application, unpacked: &Path) -> String {
    let (mut jdeps, mut files) = (application.jdk.tool("jdeps"), Files::read_jar(&application.jar));
    jdeps.args(["--print-module-deps", "--ignore-missing-deps", "--multi-release", "17"]);
    if files.keys().any(|name| name.starts_with("BOOT-INF/")) {
        files.retain(|name, _| name.ends_with(".jar"));
        files.write_folder(unpacked);
        jdeps.args(["--recursive", "--class-path"]).arg(unpacked.join("BOOT-INF/lib/*"));
    }
    stdout_of(jdeps.arg(&application.jar)).trim().to_owned()
}

fn usual(name: &'static str, application: &Application, modules: &str, folder: PathBuf) -> anyhow::Result<Candidate> {
    let mut jlink = application.jdk.tool("jlink");
    jlink.args(["--strip-debug", "--no-header-files", "--no-man-pages", "--compress=2", "--add-modules", modules]);
    stdout_of(jlink.arg("--output").arg(folder.join("runtime")));
    fs::copy(&application.jar, folder.join("app.jar"))?;
    Ok(Candidate { name, launcher: write_script(folder.join("start"), USUAL_LAUNCHER)?, folder, times: Vec::new() })
}

fn write_script(path: PathBuf, text: &str) -> anyhow::Result<PathBuf> {
    fs::write(&path, text)?;
    stdout_of(Command::new("chmod").arg("+x").arg(&path));
    Ok(path)
}

/// What the workload prints, unless it fails. The launcher is the only Java that it is told of.
fn workload_output(application: &Application, launcher: &Path) -> anyhow::Result<Option<String>> {
    let scratch = TempDir::new()?;
    let mut workload = application.workload(Path::new("unused.jar"), scratch.path());
    workload.env("JAVA", write_script(scratch.path().join("java"), JAVA)?).env("LAUNCHER", launcher);
    let output = workload.env_remove("JAVA_HOME").stdin(Stdio::null()).output()?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

fn time_to_first_output(launcher: &Path, words: &[String]) -> anyhow::Result<Duration> {
    let (scratch, mut command) = (TempDir::new()?, Command::new(launcher));
    command.args(words).current_dir(&scratch).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn()?;
    let read = child.stdout.as_mut().context("the output is piped")?.read_exact(&mut [0]);
    let time = start.elapsed();
    child.kill().and_then(|()| child.wait())?;
    read.map(|()| time).with_context(|| format!("{} prints nothing", launcher.display()))
}

fn median(times: &[Duration]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort();
    sorted[sorted.len() / 2].as_secs_f64()
}

fn megabytes(folder: &Path, counts_archives: bool) -> f64 {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    let counted = files.filter(|it| counts_archives || it.path().extension().is_none_or(|it| it != "jsa"));
    counted.filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum::<u64>() as f64 / 1e6
}
