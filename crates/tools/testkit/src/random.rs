//! Seeded choices.

/// SplitMix64, so that a seed means the same everywhere and in every release.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// Starts the sequence of this seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from 0 up to, but not including, `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.next_u64() % bound as u64) as usize
    }

    /// True once in so many calls.
    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// `bytes`, which must not be empty, with a few faults: a byte changed, or a stretch lost or copied elsewhere.
    pub fn damage(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut damaged = bytes.to_vec();
        for _ in 0..=self.below(3) {
            let (at, from) = (self.below(damaged.len()), self.below(bytes.len()));
            let length = 1 + self.below(12);
            match self.below(8) {
                0 => drop(damaged.drain(at..(at + length).min(damaged.len() - 1))),
                1 => drop(damaged.splice(at..at, bytes[from..].iter().copied().take(length))),
                2 => damaged[at] = *self.pick(&[0, 0x7f, 0x80, 0xff]),
                3 | 4 => damaged[at] = bytes[from],
                _ => damaged[at] ^= 1 << self.below(8),
            }
        }
        damaged
    }

    /// One of `choices`, which must not be empty.
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}
