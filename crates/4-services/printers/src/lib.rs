//! Text and graph forms of the IR. Every printer accepts broken IR, since that is when it is needed most.
//!
//! ```
//! use jarpress_printers::{Source, sexpr};
//!
//! let text = "(Function twice ((n int)) int (LetPrim sum (Add int n n)) (InvokeContinuation return sum))";
//! let (name, function) = sexpr::parse(&Source::new("twice.cps", text))?.remove(0);
//! assert_eq!(
//!     sexpr::Printer::new().with_types().print(&name, &function),
//!     "(Version 1)
//! (Function twice ((v0 int)) int
//!   (LetPrim (v1 int) (Add int v0 v0))
//!   (InvokeContinuation return v1))
//! "
//! );
//! # Ok::<(), jarpress_printers::Diagnostic>(())
//! ```

pub mod cfg;
pub mod dot;
mod graph;
pub mod html;
mod listing;
pub mod rpo;
pub mod sexpr;
pub mod turbolizer;

pub use jarpress_diagnostics::{Diagnostic, Source};

/// The name of a pass, and a function as that pass left it.
pub type Phase<'a> = (&'a str, &'a jarpress_ir::Function);
