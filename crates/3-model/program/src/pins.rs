//! What must not be done to an item, what may be assumed of it, and why.

use std::fmt;

use jarpress_diagnostics::Span;
use jarpress_ir::Literal;
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{FieldRef, MethodRef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{ClassId, FieldId, Item, MethodId, Observations};

bitflags::bitflags! {
    /// Restrictions on one item, and directions for it.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Pin: u32 {
        /// It is not removed; but a member goes if its class does.
        const NO_SHRINK = 1 << 0;
        /// It keeps its name.
        const NO_RENAME = 1 << 1;
        /// Code that we cannot see uses it. It keeps its holder, its descriptor and its flags, a class is not merged,
        /// and nothing is inferred from the uses that we do see. A method's body may still be optimized.
        const NO_OPTIMIZE = 1 << 2;
        /// Its visibility and its `final` flag stay.
        const NO_WIDEN = 1 << 3;
        /// A class stays in its package.
        const NO_REPACKAGE = 1 << 4;
        /// A method keeps its bytecode.
        const KEEP_CODE = 1 << 5;
        /// A method is inlined wherever that is legal.
        const ALWAYS_INLINE = 1 << 6;
        /// A method is not inlined.
        const NEVER_INLINE = 1 << 7;
        /// A call of the method, or a read of the field, may go if its result is unused.
        const NO_SIDE_EFFECTS = 1 << 8;
        /// The pins cover whatever the reflection in a method finds, other than by constants.
        const TRUSTED = 1 << 9;
        /// A method asks which class has called it, so its calls must stay in their classes.
        #[doc(hidden)]
        const ASKS_FOR_CALLER = 1 << 24;

        /// What a `-keep` rule without modifiers asks for.
        const KEEP = Self::NO_SHRINK.bits() | Self::NO_RENAME.bits() | Self::NO_OPTIMIZE.bits()
            | Self::NO_WIDEN.bits() | Self::NO_REPACKAGE.bits();
    }
}

/// Why an item is pinned.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Cause {
    /// A rule matches it.
    Rule(Span),
    /// This method finds it by reflection.
    Reflection(MethodRef),
    /// The platform relies on it. The text completes "since …", as in "the manifest names it".
    Platform(&'static str),
}

impl Cause {
    /// The rule, if one is the cause.
    pub fn rule(&self) -> Option<&Span> {
        if let Self::Rule(span) = self { Some(span) } else { None }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(span) => write!(f, "the rule at {span} matches it"),
            Self::Reflection(method) => write!(f, "{method} finds it by reflection"),
            Self::Platform(reason) => f.write_str(reason),
        }
    }
}

/// What a rule says that a field holds or a method returns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum AssumedValue {
    /// Exactly this, already of the member's kind.
    Literal(Literal),
    /// An integer between these bounds, both included.
    Range(i64, i64),
    /// Any reference but null.
    NonNull,
    /// What this static field holds.
    StaticField(FieldRef),
}

/// Pins that apply only once certain items turn out to be live, such as those of an `-if` rule.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct ConditionalPins {
    /// Any one of these releases the pins.
    pub triggers: Vec<Trigger>,
    pub pins: Vec<(Item, Pin)>,
    pub cause: Cause,
}

/// A condition that holds once each of its clauses has a live item.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Trigger(Vec<Vec<Item>>);

impl Trigger {
    pub fn of(item: impl Into<Item>) -> Self {
        Self(vec![vec![item.into()]])
    }

    pub fn and_any(mut self, items: Vec<Item>) -> Self {
        self.0.push(items);
        self
    }

    pub fn clauses(&self) -> &[Vec<Item>] {
        &self.0
    }
}

/// The pins of all items. Library members can have assumptions too.
#[derive(Clone, Debug, Default)]
pub struct Pins {
    classes: SecondaryMap<ClassId, Pin>,
    fields: SecondaryMap<FieldId, Pin>,
    methods: SecondaryMap<MethodId, Pin>,
    /// The first cause of each restriction.
    causes: FxHashMap<Item, SmallVec<[(Pin, Cause); 1]>>,
    values: FxHashMap<Item, AssumedValue>,
    conditionals: Vec<ConditionalPins>,
    /// What reflection sees.
    pub observations: Observations,
}

impl Pins {
    /// Everything that applies to an item.
    pub fn get(&self, item: impl Into<Item>) -> Pin {
        match item.into() {
            Item::Class(class) => self.classes[class],
            Item::Field(field) => self.fields[field],
            Item::Method(method) => self.methods[method],
        }
    }

    /// Whether any of `pin` applies to an item.
    pub fn has(&self, item: impl Into<Item>, pin: Pin) -> bool {
        self.get(item).intersects(pin)
    }

    /// Makes `pin` apply to an item.
    pub fn add(&mut self, item: impl Into<Item>, pin: Pin, cause: &Cause) {
        let item = item.into();
        let current = match item {
            Item::Class(class) => &mut self.classes[class],
            Item::Field(field) => &mut self.fields[field],
            Item::Method(method) => &mut self.methods[method],
        };
        let added = pin - *current;
        if !added.is_empty() {
            *current |= added;
            self.causes.entry(item).or_default().push((added, cause.clone()));
        }
    }

    /// Lifts every restriction from a method that, as the caller has shown, reflection cannot reach.
    #[doc(hidden)]
    pub fn clear(&mut self, method: MethodId) {
        self.methods[method] = Pin::empty();
        self.causes.remove(&method.into());
    }

    /// Leaves pins for the first trace to release.
    #[doc(hidden)]
    pub fn add_conditional(&mut self, conditional: ConditionalPins) {
        self.conditionals.push(conditional);
    }

    /// Liveness only shrinks from one trace to the next, so what the first does not release never applies.
    #[doc(hidden)]
    pub fn take_conditionals(&mut self) -> Vec<ConditionalPins> {
        std::mem::take(&mut self.conditionals)
    }

    /// The first cause that made any of `pin` apply to an item.
    pub fn cause(&self, item: impl Into<Item>, pin: Pin) -> Option<&Cause> {
        self.causes.get(&item.into())?.iter().find(|(added, _)| added.intersects(pin)).map(|(_, cause)| cause)
    }

    /// Records what a member holds or returns. The first word on it stands.
    pub fn assume_value(&mut self, member: impl Into<Item>, value: AssumedValue) {
        self.values.entry(member.into()).or_insert(value);
    }

    /// What a rule says that a member holds or returns.
    pub fn assumed_value(&self, member: impl Into<Item>) -> Option<AssumedValue> {
        self.values.get(&member.into()).copied()
    }
}
