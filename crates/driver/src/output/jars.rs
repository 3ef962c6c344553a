//! Writes the jars, with their classes and resources.

use std::path::PathBuf;

use jarpress_archive::{Batch, JarEntry, Manifest, Resource, Resources, ServiceFile};
use jarpress_mapping::ClassMapping;
use jarpress_names::Type;
use jarpress_program::{Balance, ClassId, Program};
use jarpress_renamer::{DebugInfo, ResourceAdapter};
use jarpress_rules::Configuration;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::Halt;
use crate::input::contents::{self, Contents};
use crate::input::packaging::{Home, Packaging};
use crate::input::{api, layout};
use crate::output::relocated::Changes;
use crate::output::{dates, lowering, package_versions};
use crate::session::Session;
use crate::traced::Traced;

/// What [`write`] has written.
#[derive(Default)]
pub(crate) struct Written {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) bytes: u64,
}

/// Adds the outputs to the session's files. `classes` has an entry for each of the program's.
pub(crate) fn write(
    session: &Session<'_>,
    rules: &Configuration,
    Traced { program, bodies, .. }: &Traced<'_>,
    classes: Vec<JarEntry<'static>>,
    Contents { packaging, mut resources }: Contents<'_>,
    changes: &Changes,
) -> Result<Written, Error> {
    package_versions::carry_over(program, bodies, packaging, &changes.relocated, &mut resources)?;
    name_lost_modules(session, program, packaging, &mut resources)?;
    let mut entries: Vec<Vec<JarEntry<'_>>> = resources.iter().map(|_| Vec::new()).collect();
    let newer = dates::newer_classes(packaging);
    for (&class, entry) in program.classes().iter().zip(classes) {
        let entry = if newer.contains(entry.name()) { entry.dated_later() } else { entry };
        let origin = program[class].origin().unwrap_or_default();
        entries[packaging.roles[origin.input as usize].bundle].push(entry);
    }
    let adapter = session.options.rename.then(|| ResourceAdapter::new(program, rules));
    let bundles = entries.par_iter_mut().zip(resources).filter(|_| !session.options.classes_only);
    let added = bundles.map(|(entries, it)| add_resources(rules, program, adapter.as_ref(), changes, it, entries));
    added.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
    let date = |entry: &mut JarEntry<'_>| session.options.timestamp.into_iter().for_each(|it| entry.set_timestamp(it));
    entries.iter_mut().flatten().for_each(date);

    for bundle in entries.iter_mut().filter(|_| session.options.compress_most) {
        *bundle = std::mem::take(bundle).into_par_iter().balanced().map(JarEntry::compressed_most).collect();
    }

    for (bundle, data) in packaging.bundles.iter().enumerate() {
        let Home::Nested { parent, name, is_stored, comment } = &data.home else { continue };
        let inner = std::mem::take(&mut entries[bundle]);
        if name.ends_with('/') {
            entries[*parent].extend(inner.into_iter().map(|entry| entry.moved_into(name)));
        } else {
            let mut jar = JarEntry::nest(name, *is_stored || rules.dont_compress.matches(name), &inner)?;
            date(&mut jar);
            entries[*parent].push(jar.with_comment(comment));
        }
    }
    let mut written = Written::default();
    for (bundle, entries) in entries.into_iter().enumerate() {
        deliver(&mut session.files(), packaging, bundle, entries, &mut written)?;
    }
    Ok(written)
}

/// A library that has lost its module descriptor in a merge stays a module of that name, for those that require it.
fn name_lost_modules(
    session: &Session<'_>,
    program: &Program,
    packaging: &Packaging<'_>,
    resources: &mut [Resources<'_>],
) -> Result<(), Error> {
    for input in api::own_inputs(session.options, packaging).into_iter().rev() {
        let is_own_descriptor = |&class: &ClassId| {
            program[class].attributes.module.is_some() && program[class].origin().is_some_and(|it| it.input == input)
        };
        if !program.classes().iter().any(is_own_descriptor)
            && let Some(module) = api::descriptor(&packaging.inputs[input as usize])?
        {
            let manifest = resources[packaging.roles[input as usize].bundle].manifest_or_default();
            manifest.set("Automatic-Module-Name", &module.name.text());
        }
    }
    Ok(())
}

/// Gives each entry of a bundle to the first output that accepts it.
fn deliver(
    files: &mut Batch,
    packaging: &Packaging<'_>,
    bundle: usize,
    mut entries: Vec<JarEntry<'_>>,
    written: &mut Written,
) -> Result<(), Error> {
    let first = packaging.bundles[bundle].inputs.first();
    let mut launcher = first.map(|&input| packaging.inputs[input].launcher());
    for target in packaging.targets(bundle) {
        let accepted: Vec<_> = entries.extract_if(.., |entry| target.place.accepts_file(entry.name())).collect();
        let path = &target.place.path;
        if target.is_folder {
            accepted.iter().try_for_each(|entry| files.add_entry(path, entry.name(), &entry.unpack()))?;
            written.bytes += accepted.iter().map(JarEntry::size).sum::<u64>();
        } else {
            written.bytes += files.add_jar(path, launcher.take().unwrap_or_default(), &accepted)?;
        }
        written.paths.push(path.clone());
    }
    Ok(())
}

/// Puts the resources and the manifest of a bundle behind its classes.
fn add_resources<'a>(
    rules: &Configuration,
    program: &Program,
    adapter: Option<&ResourceAdapter<'_>>,
    changes: &Changes,
    mut resources: Resources<'a>,
    entries: &mut Vec<JarEntry<'a>>,
) -> Result<(), Error> {
    let renamed_services = update_services(program, &mut resources)?;
    entries.extend(renamed_services.iter().map(|file| pack(rules, file.entry_name(), &file.to_bytes())));
    if let Some(adapter) = adapter {
        entries.extend(adapt_resources(rules, adapter, &mut resources)?);
    }
    let moved = changes.apply(program, &mut resources, entries.iter().map(JarEntry::name))?;
    entries.extend(moved.into_iter().map(|(path, bytes)| pack(rules, path, &bytes)));
    let kept_by_rule = resources.iter().map(Resource::name).filter(|name| is_kept_directory(rules, name));
    let kept_by_rule: Vec<_> = kept_by_rule.collect();
    resources.remove_emptied_directories(entries.iter().map(JarEntry::name).chain(kept_by_rule));
    let others: Vec<_> = resources.iter().collect();
    let others: Vec<_> = others.par_iter().balanced().map(|resource| resource_entry(rules, resource)).collect();
    entries.extend(others.into_iter().collect::<Result<Vec<_>, _>>()?);
    entries.extend(resources.manifest().map(|manifest| pack(rules, Manifest::PATH.into(), &manifest.to_bytes())));
    Ok(())
}

