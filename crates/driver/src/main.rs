//! The `jarpress` command: all that prints or exits.

#[cfg(unix)]
mod signals;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{sync::mpsc, thread};

use clap::Parser;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jarpress_diagnostics::Diagnostic;
use jarpress_driver::{Arguments, Command, Error, Event, ImageOptions, Options, PeerCommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The status that clap exits with, too.
const BAD_USAGE: u8 = 2;

/// A run that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

fn main() -> ExitCode {
    env_logger::init();
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_some_and(|first| first.as_encoded_bytes().starts_with(b"@")) {
        words.insert(1, "proguard".into());
    }
    if let Some(command) = PeerCommand::after_tool(words.get(1..).unwrap_or_default()) {
        #[cfg(unix)]
        signals::install();
        return conclude(press_as_peer(command));
    }
    let arguments = Arguments::parse_from(words);
    #[cfg(unix)]
    if !matches!(arguments.command, Some(Command::Record { .. })) {
        signals::install();
    }
    let outcome = match arguments.command {
        None | Some(Command::Why { .. } | Command::Bisect { .. } | Command::Image { .. }) => {
            press_or_examine(&arguments, arguments.to_options())
        }
        Some(Command::Proguard { words }) => press_as_peer(PeerCommand::proguard(words)),
        Some(Command::R8 { words }) => press_as_peer(PeerCommand::r8(words)),
        Some(Command::Opt { file, passes, print, debugging }) => {
            jarpress_driver::run_on_text(&file, passes.unwrap_or_default().0, print, debugging.to_debugging(), show)
        }
        Some(Command::Record { output, start, finish, command }) => {
            let rules = output.unwrap_or_default();
            let outcome = match (start, finish) {
                (Some(folder), _) => start_recording(&folder),
                (_, Some(folder)) => finish_recording(&folder, &rules),
                (None, None) => record(&rules, &command),
            };
            return outcome.unwrap_or_else(|error| {
                print(Diagnostic::error(error.to_string()).styled());
                ExitCode::FAILURE
            });
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Arguments as clap::CommandFactory>::command(),
                "jarpress",
                &mut script,
            );
            show(Event::Output(String::from_utf8_lossy(&script).into_owned()));
            Ok(())
        }
        Some(Command::Retrace { mapping, trace }) => jarpress_driver::retrace(&mapping, trace.as_deref(), show),
    };
    conclude(outcome)
}

fn conclude(outcome: Result<(), Error>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    print(error.to_diagnostic().styled());
    if matches!(error, Error::UnknownPass(_) | Error::NotAFunctionPass(_)) {
        BAD_USAGE.into()
    } else {
        ExitCode::FAILURE
    }
}

fn press_as_peer(command: Result<PeerCommand, clap::Error>) -> Result<(), Error> {
    let command = command.unwrap_or_else(|error| error.exit());
    press_or_examine(&command.arguments, command.to_options(|note| print(note.styled()))?)
}

fn press_or_examine(arguments: &Arguments, options: Options) -> Result<(), Error> {
    arguments.unused_options().iter().for_each(|note| print(note.styled()));
    match &arguments.command {
        Some(Command::Why { name, .. }) => jarpress_driver::why(name, &options, show),
        Some(Command::Bisect { test, .. }) => jarpress_driver::bisect(&options, test, show),
        Some(Command::Image { image, .. }) => press(options, Some(image.to_options())),
        _ => press(options, None),
    }
}

