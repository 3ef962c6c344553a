//! Writes the jar and the remarks.

use jarpress_archive::{Archive, JarEntry, Manifest, Resource, Resources, ServiceFile, write_atomically, write_jar};
use jarpress_diagnostics::Remark;
use jarpress_mapping::ClassMapping;
use jarpress_program::{Bodies, ClassId, Program};
use jarpress_renamer::{DebugInfo, ResourceAdapter};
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
    let renamed_services = update_services(program, &mut resources)?;
    entries.extend(renamed_services.iter().map(|file| pack(rules, file.entry_name(), &file.to_bytes())));
    if session.options.rename {
        entries.extend(adapt_resources(rules, program, &mut resources)?);
    }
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
    debug_info: &DebugInfo<'_>,
) -> Result<(Vec<JarEntry<'static>>, Vec<ClassMapping>), Halt> {
    let entry = |&class: &ClassId| {
        let name = layout::entry_name(program[class].ty(), program[class].origin().and_then(|origin| origin.release));
        let (bytes, mapping) = lowering::class_bytes(program, bodies, class, debug_info)?;
        Ok((pack(rules, name, &bytes), mapping))
    };
    let (mut entries, mut mappings, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for outcome in program.classes().par_iter().map(entry).collect::<Vec<Result<_, Halt>>>() {
        match outcome {
            Ok((entry, mapping)) => {
                entries.push(entry);
                mappings.extend(mapping);
            }
            Err(Halt::Late(late)) => failures.extend(late),
            Err(error) => return Err(error),
        }
    }
    if failures.is_empty() { Ok((entries, mappings)) } else { Err(Halt::Late(failures)) }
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

/// Applies the `-adaptresource` options. The resources that get new names are taken out, and returned.
fn adapt_resources(
    rules: &Configuration,
    program: &Program,
    resources: &mut Resources<'_>,
) -> Result<Vec<JarEntry<'static>>, Error> {
    let adapter = ResourceAdapter::new(program, rules);
    let mut edits = Vec::new();
    for resource in resources.iter().filter(|resource| ServiceFile::service_of(resource.name()).is_none()) {
        let (name, adapts_content) = (resource.name(), adapter.adapts_content(resource.name()));
        let path = adapter.path(name).filter(|path| resources.iter().all(|other| other.name() != path));
        if path.is_some() || adapts_content {
            let bytes = resource.read()?;
            edits.push((name, path, if adapts_content { adapter.content(&bytes) } else { bytes.into_owned() }));
        }
    }
    let mut moved = Vec::new();
    for (name, path, bytes) in edits {
        match path {
            Some(path) => {
                resources.remove(name);
                moved.push(pack(rules, path, &bytes));
            }
            None => resources.replace(name, bytes),
        }
    }
    Ok(moved)
}

/// Makes each service file say what the program does. One that is still right keeps its bytes. Those of services that
/// have new names are taken out, and returned.
fn update_services(program: &Program, resources: &mut Resources<'_>) -> Result<Vec<ServiceFile>, Error> {
    let mut renamed = Vec::new();
    for mut file in resources.services()? {
        let Some(before) = input::service(&file) else { continue };
        match program.services.iter().find(|service| service.original == before.original) {
            Some(after) if *after == before => {}
            Some(after) if !after.providers.is_empty() => {
                file.providers = after.providers.iter().map(ToString::to_string).collect();
                if after.ty == before.ty {
                    resources.replace(&file.entry_name(), file.to_bytes());
                } else {
                    resources.remove(&file.entry_name());
                    file.service = after.ty.to_string();
                    renamed.push(file);
                }
            }
            _ => resources.remove(&file.entry_name()),
        }
    }
    Ok(renamed)
}

/// Writes the remarks if a file is named for them, and returns them if the caller wants them.
pub(crate) fn write_remarks(session: &Session<'_>, remarks: Vec<Remark>) -> Result<Vec<Remark>, Error> {
    if let Some(path) = &session.options.remarks_file {
        write_atomically(path, |out| remarks.iter().try_for_each(|remark| writeln!(out, "{}", remark.to_json())))?;
    }
    Ok(if session.options.record_remarks { remarks } else { Vec::new() })
}
