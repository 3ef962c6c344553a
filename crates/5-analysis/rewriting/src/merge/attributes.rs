//! Keeps nests, `InnerClasses`, sealing and generic signatures true when classes merge.

use jarpress_classfile::{Flags, InnerClass, TypeList, generic};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Program, Subtypes};
use rustc_hash::FxHashSet;

use super::Merge;

/// Gives a class other supertypes, in its generic signature and type annotations too. Of several equal interfaces the first stays.
pub fn set_supertypes(program: &mut Program, class: ClassId, superclass: Option<Type>, mut interfaces: Vec<Type>) {
    let mut seen = FxHashSet::default();
    interfaces.retain(|&interface| seen.insert(interface));
    let class = &mut program[class];
    let (common, old) = (&mut class.attributes.common, &class.interfaces);
    common.renumber(TypeList::Superclass, |index| (class.superclass == superclass).then_some(index));
    common.renumber(TypeList::Interfaces, |index| interfaces.iter().position(|it| Some(it) == old.get(index)));
    (class.superclass, class.interfaces) = (superclass, interfaces);
    let signature = class.attributes.common.signature;
    class.attributes.common.signature = signature.and_then(|old| generic::with_supertypes(old, class.supertypes()));
}

/// Removes the merged classes from the attributes in which the lens must not replace them by their targets.
pub(super) fn prepare(merge: &Merge, program: &mut Program) {
    let sources: FxHashSet<Type> = merge.pairs.iter().map(|&(source, _)| program[source].ty()).collect();
    let mut generic_sources: FxHashSet<Type> = FxHashSet::default();
    for &(source, target) in &merge.pairs {
        let ty = program[source].ty();
        if program[source].attributes.common.signature.is_some_and(|it| it.as_bytes().starts_with(b"<")) {
            generic_sources.insert(ty);
            // The type variables of the class are gone.
            edit_member_signatures(program, source, |_| None);
        }
        // A nested class and the class around it must both have its row.
        let is_new =
            |row: &&InnerClass| program[target].attributes.inner_classes.iter().all(|it| it.inner != row.inner);
        let rows: Vec<InnerClass> = program[source].attributes.inner_classes.iter().filter(is_new).copied().collect();
        if !program[target].is_library() {
            program[target].attributes.inner_classes.extend(rows);
        }
    }
    for class in program.classes().to_vec() {
        program[class].attributes.inner_classes.retain(|row| !sources.contains(&row.inner));
        repair_nest(program, class, &sources);
        if !generic_sources.is_empty() {
            let erase = |signature| Some(generic::erase_arguments(signature, |ty| generic_sources.contains(&ty)));
            let common = &mut program[class].attributes.common;
            common.signature = common.signature.and_then(erase);
            edit_member_signatures(program, class, erase);
        }
    }
}

fn edit_member_signatures(program: &mut Program, class: ClassId, edit: impl Fn(Symbol) -> Option<Symbol>) {
    for field in program[class].fields().collect::<Vec<_>>() {
        let common = &mut program[field].attributes.common;
        common.signature = common.signature.and_then(&edit);
    }
    for method in program[class].methods().collect::<Vec<_>>() {
        let common = &mut program[method].attributes.common;
        common.signature = common.signature.and_then(&edit);
    }
}

/// If the host of a nest goes, the first member that stays takes over.
fn repair_nest(program: &mut Program, host: ClassId, sources: &FxHashSet<Type>) {
    program[host].attributes.nest_members.retain(|member| !sources.contains(member));
    if !sources.contains(&program[host].ty()) {
        return;
    }
    let listed = std::mem::take(&mut program[host].attributes.nest_members);
    let members: Vec<ClassId> = listed.into_iter().filter_map(|ty| program.input_class(ty)).collect();
    let Some((&heir, others)) = members.split_first() else { return };
    for &member in others {
        program[member].attributes.nest_host = Some(program[heir].ty());
    }
    program[heir].attributes.nest_host = None;
    program[heir].attributes.nest_members = others.iter().map(|&member| program[member].ty()).collect();
}

/// Updates each sealed class to permit exactly its current subclasses, or unseals it. One that no merge has touched
/// stays as it is, and so goes on refusing what it refused in the input.
pub(super) fn repair_sealing(program: &mut Program, is_merged: impl Fn(ClassId) -> bool) {
    let is_sealed = |&class: &ClassId| {
        program[class].attributes.permitted_subclasses.is_some() && !program[class].has_other_versions()
    };
    let sealed: Vec<ClassId> = program.classes().iter().copied().filter(is_sealed).collect();
    if sealed.is_empty() {
        return;
    }
    let subtypes = Subtypes::compute(program);
    for class in sealed {
        let actual = subtypes.direct(class);
        let mut listed = program[class].attributes.permitted_subclasses.iter().flatten();
        let is_touched = is_merged(class)
            || actual.iter().any(|&it| is_merged(it))
            || listed.any(|&ty| program.class(ty).is_none_or(&is_merged));
        if !is_touched {
            continue;
        }
        let mut permitted = program[class].attributes.permitted_subclasses.take().unwrap_or_default();
        let is_subtype = |it: ClassId| program[it].supertypes().any(|ty| ty == program[class].ty());
        permitted.retain(|&ty| program.input_class(ty).is_none_or(is_subtype));
        permitted.extend(actual.iter().map(|&it| program[it].ty()));
        let mut seen = FxHashSet::default();
        permitted.retain(|&ty| seen.insert(ty));
        let is_allowed = |&it: &ClassId| program[it].flags.contains(Flags::PUBLIC) || program.share_package(it, class);
        let is_valid = !permitted.is_empty() && actual.iter().all(is_allowed);
        program[class].attributes.permitted_subclasses = is_valid.then_some(permitted);
    }
}
