//! The basic blocks of a method's bytecode, their order, and the local slots that are live into each.

use std::ops::Range;

use jarpress_classfile::{Code, Instruction, Label};
use jarpress_ir::{Groups, Op};
use jarpress_names::Type;
use smallvec::SmallVec;

use crate::Bailout;
use crate::bits::{BitRows, Bits};
use crate::opcodes::op_of;

/// An index into [`Blocks::blocks`]. The first block has number 0.
pub(super) type BlockId = u32;

/// Instructions that run in a row, under the same handlers.
pub(super) struct Block {
    /// Empty for a landing block, which receives an exception and goes on to the handler's code at `start`.
    pub(super) range: Range<Label>,
    /// Catch types with their landing blocks, in order of priority. Empty if nothing here can throw.
    pub(super) handlers: SmallVec<[(Option<Type>, BlockId); 2]>,
    pub(super) is_loop_header: bool,
}

impl Block {
    pub(super) fn is_landing(&self) -> bool {
        self.range.is_empty()
    }
}

pub(super) struct Blocks {
    pub(super) blocks: Vec<Block>,
    /// The reachable blocks in reverse postorder.
    pub(super) order: Vec<BlockId>,
    pub(super) has_loops: bool,
    /// How many local slots the code uses.
    pub(super) slots: usize,
    block_of: Vec<BlockId>,
    live_in: BitRows,
}

impl Blocks {
    pub(super) fn find(code: &Code, param_slots: usize) -> Result<Self, Bailout> {
        let accessed = code.instructions.iter().filter_map(|instruction| Some(slot_access(instruction)?.0 + 1));
        let slots = accessed.fold(param_slots, usize::max);
        let (blocks, block_of) = split(code);
        if blocks.is_empty() {
            return Err(Bailout::malformed("there are no instructions"));
        }
        let live_in = BitRows::new(0, 0);
        let mut found = Self { blocks, order: Vec::new(), has_loops: false, slots, block_of, live_in };
        found.add_handlers(code);
        let successors = found.successors(code);
        found.order = successors.reverse_postorder(0);
        found.mark_loop_headers(&successors);
        found.compute_liveness(code, &successors);
        Ok(found)
    }

    /// The block that starts at an instruction.
    pub(super) fn at(&self, label: Label) -> Result<BlockId, Bailout> {
        self.block_of.get(label as usize).copied().ok_or_else(|| Bailout::malformed("control falls off the end"))
    }

    pub(super) fn live_slots(&self, block: BlockId) -> impl Iterator<Item = usize> {
        self.live_in.row(block as usize).ones()
    }

    fn add_handlers(&mut self, code: &Code) {
        if code.handlers.is_empty() {
            return;
        }
        let can_throw = |instruction: &Instruction| {
            matches!(instruction, Instruction::Throw) || op_of(instruction).is_some_and(Op::can_throw)
        };
        let mut is_open: Vec<bool> = self.blocks.iter().map(|block| body(code, block).iter().any(can_throw)).collect();
        let mut landings: Vec<Option<BlockId>> = vec![None; self.blocks.len()];
        for handler in code.handlers.iter().filter(|handler| handler.start < handler.end) {
            let landing = *landings[self.block_of[handler.target as usize] as usize].get_or_insert_with(|| {
                let range = handler.target..handler.target;
                self.blocks.push(Block { range, handlers: SmallVec::new(), is_loop_header: false });
                self.blocks.len() as BlockId - 1
            });
            for covered in self.block_of[handler.start as usize]..=self.block_of[handler.end as usize - 1] {
                if is_open[covered as usize] {
                    self.blocks[covered as usize].handlers.push((handler.catch, landing));
                    is_open[covered as usize] = handler.catch.is_some();
                }
            }
        }
    }

    fn successors(&self, code: &Code) -> Groups<BlockId> {
        let mut edges: Vec<(BlockId, BlockId)> = Vec::with_capacity(2 * self.blocks.len());
        for (id, block) in (0..).zip(&self.blocks) {
            let last = body(code, block).last();
            let next = last.is_none_or(Instruction::falls_through).then_some(block.range.end);
            let labels = next.into_iter().chain(last.into_iter().flat_map(Instruction::targets));
            edges.extend(labels.filter_map(|label| Some((id, *self.block_of.get(label as usize)?))));
            edges.extend(block.handlers.iter().map(|&(_, landing)| (id, landing)));
        }
        Groups::new(self.blocks.len(), edges.iter().copied())
    }

    fn mark_loop_headers(&mut self, successors: &Groups<BlockId>) {
        let mut is_done = vec![false; self.blocks.len()];
        for &block in &self.order {
            is_done[block as usize] = true;
            for &header in successors.get(block).iter().filter(|&&successor| is_done[successor as usize]) {
                self.blocks[header as usize].is_loop_header = true;
                self.has_loops = true;
            }
        }
    }

    fn compute_liveness(&mut self, code: &Code, successors: &Groups<BlockId>) {
        self.live_in = BitRows::new(self.blocks.len(), self.slots);
        let mut live = self.live_in.scratch();
        loop {
            let mut changed = false;
            for &id in self.order.iter().rev() {
                let block = &self.blocks[id as usize];
                live.fill(0);
                for &successor in successors.get(id) {
                    live.union(self.live_in.row(successor as usize));
                }
                for (slot, is_read) in body(code, block).iter().rev().filter_map(slot_access) {
                    if is_read { live.set(slot) } else { live.unset(slot) }
                }
                // A handler may be entered before the block has stored anything.
                for &(_, landing) in &block.handlers {
                    live.union(self.live_in.row(landing as usize));
                }
                changed |= self.live_in.row_mut(id as usize).union(&live);
            }
            if !changed || !self.has_loops {
                return;
            }
        }
    }
}

pub(super) fn body<'a>(code: &'a Code, block: &Block) -> &'a [Instruction] {
    &code.instructions[block.range.start as usize..block.range.end as usize]
}

/// The slot that an instruction touches, and whether it reads it.
fn slot_access(instruction: &Instruction) -> Option<(usize, bool)> {
    match *instruction {
        Instruction::Load(_, slot) | Instruction::Increment { slot, .. } => Some((slot.into(), true)),
        Instruction::Store(_, slot) => Some((slot.into(), false)),
        _ => None,
    }
}

/// The blocks, and the block of each instruction.
fn split(code: &Code) -> (Vec<Block>, Vec<BlockId>) {
    let mut starts_block = vec![false; code.instructions.len() + 1];
    starts_block[0] = true;
    for (index, instruction) in code.instructions.iter().enumerate() {
        starts_block[index + 1] |= !instruction.falls_through();
        for target in instruction.targets() {
            starts_block[target as usize] = true;
            starts_block[index + 1] = true;
        }
    }
    for label in code.handlers.iter().flat_map(|handler| [handler.start, handler.end, handler.target]) {
        starts_block[label as usize] = true;
    }
    let mut blocks: Vec<Block> = Vec::new();
    let mut block_of = Vec::with_capacity(code.instructions.len());
    for label in 0..code.instructions.len() as Label {
        match blocks.last_mut() {
            Some(block) if !starts_block[label as usize] => block.range.end += 1,
            _ => blocks.push(Block { range: label..label + 1, handlers: SmallVec::new(), is_loop_header: false }),
        }
        block_of.push(blocks.len() as BlockId - 1);
    }
    (blocks, block_of)
}
