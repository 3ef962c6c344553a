//! The descriptor of a library's module, once the classes of its dependencies have joined it.

use jarpress_classfile::{Flags, Module, PackageGrant, Requires};
use jarpress_names::Symbol;
use jarpress_program::{ClassId, Program};

use crate::closure::ShownType;

/// The flags of a module and of a `requires` directive (JVMS 4.7.25).
const OPEN: Flags = Flags::from_bits_retain(0x0020);
const TRANSITIVE: Flags = Flags::from_bits_retain(0x0020);
const STATIC_PHASE: Flags = Flags::from_bits_retain(0x0040);

/// Makes `own` stand for `others` too. It requires, opens, uses and provides what they did, and exports what it did.
pub fn absorb_modules(own: &mut Module, others: &[&Module]) {
    for other in others {
        for &requires in &other.requires {
            match own.requires.iter_mut().find(|it| it.module == requires.module) {
                Some(known) => known.flags -= STATIC_PHASE - requires.flags,
                None => own.requires.push(Requires { flags: requires.flags - TRANSITIVE, ..requires }),
            }
        }
        let is_new = |service: &&_| !own.uses.contains(service);
        own.uses.extend(other.uses.iter().filter(is_new).collect::<Vec<_>>());
        for provides in &other.provides {
            match own.provides.iter_mut().find(|it| it.service == provides.service) {
                Some(known) => known.with.extend(&provides.with),
                None => own.provides.push(provides.clone()),
            }
        }
        // An open module may not list packages to open.
        let is_open = own.flags.contains(OPEN);
        own.opens.extend(other.opens.iter().filter(|_| !is_open).cloned());
    }
    own.requires.retain(|requires| others.iter().all(|other| other.name != requires.module));
    // Without a list, the JVM looks for the packages in the jar.
    own.packages = None;
}

/// Has the module that a dependency has joined export the packages of its classes that show in the API. `jar_of` tells
/// which inputs are written together.
pub fn export_shown_types(program: &mut Program, shown: &[ShownType], jar_of: impl Fn(u32) -> usize) {
    for descriptor in program.classes().to_vec() {
        let Some(mut module) = program[descriptor].attributes.module.clone() else { continue };
        let origin = |class: ClassId| program[class].origin().unwrap_or_default().input;
        let has_joined = |input: u32| input != origin(descriptor) && jar_of(input) == jar_of(origin(descriptor));
        for shown in shown.iter().filter(|shown| has_joined(origin(shown.class))) {
            let package = Symbol::from_bytes(program[shown.class].ty().package());
            if module.exports.iter().all(|grant| grant.package != package) {
                module.exports.push(PackageGrant { package, flags: Flags::empty(), to: Vec::new() });
            }
        }
        program[descriptor].attributes.module = Some(module);
    }
}
