//! Takes tasks from the worklist until nothing is left to reduce.

use crate::graph::{Graph, Source, User};
use crate::lists::List;
use crate::rules::Redex;
use crate::worklist::{EdgeId, Task, Worklist};
use jarpress_ir::{Cont, Tail};
use jarpress_pass::Context;

impl Graph<'_> {
    /// Rewrites until no redex or no fuel is left. Returns whether anything changed.
    pub(crate) fn rewrite_all(&mut self, context: &Context<'_>, after_step: impl Fn(&Self, Redex)) -> bool {
        let mut worklist = Worklist::default();
        self.all_tasks().filter(|&task| self.redex(task).is_some()).for_each(|task| worklist.push(task));
        self.worklist = worklist;

        let mut changed = false;
        while let Some(task) = self.worklist.pop() {
            self.tidy(task);
            let Some(redex) = self.redex(task) else { continue };
            if !context.consume_fuel() {
                break;
            }
            changed = true;
            self.rewrite(redex);
            after_step(self, redex);
        }
        changed
    }

    pub(crate) fn unqueued_redex(&self) -> Option<Redex> {
        self.all_tasks().filter(|&task| !self.worklist.contains(task)).find_map(|task| self.redex(task))
    }

    fn all_tasks(&self) -> impl Iterator<Item = Task> {
        let bodies = self.function.conts().iter().flat_map(|&cont| {
            [Task::Cont(cont), Task::Test(cont)].into_iter().chain(self.function[cont].prims().map(Task::Prim))
        });
        let chains = self.function.chains().iter().map(|&chain| Task::Chain(chain));
        bodies.chain((0..self.edges.len()).map(Task::Arm)).chain(chains)
    }

    /// Clears away the stale entries that the rules would otherwise step over each time they look at a node.
    fn tidy(&mut self, task: Task) {
        match task {
            Task::Prim(value) => {
                for index in 0..self.function.as_prim(value).map_or(0, |prim| prim.args.len()) {
                    self.resolve(self.function.as_prim(value).expect("it has operands").args[index]);
                }
            }
            Task::Cont(cont) => {
                if self[cont].counts.all == 1 {
                    self.live_incoming(cont);
                }
                if self[cont].prims == 0 {
                    self.resolve_tail(self[cont].last_piece);
                }
            }
            Task::Test(piece) => self.resolve_tail(piece),
            Task::Arm(_) | Task::Chain(_) => {}
        }
    }

    fn resolve_tail(&mut self, piece: Cont) {
        for index in 0..self.function[piece].tail.operands().len() {
            self.resolve(self.function[piece].tail.operands()[index]);
        }
    }

    /// An operand of each of `users` is now another value.
    pub(crate) fn operands_changed(&mut self, mut users: List) {
        while let Some(user) = self.users.pop(&mut users) {
            match user {
                User::Prim(value) => self.worklist.push(Task::Prim(value)),
                User::Tail(piece) if matches!(self.function[piece].tail, Tail::InvokeContinuation(_)) => {
                    self.body_changed(self.owner(piece));
                }
                User::Tail(piece) => self.worklist.push(Task::Test(piece)),
            }
        }
    }

    /// `cont` has lost its last primitive, or has another tail.
    pub(crate) fn body_changed(&mut self, cont: Cont) {
        self.worklist.push(Task::Cont(cont));
        if self[cont].counts.arms > 0 && self.exit(cont).is_some() {
            let mut edges = self.live_incoming(cont);
            while let Some(edge) = self.incoming.pop(&mut edges) {
                self.arm_changed(edge);
            }
        }
    }

    /// Each of `edges` leads to another continuation, or to the same one as other edges do.
    pub(crate) fn targets_changed(&mut self, mut edges: List) {
        let mut jumping: Vec<Cont> = Vec::new();
        while let Some(edge) = self.incoming.pop(&mut edges) {
            match self.edges[edge].source {
                Source::Jump(piece) => jumping.push(self.owner(piece)),
                Source::Arm(_) | Source::Catch(_) => self.arm_changed(edge),
            }
        }
        jumping.into_iter().for_each(|cont| self.body_changed(cont));
    }

    /// An arm is compared with the last one of its test, so a change of that one concerns them all.
    fn arm_changed(&mut self, edge: EdgeId) {
        let Source::Arm(piece) = self.edges[edge].source else { return };
        let all = self[piece].outgoing.clone();
        let concerned = if edge + 1 == all.end { all } else { edge..edge + 1 };
        concerned.for_each(|edge| self.worklist.push(Task::Arm(edge)));
    }
}
