//! What the Kotlin compiler needs of a class besides the members that its user calls.

use jarpress_kotlin_metadata::{DeclarationKind, Kind, Role, Visibility, annotation_type};
use jarpress_names::Symbol;
use jarpress_program::{ClassId, Item, MethodId, Pin, Program};
use rustc_hash::FxHashSet;

use crate::described::{Described, base_name, class_named, nested_class};
use crate::inlining;
use crate::mentions::mentioned;

const FOUND_BY_NAME: Pin = Pin::KEEP.union(Pin::KEEP_ATTRIBUTES);

/// What must stay so that Kotlin source can be compiled against one class.
#[derive(Default, Debug)]
#[non_exhaustive]
pub struct CompilerNeeds {
    /// The pins that this takes.
    pub pins: Vec<(Item, Pin)>,
    /// The classes that the compiler goes on to read, such as the types of parameters. They have needs of their own.
    pub classes: Vec<ClassId>,
}

impl CompilerNeeds {
    /// The needs of a class, if other code uses those of its members that `is_used` accepts. A class without Kotlin
    /// metadata has none.
    pub fn of(program: &Program, class: ClassId, is_used: impl Fn(Item) -> bool) -> Self {
        let mut needs = Self::default();
        let inline = match Described::read(program, class) {
            None => return needs,
            Some(Ok(described)) => {
                needs.add_class(program, &described, &is_used);
                needs.add_declarations(program, &described, &is_used)
            }
            // Any method that the metadata may name may be an inline function then.
            Some(Err(_)) => {
                let mut methods = Vec::new();
                for item in mentioned(program, class) {
                    needs.pins.push((item, FOUND_BY_NAME));
                    match item {
                        Item::Class(class) => needs.classes.push(class),
                        Item::Method(method) => methods.push(method),
                        Item::Field(_) => {}
                    }
                }
                methods
            }
        };
        if let Some(annotation) = program.input_class(annotation_type()) {
            needs.pins.extend(program[annotation].members().chain([annotation.into()]).map(|item| (item, Pin::KEEP)));
        }
        needs.pins.extend(inlining::pins(program, inline));
        needs
    }

    fn add_class(&mut self, program: &Program, described: &Described, is_used: &impl Fn(Item) -> bool) {
        let (class, metadata) = (described.class, &described.metadata);
        self.classes.extend(metadata.header_classes().into_iter().filter_map(|name| class_named(program, name)));
        self.classes.extend(program.outer_class(class));
        // The compiler reads the declarations of a multi-file class from its parts, and calls them through its facade.
        let has_used_member = |part: &Described| {
            part.items.iter().flatten().flatten().any(|&member| counterparts(program, class, member).any(is_used))
        };
        let is_needed = |&part: &ClassId| {
            Described::readable(program, part).is_none_or(|it| has_used_member(&it) || has_public_alias(&it))
        };
        let parts = metadata.parts.iter().filter_map(|&part| program.input_class(part)).filter(is_needed);
        for other in parts.chain(metadata.facade.and_then(|facade| program.input_class(facade))) {
            self.pins.extend([(class.into(), Pin::NO_REPACKAGE), (other.into(), Pin::NO_REPACKAGE)]);
            self.classes.push(other);
        }
        // An object is reached through a field, which has the name of the object if that is a companion.
        let instance = match program.outer_class(class).filter(|_| metadata.is_companion()) {
            Some(outer) => {
                self.pins.push((class.into(), FOUND_BY_NAME));
                let is_instance = |&it: &_| nested_class(program, outer, program.name_of(it)) == Some(class);
                program[outer].fields().find(is_instance)
            }
            None => program[class].field(Symbol::new("INSTANCE"), program[class].ty()),
        };
        self.pins.extend(instance.filter(|_| metadata.kind == Kind::Class).map(|it| (it.into(), FOUND_BY_NAME)));
    }

    /// Returns the methods that are inline.
    fn add_declarations(
        &mut self,
        program: &Program,
        described: &Described,
        is_used: &impl Fn(Item) -> bool,
    ) -> Vec<MethodId> {
        let (class, metadata) = (described.class, &described.metadata);
        let facade = metadata.facade.and_then(|facade| program.input_class(facade));
        let is_used =
            |item: Item| is_used(item) || facade.is_some_and(|it| counterparts(program, it, item).any(is_used));
        let (mut inline, mut used_names, mut inline_names) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for (declaration, members) in described.declarations() {
            // The compiler boxes and unboxes a value class by itself, however private its content is.
            let is_content = metadata.is_value_class()
                && (declaration.kind == DeclarationKind::Constructor
                    || members.iter().any(|(member, _)| member.role == Role::Field));
            let is_bodiless = members.is_empty() && declaration.visibility != Visibility::Private;
            if !is_content && !is_bodiless && !members.iter().any(|&(_, item)| is_used(item)) {
                continue;
            }
            if !is_bodiless || declaration.visibility != Visibility::Internal {
                self.classes.extend(declaration.classes().into_iter().filter_map(|name| class_named(program, name)));
            }
            for (member, item) in members {
                if is_content || member.role == Role::Annotations || (is_used(item) && facade.is_some()) {
                    self.pins.push((item, FOUND_BY_NAME));
                }
                if let (Item::Method(method), true) = (item, is_used(item)) {
                    self.pins.push((item, Pin::KEEP_ATTRIBUTES));
                    used_names.insert(member.name);
                    inline.extend(member.is_inline.then_some(method));
                    inline_names.extend(member.is_inline.then_some(member.name));
                }
            }
        }
        for method in program[class].methods() {
            let (name, base) = (program[method].name(), base_name(program[method].name()));
            let is_boxing = metadata.is_value_class() && matches!(name.as_bytes(), b"box-impl" | b"unbox-impl");
            if name != base && inline_names.contains(&base) {
                inline.push(method);
            } else if is_boxing || (name != base && used_names.contains(&base)) {
                self.pins.push((method.into(), FOUND_BY_NAME));
            }
        }
        inline
    }
}

fn has_public_alias(described: &Described) -> bool {
    let mut declarations = described.metadata.declarations.iter();
    declarations.any(|it| it.kind == DeclarationKind::TypeAlias && it.visibility == Visibility::Public)
}

/// A member of a part of a multi-file class, and the member of the facade that stands for it.
fn counterparts(program: &Program, facade: ClassId, member: Item) -> impl Iterator<Item = Item> {
    let in_facade = match member {
        Item::Method(method) => program[facade].method(program[method].signature()).map(Item::from),
        Item::Field(field) => program[facade].field(program[field].name(), program[field].ty()).map(Item::from),
        Item::Class(_) => None,
    };
    in_facade.into_iter().chain([member])
}
