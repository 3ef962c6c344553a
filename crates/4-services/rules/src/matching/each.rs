//! Matches the rules one by one, so that a caller can see what the program would be without some of them.

use jarpress_diagnostics::Span;
use jarpress_program::{Cause, ConditionalPins, Item, Pin, Pins, Program};
use rayon::prelude::*;

use super::selection::Selector;
use super::{Effect, effect};
use crate::Configuration;
use crate::spec::Rule;

/// What one rule comes to.
pub struct RuleMatch {
    /// The whole rule, as written.
    pub text: Span,
    /// Whether an input jar ships the rule.
    pub is_embedded: bool,
    effect: Effect,
}

impl Configuration {
    /// Matches each rule against a program that is still as it was read, and pins nothing.
    pub fn match_each(&self, program: &Program) -> Vec<RuleMatch> {
        let selector = Selector::new(program);
        // Each rule is a use of an option, and both lists are in the order of the text.
        let mut uses = self.uses.iter();
        let mut text_of = |rule: &Rule| uses.find(|it| it.span == rule.span).map_or(&rule.span, |it| &it.text).clone();
        let effects: Vec<Effect> = self.rules.par_iter().map(|rule| effect(&selector, rule, self.peer)).collect();
        let rules = self.rules.iter().zip(effects);
        rules.map(|(rule, effect)| RuleMatch { text: text_of(rule), is_embedded: rule.is_embedded, effect }).collect()
    }

    /// The same options, but none of the rules that [`match_each`](Self::match_each) lists.
    pub fn without_rules(&self) -> Self {
        Self { rules: Vec::new(), ..self.clone() }
    }
}

impl RuleMatch {
    /// Whether the rule applies to no class and no member.
    pub fn matches_nothing(&self) -> bool {
        self.effect.pins.is_empty() && self.effect.guarded.is_empty()
    }

    /// What the rule keeps from being removed, if its conditions hold.
    pub fn kept_items(&self) -> impl Iterator<Item = Item> {
        let all = self.effect.pins.iter().chain(self.effect.guarded.iter().flat_map(|(_, pins)| pins));
        all.filter(|(_, pin)| pin.contains(Pin::NO_SHRINK)).map(|&(item, _)| item)
    }

    /// Adds the pins of this rule to `all`.
    pub fn add_to(&self, all: &mut Pins) {
        let cause = Cause::Rule(self.text.clone());
        self.effect.pins.iter().for_each(|&(item, pin)| all.add(item, pin, &cause));
        for (triggers, pins) in self.effect.guarded.iter().cloned() {
            all.add_conditional(ConditionalPins { triggers, pins, cause: cause.clone() });
        }
    }
}
