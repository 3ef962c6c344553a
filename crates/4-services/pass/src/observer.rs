//! The hook through which tools watch passes at work.

use jarpress_ir::Function;

use crate::{Divergence, Subject};

/// Watches passes at work. Calls about different methods come from any thread; those about one method are in order.
#[allow(unused_variables)]
pub trait Observer: Sync {
    /// A function pass has changed `function`, or a program pass may have.
    fn after_pass(&self, pass: &'static str, subject: Subject<'_>, function: &Function) {}

    /// The idempotency check has found a pass whose second run changes something.
    fn not_idempotent(&self, divergence: &Divergence<'_>) {}
}
