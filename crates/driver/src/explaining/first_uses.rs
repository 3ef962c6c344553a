//! What used each item before optimization. This explains why an item became dead later.

use jarpress_program::{ClassId, Item, Program};
use jarpress_reachability::{Reachability, Step};
use rustc_hash::FxHashMap;

/// The items that outlived the first shaking.
#[derive(Default)]
pub(crate) struct FirstUses {
    /// Another item that needed it, and how the two were related. A root has none.
    users: FxHashMap<Item, Option<(&'static str, Item)>>,
    members: FxHashMap<ClassId, Vec<Item>>,
}

impl FirstUses {
    /// `program` has just been shaken.
    pub(crate) fn of(program: &Program, reachability: &Reachability) -> Self {
        let mut uses = Self::default();
        for &class in program.classes() {
            let data = &program[class];
            let members: Vec<Item> = data.members().collect();
            for item in members.iter().copied().chain([class.into()]) {
                let other = |step: &Step| Some((step.link, step.because?.item())).filter(|&(_, user)| user != item);
                uses.users.insert(item, reachability.chain(item).find_map(other));
            }
            uses.members.insert(class, members);
        }
        uses
    }

    pub(crate) fn was_needed(&self, item: Item) -> bool {
        self.users.contains_key(&item)
    }

    /// As in `("is called by", caller)`.
    pub(crate) fn user_of(&self, item: Item) -> Option<(&'static str, Item)> {
        *self.users.get(&item)?
    }

    pub(crate) fn members_of(&self, class: ClassId) -> &[Item] {
        self.members.get(&class).map_or(&[], Vec::as_slice)
    }
}
