//! What is shipped beside the classes: the resources that stay, and the modules of the JDK that the output needs.

use jarpress_archive::{JarEntry, Resource};
use jarpress_diagnostics::{Outcome, Remark};
use jarpress_image::{ImageError, Jdk, Needs, Uses};
use jarpress_native::{Binary, Platform};
use jarpress_program::Program;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::input::contents::Contents;
use crate::output::unread::{PASS, Readers};
use crate::session::Session;
use crate::{Error, Summary};

/// Removes the resources that the options ask for, and puts that and the needed modules into the summary. `classes`
/// has an entry for each of the program's.
pub(crate) fn select(
    session: &Session<'_>,
    program: &Program,
    classes: &[JarEntry<'_>],
    contents: &mut Contents<'_>,
    summary: &mut Summary,
) -> Result<(), Error> {
    if !session.options.platforms.is_empty() {
        let binaries = session.stage("select resources", || binaries(contents))?;
        summary.removed_libraries = remove(session, contents, judge_libraries(&session.options.platforms, &binaries));
    }
    summary.needs = session.stage("find modules", || needs(session, program, classes, contents))?;
    summary.modules = summary.needs.modules().map(str::to_owned).collect();
    if session.options.prune_resources {
        let verdicts = session.stage("select resources", || {
            let readers = Readers::new(session, program, contents, &summary.needs);
            files(contents).map(|(bundle, it)| (bundle, readers.judge(it.name()))).collect()
        });
        summary.removed_resources = remove(session, contents, verdicts);
    }
    Ok(())
}

/// Each resource but the directories, with its bundle.
fn files<'c, 'a>(contents: &'c Contents<'a>) -> impl Iterator<Item = (usize, &'c Resource<'a>)> {
    let all = contents.resources.iter().enumerate().flat_map(|(bundle, it)| it.iter().map(move |it| (bundle, it)));
    all.filter(|(_, resource)| !resource.name().ends_with('/'))
}

/// Takes a remark on some resources of each bundle, and removes those whose remark is applied. Returns how many.
fn remove(session: &Session<'_>, contents: &mut Contents<'_>, verdicts: Vec<(usize, Remark)>) -> u64 {
    let applied = verdicts.iter().filter(|(_, remark)| remark.outcome == Outcome::Applied);
    let gone: FxHashSet<(usize, &str)> = applied.map(|(bundle, remark)| (*bundle, &*remark.subject)).collect();
    for (bundle, resources) in contents.resources.iter_mut().enumerate() {
        resources.retain(|name| !gone.contains(&(bundle, name)));
    }
    verdicts.iter().for_each(|(_, remark)| session.remarks.emit(|| remark.clone()));
    gone.len() as u64
}

fn binaries<'a>(contents: &Contents<'a>) -> Result<Vec<(usize, &'a str, Binary)>, Error> {
    let parse =
        |(bundle, it): (usize, &Resource<'a>)| Ok(Binary::parse(&it.read()?).map(|found| (bundle, it.name(), found)));
    let parsed: Vec<Result<_, Error>> = files(contents).collect::<Vec<_>>().into_par_iter().map(parse).collect();
    parsed.into_iter().filter_map(Result::transpose).collect()
}

/// Executables stay, and so do the libraries that they may load.
fn judge_libraries(platforms: &[Platform], binaries: &[(usize, &str, Binary)]) -> Vec<(usize, Remark)> {
    let mut wanted = platforms.to_vec();
    for process in binaries.iter().flat_map(|(.., binary)| platforms.iter().flat_map(|&it| binary.processes_on(it))) {
        wanted.extend((!wanted.contains(&process)).then_some(process));
    }
    let judge = |name: &str, binary: &Binary| {
        if !binary.is_library() {
            Remark::refused(
                PASS,
                name,
                "EXECUTABLE",
                format!("Cannot remove {name} since it is an executable, for {binary}."),
            )
        } else if wanted.iter().any(|&platform| binary.may_run_on(platform)) {
            Remark::refused(
                PASS,
                name,
                "FITS_PLATFORM",
                format!("Cannot remove {name} since it is a library for {binary}."),
            )
        } else {
            Remark::applied(PASS, name, "OTHER_PLATFORM", format!("Removed {name} since it is a library for {binary}."))
        }
    };
    binaries.iter().map(|(bundle, name, binary)| (*bundle, judge(name, binary))).collect()
}

fn needs(
    session: &Session<'_>,
    program: &Program,
    classes: &[JarEntry<'_>],
    contents: &Contents<'_>,
) -> Result<Needs, Error> {
    let jdk = Jdk::read(program.class_path())?;
    let none = || Uses::new(&jdk);
    let of_classes = program.classes().par_iter().zip(classes).fold(none, |mut uses, (&class, entry)| {
        uses.add_class(&program.subject(class), &entry.unpack());
        uses
    });
    let resources: Vec<_> = files(contents).filter(|_| !session.options.classes_only).collect();
    let of_resources = resources.par_iter().fold(none, |mut uses, (_, resource)| {
        // A damaged resource is reported where it is copied.
        let (name, bytes) = (resource.name(), resource.read().unwrap_or_default());
        uses.add_resource(name, &bytes);
        if (name.ends_with(".jar") || bytes.starts_with(b"PK\x03\x04"))
            && let Ok(jar) = resource.archive().open_entry(name)
        {
            uses.add_jar(name, &jar);
        }
        uses
    });
    let uses = of_classes.chain(of_resources).reduce(none, Uses::merge);

    let mut added = session.added_modules.to_vec();
    if let Some(unknown) = added.iter().find(|module| !jdk.has_module(module)) {
        return Err(ImageError::UnknownModule(unknown.clone()).into());
    }
    // The `java` command itself acts on these attributes.
    for (attribute, module) in [("Launcher-Agent-Class", "java.instrument"), ("SplashScreen-Image", "java.desktop")] {
        added.extend(contents.outer_manifests().any(|it| it.get(attribute).is_some()).then(|| module.to_owned()));
    }
    Ok(Needs::with_modules(&uses, &added))
}
