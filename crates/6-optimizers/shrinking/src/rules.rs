//! When each rule applies. Nothing here changes anything.

use jarpress_ir::{Chain, Cont, ContKind, Jump, Literal, Tail, Value, fold, fold_condition};
use jarpress_names::Type;
use smallvec::SmallVec;

use crate::graph::{Edge, Graph, Source};
use crate::worklist::{EdgeId, Task};

/// A rule, and a place where it applies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Redex {
    DeadValue(Value),
    Constant(Value, Literal),
    IdleHandlers(Value),
    /// This edge is the only one into the continuation.
    Beta(Cont, EdgeId),
    /// The continuation only passes its parameters along this edge.
    Eta(Cont, EdgeId),
    DeadParameters(Cont),
    /// The test that ends this piece always takes this edge.
    DecidedTest(Cont, EdgeId),
    AgreeingArm(Cont, EdgeId),
    ShadowedHandlers(Chain),
}

impl Graph<'_> {
    pub(crate) fn redex(&self, task: Task) -> Option<Redex> {
        match task {
            Task::Prim(value) => self.prim_redex(value),
            Task::Cont(cont) if self[cont].is_live && cont != self.function.entry() => {
                self.beta(cont).or_else(|| self.eta(cont)).or_else(|| self.dead_parameters(cont))
            }
            Task::Cont(_) => None,
            Task::Test(piece) => self.decided_test(piece),
            Task::Arm(edge) => self.agreeing_arm(edge),
            Task::Chain(chain) => self.shadowed_handlers(chain),
        }
    }

    fn prim_redex(&self, value: Value) -> Option<Redex> {
        let prim = self.function.as_prim(value)?;
        if self[value].uses == 0 && !self.function.effects(prim).is_observable() {
            return Some(Redex::DeadValue(value));
        }
        if matches!(prim.args.len(), 1 | 2) && self.function.as_literal(prim.args[0]).is_some() {
            let literals: Option<SmallVec<[Literal; 2]>> =
                prim.args.iter().map(|&arg| self.function.as_literal(arg)).collect();
            if let Some(result) = literals.and_then(|literals| fold(prim.op, &literals)) {
                return Some(Redex::Constant(value, result));
            }
        }
        let is_idle = prim.handlers.is_some() && !self.has_monitors && !self.function.effects(prim).may_throw();
        is_idle.then_some(Redex::IdleHandlers(value))
    }

    fn beta(&self, cont: Cont) -> Option<Redex> {
        if self[cont].counts.all != 1 {
            return None;
        }
        let mut incoming = self[cont].incoming;
        let edge = std::iter::from_fn(|| self.incoming.pop(&mut incoming)).find(|&edge| self.edges[edge].is_live)?;
        let applies = match self.edges[edge].source {
            Source::Jump(piece) => self.owner(piece) != cont,
            // A handler stays where it is, but takes the arguments in the place of its parameters.
            Source::Catch(_) => !self.function[cont].phis().is_empty(),
            Source::Arm(_) => false,
        };
        applies.then_some(Redex::Beta(cont, edge))
    }

    fn eta(&self, cont: Cont) -> Option<Redex> {
        let (edge, jump) = self.bare_jump(cont)?;
        let (target, params) = (self.target(edge), &self.function[cont].params);
        // The target may be a loop that `cont` encloses, and use the parameters directly.
        let only_passes =
            |(&param, &arg): (&Value, &Value)| self[param].uses == 1 && self.function.resolve(arg) == param;
        let applies = self.function[cont].kind == ContKind::Join
            && target != cont
            // An arm cannot return, and while it keeps `cont` alive the jumps may as well share it.
            && (target != self.function.return_cont() || self[cont].counts.arms == 0)
            && params.len() == jump.args.len()
            && params.iter().zip(&jump.args).all(only_passes);
        applies.then_some(Redex::Eta(cont, edge))
    }

    fn dead_parameters(&self, cont: Cont) -> Option<Redex> {
        self.function[cont].phis().iter().any(|&phi| self[phi].uses == 0).then_some(Redex::DeadParameters(cont))
    }

    fn decided_test(&self, piece: Cont) -> Option<Redex> {
        if self[piece].live_outgoing < 2 {
            return None;
        }
        let (function, edges) = (&*self.function, &self[piece].outgoing);
        let index = match &function[piece].tail {
            Tail::Branch(branch) => {
                let [left, right] = branch.operands.map(|operand| function.resolve(operand));
                let holds = if left == right {
                    branch.condition.holds(std::cmp::Ordering::Equal)
                } else {
                    fold_condition(branch.condition, function.as_literal(left)?, function.as_literal(right)?)
                };
                usize::from(!holds)
            }
            Tail::Switch(switch) => {
                let Literal::Int(key) = function.as_literal(switch.key)? else { return None };
                let case = switch.cases.binary_search_by_key(&key, |&(case, _)| case).ok();
                case.filter(|case| self.edges[edges.start + case].is_live).unwrap_or(switch.cases.len())
            }
            Tail::InvokeContinuation(_) | Tail::Throw { .. } | Tail::Unreachable => return None,
        };
        Some(Redex::DecidedTest(piece, edges.start + index))
    }

    fn agreeing_arm(&self, edge: EdgeId) -> Option<Redex> {
        let Edge { source: Source::Arm(piece), is_live: true, .. } = self.edges[edge] else { return None };
        let last = self[piece].outgoing.end - 1;
        if self[piece].live_outgoing == 1 {
            return Some(Redex::DecidedTest(piece, last));
        }
        let (own, other) = (self.target(edge), self.target(last));
        (edge != last && (own == other || self.have_same_exit(own, other))).then_some(Redex::AgreeingArm(piece, edge))
    }

    fn have_same_exit(&self, a: Cont, b: Cont) -> bool {
        self.exit(a).is_some_and(|(a_target, a_args)| {
            let resolve = |&arg: &Value| self.function.resolve(arg);
            self.exit(b).is_some_and(|(b_target, b_args)| {
                a_target == b_target && a_args.iter().map(resolve).eq(b_args.iter().map(resolve))
            })
        })
    }

    fn shadowed_handlers(&self, chain: Chain) -> Option<Redex> {
        let handler = &self.function[chain];
        let takes_all = handler.catch.is_none_or(|catch| catch == Type::THROWABLE && !self.has_monitors);
        (takes_all && handler.next.is_some() && self[chain].uses > 0).then_some(Redex::ShadowedHandlers(chain))
    }

    /// The target and the arguments of an arm that does nothing but jump, and that eta cannot remove.
    pub(crate) fn exit(&self, arm: Cont) -> Option<(Cont, &[Value])> {
        let (edge, jump) = self.bare_jump(arm)?;
        let target = self.target(edge);
        (!jump.args.is_empty() || target == self.function.return_cont()).then_some((target, &jump.args))
    }

    /// The jump that is all of a body.
    fn bare_jump(&self, cont: Cont) -> Option<(EdgeId, &Jump)> {
        let piece = self[cont].last_piece;
        match &self.function[piece].tail {
            Tail::InvokeContinuation(jump) if self[cont].is_live && self[cont].prims == 0 => {
                Some((self[piece].outgoing.start, jump))
            }
            _ => None,
        }
    }
}
