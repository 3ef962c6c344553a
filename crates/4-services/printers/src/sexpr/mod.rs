//! The IR as S-expressions, which parse back. `docs/contributing/ir.md` has the grammar.
//!
//! Nodes are numbered in the order in which they are printed, so functions of the same shape give the same text.

pub(crate) mod operations;
mod parser;
mod printer;
mod reader;
pub(crate) mod words;

pub use parser::parse;
pub use printer::Printer;

/// The version of the format. Users store this text, so the parser goes on reading every earlier version.
pub const VERSION: u32 = 1;
