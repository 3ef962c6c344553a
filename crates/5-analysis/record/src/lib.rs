//! Turns what a running JVM program does by reflection into keep rules.
//!
//! [`record`] runs a command, and hands a Java agent to every JVM that the command starts. The agent hooks the JDK's
//! entry points to reflection and the look-ups of JNI, and logs a rule for each use. If something else starts the JVMs,
//! as a build tool does, call [`start`] before they run and [`finish`] afterwards.
//!
//! ```
//! # use jarpress_testkit::{Jdk, TempDir};
//! # let (jdk, folder) = (Jdk::get(17), TempDir::new()?);
//! # let (app_jar, rules) = (folder.path().join("app.jar"), folder.path().join("app.pro"));
//! # let source = "public class Main {
//! #     public static void main(String[] args) throws Exception { Class.forName(args[0]); }
//! # } class Plugin {}";
//! # jdk.compile(&[("Main.java", source)]).with_main_class("Main").write_jar(&app_jar);
//! let mut command = jdk.java();
//! command.arg("-jar").arg(app_jar).arg("Plugin");
//! let (status, recording) = jarpress_record::record(&mut command, &rules)?;
//! assert!(status.success() && recording.jvms == 1);
//! assert!(std::fs::read_to_string(rules)?.contains("-keep class Plugin\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
mod rule_file;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

use jarpress_archive::{ArchiveError, write_atomically};

use crate::rule_file::RuleFile;

const JVM_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

/// The result of a recording.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recording {
    /// The number of JVMs that ran the agent.
    pub jvms: usize,
    /// The number of rules that the file did not have before.
    pub new_rules: usize,
    /// What the agent saw but could not record.
    pub failures: BTreeSet<String>,
}

/// Why nothing was recorded. The rule file is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields are")]
pub enum RecordError {
    /// A file cannot be read or created, or a program cannot be started.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    /// A file cannot be written.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// The path of the agent's folder cannot be quoted in `JAVA_TOOL_OPTIONS`.
    #[error("a JVM cannot load an agent from {}, since the path has `=` or `\"`; for a temporary folder, set TMPDIR, or TMP on Windows", .0.display())]
    TemporaryFolder(PathBuf),
}

fn failed_to(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> RecordError {
    move |cause| RecordError::Io { action, path: path.into(), cause }
}

/// Runs `command`, and adds rules for what its JVMs did to the file `rules`, even if the command fails.
pub fn record(command: &mut Command, rules: &Path) -> Result<(ExitStatus, Recording), RecordError> {
    // The command may run for long, so check first that the rule file can be used.
    RuleFile::read(rules)?;
    let parent = rules.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(parent).map_err(failed_to("write", rules))?;

    let folder = tempfile::tempdir().map_err(failed_to("write to", env::temp_dir()))?;
    let mut options = start(folder.path())?;
    let own_options = command.get_envs().find(|(name, _)| *name == JVM_OPTIONS).map(|(_, value)| value.map(Into::into));
    if let Some(others) = own_options.unwrap_or_else(|| env::var_os(JVM_OPTIONS)) {
        options.extend([" ".as_ref(), others.as_os_str()]);
    }
    let status = command.env(JVM_OPTIONS, options).status().map_err(failed_to("run", command.get_program()))?;
    Ok((status, finish(folder.path(), rules)?))
}

/// Writes the agent into `folder`, and returns the value for `JAVA_TOOL_OPTIONS` that makes a JVM log there.
pub fn start(folder: &Path) -> Result<OsString, RecordError> {
    agent::unpack(folder)
}

/// Adds rules for all that JVMs have logged in `folder` to the file `rules`. [`start`] must have prepared the folder.
pub fn finish(folder: &Path, rules: &Path) -> Result<Recording, RecordError> {
    let logs = folder.join(agent::LOGS);
    let mut file = RuleFile::read(rules)?;
    let mut recording = Recording { jvms: 0, new_rules: 0, failures: BTreeSet::new() };
    for log in fs::read_dir(&logs).map_err(failed_to("read", &logs))? {
        let text = log.and_then(|log| fs::read_to_string(log.path())).map_err(failed_to("read", &logs))?;
        recording.jvms += 1;
        // A JVM that still runs may be in the middle of a line.
        for (heading, rule) in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')?.split_once('\t')) {
            if heading.is_empty() {
                recording.failures.insert(rule.to_owned());
            } else {
                recording.new_rules += usize::from(file.add(heading, rule));
            }
        }
    }
    write_atomically(rules, |out| write!(out, "{file}"))?;
    Ok(recording)
}
