//! Each format, on sound and on broken IR.

mod graphs;
mod sexpr;
