//! Names as text: the words in a file, and the patterns that a computed name fits.

mod escapes;
mod patterns;
mod words;

pub(crate) use self::escapes::unescaped;
pub(crate) use self::patterns::{HOLE, NAME, Pattern, Style};
pub(crate) use self::words::{Word, Words};
