//! The class-data archives, from which the JVM maps classes that are already parsed and verified.
//!
//! The runtime gets the JDK's usual archive, which is valid anywhere. The program's own also holds its classes, and the
//! JDK's that it names. Making them runs no code of the program, unless a training run is asked for.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jarpress_archive::Archive;

use crate::error::at;
use crate::{ImageError, Jdk, Needs, Uses, tools};

/// The first JDK whose archives stay valid when they move along with the jars.
pub(crate) const RELOCATES_SINCE: u32 = 20;
/// 1 January 2020. An archive is valid only for jars with the dates that it has recorded, and many ways of copying keep
/// just whole or even seconds.
const DATE: Duration = Duration::from_secs(1_577_836_800);

pub(crate) fn dump_for_runtime(runtime: &Path) -> Result<(), ImageError> {
    tools::run("java -Xshare:dump", tools::command(runtime, "java").arg("-Xshare:dump")).map(drop)
}

/// The classes that a start of the program probably loads: the JDK's own choice, the program's, and the JDK's that those
/// name, directly or through one more class.
pub(crate) fn likely_classes(
    jdk: &Jdk<'_>,
    needs: &Needs,
    runtime: &Path,
    jars: &[PathBuf],
) -> Result<String, ImageError> {
    let (mut named, mut classes) = (Uses::new(jdk), BTreeSet::new());
    for class in &needs.classes {
        jdk.class_file(class).into_iter().for_each(|bytes| named.add_class(class, &bytes));
    }
    classes.extend(named.sorted_names().into_keys().map(str::to_owned));
    for jar in jars {
        let archive = Archive::open(jar)?;
        let names = archive.entries().iter().filter_map(|entry| entry.name().strip_suffix(".class"));
        // The list has a syntax, and `META-INF` and `module-info` are no classes of the class path.
        classes.extend(
            names.filter(|it| !it.contains(|it: char| it.is_whitespace() || "-@#".contains(it))).map(str::to_owned),
        );
    }
    let usual = fs::read_to_string(runtime.join("lib/classlist")).unwrap_or_default();
    Ok(classes.iter().fold(usual, |list, class| list + class + "\n"))
}

/// Runs the program, which writes the classes that it loads to `list`.
pub(crate) fn train(runtime: &Path, jar: &Path, arguments: &[OsString], list: &Path) -> Result<(), ImageError> {
    let mut java = tools::command(runtime, "java");
    java.arg("-Xshare:off").arg(option("-XX:DumpLoadedClassList=", list)).arg("-jar").arg(jar).args(arguments);
    tools::run("the training run", &mut java).map(drop)
}

/// Archives the classes in `list`. The first of `jars` is the one that is started.
pub(crate) fn dump_for_program(
    runtime: &Path,
    jars: &[PathBuf],
    list: &Path,
    archive: &Path,
) -> Result<(), ImageError> {
    jars.iter().try_for_each(|jar| set_date(jar))?;
    let mut java = tools::command(runtime, "java");
    java.args([option("-XX:SharedClassListFile=", list), option("-XX:SharedArchiveFile=", archive)]);
    tools::run("java -Xshare:dump", java.arg("-Xshare:dump").arg("-cp").arg(&jars[0]))?;
    // The launcher compares this date with the jar's.
    set_date(archive)
}

fn set_date(path: &Path) -> Result<(), ImageError> {
    let file = fs::File::options().write(true).open(path).or_else(|_| fs::File::open(path));
    file.and_then(|file| file.set_modified(SystemTime::UNIX_EPOCH + DATE)).map_err(at(path))
}

fn option(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}
