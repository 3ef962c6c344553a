//! Fetches the tools that tests need into `target/`, from conda-forge or from Debian's packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::download::{clear, from_conda_forge, from_debian, once, run, unpack_from_debian};
use crate::{Jdk, cache_folder};

/// The path of Graphviz's `dot`: the one on `PATH`, or else one that is fetched into `target/`.
pub fn graphviz() -> PathBuf {
    if run(Command::new("dot").arg("-V")).is_ok() {
        return PathBuf::from("dot");
    }
    let fetch = |root: &Path| {
        from_conda_forge(&["graphviz"], root)
            .unwrap_or_else(|error| panic!("cannot fetch Graphviz; install it\n{error}"));
    };
    once(&cache_folder("tools"), "graphviz", fetch).join("bin/dot")
}

/// A command that starts Chromium: the one on `PATH`, or else Debian's headless one, which is fetched into `target/`.
pub fn chromium() -> Command {
    if run(Command::new("chromium").arg("--version")).is_ok() {
        return Command::new("chromium");
    }
    let root = once(&cache_folder("tools"), "chromium", |root| {
        // This gets the packages, and those that they need and the machine lacks.
        let download = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"];
        unpack_from_debian(
            &[&download[..], &["chromium-headless-shell", "chromium-common", "fonts-dejavu-core"]].concat(),
            root,
        )
        .unwrap_or_else(|error| panic!("cannot fetch Chromium; install it as `chromium`\n{error}"));
        let fonts = r#"<fontconfig><dir prefix="relative">usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>"#;
        fs::write(root.join("fonts.conf"), fonts).unwrap();
    });
    let folders =
        ["usr/lib", "lib"].into_iter().flat_map(|folder| WalkDir::new(root.join(folder)).max_depth(2)).flatten();
    let libraries = folders.filter(|entry| entry.file_type().is_dir()).map(walkdir::DirEntry::into_path);
    let mut command = Command::new(root.join("usr/lib/chromium/chromium-headless-shell"));
    command
        .env("LD_LIBRARY_PATH", std::env::join_paths(libraries).unwrap())
        .env("FONTCONFIG_FILE", root.join("fonts.conf"));
    command
}

/// The path of the `gradle` that is fetched into `target/`. It comes without a JDK, and so needs `JAVA_HOME`.
pub(crate) fn gradle() -> PathBuf {
    let fetch = |root: &Path| {
        let fetched = from_conda_forge(&["--no-deps", "gradle=9.3.1"], root);
        fetched.unwrap_or_else(|error| panic!("cannot fetch Gradle\n{error}"));
    };
    once(&cache_folder("tools"), "gradle", fetch).join("bin/gradle")
}

/// The path of the `mvn` on `PATH`, or else of one that is fetched into `target/`.
pub(crate) fn maven() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let name = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    let installed = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    let fetch = |root: &Path| {
        from_conda_forge(&["--no-deps", "maven"], root).unwrap_or_else(|error| panic!("cannot fetch Maven\n{error}"));
    };
    installed.unwrap_or_else(|| once(&cache_folder("tools"), "maven", fetch).join("bin/mvn"))
}

/// The folder under `target/`, called `name`, that has these artifacts of Maven Central, without versions in their names.
pub(crate) fn maven_artifacts(name: &str, artifacts: &[String]) -> PathBuf {
    once(&cache_folder("tools"), name, |root| {
        clear(root);
        fs::create_dir_all(root).unwrap();
        for artifact in artifacts {
            let mut copy = Command::new(maven());
            copy.args(["--batch-mode", "dependency:copy", "-Dmdep.stripVersion", "-Dmdep.stripClassifier"]);
            copy.args([format!("-Dartifact={artifact}"), format!("-DoutputDirectory={}", root.display())]);
            run(copy.env("JAVA_HOME", Jdk::get(17).home()).current_dir(root))
                .unwrap_or_else(|error| panic!("cannot fetch {artifact}\n{error}"));
        }
    })
}

/// The folder under `target/`, called `name`, into which these Debian packages are unpacked.
pub fn debian_packages(name: &str, packages: &[&str]) -> PathBuf {
    once(&cache_folder("tools"), name, |root| {
        from_debian(packages, root).unwrap_or_else(|error| panic!("cannot fetch {name}\n{error}"));
    })
}
