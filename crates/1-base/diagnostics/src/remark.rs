//! The record of one decision, and the sink that passes write them to.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// The `log` target under which remarks appear, at level `info`.
const LOG_TARGET: &str = "jarpress::remarks";

/// Whether a transformation took place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// It did.
    Applied,
    /// The subject was a candidate, but something stood in the way.
    Refused,
}

impl Outcome {
    /// `applied` or `refused`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Refused => "refused",
        }
    }
}

/// One decision of one pass.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The pass's name.
    pub pass: &'static str,
    /// The item's name in the input, as in `a.B$C` or `a.B#run(int)`.
    pub subject: String,
    /// Whether the transformation took place.
    pub outcome: Outcome,
    /// A stable code in capitals, such as `PINNED_SOURCE`.
    pub reason: &'static str,
    /// A full sentence.
    pub message: String,
    /// `file:line` of the rule that is the cause, if one is.
    pub rule: Option<String>,
    /// The class that the subject, a class too, was merged into.
    pub merged_into: Option<String>,
}

impl Remark {
    /// A transformation that took place.
    pub fn applied(pass: &'static str, subject: impl ToString, reason: &'static str, message: impl ToString) -> Self {
        let (subject, message) = (subject.to_string(), message.to_string());
        Self { pass, subject, outcome: Outcome::Applied, reason, message, rule: None, merged_into: None }
    }

    /// A transformation that did not take place.
    pub fn refused(pass: &'static str, subject: impl ToString, reason: &'static str, message: impl ToString) -> Self {
        Self { outcome: Outcome::Refused, ..Self::applied(pass, subject, reason, message) }
    }

    /// Names the rule that is the cause, if one is.
    pub fn with_rule(self, rule: Option<impl ToString>) -> Self {
        Self { rule: rule.map(|rule| rule.to_string()), ..self }
    }

    /// Names the class that has taken the subject in.
    pub fn with_merge_target(self, target: impl ToString) -> Self {
        Self { merged_into: Some(target.to_string()), ..self }
    }

    /// One line of JSON, without the line break.
    pub fn to_json(&self) -> String {
        let mut object = serde_json::json!({
            "pass": self.pass,
            "outcome": self.outcome.as_str(),
            "subject": self.subject,
            "reason": self.reason,
            "message": self.message,
        });
        if let Some(rule) = &self.rule {
            object["rule"] = rule.as_str().into();
        }
        object.to_string()
    }
}

/// Collects remarks from any thread. The default sink records nothing, and only logs.
#[derive(Default, Debug)]
pub struct Remarks {
    recorded: OnceLock<Mutex<Vec<Remark>>>,
}

impl Remarks {
    /// A sink that keeps what it is given.
    pub fn recording() -> Self {
        Self { recorded: OnceLock::from(Mutex::default()) }
    }

    /// Keeps what it is given from now on.
    pub fn start_recording(&self) {
        self.recorded.get_or_init(Mutex::default);
    }

    /// Whether anybody will see a remark.
    pub fn is_enabled(&self) -> bool {
        self.recorded.get().is_some() || log::log_enabled!(target: LOG_TARGET, log::Level::Info)
    }

    /// Logs and records a remark. `make` runs only if somebody will see the result.
    pub fn emit(&self, make: impl FnOnce() -> Remark) {
        if self.is_enabled() {
            let remark = make();
            match &remark.rule {
                Some(rule) => log::info!(target: LOG_TARGET, "{} ({rule})", remark.message),
                None => log::info!(target: LOG_TARGET, "{}", remark.message),
            }
            if let Some(mut recorded) = self.lock() {
                recorded.push(remark);
            }
        }
    }

    /// Removes the recorded remarks. They come sorted and without repeats, so thread timing does not show.
    pub fn take(&self) -> Vec<Remark> {
        let mut remarks = self.lock().map(|mut recorded| std::mem::take(&mut *recorded)).unwrap_or_default();
        remarks.sort_unstable();
        remarks.dedup();
        remarks
    }

    fn lock(&self) -> Option<MutexGuard<'_, Vec<Remark>>> {
        self.recorded.get().map(|recorded| recorded.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_has_the_documented_fields_in_order() {
        let remark = Remark::refused("p", "a.B", "WHY", "Say \"no\".").with_rule(Some("app.pro:3"));
        assert_eq!(
            remark.to_json(),
            r#"{"pass":"p","outcome":"refused","subject":"a.B","reason":"WHY","message":"Say \"no\".","rule":"app.pro:3"}"#
        );
    }

    #[test]
    fn a_remark_that_nobody_reads_is_not_made() {
        let mut made = false;
        Remarks::default().emit(|| {
            made = true;
            Remark::applied("p", "s", "R", "m")
        });
        assert!(!made);
    }
}
