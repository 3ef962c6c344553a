//! Inlines the methods whose calls cost more bytes than their bodies: mostly trivial ones, and those called once.
//!
//! ```java
//! int area() { return width() * height; }      ⇒      int area() { return this.width * height; }
//! private int width() { return width; }
//! ```
//!
//! Methods are processed bottom-up over the call graph, in waves that can run in parallel. Each method has its chosen
//! callees inlined, is optimized, and is then judged as a callee itself, at its new size.
//!
//! This is sound because a call with one target does nothing but check its receiver for null, initialize the target's
//! class, take its lock, and run its body with the access rights of its class. The null check is made explicit. For the
//! rest, a method is inlined only where they make no difference: see [`Refusal`].
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_inliner::Inliner;
//! use jarpress_pass::{Pipeline, Runner};
//!
//! let source = "class Main { public static void main(String[] args) { one(); } static int one() { return 1; } }";
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(source);
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//!
//! let (remarks, cleanup) = (Remarks::recording(), Pipeline::new());
//! let mut inliner = Inliner::new(&analyses, &cleanup);
//! Runner::new(&remarks).run_program_pass(&mut inliner, &mut program, &mut bodies).unwrap();
//! assert_eq!(remarks.take()[0].message, "Inlined Main#one() into Main#main(java.lang.String[]).");
//! ```

mod call_graph;
mod cost;
mod legality;
mod refusal;
mod waves;

use jarpress_analysis::Analyses;
use jarpress_pass::{Pipeline, Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, Program};
pub use refusal::Refusal;

/// The pass `inliner`.
pub struct Inliner<'a> {
    analyses: &'a Analyses<'a>,
    cleanup: &'a Pipeline<'a>,
    expects_renaming: bool,
}

impl<'a> Inliner<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "inliner";

    /// For the program that `analyses` describes. `cleanup` runs on each method into which others were inlined.
    pub fn new(analyses: &'a Analyses<'a>, cleanup: &'a Pipeline<'a>) -> Self {
        Self { analyses, cleanup, expects_renaming: false }
    }

    /// Counts the program's own names as short, since they will be.
    pub fn expecting_renaming(self, expects_renaming: bool) -> Self {
        Self { expects_renaming, ..self }
    }
}

impl ProgramPass for Inliner<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Everything
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        waves::run(self, program, bodies, context)
    }
}
