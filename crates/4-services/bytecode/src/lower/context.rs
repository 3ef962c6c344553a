//! What the stages that build the tables of a method know about it.

use jarpress_ir::Function;
use jarpress_program::Program;

use super::blocks::{BlockId, Body, Role, Var};
use super::layout::Layout;
use super::liveness::Liveness;
use super::slots::Slots;

/// Everything that is decided by the time the tables are made.
pub(super) struct Context<'a> {
    pub(super) program: &'a Program,
    pub(super) function: &'a Function,
    pub(super) body: &'a Body,
    pub(super) liveness: &'a Liveness,
    pub(super) slots: &'a Slots,
    pub(super) layout: &'a Layout,
}

impl Context<'_> {
    /// The variables that are live into a block, with their slots. A cell may share its slot with the value that it
    /// holds, whose type is the more precise, so cells come first.
    pub(super) fn live_at(&self, block: BlockId) -> impl Iterator<Item = (u16, Var)> {
        let live = move || self.liveness.live_in(self.body.block_of[self.body.blocks[block].cont]);
        let is_cell = |var: &Var| self.body.vars[*var].role == Role::Cell;
        let vars = live().filter(is_cell).chain(live().filter(move |var| !is_cell(var)));
        vars.filter_map(|var| Some((self.slots.of(var)?, var)))
    }
}
