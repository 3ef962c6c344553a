//! Passes over one body, and what they are told.

use std::fmt;

use jarpress_diagnostics::{Remark, Remarks};
use jarpress_ir::Function;
use jarpress_program::{MethodId, Program};

use crate::fuel::Fuel;

/// A transformation of one body. It may borrow facts about the whole program, but sees no other body.
///
/// One instance serves all methods and all threads, so it keeps nothing from one run to the next.
pub trait FunctionPass: Sync {
    /// What options, remarks and traces call it.
    fn name(&self) -> &'static str;

    /// Takes a function in normal form and leaves it in normal form. Returns whether anything changed.
    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool;

    /// Whether the reducer can expose new work for this pass. If so, the runner repeats the two until neither
    /// changes anything. If not, one run must finish the job.
    fn repeats_with_reducer(&self) -> bool {
        false
    }
}

/// Whose body a function is. It displays as the method's name in the input with its descriptor, as in
/// `a.B#run(I)V`.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A method of a program.
    Method(&'a Program, MethodId),
    /// A function of this name that belongs to no program, such as text IR.
    Text(&'a str),
}

impl<'a> Subject<'a> {
    /// The method and its program, unless the function belongs to none.
    pub fn method(self) -> Option<(&'a Program, MethodId)> {
        match self {
            Self::Method(program, method) => Some((program, method)),
            Self::Text(_) => None,
        }
    }

    /// The name that remarks give it, as in `a.B#run(int)`.
    pub fn remark_name(self) -> String {
        match self {
            Self::Method(program, method) => program.subject(method),
            Self::Text(name) => name.to_owned(),
        }
    }
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Method(program, method) => {
                let method = program[method].original();
                write!(f, "{}#{}{}", method.holder, method.name, method.proto)
            }
            Self::Text(name) => f.write_str(name),
        }
    }
}

/// What one run of a [`FunctionPass`] may ask.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) pass: &'static str,
    pub(crate) subject: Subject<'a>,
    pub(crate) fuel: Option<&'a Fuel>,
    pub(crate) remarks: Option<&'a Remarks>,
}

impl<'a> Context<'a> {
    /// For calling a pass without a runner: fuel never runs out, and remarks are dropped.
    pub fn detached(subject: Subject<'a>) -> Self {
        Self { pass: "", subject, fuel: None, remarks: None }
    }

    /// Whose body the function is.
    pub fn subject(&self) -> Subject<'a> {
        self.subject
    }

    /// Asks whether `--fuel` allows one more change. After the first refusal, every answer is no.
    #[inline]
    #[must_use]
    pub fn consume_fuel(&self) -> bool {
        self.fuel.is_none_or(|fuel| fuel.consume(self.pass, &self.subject))
    }

    /// Records a decision. `make` gets the subject's name, and runs only if somebody will see the result.
    pub fn remark(&self, make: impl FnOnce(String) -> Remark) {
        if let Some(remarks) = self.remarks {
            remarks.emit(|| make(self.subject.remark_name()));
        }
    }
}
