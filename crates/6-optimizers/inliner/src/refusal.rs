//! Why a method is not inlined.

use jarpress_diagnostics::Remark;
use jarpress_program::{MethodId, Pin, Program};
use jarpress_rewriting::Obstacle;

use crate::Inliner;

/// The reason codes for a method that is not inlined, or not into some class.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Refusal {
    /// A rule or the platform needs it as it is.
    Pinned,
    /// It takes a lock. HotSpot does not compile a method that takes one twice.
    Synchronized,
    /// It calls itself, perhaps by way of others.
    Recursive,
    /// Its copies would take more bytes than it and its calls do.
    TooLarge,
    /// The caller would grow past what HotSpot compiles.
    CallerTooLarge,
    /// It has taken in a long chain of calls already.
    TooDeep,
    /// It is a constructor that does more than delegate to another of its class.
    Constructor,
    /// It names something that the caller cannot reach, and that cannot be widened.
    IllegalAccess,
    /// It calls a superclass's method, which only its own class can do.
    SuperCall,
    /// It assigns a final field.
    FinalField,
    /// Its call triggers a static initializer that has effects.
    StaticInitializer,
    /// It calls a method that looks at its caller.
    CallerSensitive,
    /// It names something that is missing, which would fail the caller's class too.
    MissingClass,
    /// It has a dynamic call site or constant that belongs to its class, or that must not be linked twice.
    Dynamic,
    /// It uses an instruction that the caller's class file version lacks.
    ClassVersion,
}

impl Refusal {
    /// The reason code in remarks.
    pub fn code(self) -> &'static str {
        self.describe().0
    }

    pub(crate) fn to_remark(self, program: &Program, method: MethodId) -> Remark {
        let (code, text) = self.describe();
        let pins = Pin::NO_OPTIMIZE | Pin::NEVER_INLINE | Pin::NO_SIDE_EFFECTS;
        let refusal = jarpress_program::Refusal::new(code, text);
        (if self == Self::Pinned { refusal.pinned(pins) } else { refusal }).to_remark(
            program,
            Inliner::NAME,
            "inline {}",
            method,
        )
    }

    fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Pinned => ("PINNED", "it should be kept"),
            Self::Synchronized => ("SYNCHRONIZED", "it takes a lock"),
            Self::Recursive => ("RECURSIVE", "it is recursive"),
            Self::TooLarge => ("TOO_LARGE", "that would make the program larger"),
            Self::CallerTooLarge => ("CALLER_TOO_LARGE", "its caller would be too large for HotSpot to compile"),
            Self::TooDeep => ("TOO_DEEP", "a long chain of calls is inlined into it already"),
            Self::Constructor => ("CONSTRUCTOR", "it is a constructor that does not just delegate"),
            Self::IllegalAccess => ("ILLEGAL_ACCESS", "its caller cannot access all that it names"),
            Self::SuperCall => ("SUPER_CALL", "it calls a method of a supertype directly"),
            Self::FinalField => ("FINAL_FIELD", "it assigns a final field"),
            Self::StaticInitializer => ("STATIC_INITIALIZER", "calling it runs a static initializer"),
            Self::CallerSensitive => ("CALLER_SENSITIVE", "it calls a method that looks at its caller"),
            Self::MissingClass => ("MISSING_CLASS", "it names a missing class or member"),
            Self::Dynamic => ("DYNAMIC", "it has a dynamic call site or constant that cannot move"),
            Self::ClassVersion => ("CLASS_VERSION", "its caller's class file version is too old for it"),
        }
    }
}

impl From<Obstacle> for Refusal {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::CallerSensitive => Self::CallerSensitive,
            Obstacle::Version => Self::ClassVersion,
            Obstacle::SuperCall => Self::SuperCall,
            Obstacle::MissingClass => Self::MissingClass,
            Obstacle::Dynamic => Self::Dynamic,
            _ => Self::IllegalAccess,
        }
    }
}
