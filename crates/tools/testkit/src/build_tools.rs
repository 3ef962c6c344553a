//! Maven and Gradle, set up to start quickly and to keep what they download under `target/`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Jdk, cache_folder, download, fetch, stdout_of};

/// A build ends too soon to gain from the optimizing compiler or a parallel collector.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
/// The folder under `target/tools` that is Maven's local repository.
pub(crate) const LOCAL_REPOSITORY: &str = "maven-local";

/// A command that runs Maven in `project`, on JDK 17.
pub fn maven(project: &Path) -> Command {
    let mut command = Command::new(fetch::maven());
    command.current_dir(project).env("JAVA_HOME", Jdk::get(17).home()).env("MAVEN_OPTS", QUICK_START);
    command.args(["--batch-mode", "--no-transfer-progress"]);
    command.arg(format!("-Dmaven.repo.local={}", cache_folder("tools").join(LOCAL_REPOSITORY).display()));
    command
}

/// A command that runs Gradle in `project`, on JDK 17. The daemon serves later builds too, and ends when it has been
/// idle for half a minute.
pub fn gradle(project: &Path) -> Command {
    let mut command = Command::new(fetch::gradle());
    command.current_dir(project).env("JAVA_HOME", Jdk::get(17).home()).env("JAVA_OPTS", QUICK_START);
    command.env("GRADLE_USER_HOME", cache_folder("gradle-home"));
    command.args(["--console=plain", "-Dorg.gradle.daemon.idletimeout=30000"]);
    command.arg(format!("-Dorg.gradle.jvmargs=-Xmx1g {QUICK_START}"));
    command
}

/// A class path with an artifact of Maven Central and all that it needs at run time.
pub fn maven_class_path(group: &str, artifact: &str, version: &str) -> OsString {
    let root = download::once(&cache_folder("tools"), &format!("{artifact}-{version}"), |root| {
        let dependency =
            format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>");
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion>\
             <groupId>local</groupId><artifactId>fetch</artifactId><version>1</version>\
             <dependencies><dependency>{dependency}</dependency></dependencies></project>"
        );
        fs::create_dir_all(root).and_then(|()| fs::write(root.join("pom.xml"), pom)).unwrap();
        let copy = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";
        stdout_of(maven(root).args([copy, "-DincludeScope=runtime", "-DoutputDirectory=lib"]));
    });
    root.join("lib").join("*").into()
}
