//! Tables that grow behind a shared reference, because library classes are loaded on demand by any thread.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use jarpress_ir::entity::EntityRef;
use jarpress_names::Type;

/// The input's items are in a plain vector, which is faster to index than one that grows.
pub(crate) struct Arena<Id, T> {
    initial: Vec<T>,
    later: boxcar::Vec<T>,
    id: PhantomData<Id>,
}

impl<Id: EntityRef, T> Arena<Id, T> {
    pub(crate) fn new(initial: Vec<T>) -> Self {
        Self { initial, later: boxcar::Vec::new(), id: PhantomData }
    }

    pub(crate) fn push(&self, item: T) -> Id {
        self.push_with(|_| item)
    }

    /// For an item that needs to know its own id.
    pub(crate) fn push_with(&self, make: impl FnOnce(Id) -> T) -> Id {
        let id_at = |place: usize| Id::new(self.initial.len() + place);
        id_at(self.later.push_with(|place| make(id_at(place))))
    }

    pub(crate) fn len(&self) -> usize {
        self.initial.len() + self.later.count()
    }
}

impl<Id: EntityRef, T> Index<Id> for Arena<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.initial.get(id.index()).unwrap_or_else(|| &self.later[id.index() - self.initial.len()])
    }
}

impl<Id: EntityRef, T> IndexMut<Id> for Arena<Id, T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        match id.index().checked_sub(self.initial.len()) {
            None => &mut self.initial[id.index()],
            Some(place) => self.later.get_mut(place).expect("ids come from this arena"),
        }
    }
}

/// A value for each type, computed on first use.
pub(crate) struct TypeTable<T> {
    initial: Box<[OnceLock<T>]>,
    later: boxcar::Vec<OnceLock<T>>,
}

impl<T> TypeTable<T> {
    /// The types with an index below `bound` are the fastest to look up.
    pub(crate) fn new(bound: usize) -> Self {
        Self { initial: std::iter::repeat_with(OnceLock::new).take(bound).collect(), later: boxcar::Vec::new() }
    }

    #[inline]
    pub(crate) fn cell(&self, ty: Type) -> &OnceLock<T> {
        self.initial.get(ty.table_index()).unwrap_or_else(|| self.later_cell(ty.table_index() - self.initial.len()))
    }

    #[inline(never)]
    fn later_cell(&self, place: usize) -> &OnceLock<T> {
        loop {
            if let Some(cell) = self.later.get(place) {
                return cell;
            }
            if self.later.push(OnceLock::new()) > place {
                // Another thread has claimed the place, and is about to fill it.
                std::thread::yield_now();
            }
        }
    }

    /// Sets the value, or with `None` has it computed again.
    pub(crate) fn set(&mut self, ty: Type, value: Option<T>) {
        self.cell(ty);
        let cell = match ty.table_index().checked_sub(self.initial.len()) {
            None => &mut self.initial[ty.table_index()],
            Some(place) => self.later.get_mut(place).expect("the cell exists"),
        };
        *cell = value.map_or_else(OnceLock::new, OnceLock::from);
    }
}
