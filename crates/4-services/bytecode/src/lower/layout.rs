//! The order of the blocks.
//!
//! Reverse postorder with the source's first arm first is close to the source's own order, which keeps try ranges and
//! scopes together. On top of it, jumps skip empty blocks, a `goto` to a short return becomes that return, and a
//! block moves up behind the last jump to it.

use std::ops::Range;

use jarpress_classfile::{Instruction, Label};
use jarpress_ir::Function;
use jarpress_ir::entity::{EntityRef, SecondaryMap};

use super::blocks::{Block, BlockId, Body, Exit, Moves, Source, Step};

pub(super) struct Layout {
    /// The blocks that are written. Each comes after all that dominate it.
    pub(super) order: Vec<BlockId>,
}

impl Layout {
    pub(super) fn compute(function: &Function, body: &mut Body) -> Self {
        let entry = BlockId::new(0);
        if body.blocks.len() == 1 {
            return Self { order: vec![entry] };
        }
        skip_empty_blocks(body);
        let mut pending = forward_edge_counts(function, body);
        copy_short_returns(body, &mut pending);

        let mut order = Vec::with_capacity(body.blocks.len());
        for start in body.blocks.keys() {
            let mut next = Some(start);
            while let Some(id) = next.take().filter(|&id| pending[id].take().is_some()) {
                order.push(id);
                let exit = &body.blocks[id].exit;
                for &target in exit.targets().iter().filter(|&&target| target > id) {
                    pending[target] = pending[target].map(|count| count - 1);
                }
                if let Exit::Goto(_) | Exit::Branch(..) = exit {
                    next = exit.targets().iter().copied().find(|&target| pending[target] == Some(0));
                }
            }
        }
        Self { order }
    }

    /// Gives each branch that may not reach its target in 16 bits two `goto`s right behind it to branch to, and
    /// returns whether there was any.
    pub(super) fn shorten_far_branches(
        &mut self,
        body: &mut Body,
        instructions: &[Instruction],
        ranges: &SecondaryMap<BlockId, Range<Label>>,
    ) -> bool {
        const REACH: usize = i16::MAX as usize;
        if instructions.iter().map(|instruction| instruction.max_len()).sum::<usize>() <= REACH {
            return false;
        }
        let mut offsets = vec![0];
        for instruction in instructions {
            offsets.push(offsets[offsets.len() - 1] + instruction.max_len());
        }
        let before = self.order.len();
        for id in std::mem::take(&mut self.order) {
            self.order.push(id);
            let Exit::Branch(test, condition, arms) = body.blocks[id].exit else { continue };
            let here = offsets[ranges[id].end as usize];
            if arms.iter().any(|&arm| here.abs_diff(offsets[ranges[arm].start as usize]) + 16 > REACH) {
                let far_first = if here == offsets[ranges[arms[0]].start as usize] { [1, 0] } else { [0, 1] };
                let near = arms.map(|arm| {
                    let (cont, exit, exit_position) = (body.blocks[arm].cont, Exit::Goto(arm), None.into());
                    let is_next = here == offsets[ranges[arm].start as usize];
                    let block = Block {
                        cont,
                        arriving: None,
                        steps: Vec::new(),
                        exit_moves: Moves::new(),
                        exit,
                        exit_position,
                    };
                    if is_next { arm } else { body.blocks.push(block) }
                });
                self.order
                    .extend(far_first.into_iter().filter(|&side| near[side] != arms[side]).map(|side| near[side]));
                body.blocks[id].exit = Exit::Branch(test, condition, near);
            }
        }
        self.order.len() > before
    }
}

fn skip_empty_blocks(body: &mut Body) {
    let mut ends: Vec<BlockId> = body.blocks.keys().collect();
    for (id, block) in body.blocks.iter().rev() {
        if let (Exit::Goto(target), true) = (&block.exit, block.steps.is_empty() && block.exit_moves.is_empty()) {
            ends[id.index()] = ends[target.index()];
        }
    }
    // A back edge's target was not resolved yet, and may itself be empty.
    for index in 0..ends.len() {
        ends[index] = ends[ends[index].index()];
    }
    for target in body.blocks.values_mut().flat_map(|block| block.exit.targets_mut()) {
        *target = ends[target.index()];
    }
}

/// For each block that is still reached, the number of jumps to it from earlier blocks.
fn forward_edge_counts(function: &Function, body: &Body) -> SecondaryMap<BlockId, Option<u32>> {
    let mut counts: SecondaryMap<BlockId, Option<u32>> = SecondaryMap::with_capacity(body.blocks.len());
    let mut pending = vec![BlockId::new(0)];
    pending.extend(function.chains().iter().map(|&chain| body.block_of[function[chain].jump.target]));
    pending.retain(|&root| counts[root].replace(0).is_none());
    while let Some(id) = pending.pop() {
        for &target in body.blocks[id].exit.targets() {
            pending.extend(counts[target].is_none().then_some(target));
            counts[target] = Some(counts[target].unwrap_or(0) + u32::from(target > id));
        }
    }
    counts
}

/// A `goto` takes three bytes. The last jump to a block is left alone, since the block can follow it.
fn copy_short_returns(body: &mut Body, counts: &mut SecondaryMap<BlockId, Option<u32>>) {
    let mut last_source: SecondaryMap<BlockId, BlockId> = SecondaryMap::new();
    for (id, block) in body.blocks.iter().filter(|&(id, _)| counts[id].is_some()) {
        block.exit.targets().iter().filter(|&&target| target > id).for_each(|&target| last_source[target] = id);
    }
    for id in body.blocks.keys() {
        let Exit::Goto(target) = body.blocks[id].exit else { continue };
        let Block { steps, exit: exit @ Exit::Return(_), .. } = &body.blocks[target] else { continue };
        let is_short = matches!(steps[..], [] | [Step::Load(Source::Var(_))]);
        if is_short && counts[id].is_some() && last_source[target] > id {
            counts[target] = counts[target].map(|count| count - 1);
            let (steps, exit) = (steps.clone(), exit.clone());
            let block = &mut body.blocks[id];
            let moves = std::mem::take(&mut block.exit_moves);
            block.steps.extend([Step::Moves(Box::new(moves))].into_iter().chain(steps));
            block.exit = exit;
        }
    }
}
