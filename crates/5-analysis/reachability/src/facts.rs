//! What the tracer establishes, each fact with the one that led to it.

use std::num::NonZeroU32;

use jarpress_ir::entity::EntityRef;
use jarpress_program::{ClassId, Item, MethodId};

/// Something that is true of an item of the input in some run of the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Fact {
    /// The item's declaration must stay.
    Live(Item),
    /// The item is pinned against removal, and if it is a member, its class is live.
    Kept(Item),
    /// The method can be executed.
    Runs(MethodId),
    /// The class can be initialized.
    Initialized(ClassId),
    /// Calls dispatch on the class: it has instances of its own, or of a subtype that is not in the program.
    Instantiated(ClassId),
    /// The class's `Class` object reaches code that may reflect on it.
    Exposed(ClassId),
    /// Reflection finds or uses the item.
    Reflected(Item),
}

const TABLES: usize = 13;

impl Fact {
    /// What the fact is about.
    pub fn item(self) -> Item {
        match self {
            Self::Live(item) | Self::Kept(item) | Self::Reflected(item) => item,
            Self::Runs(method) => method.into(),
            Self::Initialized(class) | Self::Instantiated(class) | Self::Exposed(class) => class.into(),
        }
    }

    /// A table, and an index into it.
    fn slot(self) -> (usize, usize) {
        let (kind, index) = match self.item() {
            Item::Class(class) => (0, class.index()),
            Item::Field(field) => (1, field.index()),
            Item::Method(method) => (2, method.index()),
        };
        let table = match self {
            Self::Live(_) => kind,
            Self::Kept(_) => 3 + kind,
            Self::Runs(_) => 6,
            Self::Initialized(_) => 7,
            Self::Instantiated(_) => 8,
            Self::Exposed(_) => 9,
            Self::Reflected(_) => 10 + kind,
        };
        (table, index)
    }
}

/// A fact with its reason.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Step {
    /// What holds.
    pub fact: Fact,
    /// How the two items are related, such as "is called by". For a root, it is the whole reason.
    pub link: &'static str,
    /// The fact that led to this one; `None` for a root.
    pub because: Option<Fact>,
    /// It need not be on the chain, which leads to a virtual call and not to the receiver.
    pub(crate) reflective_root: Option<Item>,
}

/// The facts in the order of their discovery, which makes this the tracer's queue as well.
#[derive(Default, Debug)]
pub(crate) struct Facts {
    pub(crate) steps: Vec<Step>,
    /// One more than each fact's index in `steps`.
    positions: [Vec<Option<NonZeroU32>>; TABLES],
}

impl Facts {
    pub(crate) fn get(&self, fact: Fact) -> Option<&Step> {
        let (table, index) = fact.slot();
        Some(&self.steps[(*self.positions[table].get(index)?)?.get() as usize - 1])
    }

    pub(crate) fn holds(&self, fact: Fact) -> bool {
        let (table, index) = fact.slot();
        self.positions[table].get(index).is_some_and(Option::is_some)
    }

    /// The caller has checked that the fact is new.
    pub(crate) fn push(&mut self, step: Step) {
        let (table, index) = step.fact.slot();
        self.steps.push(step);
        if self.positions[table].len() <= index {
            self.positions[table].resize(index + 1, None);
        }
        self.positions[table][index] = NonZeroU32::new(self.steps.len() as u32);
    }
}
