//! Why something is not pruned, and the remarks that say so.

use jarpress_diagnostics::Remark;
use jarpress_program::{FieldId, Item, Pin, Program, Refusal};

use crate::NAME;

const KEPT: Pin = Pin::NO_SHRINK.union(Pin::KEEP_CODE);

pub(crate) const PINNED: Refusal = Refusal::new("PINNED", "it should be kept").pinned(KEPT);
pub(crate) const VALIDATED: Refusal = Refusal::new("VALIDATED", "it is, or may lead to, a required field or a map");
pub(crate) const LOOKUP_USED: Refusal =
    Refusal::new("LOOKUP_USED", "the program asks a registry for extensions itself");
pub(crate) const SHARED_NUMBER: Refusal = Refusal::new("SHARED_NUMBER", "an extension that stays has the same number");
pub(crate) const SHARED_CALL: Refusal = Refusal::new("SHARED_CALL", "one call registers it or an extension that stays");
pub(crate) const UNKNOWN_DEFINITION: Refusal =
    Refusal::new("UNKNOWN_DEFINITION", "it is not initialized by code like protoc's");
pub(crate) const UNKNOWN_ORIGIN: Refusal = Refusal::new("UNKNOWN_ORIGIN", "it is not read from a static field there");
pub(crate) const UNKNOWN_TABLE: Refusal =
    Refusal::new("UNKNOWN_TABLE", "its message-info table does not decode exactly");
pub(crate) const UNEDITABLE_CODE: Refusal =
    Refusal::new("UNEDITABLE_CODE", "that method keeps its bytecode").pinned(KEPT);

pub(crate) fn refused(program: &Program, item: Item, refusal: Refusal) -> Remark {
    let action = match refusal {
        UNKNOWN_ORIGIN => "prune an extension that passes through {}",
        UNKNOWN_TABLE => "prune or rename the fields of {}",
        UNEDITABLE_CODE => "prune what is used by {}",
        _ => "prune {}",
    };
    refusal.to_remark(program, NAME, action, item)
}

pub(crate) fn pruned(program: &Program, field: FieldId) -> Remark {
    let subject = program.subject(field);
    let (code, why) = if program[field].is_static() {
        ("EXTENSION_PRUNED", "the program at most registers it")
    } else {
        ("FIELD_PRUNED", "only the runtime uses it")
    };
    Remark::applied(NAME, &subject, code, format!("Pruned {subject} since {why}."))
}
