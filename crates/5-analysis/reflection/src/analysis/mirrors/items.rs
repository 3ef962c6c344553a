//! Sets of items. Most hold a few, but those that stand for untracked values come to hold most of the program.

use fixedbitset::FixedBitSet;
use jarpress_ir::entity::EntityRef;
use jarpress_program::Item;
use rustc_hash::FxHashSet;

/// From this size on, a bit for each item of the program is the faster test.
pub(super) const LARGE: usize = 256;

/// A bit for each item.
#[derive(Default)]
pub(super) struct ItemBits([FixedBitSet; 3]);

impl ItemBits {
    fn place(item: Item) -> (usize, usize) {
        match item {
            Item::Class(class) => (0, class.index()),
            Item::Field(field) => (1, field.index()),
            Item::Method(method) => (2, method.index()),
        }
    }

    fn contains(&self, item: Item) -> bool {
        let (kind, index) = Self::place(item);
        self.0[kind].contains(index)
    }

    /// Returns whether the item is new.
    pub(super) fn insert(&mut self, item: Item) -> bool {
        let (kind, index) = Self::place(item);
        if self.0[kind].len() <= index {
            self.0[kind].grow((index + 1).next_power_of_two());
        }
        !self.0[kind].put(index)
    }
}

/// Items in the order in which they were added.
#[derive(Default)]
pub(super) struct Items {
    pub(super) in_order: Vec<Item>,
    few: FxHashSet<Item>,
    many: Option<Box<ItemBits>>,
}

impl Items {
    pub(super) fn len(&self) -> usize {
        self.in_order.len()
    }

    pub(super) fn contains(&self, item: Item) -> bool {
        self.many.as_ref().map_or_else(|| self.few.contains(&item), |bits| bits.contains(item))
    }

    /// Returns whether the item is new.
    pub(super) fn insert(&mut self, item: Item) -> bool {
        if self.few.len() == LARGE {
            let bits = self.many.insert(Box::default());
            std::mem::take(&mut self.few).into_iter().for_each(|known| _ = bits.insert(known));
        }
        let is_new = self.many.as_mut().map_or_else(|| self.few.insert(item), |bits| bits.insert(item));
        self.in_order.extend(is_new.then_some(item));
        is_new
    }
}
