//! The rule language, from text to pins.

mod parsing;
