//! What is in `integrations/`, ready for use.

use crate::{Files, Jdk, workspace_root};

/// The content of the launcher jar. It runs on Java 8, as the oldest builds that call ProGuard do.
pub fn launcher() -> Files {
    let sources = Files::read_folder(&workspace_root().join("integrations/launcher"));
    let sources: Vec<_> = sources.iter().map(|(name, text)| (name.as_str(), str::from_utf8(text).unwrap())).collect();
    Jdk::get(17).compile_with(&["--release", "8"], &sources).with_main_class("proguard.ProGuard")
}

/// The Gradle build of the plugin, without what a run of Gradle has left in it.
pub fn gradle_plugin() -> Files {
    let mut files = Files::read_folder(&workspace_root().join("integrations/gradle-plugin"));
    files.retain(|name, _| !name.starts_with("build/") && !name.starts_with(".gradle/"));
    files
}
