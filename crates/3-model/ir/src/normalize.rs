//! Brings an edited function back to its normal form.
//!
//! Each continuation is bound at the last point that all paths to it pass. For a handler that point lies inside a
//! body, just before a primitive that throws, so bodies are cut into segments there and dominators are computed over
//! segments. A value that is computed on every path to a use is then lexically in scope at it.

use cranelift_entity::{EntityList, EntityRef};

use crate::graph::Dominators;
use crate::{Binding, Bindings, Chain, Cont, Def, Function, Tail, Value, Values};

impl Function {
    /// Resolves replacements, drops removed primitives and unreachable code, and binds every continuation anew.
    ///
    /// The result depends only on the control flow, not on where continuations were bound before.
    pub fn normalize(&mut self) {
        self.compress_aliases();
        self.groups.clear();
        self.chain_order.clear();
        let previous = std::mem::replace(&mut self.cont_order, vec![Cont::new(0)]);
        self.sweep_body(self.entry());
        if !self.is_straight_line() {
            let graph = SegmentGraph::sweep(self);
            graph.bind_conts(self);
            for cont in previous.into_iter().filter(|cont| !graph.reached[cont.index()]) {
                self[cont].bindings = Bindings::new();
                self[cont].tail = Tail::Unreachable;
            }
        }
    }

    /// Points each alias straight at its end, so that a long run of them is walked only once.
    fn compress_aliases(&mut self) {
        for mut value in self.values.keys() {
            let end = self.resolve(value);
            while let Def::Alias(next) = &mut self[value].def {
                value = std::mem::replace(next, end);
            }
        }
    }

    fn is_straight_line(&self) -> bool {
        let entry = &self[self.entry()];
        entry.tail.targets().all(|target| target == self.return_cont())
            && (self.chains.is_empty() || self.chains_named_by(self.entry()).next().is_none())
    }

    /// Leaves only live `LetPrim`s in a body, with their operands resolved.
    fn sweep_body(&mut self, cont: Cont) {
        let mut bindings = std::mem::take(&mut self[cont].bindings);
        bindings.retain(|binding| matches!(binding, Binding::LetPrim(value) if self.resolve_operands(*value)));
        self[cont].bindings = bindings;
        for index in 0..self[cont].tail.operands().len() {
            self[cont].tail.operands_mut()[index] = self.resolve(self[cont].tail.operands()[index]);
        }
        for index in 0..self[cont].params.len() {
            let param = self[cont].params[index];
            self[param].def = match self[param].def {
                Def::Alias(replacement) => Def::Alias(replacement),
                _ => Def::Param(cont),
            };
        }
    }

    /// Returns whether `value` is still a primitive.
    fn resolve_operands(&mut self, value: Value) -> bool {
        let Some(prim) = self.as_prim(value) else { return false };
        if prim.args.iter().any(|&arg| matches!(self[arg].def, Def::Alias(_))) {
            let args = self.resolved(&prim.args);
            self.as_prim_mut(value).expect("it was a primitive just now").args = args;
        }
        true
    }

    fn resolved(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.resolve(value)).collect()
    }
}

/// The control flow between segments and chains. A continuation's first segment has the continuation's number; the
/// chains come next, and then the later segments.
struct SegmentGraph {
    edges: Vec<(u32, u32)>,
    /// For each segment, its continuation and the number of primitives before its end.
    ends: Vec<Option<(Cont, u32)>>,
    reached: Vec<bool>,
    pending: Vec<u32>,
    first_chain: u32,
    first_later_segment: u32,
}

