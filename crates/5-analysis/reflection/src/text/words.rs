//! The names that may be read out of a text, or out of a binary file.
//!
//! Resources come in any format, and most of their words name nothing. So a word is kept only as a hash: two words with
//! one hash keep too much, but never too little.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

/// A longer run of letters is data, and only its ends are looked at.
const MAX_LENGTH: usize = 512;
/// How many parts may come before a class's name in a word, as in a path, and how many after it.
const MAX_EXTRA_PARTS: usize = 4;

/// Up to here, words are kept one by one. Only huge files of data have more.
const MAX_LISTED: usize = 3 << 20;
/// The filter for more than that takes 64 MiB.
const FILTER_BITS: usize = 1 << 29;

/// A name, without regard to how its parts are separated and to the case of its first letter.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Word(u64);

impl Word {
    /// The full name of a class.
    pub(crate) fn class(name: &[u8]) -> Self {
        Self::hash(3, name)
    }

    /// The name of a member, or the simple name of a class.
    pub(crate) fn simple(name: &[u8]) -> Self {
        Self::hash(0, name)
    }

    /// A name that stands alone, as that of a package must.
    pub(crate) fn alone(name: &[u8]) -> Self {
        Self::hash(1, name)
    }

    /// The places of its bits in a filter, each as an index and a mask.
    fn bits(self) -> [(usize, u64); 2] {
        [self.0, self.0 >> 32].map(|hash| (hash as usize % FILTER_BITS / 64, 1 << (hash % 64)))
    }

    fn hash(kind: u8, name: &[u8]) -> Self {
        let mut bytes: SmallVec<[u8; 128]> = SmallVec::from_slice(name);
        bytes.iter_mut().for_each(|byte| *byte = if is_separator(*byte) { b'/' } else { *byte });
        bytes.first_mut().into_iter().for_each(u8::make_ascii_lowercase);
        let mut hasher = FxBuildHasher.build_hasher();
        hasher.write_u8(kind);
        hasher.write(&bytes);
        Self(hasher.finish())
    }
}

/// The words of some texts.
#[derive(Clone, Default, Debug)]
pub(crate) struct Words {
    listed: FxHashSet<Word>,
    /// Takes over from `listed` when that gets too large. It is a Bloom filter, which errs only towards having a word.
    bits: Vec<u64>,
    /// Runs of letters that need not be taken apart again.
    recent_runs: FxHashSet<Word>,
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b'.' | b'/' | b'$')
}

impl Words {
    pub(crate) fn contains(&self, word: Word) -> bool {
        match self.bits.is_empty() {
            true => self.listed.contains(&word),
            false => word.bits().iter().all(|&(index, mask)| self.bits[index] & mask != 0),
        }
    }

    /// Returns whether the word may be new.
    fn insert(&mut self, word: Word) -> bool {
        if self.bits.is_empty() && (self.listed.len() < MAX_LISTED || self.listed.contains(&word)) {
            return self.listed.insert(word);
        }
        self.bits.resize(FILTER_BITS / 64, 0);
        let all = std::mem::take(&mut self.listed).into_iter().chain([word]);
        all.flat_map(Word::bits).for_each(|(index, mask)| self.bits[index] |= mask);
        true
    }

    pub(crate) fn absorb(&mut self, mut other: Self) {
        if (other.bits.len(), other.listed.len()) > (self.bits.len(), self.listed.len()) {
            std::mem::swap(self, &mut other);
        }
        self.bits.iter_mut().zip(other.bits).for_each(|(own, other)| *own |= other);
        other.listed.into_iter().for_each(|word| _ = self.insert(word));
    }

