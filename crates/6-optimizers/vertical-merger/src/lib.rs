//! Folds a class or an interface, the *source*, into its only subtype, the *target*.
//!
//! ```java
//! abstract class Shape { String name() { return "shape"; } }        class Circle {
//! class Circle extends Shape {                                 ⇒      private String name$1() { return "shape"; }
//!     String name() { return "round " + super.name(); }               String name() { return "round " + name$1(); }
//! }                                                                 }
//! ```
//!
//! This is sound because the source has no instances of its own: every value of its type is an instance of the target,
//! so each cast and test comes out as before. Each call still selects the same method, and each static initializer
//! runs when it did, or else at a time that nothing can tell from that. Where one of these is in doubt, the merge is
//! refused with an [`AbortReason`].
//!
//! Two further steps make room for it. An interface that nothing tests for or calls through is removed. And a subclass
//! that uses nothing of its superclass is moved up beside it, which may leave that with one subclass.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_pass::Runner;
//! use jarpress_vertical_merger::VerticalMerger;
//!
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(
//!     "class Main { public static void main(String[] args) { new Circle(); } }
//!      abstract class Shape {} class Circle extends Shape {}",
//! );
//! let remarks = Remarks::recording();
//! Runner::new(&remarks).run_program_pass(&mut VerticalMerger::new(&reachability), &mut program, &mut bodies).unwrap();
//! assert_eq!(remarks.take()[0].message, "Merged Shape into Circle.");
//! ```

mod hoisting;
mod initialization;
mod interfaces;
mod members;
mod policy;
mod reason;
mod round;

use jarpress_analysis::Census;
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, Program};
use jarpress_reachability::Reachability;
pub use reason::AbortReason;

const NAME: &str = "vertical-merger";

/// The pass. It takes a program that was shaken, perhaps optimized since, and whose methods are either lifted or
/// [frozen](jarpress_program::Program::freeze).
#[derive(Debug)]
pub struct VerticalMerger<'a> {
    reachability: &'a Reachability,
    is_single_round: bool,
}

impl<'a> VerticalMerger<'a> {
    /// What options and remarks call this pass.
    pub const NAME: &'static str = NAME;

    /// Merges in rounds until nothing is left to merge, so chains collapse fully.
    pub fn new(reachability: &'a Reachability) -> Self {
        Self { reachability, is_single_round: false }
    }

    /// Runs one round, in which a class takes part in one merge at most. Further ones are refused as
    /// [`AbortReason::AlreadyMerged`].
    pub fn one_round(reachability: &'a Reachability) -> Self {
        Self { is_single_round: true, ..Self::new(reachability) }
    }
}

impl ProgramPass for VerticalMerger<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Liveness
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let (mut census, mut changed) = (Census::take(program, bodies), false);
        loop {
            let outcome = round::run(program, bodies, self.reachability, &census, context);
            changed |= !outcome.changed.is_empty();
            if self.is_single_round || outcome.changed.is_empty() || !outcome.has_more {
                for (source, refusal) in outcome.refusals {
                    context.remarks().emit(|| refusal.to_remark(program, NAME, "merge {}", source));
                }
                return changed;
            }
            census.update(program, bodies, |class| outcome.changed.contains(&class));
        }
    }
}
