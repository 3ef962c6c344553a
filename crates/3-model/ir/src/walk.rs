//! Ways to visit a function. None of them recurses.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use crate::graph::Groups;
use crate::{Binding, Chain, Cont, Function, Handler, Jump, Op, Prim, Tail, Value};

/// One way into a continuation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Edge {
    /// The jump that ends this continuation.
    Jump(Cont),
    /// One arm of the branch, or one case of the switch, that ends this continuation.
    Arm(Cont),
    /// The handler at the head of this chain.
    Catch(Chain),
}

/// The edges into each continuation, the return continuation included.
#[derive(Clone, Debug)]
pub struct Incoming(Groups<Edge>);

impl Incoming {
    /// The edges into `cont`: those of tails in reverse postorder, then those of chains.
    pub fn to(&self, cont: Cont) -> &[Edge] {
        self.0.get(cont.as_u32())
    }
}

impl Function {
    /// The primitives that one body binds, in order.
    pub fn prims_of(&self, cont: Cont) -> impl DoubleEndedIterator<Item = (Value, &Prim)> {
        self[cont].prims().filter_map(|value| Some((value, self.as_prim(value)?)))
    }

    /// Every primitive. Each comes after those that compute its operands.
    pub fn prims(&self) -> impl DoubleEndedIterator<Item = (Value, &Prim)> {
        self.conts().iter().flat_map(|&cont| self.prims_of(cont))
    }

    /// Whether the function takes a lock. HotSpot compiles such a function only if its catch-all handlers cover
    /// everything under the lock, so a pass must leave them even where it knows that nothing is thrown.
    pub fn has_monitors(&self) -> bool {
        self.prims().any(|(_, prim)| prim.op == Op::MonitorEnter)
    }

    /// The handlers of a chain, in the order in which they are asked, each with the chain that it heads.
    pub fn handlers(&self, chain: Option<Chain>) -> impl Iterator<Item = (Chain, &Handler)> {
        std::iter::successors(chain, |&chain| self[chain].next.expand()).map(|chain| (chain, &self[chain]))
    }

    /// The chains that one body names, in order and with repeats.
    pub fn chains_named_by(&self, cont: Cont) -> impl Iterator<Item = Chain> {
        self.prims_of(cont).filter_map(|(_, prim)| prim.handlers.expand()).chain(self[cont].tail.handlers())
    }

    /// The edges into each continuation.
    pub fn incoming(&self) -> Incoming {
        let mut edges: Vec<(u32, Edge)> = Vec::with_capacity(2 * self.conts().len());
        for &cont in self.conts() {
            let is_jump = matches!(self[cont].tail, Tail::InvokeContinuation(_));
            let edge = if is_jump { Edge::Jump(cont) } else { Edge::Arm(cont) };
            edges.extend(self[cont].tail.targets().map(|target| (target.as_u32(), edge)));
        }
        edges.extend(self.chains().iter().map(|&chain| (self[chain].jump.target.as_u32(), Edge::Catch(chain))));
        Incoming(Groups::new(self.cont_count(), edges.iter().copied()))
    }

    /// The jump that an edge is; `None` for an arm, which passes nothing.
    pub fn edge_jump(&self, edge: Edge) -> Option<&Jump> {
        match edge {
            Edge::Jump(from) | Edge::Arm(from) => match &self[from].tail {
                Tail::InvokeContinuation(jump) => Some(jump),
                _ => None,
            },
            Edge::Catch(chain) => Some(&self[chain].jump),
        }
    }

    /// The jump that an edge is; `None` for an arm, which passes nothing.
    pub fn edge_jump_mut(&mut self, edge: Edge) -> Option<&mut Jump> {
        match edge {
            Edge::Jump(from) | Edge::Arm(from) => match &mut self[from].tail {
                Tail::InvokeContinuation(jump) => Some(jump),
                _ => None,
            },
            Edge::Catch(chain) => Some(&mut self[chain].jump),
        }
    }

    /// Every jump and every handler's jump, returns included.
    pub fn jumps(&self) -> impl Iterator<Item = &Jump> {
        let tails = self.conts().iter().filter_map(|&cont| self.edge_jump(Edge::Jump(cont)));
        tails.chain(self.chains().iter().map(|&chain| &self[chain].jump))
    }

    /// How often each value is an operand or an argument. A shared chain counts once.
    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::new();
        counts.resize(self.value_count());
        let mut count = |values: &[Value]| values.iter().for_each(|&value| counts[value] += 1);
        for &cont in self.conts() {
            self.prims_of(cont).for_each(|(_, prim)| count(&prim.args));
            count(self[cont].tail.operands());
        }
        self.chains().iter().for_each(|&chain| count(&self[chain].jump.args));
        counts
    }
}

/// A step of a [`ScopeWalk`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ScopeEvent {
    /// A continuation's body begins. All code between the enclosing `Enter` events and this one has run by then.
    Enter(Cont),
    /// A `LetPrim` of the innermost open continuation.
    Prim(Value),
    /// The continuation's tail is next, and its scope closes. What its body declares has been visited.
    Leave(Cont),
}

/// A walk of the lexical tree. It does not borrow the function, so a pass can edit nodes on the way, as long as it
/// leaves the lists of bindings in place.
#[derive(Clone, Debug)]
pub struct ScopeWalk {
    /// Continuations with the index of their next binding; `None` before they are entered.
    stack: SmallVec<[(Cont, Option<usize>); 16]>,
}

impl ScopeWalk {
    /// Starts at the entry.
    pub fn new() -> Self {
        Self { stack: smallvec![(Cont::new(0), None)] }
    }

    /// The next event; `None` after the entry is left.
    pub fn next(&mut self, function: &Function) -> Option<ScopeEvent> {
        loop {
            let &mut (cont, ref mut progress) = self.stack.last_mut()?;
            let Some(index) = progress.replace(progress.map_or(0, |index| index + 1)) else {
                return Some(ScopeEvent::Enter(cont));
            };
            match function[cont].bindings.get(index) {
                Some(&Binding::LetPrim(value)) => return Some(ScopeEvent::Prim(value)),
                Some(&Binding::LetCont(group)) => {
                    self.stack.extend(function.group(group).iter().rev().map(|&member| (member, None)));
                }
                None => {
                    self.stack.pop();
                    return Some(ScopeEvent::Leave(cont));
                }
            }
        }
    }
}

impl Default for ScopeWalk {
    fn default() -> Self {
        Self::new()
    }
}
