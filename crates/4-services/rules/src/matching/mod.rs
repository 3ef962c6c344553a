//! Matches the rules against the input, once, and records the outcome as pins.
//!
//! A member pinned with `NO_SHRINK` stays once its class does, so `-keepclassmembers` needs no condition, and `-keep`
//! differs from it only in pinning the class too. What does depend on liveness, such as `-if`, becomes
//! [`ConditionalPins`] for the tracer to release. No rule is looked at again after that.

mod assume;
mod each;
mod keep;
mod selection;
mod trigrams;

use jarpress_diagnostics::{Diagnostic, Span};
use jarpress_program::{AssumedValue, Cause, ConditionalPins, Item, Pin, Program, Trigger};
use rayon::prelude::*;

pub use self::each::RuleMatch;
use self::keep::Keep;
use self::selection::Selector;
use crate::spec::{Action, Rule};
use crate::{Configuration, Peer, Query};

/// What matching gives besides pins.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Matches {
    /// A note for each of the user's rules that matches nothing, and a warning for each assumed value that cannot be.
    pub diagnostics: Vec<Diagnostic>,
    /// The rules that ask about items, in order.
    pub queries: Vec<QueryMatch>,
    /// If the rules have `-printseeds`, what the keep rules match. An item that waits for an `-if` gets its pin only
    /// once a trace has met the condition.
    pub seeds: Vec<(Item, Pin)>,
}

/// A rule that asks about items, with those items.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryMatch {
    /// What is asked.
    pub query: Query,
    /// The rule.
    pub span: Span,
    /// The matching members or, if the rule lists none, the matching classes.
    pub items: Vec<Item>,
}

type PinList = Vec<(Item, Pin)>;

/// What one rule comes to.
#[derive(Default)]
struct Effect {
    pins: PinList,
    guarded: Vec<(Vec<Trigger>, PinList)>,
    values: Vec<(Item, AssumedValue)>,
    warning: Option<Diagnostic>,
    finding: Option<Finding>,
}

/// What a keep rule finds in the one class that it names.
enum Finding {
    /// The rule finds all that it names. That may still be nothing, as for `public <fields>;` in a class without
    /// fields.
    Found,
    /// The note that says which member pattern finds nothing.
    Lacks(String),
}

impl Effect {
    fn join(mut self, other: Self) -> Self {
        self.pins.extend(other.pins);
        self.guarded.extend(other.guarded);
        self.values.extend(other.values);
        Self { warning: self.warning.or(other.warning), ..self }
    }
}

impl Configuration {
    /// Matches the rules against a program that is still as it was read, and adds to its pins. `-dontshrink` pins
    /// everything against removal.
    pub fn apply(&self, program: &mut Program) -> Matches {
        let selector = Selector::new(program);
        let effects: Vec<Effect> = self.rules.par_iter().map(|rule| effect(&selector, rule, self.peer)).collect();
        let mut matches = Matches::default();
        for (rule, effect) in self.rules.iter().zip(effects) {
            if !rule.is_embedded && !rule.is_recorded && !self.silences_notes(rule) {
                let is_idle = effect.pins.is_empty() && effect.guarded.is_empty();
                let note = match effect.finding {
                    Some(Finding::Found) => None,
                    Some(Finding::Lacks(note)) => Some(note),
                    None => is_idle.then(|| "this rule matches nothing".to_owned()),
                };
                matches.diagnostics.extend(note.map(|note| Diagnostic::note(note).at(rule.span.clone())));
            }
            matches.diagnostics.extend(effect.warning);
            if let Action::Query(query) = rule.action {
                let items = effect.pins.iter().map(|&(item, _)| item).collect();
                matches.queries.push(QueryMatch { query, span: rule.span.clone(), items });
            }
            if self.reports.seeds.is_some() && matches!(rule.action, Action::Keep(..)) {
                matches.seeds.extend(effect.pins.iter().chain(effect.guarded.iter().flat_map(|(_, pins)| pins)));
            }
            let cause = Cause::Rule(rule.span.clone());
            effect.pins.into_iter().for_each(|(item, pin)| program.pins.add(item, pin, &cause));
            effect.values.into_iter().for_each(|(item, value)| program.pins.assume_value(item, value));
            for (triggers, pins) in effect.guarded.into_iter().filter(|(_, pins)| !pins.is_empty()) {
                program.pins.add_conditional(ConditionalPins { triggers, pins, cause: cause.clone() });
            }
        }
        if self.dont_shrink {
            self.pin_everything(program);
        }
        matches
    }

    fn silences_notes(&self, rule: &Rule) -> bool {
        rule.spec
            .names
            .0
            .iter()
            .any(|item| self.dont_note.matches_bytes(&item.pattern.literal_prefix(&rule.captures).0))
    }

    fn pin_everything(&self, program: &mut Program) {
        let option = self.uses.iter().find(|it| it.option.name() == "dontshrink");
        let cause = option.map_or(Cause::Platform("shrinking is turned off"), |it| Cause::Rule(it.span.clone()));
        let classes = program.classes().iter().map(|&class| Item::from(class));
        let items: Vec<Item> =
            classes.chain(program.fields().map(Item::from)).chain(program.methods().map(Item::from)).collect();
        items.into_iter().for_each(|item| program.pins.add(item, Pin::NO_SHRINK, &cause));
    }
}

fn effect(selector: &Selector, rule: &Rule, peer: Option<Peer>) -> Effect {
    let pin = match rule.action {
        Action::Keep(kind, modifiers) => return Keep { selector, rule, kind, modifiers, peer }.effect(),
        Action::AssumeNoSideEffects => return assume::effect(selector, rule, Pin::NO_SIDE_EFFECTS),
        Action::AssumeValues => return assume::effect(selector, rule, Pin::empty()),
        Action::AlwaysInline => Pin::ALWAYS_INLINE,
        Action::NeverOptimize => Pin::NO_OPTIMIZE | Pin::NO_WIDEN | Pin::NEVER_INLINE,
        Action::TrustReflection => Pin::TRUSTED,
        Action::KeepCode => Pin::KEEP_CODE,
        Action::Query(_) => Pin::empty(),
    };
    let mut effect = Effect::default();
    for (class, captures) in selector.classes(&rule.spec, &rule.captures) {
        if rule.spec.members.is_empty() {
            effect.pins.push((class.into(), pin));
        }
        let members = rule.spec.members.iter().flat_map(|spec| selector.members(spec, class, &captures));
        effect.pins.extend(members.map(|(member, _)| (member, pin)));
    }
    effect
}
