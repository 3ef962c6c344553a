//! Applies the changes that the reducer has so far only recorded to the function.

use jarpress_ir::{Cont, Tail};

use crate::graph::Graph;

impl Graph<'_> {
    /// Leaves the function in normal form. Returns whether that has exposed redexes which the counts did not show.
    pub(crate) fn commit(mut self) -> bool {
        let live: Vec<Cont> = self.function.conts().iter().copied().filter(|&cont| self[cont].is_live).collect();
        for &cont in &live {
            self.retarget(self[cont].last_piece);
            self.join_pieces(cont);
        }
        self.function.normalize();
        let had_dead_cycle = self.function.conts().len() < live.len();
        had_dead_cycle || self.has_monitors && !self.function.has_monitors()
    }

    fn retarget(&mut self, piece: Cont) {
        let mut tail = std::mem::replace(&mut self.function[piece].tail, Tail::Unreachable);
        let mut edges = self[piece].outgoing.clone();
        for (target, edge) in tail.targets_mut().zip(edges.clone()) {
            *target = self.target(edge);
        }
        if let Tail::Switch(switch) = &mut tail {
            switch.cases.retain(|_| edges.next().is_some_and(|edge| self.edges[edge].is_live));
        }
        self.function[piece].tail = tail;
    }

    fn join_pieces(&mut self, cont: Cont) {
        let mut piece = cont;
        while let Some(next) = self[piece].next_piece {
            piece = next;
            let bindings = std::mem::take(&mut self.function[piece].bindings);
            self.function[cont].bindings.extend(bindings);
            self.function[cont].tail = std::mem::replace(&mut self.function[piece].tail, Tail::Unreachable);
            self.function[cont].tail_position = self.function[piece].tail_position;
        }
    }
}
