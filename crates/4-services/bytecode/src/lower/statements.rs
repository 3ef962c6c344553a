//! A continuation's body as a flat list of statements, each with the operands that it takes from the stack.

use jarpress_ir::entity::packed_option::PackedOption;
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Binding, Branch, Cont, ContKind, Function, Literal, Op, Tail, Value, ValueType, Values};
use jarpress_names::{BinaryOp, Condition, Kind};
use rustc_hash::FxHashMap;

use super::blocks::Test;
use super::phis::PhiPlan;
use super::types::Types;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    /// The value that is on the stack when the block begins.
    Arrive,
    /// Gives its operand another name.
    Copy,
    /// Stores this parameter's hoisted literal.
    Hoist(Value),
    Prim(Value),
    Tail,
}

pub(super) struct Statement {
    pub(super) action: Action,
    pub(super) operands: Values,
    /// What it leaves on the stack.
    pub(super) result: Option<Value>,
}

/// What the stages up to the stack code share. Values past the function's own are their temporaries.
pub(super) struct Plan<'a> {
    pub(super) function: &'a Function,
    pub(super) types: Types,
    pub(super) phis: PhiPlan,
    /// The uses of each value that do not find it on the stack. It needs a variable if any remain.
    pub(super) loads: SecondaryMap<Value, u32>,
    /// HotSpot pairs a lock with its release only if both load it from a local, so a literal lock gets one.
    literal_locks: Vec<(Value, Value)>,
    /// Constructor calls whose object sits in a local. The others get it from a `new; dup` in the same block.
    in_place: SecondaryMap<Value, bool>,
    homes: SecondaryMap<Value, PackedOption<Cont>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(function: &'a Function, types: Types) -> Self {
        let loads = function.use_counts();
        let phis = PhiPlan::choose(function, &loads);
        let (in_place, homes) = (SecondaryMap::new(), SecondaryMap::with_capacity(function.value_count()));
        let mut plan = Self { function, types, phis, loads, literal_locks: Vec::new(), in_place, homes };
        for &cont in function.conts() {
            for (value, prim) in function.prims_of(cont) {
                plan.homes[value] = cont.into();
                match (prim.op, prim.args.first()) {
                    (Op::Construct(_), Some(&raw)) if plan.homes[raw] != cont.into() || plan.loads[raw] > 1 => {
                        plan.in_place[value] = true;
                        plan.loads[raw] += 1;
                    }
                    (Op::MonitorEnter, Some(&lock)) if plan.literal(lock).is_some() && plan.lock(lock) == lock => {
                        let holder = plan.temporary(lock, u32::MAX);
                        plan.literal_locks.push((lock, holder));
                    }
                    _ => {}
                }
            }
        }
        plan
    }

    pub(super) fn is_temporary(&self, value: Value) -> bool {
        value.index() >= self.function.value_count()
    }

    pub(super) fn literal(&self, value: Value) -> Option<Literal> {
        if self.is_temporary(value) { None } else { self.function.as_literal(value) }
    }

    pub(super) fn is_wide(&self, value: Value) -> bool {
        matches!(self.types.of[value], ValueType::Long | ValueType::Double)
    }

    pub(super) fn is_in_place(&self, construct: Value) -> bool {
        self.in_place[construct]
    }

    /// Whether a primitive's instruction leaves its result on the stack.
    pub(super) fn yields(&self, value: Value, op: Op) -> bool {
        match op {
            Op::Construct(_) => !self.in_place[value] && self.loads[value] > 0,
            _ => self.types.of[value] != ValueType::Void,
        }
    }

    /// The parameter that is on the stack when a continuation begins.
    pub(super) fn arriving(&self, cont: Cont) -> Option<Value> {
        let index = if self.function[cont].kind == ContKind::Handler { 0 } else { self.phis.on_stack[cont]? };
        Some(self.function[cont].params[index])
    }

    fn temporary(&mut self, like: Value, uses: u32) -> Value {
        let temporary = self.types.of.push(self.types.of[like]);
        self.loads[temporary] = uses;
        temporary
    }

    fn lock(&self, value: Value) -> Value {
        self.literal_locks.iter().find(|&&(literal, _)| literal == value).map_or(value, |&(_, holder)| holder)
    }

    pub(super) fn statements(&mut self, cont: Cont, statements: &mut Vec<Statement>) {
        let function = self.function;
        let mut add = |action: Action, operands: &[Value], result: Option<Value>| {
            statements.push(Statement { action, operands: operands.into(), result });
        };
        // The first statement is always the incoming stack value, even if there is none. `trees` relies on that.
        add(Action::Arrive, &[], self.arriving(cont));
        if cont == function.entry() {
            self.literal_locks.iter().for_each(|&(literal, holder)| add(Action::Copy, &[literal], Some(holder)));
        }
        for binding in &function[cont].bindings {
            match *binding {
                Binding::LetPrim(value) => {
                    let prim = function.as_prim(value).expect("the function is in normal form");
                    let result = self.yields(value, prim.op).then_some(value);
                    match prim.op {
                        Op::MonitorEnter | Op::MonitorExit => {
                            add(Action::Prim(value), &[self.lock(prim.args[0])], None)
                        }
                        _ => add(Action::Prim(value), &prim.args, result),
                    }
                }
                Binding::LetCont(group) => {
                    let phis = function.group(group).iter().flat_map(|&member| &function[member].params);
                    phis.filter(|&&phi| self.phis.hoisted[phi].is_some())
                        .for_each(|&phi| add(Action::Hoist(phi), &[], None));
                }
            }
        }
        match &function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target != function.return_cont() => {
                add(Action::Tail, self.phis.on_stack[jump.target].map(|index| jump.args[index]).as_slice(), None);
            }
            Tail::Branch(branch) => add(Action::Tail, &select_test(function, branch).2, None),
            tail => add(Action::Tail, tail.operands(), None),
        }
        self.copy_before_increments(cont, statements);
    }

    /// In `a[i++]` the old value is used after the new one is computed. If a copy of it waits on the stack, both can
    /// share a slot, and the addition can be an `iinc`.
    fn copy_before_increments(&mut self, cont: Cont, statements: &mut Vec<Statement>) {
        /// How far ahead the use of the old value is looked for.
        const WINDOW: usize = 16;
        let mut copies: FxHashMap<usize, Statement> = FxHashMap::default();
        for index in 0..statements.len() {
            let Action::Prim(new) = statements[index].action else { continue };
            let Some(old) = incremented(self.function, new).filter(|&old| statements[index].operands[0] == old) else {
                continue;
            };
            let ahead = &mut statements[index + 1..];
            let uses_ahead = |value: Value| {
                ahead.iter().take(WINDOW).flat_map(|next| &next.operands).filter(|&&used| used == value).count()
            };
            let is_in_local = self.homes[old] != cont.into() || incremented(self.function, old).is_some();
            if is_in_local && uses_ahead(old) == 1 && (self.loads[new] > 1 || uses_ahead(new) == 0) {
                let copy = self.temporary(old, 1);
                *ahead
                    .iter_mut()
                    .flat_map(|next| &mut next.operands)
                    .find(|used| **used == old)
                    .expect("it was counted") = copy;
                copies
                    .insert(index, Statement { action: Action::Copy, operands: [old][..].into(), result: Some(copy) });
            }
        }
        if !copies.is_empty() {
            let originals = std::mem::take(statements).into_iter().enumerate();
            statements
                .extend(originals.flat_map(|(index, statement)| copies.remove(&index).into_iter().chain([statement])));
        }
    }
}

