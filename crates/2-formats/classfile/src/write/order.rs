//! Orders a constant pool so that the class deflates well.
//!
//! Deflate gains only from repeats of three bytes or more, so neighbours should share what stands around their tag:
//!
//! - Strings come first, sorted by length, which makes the header of each repeat the one before. Class names and
//!   descriptors, which have long runs in common, stand apart from other text.
//! - The other entries are grouped by tag. Members are sorted by class, and names and types by type.
//!
//! On a sample of real applications this did best among some sixty orders tried, and beat the compilers' own by 4%.

use super::pool::{Entry, EntryId, Pool, SHORT_INDICES};
use crate::tag::pool as tag;

/// All entries, in the order in which they are written.
pub(super) fn arrange(pool: &Pool) -> Vec<EntryId> {
    let entries = pool.entries();
    let mut is_class_name = vec![false; entries.len()];
    for entry in entries {
        if let Entry::Name(tag::CLASS, name) = *entry {
            is_class_name[name as usize] = true;
        }
    }
    let key = |(id, &entry): (EntryId, &Entry)| -> (u8, u32, &[u8], EntryId) {
        match entry {
            Entry::Utf8(text) => {
                let names_types = is_class_name[id as usize] || text.starts_with(b"(") || text.ends_with(b";");
                (names_types.into(), text.len() as u32, text, id)
            }
            Entry::Pair(tag::NAME_AND_TYPE, _, descriptor) => (tag::NAME_AND_TYPE, descriptor, &[], id),
            Entry::Pair(tag, class, _) => (tag, class, &[], id),
            _ => (entry.tag(), 0, &[], id),
        }
    };
    let mut keys: Vec<_> = (0..).zip(entries).map(key).collect();
    keys.sort_unstable();
    let mut order: Vec<EntryId> = keys.into_iter().map(|(.., id)| id).collect();

    let last_short = order.iter().rposition(|&id| pool.has_short_index(id)).unwrap_or(0);
    if order[..=last_short].iter().map(|&id| entries[id as usize].slots()).sum::<usize>() > SHORT_INDICES {
        order.sort_by_key(|&id| !pool.has_short_index(id));
    }
    order
}
