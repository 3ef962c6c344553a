//! The `jarpress` command: all that prints or exits.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{sync::mpsc, thread};

use clap::Parser;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jarpress_driver::{Arguments, Error, Event, Options, Summary};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A run that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

fn main() -> ExitCode {
    let start = Instant::now();
    env_logger::init();
    let arguments = Arguments::parse();
    let mut options = arguments.to_options();
    options.leak_memory = true;
    match run_with_progress(&options) {
        Ok(summary) => {
            if arguments.timings {
                for (stage, time) in &summary.timings {
                    print(format_args!("{stage:20} {:8.1} ms", time.as_secs_f64() * 1000.0));
                }
            }
            print(&summary);
            print(format_args!("Wrote {} in {:.2} s.", options.output.display(), start.elapsed().as_secs_f64()));
            ExitCode::SUCCESS
        }
        Err(error) => {
            print(error.to_diagnostic().styled());
            ExitCode::FAILURE
        }
    }
}

fn run_with_progress(options: &Options) -> Result<Summary, Error> {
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
        jarpress_driver::run(options, |event| match event {
            Event::Stage(name) => progress.set_message(name),
            Event::Diagnostic(diagnostic) => progress.suspend(|| print(diagnostic.styled())),
            _ => {}
        })
    });
    progress.finish_and_clear();
    result
}

/// Writes a line to standard error, in colour if that is a terminal. A closed pipe is no reason to fail the run.
fn print(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
