//! Fetches the tools that tests need into `target/`, from conda-forge or from Debian's packages. Neither needs root.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::jdk::is_jdk;
use crate::{Jdk, cache_folder};

/// The home of the fetched JDK.
pub(crate) fn jdk(version: u32) -> PathBuf {
    let cache = cache_folder("jdk");
    let packages = ["jre", "jdk"].map(|part| format!("openjdk-{version}-{part}-headless"));
    let root = once(&cache, &version.to_string(), |root| {
        if let Err(conda) = from_conda_forge(&[&format!("openjdk={version}")], root)
            && let Err(debian) = from_debian(&packages.each_ref().map(String::as_str), root)
        {
            panic!("cannot fetch JDK {version}; install one and set JDK{version} to its home\n{conda}\n{debian}");
        }
    });
    let folders = WalkDir::new(&root).max_depth(4).sort_by_file_name().into_iter().flatten();
    let home = folders.map(walkdir::DirEntry::into_path).find(|folder| is_jdk(folder, version));
    home.unwrap_or_else(|| panic!("no JDK {version} under {}; delete {}", root.display(), cache.display()))
}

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

/// The folder into which Debian's `protoc` and Java runtime are unpacked.
pub(crate) fn protobuf() -> PathBuf {
    // The names of protoc's libraries end in the version of their interface.
    let packages = ["protobuf-compiler", "libprotobuf-java", "~n^libprotoc[0-9]", "~n^libprotobuf[0-9]"];
    debian_packages("protobuf", &packages)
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

/// The folder `name` in `cache`. Only the first call has `fetch` fill it; other threads and processes wait for that.
pub(crate) fn once(cache: &Path, name: &str, fetch: impl FnOnce(&Path)) -> PathBuf {
    let lock = File::create(cache.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let (root, finished) = (cache.join(name), cache.join(format!("{name}.done")));
    if !finished.exists() {
        announce(&root);
        fetch(&root);
        File::create(finished).unwrap();
    }
    root
}

#[allow(clippy::print_stderr, reason = "a download is long enough to look like a hang")]
fn announce(root: &Path) {
    eprintln!("fetching {}", root.display());
}

pub(crate) fn from_conda_forge(arguments: &[&str], root: &Path) -> Result<(), String> {
    clear(root);
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    run(micromamba.arg(root).args(arguments))
}

fn from_debian(packages: &[&str], root: &Path) -> Result<(), String> {
    unpack_from_debian(&[&["download"], packages].concat(), root)
}

/// Unpacks the packages that `apt-get` downloads with these arguments.
fn unpack_from_debian(download: &[&str], root: &Path) -> Result<(), String> {
    clear(root);
    let apt = root.join("apt");
    fs::create_dir_all(apt.join("lists/partial")).unwrap();
    // Package lists of our own work where the system's are stale, absent or not ours to update.
    let apt_get = |arguments: &[&str]| {
        let mut command = Command::new("apt-get");
        command.arg(format!("-oDir::State::Lists={}", apt.join("lists").display()));
        // Nothing is installed, so the system's package database is only read.
        command.arg(format!("-oDir::Cache::Archives={}", apt.display())).arg("-oDebug::NoLocking=true");
        run(command.arg(format!("-oDir::Cache={}", apt.display())).args(arguments).current_dir(&apt))
    };
    apt_get(&["update"])?;
    apt_get(download)?;
    for file in fs::read_dir(&apt).unwrap().map(|file| file.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "deb") {
            run(Command::new("dpkg-deb").arg("--extract").arg(file).arg(root))?;
        }
    }
    clear(&apt);
    replace_absolute_links(root);
    Ok(())
}

/// Debian's JDK links to its configuration under `/etc`, which here is under `root`.
fn replace_absolute_links(root: &Path) {
    for link in WalkDir::new(root).into_iter().flatten() {
        let Ok(target) = fs::read_link(link.path()) else { continue };
        if let Ok(relative) = target.strip_prefix("/")
            && root.join(relative).is_file()
        {
            fs::remove_file(link.path()).and_then(|()| fs::copy(root.join(relative), link.path())).unwrap();
        }
    }
}

fn clear(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
}

fn run(command: &mut Command) -> Result<(), String> {
    let complaint = match command.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(format!("{}: {complaint}", command.get_program().display()))
}
