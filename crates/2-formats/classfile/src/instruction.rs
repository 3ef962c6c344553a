//! The instruction set, without its encodings: `iload_1`, `iload` and `wide iload` are one instruction here, as are
//! `iconst_1`, `bipush` and `ldc`, and the two switches. The writer picks the shortest form.

use jarpress_names::{
    ArrayKind, BinaryOp, CallSite, Comparison, Condition, Constant, Conversion, FieldAccess, FieldRef, InvokeKind,
    Kind, MethodRef, Type,
};

/// The index of an instruction. As the end of a range, it may be one past the last.
pub type Label = u32;

/// One JVM instruction.
#[derive(Clone, PartialEq, Debug)]
#[allow(missing_docs, reason = "the variants are named after the JVM's instructions")]
pub enum Instruction {
    Nop,
    PushNull,
    Push(Constant),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment {
        slot: u16,
        by: i16,
    },
    Stack(StackOp),

    Binary(BinaryOp, Kind),
    Negate(Kind),
    Convert(Conversion),
    Compare(Comparison),

    /// Compares an `int` with zero.
    If(Condition, Label),
    /// Compares two `int`s.
    IfCompare(Condition, Label),
    /// Compares a reference with null, by `Eq` or `Ne`.
    IfNull(Condition, Label),
    /// Compares two references, by `Eq` or `Ne`.
    IfSame(Condition, Label),
    Goto(Label),
    Switch(Box<SwitchTable>),
    Jsr(Label),
    Ret(u16),
    Return(Option<Kind>),
    Throw,

    Field(FieldAccess, FieldRef),
    Invoke(InvokeKind, MethodRef),
    InvokeDynamic(CallSite),
    New(Type),
    /// Creates an array of this array type, and pops one length for each of `dimensions`.
    NewArray {
        ty: Type,
        dimensions: u8,
    },
    ArrayLength,
    ArrayLoad(ArrayKind),
    ArrayStore(ArrayKind),
    CheckCast(Type),
    InstanceOf(Type),
    MonitorEnter,
    MonitorExit,
}

/// The instructions that rearrange the operand stack's slots.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

impl StackOp {
    /// How many slots it takes from the top of the stack, and how many below those it passes over.
    pub fn reach(self) -> (usize, usize) {
        match self {
            Self::Pop | Self::Dup => (1, 0),
            Self::Pop2 | Self::Dup2 => (2, 0),
            Self::DupX1 | Self::Swap => (1, 1),
            Self::DupX2 => (1, 2),
            Self::Dup2X1 => (2, 1),
            Self::Dup2X2 => (2, 2),
        }
    }
}

/// The targets of a `tableswitch` or a `lookupswitch`.
#[derive(Clone, PartialEq, Debug)]
pub struct SwitchTable {
    /// In ascending order of key.
    pub cases: Vec<(i32, Label)>,
    /// Where all other keys go.
    pub default: Label,
}

impl Instruction {
    /// Whether the next instruction can run right after this one. A `jsr` comes back to it only by way of a `ret`.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Switch(_) | Self::Jsr(_) | Self::Ret(_) | Self::Return(_) | Self::Throw)
    }

    /// The places that this instruction can jump to.
    pub fn targets(&self) -> impl Iterator<Item = Label> {
        let (cases, last): (&[(i32, Label)], Option<Label>) = match self {
            Self::If(_, target)
            | Self::IfCompare(_, target)
            | Self::IfNull(_, target)
            | Self::IfSame(_, target)
            | Self::Goto(target)
            | Self::Jsr(target) => (&[], Some(*target)),
            Self::Switch(table) => (&table.cases, Some(table.default)),
            _ => (&[], None),
        };
        cases.iter().map(|&(_, target)| target).chain(last)
    }

    /// Replaces each place that this instruction can jump to.
    pub fn map_targets(&mut self, mut map: impl FnMut(Label) -> Label) {
        match self {
            Self::If(_, target)
            | Self::IfCompare(_, target)
            | Self::IfNull(_, target)
            | Self::IfSame(_, target)
            | Self::Goto(target)
            | Self::Jsr(target) => *target = map(*target),
            Self::Switch(table) => {
                for (_, target) in &mut table.cases {
                    *target = map(*target);
                }
                table.default = map(table.default);
            }
            _ => {}
        }
    }
}
