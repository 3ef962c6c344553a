//! Classes that are in an input and in a library, as `proguard-maven-plugin` passes them by default.
//!
//! The JVM finds the input's first, so the library's copy is forgotten. The rest of the libraries then run against the
//! input's, and what they name of it must stay as it is.

use jarpress_archive::ClassPath;
use jarpress_classfile::{ClassFile, Flags, Visibility, Visit};
use jarpress_diagnostics::Diagnostic;
use jarpress_names::Type;
use jarpress_program::{Cause, InputClass, Item, Pin, Program};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::session::Session;

/// Takes the input's classes out of the libraries. Returns those of them that the libraries' other classes name.
pub(crate) fn settle(session: &Session<'_>, classes: &[InputClass], libraries: &mut ClassPath) -> Vec<Type> {
    let classes = classes.iter().filter(|it| it.origin.release.is_none() && !it.file.flags.contains(Flags::MODULE));
    let in_program: FxHashSet<&[u8]> = classes.map(|class| class.file.ty.internal_name()).collect();
    let yielded = libraries.yield_to_program(|name| in_program.contains(name.as_bytes()));
    if yielded.is_empty() {
        return Vec::new();
    }
    let counts = yielded.iter().map(|(library, names)| format!("{} ({})", library.display(), names.len()));
    let note = Diagnostic::note("these libraries have classes that an input has too, and the input's are used:");
    session.report_group(note, &counts.collect::<Vec<_>>());

    let duplicates: FxHashSet<&[u8]> = yielded.iter().flat_map(|(_, names)| names).map(String::as_bytes).collect();
    let others: Vec<_> = libraries.classes_behind_program().collect();
    let named = others.into_par_iter().flat_map_iter(|(library, entry)| {
        // What cannot be read cannot run either.
        let named = library.read(entry).ok().and_then(|bytes| named_by(&bytes)).unwrap_or_default();
        named.into_iter().filter(|ty| duplicates.contains(ty.internal_name()))
    });
    let mut named: Vec<Type> = named.collect();
    named.sort_unstable_by_key(|ty| ty.internal_name());
    named.dedup();
    named
}

/// The descriptors of the members that a class uses are left out: their declarations have the same.
fn named_by(bytes: &[u8]) -> Option<Vec<Type>> {
    let mut named = Named(ClassFile::named_types(bytes).ok()?.into_iter().map(Type::element).collect());
    let file = ClassFile::parse_declarations(bytes).ok()?;
    file.attributes.common.visit(&mut named);
    for field in &file.fields {
        named.ty(field.ty);
        field.attributes.common.visit(&mut named);
    }
    for method in &file.methods {
        named.proto(method.proto);
        method.attributes.visit(&mut named);
    }
    Some(named.0)
}

struct Named(Vec<Type>);

impl Visit for Named {
    fn class(&mut self, class: Type) {
        self.0.push(class);
    }
}

/// Keeps all that code in a library can link to through these classes.
pub(crate) fn keep_for_libraries(program: &mut Program, named: &[Type]) {
    let classes = named.iter().filter_map(|&ty| program.input_class(ty));
    let classes = classes.flat_map(|class| program.ancestors(class)).filter(|&class| !program[class].is_library());
    let is_visible = |&member: &Item| program.flags_of(member).visibility() != Visibility::Private;
    let kept: Vec<Item> = classes.flat_map(|it| program[it].members().filter(is_visible).chain([it.into()])).collect();
    let types_in = |&item: &Item| match item {
        Item::Class(_) => Vec::new(),
        Item::Field(field) => vec![program[field].ty()],
        Item::Method(method) => program[method].proto().types().collect(),
    };
    let in_descriptors = kept.iter().flat_map(types_in).filter_map(|ty| program.input_class(ty.element()));
    let cause = Cause::Platform("code in a library may link to it");
    for item in in_descriptors.map(Item::from).chain(kept.iter().copied()).collect::<Vec<_>>() {
        program.pins.add(item, Pin::KEEP, &cause);
    }
}
