//! What each field of each message holds, as far as that matters for names.
//!
//! The numbers are those of Kotlin's `metadata.proto` and `jvm_metadata.proto`. Fields from 100 up are the JVM's
//! extensions.

/// A kind of message.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Shape {
    Class,
    Package,
    Constructor,
    Function,
    Property,
    TypeAlias,
    EnumEntry,
    Parameter,
    Type,
    TypeArgument,
    TypeParameter,
    TypeTable,
    Annotation,
    AnnotationArgument,
    AnnotationValue,
    Contract,
    Effect,
    Expression,
    RequirementTable,
    Requirement,
    /// The name and the descriptor of a JVM method or field.
    Signature,
    /// The JVM members of a property.
    PropertySignature,
}

/// What a field holds.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// Flags, constants, or indices into other tables than that of the strings.
    Plain,
    /// The index of a string.
    Text,
    /// The index of the name of a class.
    Class,
    /// The index of the name of a type alias.
    Alias,
    Message(Shape),
}

/// The fields that are read or edited by number.
pub(crate) mod field {
    pub(crate) const CLASS_FLAGS: u32 = 1;
    pub(crate) const CLASS_NAME: u32 = 3;
    pub(crate) const COMPANION: u32 = 4;
    pub(crate) const SUPERTYPE: u32 = 6;
    pub(crate) const NESTED_CLASS: u32 = 7;
    pub(crate) const SEALED_SUBCLASS: u32 = 16;
    pub(crate) const TYPE_TABLE: u32 = 30;
    pub(crate) const JVM_SIGNATURE: u32 = 100;

    pub(crate) const TYPE_ARGUMENT: u32 = 2;
    pub(crate) const TYPE_CLASS: u32 = 6;
    pub(crate) const OUTER_TYPE: u32 = 10;
    pub(crate) const ABBREVIATED_TYPE: u32 = 13;

    pub(crate) const UNDERLYING_TYPE: u32 = 4;
    pub(crate) const EXPANDED_TYPE: u32 = 6;

    pub(crate) const SIGNATURE_NAME: u32 = 1;
    pub(crate) const SIGNATURE_DESCRIPTOR: u32 = 2;
}

impl Shape {
    /// `None` for a field that is not known. The data of compiler plugins is among those, since it may hold any name.
    pub(crate) fn content(self, number: u32) -> Option<Content> {
        use Content::{Alias, Class, Message, Plain, Text};
        Some(match (self, number) {
            (Self::Class, 1 | 2 | 19 | 21 | 31 | 104) => Plain,
            (Self::Class, 3 | 16) => Class,
            // kotlinx.serialization lists the names of properties under 18000.
            (Self::Class, 4 | 7 | 17 | 101 | 103 | 18000) => Text,
            (Self::Class, 5) => Message(Self::TypeParameter),
            (Self::Class, 6 | 18 | 20) => Message(Self::Type),
            (Self::Class, 8) => Message(Self::Constructor),
            (Self::Class, 9) | (Self::Package, 3) => Message(Self::Function),
            (Self::Class, 10 | 102) | (Self::Package, 4 | 102) => Message(Self::Property),
            (Self::Class, 11) | (Self::Package, 5) => Message(Self::TypeAlias),
            (Self::Class, 13) => Message(Self::EnumEntry),
            (Self::Class, 25) => Message(Self::Annotation),
            (Self::Class | Self::Package | Self::Function, 30) => Message(Self::TypeTable),
            (Self::Class | Self::Package, 32) => Message(Self::RequirementTable),
            (Self::Package, 101) => Text,

            (Self::Constructor, 1 | 31) => Plain,
            (Self::Constructor, 2) => Message(Self::Parameter),
            (Self::Constructor, 3) => Message(Self::Annotation),
            (Self::Constructor | Self::Function, 100) => Message(Self::Signature),

            (Self::Function, 1 | 7 | 8 | 9 | 11 | 31) => Plain,
            (Self::Function, 2 | 101) => Text,
            (Self::Function, 3 | 5 | 10) => Message(Self::Type),
            (Self::Function | Self::Property, 4) => Message(Self::TypeParameter),
            (Self::Function, 6 | 13) => Message(Self::Parameter),
            (Self::Function, 12 | 34) => Message(Self::Annotation),
            (Self::Function, 32) => Message(Self::Contract),

            (Self::Property, 1 | 7..=11 | 13 | 31 | 101) => Plain,
            (Self::Property, 2) => Text,
            (Self::Property, 3 | 5 | 12) => Message(Self::Type),
            (Self::Property, 6 | 17) => Message(Self::Parameter),
            (Self::Property, 14..=16 | 33..=35) => Message(Self::Annotation),
            (Self::Property, 40 | 41) => Message(Self::Contract),
            (Self::Property, 100) => Message(Self::PropertySignature),

            (Self::TypeAlias, 1 | 5 | 7 | 31) => Plain,
            (Self::TypeAlias, 2) => Text,
            (Self::TypeAlias, 3) => Message(Self::TypeParameter),
            (Self::TypeAlias, 4 | 6) => Message(Self::Type),
            (Self::TypeAlias, 8) => Message(Self::Annotation),

            (Self::EnumEntry, 1) => Text,
            (Self::EnumEntry, 2) => Message(Self::Annotation),

            (Self::Parameter, 1 | 5 | 6) => Plain,
            (Self::Parameter, 2) => Text,
            (Self::Parameter, 3 | 4) => Message(Self::Type),
            (Self::Parameter, 7) => Message(Self::Annotation),
            (Self::Parameter, 8) => Message(Self::AnnotationValue),

            (Self::Type, 1 | 3 | 7 | 8 | 11 | 14 | 101) => Plain,
            (Self::Type, 2) => Message(Self::TypeArgument),
            (Self::Type, 4 | 9) => Text,
            (Self::Type, 5 | 10 | 13) => Message(Self::Type),
            (Self::Type, 6) => Class,
            (Self::Type, 12) => Alias,
            (Self::Type | Self::TypeParameter, 100) => Message(Self::Annotation),
            (Self::TypeArgument, 1 | 3) | (Self::TypeParameter, 1 | 3 | 4 | 6) | (Self::TypeTable, 2) => Plain,
            (Self::TypeArgument, 2) | (Self::TypeParameter, 5) | (Self::TypeTable, 1) => Message(Self::Type),
            (Self::TypeParameter, 2) => Text,

            (Self::Annotation, 1) | (Self::AnnotationValue, 6) => Class,
            (Self::Annotation, 2) => Message(Self::AnnotationArgument),
            (Self::AnnotationArgument, 1) | (Self::AnnotationValue, 5 | 7) => Text,
            (Self::AnnotationArgument, 2) | (Self::AnnotationValue, 9) => Message(Self::AnnotationValue),
            (Self::AnnotationValue, 1..=4 | 10 | 11) => Plain,
            (Self::AnnotationValue, 8) => Message(Self::Annotation),

            (Self::Contract, 1) => Message(Self::Effect),
            (Self::Effect, 1 | 4 | 5) | (Self::Expression, 1..=3 | 5) => Plain,
            (Self::Effect, 2 | 3) | (Self::Expression, 6 | 7) => Message(Self::Expression),
            (Self::Expression, 4) => Message(Self::Type),

            (Self::RequirementTable, 1) => Message(Self::Requirement),
            (Self::Requirement, 1..=4 | 6) => Plain,
            (Self::Requirement, 5) | (Self::Signature, 1 | 2) => Text,
            (Self::PropertySignature, 1..=5) => Message(Self::Signature),
            _ => return None,
        })
    }
}