fn press(mut options: Options, image: Option<ImageOptions>) -> Result<(), Error> {
    let start = Instant::now();
    options.leak_memory = true;
    let (summary, image) = with_progress(|on_event| match &image {
        Some(image) => jarpress_driver::image(&options, image, on_event).map(|(summary, it)| (summary, Some(it))),
        None => jarpress_driver::run(&options, on_event).map(|summary| (summary, None)),
    })?;
    if options.debugging.time_passes {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        let mut shares = summary.serial_shares.iter().map(|&(_, share)| 100.0 * share);
        let total: f64 = shares.clone().sum();
        let heading = if summary.serial_shares.is_empty() { "" } else { "  serial, as a share of the whole run" };
        print(format_args!("{:24} {:>11}{heading}", "stage", "wall time"));
        for &(stage, time) in &summary.timings {
            let serial = shares.next().map(|share| format!("  {share:5.1}%")).unwrap_or_default();
            print(format_args!("{stage:24} {:8.1} ms{serial}", milliseconds(time)));
        }
        let all = summary.timings.iter().map(|&(_, time)| time).sum();
        print(format_args!("{:24} {:8.1} ms", "all stages", milliseconds(all)));
        if !summary.serial_shares.is_empty() {
            print(format_args!("{:37} {total:5.1}%", "serial share"));
        }
        print("The passes are part of those stages. A function pass has the time of all threads together.");
        for (pass, totals) in &summary.pass_timings {
            let (time, changes, runs) = (milliseconds(totals.time), totals.changes, totals.runs);
            print(format_args!("pass {pass:19} {time:8.1} ms, {changes} of {runs} runs made a change"));
        }
    }
    print(&summary);
    if let Some(image) = image {
        let sizes = [image.runtime_bytes, image.program_bytes, image.archive_bytes];
        let [runtime, program, archives] = sizes.map(|bytes| bytes as f64 / 1e6);
        print(format_args!("Image: runtime {runtime:.1} MB, program {program:.1} MB, archives {archives:.1} MB"));
    }
    let written = match &summary.outputs[..] {
        [only] => only.display().to_string(),
        all => format!("{} outputs", all.len()),
    };
    print(format_args!("Wrote {written} in {:.2} s.", start.elapsed().as_secs_f64()));
    Ok(())
}

/// Returns the command's own exit status.
fn record(rules: &Path, words: &[OsString]) -> Result<ExitCode, Box<dyn std::error::Error>> {
    // Ctrl-C reaches the command too. We outlive it, to write what it did until then.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default())?;
    let mut command = std::process::Command::new(&words[0]);
    let (status, recording) = jarpress_record::record(command.args(&words[1..]), rules)?;
    if recording.jvms == 0 {
        let help = "a JVM must inherit JAVA_TOOL_OPTIONS, so turn off the daemon of a build tool";
        print(Diagnostic::warning("the command started no JVM that could be recorded").with_help(help).styled());
    }
    show_recording(&recording, rules);
    let code = status.code();
    #[cfg(unix)]
    let code = code.or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn start_recording(folder: &Path) -> Result<ExitCode, Box<dyn std::error::Error>> {
    show(Event::Output(format!("{}\n", jarpress_record::start(folder)?.display())));
    Ok(ExitCode::SUCCESS)
}

fn finish_recording(folder: &Path, rules: &Path) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let recording = jarpress_record::finish(folder, rules)?;
    if recording.jvms == 0 {
        return Err(format!("no JVM has run with the agent in {}", folder.display()).into());
    }
    show_recording(&recording, rules);
    Ok(ExitCode::SUCCESS)
}

fn show_recording(recording: &jarpress_record::Recording, rules: &Path) {
    for failure in &recording.failures {
        print(Diagnostic::warning(format!("a use of reflection is not recorded: {failure}")).styled());
    }
    print(format_args!("New rules in {}: {}.", rules.display(), recording.new_rules));
}

fn with_progress<T>(work: impl FnOnce(&(dyn Fn(Event) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {msg}").expect("the template is well formed");
    let progress = &ProgressBar::hidden().with_style(style);
    let (running, ended) = mpsc::channel::<()>();
    let result = thread::scope(|scope| {
        scope.spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                // This target draws only on a terminal.
                progress.set_draw_target(ProgressDrawTarget::stderr());
                progress.enable_steady_tick(REDRAW_INTERVAL);
            }
        });
        let _running = running;
        work(&|event| match event {
            Event::Stage(name) => progress.set_message(name),
            event => progress.suspend(|| show(event)),
        })
    });
    progress.finish_and_clear();
    result
}

fn show(event: Event) {
    match event {
        Event::Diagnostic(diagnostic) => print(diagnostic.styled()),
        Event::Output(text) => match std::io::stdout().write_all(text.as_bytes()) {
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                print(format_args!("error: cannot write to standard output: {cause}"));
                std::process::exit(1);
            }
            _ => {}
        },
        _ => {}
    }
}

/// Writes a line to standard error, in colour if that is a terminal. A closed pipe is no reason to fail the run.
fn print(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