/// The value to which `value` adds an amount that an `iinc` could hold.
pub(super) fn incremented(function: &Function, value: Value) -> Option<Value> {
    let prim = function
        .as_prim(value)
        .filter(|prim| matches!(prim.op, Op::Binary(BinaryOp::Add | BinaryOp::Sub, Kind::Int)))?;
    let is_small = matches!(function.as_literal(prim.args[1]), Some(Literal::Int(-0x7fff..=0x7fff)));
    (is_small && function.as_literal(prim.args[0]).is_none()).then_some(prim.args[0])
}

/// The shortest instruction for a branch, with its condition and operands.
pub(super) fn select_test(function: &Function, branch: &Branch) -> (Test, Condition, Values) {
    let [left, right] = branch.operands;
    let (condition, value, other) = match function.as_literal(right) {
        Some(_) => (branch.condition, left, right),
        None => (branch.condition.mirrored(), right, left),
    };
    let (test, condition) = match (condition, function.as_literal(other)) {
        (_, Some(Literal::Null)) => (Test::ReferenceWithNull, condition),
        (_, Some(Literal::Int(0))) => (Test::IntWithZero, condition),
        (Condition::Lt, Some(Literal::Int(1))) => (Test::IntWithZero, Condition::Le),
        (Condition::Ge, Some(Literal::Int(1))) => (Test::IntWithZero, Condition::Gt),
        (Condition::Gt, Some(Literal::Int(-1))) => (Test::IntWithZero, Condition::Ge),
        (Condition::Le, Some(Literal::Int(-1))) => (Test::IntWithZero, Condition::Lt),
        _ => {
            let test = if function[left].ty == ValueType::Int { Test::Ints } else { Test::References };
            return (test, branch.condition, branch.operands[..].into());
        }
    };
    (test, condition, [value][..].into())
}
