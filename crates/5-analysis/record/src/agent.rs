//! Builds the agent's jar from the sources that this crate carries.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use jarpress_archive::{Archive, JarEntry, write_jar};
use jarpress_reflection::recorded_methods;

use crate::{JVM_OPTIONS, RecordError, failed_to};

/// The folder in which each JVM leaves a log.
pub(crate) const LOGS: &str = "logs";

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../agent/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "Agent.java",
    "ClassBytes.java",
    "Hook.java",
    "Hooks.java",
    "Jni.java",
    "Links.java",
    "Log.java",
    "Patcher.java",
    "Program.java",
    "Scans.java",
    "Syntax.java"
];

/// What `build.rs` made of `agent/jni.rs`.
const JNI_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/jni.library"));

/// The JDK's own classes call the hooks, so those must be on the boot class path.
const MANIFEST: &str = "Manifest-Version: 1.0\nPremain-Class: jarpress.agent.Agent\n\
                        Boot-Class-Path: jarpress-agent.jar\nCan-Retransform-Classes: true\n";

/// Builds the agent in `folder`. Returns the JVM option that loads it, and has it write to [`LOGS`] in `folder`.
pub(crate) fn build(jdk: &Path, folder: &Path) -> Result<OsString, RecordError> {
    if folder.to_string_lossy().contains(['=', '"']) {
        return Err(RecordError::TemporaryFolder(folder.into()));
    }
    fs::create_dir(folder.join(LOGS)).map_err(failed_to("write to", folder))?;
    fs::write(folder.join("jni.library"), JNI_LIBRARY).map_err(failed_to("write to", folder))?;
    let hooks: String =
        recorded_methods().iter().map(|it| format!("{} {} {}\n", it.holder, it.name, it.hook)).collect();
    fs::write(folder.join("hooks"), hooks).map_err(failed_to("write to", folder))?;
    let mut javac = Command::new(jdk.join("bin/javac"));
    // Concatenation by `invokedynamic` would use reflection, from inside a hook.
    javac.args(["--release", "17", "-XDstringConcat=inline", "-proc:none", "-J-XX:TieredStopAtLevel=1"]);
    javac.args(["-d", "classes"]).current_dir(folder).env_remove(JVM_OPTIONS).stdin(Stdio::null());
    for (name, source) in SOURCES {
        fs::write(folder.join(name), source).map_err(failed_to("write to", folder))?;
        javac.arg(name);
    }
    let output = javac.output().map_err(failed_to("run", javac.get_program()))?;
    if !output.status.success() {
        return Err(RecordError::Javac(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }

    let classes = Archive::open(&folder.join("classes"))?;
    let mut entries = vec![JarEntry::store("META-INF/MANIFEST.MF", MANIFEST.as_bytes())];
    for class in classes.entries().iter().filter(|entry| !entry.is_directory()) {
        entries.push(JarEntry::copy(&classes, class)?);
    }
    let jar = folder.join("jarpress-agent.jar");
    write_jar(&jar, &[], &entries)?;
    Ok(["\"-javaagent:".as_ref(), jar.as_os_str(), "=".as_ref(), folder.as_os_str(), "\"".as_ref()]
        .into_iter()
        .collect())
}
