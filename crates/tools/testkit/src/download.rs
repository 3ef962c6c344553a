//! Downloads and unpacks packages from conda-forge or Debian, once for all tests. Neither needs root.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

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

pub(crate) fn from_debian(packages: &[&str], root: &Path) -> Result<(), String> {
    unpack_from_debian(&[&["download"], packages].concat(), root)
}

/// Unpacks the packages that `apt-get` downloads with these arguments.
pub(crate) fn unpack_from_debian(download: &[&str], root: &Path) -> Result<(), String> {
    clear(root);
    let apt = root.join("apt");
    fs::create_dir_all(apt.join("lists/partial")).unwrap();
    // Use private package lists, since the system's may be stale, absent or read-only.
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

pub(crate) fn clear(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
}

pub(crate) fn run(command: &mut Command) -> Result<(), String> {
    let complaint = match command.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(format!("{}: {complaint}", command.get_program().display()))
}
