//! Follows a library's public classes to all that they show, and pins it.

use std::cell::RefCell;

use indexmap::IndexMap;
use jarpress_classfile::{Flags, Visibility};
use jarpress_kotlin::{CompilerNeeds, Members};
use jarpress_program::{Cause, ClassId, Item, Pin, Program};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::own_code::{OwnCode, is_declared_public};
use crate::signatures::types_in;

const IN_API: Pin = Pin::KEEP.union(Pin::KEEP_ATTRIBUTES);

/// A class of a dependency that users of the library get to see.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ShownType {
    /// The class.
    pub class: ClassId,
    /// The first item that was found to show it. That may be in another class of a dependency.
    pub shown_by: Item,
}

/// Pins the API of the library whose own code is in these inputs. All other inputs are its dependencies. Returns their
/// classes that show in the API, those first that the library's own code shows.
pub fn pin_api(program: &mut Program, own_code: &[OwnCode]) -> Vec<ShownType> {
    let mut closure = Closure { program, own_code, found: IndexMap::default(), pins: Vec::new() };
    let offered = |&&class: &&ClassId| closure.owner(class).is_some_and(|owner| owner.offers(program, class));
    let offered: Vec<ClassId> = program.classes().iter().filter(offered).copied().collect();
    offered.into_iter().for_each(|class| closure.reach(class, class.into()));
    let mut next = 0;
    while let Some((&class, _)) = closure.found.get_index(next) {
        closure.add_class(class);
        next += 1;
    }
    closure.hide_the_rest();

    let of_dependencies = closure.found.iter().filter(|(class, _)| closure.owner(**class).is_none());
    let shown = of_dependencies.map(|(&class, &shown_by)| ShownType { class, shown_by }).collect();
    for (item, pin, why) in closure.pins {
        program.pins.add(item, pin, &Cause::Platform(why));
    }
    shown
}

struct Closure<'a> {
    program: &'a Program,
    own_code: &'a [OwnCode],
    /// The classes of the API in the order in which they were found, each with the item that led to it.
    found: IndexMap<ClassId, Item, FxBuildHasher>,
    pins: Vec<(Item, Pin, &'static str)>,
}

impl<'a> Closure<'a> {
    /// `None` for a class of a dependency.
    fn owner(&self, class: ClassId) -> Option<&'a OwnCode> {
        let origin = self.program[class].origin()?;
        self.own_code.iter().find(|own| own.input == origin.input)
    }

    fn reach(&mut self, class: ClassId, from: Item) {
        for &version in [class].iter().chain(self.program[class].variants()) {
            self.found.entry(version).or_insert(from);
        }
    }

    fn add_class(&mut self, class: ClassId) {
        let program = self.program;
        let is_own = self.owner(class).is_some();
        // A user may have the whole dependency on the class path too, whose other classes then link against this copy.
        // So what Kotlin calls `internal` stays in a dependency.
        let kotlin = Members::of(program, class);
        let is_visible = |member: Item| {
            kotlin.is_visible(program, member)
                || (!is_own && program.flags_of(member).visibility() >= Visibility::Protected)
        };
        for item in [class.into()].into_iter().chain(program[class].members().filter(|&member| is_visible(member))) {
            self.pins.push((item, IN_API, "it is part of the API"));
            let shown = types_in(program, item).into_iter().filter_map(|ty| program.input_class(ty.element()));
            shown.for_each(|shown| self.reach(shown, item));
        }
        let rows = program[class].attributes.inner_classes.iter().filter(|row| row.outer == Some(program[class].ty()));
        let nested = rows.filter_map(|row| program.input_class(row.inner)).filter(|&nested| {
            is_declared_public(program, nested) && jarpress_kotlin::is_visible(program, nested) != Some(false)
        });
        nested.chain(program.outer_class(class)).for_each(|other| self.reach(other, class.into()));

        // A Kotlin declaration may have members in other classes, such as the facade of a multi-file class.
        let others: RefCell<FxHashMap<ClassId, Members>> = RefCell::default();
        let is_used = |member: Item| match program.holder_of(member) {
            holder if holder == class => is_visible(member),
            holder => {
                let mut others = others.borrow_mut();
                others.entry(holder).or_insert_with(|| Members::of(program, holder)).is_visible(program, member)
            }
        };
        let needs = CompilerNeeds::of(program, class, is_used);
        needs.classes.iter().for_each(|&other| self.reach(other, class.into()));
        for &(item, pin) in &needs.pins {
            self.pins.push((item, pin, "the Kotlin compiler needs it to compile against the API"));
            // Inlined code links against it from the user's own classes.
            if let Item::Class(other) = item
                && self.owner(other).is_none()
            {
                self.reach(other, class.into());
            }
        }
    }

    /// Making a class or a member public would add to the API, and a method of a user's subclass might override it.
    fn hide_the_rest(&mut self) {
        let program = self.program;
        for &class in program.classes() {
            let (is_own, is_in_api) = (self.owner(class).is_some(), self.found.contains_key(&class));
            // The users of a dependency's class may be moved away from it, and then need more than package access.
            let must_stay_hidden = |&member: &Item| {
                is_own || matches!(member, Item::Method(it) if program[it].flags.visibility() == Visibility::Private)
            };
            let members = program[class].members().filter(|_| is_in_api).filter(must_stay_hidden);
            let hidden = members
                .chain(is_own.then_some(class.into()))
                .filter(|&item| !program.flags_of(item).contains(Flags::PUBLIC));
            // What Kotlin calls `internal` is public on the JVM, but has a name that no subclass is likely to use.
            let is_extensible = is_in_api && !program[class].flags.contains(Flags::FINAL);
            let overridable = program[class].methods().filter(|&it| {
                is_extensible && program[it].is_virtual() && program[it].flags.visibility() >= Visibility::Protected
            });
            self.pins.extend(
                overridable.map(|it| (it.into(), Pin::NO_RENAME, "a user's subclass might take a new name too")),
            );
            self.pins.extend(hidden.map(|item| (item, Pin::NO_WIDEN, "it must not become part of the API")));
        }
    }
}
