//! Merges classes that are not each other's subtypes. Each one removed saves a constant pool and a zip entry.
//!
//! A class with only static members moves into whichever class shares most of its constant pool. *Siblings*, which have
//! the same supertypes and no subtypes, become one class, whose instances carry a tag if their methods differ:
//!
//! ```java
//! class A implements Runnable { public void run() { a(); } }        class A implements Runnable {
//! class B implements Runnable { public void run() { b(); } }   ⇒      final int tag;
//!                                                                     public void run() { if (tag == 0) a(); else b(); }
//!                                                                   }
//! ```
//!
//! This is sound because nothing tests for, casts to or names any of the classes; because each call runs the code that
//! it ran before; and because their static initializers do the same whenever they run. An object's class does get
//! another name, so siblings merge only if classes are renamed anyway, or are those of lambdas.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_horizontal_merger::HorizontalMerger;
//! use jarpress_pass::Runner;
//!
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(
//!     "class Main { public static void main(String[] args) { Left.f(); Right.f(); } }
//!      class Left { static void f() {} } class Right { static void f() {} }",
//! );
//! let mut merger = HorizontalMerger::new(&reachability);
//! Runner::new(&Remarks::default()).run_program_pass(&mut merger, &mut program, &mut bodies).unwrap();
//! assert_eq!(program.classes().len(), 2);
//! ```

mod dispatchers;
mod folding;
mod refusal;
mod shape;
mod siblings;
mod statics;

use jarpress_analysis::Census;
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, Program};
use jarpress_reachability::Reachability;

/// Merging grows no pool beyond this. Past it, deflate's window no longer spans the class, and nothing is gained. It
/// also keeps the pool far below the format's limit.
const MAX_POOL_BYTES: u32 = 24_000;

/// The pass. It takes a program that is shaken, and whose methods are either lifted or
/// [frozen](jarpress_program::Program::freeze).
#[derive(Clone, Copy, Debug)]
pub struct HorizontalMerger<'a> {
    reachability: &'a Reachability,
    expects_renaming: bool,
    keeps_lines: bool,
}

impl<'a> HorizontalMerger<'a> {
    /// What options and remarks call this pass.
    pub const NAME: &'static str = "horizontal-merger";

    /// Merges classes with only static members.
    pub fn new(reachability: &'a Reachability) -> Self {
        Self { reachability, expects_renaming: false, keeps_lines: false }
    }

    /// Says whether classes are going to be renamed. If they are, siblings merge too.
    pub fn expecting_renaming(self, expects_renaming: bool) -> Self {
        Self { expects_renaming, ..self }
    }

    /// Says whether the output has line numbers. If it has, methods with the same code stay apart, so that a stack trace
    /// can be restored exactly.
    pub fn keeping_lines(self, keeps_lines: bool) -> Self {
        Self { keeps_lines, ..self }
    }
}

impl ProgramPass for HorizontalMerger<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Nothing
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        // Static members go first, since `reachability` does not describe merged siblings.
        let mut census = Census::take(program, bodies);
        let changed = statics::merge(*self, program, bodies, &census, context);
        if !self.expects_renaming && !program.classes().iter().any(|&class| program[class].is_added()) {
            return !changed.is_empty();
        }
        census.update(program, bodies, |class| changed.contains(&class));
        siblings::merge(*self, program, bodies, &census, context) | !changed.is_empty()
    }
}
