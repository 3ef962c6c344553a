//! Which lines of one phase another has too. A line that only moved to another block has not changed.

use std::mem::Discriminant;

use jarpress_ir::{Cont, Op, Value};
use rustc_hash::FxHashMap;

use crate::listing::{Block, Line};

/// What a line is in another phase.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Same,
    /// It is the same primitive, with other operands, handlers or names.
    Changed,
    Absent,
}

/// The lines of one phase.
#[derive(Default)]
pub(super) struct Lines {
    prims: FxHashMap<(Value, Discriminant<Op>), String>,
    /// Headers, chains and tails have no handle to go by. These are the blocks that have each text.
    others: FxHashMap<String, Vec<Cont>>,
}

impl Lines {
    pub(super) fn of(blocks: &[Block]) -> Self {
        let mut lines = Self::default();
        for (block, line) in blocks.iter().flat_map(|block| block.lines.iter().map(move |line| (block, line))) {
            match line.prim {
                Some(prim) => _ = lines.prims.insert(prim, line.to_string()),
                None => lines.others.entry(line.to_string()).or_default().push(block.cont),
            }
        }
        lines.others.values_mut().for_each(|conts| conts.sort_unstable());
        lines
    }

    pub(super) fn fate_in(&self, other: &Self, block: &Block, line: &Line) -> Fate {
        let text = line.to_string();
        if let Some(prim) = line.prim {
            return other
                .prims
                .get(&prim)
                .map_or(Fate::Absent, |it| if *it == text { Fate::Same } else { Fate::Changed });
        }
        let stays =
            |conts: &Vec<Cont>| conts.len() >= self.others[&text].len() || conts.binary_search(&block.cont).is_ok();
        if other.others.get(&text).is_some_and(stays) { Fate::Same } else { Fate::Absent }
    }
}
