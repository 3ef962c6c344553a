//! What each rule does. Every change keeps the counts true, and queues what it may have turned into a redex.

use std::mem::take;

use jarpress_ir::{Chain, Cont, Def, Tail, Value, Values};

use crate::graph::{Edge, Graph, Source};
use crate::rules::Redex;
use crate::worklist::{EdgeId, Task};

impl Graph<'_> {
    pub(crate) fn rewrite(&mut self, redex: Redex) {
        match redex {
            Redex::DeadValue(value) => self.delete_prim(value),
            Redex::Constant(value, result) => {
                let literal = self.function.literal(result);
                self.track_new_values();
                self.delete_prim(value);
                self.substitute(value, literal);
            }
            Redex::IdleHandlers(value) => {
                let chain = self.function.as_prim_mut(value).and_then(|prim| prim.handlers.take());
                self.release_chain(chain);
            }
            Redex::Beta(cont, edge) => self.beta_reduce(cont, edge),
            Redex::Eta(cont, edge) => self.eta_reduce(cont, edge),
            Redex::DeadParameters(cont) => self.drop_dead_parameters(cont),
            Redex::DecidedTest(piece, edge) => self.turn_into_jump(piece, edge),
            Redex::AgreeingArm(piece, edge) => {
                self.delete_edge(edge);
                self[piece].live_outgoing -= 1;
                if self[piece].live_outgoing == 1 {
                    self.turn_into_jump(piece, self[piece].outgoing.end - 1);
                }
            }
            Redex::ShadowedHandlers(chain) => {
                let rest = self.function[chain].next.take();
                self.release_chain(rest);
            }
        }
        while let Some(cont) = self.doomed.pop() {
            self.delete_cont(cont);
        }
    }

    fn beta_reduce(&mut self, cont: Cont, edge: EdgeId) {
        let phis: Values = self.function[cont].phis().into();
        let kept = self.function[cont].params.len() - phis.len();
        self.function[cont].params.truncate(kept);
        let args = take(self.arguments_mut(edge));
        if let Source::Jump(piece) = self.edges[edge].source {
            let caller = self.owner(piece);
            self.edges[edge].is_live = false;
            self[piece].live_outgoing = 0;
            self[piece].next_piece = Some(cont);
            self[caller].last_piece = self[cont].last_piece;
            self[caller].prims += self[cont].prims;
            self[cont].is_live = false;
            self[cont].parent.set(caller);
            self.body_changed(caller);
        }
        for (phi, arg) in phis.into_iter().zip(args) {
            // In a dead cycle that is not yet found, the argument can be the parameter itself.
            if self[phi].uses > 0 && self.resolve(arg) != phi {
                self.substitute(phi, arg);
            }
            self.release(arg);
        }
    }

    fn eta_reduce(&mut self, cont: Cont, edge: EdgeId) {
        let target = self.target(edge);
        // The dead edges stay in the list: clearing them out at each link of a long run would be quadratic.
        let own = self[cont].incoming;
        if self.edges[edge].is_back {
            // The target dominates `cont`, and so everything that leads there.
            let mut edges = own;
            while let Some(edge) = self.incoming.pop(&mut edges) {
                self.edges[edge].is_back = true;
            }
            self[cont].counts.entries = 0;
        }
        let moved = take(&mut self[cont].counts);
        let counts = &mut self[target].counts;
        counts.all += moved.all;
        counts.entries += moved.entries;
        counts.arms += moved.arms;
        self[cont].is_live = false;
        self[cont].parent.set(target);
        self.delete_tail(self[cont].last_piece);

        let mut joined = self[target].incoming;
        let is_exit = target == self.function.return_cont() || self.exit(target).is_some();
        // Two edges that agree only now come one from each list, so it is enough to look at either list.
        let concerned = if is_exit { own } else { own.shorter(joined) };
        self.incoming.append(&mut joined, own);
        self[target].incoming = joined;
        self.targets_changed(concerned);
    }

    fn drop_dead_parameters(&mut self, cont: Cont) {
        let is_dead: Vec<bool> = self.function[cont].phis().iter().map(|&phi| self[phi].uses == 0).collect();
        let params = &mut self.function[cont].params;
        let phis: Values = params.drain(params.len() - is_dead.len()..).collect();
        params.extend(phis.into_iter().zip(&is_dead).filter(|&(_, &is_dead)| !is_dead).map(|(phi, _)| phi));

        let incoming = self.live_incoming(cont);
        let mut edges = incoming;
        while let Some(edge) = self.incoming.pop(&mut edges) {
            for (arg, &is_dead) in take(self.arguments_mut(edge)).into_iter().zip(&is_dead) {
                if is_dead {
                    self.release(arg);
                } else {
                    self.arguments_mut(edge).push(arg);
                }
            }
        }
        self.targets_changed(incoming);
        self.worklist.push(Task::Cont(cont));
    }

    fn turn_into_jump(&mut self, piece: Cont, edge: EdgeId) {
        let target = self.target(edge);
        let test = std::mem::replace(&mut self.function[piece].tail, Tail::jump(target, &[]));
        test.operands().iter().for_each(|&operand| self.release(operand));
        let all = std::mem::replace(&mut self[piece].outgoing, edge..edge + 1);
        all.filter(|&other| other != edge).for_each(|other| self.delete_edge(other));
        self[piece].live_outgoing = 1;
        self.edges[edge].source = Source::Jump(piece);
        self[target].counts.arms -= 1;
        self.worklist.push(Task::Cont(target));
        self.body_changed(self.owner(piece));
    }

    fn substitute(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        self.function.replace(old, new);
        let (moved, mut joined) = (take(&mut self[old].users), self[new].users);
        self[new].uses += take(&mut self[old].uses);
        if matches!(self.function[new].def, Def::Literal(_)) {
            return self.operands_changed(moved);
        }
        // Two operands that are equal only now come one from each list, so it is enough to look at either list.
        self.operands_changed(moved.shorter(joined));
        self.users.append(&mut joined, moved);
        self[new].users = joined;
    }

    fn arguments_mut(&mut self, edge: EdgeId) -> &mut Values {
        let edge = match self.edges[edge].source {
            Source::Jump(piece) | Source::Arm(piece) => jarpress_ir::Edge::Jump(piece),
            Source::Catch(chain) => jarpress_ir::Edge::Catch(chain),
        };
        &mut self.function.edge_jump_mut(edge).expect("no arm leads to a continuation with parameters").args
    }

    /// Takes away one use of a value.
    fn release(&mut self, value: Value) {
        let value = self.resolve(value);
        self[value].uses -= 1;
        match (&self.function[value].def, self[value].uses) {
            (Def::Prim(_), 0) => self.worklist.push(Task::Prim(value)),
            (&Def::Param(cont), 0 | 1) => self.worklist.push(Task::Cont(cont)),
            _ => {}
        }
    }

    /// Takes away one use of a chain.
    fn release_chain(&mut self, mut next: Option<Chain>) {
        while let Some(chain) = next {
            self[chain].uses -= 1;
            if self[chain].uses > 0 {
                return;
            }
            self.function[chain].jump.args.clone().into_iter().for_each(|arg| self.release(arg));
            self.delete_edge(self[chain].edge);
            next = self.function[chain].next.expand();
        }
    }

    fn delete_prim(&mut self, value: Value) {
        let Some(piece) = self[value].piece.take() else { return };
        if let Def::Prim(prim) = std::mem::replace(&mut self.function[value].def, Def::Removed) {
            prim.args.into_iter().for_each(|arg| self.release(arg));
            self.release_chain(prim.handlers.expand());
        }
        let cont = self.owner(piece);
        self[cont].prims -= 1;
        if self[cont].prims == 0 {
            self.body_changed(cont);
        }
    }

    fn delete_tail(&mut self, piece: Cont) {
        let tail = std::mem::replace(&mut self.function[piece].tail, Tail::Unreachable);
        tail.operands().iter().for_each(|&operand| self.release(operand));
        self.release_chain(tail.handlers());
        self[piece].outgoing.clone().for_each(|edge| self.delete_edge(edge));
        self[piece].live_outgoing = 0;
    }

    fn delete_edge(&mut self, edge: EdgeId) {
        let Edge { source, is_back, is_live: true, .. } = self.edges[edge] else { return };
        self.edges[edge].is_live = false;
        let target = self.target(edge);
        let counts = &mut self[target].counts;
        counts.all -= 1;
        counts.entries -= u32::from(!is_back);
        counts.arms -= u32::from(matches!(source, Source::Arm(_)));
        if counts.entries == 0 && take(&mut self[target].is_live) {
            self.doomed.push(target);
        }
        self.worklist.push(Task::Cont(target));
    }

    fn delete_cont(&mut self, cont: Cont) {
        let mut next = Some(cont);
        while let Some(piece) = next {
            let prims: Vec<Value> = self.function[piece].prims().collect();
            prims.into_iter().for_each(|value| self.delete_prim(value));
            next = self[piece].next_piece;
        }
        self.delete_tail(self[cont].last_piece);
    }
}
