//! What each primitive yields, and the primitives that the facts make needless.

use jarpress_classfile::Flags;
use jarpress_ir::{Literal, Op, Prim, Value, ValueType, fold};
use jarpress_names::{ArrayKind, FieldAccess, FieldRef, Type};
use smallvec::SmallVec;

use super::Rewriter;
use crate::fact::Fact;

pub(super) enum Outcome {
    Yields(Fact),
    /// It was replaced or removed.
    Gone,
    /// Its first operand is null, and there is fuel to turn it into a throw.
    ThrowsOnNull,
}

impl Rewriter<'_> {
    pub(super) fn prim(&mut self, value: Value) -> Outcome {
        let mut prim = self.function.as_prim(value).expect("the function was in normal form").clone();
        prim.args.iter_mut().for_each(|arg| *arg = self.function.resolve(*arg));
        self.absorb_null_check(&prim);
        let non_null = (0..u8::BITS).zip(&prim.args).filter(|&(_, &arg)| self.fact(arg).is_non_null());
        self.known(value).non_null_operands = non_null.fold(0, |bits, (index, _)| bits | 1 << index);

        let receiver = prim.args.first().filter(|_| prim.op.dereferences()).map(|&first| (first, self.fact(first)));
        if receiver.is_some_and(|(_, fact)| fact == Fact::NULL) && self.links(prim.op) && self.may_change() {
            return Outcome::ThrowsOnNull;
        }
        let outcome = match prim.op {
            Op::Field(access, field) => self.field(value, &prim, access, field),
            Op::Invoke(..) | Op::Construct(_) => self.call(value, &prim),
            Op::CheckCast(ty) => self.cast(value, prim.args[0], ty),
            Op::InstanceOf(ty) => Outcome::Yields(self.instance_test(prim.args[0], ty)),
            Op::NullCheck if self.fact(prim.args[0]).is_non_null() && self.may_change() => self.remove(value),
            Op::ArrayLoad(kind) => Outcome::Yields(self.element(prim.args[0], kind)),
            Op::Binary(..) | Op::Negate(_) | Op::Convert(_) | Op::Compare(_) => self.arithmetic(value, &prim),
            op => Outcome::Yields(Fact::of_result(op)),
        };
        if let Some((receiver, before)) = receiver.filter(|&(_, fact)| fact != Fact::NULL) {
            self.learn(receiver, before.non_null());
            if self.function.as_prim(value).is_some_and(|prim| prim.op == Op::NullCheck) {
                self.pending_null_check = Some((value, before));
            }
        }
        outcome
    }

    /// A null check can go if the next thing to happen throws the same exception to the same handlers.
    fn absorb_null_check(&mut self, next: &Prim) {
        let Some((check, before)) = self.pending_null_check else { return };
        let pending = self.function.as_prim(check).expect("a pending check is still there");
        let checked = self.function.resolve(pending.args[0]);
        let takes_over = next.op.dereferences() && next.args[0] == checked && next.handlers == pending.handlers;
        if takes_over && self.is_sure_to_stay_and_link(next.op) && self.may_change() {
            self.function.remove(check);
            self.learn(checked, before);
        } else if !self.function.effects(next).is_observable() || self.is_plain_read(next) {
            return;
        }
        self.pending_null_check = None;
    }

    fn is_sure_to_stay_and_link(&self, op: Op) -> bool {
        self.links(op) && self.linker.call(op).is_none_or(|(method, _)| !self.is_assumed_harmless(method))
    }

    fn is_plain_read(&self, prim: &Prim) -> bool {
        let Op::Field(access @ FieldAccess::GetField, field) = prim.op else { return false };
        self.fact(prim.args[0]).is_non_null()
            && self
                .linker
                .field(access, field)
                .is_some_and(|field| !self.program[field].flags.contains(Flags::VOLATILE))
    }

    /// Whether an operation links, and so reaches the null check of its operand. Locks are left as they are.
    fn links(&self, op: Op) -> bool {
        match op {
            Op::Field(access, field) => self.linker.field(access, field).is_some(),
            Op::Invoke(..) => self.linker.call(op).is_some(),
            // HotSpot wants the release of a lock to stay as long as the lock does.
            _ => op != Op::MonitorExit,
        }
    }

    pub(super) fn remove(&mut self, value: Value) -> Outcome {
        self.function.remove(value);
        Outcome::Gone
    }

    pub(super) fn replace(&mut self, value: Value, by: Value) -> Outcome {
        self.uses[by] += self.uses[value];
        self.function.replace(value, by);
        Outcome::Gone
    }

    /// Replaces a primitive that has no result by just the null check of `checked`.
    pub(super) fn reduce_to_null_check(&mut self, value: Value, checked: Value) {
        let prim = self.function.as_prim_mut(value).expect("only primitives are reduced");
        *prim = prim.sibling(Op::NullCheck, &[checked]);
        self.function[value].ty = ValueType::Void;
    }

    fn field(&mut self, value: Value, prim: &Prim, access: FieldAccess, reference: FieldRef) -> Outcome {
        let program = self.program;
        let Some(field) = self.linker.field(access, reference) else { return Outcome::Yields(Fact::Unknown) };
        let held = self.facts.field(program, field).filter(|&fact| fact != Fact::Never);
        if !access.is_write() {
            return Outcome::Yields(held.unwrap_or_else(|| Fact::of_result(prim.op)));
        }
        let is_needless = !program[field].flags.contains(Flags::VOLATILE)
            && self.facts.is_write_only(program, field)
            && (!access.is_static()
                || self.facts.purity.can_skip_initialization(program, self.method, program[field].holder()));
        if !is_needless || !self.may_change() {
            return Outcome::Yields(Fact::Unknown);
        }
        if access.is_static() || self.fact(prim.args[0]).is_non_null() {
            return self.remove(value);
        }
        self.reduce_to_null_check(value, prim.args[0]);
        Outcome::Yields(Fact::Unknown)
    }

    /// A cast that cannot fail still stays where the verifier needs it.
    fn cast(&mut self, value: Value, operand: Value, ty: Type) -> Outcome {
        let (program, fact) = (self.program, self.fact(operand));
        let passes = fact == Fact::NULL || fact.is_instance_of(program, self.facts.reachability, ty) == Some(true);
        let is_needed = match self.function[operand].ty {
            ValueType::Ref(declared) => self.uses[value] > 0 && program.is_assignable(declared, ty) != Some(true),
            _ => false,
        };
        if passes && !is_needed && self.linker.links_type(ty) && self.may_change() {
            return self.replace(value, operand);
        }
        Outcome::Yields(fact.within(program, ty))
    }

    fn instance_test(&self, operand: Value, ty: Type) -> Fact {
        let fact = self.fact(operand);
        match fact.is_instance_of(self.program, self.facts.reachability, ty) {
            _ if fact == Fact::NULL => Fact::int(0),
            Some(is_instance) if (!is_instance || fact.is_non_null()) && self.linker.links_type(ty) => {
                Fact::int(is_instance.into())
            }
            _ => Fact::BOOLEAN,
        }
    }

    /// Every store into an array is checked, so its elements truly have their type.
    fn element(&self, array: Value, kind: ArrayKind) -> Fact {
        let component = self.fact(array).object().ty.component();
        component
            .filter(|&ty| ArrayKind::of(ty) == kind && ty != Type::BOOLEAN)
            .map_or(Fact::of_result(Op::ArrayLoad(kind)), Fact::of_type)
    }

    fn arithmetic(&mut self, value: Value, prim: &Prim) -> Outcome {
        let literals: Option<SmallVec<[Literal; 2]>> = prim.args.iter().map(|&arg| self.fact(arg).literal()).collect();
        if let Some(result) = literals.and_then(|literals| fold(prim.op, &literals)).filter(|_| self.may_change()) {
            let result = self.function.literal(result);
            return self.replace(value, result);
        }
        match self.identity(prim).filter(|_| self.may_change()) {
            Some(same) => self.replace(value, same),
            None => Outcome::Yields(self.bounds_of(prim)),
        }
    }
}
