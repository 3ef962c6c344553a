//! The rule language, from text to pins.

mod matching;
mod parsing;
