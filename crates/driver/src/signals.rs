//! Removes the temporary files before a signal ends the command.

use std::{mem, process, ptr, thread};

use jarpress_diagnostics::Diagnostic;
use libc::{SIGALRM, SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, c_int};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

pub(crate) fn install() {
    // A run under `nohup` must outlive its terminal.
    let optional = [SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().filter(|&it| !is_ignored(it));
    let Ok(mut signals) = Signals::new(optional.chain([SIGINT, SIGTERM, SIGXFSZ])) else { return };
    catch_bus_errors(&signals);
    thread::spawn(move || {
        for signal in signals.forever() {
            match signal {
                // The write fails as well, like one to a full disk.
                SIGXFSZ => {}
                SIGBUS => jarpress_archive::abandon_batches(|| {
                    let error = Diagnostic::error("a library or the JDK was cut short while it was being read");
                    crate::print(error.with_help("run again once nothing is writing to it").styled());
                    process::exit(1);
                }),
                _ => jarpress_archive::abandon_batches(|| _ = low_level::emulate_default_handler(signal)),
            }
        }
    });
}

#[allow(unsafe_code, reason = "no library asks for a signal's disposition")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// A thread that reads past the new end of a mapped file cannot go on. It waits there for the process to end.
#[allow(unsafe_code, reason = "a handler that never returns has no safe form")]
fn catch_bus_errors(signals: &Signals) {
    // SAFETY: `pause` is async-signal-safe. The handler of Rust's runtime is taken off first, since it would be
    // called before ours, and restore the default action.
    unsafe {
        libc::signal(SIGBUS, libc::SIG_DFL);
        if signals.add_signal(SIGBUS).is_ok() {
            _ = low_level::register(SIGBUS, || {
                loop {
                    libc::pause();
                }
            });
        }
    }
}
