//! Pins as the roots of the trace, and the pins that the trace adds.

use jarpress_classfile::{Flags, Visibility, generic};
use jarpress_program::{Cause, ClassId, ConditionalPins, Item, Pin};
use rustc_hash::FxHashMap;

use crate::tracer::dispatch::Caller;
use crate::{Fact, Instantiation, Tracer};

/// The conditional pins that are still waiting, indexed by the items that they wait for.
pub(crate) struct Conditions {
    waiting: Vec<Option<ConditionalPins>>,
    /// For each trigger, its conditional and which of its clauses are still open.
    triggers: Vec<(usize, Vec<bool>)>,
    /// A trigger and a clause of it.
    watches: FxHashMap<Item, Vec<(usize, usize)>>,
}

impl Conditions {
    pub(crate) fn new(conditionals: Vec<ConditionalPins>) -> Self {
        let mut conditions = Self { waiting: Vec::new(), triggers: Vec::new(), watches: FxHashMap::default() };
        for conditional in conditionals {
            for trigger in &conditional.triggers {
                for (clause, items) in trigger.clauses().iter().enumerate() {
                    for &item in items {
                        conditions.watches.entry(item).or_default().push((conditions.triggers.len(), clause));
                    }
                }
                conditions.triggers.push((conditions.waiting.len(), vec![true; trigger.clauses().len()]));
            }
            conditions.waiting.push(Some(conditional));
        }
        conditions
    }
}

impl Tracer<'_> {
    /// Pins an item of the input. With [`Pin::NO_SHRINK`] it stays, a member only as long as its class does, in this
    /// trace and in all later ones.
    pub fn pin(&mut self, item: impl Into<Item>, pin: Pin, cause: &Cause) {
        let item = item.into();
        let holder = self.program.holder_of(item);
        if self.program[holder].is_library() {
            return;
        }
        self.pins.add(item, pin, cause);
        if pin.contains(Pin::NO_SHRINK) && (item == holder.into() || self.holds(Fact::Live(holder.into()))) {
            self.establish(Fact::Kept(item), "is kept because of");
        }
    }

    /// Keeps an item that the JVM or the JDK uses implicitly, for as long as the current reason holds. So `pin` applies
    /// without its `NO_SHRINK`. `why` completes "since".
    pub fn rely_on(&mut self, item: impl Into<Item>, pin: Pin, link: &'static str, why: &'static str) {
        let item = item.into();
        self.pin(item, pin - Pin::NO_SHRINK, &Cause::Platform(why));
        self.use_unseen(item, link);
    }

    pub(crate) fn use_unseen(&mut self, item: Item, link: &'static str) {
        let program = self.program;
        if !matches!(item, Item::Class(_)) {
            self.tell(|analysis| analysis.is_used_unseen(item));
        }
        match item {
            Item::Class(_) => self.establish(Fact::Live(item), link),
            Item::Field(field) => {
                self.establish(Fact::Live(item), link);
                self.access_unseen(field);
                if program[field].is_static() {
                    self.establish(Fact::Initialized(program[field].holder()), link);
                }
            }
            Item::Method(method) => {
                self.call_directly(method, Caller::Unseen, link);
                let holder = program[method].holder();
                if program[method].is_virtual() {
                    self.call_virtually(program.class(program[holder].ty()).unwrap_or(holder), method, Caller::Unseen);
                }
            }
        }
    }

    pub(crate) fn keep_roots(&mut self) {
        for &class in self.program.classes() {
            if self.pins.is_kept(class) {
                self.establish(Fact::Kept(class.into()), "is a root");
                self.keep_pinned_members(class);
            }
        }
    }

    pub(crate) fn keep_pinned_members(&mut self, class: ClassId) {
        let data = &self.program[class];
        for member in data.members() {
            if self.pins.is_kept(member) {
                self.establish(Fact::Kept(member), "is kept along with");
            }
        }
    }

    /// Outside code may use a kept item in any way that its declaration allows.
    pub(crate) fn on_kept(&mut self, item: Item) {
        let program = self.program;
        let holder = program.holder_of(item);
        self.use_unseen(item, "is kept");
        if program.flags_of(item).visibility() == Visibility::Private {
            self.mention_type(program[holder].nest_host(), "hosts the nest of");
        }
        match item {
            Item::Class(class) => {
                self.establish(Fact::Initialized(class), "is kept");
                // Outside code may extend what a rule keeps.
                if !program[class].flags.contains(Flags::FINAL) {
                    self.instantiate(class, Instantiation::UNSEEN_SUBTYPE, "is kept");
                    self.tell(|analysis| analysis.is_used_unseen(item));
                }
                self.instantiate_unseen(class, "is kept");
            }
            Item::Method(method) if program[method].is_constructor() => {
                self.instantiate_unseen(holder, "is constructed by")
            }
            // Data binding fills such a field with an object of its type, in an object that it made itself.
            Item::Field(field) if !program[field].is_static() => {
                self.instantiate_unseen(holder, "has the kept field");
                let arguments = program[field].attributes.common.signature.into_iter().flat_map(generic::classes);
                for ty in [program[field].ty()].into_iter().chain(arguments) {
                    self.expose_type(ty, "is the type of");
                    program
                        .input_class(ty)
                        .into_iter()
                        .for_each(|class| self.tell(|analysis| analysis.hand_out(class)));
                }
            }
            Item::Method(_) | Item::Field(_) => {}
        }
    }

    /// Reflection and native code can make instances of concrete classes only.
    pub(crate) fn instantiate_unseen(&mut self, class: ClassId, link: &'static str) {
        if !self.program[class].flags.intersects(Flags::ABSTRACT | Flags::INTERFACE) {
            self.instantiate(class, Instantiation::UNSEEN, link);
        }
    }

    pub(crate) fn release_conditional_pins(&mut self, fact: Fact) {
        let Fact::Live(item) = fact else { return };
        for (trigger, clause) in self.conditions.watches.remove(&item).unwrap_or_default() {
            let (conditional, open) = &mut self.conditions.triggers[trigger];
            open[clause] = false;
            if !open.contains(&true)
                && let Some(ConditionalPins { pins, cause, .. }) = self.conditions.waiting[*conditional].take()
            {
                pins.into_iter().for_each(|(item, pin)| self.pin(item, pin, &cause));
            }
        }
    }
}
