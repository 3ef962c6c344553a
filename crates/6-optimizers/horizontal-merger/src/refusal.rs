//! Why a class stays apart, and the conditions that both kinds of merge share.

use jarpress_analysis::{Census, Marks};
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_program::{ClassId, Program, Refusal};
use jarpress_reflection::Observable;

use crate::HorizontalMerger;

const LINKAGE: Refusal = Refusal::new("LINKAGE", "it may fail to link, and would take others with it");
const CALLER_SENSITIVE: Refusal = Refusal::new("CALLER_SENSITIVE", "its code depends on the class that it is in");
const HANDLE: Refusal = Refusal::new("CONSTRUCTOR_HANDLE", "a handle fixes the descriptor of a constructor");
pub(crate) const PINNED: Refusal =
    Refusal::new("PINNED", "it, a member of it, or one with it in its signature should be kept");
pub(crate) const TYPE_TEST: Refusal =
    Refusal::new("TYPE_TEST", "the program tests for it, casts to it, or makes arrays of it");
pub(crate) const CLASS_IDENTITY: Refusal =
    Refusal::new("CLASS_IDENTITY", "the program may tell it apart by its class object");
pub(crate) const STATIC_INITIALIZER: Refusal =
    Refusal::new("STATIC_INITIALIZERS", "an initializer would run at another time");
pub(crate) const ATTRIBUTES: Refusal = Refusal::new("UNSUPPORTED_ATTRIBUTES", "its attributes could not be kept true");
pub(crate) const SUPERTYPE: Refusal =
    Refusal::new("SUPERTYPE", "it has a finalizer, or a method that overrides two unrelated ones");
pub(crate) const TOO_LARGE: Refusal = Refusal::new("TOO_LARGE", "it is too large to gain from that");

pub(crate) fn report(refusal: Refusal, program: &Program, class: ClassId, remarks: &Remarks) {
    remarks.emit(|| refusal.to_remark(program, HorizontalMerger::NAME, "merge {} with others", class));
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
    if let Some((item, pin)) = census.pin(class) {
        return Err(PINNED.about(item).pinned(pin));
    }
    PINNED.when(program[class].has_other_versions())?;
    CLASS_IDENTITY.when(Observable::of(program).class_object(class))?;
    let may_fail = Marks::USES_MISSING | Marks::USES_LIBRARY | Marks::FAILING_FIELD | Marks::FAILING_METHOD;
    LINKAGE.when(program.ancestors(class).any(|it| !program[it].is_library() && census.has(it, may_fail)))
}

/// Whether a class can disappear in another.
pub(crate) fn check_guest(program: &Program, census: &Census, class: ClassId) -> Result<(), Refusal> {
    check_host(program, census, class)?;
    let refuse = |refusal: Refusal, marks: Marks| refusal.when(census.has(class, marks));
    refuse(CLASS_IDENTITY, Marks::LITERAL | Marks::LOCKS_ITS_CLASS)?;
    refuse(TYPE_TEST, Marks::TESTED | Marks::CAST | Marks::ARRAY_MADE | Marks::ARRAY_TESTED)?;
    refuse(CALLER_SENSITIVE, Marks::KNOWS_ITS_CLASS)?;
    refuse(HANDLE, Marks::CONSTRUCTED_BY_HANDLE | Marks::RIGID_DESCRIPTOR)?;
    refuse(ATTRIBUTES, Marks::ENCLOSES)?;
    let attributes = &program[class].attributes;
    ATTRIBUTES.when(attributes.record.is_some() || !attributes.common.unknown.is_empty())
}
