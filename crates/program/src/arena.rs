//! Tables that grow behind a shared reference, because library classes are loaded on demand by any thread.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use jarpress_ir::entity::EntityRef;
use jarpress_names::Type;

pub(crate) struct Arena<Id, T> {
    items: boxcar::Vec<T>,
    id: PhantomData<Id>,
}

impl<Id: EntityRef, T> Arena<Id, T> {
    pub(crate) fn new() -> Self {
        Self { items: boxcar::Vec::new(), id: PhantomData }
    }

    pub(crate) fn push(&self, item: T) -> Id {
        Id::new(self.items.push(item))
    }

    /// For an item that needs to know its own id.
    pub(crate) fn push_with(&self, make: impl FnOnce(Id) -> T) -> Id {
        Id::new(self.items.push_with(|index| make(Id::new(index))))
    }

    pub(crate) fn len(&self) -> usize {
        self.items.count()
    }
}

impl<Id: EntityRef, T> Index<Id> for Arena<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.items[id.index()]
    }
}

impl<Id: EntityRef, T> IndexMut<Id> for Arena<Id, T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.items.get_mut(id.index()).expect("ids come from this arena")
    }
}

/// A value for each type, computed on first use.
pub(crate) struct TypeTable<T>(boxcar::Vec<OnceLock<T>>);

impl<T> TypeTable<T> {
    pub(crate) fn new() -> Self {
        Self(boxcar::Vec::new())
    }

    #[inline]
    pub(crate) fn cell(&self, ty: Type) -> &OnceLock<T> {
        self.0.get(ty.table_index()).unwrap_or_else(|| self.grow_to(ty))
    }

    #[cold]
    fn grow_to(&self, ty: Type) -> &OnceLock<T> {
        loop {
            if let Some(cell) = self.0.get(ty.table_index()) {
                return cell;
            }
            if self.0.push(OnceLock::new()) > ty.table_index() {
                // Another thread has claimed the index, and is about to fill it.
                std::thread::yield_now();
            }
        }
    }

    /// Sets the value, or with `None` has it computed again.
    pub(crate) fn set(&mut self, ty: Type, value: Option<T>) {
        self.cell(ty);
        *self.0.get_mut(ty.table_index()).expect("the cell exists") = value.map_or_else(OnceLock::new, OnceLock::from);
    }
}
