//! Differential testing: generates a program, presses it, and compares what both forms print on a real JVM.
//!
//! `cargo xtask fuzz` runs it, and `docs/contributing/testing.md` describes that. Like the test kit, it panics if a tool fails.
//!
//! ```
//! use jarpress_fuzz::{Judge, Sample, Verdict};
//!
//! let mut judge = Judge::new(jarpress_testkit::Jdk::get(17));
//! assert_eq!(judge.judge(&Sample::generate(1)), Verdict::Same);
//! ```

mod bytecode;
mod harness;
mod java;
mod judge;
mod platform;
mod reduce;
mod sample;

pub use judge::{Failure, Fault, Judge, Verdict};
pub use platform::{JdkVerdict, verify_jdk};
pub use sample::Sample;
