//! How arguments reach a join's parameters, where there is a shorter way than a store on each edge.
//!
//! One parameter may travel on the operand stack, as the result of javac's `c ? a : b` does. And a literal that would
//! be an arm's only content may be stored before the branch, as in `x = 0; if (c) x = f();`, which saves the arm's
//! `goto`.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Cont, ContKind, Edge, Function, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct PhiPlan {
    /// For each join, the index of the parameter that arrives on the stack.
    pub(super) on_stack: SecondaryMap<Cont, Option<usize>>,
    /// For each parameter, the literal to store where the join is declared.
    pub(super) hoisted: SecondaryMap<Value, Option<Value>>,
}

/// Typical sizes, in half bytes.
const LOCAL_ACCESS: i32 = 3;
const LITERAL: i32 = 2;
const GOTO: i32 = 6;

impl PhiPlan {
    pub(super) fn choose(function: &Function, uses: &SecondaryMap<Value, u32>) -> Self {
        let mut plan = Self::default();
        let has_phis = |&cont: &Cont| function[cont].kind == ContKind::Join && !function[cont].params.is_empty();
        if !function.conts().iter().any(has_phis) {
            return plan;
        }
        let incoming = function.incoming();
        let mut homes: SecondaryMap<Value, Option<Cont>> = SecondaryMap::with_capacity(function.value_count());
        let mut is_seen: SecondaryMap<Cont, bool> = SecondaryMap::with_capacity(function.cont_count());
        for &cont in function.conts() {
            let sources = incoming
                .to(cont)
                .iter()
                .filter_map(|&edge| if let Edge::Jump(from) = edge { Some(from) } else { None });
            let sources: SmallVec<[Cont; 4]> = sources.collect();
            // HotSpot can enter compiled code in the middle of a loop only while the stack is empty.
            if has_phis(&cont) && sources.iter().all(|&from| is_seen[from]) {
                plan.choose_for(&Join { function, uses, homes: &homes, cont, sources: &sources });
            }
            is_seen[cont] = true;
            function[cont].prims().for_each(|value| homes[value] = Some(cont));
            plan.on_stack[cont].inspect(|&index| homes[function[cont].params[index]] = Some(cont));
        }
        plan
    }

    fn choose_for(&mut self, join: &Join<'_>) {
        let mut best: Option<(i32, usize)> = None;
        for (index, &phi) in join.function[join.cont].params.iter().enumerate() {
            let hoisting = join.hoisting(index);
            self.hoisted[phi] = hoisting.map(|(_, literal)| literal);
            let gain = join.stack_saving(index) - hoisting.map_or(0, |(saving, _)| saving);
            if gain > best.map_or(0, |(most, _)| most) {
                best = Some((gain, index));
            }
        }
        if let Some((_, index)) = best {
            self.on_stack[join.cont] = Some(index);
            self.hoisted[join.function[join.cont].params[index]] = None;
        }
    }
}

struct Join<'a> {
    function: &'a Function,
    uses: &'a SecondaryMap<Value, u32>,
    /// The continuation in which each value appears on the stack.
    homes: &'a SecondaryMap<Value, Option<Cont>>,
    cont: Cont,
    sources: &'a [Cont],
}

impl Join<'_> {
    fn arg(&self, from: Cont, index: usize) -> Value {
        self.function[from].tail.operands()[index]
    }

    fn is_bare_arm(&self, from: Cont) -> bool {
        self.function[from].kind == ContKind::Join && self.function[from].prims().next().is_none()
    }

    fn stack_saving(&self, index: usize) -> i32 {
        let (function, body) = (self.function, &self.function[self.cont]);
        let at_edge = |&from: &Cont| {
            let arg = self.arg(from, index);
            if function.as_literal(arg).is_some() || (self.homes[arg] == Some(from) && self.uses[arg] == 1) {
                LOCAL_ACCESS
            } else {
                -LOCAL_ACCESS - if self.is_bare_arm(from) { GOTO } else { 0 }
            }
        };
        let phi = body.params[index];
        let mut users = function.prims_of(self.cont).map(|(_, prim)| &prim.args[..]).chain([body.tail.operands()]);
        let is_used_at_once = self.uses[phi] == 1 && users.any(|operands| operands.contains(&phi));
        self.sources.iter().map(at_edge).sum::<i32>() + if is_used_at_once { LOCAL_ACCESS } else { -LOCAL_ACCESS }
    }

    /// The literal that is most worth storing ahead of time, and what that saves.
    fn hoisting(&self, index: usize) -> Option<(i32, Value)> {
        let mut savings: FxHashMap<Value, i32> = FxHashMap::default();
        let mut best: Option<(i32, Value)> = None;
        for &from in self.sources {
            let arg = self.arg(from, index);
            if self.function.as_literal(arg).is_some() {
                let saving = savings.entry(arg).or_insert(-LITERAL - LOCAL_ACCESS);
                *saving += LITERAL + LOCAL_ACCESS + if self.is_bare_arm(from) { GOTO } else { 0 };
                if *saving > best.map_or(0, |(most, _)| most) {
                    best = Some((*saving, arg));
                }
            }
        }
        best
    }
}