impl SegmentGraph {
    /// Finds the reachable code, and sweeps it on the way.
    fn sweep(function: &mut Function) -> Self {
        let nodes = function.cont_count() + function.chain_count();
        let mut graph = Self {
            edges: Vec::with_capacity(2 * nodes),
            ends: vec![None; nodes],
            reached: vec![false; nodes],
            pending: Vec::new(),
            first_chain: function.cont_count() as u32,
            first_later_segment: nodes as u32,
        };
        graph.reached[function.entry().index()] = true;
        graph.add_body(function, function.entry());
        while let Some(node) = graph.pending.pop() {
            if let Some(chain) = graph.chain(node) {
                function[chain].jump.args = function.resolved(&function[chain].jump.args);
                graph.add_edge(node, function[chain].jump.target.as_u32());
                graph.add_chain_edge(node, function[chain].next.expand());
            } else {
                function.sweep_body(Cont::from_u32(node));
                graph.add_body(function, Cont::from_u32(node));
            }
        }
        graph
    }

    fn chain(&self, node: u32) -> Option<Chain> {
        (self.first_chain..self.first_later_segment).contains(&node).then(|| Chain::from_u32(node - self.first_chain))
    }

    fn add_body(&mut self, function: &Function, cont: Cont) {
        let body = &function[cont];
        let mut segment = cont.as_u32();
        let mut last_chain = None;
        for (index, (_, prim)) in (0..).zip(function.prims_of(cont)) {
            // A second edge to the same chain changes no dominator.
            if prim.handlers.is_some() && prim.handlers.expand() != last_chain {
                last_chain = prim.handlers.expand();
                let next = self.ends.len() as u32;
                self.ends[segment as usize] = Some((cont, index));
                self.ends.push(None);
                self.edges.push((segment, next));
                self.add_chain_edge(segment, last_chain);
                segment = next;
            }
        }
        self.ends[segment as usize] = Some((cont, body.bindings.len() as u32));
        for target in body.tail.targets().filter(|&target| target != function.return_cont()) {
            self.add_edge(segment, target.as_u32());
        }
        self.add_chain_edge(segment, body.tail.handlers());
    }

    fn add_chain_edge(&mut self, from: u32, chain: Option<Chain>) {
        if let Some(chain) = chain {
            self.add_edge(from, self.first_chain + chain.as_u32());
        }
    }

    fn add_edge(&mut self, from: u32, to: u32) {
        self.edges.push((from, to));
        if !std::mem::replace(&mut self.reached[to as usize], true) {
            self.pending.push(to);
        }
    }

    fn bind_conts(&self, function: &mut Function) {
        let mut ends = self.ends.clone();
        function.cont_order.reserve(function.cont_count());
        let mut homes: Vec<((Cont, u32), Cont)> = Vec::with_capacity(function.cont_count());
        for (node, dominator) in Dominators::compute(ends.len(), &self.edges, function.entry().as_u32()).iter() {
            let home = ends[dominator as usize].expect("a dominator precedes what it dominates");
            if let Some(chain) = self.chain(node) {
                ends[node as usize] = Some(home);
                function.chain_order.push(chain);
            } else if node < self.first_chain {
                homes.push((home, Cont::from_u32(node)));
                function.cont_order.push(Cont::from_u32(node));
            }
        }
        homes.sort_by_key(|&(home, _)| home);
        for in_body in homes.chunk_by(|a, b| a.0.0 == b.0.0) {
            insert_groups(function, in_body);
        }
    }
}

/// Weaves `LetCont`s into the primitives of one body. `homes` is in order of place.
fn insert_groups(function: &mut Function, homes: &[((Cont, u32), Cont)]) {
    let ((owner, _), _) = homes[0];
    let prims = std::mem::take(&mut function[owner].bindings);
    let (mut woven, mut done) = (Bindings::with_capacity(prims.len() + 1), 0);
    for members in homes.chunk_by(|a, b| a.0 == b.0) {
        let ((_, place), _) = members[0];
        woven.extend_from_slice(&prims[std::mem::replace(&mut done, place as usize)..done]);
        woven
            .push(Binding::LetCont(EntityList::from_iter(members.iter().map(|&(_, cont)| cont), &mut function.groups)));
    }
    woven.extend_from_slice(&prims[done..]);
    function[owner].bindings = woven;
}
