//! Interfaces that nothing tests for or calls through.
//!
//! Their subtypes implement their superinterfaces instead. One without members becomes `Object` in descriptors, which
//! is what the verifier takes it for anyway. One with static members stays, for those alone.

use jarpress_analysis::Marks;
use jarpress_names::Type;
use jarpress_program::{ClassId, Program, Subtypes};
use jarpress_rewriting::{Merge, Relocation, set_supertypes};
use rustc_hash::FxHashSet;

use crate::policy;

fn is_empty(program: &Program, class: ClassId) -> bool {
    program[class].fields().len() + program[class].methods().len() == 0
}

pub(crate) fn is_unused(setting: Relocation<'_>, interface: ClassId) -> bool {
    let Relocation { program, census, subtypes, .. } = setting;
    let data = &program[interface];
    let mut needs = Marks::TESTED | Marks::CAST | Marks::ARRAY_MADE | Marks::ARRAY_TESTED;
    if !is_empty(program, interface) {
        needs |= Marks::MENTIONED;
    } else if census.has(interface, Marks::ENCLOSES) || census.is_modular() || !data.attributes.nest_members.is_empty()
    {
        return false;
    }
    let can_do_without =
        |&it: &ClassId| !program[it].has_other_versions() && !policy::has_fragile_serial_version(setting, it);
    // If the interfaces in between are removed too, any subtype ends up naming this one's superinterfaces.
    let sees_parents = |class: ClassId| data.interfaces.iter().all(|&ty| program.can_access_type(class, ty));
    !census.has(interface, needs)
        && data.methods().all(|method| program[method].is_static())
        && census.incoming(interface).iter().all(|it| {
            it.access.is_static() && it.access.holder() == data.ty() && program.holder_of(it.member) == interface
        })
        && policy::check_source(setting, interface).is_ok()
        && subtypes.direct(interface).iter().all(can_do_without)
        && subtypes.descendants(interface).all(sees_parents)
}

pub(crate) fn remove(program: &mut Program, subtypes: &Subtypes, unused: &[ClassId], merge: &mut Merge) {
    let gone: FxHashSet<Type> = unused.iter().map(|&interface| program[interface].ty()).collect();
    let mut done = FxHashSet::default();
    for &class in unused.iter().flat_map(|&interface| subtypes.direct(interface)).filter(|&&it| done.insert(it)) {
        let mut pending: Vec<Type> = program[class].interfaces.iter().rev().copied().collect();
        let (mut interfaces, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match program.input_class(ty).filter(|_| gone.contains(&ty)) {
                _ if !seen.insert(ty) => {}
                Some(removed) => pending.extend(program[removed].interfaces.iter().rev()),
                None => interfaces.push(ty),
            }
        }
        set_supertypes(program, class, program[class].superclass, interfaces);
    }
    let object = program.class(Type::OBJECT);
    for &interface in unused {
        set_supertypes(program, interface, Some(Type::OBJECT), Vec::new());
        object.filter(|_| is_empty(program, interface)).into_iter().for_each(|object| merge.add(interface, object));
    }
}
