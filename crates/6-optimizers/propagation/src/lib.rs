//! Propagates constants, types and nullness, within methods and across them, and removes what that makes needless.
//!
//! ```java
//! static boolean verbose;                                  // never written
//! static int work(int n, Metrics metrics) {                // always called with null
//!     if (metrics != null) metrics.count();         ⇒      static int work(int n, Metrics metrics) { return n; }
//!     if (verbose) Tracer.trace();
//!     return n;
//! }
//! ```
//!
//! [`Facts`] says what each field can hold and what each method can get and return. The function pass [`Propagation`]
//! starts from those, follows branches and dereferences through one body, and rewrites it: it folds values, tests and
//! casts, binds calls to their only target, cuts what follows a sure throw, and drops what is unused and harmless.
//!
//! This is sound because a fact covers every store, call and return in the program, and because whatever unseen code
//! can touch has no fact beyond its declared type. Rewrites keep what bodies do, so facts stay true as they proceed.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_pass::{Pipeline, Runner};
//! use jarpress_propagation::{Facts, Propagation};
//!
//! let source = "class Main { static boolean on; public static void main(String[] args) { if (on) main(args); } }";
//! let (program, mut bodies, reachability) = jarpress_fixtures::lifted(source);
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//!
//! let facts = Facts::compute(&program, &bodies, &analyses);
//! let pass = Propagation::new(&facts);
//! Runner::new(&Remarks::default()).run_pipeline(&Pipeline::new().then(&pass), &program, &mut bodies).unwrap();
//! assert_eq!(bodies.get(jarpress_fixtures::method_named(&program, "main")).unwrap().prims().count(), 0);
//! ```

mod fact;
mod facts;
mod rewrite;

pub use facts::Facts;
pub use rewrite::{NullCheckPolicy, Propagation};
