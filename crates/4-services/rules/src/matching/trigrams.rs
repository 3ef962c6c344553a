//! Finds the classes whose names may contain some text, so that thousands of rules like `**Service*` do not each have
//! to try every class.

use jarpress_ir::Groups;
use jarpress_program::ClassId;

const BUCKET_BITS: u32 = 16;

/// The classes, under the hash of each run of three bytes in their names.
pub(super) struct Trigrams(Groups<ClassId>);

fn buckets(text: &[u8]) -> impl DoubleEndedIterator<Item = u32> + Clone {
    let packed = text.windows(3).map(|run| u32::from_le_bytes([run[0], run[1], run[2], 0]));
    packed.map(|run| run.wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKET_BITS))
}

impl Trigrams {
    pub(super) fn new(names: &[(&[u8], ClassId)]) -> Self {
        let entries = names.iter().flat_map(|&(name, class)| buckets(name).map(move |bucket| (bucket, class)));
        Self(Groups::new(1 << BUCKET_BITS, entries))
    }

    /// At least the classes whose names contain all of `parts`, perhaps with repeats; `None` if those are too short.
    pub(super) fn containing<'p>(&self, parts: impl Iterator<Item = &'p [u8]>) -> Option<&[ClassId]> {
        parts.flat_map(buckets).map(|bucket| self.0.get(bucket)).min_by_key(|classes| classes.len())
    }
}
