//! Which classes and members the source of another module may use. The JVM's flags do not tell: what Kotlin calls
//! `internal` is public there, and so are many helpers of what is private.

use jarpress_classfile::{Flags, Visibility as JvmVisibility};
use jarpress_kotlin_metadata::{Kind, Role, Visibility};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Item, Program};
use rustc_hash::FxHashMap;

use crate::described::{Described, base_name, nested_class};

/// Whether Kotlin lets other modules use a class, given that they may use the class around it. `None` if the class has
/// no metadata that can be read, so that Java's rules apply.
pub fn is_visible(program: &Program, class: ClassId) -> Option<bool> {
    let described = Described::readable(program, class)?;
    Some(match described.metadata.kind {
        Kind::Class => is_open(described.metadata.visibility(), is_published(program, class.into())),
        Kind::Synthetic => !program[class].flags.contains(Flags::SYNTHETIC),
        _ => Members::of(program, class).has_visible_declaration,
    })
}

fn is_open(visibility: Visibility, is_published: bool) -> bool {
    matches!(visibility, Visibility::Public | Visibility::Protected) || is_published
}

/// `@PublishedApi` marks what is `internal`, but is used by public inline functions.
fn is_published(program: &Program, item: Item) -> bool {
    program.attributes_of(item).annotations.iter().any(|it| it.ty == Type::class("kotlin/PublishedApi"))
}

/// Tells which members of one class other modules may use.
#[derive(Default, Debug)]
pub struct Members {
    /// For the members that a declaration names.
    declared: FxHashMap<Item, bool>,
    /// Whether any declaration with this JVM name is visible. That decides on the members that the compiler adds: the
    /// overloads of `@JvmOverloads`, the copies of `@JvmStatic`, `$default` methods, and the methods of a facade.
    names: FxHashMap<Symbol, bool>,
    has_visible_declaration: bool,
    is_kotlin: bool,
}

impl Members {
    /// The answers for a class. Without metadata that can be read, they are Java's.
    pub fn of(program: &Program, class: ClassId) -> Self {
        let mut members = Self::default();
        let Some(described) = Described::readable(program, class) else { return members };
        members.is_kotlin = true;
        members.add(program, &described, true);

        let metadata = &described.metadata;
        let interface = program.outer_class(class).filter(|_| metadata.kind == Kind::Synthetic);
        let parts = metadata.parts.iter().filter_map(|&part| program.input_class(part));
        for other in parts.chain(interface).filter_map(|other| Described::readable(program, other)) {
            members.add(program, &other, true);
        }
        if let Some(name) = metadata.companion
            && let Some(companion) = nested_class(program, class, name)
            && let Some(described) = Described::readable(program, companion)
        {
            let is_visible = is_visible(program, companion) == Some(true);
            members
                .declared
                .extend(program[class].field(name, program[companion].ty()).map(|it| (it.into(), is_visible)));
            members.add(program, &described, is_visible);
        }
        members
    }

    fn add(&mut self, program: &Program, described: &Described, is_within_reach: bool) {
        for (declaration, members) in described.declarations() {
            // A property has its annotations on a method of their own.
            let is_published = members.iter().any(|&(_, item)| is_published(program, item));
            let is_visible = |visibility: Visibility| {
                is_within_reach && is_open(visibility, is_published && visibility == Visibility::Internal)
            };
            self.has_visible_declaration |= is_visible(declaration.visibility);
            for (member, item) in members {
                let is_visible = is_visible(member.visibility);
                // An inline function may be private on the JVM, since no call of it is ever left.
                let is_usable = is_public_on_jvm(program, item) || member.is_inline || member.role == Role::Annotations;
                self.declared.insert(item, is_visible && is_usable);
                *self.names.entry(member.name).or_default() |= is_visible;
            }
        }
    }

    /// Whether another module may use a member of the class, or its compiler needs that member.
    pub fn is_visible(&self, program: &Program, member: Item) -> bool {
        self.declared.get(&member).copied().unwrap_or_else(|| {
            let name = program.name_of(member);
            // The inline functions that call an accessor keep it.
            let is_accessor = self.is_kotlin
                && name.as_bytes().starts_with(b"access$")
                && program.flags_of(member).contains(Flags::SYNTHETIC);
            let is_hidden = matches!(member, Item::Method(_)) && self.names.get(&base_name(name)) == Some(&false);
            is_public_on_jvm(program, member) && !is_accessor && !is_hidden
        })
    }
}

fn is_public_on_jvm(program: &Program, member: Item) -> bool {
    program.flags_of(member).visibility() >= JvmVisibility::Protected
}
