//! Which variables are live into each block, and which must not share a slot.

use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Chain, Function, Op};

use super::blocks::{BlockId, Body, Exit, Source, Step, Var};
use crate::bits::{BitRows, Bits};

pub(super) struct Liveness {
    live_in: BitRows,
}

impl Liveness {
    pub(super) fn compute(function: &Function, body: &Body) -> Self {
        let mut liveness = Self { live_in: BitRows::new(body.blocks.len(), body.vars.len()) };
        if body.blocks.len() == 1 {
            return liveness;
        }
        liveness.keep_uninitialized_this(function, body);
        let is_acyclic = function.chains().is_empty()
            && body.blocks.iter().all(|(id, block)| block.exit.targets().iter().all(|&target| target > id));
        let mut live = liveness.live_in.scratch();
        loop {
            let mut changed = false;
            for id in body.blocks.keys().rev() {
                liveness.walk(function, body, (id, 0), &mut live, |_, _, _| {});
                changed |= liveness.live_in.row_mut(id.index()).union(&live);
            }
            if !changed || is_acyclic {
                return liveness;
            }
        }
    }

    pub(super) fn live_in(&self, block: BlockId) -> impl Iterator<Item = Var> {
        self.live_in.row(block.index()).ones().map(Var::new)
    }

    /// The variables that are live before the step of a block with this index.
    pub(super) fn live_before(&self, function: &Function, body: &Body, block: BlockId, step: usize) -> Vec<Var> {
        let mut live = self.live_in.scratch();
        self.walk(function, body, (block, step), &mut live, |_, _, _| {});
        live.ones().map(Var::new).collect()
    }

    /// The pairs of variables of which one is assigned while the other is live with another value, both ways round.
    pub(super) fn interference(&self, function: &Function, body: &Body) -> Vec<(u32, Var)> {
        let mut pairs: Vec<(u32, Var)> = Vec::new();
        let mut live = self.live_in.scratch();
        for id in body.blocks.keys() {
            self.walk(function, body, (id, 0), &mut live, |assigned, same, live| {
                for other in live.ones().map(Var::new).filter(|&other| other != assigned && Some(other) != same) {
                    pairs.extend([(assigned.as_u32(), other), (other.as_u32(), assigned)]);
                }
            });
        }
        pairs
    }

    /// Until a constructor has called another, every frame must show `this`, even on a path that only throws.
    fn keep_uninitialized_this(&mut self, function: &Function, body: &Body) {
        let Some(&this) = function.params().first().filter(|&&this| function[this].ty.is_uninit()) else { return };
        let mut pending = vec![function.entry()];
        while let Some(cont) = pending.pop() {
            let row = self.live_in.row_mut(body.block_of[cont].index());
            if cont == function.return_cont() || row.has(0) {
                continue;
            }
            row.set(0);
            let handlers = |chain: Option<Chain>| function.handlers(chain).map(|(_, handler)| handler.jump.target);
            let stays_uninitialized = function.prims_of(cont).all(|(_, prim)| {
                pending.extend(handlers(prim.handlers.expand()));
                !matches!(prim.op, Op::Construct(_)) || prim.args[0] != this
            });
            if stays_uninitialized {
                pending.extend(function[cont].tail.targets().chain(handlers(function[cont].tail.handlers())));
            }
        }
    }

    /// Walks a block backwards up to its step `first`, leaving what is live there in `live`. `assign` sees each assigned
    /// variable, the one that it is a copy of, and what is live afterwards.
    fn walk(
        &self,
        function: &Function,
        body: &Body,
        (id, first): (BlockId, usize),
        live: &mut [u64],
        mut assign: impl FnMut(Var, Option<Var>, &[u64]),
    ) {
        let block = &body.blocks[id];
        live.fill(0);
        for target in block.exit.targets() {
            live.union(self.live_in.row(target.index()));
        }
        // A parameter has its own type in the frames, so it shares no slot with an argument that is still live.
        simultaneous(&block.exit_moves, live, |var, _, live| assign(var, None, live));
        if let Exit::Throw(chain) = block.exit {
            self.throw_to(function, body, chain, live);
        }
        for step in block.steps[first..].iter().rev() {
            match *step {
                Step::Load(Source::Var(var)) => live.set(var.index()),
                Step::Store(var) => {
                    assign(var, None, live);
                    live.unset(var.index());
                }
                Step::Initialized(raw, object) => {
                    assign(object, Some(raw), live);
                    live.unset(object.index());
                    live.set(raw.index());
                }
                Step::Moves(ref moves) => simultaneous(moves, live, &mut assign),
                Step::Apply(value) if !function.chains().is_empty() => {
                    self.throw_to(
                        function,
                        body,
                        function.as_prim(value).and_then(|prim| prim.handlers.expand()),
                        live,
                    );
                }
                Step::Apply(_) | Step::Load(Source::Literal(_)) | Step::Stack(_) | Step::Cast(_) => {}
            }
        }
    }

    fn throw_to(&self, function: &Function, body: &Body, chain: Option<Chain>, live: &mut [u64]) {
        for (_, handler) in function.handlers(chain) {
            live.union(self.live_in.row(body.block_of[handler.jump.target].index()));
            // An argument lives as long as its cell, so that frames show its type for a slot that they share.
            handler.jump.args.iter().filter_map(|&arg| body.var_of[arg].expand()).for_each(|var| live.set(var.index()));
        }
    }
}

fn simultaneous(moves: &[(Var, Source)], live: &mut [u64], mut assign: impl FnMut(Var, Option<Var>, &[u64])) {
    moves.iter().for_each(|&(target, _)| live.set(target.index()));
    moves.iter().for_each(|&(target, source)| assign(target, source.var(), live));
    moves.iter().for_each(|&(target, _)| live.unset(target.index()));
    moves.iter().filter_map(|&(_, source)| source.var()).for_each(|var| live.set(var.index()));
}
