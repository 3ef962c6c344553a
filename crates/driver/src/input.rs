//! Sorts the entries of the inputs into a program and its resources.

use jarpress_archive::{Archive, ClassPath, Entry, Resources, ServiceFile};
use jarpress_classfile::{ClassFile, Flags};
use jarpress_diagnostics::Diagnostic;
use jarpress_names::{Symbol, Type};
use jarpress_program::{InputClass, Origin, Program, ProgramError, Service};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::session::Session;
use crate::{Error, layout};

/// An entry in a place where the JVM looks for classes.
struct Candidate<'a> {
    input: &'a Archive,
    entry: &'a Entry,
    origin: Origin,
}

pub(crate) fn open(session: &Session<'_>) -> Result<Vec<Archive>, Error> {
    let opened: Vec<_> = session.options.inputs.par_iter().map(|path| Archive::open(path)).collect();
    // Collecting in two steps reports the first error in order, not the first in time.
    Ok(opened.into_iter().collect::<Result<_, _>>()?)
}

pub(crate) fn read<'a>(
    session: &Session<'_>,
    inputs: &'a [Archive],
    libraries: ClassPath,
) -> Result<(Program, Resources<'a>), Error> {
    let candidates = candidates(inputs)?;
    let parsed: Vec<_> = candidates.par_iter().map(Candidate::parse).collect();
    let mut classes = Vec::with_capacity(parsed.len());
    let (mut class_entries, mut misplaced) = (FxHashSet::default(), Vec::new());
    for (Candidate { input, entry, origin }, file) in candidates.into_iter().zip(parsed) {
        let file = file?;
        if input.is_class_file() || entry.name() == layout::entry_name(file.ty, origin.release) {
            class_entries.insert((origin.input as usize, entry.name()));
            classes.push(InputClass { file, origin });
        } else {
            misplaced.push(format!("{} holds {}", layout::place_of_entry(input, entry.name()), file.ty));
        }
    }
    let warning = Diagnostic::warning("class files whose paths do not match their names are copied as resources:");
    session.report_group(warning.with_help("what only they use is removed, unless a rule keeps it"), &misplaced);

    drop_descriptors_of_merged_modules(session, inputs, &mut classes);
    drop_shadowed_classes(session, inputs, &mut classes);
    let resources = Resources::merge(inputs, |input, entry| !class_entries.contains(&(input, entry.name())))?;
    let shadowed = resources.shadowed().iter().map(|lost| layout::place_of_entry(lost.archive(), lost.name()));
    let warning =
        Diagnostic::warning("these resources are left out, since an earlier input has others of their names:");
    session.report_group(warning, &shadowed.collect::<Vec<_>>());

    let mut program = Program::new(classes, libraries).map_err(|cause| locate(inputs, cause))?;
    program.services = resources.services()?.iter().filter_map(service).collect();
    Ok((program, resources))
}

/// Every class file of the inputs, shadowed or not.
pub(crate) fn class_files(inputs: &[Archive]) -> Result<Vec<ClassFile>, Error> {
    candidates(inputs)?.iter().map(Candidate::parse).collect()
}

fn candidates(inputs: &[Archive]) -> Result<Vec<Candidate<'_>>, Error> {
    let mut candidates = Vec::new();
    for (position, input) in (0..).zip(inputs) {
        let is_multi_release = input.manifest()?.is_some_and(|manifest| manifest.is_multi_release());
        for entry in input.entries().iter().filter(|entry| entry.name().ends_with(".class")) {
            let release = layout::release_of(entry.name()).filter(|_| is_multi_release);
            if release.is_some() || !entry.name().starts_with("META-INF/") {
                candidates.push(Candidate { input, entry, origin: Origin { input: position, release } });
            }
        }
    }
    Ok(candidates)
}

impl Candidate<'_> {
    fn parse(&self) -> Result<ClassFile, Error> {
        ClassFile::parse(self.input.read(self.entry)?)
            .map_err(|cause| Error::BadClass { place: layout::place_of_entry(self.input, self.entry.name()), cause })
    }
}

/// A descriptor does not describe a jar that has gained the classes of other modules.
fn drop_descriptors_of_merged_modules(session: &Session<'_>, inputs: &[Archive], classes: &mut Vec<InputClass>) {
    if classes.windows(2).all(|pair| pair[0].origin.input == pair[1].origin.input) {
        return;
    }
    let descriptors = classes.extract_if(.., |class| class.file.flags.contains(Flags::MODULE));
    let places: Vec<_> = descriptors.map(|class| layout::place_of_class(inputs, class.file.ty, class.origin)).collect();
    let note = Diagnostic::note("the output joins several inputs, so it is no module, and these are left out:");
    session.report_group(note, &places);
}

/// As on a class path, the first input that has a class supplies it, for all releases.
fn drop_shadowed_classes(session: &Session<'_>, inputs: &[Archive], classes: &mut Vec<InputClass>) {
    let mut suppliers = FxHashMap::default();
    let is_shadowed =
        |class: &mut InputClass| *suppliers.entry(class.file.ty).or_insert(class.origin.input) != class.origin.input;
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

/// Some tools keep files of other formats among the services. What is no class name is passed over.
pub(crate) fn service(file: &ServiceFile) -> Option<Service> {
    let class = |name: &String| Type::from_binary_name(Symbol::new(name)).ok();
    let ty = class(&file.service)?;
    Some(Service { ty, original: ty, providers: file.providers.iter().filter_map(class).collect() })
}
