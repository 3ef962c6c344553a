//! Method bodies. Places in a body are instruction indices, not byte offsets.

use std::ops::Range;

use jarpress_names::{Proto, Symbol, Type};

use crate::{Annotation, ByRetention, Instruction, Label};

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
    pub type_annotations: ByRetention<Vec<CodeAnnotation>>,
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
    /// One entry for each value, so a `Long` or a `Double` stands for two slots. Slots past the end are `Top`.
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

    /// The type of `this` on entry to the instance method `name` of `holder`.
    pub fn of_receiver(holder: Type, name: Symbol) -> Self {
        if name == Symbol::INIT && holder != Type::OBJECT { Self::UninitializedThis } else { Self::Object(holder) }
    }

    /// The slots that a value takes.
    pub fn slots(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// The locals of the frame on entry to a method.
pub(crate) fn entry_locals(receiver: Option<VerificationType>, proto: Proto) -> Vec<VerificationType> {
    receiver.into_iter().chain(proto.params().iter().map(|&param| VerificationType::of(param))).collect()
}

/// The locals of a frame, without the `Top`s at their end, which say nothing.
pub(crate) fn significant(locals: &[VerificationType]) -> &[VerificationType] {
    &locals[..locals.iter().rposition(|&local| local != VerificationType::Top).map_or(0, |last| last + 1)]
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

/// An annotation on a type inside a body (JVMS 4.7.20).
#[derive(Clone, PartialEq, Debug)]
#[allow(missing_docs)]
pub struct CodeAnnotation {
    /// From `0x40` to `0x4b`. It must agree with `target`.
    pub target_type: u8,
    pub target: CodeTarget,
    /// The `type_path` as it is encoded, with its length.
    pub path: Box<[u8]>,
    pub annotation: Annotation,
}

/// Where in a body an annotated type stands.
#[derive(Clone, PartialEq, Debug)]
pub enum CodeTarget {
    /// In the declaration of the variable that lives in these ranges and slots.
    Variable(Vec<(Range<Label>, u16)>),
    /// In the `catch` clause behind this row of the exception table.
    Catch(u16),
    /// In the expression behind this instruction.
    Instruction(Label),
    /// In a cast or a generic call, as the type argument with this number.
    TypeArgument(Label, u8),
}
