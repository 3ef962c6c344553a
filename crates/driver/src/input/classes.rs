//! Sorts the entries of the inputs into a program and its resources.

use jarpress_archive::{Archive, ClassPath, Entry, Layout};
use jarpress_classfile::{ClassFile, Flags};
use jarpress_diagnostics::Diagnostic;
use jarpress_names::Type;
use jarpress_program::{Balance, InputClass, Origin, Program, ProgramError};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::input::contents::Contents;
use crate::input::packaging::Packaging;
use crate::input::{api, duplicates, layout};
use crate::session::Session;

/// An entry in a place where the JVM looks for classes.
struct Candidate<'a> {
    input: &'a Archive,
    entry: &'a Entry,
    origin: Origin,
}

pub(crate) fn read<'a>(
    session: &Session<'_>,
    packaging: &'a Packaging<'a>,
    mut libraries: ClassPath,
) -> Result<(Program, Contents<'a>), Error> {
    let (inputs, candidates) = (&packaging.inputs, candidates(packaging));
    let jars: Vec<usize> = packaging.roles.iter().map(|role| role.bundle).collect();
    let has_boundaries = packaging.bundles.len() > 1;
    let parsed: Vec<_> = candidates.par_iter().balanced().map(|candidate| candidate.parse(has_boundaries)).collect();
    let mut named = vec![FxHashSet::default(); inputs.len()];
    let mut classes = Vec::with_capacity(parsed.len());
    let (mut class_entries, mut misplaced) = (FxHashSet::default(), Vec::new());
    for (Candidate { input, entry, origin }, file) in candidates.into_iter().zip(parsed) {
        let (file, types) = file?;
        named[origin.input as usize].extend(types);
        if input.is_class_file() || entry.name() == layout::entry_name(file.ty, origin.release) {
            class_entries.insert((origin.input as usize, entry.name()));
            classes.push(InputClass { file, origin });
        } else {
            misplaced.push(format!("{} holds {}", layout::place_of_entry(input, entry.name()), file.ty));
        }
    }
    let warning = Diagnostic::warning("class files whose paths do not match their names are copied as resources:");
    session.report_group(warning.with_help("what only they use is removed, unless a rule keeps it"), &misplaced);

    drop_descriptors_of_merged_modules(session, packaging, &mut classes);
    drop_shadowed_classes(session, packaging, &mut classes);
    // These are hashes of jars that are about to change.
    classes.iter_mut().filter_map(|class| class.file.attributes.module.as_mut()).for_each(|it| it.hashes = None);
    let used_by_libraries = duplicates::settle(session, &classes, &mut libraries);
    let is_resource = |input, entry: &Entry| {
        !class_entries.contains(&(input, entry.name())) && !would_wake_up(packaging, input, entry.name())
    };
    let contents = Contents::merge(session, packaging, is_resource)?;
    let mut program = Program::with_rivals(classes, libraries).map_err(|cause| locate(inputs, cause))?;
    duplicates::keep_for_libraries(&mut program, &used_by_libraries);
    if has_boundaries {
        program.set_jars(jars, &named);
    }
    program.services = contents.services()?;
    Ok((program, contents))
}

/// Every class file of the inputs, shadowed or not.
#[cfg(feature = "cli")]
pub(crate) fn class_files(packaging: &Packaging<'_>) -> Result<Vec<ClassFile>, Error> {
    candidates(packaging).iter().map(|candidate| Ok(candidate.parse(false)?.0)).collect()
}

fn candidates<'a>(packaging: &'a Packaging<'_>) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let inputs = (0..).zip(&packaging.inputs).zip(&packaging.roles);
    for ((position, input), role) in inputs.filter(|(_, role)| role.layout == Layout::Plain) {
        for entry in input.entries().iter().filter(|entry| entry.name().ends_with(".class")) {
            let release = layout::release_of(entry.name()).filter(|_| role.is_multi_release);
            if release.is_some() || !entry.name().starts_with("META-INF/") {
                candidates.push(Candidate { input, entry, origin: Origin { input: position, release } });
            }
        }
    }
    candidates
}

