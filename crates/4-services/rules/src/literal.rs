//! Spells names for rules that a tool writes.

use std::fmt::Display;

/// A pattern that matches a type's or a member's name. What could mean something in a rule becomes `?`.
pub fn literal_name(name: impl Display) -> String {
    let name = name.to_string();
    let element = name.trim_end_matches("[]");
    let is_plain = |at, c: char| c.is_alphanumeric() || "$_.".contains(c) || (c == '-' && at > 0);
    let pattern = element.char_indices().map(|(at, c)| if is_plain(at, c) { c } else { '?' });
    pattern.chain(name[element.len()..].chars()).collect()
}
