//! A class's fields or methods, in order, and the look-up of one by its name and descriptor.
//!
//! Cache misses dominate the cost of look-ups. Most are for a member that the class lacks, and a Bloom filter stored in
//! the class answers those without a miss. For the rest, scanning a short list is faster than a hash table.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A longer list gets an index.
const MAX_SCANNED: usize = 24;

#[derive(Debug)]
pub(crate) struct Members<Key, Id> {
    /// A Bloom filter of the keys, with one bit for each.
    filter: u64,
    list: Vec<(Key, Id)>,
    /// Of all keys, or else empty.
    index: FxHashMap<Key, Id>,
}

fn filter_bit(key: impl Hash) -> u64 {
    1 << (FxBuildHasher.hash_one(key) % u64::from(u64::BITS))
}

impl<Key: Copy + Eq + Hash, Id: Copy> Members<Key, Id> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { filter: 0, list: Vec::with_capacity(capacity), index: FxHashMap::default() }
    }

    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = Id> + Clone {
        self.list.iter().map(|&(_, id)| id)
    }

    pub(crate) fn get(&self, key: Key) -> Option<Id> {
        if self.filter & filter_bit(key) == 0 {
            None
        } else if self.index.is_empty() {
            self.list.iter().find(|&&(known, _)| known == key).map(|&(_, id)| id)
        } else {
            self.index.get(&key).copied()
        }
    }

    /// Appends a member, unless its key is taken. Returns whether it did.
    pub(crate) fn push(&mut self, key: Key, id: Id) -> bool {
        let is_new = self.get(key).is_none();
        if is_new {
            self.filter |= filter_bit(key);
            self.list.push((key, id));
            if self.list.len() > MAX_SCANNED {
                self.index.reserve(self.list.capacity() - self.index.len());
                self.index.extend(self.list[self.index.len()..].iter().copied());
            }
        }
        is_new
    }

    pub(crate) fn remove(&mut self, key: Key) {
        self.list.retain(|&(known, _)| known != key);
        self.index.remove(&key);
        self.drop_needless_index();
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        self.list.retain(|&(key, id)| {
            let is_kept = keep(id);
            if !is_kept {
                self.index.remove(&key);
            }
            is_kept
        });
        self.filter = self.list.iter().fold(0, |filter, &(key, _)| filter | filter_bit(key));
        self.drop_needless_index();
    }

    pub(crate) fn clear(&mut self) {
        self.filter = 0;
        self.list.clear();
        self.index.clear();
    }

    pub(crate) fn sort_by_cached_key<K: Ord>(&mut self, key: impl Fn(Id) -> K) {
        self.list.sort_by_cached_key(|&(_, id)| key(id));
    }

    fn drop_needless_index(&mut self) {
        if self.list.len() <= MAX_SCANNED {
            self.index = FxHashMap::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_ups_agree_with_the_list_as_the_index_comes_and_goes() {
        let check = |members: &Members<u32, u32>| {
            for key in 0..200 {
                assert_eq!(members.get(key), members.ids().find(|&id| id == key + 1000));
            }
        };
        let mut members = Members::with_capacity(0);
        for key in 0..100 {
            assert!(members.push(key, key + 1000) && !members.push(key, 0));
            check(&members);
        }
        members.retain(|id| id % 4 == 0);
        assert_eq!(members.ids().len(), MAX_SCANNED + 1);
        check(&members);
        members.remove(0);
        members.remove(4);
        check(&members);
        (100..110).for_each(|key| assert!(members.push(key, key + 1000)));
        check(&members);
    }
}
