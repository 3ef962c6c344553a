//! The JVM's operators, which instructions and IR primitives name alike.
#![allow(missing_docs, reason = "the variants are named after the JVM's instructions")]

use crate::{Kind, Type};

/// An operator on two numbers of one kind. A shift's count is always an `int`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    /// The kind of the right operand, given that of the left.
    pub fn right_kind(self, left: Kind) -> Kind {
        if matches!(self, Self::Shl | Self::Shr | Self::Ushr) { Kind::Int } else { left }
    }

    /// Whether the operands can change places.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }
}

/// A numeric conversion, in the order of the opcodes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Conversion {
    I2L,
    I2F,
    I2D,
    L2I,
    L2F,
    L2D,
    F2I,
    F2L,
    F2D,
    D2I,
    D2L,
    D2F,
    I2B,
    I2C,
    I2S,
}

impl Conversion {
    /// The kind of the operand.
    pub fn operand(self) -> Kind {
        match self {
            Self::I2L | Self::I2F | Self::I2D | Self::I2B | Self::I2C | Self::I2S => Kind::Int,
            Self::L2I | Self::L2F | Self::L2D => Kind::Long,
            Self::F2I | Self::F2L | Self::F2D => Kind::Float,
            Self::D2I | Self::D2L | Self::D2F => Kind::Double,
        }
    }

    /// The kind of the result.
    pub fn result(self) -> Kind {
        match self {
            Self::L2I | Self::F2I | Self::D2I | Self::I2B | Self::I2C | Self::I2S => Kind::Int,
            Self::I2L | Self::F2L | Self::D2L => Kind::Long,
            Self::I2F | Self::L2F | Self::D2F => Kind::Float,
            Self::I2D | Self::L2D | Self::F2D => Kind::Double,
        }
    }
}

/// A three-way comparison that yields -1, 0 or 1. Given a NaN, the `L` forms yield -1 and the `G` forms 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Comparison {
    Long,
    FloatL,
    FloatG,
    DoubleL,
    DoubleG,
}

impl Comparison {
    /// The kind of both operands.
    pub fn operand(self) -> Kind {
        match self {
            Self::Long => Kind::Long,
            Self::FloatL | Self::FloatG => Kind::Float,
            Self::DoubleL | Self::DoubleG => Kind::Double,
        }
    }
}

/// What a branch tests of two `int`s. References have only `Eq` and `Ne`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    /// The condition that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }

    /// The same test with its operands exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Ge => Self::Le,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
        }
    }

    /// Whether the condition holds of operands that compare as `ordering`.
    pub fn holds(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Lt => ordering.is_lt(),
            Self::Ge => ordering.is_ge(),
            Self::Gt => ordering.is_gt(),
            Self::Le => ordering.is_le(),
        }
    }
}

/// The arrays that one load or store instruction serves. `Byte` serves `boolean[]` too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ArrayKind {
    Int,
    Long,
    Float,
    Double,
    Reference,
    Byte,
    Char,
    Short,
}

impl ArrayKind {
    /// The kind of the arrays whose components have this type.
    pub fn of(component: Type) -> Self {
        match component {
            Type::BOOLEAN | Type::BYTE => Self::Byte,
            Type::CHAR => Self::Char,
            Type::SHORT => Self::Short,
            Type::INT => Self::Int,
            Type::LONG => Self::Long,
            Type::FLOAT => Self::Float,
            Type::DOUBLE => Self::Double,
            _ => Self::Reference,
        }
    }

    /// The kind of a loaded or stored value.
    pub fn value(self) -> Kind {
        match self {
            Self::Int | Self::Byte | Self::Char | Self::Short => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
        }
    }
}
