//! The pins of all items, the rule or other cause behind each, and the values that rules let us assume.

use std::fmt;

use jarpress_diagnostics::Span;
use jarpress_ir::Literal;
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{FieldRef, MethodRef};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{ClassId, FieldId, Item, MethodId, Observations, Pin};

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
pub struct ConditionalPins {
    /// Any one of these releases the pins.
    pub triggers: Vec<Trigger>,
    /// The pins, each with its item.
    pub pins: Vec<(Item, Pin)>,
    /// Why they apply.
    pub cause: Cause,
}

/// A condition that holds once each of its clauses has a live item.
#[derive(Clone, Debug)]
pub struct Trigger(Vec<Vec<Item>>);

impl Trigger {
    /// Holds once `item` is live.
    pub fn of(item: impl Into<Item>) -> Self {
        Self(vec![vec![item.into()]])
    }

    /// Also needs one of `items` to be live.
    pub fn and_any(mut self, items: Vec<Item>) -> Self {
        self.0.push(items);
        self
    }

    /// The lists that each need a live item.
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
    /// The methods by which the program asks for garbage to be collected. Their callers let go of dead locals first.
    pub collecting: FxHashSet<MethodId>,
}

/// Defines a method for each question, which is true if an item has any of the named [`Pin`].
macro_rules! questions {
    ($($(#[$doc:meta])* $question:ident: $pin:ident,)*) => {
        $($(#[$doc])* pub fn $question(&self, item: impl Into<Item>) -> bool {
            !(self.get(item) & Pin::$pin).is_empty()
        })*
    };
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

    questions! {
        /// Whether an item has any of the restrictions of a `-keep` rule.
        is_pinned: KEEP,
        /// Whether an item must stay even if nothing uses it.
        is_kept: NO_SHRINK,
        /// Whether an item must keep its name.
        keeps_name: NO_RENAME,
        /// Whether code that we cannot see uses an item, which must therefore stay where and as it is declared.
        keeps_shape: NO_OPTIMIZE,
        /// Whether an item must keep its visibility and its `final` flag.
        keeps_access: NO_WIDEN,
        /// Whether a class must stay in its package.
        keeps_package: NO_REPACKAGE,
        /// Whether a method must not be lifted.
        keeps_bytecode: KEEP_CODE,
        /// Whether a method is to be inlined whatever that costs.
        forces_inlining: ALWAYS_INLINE,
        /// Whether a method must not be inlined.
        forbids_inlining: NEVER_INLINE,
        /// Whether a rule says that calling a method, or reading a field, has no side effects.
        has_no_side_effects: NO_SIDE_EFFECTS,
        /// Whether all that the reflection in a method or class finds by a computed name is pinned already.
        is_trusted: TRUSTED,
        /// Whether a method asks which class has called it.
        asks_for_caller: ASKS_FOR_CALLER,
        /// Whether other code is compiled against an item, which must therefore keep all its attributes.
        keeps_attributes: KEEP_ATTRIBUTES,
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
            *current = *current | added;
            self.causes.entry(item).or_default().push((added, cause.clone()));
        }
    }

    /// Removes every restriction from a method. The caller must have shown that reflection cannot reach it.
    pub fn clear(&mut self, method: MethodId) {
        self.methods[method] = Pin::empty();
        self.causes.remove(&method.into());
    }

    /// Leaves pins for the first trace to release.
    pub fn add_conditional(&mut self, conditional: ConditionalPins) {
        self.conditionals.push(conditional);
    }

    /// Takes out the conditional pins, for the first trace. Liveness only shrinks
    /// from one trace to the next, so what the first does not release never applies.
    pub fn take_conditionals(&mut self) -> Vec<ConditionalPins> {
        std::mem::take(&mut self.conditionals)
    }

    /// The first cause that made any of `pin` apply to an item.
    pub fn cause(&self, item: impl Into<Item>, pin: Pin) -> Option<&Cause> {
        self.causes.get(&item.into())?.iter().find(|(added, _)| !(*added & pin).is_empty()).map(|(_, cause)| cause)
    }

    /// Records what a member holds or returns. If several rules give a value, the first wins.
    pub fn assume_value(&mut self, member: impl Into<Item>, value: AssumedValue) {
        self.values.entry(member.into()).or_insert(value);
    }

    /// What a rule says that a member holds or returns.
    pub fn assumed_value(&self, member: impl Into<Item>) -> Option<AssumedValue> {
        self.values.get(&member.into()).copied()
    }
}
