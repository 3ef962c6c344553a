//! Chooses among the encodings of an instruction, and says how long they are.

use std::ops::RangeInclusive;

use jarpress_names::{Constant, InvokeKind};

use crate::opcode::{DCONST_0, FCONST_0, ICONST_0, LCONST_0};
use crate::{Instruction, Label, SwitchTable};

/// The shortest way to push a constant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Push {
    Opcode(u8),
    Byte(i8),
    Short(i16),
    /// `ldc` or `ldc_w`.
    Pooled,
    /// `ldc2_w`.
    PooledWide,
}

impl Push {
    pub(super) fn of(constant: Constant) -> Self {
        let opcode = match constant {
            Constant::Int(value @ -1..=5) => Some(ICONST_0.wrapping_add_signed(value as i8)),
            Constant::Int(value @ -0x80..0x80) => return Self::Byte(value as i8),
            Constant::Int(value @ -0x8000..0x8000) => return Self::Short(value as i16),
            Constant::Long(value @ 0..=1) => Some(LCONST_0 + value as u8),
            Constant::Float(bits) => (0..=2).find(|&n| f32::from(n).to_bits() == bits).map(|n: u8| FCONST_0 + n),
            Constant::Double(bits) => (0..=1).find(|&n| f64::from(n).to_bits() == bits).map(|n: u8| DCONST_0 + n),
            _ => None,
        };
        match opcode {
            Some(opcode) => Self::Opcode(opcode),
            None if constant.ty().slots() == 2 => Self::PooledWide,
            None => Self::Pooled,
        }
    }
}

impl SwitchTable {
    /// The cases that do not lead to the default anyway.
    pub(super) fn needed_cases(&self) -> impl DoubleEndedIterator<Item = (i32, Label)> {
        self.cases.iter().copied().filter(|&(_, target)| target != self.default)
    }

    /// The keys of the `tableswitch`, unless a `lookupswitch` is shorter; and the bytes that follow the padding.
    pub(super) fn shortest_form(&self) -> (Option<RangeInclusive<i32>>, usize) {
        let lookup_len = 8 + 8 * self.needed_cases().count();
        if let (Some((low, _)), Some((high, _))) = (self.needed_cases().next(), self.needed_cases().next_back()) {
            let table_len = 16 + 4 * u64::from(high.abs_diff(low));
            if table_len <= lookup_len as u64 {
                return (Some(low..=high), table_len as usize);
            }
        }
        (None, lookup_len)
    }
}

impl Instruction {
    /// An upper bound on the bytes that the instruction takes, wherever it stands and whatever the pool holds.
    pub fn max_len(&self) -> usize {
        match self {
            Self::Push(constant) if Push::of(*constant) == Push::Pooled => 3,
            Self::Goto(_) | Self::Jsr(_) => 5,
            Self::Switch(table) => 4 + table.shortest_form().1,
            _ => self.usual_len(),
        }
    }

    /// The bytes that the instruction takes with a short pool index, a near target and little padding.
    pub fn usual_len(&self) -> usize {
        match *self {
            Self::Push(constant) => match Push::of(constant) {
                Push::Opcode(_) => 1,
                Push::Byte(_) | Push::Pooled => 2,
                Push::Short(_) | Push::PooledWide => 3,
            },
            Self::Load(_, ..4) | Self::Store(_, ..4) => 1,
            Self::Load(_, ..256) | Self::Store(_, ..256) | Self::Ret(..256) => 2,
            Self::Load(..) | Self::Store(..) | Self::Ret(_) => 4,
            Self::Increment { slot: ..256, by: -128..128 } => 3,
            Self::Increment { .. } => 6,
            Self::Switch(ref table) => 2 + table.shortest_form().1,
            Self::NewArray { ty, dimensions: 1 } => 2 + usize::from(ty.component().is_some_and(|it| it.is_reference())),
            Self::NewArray { .. } => 4,
            Self::Invoke(InvokeKind::Interface, _) | Self::InvokeDynamic(_) => 5,
            Self::If(..)
            | Self::IfCompare(..)
            | Self::IfNull(..)
            | Self::IfSame(..)
            | Self::Goto(_)
            | Self::Jsr(_)
            | Self::Field(..)
            | Self::Invoke(..)
            | Self::New(_)
            | Self::CheckCast(_)
            | Self::InstanceOf(_) => 3,
            Self::Nop
            | Self::PushNull
            | Self::Stack(_)
            | Self::Binary(..)
            | Self::Negate(_)
            | Self::Convert(_)
            | Self::Compare(_)
            | Self::Return(_)
            | Self::Throw
            | Self::ArrayLength
            | Self::ArrayLoad(_)
            | Self::ArrayStore(_)
            | Self::MonitorEnter
            | Self::MonitorExit => 1,
        }
    }
}
