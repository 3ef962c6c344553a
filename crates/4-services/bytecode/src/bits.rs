//! Many bit sets of one width in one allocation, for data flow over blocks.

/// A bit set that lives in somebody else's words.
pub(crate) trait Bits {
    fn has(&self, bit: usize) -> bool;
    fn set(&mut self, bit: usize);
    fn unset(&mut self, bit: usize);
    /// Returns whether that added anything.
    fn union(&mut self, other: &[u64]) -> bool;
    fn ones(&self) -> impl Iterator<Item = usize>;
}

impl Bits for [u64] {
    fn has(&self, bit: usize) -> bool {
        self[bit / 64] & 1 << (bit % 64) != 0
    }

    fn set(&mut self, bit: usize) {
        self[bit / 64] |= 1 << (bit % 64);
    }

    fn unset(&mut self, bit: usize) {
        self[bit / 64] &= !(1 << (bit % 64));
    }

    fn union(&mut self, other: &[u64]) -> bool {
        let mut added = 0;
        for (word, other) in self.iter_mut().zip(other) {
            added |= other & !*word;
            *word |= other;
        }
        added != 0
    }

    fn ones(&self) -> impl Iterator<Item = usize> {
        self.iter().enumerate().flat_map(|(index, &word)| {
            let nonzero = |word: u64| (word != 0).then_some(word);
            let remainders = std::iter::successors(nonzero(word), move |&rest| nonzero(rest & (rest - 1)));
            remainders.map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

pub(crate) struct BitRows {
    words: Vec<u64>,
    width: usize,
}

impl BitRows {
    pub(crate) fn new(rows: usize, bits: usize) -> Self {
        let width = bits.div_ceil(64);
        Self { words: vec![0; rows * width], width }
    }

    /// An empty set as wide as a row.
    pub(crate) fn scratch(&self) -> Vec<u64> {
        vec![0; self.width]
    }

    pub(crate) fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.width..][..self.width]
    }
}
