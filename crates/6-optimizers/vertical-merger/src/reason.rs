//! Why a merge is refused.

use jarpress_program::Refusal;

/// Why a class is not merged into its only subtype.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum AbortReason {
    /// The source or the target takes part in another merge of the same round.
    AlreadyMerged,
    /// `-alwaysinline` names a member of the source, or one with the source in its signature.
    AlwaysInline,
    /// Arrays of the source would pass a test that they now fail.
    ArrayTypes,
    /// The program uses the source's `Class` object.
    ClassLiteral,
    /// Both classes serve as locks.
    ClassLocks,
    /// The code of one class is not valid, or would not load, under the other's class file version.
    ClassVersion,
    /// Two descriptors could become equal, and neither member can be renamed.
    Conflict,
    /// Something that cannot be made public would be out of reach.
    IllegalAccess,
    /// The source has instances of its own, or of classes outside the program, such as lambdas.
    Instantiated,
    /// A class that is needed to judge the merge is missing.
    MissingClass,
    /// `-assumenosideeffects` names a member of the source, or one with the source in its signature.
    NoSideEffects,
    /// The source is kept, or a member of it, or one with the source in its signature.
    PinnedSource,
    /// The merge would change what is kept of the target.
    PinnedTarget,
    /// A reference would reach another field.
    ResolutionForFieldsMayChange,
    /// A call would reach another method.
    ResolutionForMethodsMayChange,
    /// The target's serial form would change.
    Serialization,
    /// A static initializer would run at another time, and that could be observed.
    StaticInitializers,
    /// The merged class could outgrow the class file format.
    TooLarge,
    /// The source's code depends on the class that it is in.
    UnsafeInlining,
    /// An attribute could not be kept true.
    UnsupportedAttributes,
}

impl AbortReason {
    /// The code that remarks give, such as `PINNED_SOURCE`.
    pub fn code(self) -> &'static str {
        match self {
            Self::AlreadyMerged => "ALREADY_MERGED",
            Self::AlwaysInline => "ALWAYS_INLINE",
            Self::ArrayTypes => "ARRAY_TYPES",
            Self::ClassLiteral => "CLASS_LITERAL",
            Self::ClassLocks => "CLASS_LOCKS",
            Self::ClassVersion => "CLASS_VERSION",
            Self::Conflict => "CONFLICT",
            Self::IllegalAccess => "ILLEGAL_ACCESS",
            Self::Instantiated => "INSTANTIATED",
            Self::MissingClass => "MISSING_CLASS",
            Self::NoSideEffects => "NO_SIDE_EFFECTS",
            Self::PinnedSource => "PINNED_SOURCE",
            Self::PinnedTarget => "PINNED_TARGET",
            Self::ResolutionForFieldsMayChange => "RESOLUTION_FOR_FIELDS_MAY_CHANGE",
            Self::ResolutionForMethodsMayChange => "RESOLUTION_FOR_METHODS_MAY_CHANGE",
            Self::Serialization => "SERIALIZATION",
            Self::StaticInitializers => "STATIC_INITIALIZERS",
            Self::TooLarge => "TOO_LARGE",
            Self::UnsafeInlining => "UNSAFE_INLINING",
            Self::UnsupportedAttributes => "UNSUPPORTED_ATTRIBUTES",
        }
    }

    /// A refusal whose `text` completes "since". In it, `{}` stands for the item that it is [about](Refusal::about).
    pub(crate) fn since(self, text: &'static str) -> Refusal {
        Refusal::new(self.code(), text)
    }
}
