//! Method bodies. Places in a body are instruction indices, not byte offsets.

use std::borrow::Cow;

use jarpress_names::{Symbol, Type};

use crate::Instruction;

/// The index of an instruction. As the end of a range, it may be one past the last.
pub type Label = u32;

/// A method's body, which is decoded only when somebody needs it.
#[derive(Clone, Debug)]
pub enum MethodCode {
    /// As structures.
    Decoded(Box<Code>),
}

impl MethodCode {
    /// The body as structures.
    pub fn decode(&self) -> Result<Cow<'_, Code>, std::fmt::Error> {
        let Self::Decoded(code) = self;
        Ok(Cow::Borrowed(code))
    }
}

/// A decoded `Code` attribute.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub instructions: Vec<Instruction>,
    /// In order of priority.
    pub handlers: Vec<ExceptionHandler>,
    /// The stack map, in order of place.
    pub frames: Vec<Frame>,
    /// In order of place.
    pub lines: Vec<LineNumber>,
    /// `LocalVariableTable` and `LocalVariableTypeTable`, joined.
    pub variables: Vec<LocalVariable>,
}

/// A row of the exception table.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ExceptionHandler {
    /// The first instruction covered.
    pub start: Label,
    /// The first instruction that is not covered.
    pub end: Label,
    /// Where the handler begins.
    pub target: Label,
    /// `None` catches everything.
    pub catch: Option<Type>,
}

/// The types that the verifier assumes at an instruction, in full: the writer picks the shortest encoding.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Frame {
    /// The instruction.
    pub at: Label,
    /// One entry for each value, so a `Long` or a `Double` stands for two slots.
    pub locals: Vec<VerificationType>,
    /// One entry for each value, from the bottom.
    pub stack: Vec<VerificationType>,
}

/// A type in a stack map frame (JVMS 4.10.1.2).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum VerificationType {
    Top,
    Int,
    Long,
    Float,
    Double,
    Null,
    UninitializedThis,
    /// The result of the `new` at this place, before its constructor has run.
    Uninitialized(Label),
    Object(Type),
}

impl VerificationType {
    /// The type of a value declared as `ty`; `Top` for `void`.
    pub fn of(ty: Type) -> Self {
        use jarpress_names::Kind;
        match ty.kind() {
            None => Self::Top,
            Some(Kind::Int) => Self::Int,
            Some(Kind::Long) => Self::Long,
            Some(Kind::Float) => Self::Float,
            Some(Kind::Double) => Self::Double,
            Some(Kind::Reference) => Self::Object(ty),
        }
    }

    /// The slots that a value takes.
    pub fn slots(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// The source line of the instructions from `start` to the next entry.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct LineNumber {
    pub start: Label,
    pub line: u16,
}

/// The source variable that a slot holds from `start` up to `end`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct LocalVariable {
    pub start: Label,
    pub end: Label,
    pub slot: u16,
    pub name: Symbol,
    pub ty: Type,
    /// The generic signature.
    pub signature: Option<Symbol>,
}
