//! Disjoint sets of ids.

use jarpress_ir::entity::EntityRef;
use rustc_hash::FxHashMap;

/// An id that was never joined is a set of its own.
pub(crate) struct UnionFind<Id> {
    parents: FxHashMap<usize, Id>,
}

impl<Id: EntityRef> UnionFind<Id> {
    pub(crate) fn new() -> Self {
        Self { parents: FxHashMap::default() }
    }

    /// The representative of the set. The output must not depend on which id that is.
    pub(crate) fn find(&mut self, mut id: Id) -> Id {
        while let Some(&parent) = self.parents.get(&id.index()) {
            let Some(&grandparent) = self.parents.get(&parent.index()) else { return parent };
            self.parents.insert(id.index(), grandparent);
            id = grandparent;
        }
        id
    }

    pub(crate) fn join(&mut self, a: Id, b: Id) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.parents.insert(a.index(), b);
        }
    }
}
