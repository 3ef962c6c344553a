//! What several optimizers need to know about a program: call targets, side effects, class initialization, who refers
//! to what, and sizes. Nothing here changes the program; `jarpress-rewriting` does that.
//!
//! [`Analyses`] computes each whole-program table when it is first asked for. The tables do not borrow the program.
//! They stay true while passes change bodies without changing what those do, but not once declarations change.
//!
//! ```
//! let source = "class Main { public static void main(String[] args) { new Job().run(); } }
//!               class Job { void run() {} }";
//! let (program, _, reachability) = jarpress_fixtures::lifted(source);
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//!
//! let run = jarpress_fixtures::method_named(&program, "run");
//! assert_eq!(analyses.dispatch(&program).targets(run).single(), Some(run));
//! ```

mod analyses;
mod census;
mod dispatch;
mod initialization;
mod library;
mod linking;
mod pool;
mod purity;
mod self_contained;
mod size;
mod string_builders;

pub use analyses::Analyses;
pub use census::{Access, Census, Marks, Use};
pub use dispatch::{Dispatch, Targets};
pub use initialization::{Initialization, Initializers, triggered_initializers};
pub use library::{
    is_caller_sensitive, is_named_anywhere, is_plain_value, is_pure_library_method, is_sought_by_name,
    may_yield_shared_string,
};
pub use linking::Linker;
pub use pool::{Pool, PoolEntries, PoolEntry, PoolSizes};
pub use purity::{Purity, Scope, may_be_finalized};
pub use self_contained::SelfContained;
pub use size::{CodeSize, code_size, literal_size, op_size};
pub use string_builders::{BuilderChain, builder_chains};
