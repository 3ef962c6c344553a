//! Text and graph forms of the IR. Every printer accepts broken IR, since that is when it is needed most.
//!
//! ```
//! use jarpress_diagnostics::Source;
//! use jarpress_printers::sexpr;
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
//! # Ok::<(), jarpress_diagnostics::Diagnostic>(())
//! ```

pub mod sexpr;
