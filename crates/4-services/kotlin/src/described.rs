//! The metadata of a class, with the members of the program that each declaration stands for.

use jarpress_classfile::Annotation;
use jarpress_kotlin_metadata::{ClassName, Declaration, Error, JvmMember, Metadata, Role, annotation_type};
use jarpress_names::{Proto, Signature, Symbol, Type};
use jarpress_program::{ClassId, Item, Program};

#[derive(Debug)]
pub(crate) struct Described {
    pub(crate) class: ClassId,
    pub(crate) metadata: Metadata,
    /// For each declaration, the item behind each of its JVM members. The input may lack one: an annotation class has
    /// no constructor on the JVM, and some builds remove methods after compiling.
    pub(crate) items: Vec<Vec<Option<Item>>>,
}

impl Described {
    /// `None` for a class without metadata. The program must still be as it was read.
    pub(crate) fn read(program: &Program, class: ClassId) -> Option<Result<Self, Error>> {
        Some(Metadata::read(annotation_of(program, class)?).map(|metadata| {
            // The fields of a companion object are in the class around it, the constants of a multi-file class are in its
            // facade, and some methods of an interface are in a helper.
            let outer = program.outer_class(class).filter(|_| metadata.is_companion());
            let facade = metadata.facade.and_then(|facade| program.input_class(facade));
            let holders = [Some(class), outer, facade, nested_class(program, class, Symbol::new("DefaultImpls"))];
            let find = |member: &JvmMember| holders.iter().flatten().find_map(|&it| declared(program, it, member));
            let items = metadata.declarations.iter().map(|it| it.members.iter().map(find).collect()).collect();
            Self { class, metadata, items }
        }))
    }

    /// `None` also if the metadata cannot be read.
    pub(crate) fn readable(program: &Program, class: ClassId) -> Option<Self> {
        Self::read(program, class)?.ok()
    }

    /// Each declaration, with those of its JVM members that the input has.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = (&Declaration, Vec<(&JvmMember, Item)>)> {
        self.metadata.declarations.iter().zip(&self.items).map(|(declaration, items)| {
            let members = declaration.members.iter().zip(items);
            (declaration, members.filter_map(|(member, &item)| Some((member, item?))).collect())
        })
    }
}

fn declared(program: &Program, class: ClassId, member: &JvmMember) -> Option<Item> {
    let descriptor = member.descriptor.as_bytes();
    if member.role == Role::Field {
        return program[class].field(member.name, Type::from_descriptor(descriptor).ok()?).map(Item::from);
    }
    let signature = Signature { name: member.name, proto: Proto::from_descriptor(descriptor).ok()? };
    program[class].method(signature).map(Item::from)
}

pub(crate) fn annotation_of(program: &Program, class: ClassId) -> Option<&Annotation> {
    let annotations = &program[class].attributes.common.annotations.visible;
    annotations.iter().find(|annotation| annotation.ty == annotation_type())
}

/// The name that a class nested in `outer` has on the JVM.
pub(crate) fn nested_type(outer: Type, simple_name: Symbol) -> Option<Type> {
    Type::from_internal_name(&[outer.internal_name(), b"$", simple_name.as_bytes()].concat()).ok()
}

pub(crate) fn nested_class(program: &Program, outer: ClassId, simple_name: Symbol) -> Option<ClassId> {
    program.input_class(nested_type(program[outer].ty(), simple_name)?)
}

pub(crate) fn class_named(program: &Program, name: ClassName) -> Option<ClassId> {
    program.input_class(name.to_jvm()?)
}

/// The name of the function that a method belongs to. The compiler adds `run$default` for the calls of `run` that leave
/// arguments out, and `run$$forInline` as the copy of a suspending function that is meant for inlining.
pub(crate) fn base_name(name: Symbol) -> Symbol {
    let bytes = name.as_bytes();
    let base = bytes.strip_suffix(b"$default").or_else(|| bytes.strip_suffix(b"$$forInline"));
    base.map_or(name, Symbol::from_bytes)
}
