//! Turns what a running JVM program does by reflection into keep rules.
//!
//! [`record`] compiles the Java agent in `agent/`, whose source is part of this crate, and hands it to every JVM that a
//! command starts. The agent hooks the JDK's entry points to reflection and the look-ups of JNI, and logs a rule for each use.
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
//! let recording = jarpress_record::record(jdk.home(), &mut command, &rules)?;
//! assert!(recording.status.success());
//! assert!(std::fs::read_to_string(rules)?.contains("-keep class Plugin\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
mod rule_file;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

use jarpress_archive::{ArchiveError, write_atomically};

use crate::rule_file::RuleFile;

const JVM_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

/// What came of a recording.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recording {
    /// How the command ended. The rules are written even if it failed.
    pub status: ExitStatus,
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
    /// `javac` refuses the agent.
    #[error("cannot compile the recording agent, which needs JDK 17 or later: {0}")]
    Javac(String),
    /// The JVM's options have no way to spell the folder for temporary files.
    #[error("a JVM cannot load an agent from {}: set TMPDIR, or TMP on Windows, to a folder without `=` or `\"` in its name", .0.display())]
    TemporaryFolder(PathBuf),
}

fn failed_to(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> RecordError {
    move |cause| RecordError::Io { action, path: path.into(), cause }
}

/// Runs `command`, and adds rules for what its JVMs did to the file `rules`. The agent is compiled by the JDK at `jdk`.
pub fn record(jdk: &Path, command: &mut Command, rules: &Path) -> Result<Recording, RecordError> {
    // A run may be long, so a file that is of no use is refused before it.
    RuleFile::read(rules)?;
    let parent = rules.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(parent).map_err(failed_to("write", rules))?;

    let folder = tempfile::tempdir().map_err(failed_to("write to", env::temp_dir()))?;
    let logs = folder.path().join(agent::LOGS);
    let mut options = agent::build(jdk, folder.path())?;
    let own_options = command.get_envs().find(|(name, _)| *name == JVM_OPTIONS).map(|(_, value)| value.map(Into::into));
    if let Some(others) = own_options.unwrap_or_else(|| env::var_os(JVM_OPTIONS)) {
        options.extend([" ".as_ref(), others.as_os_str()]);
    }
    let status = command.env(JVM_OPTIONS, options).status().map_err(failed_to("run", command.get_program()))?;

    let mut file = RuleFile::read(rules)?;
    let mut recording = Recording { status, jvms: 0, new_rules: 0, failures: BTreeSet::new() };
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
