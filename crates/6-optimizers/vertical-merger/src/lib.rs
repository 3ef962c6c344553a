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
//! use jarpress_names::Type;
//! use jarpress_pass::Runner;
//! use jarpress_program::{Bodies, InputClass, Origin, Program};
//! use jarpress_vertical_merger::VerticalMerger;
//!
//! # let jdk = jarpress_testkit::Jdk::get(17);
//! let source = "class Main { public static void main(String[] args) { new Circle(); } }
//!               abstract class Shape {} class Circle extends Shape {}";
//! # let files = jdk.compile(&[("Main.java", source)]);
//! # let parse = |bytes: &[u8]| jarpress_classfile::ClassFile::parse(bytes.to_vec()).unwrap();
//! # let classes = files.classes().map(|(_, bytes)| InputClass { file: parse(bytes), origin: Origin::default() }).collect();
//! # let libraries = jarpress_archive::ClassPath::open(&[jdk.home().into()])?;
//! let (mut program, mut bodies) = (Program::new(classes, libraries)?, Bodies::default());
//! jarpress_reachability::pin_entry_point(&mut program, Type::class("Main"));
//! let reachability = jarpress_reachability::trace(&mut program, &bodies, &mut [])?;
//! for method in program.methods().collect::<Vec<_>>() {
//!     bodies.insert(method, jarpress_bytecode::lift(&program[method])?);
//!     program[method].code = None;
//! }
//!
//! let remarks = Remarks::recording();
//! Runner::new(&remarks).run_program_pass(&mut VerticalMerger::new(&reachability), &mut program, &mut bodies).unwrap();
//! assert_eq!(remarks.take()[0].message, "Merged Shape into Circle.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod hoisting;
mod initialization;
mod interfaces;
mod members;
mod policy;
mod reason;
mod round;

use jarpress_analysis::merging::Census;
use jarpress_diagnostics::Remark;
use jarpress_pass::{ProgramContext, ProgramPass};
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
    held_refusals: Option<&'a mut Vec<Remark>>,
}

impl<'a> VerticalMerger<'a> {
    /// What options and remarks call this pass.
    pub const NAME: &'static str = NAME;

    /// Merges in rounds until nothing is left to merge, so chains collapse fully.
    pub fn new(reachability: &'a Reachability) -> Self {
        Self { reachability, is_single_round: false, held_refusals: None }
    }

    /// Runs one round, in which a class takes part in one merge at most. Further ones are refused as
    /// [`AbortReason::AlreadyMerged`].
    pub fn one_round(reachability: &'a Reachability) -> Self {
        Self { is_single_round: true, ..Self::new(reachability) }
    }

    /// Replaces the content of `refusals` with those of this run, and does not emit them. Whoever runs the pass several
    /// times can then emit only its last word on each class.
    #[doc(hidden)]
    pub fn holding_refusals(self, refusals: &'a mut Vec<Remark>) -> Self {
        Self { held_refusals: Some(refusals), ..self }
    }
}

impl ProgramPass for VerticalMerger<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let (mut census, mut changed) = (Census::take(program, bodies), false);
        loop {
            let outcome = round::run(program, bodies, self.reachability, &census, context);
            changed |= !outcome.changed.is_empty();
            if self.is_single_round || outcome.changed.is_empty() || !outcome.has_more {
                let wanted = outcome.refusals.into_iter().filter(|_| context.remarks().is_enabled());
                let remarks = wanted.map(|(source, refusal)| refusal.to_remark(program, source));
                match &mut self.held_refusals {
                    Some(held) => **held = remarks.collect(),
                    None => remarks.for_each(|remark| context.remarks().emit(|| remark)),
                }
                return changed;
            }
            census.update(program, bodies, |class| outcome.changed.contains(&class));
        }
    }
}
