//! Remarks and located errors, as data. Nothing here prints.
//!
//! ```
//! use jarpress_diagnostics::{Remark, Remarks};
//!
//! let remarks = Remarks::recording();
//! remarks.emit(|| Remark::refused("inliner", "a.B#run()", "TOO_LARGE", "Cannot inline a.B#run() since it is large."));
//! assert!(remarks.take()[0].to_json().starts_with(r#"{"pass":"inliner","outcome":"refused""#));
//! ```

mod diagnostic;
mod remark;

pub use diagnostic::{Diagnostic, Severity, Source, Span};
pub use remark::{Outcome, Remark, Remarks};