/// Every class, lowered, encoded and compressed. All late failures are gathered, so that one more attempt will do.
pub(crate) fn class_entries(
    rules: &Configuration,
    Traced { program, bodies, .. }: &Traced<'_>,
    debug_info: &DebugInfo<'_>,
) -> Result<(Vec<JarEntry<'static>>, Vec<ClassMapping>), Halt> {
    let entry = |&class: &ClassId| {
        let name = layout::entry_name(program[class].ty(), program[class].origin().and_then(|origin| origin.release));
        let (bytes, mapping) = lowering::class_bytes(program, bodies, class, debug_info)?;
        Ok((pack(rules, name, &bytes), mapping))
    };
    let (mut entries, mut mappings, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    // The shared classes are the largest, and come last, so even a few classes are too much for one task.
    for outcome in program.classes().par_iter().with_max_len(1).map(entry).collect::<Vec<Result<_, Halt>>>() {
        match outcome {
            Ok((entry, mapping)) => {
                entries.push(entry);
                mappings.extend(mapping);
            }
            Err(Halt::MethodsFailed(late)) => failures.extend(late),
            Err(error) => return Err(error),
        }
    }
    if failures.is_empty() { Ok((entries, mappings)) } else { Err(Halt::MethodsFailed(failures)) }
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
    adapter: &ResourceAdapter<'_>,
    resources: &mut Resources<'_>,
) -> Result<Vec<JarEntry<'static>>, Error> {
    let mut edits = Vec::new();
    for resource in resources.iter().filter(|resource| ServiceFile::service_of(resource.name()).is_none()) {
        let (name, adapts_content) = (resource.name(), adapter.adapts_content(resource.name()));
        let path = adapter.path(name).filter(|path| resources.iter().all(|other| other.name() != path));
        if path.is_some() || adapts_content {
            let bytes = resource.read()?;
            edits.push((name, path, if adapts_content { adapter.content(&bytes).into() } else { bytes.detached() }));
        }
    }
    let mut moved = Vec::new();
    for (name, path, bytes) in edits {
        match path {
            Some(path) => {
                resources.remove(name);
                moved.push(pack(rules, path, &bytes));
            }
            None => resources.replace(name, bytes.into_owned()),
        }
    }
    Ok(moved)
}

/// Updates each service file to match the program. One that is still right keeps its bytes. Those of renamed services
/// are taken out, and returned.
fn update_services(program: &Program, resources: &mut Resources<'_>) -> Result<Vec<ServiceFile>, Error> {
    let mut renamed = Vec::new();
    for mut file in resources.services()? {
        let Some(before) = contents::service(&file) else { continue };
        let Some(service) = program.services.iter().find(|service| service.original == before.original) else {
            resources.remove(&file.entry_name());
            continue;
        };
        // The program has the providers of all bundles.
        let original = |&ty: &Type| program.input_class(ty).map_or(ty, |class| program[class].original());
        let new_names: FxHashMap<Type, Type> = service.providers.iter().map(|ty| (original(ty), *ty)).collect();
        let providers: Vec<Type> = before.providers.iter().filter_map(|ty| new_names.get(ty).copied()).collect();
        if service.ty == before.ty && providers == before.providers {
            continue;
        }
        file.providers = providers.iter().map(ToString::to_string).collect();
        if service.ty == before.ty && !providers.is_empty() {
            resources.replace(&file.entry_name(), file.to_bytes());
        } else {
            resources.remove(&file.entry_name());
            file.service = service.ty.to_string();
            renamed.extend(Some(file).filter(|_| !providers.is_empty()));
        }
    }
    Ok(renamed)
}
