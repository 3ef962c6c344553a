//! Makes the metadata of one class say what the class now is.

use jarpress_kotlin_metadata::{
    ClassName, Declaration, DeclarationKind, JvmMember, Mention, Metadata, Role, Visibility,
};
use jarpress_names::{Proto, Symbol, Type};
use jarpress_program::{Cause, ClassId, Item, Pin, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::described::{Described, annotation_of, nested_type};
use crate::new_names::InputNames;

/// Who reads the metadata of a class, and so which declarations it has to list.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Reader {
    /// The program itself. It could tell if a declaration went missing, so all stay.
    Reflection,
    /// The compiler. Only what other code may use stays, since the rest may have been fitted to its present callers.
    Compiler,
    /// Nobody that we know to decode it. A declaration stays if its members do.
    Unknown,
}

pub(crate) struct Rewriter<'a> {
    program: &'a Program,
    names: &'a InputNames,
    relocate: &'a (dyn Fn(&str) -> Option<String> + Sync),
    /// The new name of each type alias that stays.
    aliases: FxHashMap<ClassName, ClassName>,
    /// The packages of the input. An alias in another package is a library's.
    packages: FxHashSet<&'static [u8]>,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(
        program: &'a Program,
        names: &'a InputNames,
        relocate: &'a (dyn Fn(&str) -> Option<String> + Sync),
        all: &[&(Described, Reader)],
    ) -> Self {
        let mut rewriter = Self { program, names, relocate, aliases: FxHashMap::default(), packages: names.packages() };
        for (described, reader) in all {
            let is_alias = |it: &&Declaration| it.kind == DeclarationKind::TypeAlias && stays_bodiless(it, *reader);
            for alias in described.metadata.declarations.iter().filter(is_alias) {
                let [old, new] =
                    rewriter.scopes(described).map(|scope| ClassName::new(&format!("{scope}{}", alias.name)));
                rewriter.aliases.insert(old, new);
            }
        }
        rewriter
    }

    /// What stands before the name of an alias in a class or a file: in the input, and now.
    fn scopes(&self, described: &Described) -> [String; 2] {
        let class = &self.program[described.class];
        if let Some(name) = described.metadata.name() {
            return [name, self.names.class_name(self.program, name).unwrap_or(name)].map(|it| format!("{}.", it.text));
        }
        let old = described.metadata.package.map_or_else(|| package_of(class.original()), |it| it.to_string());
        [old, self.package(described)].map(|it| if it.is_empty() { it } else { it.replace('.', "/") + "/" })
    }

    /// The package that Kotlin now sees a file in, with dots.
    pub(crate) fn package(&self, described: &Described) -> String {
        let class = &self.program[described.class];
        match described.metadata.package.map(|it| it.to_string()) {
            Some(package) if class.ty().package() == class.original().package() => package,
            Some(package) => (self.relocate)(&package).unwrap_or(package),
            None => package_of(class.ty()),
        }
    }

    pub(crate) fn rewrite(&self, described: &Described, reader: Reader) -> Metadata {
        let (program, class) = (self.program, described.class);
        let is_whole = reader == Reader::Reflection;
        let mut metadata = described.metadata.clone();
        let mut items = described.items.iter();
        metadata.declarations.retain_mut(|declaration| {
            let items = items.next().expect("there is a list for each declaration");
            self.follow_declaration(declaration, items, reader)
        });

        // A class that has lost its metadata looks like a Java class, which these lists must not name.
        let described_class = |original: Type| {
            self.names.surviving(program, original).filter(|&it| is_whole || annotation_of(program, it).is_some())
        };
        let is_listed = |original: Type| is_whole || self.names.get(original).is_none();
        let nested_name = |name: Symbol| {
            let original = nested_type(program[class].original(), name)?;
            let new = described_class(original).and_then(|nested| self.simple_name(class, nested));
            new.or(is_listed(original).then_some(name))
        };
        metadata.nested_classes = metadata.nested_classes.iter().filter_map(|&name| nested_name(name)).collect();
        // A companion object is reached through the field of its name.
        let has_field = |name: &Symbol| program[class].fields().any(|field| program[field].name() == *name);
        metadata.companion = metadata.companion.and_then(nested_name).filter(|name| is_whole || has_field(name));
        let stays = |original: Type| is_listed(original) || described_class(original).is_some();
        metadata.sealed_subclasses.retain(|name| name.to_jvm().is_none_or(stays));
        metadata.parts.retain(|&part| stays(part));
        for ty in metadata.parts.iter_mut().chain(&mut metadata.facade) {
            *ty = self.ty(*ty);
        }
        metadata.package = metadata.package.map(|_| Symbol::new(&self.package(described)));

        if !is_whole {
            metadata.retain_supertypes(|name| self.is_still_supertype(class, name));
        }
        metadata.map_names(|mention, name| {
            let new = match mention {
                Mention::Class => self.names.class_name(program, name),
                Mention::Alias => self.alias(name),
            };
            // Every reader has its own description of the standard library.
            let is_standard = mention == Mention::Class && name.text.as_bytes().starts_with(b"kotlin/");
            new.or((is_whole || is_standard).then_some(name))
        });
        metadata
    }

    fn ty(&self, original: Type) -> Type {
        self.names.ty(self.program, original).unwrap_or(original)
    }

    fn alias(&self, name: ClassName) -> Option<ClassName> {
        let is_of_library = || name.to_jvm().is_none_or(|it| !self.packages.contains(it.package()));
        self.aliases.get(&name).copied().or_else(|| is_of_library().then_some(name))
    }

    /// The name of `nested` within `outer`, if it is still nested there.
    fn simple_name(&self, outer: ClassId, nested: ClassId) -> Option<Symbol> {
        let rest = self.program[nested].ty().internal_name().strip_prefix(self.program[outer].ty().internal_name())?;
        rest.strip_prefix(b"$").map(Symbol::from_bytes)
    }

    /// A supertype goes if it is merged into the class, or if it is an interface that nothing uses.
    fn is_still_supertype(&self, class: ClassId, name: ClassName) -> bool {
        let program = self.program;
        let Some(supertype) = name.to_jvm().and_then(|ty| self.names.get(ty)) else { return true };
        !program[supertype].is_removed() && program.inherits(class, supertype)
    }

    /// Returns whether the declaration stays.
    fn follow_declaration(&self, declaration: &mut Declaration, items: &[Option<Item>], reader: Reader) -> bool {
        let (mut items, mut is_usable, mut is_broken) = (items.iter(), false, false);
        let is_bodiless = items.as_slice().iter().all(Option::is_none);
        let is_property = declaration.kind == DeclarationKind::Property;
        declaration.members.retain_mut(|member| {
            member.descriptor = self.descriptor(member);
            let Some(item) = items.next().copied().flatten() else { return true };
            if !self.is_as_declared(item, member) {
                is_broken |= !is_property || member.role == Role::Getter;
                return reader == Reader::Reflection;
            }
            member.name = self.program.name_of(item);
            is_broken |= reader == Reader::Compiler && member.is_inline && !self.program.pins.keeps_bytecode(item);
            is_usable |= member.role != Role::Annotations && (reader != Reader::Compiler || self.is_for_others(item));
            true
        });
        reader == Reader::Reflection
            || (is_usable && !is_broken)
            || (is_bodiless && stays_bodiless(declaration, reader))
    }

    fn is_for_others(&self, member: Item) -> bool {
        let pins = &self.program.pins;
        pins.keeps_attributes(member) || pins.cause(member, Pin::NO_SHRINK).and_then(Cause::rule).is_some()
    }

    /// The descriptor of a member, with the new names of its classes.
    fn descriptor(&self, member: &JvmMember) -> Symbol {
        let old = member.descriptor.as_bytes();
        let new = match member.role {
            Role::Field => Type::from_descriptor(old).map(|ty| self.ty(ty).descriptor()),
            _ => Proto::from_descriptor(old).map(|proto| proto.map_types(|ty| self.ty(ty)).descriptor()),
        };
        new.map_or(member.descriptor, Symbol::from_bytes)
    }

    /// Whether a member is still in its class with the descriptor that `declared` has, so that only its name may differ.
    fn is_as_declared(&self, member: Item, declared: &JvmMember) -> bool {
        let program = self.program;
        let (is_there, old_holder, descriptor) = match member {
            Item::Field(it) => (program.has_field(it), program[it].original().holder, program[it].ty().descriptor()),
            Item::Method(it) => {
                (program.has_method(it), program[it].original().holder, program[it].proto().descriptor())
            }
            Item::Class(_) => return false,
        };
        is_there
            && program[program.holder_of(member)].original() == old_holder
            && declared.descriptor.as_bytes() == descriptor
    }
}

/// Whether a declaration stays that has no JVM member, as a type alias has not.
fn stays_bodiless(declaration: &Declaration, reader: Reader) -> bool {
    reader != Reader::Compiler || matches!(declaration.visibility, Visibility::Public | Visibility::Protected)
}

fn package_of(class: Type) -> String {
    Symbol::from_bytes(class.package()).text().replace('/', ".")
}
