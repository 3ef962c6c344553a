//! Keeps what the classes of `--caller` refer to, so that they link against the output without being changed.
//!
//! The build plugins pass a project's tests this way. The tests are not analyzed as a part of the program: a test
//! framework reflects on everything, and keeping all that it could find would hide the faults that the tests are to show.

use jarpress_archive::Archive;
use jarpress_classfile::{ClassFile, Flags, ReadError, Remap};
use jarpress_diagnostics::Diagnostic;
use jarpress_names::{CallSite, Symbol, Type};
use jarpress_program::{Cause, Item, Pin, Program};
use rayon::prelude::*;

use crate::Error;
use crate::input::layout;
use crate::session::Session;

pub(crate) fn pin(session: &Session<'_>, program: &mut Program) -> Result<(), Error> {
    let cause = Cause::Platform("a class of `--caller` refers to it");
    let mut unreadable = Vec::new();
    for path in &session.options.callers {
        let caller = Archive::open(path)?;
        let classes: Vec<_> = caller.entries().iter().filter(|entry| entry.name().ends_with(".class")).collect();
        let read = |entry| caller.read(entry).map(|bytes| ClassFile::parse(bytes).and_then(|it| used_by(program, it)));
        let used: Vec<_> = classes.par_iter().map(|entry| read(entry)).collect();
        for (entry, items) in classes.iter().zip(used) {
            match items? {
                Ok(items) => items.into_iter().for_each(|item| program.pins.add(item, Pin::KEEP, &cause)),
                Err(fault) => unreadable.push(format!("{}: {fault}", layout::place_of_entry(&caller, entry.name()))),
            }
        }
    }
    let warning = Diagnostic::warning("nothing is kept for these classes of `--caller`, since they cannot be read:");
    session.report_group(warning, &unreadable);
    Ok(())
}

fn used_by(program: &Program, mut class: ClassFile) -> Result<Vec<Item>, ReadError> {
    let mut uses = IndirectUses { program, items: program.links_of(&class)? };
    class.attributes.remap(class.ty, &mut uses);
    class.fields.iter_mut().for_each(|field| field.attributes.remap(&mut uses));
    for method in &mut class.methods {
        method.attributes.remap(&mut uses);
        if let Some(code) = &method.code {
            code.decode()?.into_owned().remap(&mut uses);
        }
    }
    uses.items.retain(|&item| !program.is_library(item));
    Ok(uses.items)
}

/// Collects what a class uses besides the targets of its instructions: the classes and members in its annotations,
/// signatures and `throws` clauses, and the interface methods that its lambdas implement.
struct IndirectUses<'a> {
    program: &'a Program,
    items: Vec<Item>,
}

impl Remap for IndirectUses<'_> {
    fn class(&mut self, class: Type) -> Type {
        self.items.extend(self.program.input_class(class).map(Item::from));
        class
    }

    fn call_site(&mut self, site: CallSite) -> CallSite {
        let program = self.program;
        let interface = program.input_class(site.proto.result()).filter(|_| site.is_lambda());
        let methods = interface.into_iter().flat_map(|it| program.ancestors(it)).flat_map(|it| program[it].methods());
        self.items.extend(methods.filter(|&it| program[it].flags.contains(Flags::ABSTRACT)).map(Item::from));
        site
    }

    fn element_name(&mut self, annotation: Type, name: Symbol) -> Symbol {
        let program = self.program;
        let elements = program.input_class(annotation).into_iter().flat_map(|class| program[class].methods());
        self.items.extend(elements.filter(|&method| program[method].name() == name).map(Item::from));
        name
    }

    fn enum_constant(&mut self, ty: Type, name: Symbol) -> Symbol {
        let program = self.program;
        let constants = program.input_class(ty).into_iter().flat_map(|class| program[class].fields());
        self.items.extend(constants.filter(|&field| program[field].name() == name).map(Item::from));
        name
    }
}
