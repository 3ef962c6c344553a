//! The types of values.

use jarpress_names::{Kind, Type};

/// The type of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ValueType {
    /// The result of a primitive that has none.
    Void,
    /// Also `boolean`, `byte`, `char` and `short`.
    Int,
    /// `long`.
    Long,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// A reference that can only be null.
    Null,
    /// Null, or an instance of this class or array type. As in the JVM's verifier, an interface promises nothing.
    Ref(Type),
    /// An object whose constructor has not run. [`Op::Construct`](crate::Op::Construct) takes it and yields the usable reference.
    Uninit(Type),
}

impl ValueType {
    /// The type of a value declared as `ty`.
    pub fn of(ty: Type) -> Self {
        match ty.kind() {
            None => Self::Void,
            Some(Kind::Reference) => Self::Ref(ty),
            Some(kind) => Self::of_kind(kind),
        }
    }

    /// The most general type of a kind.
    pub fn of_kind(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Reference => Self::Ref(Type::OBJECT),
        }
    }

    /// How the JVM computes with the value; `None` for `Void`.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Void => None,
            Self::Int => Some(Kind::Int),
            Self::Long => Some(Kind::Long),
            Self::Float => Some(Kind::Float),
            Self::Double => Some(Kind::Double),
            Self::Null | Self::Ref(_) | Self::Uninit(_) => Some(Kind::Reference),
        }
    }

    /// Whether this is an object whose constructor has not run.
    pub fn is_uninit(self) -> bool {
        matches!(self, Self::Uninit(_))
    }
}
