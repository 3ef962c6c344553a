//! Sorts the entries of the inputs into a program and its resources.

use jarpress_archive::{Archive, ClassPath, Entry, Layout};
use jarpress_classfile::{ClassFile, Flags};
use jarpress_diagnostics::Diagnostic;
use jarpress_program::{InputClass, Origin, Program, ProgramError};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::contents::Contents;
use crate::packaging::Packaging;
use crate::session::Session;
use crate::{Error, layout};

/// An entry in a place where the JVM looks for classes.
struct Candidate<'a> {
    input: &'a Archive,
    entry: &'a Entry,
    origin: Origin,
}

pub(crate) fn read<'a>(
    session: &Session<'_>,
    packaging: &'a Packaging<'a>,
    libraries: ClassPath,
) -> Result<(Program, Contents<'a>), Error> {
    let (inputs, candidates) = (&packaging.inputs, candidates(packaging));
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

    drop_descriptors_of_merged_modules(session, packaging, &mut classes);
    drop_shadowed_classes(session, inputs, &mut classes);
    let contents = Contents::merge(session, packaging, |input, entry| !class_entries.contains(&(input, entry.name())))?;
    let mut program = Program::new(classes, libraries).map_err(|cause| locate(inputs, cause))?;
    program.services = contents.services()?;
    Ok((program, contents))
}

/// Every class file of the inputs, shadowed or not.
pub(crate) fn class_files(packaging: &Packaging<'_>) -> Result<Vec<ClassFile>, Error> {
    candidates(packaging).iter().map(Candidate::parse).collect()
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
    fn parse(&self) -> Result<ClassFile, Error> {
        ClassFile::parse(self.input.read(self.entry)?)
            .map_err(|cause| Error::BadClass { place: layout::place_of_entry(self.input, self.entry.name()), cause })
    }
}

/// A descriptor does not describe a jar that has gained the classes of other modules.
fn drop_descriptors_of_merged_modules(session: &Session<'_>, packaging: &Packaging<'_>, classes: &mut Vec<InputClass>) {
    let suppliers: FxHashSet<usize> = classes.iter().map(|class| class.origin.input as usize).collect();
    let is_joined = |class: &InputClass| {
        let bundle = &packaging.bundles[packaging.roles[class.origin.input as usize].bundle];
        bundle.inputs.iter().filter(|input| suppliers.contains(input)).count() > 1
    };
    let inputs = &packaging.inputs;
    let descriptors = classes.extract_if(.., |class| class.file.flags.contains(Flags::MODULE) && is_joined(class));
    let places: Vec<_> = descriptors.map(|class| layout::place_of_class(inputs, class.file.ty, class.origin)).collect();
    let note = Diagnostic::note("the output joins several inputs, so it is no module, and these are left out:");
    session.report_group(note, &places);
}

/// As on a class path, the first input that has a class supplies it, for all releases.
fn drop_shadowed_classes(session: &Session<'_>, inputs: &[Archive], classes: &mut Vec<InputClass>) {
    let mut suppliers = FxHashMap::default();
    let is_shadowed = |class: &mut InputClass| {
        !class.file.flags.contains(Flags::MODULE)
            && *suppliers.entry(class.file.ty).or_insert(class.origin.input) != class.origin.input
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
