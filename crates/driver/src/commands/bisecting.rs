//! Builds and tests the candidates of `jarpress bisect`.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use jarpress_classfile::{ClassFile, Flags};
use jarpress_diagnostics::Diagnostic;

use crate::input::packaging::Packaging;
use crate::input::{classes, rule_files};
use crate::session::Session;
use crate::{Debugging, Error, Event, Options, pipeline};

const PLACEHOLDER: &str = "{}";

/// Finds the rules that the run of `options` lacks for the shell command `test` to pass, as [`Event::Output`].
pub fn bisect(options: &Options, test: &str, on_event: impl Fn(Event) + Sync) -> Result<(), Error> {
    if !test.contains(PLACEHOLDER) {
        return Err(Diagnostic::error("the test does not use the candidate jar").with_help("write `{}` for it").into());
    }
    let session = Session::new(options, &on_event);
    let mut classes = BTreeMap::new();
    for file in classes::class_files(&Packaging::open(&session, &rule_files::read(options)?)?)? {
        classes.entry(file.ty.internal_name()).or_insert(file);
    }
    let classes: Vec<ClassFile> = classes.into_values().filter(|file| !file.flags.contains(Flags::MODULE)).collect();

    let folder = tempfile::tempdir().map_err(|cause| Error::Dump { path: std::env::temp_dir(), cause })?;
    let rule_file = folder.path().join("candidate.pro");
    let outputs = folder.path().join("candidate");
    let (mut candidate, tested) = candidate_run(options, &outputs)?;
    candidate.rule_files.push(rule_file.clone());
    candidate.mapping_file = options.mapping_file.as_ref().map(|_| folder.path().join("candidate.map"));
    let command = test.replace(PLACEHOLDER, &shell_word(&tested));
    let mut tries = 0;
    let found = jarpress_bisect::bisect(&classes, |rules| {
        std::fs::write(&rule_file, rules).map_err(|cause| Error::Dump { path: rule_file.clone(), cause })?;
        empty_folder(&outputs).map_err(|cause| Error::Dump { path: outputs.clone(), cause })?;
        let passes = match pipeline::run_trial(&candidate) {
            // The missing rule may be the one that names the entry point.
            Err(Error::NothingKept) => false,
            outcome => outcome.and_then(|_| succeeds(&command))?,
        };
        tries += 1;
        let (count, verdict) = (rules.lines().count(), if passes { "passes" } else { "fails" });
        session.report(Diagnostic::note(format!("try {tries}: the test {verdict}; added rules: {count}")));
        Ok::<_, Error>(passes)
    })?;

    let hopeless = Diagnostic::error("the test fails even if every class is kept as it is");
    let rules = found.ok_or_else(|| hopeless.with_help("check that it passes on the input"))?;
    if rules.is_empty() {
        session.report(Diagnostic::note("the test passes without another rule"));
    }
    rules.into_iter().for_each(|rule| session.output(rule + "\n"));
    Ok(())
}

/// The same run with its outputs moved into `folder` and its reports turned off, and the path that `{}` stands for.
/// That is the output if there is only one, and otherwise `folder`, where each output has its usual name.
fn candidate_run(options: &Options, folder: &Path) -> Result<(Options, PathBuf), Error> {
    let mut candidate = Options {
        rules: rule_files::read(options)?,
        rule_files: Vec::new(),
        configuration_file: None,
        rule_inputs_file: None,
        remarks_file: None,
        report_file: None,
        debugging: Debugging { trace: None, dump_dir: None, ..options.debugging.clone() },
        ..options.clone()
    };
    let mut outjars: Vec<_> = candidate.rules.jar_groups.iter_mut().flat_map(|group| &mut group.outputs).collect();
    if options.inputs.is_empty() && options.output.as_os_str().is_empty() && !outjars.is_empty() {
        outjars.iter_mut().for_each(|output| output.path = folder.join(output.path.file_name().unwrap_or_default()));
        let tested = if let [only] = &outjars[..] { only.path.clone() } else { folder.to_owned() };
        return Ok((candidate, tested));
    }
    let is_folder = options.output.is_dir() || options.output.to_string_lossy().ends_with(path::is_separator);
    // A servlet container knows a war by its extension.
    let is_war = matches!(&options.inputs[..], [only] if only.extension().is_some_and(|it| it == "war"));
    let name = options.output.file_name().unwrap_or(if is_war { "candidate.war" } else { "candidate.jar" }.as_ref());
    let tested = if is_folder { folder.to_owned() } else { folder.join(name) };
    Ok((Options { output: tested.clone(), ..candidate }, tested))
}

/// An output folder would otherwise keep the classes of an earlier candidate.
fn empty_folder(folder: &Path) -> std::io::Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    std::fs::create_dir(folder)
}

fn succeeds(command: &str) -> Result<bool, Error> {
    let mut shell = shell(command);
    let status = shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    let program = shell.get_program().display();
    Ok(status.map_err(|cause| Diagnostic::error(format!("cannot run `{program}`: {cause}")))?.success())
}

#[cfg(not(windows))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    shell
}

/// `cmd` does not read the quoting that `arg` writes. With `/S`, it takes all between the outer quotes as it is.
#[cfg(windows)]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/D /S /C \"{command}\""));
    shell
}

/// A plain path stays bare, so that it also works inside the user's own quotes.
fn shell_word(path: &Path) -> String {
    let path = path.display().to_string();
    let plain_signs = if cfg!(windows) { r"\:~._-" } else { "/._-" };
    if path.chars().all(|c| c.is_alphanumeric() || plain_signs.contains(c)) {
        path
    } else if cfg!(windows) {
        format!("\"{path}\"")
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}
