//! The hook through which tools watch passes at work.

use jarpress_ir::Function;

use crate::Subject;

/// Watches passes at work. Calls about different methods come from any thread; those about one method are in order.
#[allow(unused_variables)]
pub trait Observer: Sync {
    /// A function pass has changed `function`, or a program pass may have.
    fn after_pass(&self, pass: &'static str, subject: Subject<'_>, function: &Function) {}

    /// The idempotency check has found a pass whose second run changes something.
    fn not_idempotent(&self, divergence: &Divergence<'_>) {}
}

/// A pass whose second run changed something, with the printed function at three moments.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Divergence<'a> {
    /// The pass's name.
    pub pass: &'static str,
    /// The method.
    pub subject: Subject<'a>,
    /// Before the first run.
    pub original: &'a str,
    /// After the first run and the reducer.
    pub before: &'a str,
    /// After the second run.
    pub after: &'a str,
}
