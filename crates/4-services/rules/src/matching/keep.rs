//! Keep rules and `-if`.

use indexmap::IndexMap;
use jarpress_classfile::Flags;
use jarpress_names::{Signature, Symbol, Type};
use jarpress_program::{ClassId, Item, MethodId, Pin, Trigger};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::selection::{Members, Selector};
use super::{Effect, Finding};
use crate::Peer;
use crate::pattern::Captures;
use crate::spec::{ClassSpec, KeepKind, MemberSpec, Modifiers, Rule};

pub(super) struct Keep<'a> {
    pub(super) selector: &'a Selector<'a>,
    pub(super) rule: &'a Rule,
    pub(super) kind: KeepKind,
    pub(super) modifiers: Modifiers,
    pub(super) peer: Option<Peer>,
}

impl Keep<'_> {
    pub(super) fn effect(&self) -> Effect {
        let Some(condition) = &self.rule.condition else {
            let effect = self.effect_given(&self.rule.captures);
            return Effect { finding: self.finding_in_named_class(), ..effect };
        };
        if self.rule.holds_for_library_class && self.names_library_class(condition) {
            return self.effect_given(&self.rule.captures);
        }
        let mut by_captures: IndexMap<Captures, Vec<Trigger>, FxBuildHasher> = IndexMap::default();
        for (class, captures) in self.selector.classes_with(Members::Each, condition, &self.rule.captures) {
            for (captures, trigger) in self.triggers(condition, class, captures) {
                by_captures.entry(captures).or_default().push(trigger);
            }
        }
        let guarded = Vec::from_iter(by_captures).into_par_iter().filter_map(|(captures, triggers)| {
            // What depends on a second condition is made to depend only on the first, which can only keep more.
            let Effect { mut pins, guarded, .. } = self.effect_given(&captures);
            pins.extend(guarded.into_iter().flat_map(|(_, pins)| pins));
            (!pins.is_empty()).then_some((triggers, pins))
        });
        Effect { guarded: guarded.collect(), ..Effect::default() }
    }

    fn names_library_class(&self, spec: &ClassSpec) -> bool {
        let (selector, captures) = (self.selector, &self.rule.captures);
        let mut named = spec.names.0.iter().filter_map(|it| selector.named_class(it.pattern.literal_prefix(captures)));
        named.any(|class| selector.program[class].is_library() || selector.program[class].is_also_in_library())
    }

    /// A rule that names one class and then a member that the class lacks keeps less than its author thinks.
    fn finding_in_named_class(&self) -> Option<Finding> {
        let (selector, Rule { spec, captures, .. }) = (self.selector, self.rule);
        let [only] = &spec.names.0[..] else { return None };
        let class = selector.named_class(only.pattern.literal_prefix(captures))?;
        let captures = selector.match_class(spec, class, captures)?;
        let is_idle = |member: &MemberSpec| {
            !member.lists_a_kind(&captures)
                && selector.program.ancestors(class).all(|it| selector.members(member, it, &captures).next().is_none())
        };
        let Some(idle) = spec.members.iter().position(is_idle) else {
            return (self.kind == KeepKind::Members && !selector.program[class].is_library()).then_some(Finding::Found);
        };
        let (number, class) = (idle + 1, selector.program.subject(class));
        Some(Finding::Lacks(format!("member pattern {number} of this rule matches nothing in {class}")))
    }

    /// The ways in which a class can satisfy an `-if`: one for each set of captures that its members give.
    fn triggers(&self, condition: &ClassSpec, class: ClassId, captures: Captures) -> Vec<(Captures, Trigger)> {
        let mut ways = vec![(captures, Trigger::of(class))];
        for spec in &condition.members {
            let extend = |(captures, trigger): (Captures, Trigger)| {
                let mut by_captures: IndexMap<Captures, Vec<Item>, FxBuildHasher> = IndexMap::default();
                let declared = self.selector.members(spec, class, &captures);
                for (member, captures) in declared.chain(self.inherited(spec, class, &captures)) {
                    by_captures.entry(captures).or_default().push(member);
                }
                by_captures.into_iter().map(move |(captures, members)| (captures, trigger.clone().and_any(members)))
            };
            ways = ways.into_iter().flat_map(extend).collect();
        }
        ways
    }

    fn effect_given(&self, captures: &Captures) -> Effect {
        let members = match self.kind {
            KeepKind::ClassesWithMembers => Members::Each,
            KeepKind::Members => Members::Any,
            _ => Members::Nothing,
        };
        let classes = self.selector.classes_with(members, &self.rule.spec, captures).into_par_iter().with_min_len(32);
        classes
            .fold(Effect::default, |mut effect, (class, captures)| {
                self.keep_class(class, &captures, &mut effect);
                effect
            })
            .reduce(Effect::default, Effect::join)
    }

    fn keep_class(&self, class: ClassId, captures: &Captures, effect: &mut Effect) {
        let (selector, specs, pin) = (self.selector, &self.rule.spec.members, self.pin());
        let is_declared = |spec| selector.members(spec, class, captures).next().is_some();
        if self.kind == KeepKind::ClassesWithMembers && !specs.iter().all(is_declared) {
            return;
        }
        if self.kind != KeepKind::Members {
            effect.pins.push((class.into(), pin));
            let constructor = selector.program[class].method(Signature::DEFAULT_INIT);
            let is_implied = !self.modifiers.allow_shrinking && (specs.is_empty() || self.peer != Some(Peer::R8));
            effect.pins.extend(constructor.filter(|_| is_implied).map(|it| (it.into(), pin)));
        }
        let mut inherited = Vec::new();
        for spec in specs {
            for (member, _) in selector.members(spec, class, captures) {
                self.keep_member(member, &mut effect.pins);
                self.keep_descriptor(member, effect);
            }
            for (member, _) in self.inherited(spec, class, captures) {
                self.keep_member(member, &mut inherited);
                self.keep_descriptor(member, effect);
            }
        }
        if self.kind != KeepKind::Members {
            effect.pins.extend(inherited);
        } else if !inherited.is_empty() {
            effect.guarded.push((vec![Trigger::of(class)], inherited));
        }
    }

    fn keep_member(&self, member: Item, pins: &mut Vec<(Item, Pin)>) {
        let keeps_code = self.modifiers.include_code && matches!(member, Item::Method(_));
        pins.push((member, if keeps_code { self.pin() | Pin::KEEP_CODE } else { self.pin() }));
    }

    fn keep_descriptor(&self, member: Item, effect: &mut Effect) {
        let program = self.selector.program;
        let types: Vec<Type> = match member {
            Item::Field(field) if self.modifiers.include_descriptor_classes => vec![program[field].ty()],
            Item::Method(method) if self.modifiers.include_descriptor_classes => {
                program[method].proto().types().collect()
            }
            _ => return,
        };
        let classes = types.into_iter().filter_map(|ty| program.input_class(ty.element()));
        effect.guarded.push((vec![Trigger::of(member)], classes.map(|class| (class.into(), self.pin())).collect()));
    }

    /// The matching members of a class's supertypes that matter to it: not initializers, not what it overrides with a
    /// match of its own, and no static method of an interface.
    fn inherited(&self, spec: &MemberSpec, class: ClassId, captures: &Captures) -> Vec<(Item, Captures)> {
        let (selector, program) = (self.selector, self.selector.program);
        let matters = |member: Item| {
            let is_in_interface = program[program.holder_of(member)].is_interface();
            let Item::Method(method) = member else { return true };
            let data = &program[method];
            // javac makes a bridge to what a public class inherits from one that is not, but does not see it itself.
            let is_hidden = !is_in_interface && !program[data.holder()].flags.contains(Flags::PUBLIC);
            let is_superseded = |selected: MethodId| {
                selected != method
                    && !(is_hidden && program[selected].flags.contains(Flags::BRIDGE))
                    && (is_in_interface || selector.match_member(spec, Item::Method(selected), captures).is_some())
            };
            !matches!(data.name(), Symbol::INIT | Symbol::CLINIT)
                && (data.is_virtual() || !is_in_interface)
                && !program.select(class, method).is_ok_and(is_superseded)
        };
        let ancestors = program.ancestors(class).skip(1).filter(|&ancestor| self.needs_visit(ancestor));
        let members = ancestors.flat_map(|ancestor| selector.members(spec, ancestor, captures));
        members.filter(|&(member, _)| matters(member)).collect()
    }

    /// A supertype that the rule matches anyway keeps its own members.
    fn needs_visit(&self, ancestor: ClassId) -> bool {
        let Rule { spec, captures, condition, .. } = self.rule;
        let goes_by_class_alone =
            condition.is_none() && captures.is_empty() && self.kind != KeepKind::ClassesWithMembers;
        let is_covered = || goes_by_class_alone && self.selector.match_class(spec, ancestor, captures).is_some();
        !self.selector.program[ancestor].is_library() && !is_covered()
    }

    fn pin(&self) -> Pin {
        let allowances = [
            (self.modifiers.allow_shrinking, Pin::NO_SHRINK),
            (self.modifiers.allow_optimization, Pin::NO_OPTIMIZE),
            (self.modifiers.allow_obfuscation, Pin::NO_RENAME | Pin::NO_REPACKAGE),
            (self.modifiers.allow_access_modification, Pin::NO_WIDEN),
            (self.modifiers.allow_repackage, Pin::NO_REPACKAGE),
        ];
        allowances.into_iter().filter(|&(is_given, _)| is_given).fold(Pin::KEEP, |pin, (_, lifted)| pin - lifted)
    }
}
