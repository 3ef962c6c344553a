//! Why an optimizer leaves an item alone.

use jarpress_diagnostics::Remark;

use crate::{Cause, Item, Pin, Program};

/// Why an optimizer leaves an item alone. It is cheap to make, and becomes text only if somebody reads remarks.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Refusal {
    code: &'static str,
    text: &'static str,
    item: Option<Item>,
    pin: Pin,
}

impl Refusal {
    /// `code` is the remark's reason code. `text` completes "Cannot … since", with `{}` for the item that the refusal
    /// is [about](Self::about).
    pub const fn new(code: &'static str, text: &'static str) -> Self {
        Self { code, text, item: None, pin: Pin::empty() }
    }

    /// Names the item that is in the way, if that is not the remark's subject.
    pub fn about(self, item: impl Into<Item>) -> Self {
        Self { item: Some(item.into()), ..self }
    }

    /// Blames these pins on the item, so that the remark names the rule or the other cause behind them.
    pub const fn pinned(self, pin: Pin) -> Self {
        Self { pin, ..self }
    }

    /// Refuses if `holds`.
    pub fn when(self, holds: bool) -> Result<(), Self> {
        if holds { Err(self) } else { Ok(()) }
    }

    /// The remark of `pass`. `action` completes "Cannot", with `{}` for the subject, as in `"inline {}"`.
    pub fn to_remark(self, program: &Program, pass: &'static str, action: &str, subject: impl Into<Item>) -> Remark {
        let subject = subject.into();
        let (name, item) = (program.subject(subject), self.item.unwrap_or(subject));
        let (action, text) = (action.replace("{}", &name), self.text.replace("{}", &program.subject(item)));
        let cause = program.pins.cause(item, self.pin);
        let detail = cause.filter(|cause| cause.rule().is_none()).map(|cause| format!(": {cause}")).unwrap_or_default();
        let message = format!("Cannot {action} since {text}{detail}.");
        Remark::refused(pass, name, self.code, message).with_rule(cause.and_then(Cause::rule))
    }
}
