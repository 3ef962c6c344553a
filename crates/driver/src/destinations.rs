//! Refuses a run that would overwrite a file that it reads.

use std::path::{self, Path, PathBuf};

use crate::{Error, Options};

/// `reports` are the files that the rules ask for.
pub(crate) fn check(options: &Options, reports: &[&PathBuf]) -> Result<(), Error> {
    let mut taken: Vec<_> = [&options.inputs, &options.rule_files, &options.libraries].into_iter().flatten().collect();
    let reports = reports.iter().copied().filter(|&report| Some(report) != options.mapping_file.as_ref());
    for output in [&options.output].into_iter().chain(&options.remarks_file).chain(&options.mapping_file).chain(reports)
    {
        let place = real_path(output);
        // A file inside an input folder would be an input of the next run.
        if let Some(other) = taken.iter().find(|other| place.starts_with(real_path(other))) {
            return Err(Error::Overwrite { output: output.clone(), other: other.to_path_buf() });
        }
        taken.push(output);
    }
    if let Some(output) = &options.debugging.dump_dir
        && let Some(other) = taken.iter().find(|other| real_path(output).starts_with(real_path(other)))
    {
        return Err(Error::Overwrite { output: output.clone(), other: other.to_path_buf() });
    }
    Ok(())
}

/// `path` with the links resolved in that part of it which exists.
fn real_path(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |existing: &Path| Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?));
    path.ancestors().find_map(resolve).unwrap_or(path.clone())
}
