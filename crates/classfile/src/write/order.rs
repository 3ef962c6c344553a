//! Orders a constant pool so that the class deflates well.

use super::pool::{Entry, EntryId, Pool};

/// All entries, those that are promised a one-byte index first.
pub(super) fn arrange(pool: &Pool) -> Vec<EntryId> {
    let entries = pool.entries();
    let mut order: Vec<EntryId> = (0..entries.len() as EntryId).collect();
    order.sort_by_key(|&id| match entries[id as usize] {
        Entry::Utf8(text) => (true, u8::MAX, text),
        entry => (!pool.has_short_index(id), entry.tag(), &[][..]),
    });
    order
}
