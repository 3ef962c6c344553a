//! Which values the analysis tracks, by their declared type.

use jarpress_names::{Symbol, Type};
use jarpress_program::{Item, Program};

/// What a variable of some type can hold that matters to reflection.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Sort {
    /// Only an instance of that type, or a number. It is not tracked.
    Plain,
    Text,
    /// A class or a member, or something that stands for some: a generic type, a package, a method handle.
    Mirror,
    /// An array of followed values, or an object of a generic type of the JDK: a collection, a function, a future. A string
    /// builder holds what was appended to it.
    Container,
    /// Any of these.
    Any,
}

bitflags::bitflags! {
    /// What a mirror can stand for.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub(crate) struct Kinds: u8 {
        const CLASS = 1 << 0;
        const FIELD = 1 << 1;
        const METHOD = 1 << 2;
        const CONSTRUCTOR = 1 << 3;
    }
}

impl Kinds {
    /// For a type of the sort [`Sort::Mirror`] or [`Sort::Any`], or an array of one.
    pub(crate) fn of_type(ty: Type) -> Self {
        let name = ty.element().internal_name();
        match name.strip_prefix(b"java/lang/reflect/").unwrap_or(name) {
            b"Field" | b"RecordComponent" => Self::FIELD,
            b"Method" => Self::METHOD,
            b"Constructor" => Self::CONSTRUCTOR,
            b"Executable" | b"Parameter" => Self::METHOD | Self::CONSTRUCTOR,
            b"Member" | b"AccessibleObject" | b"java/lang/invoke/MethodHandle" => !Self::CLASS,
            b"AnnotatedElement" | b"GenericDeclaration" | b"java/lang/Object" => Self::all(),
            _ => Self::CLASS,
        }
    }

    pub(crate) fn of_item(program: &Program, item: Item) -> Self {
        match item {
            Item::Class(_) => Self::CLASS,
            Item::Field(_) => Self::FIELD,
            Item::Method(method) if program[method].is_constructor() => Self::CONSTRUCTOR,
            Item::Method(method) if program[method].name() == Symbol::CLINIT => Self::empty(),
            Item::Method(_) => Self::METHOD,
        }
    }
}

impl Sort {
    pub(crate) fn of(program: &Program, ty: Type) -> Self {
        match ty {
            Type::STRING => Self::Text,
            Type::OBJECT | Type::SERIALIZABLE | Type::CLONEABLE => Self::Any,
            Type::CLASS | Type::METHOD_TYPE | Type::METHOD_HANDLE => Self::Mirror,
            Type::ENUM => Self::Plain,
            _ if ty.is_array() && Self::of(program, ty.element()) != Self::Plain => Self::Container,
            _ if !ty.is_class() => Self::Plain,
            _ => match program.class(ty).map(|class| &program[class]).filter(|class| class.is_in_jdk()) {
                Some(class) => {
                    let is_generic =
                        class.attributes.common.signature.is_some_and(|it| it.as_bytes().starts_with(b"<"));
                    Self::of_jdk_class(ty.internal_name(), is_generic)
                }
                None => Self::Plain,
            },
        }
    }

    fn of_jdk_class(name: &[u8], is_generic: bool) -> Self {
        let by_genericity = if is_generic { Self::Container } else { Self::Plain };
        match name.strip_prefix(b"java/lang/").unwrap_or_default() {
            b"CharSequence" => Self::Text,
            b"StringBuilder" | b"StringBuffer" => Self::Container,
            b"Comparable" | b"constant/Constable" => Self::Any,
            b"Package" | b"invoke/MethodHandles$Lookup" => Self::Mirror,
            rest => match rest.strip_prefix(b"reflect/") {
                None | Some(b"InvocationHandler" | b"Proxy") => by_genericity,
                Some(name) if name.ends_with(b"Exception") || name.ends_with(b"Error") => Self::Plain,
                Some(_) => Self::Mirror,
            },
        }
    }

    pub(crate) fn is_followed(program: &Program, ty: Type) -> bool {
        Self::of(program, ty) != Self::Plain
    }
}

pub(crate) fn is_builder(ty: Type) -> bool {
    ty == Type::STRING_BUILDER || ty.internal_name() == b"java/lang/StringBuffer"
}
