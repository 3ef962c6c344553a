//! The queue of nodes to look at again.

use std::collections::VecDeque;

use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Chain, Cont, Value};

/// A node that may be a redex.
#[derive(Clone, Copy)]
pub(crate) enum Task {
    Prim(Value),
    Cont(Cont),
    /// The branch or the switch that ends this piece.
    Test(Cont),
    Arm(EdgeId),
    Chain(Chain),
}

impl Task {
    fn key(self) -> usize {
        match self {
            Self::Prim(value) => 5 * value.index(),
            Self::Cont(cont) => 5 * cont.index() + 1,
            Self::Test(piece) => 5 * piece.index() + 2,
            Self::Arm(edge) => 5 * edge + 3,
            Self::Chain(chain) => 5 * chain.index() + 4,
        }
    }
}

/// First in, first out, and without repeats.
#[derive(Default)]
pub(crate) struct Worklist {
    tasks: VecDeque<Task>,
    is_queued: Vec<bool>,
}

impl Worklist {
    pub(crate) fn push(&mut self, task: Task) {
        if self.is_queued.len() <= task.key() {
            self.is_queued.resize(2 * task.key() + 64, false);
        }
        if !std::mem::replace(&mut self.is_queued[task.key()], true) {
            self.tasks.push_back(task);
        }
    }

    pub(crate) fn pop(&mut self) -> Option<Task> {
        self.tasks.pop_front().inspect(|task| self.is_queued[task.key()] = false)
    }

    pub(crate) fn contains(&self, task: Task) -> bool {
        self.is_queued.get(task.key()) == Some(&true)
    }
}

/// An index into [`Graph::edges`].
pub(crate) type EdgeId = usize;
