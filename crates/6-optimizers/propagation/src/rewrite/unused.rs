//! Removes the primitives whose results are unused and that the program shows to be harmless.
//!
//! An object that is only ever stored into counts as unused, and its stores go with it.

use jarpress_analysis::Scope;
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Function, Op, Prim, Value};
use jarpress_names::FieldAccess;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Rewriter;

impl Rewriter<'_> {
    pub(super) fn remove_unused(&mut self) {
        let before = self.changes;
        let mut stores: FxHashMap<Value, SmallVec<[Value; 4]>> = FxHashMap::default();
        let mut candidates: SmallVec<[Value; 32]> = SmallVec::new();
        for (value, prim) in self.function.prims() {
            match prim.op {
                Op::ArrayStore(_) | Op::Field(FieldAccess::PutField, _)
                    if is_allocated_here(self.function, prim.args[0]) =>
                {
                    self.uses[prim.args[0]] -= 1;
                    stores.entry(prim.args[0]).or_default().push(value);
                }
                Op::ArrayStore(_) | Op::Field(FieldAccess::PutField | FieldAccess::PutStatic, _) => {}
                Op::Construct(_) if !is_allocated_here(self.function, value) => {}
                // Only an allocation's count can still go down.
                Op::Construct(_) | Op::NewArray { .. } => candidates.push(value),
                _ if self.uses[value] == 0 => candidates.push(value),
                _ => {}
            }
        }
        candidates.retain(|&mut value| self.uses[value] == 0);
        while let Some(value) = candidates.pop() {
            let own_stores = stores.get(&value).map_or(&[][..], |stores| stores);
            let Some(prim) = self.function.as_prim(value) else { continue };
            let (receiver, may_stay_as_check) = (prim.args.first().copied(), stands_for_null_check(prim));
            let is_harmless = [value].iter().chain(own_stores).all(|&prim| self.is_harmless(prim, false));
            let kept_operands = match receiver {
                _ if is_harmless => 0,
                Some(_) if may_stay_as_check && self.is_harmless(value, true) => 1,
                _ => continue,
            };
            if !self.may_change() {
                break;
            }
            for (removed, skipped) in
                [(value, kept_operands)].into_iter().chain(own_stores.iter().map(|&store| (store, 1)))
            {
                for &arg in &self.function.as_prim(removed).expect("it was just judged").args[skipped..] {
                    self.uses[arg] -= 1;
                    if self.uses[arg] == 0 && !is_own_object(self.function, arg) {
                        candidates.push(arg);
                    }
                }
                match receiver.filter(|_| kept_operands == 1) {
                    Some(checked) => self.reduce_to_null_check(removed, checked),
                    None => self.function.remove(removed),
                }
            }
        }
        if self.changes > before {
            self.function.normalize();
        }
    }

    fn is_harmless(&self, value: Value, ignores_receiver: bool) -> bool {
        let prim = self.function.as_prim(value).expect("only primitives are judged");
        if let Op::CheckCast(_) | Op::MonitorEnter | Op::MonitorExit = prim.op {
            return false;
        }
        if matches!(prim.op, Op::Field(_, field) if self.facts.may_hold_unmade(self.program, field)) {
            return false;
        }
        let non_null =
            self.known.get(value.index()).map_or(0, |known| known.non_null_operands) | u8::from(ignores_receiver);
        let scope = Scope {
            program: self.program,
            method: self.method,
            dispatch: self.facts.dispatch,
            function: self.function,
        };
        self.facts.purity.is_harmless(scope, prim, |index| index < u8::BITS as usize && non_null & 1 << index != 0)
    }
}

/// Whether a primitive's only effect is a null check, and it is worth replacing by one.
fn stands_for_null_check(prim: &Prim) -> bool {
    matches!(prim.op, Op::Field(FieldAccess::GetField, _) | Op::Invoke(..)) && prim.op.dereferences()
}

fn is_allocated_here(function: &Function, object: Value) -> bool {
    function.as_prim(object).is_some_and(|prim| match prim.op {
        Op::Construct(_) => function.as_prim(prim.args[0]).is_some(),
        op => matches!(op, Op::NewArray { .. }),
    })
}

/// Whether `value` is the result of a constructor's `this(…)` or `super(…)` call.
fn is_own_object(function: &Function, value: Value) -> bool {
    function.as_prim(value).is_some_and(|prim| matches!(prim.op, Op::Construct(_)))
        && !is_allocated_here(function, value)
}
