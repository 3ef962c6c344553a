//! Symbolic references to fields and methods. The holder is the class that code names, which may only inherit the
//! member.

use std::fmt;

use crate::{Proto, Symbol, Type};

/// A reference to a field. It displays as `a.B#name`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FieldRef {
    /// The class in which resolution starts.
    pub holder: Type,
    /// The field's name.
    pub name: Symbol,
    /// The field's type.
    pub ty: Type,
}

/// A reference to a method. It displays as `a.B#name(int,a.C)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MethodRef {
    /// The class or array type in which resolution starts.
    pub holder: Type,
    /// The method's name.
    pub name: Symbol,
    /// The method's descriptor.
    pub proto: Proto,
}

/// What tells the methods of one class apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    /// The method's name.
    pub name: Symbol,
    /// The method's descriptor.
    pub proto: Proto,
}

impl Signature {
    /// The static initializer.
    pub const CLINIT: Self = Self { name: Symbol::CLINIT, proto: Proto::VOID };
    /// The constructor without parameters.
    pub const DEFAULT_INIT: Self = Self { name: Symbol::INIT, proto: Proto::VOID };

    /// The reference to this method in `holder`.
    pub fn on(self, holder: Type) -> MethodRef {
        MethodRef { holder, name: self.name, proto: self.proto }
    }
}

impl MethodRef {
    /// A reference written out as `MethodRef::known("java/lang/String", "length", "()I")`.
    ///
    /// # Panics
    /// If the class name or the descriptor is malformed.
    pub fn known(holder: &str, name: &str, descriptor: &str) -> Self {
        let proto = Proto::from_descriptor(descriptor.as_bytes()).expect("the caller passes a valid descriptor");
        Self { holder: Type::class(holder), name: Symbol::new(name), proto }
    }

    /// The name and the descriptor.
    pub fn signature(self) -> Signature {
        Signature { name: self.name, proto: self.proto }
    }
}

/// How a call finds its target. The variants are named after the JVM's instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum InvokeKind {
    /// A static method of a class.
    Static,
    /// A static method of an interface.
    InterfaceStatic,
    /// A constructor, a private method or a superclass's method, without dispatch.
    Special,
    /// A private or default method of an interface, without dispatch.
    InterfaceSpecial,
    /// Dispatch on the receiver, named by a class.
    Virtual,
    /// Dispatch on the receiver, named by an interface.
    Interface,
}

impl InvokeKind {
    /// Whether the call passes a receiver before its arguments.
    pub fn has_receiver(self) -> bool {
        !matches!(self, Self::Static | Self::InterfaceStatic)
    }

    /// Whether the receiver's class selects the target.
    pub fn dispatches(self) -> bool {
        matches!(self, Self::Virtual | Self::Interface)
    }

    /// Whether the reference's holder must be an interface.
    pub fn names_interface(self) -> bool {
        matches!(self, Self::InterfaceStatic | Self::InterfaceSpecial | Self::Interface)
    }

    /// The same way of calling, for a holder that is or is not an interface.
    pub fn for_holder(self, is_interface: bool) -> Self {
        let (on_class, on_interface) = match self {
            Self::Static | Self::InterfaceStatic => (Self::Static, Self::InterfaceStatic),
            Self::Special | Self::InterfaceSpecial => (Self::Special, Self::InterfaceSpecial),
            Self::Virtual | Self::Interface => (Self::Virtual, Self::Interface),
        };
        if is_interface { on_interface } else { on_class }
    }
}

/// The four ways to use a field, named after the JVM's instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum FieldAccess {
    GetField,
    PutField,
    GetStatic,
    PutStatic,
}

impl FieldAccess {
    /// Whether the field belongs to the class and not to an instance.
    pub fn is_static(self) -> bool {
        matches!(self, Self::GetStatic | Self::PutStatic)
    }

    /// Whether the field is assigned.
    pub fn is_write(self) -> bool {
        matches!(self, Self::PutField | Self::PutStatic)
    }
}

impl fmt::Display for FieldRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.holder, self.name)
    }
}

impl fmt::Display for MethodRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}(", self.holder, self.name)?;
        for (index, param) in self.proto.params().iter().enumerate() {
            write!(f, "{}{param}", if index == 0 { "" } else { "," })?;
        }
        f.write_str(")")
    }
}
