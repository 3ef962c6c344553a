//! Unpacks the Java agent, which this crate carries as a compiled jar.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use jarpress_reflection::recorded_methods;

use crate::{RecordError, failed_to};

/// The folder in which each JVM leaves a log.
pub(crate) const LOGS: &str = "logs";

/// The jar is checked in, so that neither building nor running jarpress needs `javac`. `cargo xtask agent` makes it
/// from the sources in `agent/`, and a test fails if it is out of date. Its manifest names it as `jarpress-agent.jar`.
const JAR: &[u8] = include_bytes!("../agent/jarpress-agent.jar");

/// The native library that `build.rs` compiled from `agent/jni.rs`.
const JNI_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/jni.library"));

/// Writes the agent into `folder`. Returns the JVM option that loads it, and has it write to [`LOGS`] in `folder`.
pub(crate) fn unpack(folder: &Path) -> Result<OsString, RecordError> {
    let folder = &std::path::absolute(folder).map_err(failed_to("write to", folder))?;
    if folder.to_string_lossy().contains(['=', '"']) {
        return Err(RecordError::TemporaryFolder(folder.into()));
    }
    fs::create_dir_all(folder.join(LOGS)).map_err(failed_to("write to", folder))?;
    let hooks: String =
        recorded_methods().iter().map(|it| format!("{} {} {}\n", it.holder, it.name, it.hook)).collect();
    let jar = folder.join("jarpress-agent.jar");
    let files = [(&jar, JAR), (&folder.join("jni.library"), JNI_LIBRARY), (&folder.join("hooks"), hooks.as_bytes())];
    for (path, bytes) in files {
        // A JVM of an earlier recording may still have the old file mapped.
        jarpress_archive::write_atomically(path, |out| out.write_all(bytes))?;
    }
    Ok(["\"-javaagent:".as_ref(), jar.as_os_str(), "=".as_ref(), folder.as_os_str(), "\"".as_ref()]
        .into_iter()
        .collect())
}

#[cfg(test)]
mod tests {
    use jarpress_testkit::{Files, recording_agent, recording_agent_jar};

    #[test]
    fn the_jar_is_what_its_sources_compile_to() {
        assert!(Files::read_jar(&recording_agent_jar()) == recording_agent(), "run `cargo xtask agent`");
    }
}
