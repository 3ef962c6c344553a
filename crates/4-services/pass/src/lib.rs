//! Function passes, program passes, and the runner that gives all of them its debugging hooks.
//!
//! A [`FunctionPass`] changes one body, and a [`Pipeline`] lists such passes. A [`ProgramPass`] may change anything.
//! The [`Runner`] runs both kinds, and adds what it is asked for: timing, integrity checks, the idempotency check,
//! fuel, and [`Observer`]s.
//!
//! ```
//! use std::sync::Mutex;
//!
//! use jarpress_diagnostics::Remarks;
//! use jarpress_ir::{Builder, Function, Op, ValueType};
//! use jarpress_names::Kind;
//! use jarpress_pass::{Context, FunctionPass, Observer, Pipeline, Runner, Subject};
//!
//! /// Turns `-(-x)` into `x`.
//! struct DoubleNegation;
//!
//! impl FunctionPass for DoubleNegation {
//!     fn name(&self) -> &'static str {
//!         "double-negation"
//!     }
//!
//!     fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
//!         let negated = |value| function.as_prim(value).filter(|p| p.op == Op::Negate(Kind::Int)).map(|p| p.args[0]);
//!         let redexes = function.prims().filter_map(|(value, _)| Some((value, negated(negated(value)?)?)));
//!         let redexes: Vec<_> = redexes.filter(|_| context.consume_fuel()).collect();
//!         for &(old, new) in &redexes {
//!             function.replace(old, new);
//!         }
//!         function.normalize();
//!         !redexes.is_empty()
//!     }
//! }
//!
//! /// Notes how many primitives each pass leaves.
//! #[derive(Default)]
//! struct Sizes(Mutex<Vec<String>>);
//!
//! impl Observer for Sizes {
//!     fn after_pass(&self, pass: &'static str, subject: Subject<'_>, function: &Function) {
//!         self.0.lock().unwrap().push(format!("{subject} has {} after {pass}", function.prims().count()));
//!     }
//! }
//!
//! let mut builder = Builder::new(&[ValueType::Int], ValueType::Int);
//! let once = builder.prim(Op::Negate(Kind::Int), &[builder.param(0)]);
//! let twice = builder.prim(Op::Negate(Kind::Int), &[once]);
//! builder.return_(&[twice]);
//! let mut function = builder.finish();
//!
//! let (remarks, sizes) = (Remarks::default(), Sizes::default());
//! let runner = Runner::new(&remarks).verify_each().with_observer(&sizes);
//! assert!(runner.run(&Pipeline::new().then(&DoubleNegation), Subject::Text("example"), &mut function)?);
//! assert_eq!(function[function.entry()].tail.operands(), function.params());
//! assert_eq!(*sizes.0.lock().unwrap(), ["example has 1 after double-negation"]);
//! # Ok::<(), jarpress_pass::Failure>(())
//! ```

mod failure;
mod fuel;
mod function_pass;
mod idempotency;
mod observer;
mod pipeline;
mod runner;
mod timing;

pub use failure::{Failure, Fault};
pub use fuel::FuelReport;
pub use function_pass::{Context, FunctionPass, Subject};
pub use observer::{Divergence, Observer};
pub use pipeline::Pipeline;
pub use runner::{Preserved, ProgramContext, ProgramPass, Runner};
pub use timing::Timing;

/// A panic in a pass is caught, so a lock that it poisoned is still in use. What the locks guard is only appended to.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
