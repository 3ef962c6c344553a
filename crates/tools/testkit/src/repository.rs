//! Publishes the build plugins and the binary into a folder that Maven and Gradle can use as a repository.

use std::env::consts::{ARCH, OS};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use crate::build_tools::LOCAL_REPOSITORY;
use crate::{cache_folder, download, gradle, integration, maven, stdout_of};

const GROUP: &str = "jarpress";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Builds both plugins, and adds them and `binary` to the repository in `folder`. Returns the published binary.
///
/// The binaries of other platforms stay, so one folder can be filled by a run on each platform.
pub fn publish(folder: &Path, binary: &Path) -> PathBuf {
    let (maven_plugin, gradle_plugin) = thread::scope(|scope| {
        let maven_plugin = scope.spawn(|| build("maven-plugin", maven, &["package"]));
        let gradle_plugin = build("gradle-plugin", gradle, &["jar", &format!("-Pversion={VERSION}")]);
        (maven_plugin.join().unwrap(), gradle_plugin)
    });
    let read = |path: PathBuf| fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));

    let artifact = "jarpress-maven-plugin";
    // This file is missing if the version in the plugin's pom.xml is not that of the workspace.
    add(folder, artifact, ".jar", &read(maven_plugin.join(format!("target/{artifact}-{VERSION}.jar"))));
    add(folder, artifact, ".pom", &read(maven_plugin.join("pom.xml")));

    let artifact = "jarpress-gradle-plugin";
    add(folder, artifact, ".jar", &read(gradle_plugin.join(format!("build/libs/{artifact}-{VERSION}.jar"))));
    add_pom(folder, artifact, "");
    // Gradle looks a plugin's id up as this "marker" artifact, which depends on the real one.
    let dependency = format!("<dependencies><dependency>{}</dependency></dependencies>", coordinates(artifact));
    add_pom(folder, "jarpress.gradle.plugin", &format!("<packaging>pom</packaging>{dependency}"));

    add_pom(folder, "jarpress", "<packaging>pom</packaging>");
    let platform = format!("{}-{}", OS.replace("macos", "osx"), ARCH.replace("aarch64", "aarch_64"));
    let published = add(folder, "jarpress", &format!("-{platform}.exe"), &read(binary.to_owned()));
    fs::set_permissions(&published, fs::metadata(binary).unwrap().permissions()).unwrap();

    // Maven never fetches a release twice, so the builds of our tests would go on using the one published before.
    let _ = fs::remove_dir_all(cache_folder("tools").join(LOCAL_REPOSITORY).join(GROUP));
    published
}

/// Builds a copy of a plugin under `target/`, unless the same sources have been built before. Returns its folder.
fn build(plugin: &str, tool: fn(&Path) -> Command, arguments: &[&str]) -> PathBuf {
    let sources = [plugin, "common"].map(|name| (name, integration(name)));
    let mut hasher = DefaultHasher::new();
    sources.iter().for_each(|(_, files)| (VERSION, &**files).hash(&mut hasher));
    let root = download::once(&cache_folder("plugins"), &format!("{plugin}-{:016x}", hasher.finish()), |root| {
        sources.iter().for_each(|(name, files)| files.write_folder(&root.join(name)));
        stdout_of(tool(&root.join(plugin)).args(arguments));
    });
    root.join(plugin)
}

fn coordinates(artifact: &str) -> String {
    format!("<groupId>{GROUP}</groupId><artifactId>{artifact}</artifactId><version>{VERSION}</version>")
}

fn add_pom(repository: &Path, artifact: &str, rest: &str) {
    let pom = format!("<project><modelVersion>4.0.0</modelVersion>{}{rest}</project>\n", coordinates(artifact));
    add(repository, artifact, ".pom", pom.as_bytes());
}

/// Writes one file of an artifact, with the checksum that Maven asks for.
fn add(repository: &Path, artifact: &str, ending: &str, bytes: &[u8]) -> PathBuf {
    let folder = repository.join(GROUP).join(artifact).join(VERSION);
    let name = format!("{artifact}-{VERSION}{ending}");
    let checksum = sha1_smol::Sha1::from(bytes).digest().to_string();
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join(&name), bytes))
        .and_then(|()| fs::write(folder.join(format!("{name}.sha1")), checksum))
        .unwrap_or_else(|error| panic!("cannot write to {}: {error}", folder.display()));
    folder.join(name)
}