impl Candidate<'_> {
    /// If asked, also gives the types that the class names.
    fn parse(&self, lists_types: bool) -> Result<(ClassFile, Vec<Type>), Error> {
        let bad = |cause| Error::BadClass { place: layout::place_of_entry(self.input, self.entry.name()), cause };
        let bytes = self.input.read(self.entry)?;
        let types = if lists_types { ClassFile::named_types(&bytes).map_err(bad)? } else { Vec::new() };
        Ok((ClassFile::parse(bytes).map_err(bad)?, types))
    }
}

/// Whether the JVM ignores this versioned class in its input, but would load it from the multi-release jar that it joins.
fn would_wake_up(packaging: &Packaging<'_>, input: usize, name: &str) -> bool {
    let role = packaging.roles[input];
    !role.is_multi_release
        && name.ends_with(".class")
        && layout::release_of(name).is_some()
        && packaging.bundles[role.bundle].inputs.iter().any(|&other| packaging.roles[other].is_multi_release)
}

/// A module descriptor no longer describes a jar that has gained the classes of other modules.
fn drop_descriptors_of_merged_modules(session: &Session<'_>, packaging: &Packaging<'_>, classes: &mut Vec<InputClass>) {
    let suppliers: FxHashSet<usize> = classes.iter().map(|class| class.origin.input as usize).collect();
    let absorbing = api::absorb_dependencies(session.options, packaging, classes);
    let is_joined = |class: &InputClass| {
        let bundle = &packaging.bundles[packaging.roles[class.origin.input as usize].bundle];
        bundle.inputs.iter().filter(|input| suppliers.contains(input)).count() > 1
            && !absorbing.contains(&class.origin.input)
    };
    let inputs = &packaging.inputs;
    let descriptors = classes.extract_if(.., |class| class.file.flags.contains(Flags::MODULE) && is_joined(class));
    let is_absorbed = |class: &InputClass| {
        let bundle = &packaging.bundles[packaging.roles[class.origin.input as usize].bundle];
        bundle.inputs.iter().any(|&input| absorbing.contains(&(input as u32)))
    };
    let lost = descriptors.filter(|class| !is_absorbed(class));
    let places: Vec<_> = lost.map(|class| layout::place_of_class(inputs, class.file.ty, class.origin)).collect();
    let note = Diagnostic::note("the output joins several inputs, so it is no module, and these are left out:");
    session.report_group(note, &places);
}

/// As on a class path, the first input that has a class supplies it, for all releases. If unpacking the jar would
/// put another first, both stay.
fn drop_shadowed_classes(session: &Session<'_>, packaging: &Packaging<'_>, classes: &mut Vec<InputClass>) {
    let inputs = &packaging.inputs;
    let when_unpacked = |&input: &u32| packaging.roles[input as usize].unpacked_position;
    let mut suppliers: FxHashMap<Type, [u32; 2]> = FxHashMap::default();
    for InputClass { file, origin } in &*classes {
        let [_, unpacked] = suppliers.entry(file.ty).or_insert([origin.input; 2]);
        *unpacked = std::cmp::min_by_key(*unpacked, origin.input, when_unpacked);
    }
    let is_shadowed = |class: &mut InputClass| {
        !class.file.flags.contains(Flags::MODULE) && !suppliers[&class.file.ty].contains(&class.origin.input)
    };
    let shadowed = classes.extract_if(.., is_shadowed);
    let places: Vec<_> = shadowed.map(|class| layout::place_of_class(inputs, class.file.ty, class.origin)).collect();
    session.report_group(Diagnostic::note("these classes are left out, since an earlier input has them too:"), &places);
}

fn locate(inputs: &[Archive], cause: ProgramError) -> Error {
    let place = match cause {
        ProgramError::CyclicHierarchy { class, origin: Some(origin) }
        | ProgramError::DuplicateMember { class, origin } => layout::place_of_class(inputs, class, origin),
        _ => "the libraries".to_owned(),
    };
    Error::BadProgram { place, cause }
}
