//! A per-thread cache of recent resolutions. Every pass resolves every reference, and a look-up in the classes' own
//! tables costs several cache misses where this costs one.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};

use jarpress_names::{FieldRef, MethodRef, Signature};
use rustc_hash::FxBuildHasher;

use crate::{ClassId, FieldId, MethodId};

const SLOTS: usize = 1 << 13;

/// Identifies one state of one program's declarations. A change makes a new epoch, which invalidates all cached
/// results.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Epoch(NonZeroU64);

impl Epoch {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NonZeroU64::MIN.saturating_add(NEXT.fetch_add(1, Ordering::Relaxed)))
    }
}

/// The cache is direct-mapped: a key has one slot, and evicts whatever was there.
pub(crate) struct Memo<K, V>(Box<[Slot<K, V>]>);

type Slot<K, V> = Cell<Option<(Epoch, K, V)>>;

impl<K: Copy + Eq + Hash, V: Copy> Memo<K, V> {
    pub(crate) fn new() -> Self {
        Self(vec![Cell::new(None); SLOTS].into())
    }

    pub(crate) fn get_or_try<E>(&self, epoch: Epoch, key: K, find: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        self.get(epoch, key).map_or_else(|| find().inspect(|&value| self.set(epoch, key, value)), Ok)
    }

    pub(crate) fn get(&self, epoch: Epoch, key: K) -> Option<V> {
        let known =
            self.slot(key).get().filter(|&(known_epoch, known_key, _)| known_epoch == epoch && known_key == key);
        known.map(|(.., value)| value)
    }

    pub(crate) fn set(&self, epoch: Epoch, key: K, value: V) {
        self.slot(key).set(Some((epoch, key, value)));
    }

    fn slot(&self, key: K) -> &Slot<K, V> {
        &self.0[FxBuildHasher.hash_one(key) as usize % SLOTS]
    }
}

thread_local! {
    pub(crate) static DECLARATIONS: Memo<(ClassId, Signature), Option<MethodId>> = Memo::new();
    pub(crate) static DEFAULTS: Memo<(ClassId, Signature), MethodId> = Memo::new();
    pub(crate) static FIELDS: Memo<FieldRef, FieldId> = Memo::new();
    pub(crate) static METHODS: Memo<MethodRef, MethodId> = Memo::new();
}
