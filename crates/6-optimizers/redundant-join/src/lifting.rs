//! Lambda lifting for continuations: makes the code inside a join independent of the join's parameters, so that it can
//! be entered from outside.
//!
//! Each continuation that the join declares gets parameters of its own for those that are used after the test. One
//! walk then renames the uses, and adds the arguments to the edges. Normalizing lifts the continuations into scope.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Chain, Cont, ContKind, Function, Handler, Jump, ScopeEvent, ScopeWalk, Tail, Value, Values};
use rustc_hash::FxHashMap;

use crate::bypass::{Bypass, inner_conts};

/// Returns the trampolines: an arm passes no arguments, so it reaches a widened continuation through one.
pub(crate) fn pass_parameters_inward(function: &mut Function, bypasses: &[Bypass]) -> SecondaryMap<Cont, bool> {
    let mut renamer = Renamer::default();
    for bypass in bypasses.iter().filter(|bypass| !bypass.used_later.is_empty()) {
        for inner in inner_conts(function, bypass.join).collect::<Vec<Cont>>() {
            for &original in &bypass.used_later {
                let copy = function.add_param(inner, function[original].ty);
                function[copy].variable = function[original].variable;
            }
            renamer.carried.insert(inner, &bypass.used_later);
        }
    }
    if !renamer.carried.is_empty() {
        renamer.walk(function);
    }
    renamer.trampolines
}

#[derive(Default)]
struct Renamer<'a> {
    /// For each widened continuation, the values that its last parameters stand for.
    carried: FxHashMap<Cont, &'a [Value]>,
    /// The parameter that stands for a value in the current scope.
    copies: FxHashMap<Value, Value>,
    /// What each chain has become in the current scope. Other scopes may need it with other arguments.
    renamed_chains: FxHashMap<Chain, Chain>,
    new_chains: FxHashMap<Handler, Chain>,
    trampolines: SecondaryMap<Cont, bool>,
}

impl Renamer<'_> {
    fn walk(&mut self, function: &mut Function) {
        let mut walk = ScopeWalk::new();
        while let Some(event) = walk.next(function) {
            match event {
                ScopeEvent::Enter(cont) => {
                    if let Some(&originals) = self.carried.get(&cont) {
                        let copies = function[cont].params.iter().copied().rev();
                        self.copies.extend(originals.iter().copied().rev().zip(copies));
                        self.renamed_chains = FxHashMap::default();
                    }
                }
                ScopeEvent::Prim(value) => {
                    let handlers = function.as_prim(value).and_then(|prim| prim.handlers.expand());
                    let handlers = self.chain(function, handlers);
                    let prim = function.as_prim_mut(value).expect("the normal form binds only primitives");
                    prim.handlers = handlers.into();
                    self.rename(&mut prim.args);
                }
                ScopeEvent::Leave(cont) => {
                    self.tail(function, cont);
                    if let Some(&originals) = self.carried.get(&cont) {
                        originals.iter().for_each(|original| _ = self.copies.remove(original));
                        self.renamed_chains = FxHashMap::default();
                    }
                }
            }
        }
    }

    fn rename(&self, values: &mut [Value]) {
        for value in values {
            *value = self.copies.get(value).copied().unwrap_or(*value);
        }
    }

    fn jump(&self, mut jump: Jump) -> Jump {
        jump.args.extend(self.carried.get(&jump.target).into_iter().flat_map(|values| values.iter().copied()));
        self.rename(&mut jump.args);
        jump
    }

    fn tail(&mut self, function: &mut Function, cont: Cont) {
        function[cont].tail = match std::mem::replace(&mut function[cont].tail, Tail::Unreachable) {
            Tail::InvokeContinuation(jump) => Tail::InvokeContinuation(self.jump(jump)),
            mut tail => {
                self.rename(tail.operands_mut());
                if let Tail::Throw { handlers, .. } = &mut tail {
                    *handlers = self.chain(function, handlers.expand()).into();
                }
                let mut made: FxHashMap<Cont, Cont> = FxHashMap::default();
                for arm in tail.targets_mut() {
                    if self.carried.contains_key(arm) {
                        *arm = *made.entry(*arm).or_insert_with(|| self.trampoline(function, *arm));
                    }
                }
                tail
            }
        };
    }

    fn trampoline(&mut self, function: &mut Function, target: Cont) -> Cont {
        let trampoline = function.add_cont(ContKind::Join, &[]);
        function[trampoline].tail = Tail::InvokeContinuation(self.jump(Jump { target, args: Values::new() }));
        self.trampolines[trampoline] = true;
        trampoline
    }

    fn chain(&mut self, function: &mut Function, head: Option<Chain>) -> Option<Chain> {
        let links = function.handlers(head).map(|(chain, _)| chain);
        let pending: Vec<Chain> = links.take_while(|chain| !self.renamed_chains.contains_key(chain)).collect();
        for chain in pending.into_iter().rev() {
            let old = &function[chain];
            let next = old.next.map(|next| self.renamed_chains[&next]).into();
            let new = Handler { catch: old.catch, jump: self.jump(old.jump.clone()), next };
            let renamed = if new == *old {
                chain
            } else {
                *self.new_chains.entry(new).or_insert_with_key(|new| function.add_chain(new.clone()))
            };
            self.renamed_chains.insert(chain, renamed);
        }
        head.map(|head| self.renamed_chains[&head])
    }
}
