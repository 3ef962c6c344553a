//! Many linked lists in one allocation, which can be joined in constant time.

const END: u32 = u32::MAX;

/// One list in a [`Pool`].
#[derive(Clone, Copy, Default)]
pub(crate) struct List {
    first: u32,
    last: u32,
    len: u32,
}

impl List {
    pub(crate) fn len(self) -> u32 {
        self.len
    }

    /// The shorter of two lists. An item is in the shorter half of a join only a logarithmic number of times.
    pub(crate) fn shorter(self, other: Self) -> Self {
        if self.len <= other.len { self } else { other }
    }
}

pub(crate) struct Pool<T> {
    /// Each item with the index of the next.
    cells: Vec<(T, u32)>,
}

impl<T: Copy> Pool<T> {
    pub(crate) fn with_capacity(items: usize) -> Self {
        Self { cells: Vec::with_capacity(items) }
    }

    pub(crate) fn push(&mut self, list: &mut List, item: T) {
        let index = self.cells.len() as u32;
        self.cells.push((item, END));
        self.append(list, List { first: index, last: index, len: 1 });
    }

    /// Moves the items of `other` to the end of `list`.
    pub(crate) fn append(&mut self, list: &mut List, other: List) {
        if list.len == 0 {
            *list = other;
        } else if other.len > 0 {
            self.cells[list.last as usize].1 = other.first;
            *list = List { first: list.first, last: other.last, len: list.len + other.len };
        }
    }

    /// Takes the first item off `list`. On a copy of a list, this walks it without borrowing the pool.
    pub(crate) fn pop(&self, list: &mut List) -> Option<T> {
        list.len = list.len.checked_sub(1)?;
        let (item, next) = self.cells[list.first as usize];
        list.first = next;
        Some(item)
    }

    pub(crate) fn retain(&mut self, list: &mut List, keep: impl Fn(T) -> bool) {
        let mut rest = std::mem::take(list);
        while let (index, Some(item)) = (rest.first, self.pop(&mut rest)) {
            if keep(item) {
                self.append(list, List { first: index, last: index, len: 1 });
            }
        }
    }
}
