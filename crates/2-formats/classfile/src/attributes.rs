//! The attributes of classes and members (JVMS 4.7). An attribute that is absent is `None` or empty.
#![allow(missing_docs, reason = "each field is named after the attribute or item that the JVMS defines")]

use jarpress_names::{Constant, MethodRef, Signature, Symbol, Type};

use crate::{Flags, Module};

/// What classes, fields, methods and record components can all carry.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct CommonAttributes {
    /// The generic signature.
    pub signature: Option<Symbol>,
    pub deprecated: bool,
    pub synthetic: bool,
    pub annotations: ByRetention<Vec<Annotation>>,
    pub type_annotations: ByRetention<Vec<TypeAnnotation>>,
    pub unknown: Vec<UnknownAttribute>,
}

/// The `RuntimeVisible` and the `RuntimeInvisible` form of an attribute.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct ByRetention<T> {
    pub visible: T,
    pub invisible: T,
}

#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct ClassAttributes {
    pub common: CommonAttributes,
    pub source_file: Option<Symbol>,
    pub source_debug_extension: Option<Box<[u8]>>,
    pub inner_classes: Vec<InnerClass>,
    pub enclosing_method: Option<EnclosingMethod>,
    pub nest_host: Option<Type>,
    pub nest_members: Vec<Type>,
    /// `Some` for a sealed class.
    pub permitted_subclasses: Option<Vec<Type>>,
    /// `Some` for a record, even one without components.
    pub record: Option<Vec<RecordComponent>>,
    /// `Some` for a module descriptor.
    pub module: Option<Box<Module>>,
}

#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct FieldAttributes {
    pub common: CommonAttributes,
    pub constant_value: Option<Constant>,
}

#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct MethodAttributes {
    pub common: CommonAttributes,
    pub exceptions: Vec<Type>,
    /// One list for each parameter. There may be fewer than the descriptor has.
    pub parameter_annotations: ByRetention<Vec<Vec<Annotation>>>,
    pub annotation_default: Option<Box<ElementValue>>,
    pub parameters: Option<Vec<MethodParameter>>,
}

/// An attribute that the JVMS does not define. Its bytes may hold indices into the pool that it was read with.
#[derive(Clone, PartialEq, Debug)]
pub struct UnknownAttribute {
    pub name: Symbol,
    pub bytes: Box<[u8]>,
}

impl UnknownAttribute {
    /// Whether the attribute is sure to hold no pool index, because it is empty or its format is known. The writer
    /// builds a new pool, so it drops every other unknown attribute, such as `ScalaInlineInfo`. The JVM reads none.
    pub fn is_writable(&self) -> bool {
        self.bytes.is_empty() || matches!(self.name.as_bytes(), b"Scala" | b"ScalaSig" | b"TASTY")
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct InnerClass {
    pub inner: Type,
    /// `None` for a local or anonymous class.
    pub outer: Option<Type>,
    /// `None` for an anonymous class.
    pub simple_name: Option<Symbol>,
    pub flags: Flags,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct EnclosingMethod {
    pub class: Type,
    /// `None` inside an initializer.
    pub method: Option<Signature>,
}

impl EnclosingMethod {
    pub fn method_ref(self) -> Option<MethodRef> {
        self.method.map(|method| method.on(self.class))
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct RecordComponent {
    pub name: Symbol,
    pub ty: Type,
    pub attributes: CommonAttributes,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct MethodParameter {
    pub name: Option<Symbol>,
    pub flags: Flags,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Annotation {
    pub ty: Type,
    pub elements: Vec<(Symbol, ElementValue)>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum ElementValue {
    /// A primitive or a string, with the element's type, which tells `boolean` from `int`.
    Constant(Type, Constant),
    Enum {
        ty: Type,
        name: Symbol,
    },
    Class(Type),
    Annotation(Annotation),
    Array(Vec<ElementValue>),
}

/// An annotation on a type in a declaration.
#[derive(Clone, PartialEq, Debug)]
pub struct TypeAnnotation {
    /// `target_type`, `target_info` and `type_path` as they are encoded. They hold no pool index.
    pub target: Box<[u8]>,
    pub annotation: Annotation,
}