    /// Adds the words of a text, and tells `on_new` of those that are new. A binary file has its names in ASCII.
    pub(crate) fn read(&mut self, text: &[u8], mut on_new: impl FnMut(Word)) {
        let is_text = !text.contains(&0);
        let is_in_name =
            |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || is_separator(byte) || (is_text && byte > 127);
        // In a format, a name may follow the letter of a conversion.
        let after_conversions = text.split(|&byte| byte == b'%').skip(1).filter_map(|it| it.strip_prefix(b"s"));
        let endings = after_conversions.filter_map(|rest| rest.split(|&byte| !is_in_name(byte)).next());
        let runs = text.split(|&byte| !is_in_name(byte)).chain(endings);
        for run in runs.filter(|run| (1..=MAX_LENGTH).contains(&run.len())) {
            if self.recent_runs.len() == MAX_LISTED / 4 {
                self.recent_runs.clear();
            }
            if self.recent_runs.insert(Word::hash(2, run)) {
                words_in(run, |word| {
                    if self.insert(word) {
                        on_new(word);
                    }
                });
            }
        }
    }
}

/// In a descriptor an `L` comes before a name. In a binary format its length may come before it, and a tag after it.
fn words_in(run: &[u8], mut add: impl FnMut(Word)) {
    let separators: SmallVec<[usize; 16]> = (0..run.len()).filter(|&index| is_separator(run[index])).collect();
    let trimmed = run.strip_prefix(b"/").unwrap_or(run);
    add(Word::alone(trimmed.strip_suffix(b".").or_else(|| trimmed.strip_suffix(b"/")).unwrap_or(trimmed)));
    let primitives = run.iter().take_while(|byte| b"BCDFIJSZ".contains(byte)).count();
    let in_descriptor = (run.get(primitives) == Some(&b'L')).then_some(primitives + 1);
    let after_parts = separators.iter().take(MAX_EXTRA_PARTS).map(|separator| separator + 1);
    for start in [0].into_iter().chain(in_descriptor).chain([1]).chain(after_parts) {
        let ends = separators.iter().rev().take(MAX_EXTRA_PARTS).copied().chain([run.len(), run.len() - 1]);
        for end in ends.filter(|&end| start < end) {
            // In the root package, a class is named by a whole part that is not in a package already.
            let is_part = (start == 0 || Some(start) == in_descriptor || run[start - 1] == b'/')
                && run.get(end).is_none_or(|&byte| is_separator(byte));
            if is_part || separators.iter().any(|separator| (start..end).contains(separator)) {
                add(Word::class(&run[start..end]));
            }
        }
    }
    let members = run.split(|byte| matches!(byte, b'.' | b'/'));
    members.chain(run.split(|&byte| is_separator(byte))).for_each(|simple| add(Word::simple(simple)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_is_lost_when_the_filter_takes_over() {
        let numbered = |number: usize| Word((number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (mut many, mut few) = (Words::default(), Words::default());
        (0..=MAX_LISTED).for_each(|number| _ = many.insert(numbered(number)));
        few.read(b"shop.Cart", drop);
        few.absorb(many);
        assert!(
            few.listed.is_empty() && few.contains(Word::class(b"shop/Cart")) && !few.contains(Word::simple(b"absent"))
        );
        assert!((0..MAX_LISTED).step_by(1000).all(|number| few.contains(numbered(number))));
    }

    #[test]
    fn a_name_is_found_in_any_setting() {
        let settings: [&[u8]; 7] = [
            b"handler = shop.Cart$Line, other",
            b"<bean class=\"shop.Cart.Line\"/>",
            b"(ILshop/Cart$Line;)V",
            b"\x00\x00Ashop.Cart$LineB\x01",
            b"shop.Cart$Line.total.format=%d",
            b"META-INF/services/shop.Cart$Line",
            b"\xef\xbb\xbf shop.Cart$Line\r\n",
        ];
        for setting in settings {
            let mut words = Words::default();
            words.read(setting, drop);
            assert!(words.contains(Word::class(b"shop/Cart$Line")), "{}", setting.escape_ascii());
            assert!(!words.contains(Word::class(b"shop/Car")) && !words.contains(Word::alone(b"shop")));
        }
    }
}
