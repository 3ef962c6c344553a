//! Signals, and files that change during a run. A pipe that nobody serves holds the run at a known point.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, hello};

fn make_pipe(project: &Project, name: &str) {
    stdout_of(Command::new("mkfifo").arg(project.path(name)));
}

/// A project whose run stops between its two outputs.
fn with_blocked_output() -> Project {
    let other = Files::default().with("data", "").to_jar();
    let project = Project::new(&hello()).with("other.jar", other).with("out/app.jar", "an earlier output");
    make_pipe(&project, "out/other.jar");
    project
}

/// Returns once a temporary file exists. The run inherits `disposition` for `signal`, whatever the tests did.
#[allow(unsafe_code)]
fn start_writing(project: &Project, signal: i32, disposition: libc::sighandler_t) -> Child {
    let mut command = project.command("app.jar other.jar -o out --mapping new/map");
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, disposition);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            Ok(())
        });
    }
    let mut run = command.stderr(Stdio::null()).spawn().unwrap();
    while fs::read_dir(project.path("out")).unwrap().count() < 3 {
        assert_eq!(run.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    stdout_of(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", run.id())));
    run
}

#[test]
fn a_signal_leaves_the_old_output_and_nothing_else() {
    let project = with_blocked_output();
    let before = Files::read_folder(&project.path(""));
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXCPU, libc::SIGUSR1] {
        assert_eq!(start_writing(&project, signal, libc::SIG_DFL).wait().unwrap().signal(), Some(signal));
        assert_eq!(Files::read_folder(&project.path("")), before);
        assert!(!project.path("new").exists());
    }
}

#[test]
fn a_run_under_nohup_goes_on() {
    let project = with_blocked_output();
    let mut run = start_writing(&project, libc::SIGHUP, libc::SIG_IGN);
    let mut reader = Command::new("cat").arg(project.path("out/other.jar")).stdout(Stdio::null()).spawn().unwrap();
    let status = run.wait().unwrap();
    reader.kill().and_then(|()| reader.wait()).unwrap();
    assert!(status.success());
}

/// Empties `victim` once the inputs and libraries are open, and before a library class is needed.
fn press_while_emptying(project: &Project, victim: &str) -> (Option<i32>, String) {
    fs::write(project.path("app.pro"), "-obfuscationdictionary words").unwrap();
    make_pipe(project, "words");
    let mut command = project.command("app.jar -o out.jar --lib lib.jar --rules app.pro --rename");
    let run = command.stderr(Stdio::piped()).spawn().unwrap();
    let dictionary = fs::File::create(project.path("words")).unwrap();
    fs::write(project.path(victim), "").unwrap();
    drop(dictionary);
    let output = run.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn with_library() -> Project {
    let source = r#"class Main { public static void main(String[] args) { System.out.print(Used.text()); } }
        class Used { static String text() { return "hi"; } }"#;
    let mut files = Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main");
    let library = Files::default().with("Used.class", files.remove("Used.class").unwrap());
    Project::new(&files.with("data", "text ".repeat(100))).with("lib.jar", library.to_jar())
}

#[test]
fn an_input_that_is_cut_short_has_been_read_already() {
    let project = with_library();
    assert_eq!(press_while_emptying(&project, "app.jar").0, Some(0));
    assert_eq!(project.run_class_path(&["out.jar", "lib.jar"], "Main"), "hi");
    assert_eq!(project.output()["data"], "text ".repeat(100).as_bytes());
}

#[test]
fn a_library_that_is_cut_short_is_an_error() {
    let project = with_library();
    let (status, messages) = press_while_emptying(&project, "lib.jar");
    assert_contains(&messages, "a library or the JDK was cut short");
    assert_eq!((status, project.path("out.jar").exists()), (Some(1), false));
}
