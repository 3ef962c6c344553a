//! The one table of what each primitive may read, write, throw or initialize.
//!
//! It knows no class but the primitive's own operands. Whole-program analyses start from it and rule effects out.

use jarpress_names::{BinaryOp, FieldAccess, Kind};

use crate::{Function, Literal, Op, Prim};

bitflags::bitflags! {
    /// What a primitive may do besides computing a result from its operands.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Effects: u16 {
        /// Reads an instance or a static field.
        const READS_FIELDS = 1 << 0;
        /// Reads an array's elements.
        const READS_ARRAYS = 1 << 1;
        /// Writes an instance or a static field.
        const WRITES_FIELDS = 1 << 2;
        /// Writes an array's elements.
        const WRITES_ARRAYS = 1 << 3;
        /// Yields an object with a new identity.
        const ALLOCATES = 1 << 4;
        /// Throws because of its operands' values.
        const THROWS = 1 << 5;
        /// Resolves a name, and throws a `LinkageError` if that fails.
        const LINKS = 1 << 6;
        /// Triggers a class's initialization, which can do anything.
        const INITIALIZES = 1 << 7;
        /// Takes or releases a lock, or otherwise orders memory. A field access does if the field is volatile.
        const SYNCHRONIZES = 1 << 8;
        /// Runs other code, which may not come back.
        const CALLS = 1 << 9;
    }
}

impl Effects {
    /// Whether the program could tell that the primitive was left out, although nothing uses its result.
    pub fn is_observable(self) -> bool {
        !(Self::READS_FIELDS | Self::READS_ARRAYS | Self::ALLOCATES).contains(self)
    }

    /// Whether control may go to a handler or leave the function.
    pub fn may_throw(self) -> bool {
        self.intersects(Self::THROWS | Self::LINKS | Self::INITIALIZES | Self::CALLS)
    }
}

impl Op {
    /// What the operation may do, whatever its operands.
    pub fn effects(self) -> Effects {
        let field = Effects::LINKS | Effects::SYNCHRONIZES;
        match self {
            Self::Binary(BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long) => Effects::THROWS,
            Self::Binary(..) | Self::Negate(_) | Self::Convert(_) | Self::Compare(_) => Effects::empty(),
            Self::ConstClass(_) | Self::ConstMethodType(_) | Self::ConstMethodHandle(_) => Effects::LINKS,
            Self::InstanceOf(_) => Effects::LINKS,
            Self::Field(FieldAccess::GetField, _) => field | Effects::READS_FIELDS | Effects::THROWS,
            Self::Field(FieldAccess::PutField, _) => field | Effects::WRITES_FIELDS | Effects::THROWS,
            Self::Field(FieldAccess::GetStatic, _) => field | Effects::READS_FIELDS | Effects::INITIALIZES,
            Self::Field(FieldAccess::PutStatic, _) => field | Effects::WRITES_FIELDS | Effects::INITIALIZES,
            Self::Invoke(..) | Self::Construct(_) | Self::InvokeDynamic(_) | Self::ConstDynamic(_) => Effects::all(),
            Self::New(_) => Effects::ALLOCATES | Effects::LINKS | Effects::INITIALIZES,
            Self::NewArray { ty, .. } if !ty.element().is_reference() => Effects::ALLOCATES | Effects::THROWS,
            Self::NewArray { .. } => Effects::ALLOCATES | Effects::THROWS | Effects::LINKS,
            Self::ArrayLength | Self::NullCheck => Effects::THROWS,
            Self::ArrayLoad(_) => Effects::READS_ARRAYS | Effects::THROWS,
            Self::ArrayStore(_) => Effects::WRITES_ARRAYS | Effects::THROWS,
            Self::CheckCast(_) => Effects::THROWS | Effects::LINKS,
            Self::MonitorEnter | Self::MonitorExit => Effects::SYNCHRONIZES | Effects::THROWS,
        }
    }

    /// Whether a primitive with this operation may name handlers.
    pub fn can_throw(self) -> bool {
        self.effects().may_throw()
    }
}

impl Function {
    /// What a primitive may do, given those of its operands that are literals.
    ///
    /// An allocation counts as able to throw whatever its size: programs do catch `OutOfMemoryError` around one.
    pub fn effects(&self, prim: &Prim) -> Effects {
        let literal = |index: usize| prim.args.get(index).and_then(|&arg| self.as_literal(arg));
        match (prim.op, literal(0), literal(1)) {
            (Op::Binary(..), _, Some(divisor)) if !matches!(divisor, Literal::Int(0) | Literal::Long(0)) => {
                Effects::empty()
            }
            (Op::NullCheck, Some(Literal::String(_)), _) => Effects::empty(),
            (Op::CheckCast(_) | Op::InstanceOf(_), Some(Literal::Null), _) => Effects::empty(),
            (op, ..) => op.effects(),
        }
    }
}
