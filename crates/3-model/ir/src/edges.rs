//! Edits that touch many edges at once: of parameters, and of handlers.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use crate::graph::Dominators;
use crate::{Chain, ContKind, Def, Edge, Function, Tail, Value};

impl Function {
    /// Drops the parameters of joins and handlers for which `keep` is false, and their arguments. Every edge must be
    /// known from the last [`normalize`](Self::normalize). Returns whether any went.
    pub fn retain_phis(&mut self, keep: impl Fn(&Self, Value) -> bool) -> bool {
        let mut dropped = vec![false; self.value_count()];
        let mut any = false;
        for &phi in self.conts()[1..].iter().flat_map(|&cont| self[cont].phis()) {
            dropped[phi.index()] = !keep(self, phi);
            any |= dropped[phi.index()];
        }
        if !any {
            return false;
        }
        let jumps = self.conts().iter().map(|&cont| Edge::Jump(cont));
        let edges: Vec<Edge> = jumps.chain(self.chains().iter().map(|&chain| Edge::Catch(chain))).collect();
        for edge in edges {
            let Some(jump) = self.edge_jump(edge) else { continue };
            let passed = jump.args.iter().zip(self[jump.target].phis());
            let args = passed.filter(|(_, phi)| !dropped[phi.index()]).map(|(&arg, _)| arg).collect();
            self.edge_jump_mut(edge).expect("the edge was a jump just now").args = args;
        }
        for &cont in &self.cont_order {
            self.conts[cont].params.retain(|param| !dropped[param.index()]);
        }
        true
    }

    /// Replaces each parameter that can only ever hold one other value by that value, and returns whether there was
    /// any. Takes and leaves the normal form.
    ///
    /// In the graph of which value is passed for which parameter, such a parameter is dominated by that value. This
    /// finds cycles of parameters as well as single ones.
    pub fn remove_redundant_phis(&mut self) -> bool {
        self.remove_redundant_phis_if(|| true)
    }

    /// Like [`remove_redundant_phis`](Self::remove_redundant_phis), but asks `allow` before each replacement.
    pub fn remove_redundant_phis_if(&mut self, mut allow: impl FnMut() -> bool) -> bool {
        let root = self.value_count() as u32;
        let mut flows: Vec<(u32, u32)> = Vec::new();
        for jump in self.jumps().filter(|jump| jump.target != self.return_cont()) {
            for (&arg, &phi) in jump.args.iter().zip(self[jump.target].phis()) {
                flows.push((arg.as_u32(), phi.as_u32()));
                if !self.is_phi(arg) {
                    flows.push((root, arg.as_u32()));
                }
            }
        }
        if flows.is_empty() {
            return false;
        }
        for (value, source) in Dominators::compute(root as usize + 1, &flows, root).iter() {
            if source != root && allow() {
                self.replace(Value::from_u32(value), Value::from_u32(source));
            }
        }
        let changed = self.retain_phis(|function, phi| function.resolve(phi) == phi);
        if changed {
            self.normalize();
        }
        changed
    }

    /// Unlinks from every chain the handlers for which `keep` is false. The function needs to be normalized afterwards.
    pub fn retain_handlers(&mut self, keep: impl Fn(Chain) -> bool) {
        let skip = |function: &Self, chain: PackedOption<Chain>| -> PackedOption<Chain> {
            function.handlers(chain.expand()).map(|(chain, _)| chain).find(|&chain| keep(chain)).into()
        };
        for chain in self.chains.keys() {
            self[chain].next = skip(self, self[chain].next);
        }
        for value in self.values.keys() {
            if let Some(handlers) = self.as_prim(value).map(|prim| skip(self, prim.handlers)) {
                self.as_prim_mut(value).expect("it was a primitive just now").handlers = handlers;
            }
        }
        for cont in self.conts.keys() {
            if let Tail::Throw { exception, handlers } = self[cont].tail {
                self[cont].tail = Tail::Throw { exception, handlers: skip(self, handlers) };
            }
        }
    }

    /// Whether `value` is a parameter that edges pass arguments for.
    pub fn is_phi(&self, value: Value) -> bool {
        let Def::Param(cont) = self[value].def else { return false };
        match self[cont].kind {
            ContKind::Join => true,
            ContKind::Handler => self[cont].params.first() != Some(&value),
            ContKind::Entry | ContKind::Return => false,
        }
    }
}
