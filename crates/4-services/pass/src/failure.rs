//! What can go wrong in a pass.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jarpress_ir::{Function, IntegrityError, ValueType};
use jarpress_program::MethodId;

use crate::Subject;

/// A pass has panicked or left invalid IR. The program must not be written: the runner has replaced the damaged body
/// with `Unreachable`, if it knows which one that is.
#[derive(Clone, Debug, thiserror::Error)]
#[error("pass `{pass}` failed on {subject}: {fault}")]
#[non_exhaustive]
pub struct Failure {
    /// The pass's name.
    pub pass: &'static str,
    /// The method, unless the function belongs to no program or a program pass has panicked.
    pub method: Option<MethodId>,
    /// The full name of the method.
    pub subject: String,
    /// What happened.
    pub fault: Fault,
}

/// The cause of a [`Failure`].
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The pass panicked with this message.
    #[error("it panicked: {0}")]
    Panic(String),
    /// The integrity checker rejected what the pass left.
    #[error("it broke the IR: {error}")]
    Integrity {
        /// The broken rule and its place.
        error: IntegrityError,
        /// The body as the pass left it.
        function: Box<Function>,
    },
}

impl Failure {
    pub(crate) fn new(pass: &'static str, subject: Subject<'_>, fault: Fault) -> Self {
        Self { pass, method: subject.method().map(|(_, method)| method), subject: subject.to_string(), fault }
    }
}

/// Runs `work`, whose caller discards whatever it was changing if it panics.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Fault::Panic(message.unwrap_or("no message").to_owned())
    })
}

/// Replaces a damaged body with a well-formed one, so that no other pass fails on it. Returns the old one.
pub(crate) fn discard_body(function: &mut Function) -> Function {
    let params: Vec<ValueType> = function.params().iter().map(|&param| function[param].ty).collect();
    let empty = Function::new(&params, function.result_type());
    std::mem::replace(function, empty)
}
