//! Lets the classes that `Class.forName` finds be renamed, with the strings that name them.
//!
//! That is sound only if every look-up by name is in sight and has a literal for its operand, so that no other string
//! can reach one. Otherwise all such classes keep their names.

use jarpress_classfile::Remap;
use jarpress_ir::{Function, Literal, Op, Value};
use jarpress_names::{Symbol, Type};
use jarpress_program::{Bodies, Cause, ClassId, Lens, Pin, Program};
use rustc_hash::FxHashSet;

use crate::Renamer;
use crate::survey::{Reads, Survey, Way};

/// Each call that looks a class up, with the position of the name among its operands, and the name if it is a literal.
fn lookups(function: &Function) -> impl Iterator<Item = (Value, usize, Option<Symbol>)> {
    function.prims().filter_map(|(call, prim)| {
        let Op::Invoke(kind, method) = prim.op else { return None };
        let name = method.proto.params().iter().position(|&ty| ty == Type::STRING)? + usize::from(kind.has_receiver());
        Reads::of(method).contains(Reads::CLASS_BY_NAME).then(|| match function.as_literal(prim.args[name]) {
            // The program's own class loaders may do anything with a name.
            Some(Literal::String(text)) if method.holder == Type::CLASS => (call, name, Some(text)),
            _ => (call, name, None),
        })
    })
}

/// Pins the names of the classes whose look-ups cannot follow them.
pub(crate) fn pin_the_rest(program: &mut Program, bodies: &Bodies, survey: &Survey) {
    let mut followed: FxHashSet<(ClassId, Symbol)> = FxHashSet::default();
    let mut are_all_in_sight = survey.is_closed();
    for (class, uses) in survey.classes.iter().filter(|(_, uses)| uses.reads.contains(Reads::CLASS_BY_NAME)) {
        are_all_in_sight &= program[*class].methods().all(|method| program[method].code.is_none())
            && !uses.members.iter().any(|used| used.way == Way::Handle && used.holder == Type::CLASS);
        for (.., name) in program[*class].methods().filter_map(|method| bodies.get(method)).flat_map(lookups) {
            are_all_in_sight &= name.is_some();
            followed.extend(name.map(|name| (*class, name)));
        }
    }
    let is_looked_up = |&class: &ClassId| program.pins.has(class, Pin::LOOKED_UP);
    let mut pinned: Vec<ClassId> = program.classes().iter().copied().filter(is_looked_up).collect();
    if are_all_in_sight {
        // A string that no look-up beside it takes may be on its way to one in the JDK.
        let is_only_looked_up = |name: Symbol| {
            survey
                .classes
                .iter()
                .all(|(class, uses)| !uses.strings.contains(&name) || followed.contains(&(*class, name)))
        };
        pinned.retain(|&class| !is_only_looked_up(program[class].ty().binary_name()));
    }
    let cause = Cause::Platform("the program looks it up by its name");
    pinned.into_iter().for_each(|class| program.pins.add(class, Pin::NO_RENAME | Pin::NO_REPACKAGE, &cause));
}

/// Gives each look-up the new name of its class, except where `-adaptclassstrings` sees to that.
pub(crate) fn follow(renamer: Renamer<'_>, program: &Program, bodies: &mut Bodies, survey: &Survey, lens: &Lens) {
    let classes = survey.classes.iter().filter(|(_, uses)| uses.reads.contains(Reads::CLASS_BY_NAME));
    let adapted = &renamer.rules.renaming.adapt_class_strings;
    let classes = classes.filter(|(class, _)| !adapted.matches_class(program[*class].original()));
    for method in classes.flat_map(|(class, _)| program[*class].methods()) {
        let Some(function) = bodies.get_mut(method) else { continue };
        let new_name = |(call, operand, name): (Value, usize, Option<Symbol>)| {
            let ty = Type::from_binary_name(name?).ok()?;
            Some((call, operand, Some(lens.view(program).ty(ty)).filter(|&new| new != ty)?.binary_name()))
        };
        let edits: Vec<(Value, usize, Symbol)> = lookups(function).filter_map(new_name).collect();
        for &(call, operand, name) in &edits {
            let literal = function.literal(Literal::String(name));
            function.as_prim_mut(call).into_iter().for_each(|prim| prim.args[operand] = literal);
        }
        if !edits.is_empty() {
            function.normalize();
        }
    }
}
