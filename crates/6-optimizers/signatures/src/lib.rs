//! Drops the parameters, results and receivers that nothing uses, and the overrides that only forward.
//!
//! ```java
//! int log(String tag, int n) { System.out.println(n); return n; }      static void log(int n) { System.out.println(n); }
//! … this.log(name(), 1);                                           ⇒   … name(); log(1);
//! ```
//!
//! A method changes together with all methods that a call of it can dispatch to, and only if every call is an
//! instruction of a lifted method. This is sound because arguments are still evaluated, receivers are still checked for
//! null, and no class in the hierarchy has the new signature. So every call runs what it ran before.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_pass::Runner;
//! use jarpress_signatures::Signatures;
//!
//! let source = "class Main { public static void main(String[] args) { one(args); } static int one(Object o) { return 1; } }";
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(source);
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//!
//! let remarks = Remarks::default();
//! Runner::new(&remarks).run_program_pass(&mut Signatures::new(&analyses), &mut program, &mut bodies).unwrap();
//! let one = jarpress_fixtures::method_named(&program, "one");
//! assert_eq!(program[one].proto().to_string(), "()V");
//! ```

mod apply;
mod erasure;
mod families;
mod forwarders;
mod plan;
mod usage;

pub use erasure::Erasure;
use jarpress_analysis::Analyses;
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, Program};

/// The pass `signatures`.
pub struct Signatures<'a> {
    analyses: &'a Analyses<'a>,
}

impl<'a> Signatures<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "signatures";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses }
    }
}

impl ProgramPass for Signatures<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Liveness
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let changes = plan::changes(program, bodies, self.analyses, context);
        apply::apply(program, bodies, &changes);
        forwarders::remove(program, bodies, context) | !changes.is_empty()
    }
}
