//! Runs other programs, with a time limit, since a miscompiled one may never end.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(600);
const POLL_INTERVAL: Duration = Duration::from_millis(3);

/// Runs a command to its end, whatever its status.
#[track_caller]
pub fn output_of(command: &mut Command) -> Output {
    // The output goes to files, since a full pipe would block the child.
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdin(Stdio::null()).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let start = Instant::now();
    let status = loop {
        match child.try_wait().unwrap() {
            Some(status) => break status,
            None if start.elapsed() > TIME_LIMIT => child.kill().unwrap(),
            None => thread::sleep(POLL_INTERVAL),
        }
    };
    Output { status, stdout: content(stdout), stderr: content(stderr) }
}

/// Runs a command that must succeed, and returns what it printed, with `\n` for line breaks.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = output_of(command);
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} ended with {}:\n{stdout}{stderr}", output.status);
    stdout.replace("\r\n", "\n")
}

fn content(mut file: File) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    bytes
}
