//! Replaces `invokedynamic` by plain code. The JVM links each such instruction by generating classes, which takes tens
//! of milliseconds for the first and up to a few for each other. Each class with one also names a long bootstrap method.
//!
//! [`Lambdas`] makes a class for each lambda, and [`Concatenations`] makes a `StringBuilder` for each `+` of strings.
//!
//! ```
//! use jarpress_desugaring::Lambdas;
//! use jarpress_diagnostics::Remarks;
//! use jarpress_pass::Runner;
//!
//! let source = "class Main { public static void main(String[] args) { new Thread(() -> main(args)).start(); } }";
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(source);
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//!
//! Runner::new(&Remarks::default()).run_program_pass(&mut Lambdas::new(&analyses), &mut program, &mut bodies).unwrap();
//! assert_eq!(program[program.classes()[1]].ty().to_string(), "Main$$Lambda0");
//! ```

pub mod concatenations;
pub mod lambdas;

pub use concatenations::Concatenations;
pub use lambdas::Lambdas;
