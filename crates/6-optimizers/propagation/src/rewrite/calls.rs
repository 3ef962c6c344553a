//! Calls: their targets, their results, and those that the facts make needless.

use jarpress_analysis::Dispatch;
use jarpress_ir::{Literal, Op, Prim, Value, ValueType};
use jarpress_names::{InvokeKind, MethodRef, Type};
use jarpress_program::MethodId;

use super::prims::Outcome;
use super::{NullCheckPolicy, Rewriter};
use crate::fact::Fact;

impl Rewriter<'_> {
    pub(super) fn call(&mut self, value: Value, prim: &Prim) -> Outcome {
        let program = self.program;
        let Op::Invoke(kind, reference) = prim.op else { return Outcome::Yields(self.fact(prim.args[0])) };
        let Some(mut call @ (resolved, dispatches)) = self.linker.call(prim.op) else {
            return Outcome::Yields(Fact::Unknown);
        };
        if let Some(outcome) = self.null_guard(value, prim, resolved) {
            return outcome;
        }
        let has_rule = self.is_assumed_harmless(resolved) || program.pins.assumed_value(resolved).is_some();
        if dispatches
            && !has_rule
            && let Some(target) = self.target_on(prim.args[0], resolved)
        {
            call = (target, false);
            self.bind(value, kind, prim.args[0], resolved, target);
        }
        let result = self.facts.result(program, call).or_else(|| self.library_result(prim, reference));
        // A call that a rule lets us drop may be one that never returns.
        let result = result.filter(|&fact| fact != Fact::Never || !has_rule);
        Outcome::Yields(result.unwrap_or_else(|| Fact::of_result(prim.op)))
    }

    pub(super) fn is_assumed_harmless(&self, method: MethodId) -> bool {
        self.program.pins.has_no_side_effects(method)
    }

    /// The only method that a virtual call can run on this receiver, if the call by itself could run others.
    fn target_on(&self, receiver: Value, resolved: MethodId) -> Option<MethodId> {
        let (program, object) = (self.program, self.fact(receiver).object());
        let class = program.input_class(object.ty).filter(|&class| !program[class].has_other_versions())?;
        if self.facts.dispatch.single_target(program, (resolved, true)) == Some(resolved)
            || !program.inherits(class, program[resolved].holder())
        {
            return None;
        }
        let target = match object.is_exact {
            true => program.select(class, resolved).ok()?,
            false => Dispatch::single_target_on(program, self.facts.reachability, class, resolved)?,
        };
        Some(target).filter(|&target| !program[target].is_abstract() && !program.is_library(target))
    }

    /// Makes the call name its only target, so that it can be inlined and the other overrides can be removed. That must
    /// not need a cast, unless the shorter instruction pays for it.
    fn bind(&mut self, value: Value, kind: InvokeKind, receiver: Value, resolved: MethodId, target: MethodId) {
        let (program, reference) = (self.program, self.program[target].reference());
        let needs_cast = match self.function[receiver].ty {
            ValueType::Ref(declared) => program.is_subtype(declared, reference.holder) != Some(true),
            _ => true,
        };
        let is_worthwhile = target != resolved && (kind == InvokeKind::Interface || !needs_cast);
        if is_worthwhile
            && self.linker.method(InvokeKind::Virtual, reference) == Some(target)
            && !program.needs_own_receiver(self.linker.from, target)
            && program.is_loadable(reference.holder)
            && self.may_change()
        {
            self.function.as_prim_mut(value).expect("a call is a primitive").op =
                Op::Invoke(InvokeKind::Virtual, reference);
        }
    }

    /// Simplifies a call that does nothing unless an argument is null. Returns `None` if the call stays.
    fn null_guard(&mut self, value: Value, prim: &Prim, callee: MethodId) -> Option<Outcome> {
        let (program, reference) = (self.program, self.program[callee].reference());
        let (checked, throws_on_null) = match self.facts.guards[callee] {
            Some(guard) => (prim.args[usize::from(guard.param)], guard.throws_on_null),
            None if prim.args.len() <= 2 && !prim.op.dereferences() && is_require_non_null(reference) => {
                (prim.args[0], true)
            }
            None => return None,
        };
        let policy =
            if is_kotlin_check(program[callee].original()) { self.kotlin_null_checks } else { NullCheckPolicy::Keep };
        let fact = self.fact(checked);
        let is_removable = (fact.is_non_null() || policy != NullCheckPolicy::Keep)
            && self.facts.purity.can_skip_initialization(program, self.method, program[callee].holder());
        let returns_it = reference.proto.result() != Type::VOID;
        if is_removable && self.may_change() {
            return Some(match policy {
                _ if returns_it => self.replace(value, checked),
                NullCheckPolicy::RemoveMessage if !fact.is_non_null() => {
                    self.reduce_to_null_check(value, checked);
                    Outcome::Yields(Fact::Unknown)
                }
                _ => self.remove(value),
            });
        }
        // A rule may allow this call to be removed, and then it proves nothing about its argument.
        if !throws_on_null || self.is_assumed_harmless(callee) {
            return None;
        }
        if fact != Fact::NULL {
            self.learn(checked, fact.non_null());
        }
        Some(Outcome::Yields(if returns_it || fact == Fact::NULL { fact.non_null() } else { Fact::Unknown }))
    }

    /// The methods of `String` that the language specifies exactly, on literals.
    fn library_result(&self, prim: &Prim, method: MethodRef) -> Option<Fact> {
        let string = |index: usize| match self.fact(*prim.args.get(index)?).literal()? {
            Literal::String(text) => Some(text),
            _ => None,
        };
        let text = string(0).filter(|_| method.holder == Type::STRING && prim.op.dereferences())?;
        Some(Fact::int(match method.name.as_bytes() {
            b"length" => text.utf16().count() as i32,
            b"isEmpty" => text.as_bytes().is_empty().into(),
            b"hashCode" => text.utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into())),
            b"equals" => (text == string(1)?).into(),
            _ => return None,
        }))
    }
}

fn is_require_non_null(method: MethodRef) -> bool {
    method.name.as_bytes() == b"requireNonNull" && method.holder.internal_name() == b"java/util/Objects"
}

fn is_kotlin_check(method: MethodRef) -> bool {
    method.holder.internal_name() == b"kotlin/jvm/internal/Intrinsics" && method.proto.result() == Type::VOID
}
