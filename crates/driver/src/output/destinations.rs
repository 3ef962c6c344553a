//! Refuses a run that would overwrite a file that it reads.
//!
//! Paths are compared before the work starts, to fail early. What decides is the identity of the files at the moment
//! of writing, which [`Batch::commit_sparing`](jarpress_archive::Batch::commit_sparing) compares.

use std::path::{Path, PathBuf};

use jarpress_archive::Archive;
use jarpress_rules::{Configuration, Destination};

use crate::input::packaging::Packaging;
use crate::input::paths::real_path;
use crate::{Error, Options};

/// Returns the files and folders that the run reads.
pub(crate) fn check(
    options: &Options,
    rules: &Configuration,
    packaging: &Packaging<'_>,
) -> Result<Vec<PathBuf>, Error> {
    let jars = (rules.jar_groups.iter().flat_map(|group| &group.inputs).chain(&rules.libraries)).map(|it| &*it.path);
    let mut taken: Vec<&Path> = jars.chain(packaging.inputs.iter().map(Archive::path)).collect();
    taken.extend(options.inputs.iter().chain(&options.libraries).chain(&options.callers).map(PathBuf::as_path));
    let mut taken: Vec<(&Path, PathBuf)> = taken.into_iter().map(|path| (path, real_path(path))).collect();
    let overwrite = |output: &Path, other: &Path| Error::Overwrite { output: output.into(), other: other.into() };

    // Loose files may end up anywhere in their folder.
    for folder in packaging.all_targets().filter(|target| target.is_folder).map(|target| &target.place.path) {
        let place = real_path(folder);
        if let Some((other, _)) = taken.iter().find(|(_, other)| place.starts_with(other) || other.starts_with(&place))
        {
            return Err(overwrite(folder, other));
        }
    }

    let renaming = &rules.renaming;
    let dictionaries = [&renaming.member_dictionary, &renaming.class_dictionary, &renaming.package_dictionary];
    // A new mapping may replace the one that `-applymapping` reads.
    let mappings = options.mapping_file.iter().chain(file(&rules.reports.mapping));
    let mappings: Vec<PathBuf> = mappings.map(|path| real_path(path)).collect();
    let applied = renaming.apply_mapping.iter().filter(|path| !mappings.contains(&real_path(path)));
    let texts = rules.files().iter().chain(dictionaries.into_iter().flatten()).chain(applied);
    taken.extend(texts.map(|path| (path.as_path(), real_path(path))));
    let mut read: Vec<PathBuf> = taken.iter().map(|&(path, _)| path.to_owned()).collect();
    // Links may lead out of a folder.
    for folder in packaging.inputs.iter().filter(|input| input.is_folder()) {
        read.extend(folder.entries().iter().map(|entry| folder.path().join(entry.name())));
    }

    let jars = packaging.all_targets().filter(|target| !target.is_folder).map(|target| &target.place.path);
    for output in jars.chain(reports(options, rules)).chain(&options.debugging.dump_dir) {
        let place = real_path(output);
        // A file inside an input folder would be an input of the next run.
        if let Some((other, _)) = taken.iter().find(|(_, other)| place.starts_with(other)) {
            return Err(overwrite(output, other));
        }
        // A device takes any number of outputs.
        if place.is_file() || !place.exists() {
            taken.push((output, place));
        }
    }
    Ok(read)
}

fn file(destination: &Option<Destination>) -> Option<&PathBuf> {
    match destination {
        Some(Destination::File(path)) => Some(path),
        _ => None,
    }
}

/// The files that are written beside the jars.
fn reports<'a>(options: &'a Options, rules: &'a Configuration) -> impl Iterator<Item = &'a PathBuf> {
    let reports = &rules.reports;
    let mapping = file(&reports.mapping).filter(|&path| Some(path) != options.mapping_file.as_ref());
    let others = [&reports.seeds, &reports.usage, &reports.configuration].into_iter().filter_map(file);
    let others = others.filter(|&path| Some(path) != options.configuration_file.as_ref());
    let by_option =
        [&options.remarks_file, &options.mapping_file, &options.configuration_file, &options.rule_inputs_file];
    by_option.into_iter().flatten().chain(&options.report_file).chain(mapping).chain(others)
}
