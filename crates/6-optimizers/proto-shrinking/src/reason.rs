//! Why something is not pruned, and the remarks that say so.

use jarpress_diagnostics::Remark;
use jarpress_program::{FieldId, Item, Pin, Program};

use crate::NAME;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Reason {
    Pinned,
    Validated,
    LookupUsed,
    SharedNumber,
    SharedCall,
    UnknownDefinition,
    UnknownOrigin,
    UnknownTable,
    UneditableCode,
}

impl Reason {
    pub(crate) fn remark(self, program: &Program, item: Item) -> Remark {
        let (code, why) = match self {
            Self::Pinned => ("PINNED", "it should be kept"),
            Self::Validated => ("VALIDATED", "it is, or may lead to, a required field or a map"),
            Self::LookupUsed => ("LOOKUP_USED", "the program asks a registry for extensions itself"),
            Self::SharedNumber => ("SHARED_NUMBER", "an extension that stays has the same number"),
            Self::SharedCall => ("SHARED_CALL", "one call registers it or an extension that stays"),
            Self::UnknownDefinition => ("UNKNOWN_DEFINITION", "it is not initialized by code like protoc's"),
            Self::UnknownOrigin => ("UNKNOWN_ORIGIN", "it is not read from a static field there"),
            Self::UnknownTable => ("UNKNOWN_TABLE", "its message-info table does not decode exactly"),
            Self::UneditableCode => ("UNEDITABLE_CODE", "that method keeps its bytecode"),
        };
        let what = match self {
            Self::UnknownOrigin => "prune an extension that passes through",
            Self::UnknownTable => "prune or rename the fields of",
            Self::UneditableCode => "prune what is used by",
            _ => "prune",
        };
        let subject = program.subject(item);
        let rule = program.pins.cause(item, Pin::NO_SHRINK | Pin::KEEP_CODE).and_then(|cause| cause.rule());
        Remark::refused(NAME, &subject, code, format!("Cannot {what} {subject} since {why}."))
            .with_rule(rule.filter(|_| matches!(self, Self::Pinned | Self::UneditableCode)))
    }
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
