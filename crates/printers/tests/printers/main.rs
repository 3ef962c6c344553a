//! Each format, on sound and on broken IR.

mod sexpr;
