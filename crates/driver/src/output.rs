//! Writes the jar and the remarks.

use jarpress_archive::{Archive, JarEntry, Manifest, Resource, Resources, write_atomically, write_jar};
use jarpress_diagnostics::Remark;
use jarpress_program::{Bodies, ClassId, Program};
use jarpress_rules::Configuration;
use rayon::prelude::*;

use crate::freezing::Halt;
use crate::session::Session;
use crate::{Error, input, layout, lowering};

/// Writes the manifest, the classes and the other resources, in that order. Returns the jar's size.
pub(crate) fn write(
    session: &Session<'_>,
    inputs: &[Archive],
    rules: &Configuration,
    program: &Program,
    classes: Vec<JarEntry<'static>>,
    mut resources: Resources<'_>,
) -> Result<u64, Error> {
    let mut entries: Vec<JarEntry<'_>> = classes;
    update_services(program, &mut resources)?;
    let kept_by_rule = resources.iter().map(Resource::name).filter(|name| is_kept_directory(rules, name));
    let kept_by_rule: Vec<_> = kept_by_rule.collect();
    resources.remove_emptied_directories(inputs, entries.iter().map(JarEntry::name).chain(kept_by_rule));
    let others: Vec<_> = resources.iter().collect();
    let others: Vec<_> = others.par_iter().map(|resource| resource_entry(rules, resource)).collect();
    entries.extend(others.into_iter().collect::<Result<Vec<_>, _>>()?);
    entries.extend(resources.manifest().map(|manifest| pack(rules, Manifest::PATH.into(), &manifest.to_bytes())));

    let launcher = inputs.first().map(Archive::launcher).unwrap_or_default();
    Ok(write_jar(&session.options.output, launcher, &entries)?)
}

/// Every class, lowered, encoded and compressed. All late failures are gathered, so that one more attempt will do.
pub(crate) fn class_entries(
    rules: &Configuration,
    program: &Program,
    bodies: &Bodies,
) -> Result<Vec<JarEntry<'static>>, Halt> {
    let entry = |&class: &ClassId| {
        let name = layout::entry_name(program[class].ty(), program[class].origin().and_then(|origin| origin.release));
        Ok(pack(rules, name, &lowering::class_bytes(program, bodies, class)?))
    };
    let (mut entries, mut failures) = (Vec::new(), Vec::new());
    for outcome in program.classes().par_iter().map(entry).collect::<Vec<Result<_, Halt>>>() {
        match outcome {
            Ok(entry) => entries.push(entry),
            Err(Halt::Late(late)) => failures.extend(late),
            Err(error) => return Err(error),
        }
    }
    if failures.is_empty() { Ok(entries) } else { Err(Halt::Late(failures)) }
}

fn resource_entry<'a>(rules: &Configuration, resource: &Resource<'a>) -> Result<JarEntry<'a>, Error> {
    if rules.dont_compress.matches(resource.name()) {
        return Ok(JarEntry::store(resource.name(), &resource.read()?));
    }
    Ok(resource.to_jar_entry()?)
}

fn pack(rules: &Configuration, name: String, bytes: &[u8]) -> JarEntry<'static> {
    if rules.dont_compress.matches(&name) { JarEntry::store(name, bytes) } else { JarEntry::compress(name, bytes) }
}

fn is_kept_directory(rules: &Configuration, name: &str) -> bool {
    name.strip_suffix('/').is_some_and(|path| rules.keep_directories.matches(path))
}

/// Makes each service file say what the program does. One that is still right keeps its bytes.
fn update_services(program: &Program, resources: &mut Resources<'_>) -> Result<(), Error> {
    for mut file in resources.services()? {
        let Some(before) = input::service(&file) else { continue };
        match program.services.iter().find(|service| service.original == before.original) {
            Some(after) if *after == before => {}
            Some(after) if !after.providers.is_empty() => {
                file.providers = after.providers.iter().map(ToString::to_string).collect();
                resources.replace(&file.entry_name(), file.to_bytes());
            }
            _ => resources.remove(&file.entry_name()),
        }
    }
    Ok(())
}

/// Writes the remarks if a file is named for them, and returns them if the caller wants them.
pub(crate) fn take_remarks(session: &Session<'_>) -> Result<Vec<Remark>, Error> {
    let remarks = session.remarks.take();
    if let Some(path) = &session.options.remarks_file {
        write_atomically(path, |out| remarks.iter().try_for_each(|remark| writeln!(out, "{}", remark.to_json())))?;
    }
    Ok(if session.options.record_remarks { remarks } else { Vec::new() })
}
