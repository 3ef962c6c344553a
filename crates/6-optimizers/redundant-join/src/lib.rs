//! Two passes on continuation parameters: [`RedundantJoins`] and [`RedundantPhis`].
//!
//! A join that does nothing but test its parameters is what `&&`, `?:` and an inlined predicate leave behind. A jump
//! whose arguments decide that test can go straight to the arm:
//!
//! ```text
//! k(t) = if t != 0 then yes() else no()
//! if a < b then k(1) else k(0)                 =>      if a < b then yes() else no()
//! ```
//!
//! This is sound because the jump skips only a test whose outcome is known, and primitives that fold to constants.
//! Nothing is copied. A join that a loop returns to is left alone, since a way around it could be a second way into
//! that loop.
//!
//! ```
//! use jarpress_diagnostics::Source;
//! use jarpress_pass::{Context, FunctionPass, Subject};
//! use jarpress_printers::sexpr;
//! use jarpress_redundant_join::RedundantJoins;
//!
//! let text = "(Function min ((a int) (b int)) int
//!   (LetCont
//!     (Join less () (InvokeContinuation test 1))
//!     (Join other () (InvokeContinuation test 0))
//!     (Join test ((t int))
//!       (LetCont (Join yes () (InvokeContinuation return a)) (Join no () (InvokeContinuation return b)))
//!       (Branch Ne t 0 yes no)))
//!   (Branch Lt a b less other))";
//! let (name, mut function) = sexpr::parse(&Source::new("min.cps", text))?.remove(0);
//!
//! assert!(RedundantJoins.run(&mut function, &Context::detached(Subject::Text(&name))));
//! assert_eq!(sexpr::Printer::new().print(&name, &function).matches("Branch").count(), 1);
//! # Ok::<(), jarpress_diagnostics::Diagnostic>(())
//! ```

mod bypass;
mod lifting;

use jarpress_diagnostics::Remark;
use jarpress_ir::Function;
use jarpress_pass::{Context, FunctionPass};

/// The pass `redundant-join`: sends each jump that decides a join's test straight to the arm.
#[derive(Clone, Copy, Debug, Default)]
pub struct RedundantJoins;

impl FunctionPass for RedundantJoins {
    fn name(&self) -> &'static str {
        "redundant-join"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let bypasses = bypass::find(function, context);
        if bypasses.is_empty() {
            return false;
        }
        let trampolines = lifting::pass_parameters_inward(function, &bypasses);
        bypasses.iter().for_each(|bypass| bypass.apply(function, &trampolines));
        function.normalize();
        if bypasses.iter().any(|bypass| !bypass.used_later.is_empty()) {
            function.remove_redundant_phis();
        }
        context.remark(|subject| {
            let message = format!("Bypassed a test in {subject} where the way to it decides the outcome.");
            Remark::applied(self.name(), subject, "BYPASSED", message)
        });
        true
    }

    fn repeats_with_reducer(&self) -> bool {
        true
    }
}

/// The pass `redundant-phi`: replaces each parameter that can only ever hold one other value by that value, also
/// where several parameters pass it around in a cycle.
///
/// ```text
/// loop(x, i) = … loop(x, i + 1)
/// loop(a, 0)                           =>      loop(i) = … loop(i + 1), with a in the place of x
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct RedundantPhis;

impl FunctionPass for RedundantPhis {
    fn name(&self) -> &'static str {
        "redundant-phi"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        function.remove_redundant_phis_if(|| context.consume_fuel())
    }

    fn repeats_with_reducer(&self) -> bool {
        true
    }
}
