//! Why a class stays apart, and the conditions that both kinds of merge share.

use jarpress_analysis::merging::{Census, Marks};
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_program::{Cause, ClassId, Program};
use jarpress_reflection::Observable;

use crate::HorizontalMerger;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Refusal {
    Pinned,
    TypeTest,
    ClassIdentity,
    StaticInitializer,
    Linkage,
    Attributes,
    CallerSensitive,
    Supertype,
    Handle,
    TooLarge,
}

impl Refusal {
    pub(crate) fn when(self, holds: bool) -> Result<(), Self> {
        if holds { Err(self) } else { Ok(()) }
    }

    pub(crate) fn report(self, program: &Program, census: &Census, class: ClassId, remarks: &Remarks) {
        let (code, text) = match self {
            Self::Pinned => ("PINNED", "it, a member of it, or one with it in its signature should be kept"),
            Self::TypeTest => ("TYPE_TEST", "the program tests for it, casts to it, or makes arrays of it"),
            Self::ClassIdentity => ("CLASS_IDENTITY", "the program may tell it apart by its class object"),
            Self::StaticInitializer => ("STATIC_INITIALIZERS", "an initializer would run at another time"),
            Self::Linkage => ("LINKAGE", "it may fail to link, and would take others with it"),
            Self::Attributes => ("UNSUPPORTED_ATTRIBUTES", "its attributes could not be kept true"),
            Self::CallerSensitive => ("CALLER_SENSITIVE", "its code depends on the class that it is in"),
            Self::Supertype => ("SUPERTYPE", "it has a finalizer, or a method that overrides two unrelated ones"),
            Self::Handle => ("CONSTRUCTOR_HANDLE", "a handle fixes the descriptor of a constructor"),
            Self::TooLarge => ("TOO_LARGE", "it is too large to gain from that"),
        };
        remarks.emit(|| {
            let subject = program.subject(class);
            let cause = census.pin(class).and_then(|(item, pin)| program.pins.cause(item, pin));
            let message = format!("Cannot merge {subject} with others since {text}.");
            Remark::refused(HorizontalMerger::NAME, subject, code, message).with_rule(cause.and_then(Cause::rule))
        });
    }
}

pub(crate) fn report_merge(program: &Program, source: ClassId, target: ClassId, code: &'static str, remarks: &Remarks) {
    remarks.emit(|| {
        let message = format!("Merged {} into {}.", program.subject(source), program.subject(target));
        Remark::applied(HorizontalMerger::NAME, program.subject(source), code, message)
            .with_merge_target(program.subject(target))
    });
}

/// Whether a class can take in others.
pub(crate) fn check_host(program: &Program, census: &Census, class: ClassId) -> Result<(), Refusal> {
    Refusal::Pinned.when(census.pin(class).is_some() || program[class].has_other_versions())?;
    Refusal::ClassIdentity.when(Observable::of(program).class_object(class))?;
    let may_fail = Marks::USES_MISSING | Marks::USES_LIBRARY | Marks::FAILING_FIELD | Marks::FAILING_METHOD;
    Refusal::Linkage.when(program.ancestors(class).any(|it| !program[it].is_library() && census.has(it, may_fail)))
}

/// Whether a class can disappear in another.
pub(crate) fn check_guest(program: &Program, census: &Census, class: ClassId) -> Result<(), Refusal> {
    check_host(program, census, class)?;
    let refuse = |refusal: Refusal, marks: Marks| refusal.when(census.has(class, marks));
    refuse(Refusal::ClassIdentity, Marks::LITERAL | Marks::LOCKS_ITS_CLASS)?;
    refuse(Refusal::TypeTest, Marks::TESTED | Marks::CAST | Marks::ARRAY_MADE | Marks::ARRAY_TESTED)?;
    refuse(Refusal::CallerSensitive, Marks::KNOWS_ITS_CLASS)?;
    refuse(Refusal::Handle, Marks::CONSTRUCTED_BY_HANDLE | Marks::RIGID_DESCRIPTOR)?;
    refuse(Refusal::Attributes, Marks::ENCLOSES)?;
    let attributes = &program[class].attributes;
    Refusal::Attributes.when(attributes.record.is_some() || !attributes.common.unknown.is_empty())
}
