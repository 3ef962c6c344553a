//! The parts of jarpress that are written in Java, ready for use.

use std::path::{Path, PathBuf};

use crate::{Files, Jdk, workspace_root};

const AGENT: &str = "crates/5-analysis/record/agent";

/// The content of the launcher jar. It runs on Java 8, as the oldest builds that call ProGuard do.
pub fn launcher() -> Files {
    compile(&workspace_root().join("integrations/launcher"), &["--release", "8"]).with_main_class("proguard.ProGuard")
}

/// The content of the jar that `jarpress record` hands to a JVM, compiled from its sources.
pub fn recording_agent() -> Files {
    // Concatenation by `invokedynamic` would use reflection, from inside one of the agent's hooks.
    compile(&workspace_root().join(AGENT), &["--release", "17", "-XDstringConcat=inline"])
}

/// Where the compiled [`recording_agent`] is checked in.
pub fn recording_agent_jar() -> PathBuf {
    workspace_root().join(AGENT).join("jarpress-agent.jar")
}

/// The files of a folder in `integrations/`, without what a run of Maven or Gradle has left there.
pub fn integration(name: &str) -> Files {
    let mut files = Files::read_folder(&workspace_root().join("integrations").join(name));
    files.retain(|name, _| !["build/", ".gradle/", "target/"].iter().any(|output| name.starts_with(output)));
    files
}

/// The classes of the Java sources in `folder`, and the manifest if the folder has one.
fn compile(folder: &Path, options: &[&str]) -> Files {
    let files = Files::read_folder(folder);
    let sources = files.iter().filter(|(name, _)| name.ends_with(".java") || name.ends_with(".MF"));
    let sources: Vec<_> = sources.map(|(name, text)| (name.as_str(), str::from_utf8(text).unwrap())).collect();
    Jdk::get(17).compile_with(options, &sources)
}
