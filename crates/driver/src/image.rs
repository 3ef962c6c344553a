//! Presses a program into a folder that runs with no Java installed.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use jarpress_archive::{Archive, find_jdk, is_jdk_home};
use jarpress_diagnostics::Diagnostic;
use jarpress_image::{Image, Linker, Settings};
use percent_encoding::percent_decode_str;

use crate::input::paths::real_path;
use crate::session::Session;
use crate::{Error, Event, Options, Summary, pipeline};

/// What an image needs beside the [`Options`] of its run.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct ImageOptions {
    /// The launcher's name; by default that of the first input, without its extension.
    pub name: Option<String>,
    /// The modules to link beside those that the program is seen to need.
    pub added_modules: Vec<String>,
    /// The locales and the archive.
    pub settings: Settings,
}

/// Like [`run`](crate::run), but `options.output` is a folder that gets the program, a runtime and a launcher.
pub fn image(
    options: &Options,
    image: &ImageOptions,
    on_event: impl Fn(Event) + Sync,
) -> Result<(Summary, Image), Error> {
    let first = options.inputs.first().ok_or(Error::NoInput)?;
    let name = launcher_name(first, image.name.as_deref())?;
    check_folder(options)?;
    let (jdks, others): (Vec<&PathBuf>, Vec<_>) = options.libraries.iter().partition(|path| is_jdk_home(path));
    let home = jdks.first().map_or_else(find_jdk, |&home| Ok(home.clone()))?;
    let linker = Linker::new(&home, &options.output, &name)?;

    let pressing = Options { output: linker.jar(), unpack: false, ..options.clone() };
    let mut session = Session::new(&pressing, &on_event);
    session.added_modules = &image.added_modules;
    let warning = Diagnostic::warning("these libraries are not part of the image:")
        .with_help("if the program needs one at run time, make it an input");
    session.report_group(warning, &others.iter().map(|path| path.display().to_string()).collect::<Vec<_>>());
    let mut summary = pipeline::run_as_usual(&session)?;
    check_class_path(&linker.jar(), &options.inputs)?;

    let starts = RefCell::new(Vec::new());
    let written = linker.finish(&summary.needs, &image.settings, |stage| {
        starts.borrow_mut().push((stage, Instant::now()));
        on_event(Event::Stage(stage));
    })?;
    let starts = starts.into_inner();
    let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([Instant::now()]);
    summary.timings.extend(starts.iter().zip(ends).map(|(&(stage, start), end)| (stage, end - start)));
    if let Some(failure) = &written.archive_failure {
        session.report(Diagnostic::warning(format!("the image lacks a class-data archive, since {failure}")));
    }
    summary.outputs = vec![options.output.join(&written.launcher)];
    Ok((summary, written))
}

/// A `:` or a `;` would split the JVM's class path.
fn launcher_name(first_input: &Path, given: Option<&str>) -> Result<String, Error> {
    let path = std::path::absolute(first_input).unwrap_or_default();
    let own = if path.is_dir() { path.file_name() } else { path.file_stem() };
    let name = given.or_else(|| own?.to_str()).unwrap_or_default();
    if ["", ".", ".."].contains(&name) || name.contains(|it: char| it.is_control() || r"/\:;".contains(it)) {
        let error = Diagnostic::error(format!("`{name}` cannot be the name of a launcher"));
        return Err(error.with_help("choose a file name with `--name`").into());
    }
    Ok(name.to_owned())
}

/// The run itself checks only the jar that it writes.
fn check_folder(options: &Options) -> Result<(), Error> {
    let folder = real_path(&options.output);
    let separator = if cfg!(windows) { ';' } else { ':' };
    if folder.to_string_lossy().contains(separator) {
        return Err(Diagnostic::error(format!(
            "no JVM can run in {}, since its path has a `{separator}`",
            folder.display()
        ))
        .into());
    }
    let mut read = [&options.inputs, &options.libraries, &options.callers, &options.rule_files].into_iter().flatten();
    match read.find(|other| real_path(other).starts_with(&folder) || folder.starts_with(real_path(other))) {
        Some(other) => Err(Error::Overwrite { output: options.output.clone(), other: other.clone() }),
        None => Ok(()),
    }
}

/// A jar that the manifest finds beside an input would be missing beside the image.
fn check_class_path(jar: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let manifest = Archive::open(jar)?.manifest()?;
    for url in manifest.iter().filter_map(|it| it.get("Class-Path")).flat_map(str::split_whitespace) {
        let path = percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).decode_utf8_lossy();
        let mut places = inputs.iter().filter_map(|input| Some(real_path(input).parent()?.join(&*path)));
        if let Some(found) = places.find(|place| place.is_file()) {
            let error = Diagnostic::error(format!(
                "the manifest's `Class-Path` names {}, which the image would lack",
                found.display()
            ));
            return Err(error.with_help("make it an input").into());
        }
    }
    Ok(())
}
