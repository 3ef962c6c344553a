//! Runs the `jarpress` command as a user does, and its outputs on a real JVM.

mod bisecting;
mod boundaries;
mod callers;
#[cfg(unix)]
mod completions;
mod compression;
mod cuts;
mod dates;
mod debugging;
mod duplicates;
mod explanations;
mod failures;
mod images;
#[cfg(unix)]
mod interruptions;
mod kotlin;
mod launcher;
mod libraries;
mod library_mappings;
mod limits;
mod manifests;
mod messages;
mod modules;
mod mutations;
mod native_image;
mod nesting;
mod outputs;
mod packaging;
mod peers;
mod protobuf;
mod recording;
#[cfg(unix)]
mod recording_on_unix;
mod reflection;
mod relocation;
mod renaming;
mod report;
mod resources;
mod sealing;
mod streams;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use jarpress_testkit::{Files, Jdk, TempDir, output_of};

const HELLO: &str = r#"
    class Main {
        public static void main(String[] args) { System.out.print(Used.text()); }
        static void unused() { new Unused(); }
    }
    class Used { static String text() { return "hi"; } }
    class Unused {}
"#;

fn hello() -> Files {
    Jdk::get(17).compile(&[("Main.java", HELLO)]).with_main_class("Main")
}

/// A folder to run commands in.
struct Project(TempDir);

impl Project {
    /// `files` become `app.jar`.
    fn new(files: &Files) -> Self {
        Self(TempDir::new().unwrap()).with("app.jar", files.to_jar())
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        Files::default().with(name, content).write_folder(self.0.path());
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jarpress"));
        command.args(line.split_whitespace()).current_dir(&self.0).env("JAVA_HOME", Jdk::get(17).home());
        command.env_remove("RUST_LOG").env("NO_COLOR", "1");
        command
    }

    /// Runs a command that must succeed, and returns its messages.
    #[track_caller]
    fn press(&self, line: &str) -> String {
        messages_of(&mut self.command(line), 0)
    }

    /// The entries of `out.jar`.
    fn output(&self) -> Files {
        Files::read_jar(&self.path("out.jar"))
    }

    /// What `out.jar` prints.
    #[track_caller]
    fn run_output(&self) -> String {
        Jdk::get(17).run_jar(&self.path("out.jar"))
    }
}

#[track_caller]
fn messages_of(command: &mut Command, status: i32) -> String {
    let output = output_of(command);
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(status), &b""[..]), "{messages}");
    messages
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

fn names(files: &Files) -> Vec<&str> {
    files.keys().map(String::as_str).collect()
}

/// Whether the name or the content of any file has this text.
fn has_text(files: &Files, text: &str) -> bool {
    files.iter().any(|(name, bytes)| name.contains(text) || bytes.windows(text.len()).any(|it| it == text.as_bytes()))
}

/// The files whose names start with `prefix`.
fn part(files: &Files, prefix: &str) -> Files {
    let matching = files.iter().filter(|(name, _)| name.starts_with(prefix));
    matching.fold(Files::default(), |part, (name, bytes)| part.with(name, bytes))
}
