//! The supply of new names: the words of a dictionary, then all identifiers from the shortest up.

use indexmap::IndexSet;
use jarpress_analysis::is_sought_by_name;
use jarpress_names::Symbol;
use rustc_hash::FxBuildHasher;

/// Devices on Windows, where a file of that name cannot be unpacked, and the words of Java that are short enough to
/// come up.
const UNUSABLE: [&str; 15] =
    ["aux", "con", "nul", "prn", "do", "if", "for", "int", "new", "try", "var", "byte", "char", "long", "void"];
const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const LOWER_AND_DIGITS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789";
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Words to use as names before any are made up.
#[derive(Clone, Default, Debug)]
pub struct Dictionary(Vec<Symbol>);

impl Dictionary {
    /// The Java identifiers in `text`, but for those in comments, which start with `#`, and those that the
    /// JDK gives a meaning to, such as `main`.
    pub fn parse(text: &str) -> Self {
        let lines = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$'));
        let words = words.filter(|word| word.starts_with(|c: char| !c.is_numeric())).map(Symbol::new);
        Self(words.filter(|&word| !is_sought_by_name(word)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// An endless list of distinct names.
pub(crate) struct Sequence<'a> {
    made: IndexSet<Symbol, FxBuildHasher>,
    words: std::slice::Iter<'a, Symbol>,
    first: &'static [u8],
    rest: &'static [u8],
    counter: usize,
}

impl<'a> Sequence<'a> {
    /// Names for classes and packages, which a file system may compare without regard to case.
    pub(crate) fn for_files(words: &'a Dictionary) -> Self {
        Self { made: IndexSet::default(), words: words.0.iter(), first: LOWER, rest: LOWER_AND_DIGITS, counter: 0 }
    }

    /// Names for members. Nearly every class has `Code` in its pool anyway, so that name is shorter than any.
    pub(crate) fn for_members(words: &'a Dictionary) -> Self {
        let made = words.is_empty().then(|| Symbol::new("Code")).into_iter().collect();
        Self { made, words: words.0.iter(), first: LETTERS, rest: LETTERS, counter: 0 }
    }

    pub(crate) fn get(&mut self, index: usize) -> Symbol {
        while self.made.len() <= index {
            let name = self.words.next().copied().or_else(|| self.make_up());
            self.made.extend(name);
        }
        self.made[index]
    }

    fn make_up(&mut self) -> Option<Symbol> {
        let mut name = vec![self.first[self.counter % self.first.len()]];
        let mut remainder = self.counter / self.first.len();
        while remainder > 0 {
            name.push(self.rest[(remainder - 1) % self.rest.len()]);
            remainder = (remainder - 1) / self.rest.len();
        }
        self.counter += 1;
        let is_port = matches!(name[..], [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
        (!is_port && UNUSABLE.iter().all(|word| word.as_bytes() != name)).then(|| Symbol::from_bytes(&name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_come_first_and_no_name_twice() {
        let words = Dictionary::parse("\u{feff}red, b # not this\r\n9lives red\tgrün");
        let mut names = Sequence::for_files(&words);
        assert_eq!([0, 1, 2, 3, 4].map(|index| names.get(index).to_string()), ["red", "b", "grün", "a", "c"]);
    }

    #[test]
    fn no_file_is_named_like_a_device() {
        let words = Dictionary::default();
        let mut names = Sequence::for_files(&words);
        assert_eq!(names.get(40_000).as_bytes().len(), 4);
        assert!(["aux", "con", "nul", "int"].iter().all(|word| !names.made.contains(&Symbol::new(word))));
    }
}
