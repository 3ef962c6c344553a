//! Small rewrites within one method. Each module opens with its purpose, an example, and why it is sound.
//!
//! - [`ScalarReplacement`] replaces an object that does not escape by its fields.
//! - [`StringBuilding`] folds string builders and concatenations.
//! - [`TailMerging`] merges blocks that do the same.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_pass::Runner;
//! use jarpress_local_rewrites::ScalarReplacement;
//!
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(
//!     "class Main { int n = 1; public static void main(String[] args) { System.exit(new Main().n); } }",
//! );
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//! let remarks = Remarks::recording();
//! Runner::new(&remarks).run_program_pass(&mut ScalarReplacement::new(&analyses), &mut program, &mut bodies).unwrap();
//! assert_eq!(remarks.take()[0].message, "Replaced a Main in Main#main(java.lang.String[]) by its fields.");
//! ```

pub mod scalar_replacement;
pub mod string_building;
pub mod tail_merging;

pub use scalar_replacement::ScalarReplacement;
pub use string_building::StringBuilding;
pub use tail_merging::TailMerging;
