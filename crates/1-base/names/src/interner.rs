//! The concurrent table behind every handle: sharded for insertion, lock-free for reading.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 128;

/// Aligned so that threads at work on neighbouring shards do not share a cache line.
#[repr(align(64))]
#[derive(Default)]
struct Shard(Mutex<HashTable<Slot>>);

/// The hash is stored so that growing a shard does not touch its entries.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    index: u32,
}

pub(crate) struct Interner<T> {
    shards: [Shard; SHARDS],
    entries: boxcar::Vec<T>,
}

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        Self { shards: std::array::from_fn(|_| Shard::default()), entries: boxcar::Vec::new() }
    }

    pub(crate) fn get(&self, index: u32) -> &T {
        &self.entries[index as usize]
    }

    /// Adds an entry that no look-up will find.
    pub(crate) fn push(&self, entry: T) -> u32 {
        u32::try_from(self.entries.push(entry)).expect("fewer than 2^32 names fit in memory")
    }

    pub(crate) fn find<K: Hash + ?Sized>(&self, key: &K, matches: impl Fn(&T) -> bool) -> Option<u32> {
        let (shard, hash) = self.locate(key);
        let table = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        table.find(spread(hash), |slot| slot.hash == hash && matches(self.get(slot.index))).map(|slot| slot.index)
    }

    /// `create` runs under a lock, so it must not intern into this table.
    pub(crate) fn intern<K: Hash + ?Sized>(
        &self,
        key: &K,
        matches: impl Fn(&T) -> bool,
        create: impl FnOnce() -> T,
    ) -> u32 {
        let (shard, hash) = self.locate(key);
        let mut table = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_match = |slot: &Slot| slot.hash == hash && matches(self.get(slot.index));
        let entry = table.entry(spread(hash), is_match, |slot| spread(slot.hash));
        entry.or_insert_with(|| Slot { hash, index: self.push(create()) }).get().index
    }

    fn locate<K: Hash + ?Sized>(&self, key: &K) -> (&Shard, u32) {
        let hash = FxBuildHasher.hash_one(key);
        (&self.shards[(hash >> 32) as usize % SHARDS], hash as u32)
    }
}

/// `HashTable` reads both the lowest and the highest bits of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// A handle as a plain number, for caches made of atomics. The number differs from run to run.
pub trait RawHandle: Copy {
    /// The number.
    fn to_raw(self) -> u32;
    /// `raw` must come from `to_raw` of the same type.
    fn from_raw(raw: u32) -> Self;
}

macro_rules! raw_handle {
    ($handle:ident) => {
        impl $crate::RawHandle for $handle {
            fn to_raw(self) -> u32 {
                self.0
            }

            fn from_raw(raw: u32) -> Self {
                Self(raw)
            }
        }
    };
}
pub(crate) use raw_handle;

/// Declares constants for the entries that an interner is filled with at its start. `make` gets each one's place in the list.
macro_rules! predefine {
    ($handle:ident by $make:expr; $($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Predefined { $($name),* }
        const PREDEFINED: &[&str] = &[$($text),*];
        impl $handle {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Self = $make(Predefined::$name as u32);)*
        }
    };
}
pub(crate) use predefine;
