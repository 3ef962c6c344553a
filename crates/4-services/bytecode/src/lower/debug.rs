//! The line table and the local variable table.

use jarpress_classfile::{Label, LineNumber, LocalVariable, VerificationType};
use jarpress_ir::{Function, Position, Variable, VariableData};

use super::context::Context;
use super::emit::Assembly;
use super::frames::Frames;

/// Where the position changes. Loads and stores have none, and count with the instruction that they lead up to.
pub(super) fn positions(assembly: &Assembly) -> Vec<(Label, Position)> {
    let mut positions: Vec<(Label, Position)> = Vec::new();
    let mut start = 0;
    for (at, note) in (0..).zip(&assembly.notes) {
        if let Some(position) = note.position.expand() {
            if positions.last().is_none_or(|&(_, last)| last != position) {
                positions.push((start, position));
            }
            start = at + 1;
        } else if note.assigns.is_some() && start == at && at > 0 {
            start += 1;
        }
    }
    positions
}

pub(super) fn lines(function: &Function, positions: &[(Label, Position)]) -> Vec<LineNumber> {
    let outermost_line = |&(start, position): &(Label, Position)| {
        let call = std::iter::successors(Some(position), |&inner| function[inner].caller.expand()).last()?;
        Some(LineNumber { start, line: u16::try_from(function[call].line).ok().filter(|&line| line != 0)? })
    };
    let mut lines: Vec<LineNumber> = positions.iter().filter_map(outermost_line).collect();
    lines.dedup_by_key(|entry| entry.line);
    lines
}

/// The `LocalVariableTable`. A slot holds a variable from its assignment until something else is stored there, or a
/// frame drops it.
pub(super) fn variables(context: &Context<'_>, assembly: &Assembly, frames: &Frames) -> Vec<LocalVariable> {
    let (function, body) = (context.function, context.body);
    if body.vars.values().all(|var| var.name.is_none()) {
        return Vec::new();
    }
    let mut table = VariableTable { function, shown: vec![None; context.slots.count.into()], rows: Vec::new() };
    for (var, data) in body.vars.iter().take(function.params().len()) {
        table.show(context.slots.of(var).unwrap_or(0), data.name.expand(), 0);
    }
    for &id in &context.layout.order {
        let range = assembly.ranges[id].clone();
        if let Some(frame) = &frames.at_block[id] {
            let dropped = (0..).zip(frame).filter(|&(_, &ty)| ty == VerificationType::Top);
            dropped.for_each(|(slot, _)| table.show(slot, None, range.start));
            context.live_at(id).for_each(|(slot, var)| table.show(slot, body.vars[var].name.expand(), range.start));
        }
        for at in range {
            if let Some((var, ty)) = assembly.notes[at as usize].assigns {
                let slot = context.slots.of(var).unwrap_or(0);
                table.overwrite_halves(slot, ty, at + 1);
                table.show(slot, body.vars[var].name.expand(), at + 1);
            }
        }
    }
    (0..context.slots.count).for_each(|slot| table.show(slot, None, assembly.instructions.len() as Label));
    table.rows.sort_by_key(|row| (row.start, row.slot));
    table.rows
}

struct VariableTable<'a> {
    function: &'a Function,
    /// For each slot, the variable that it holds and the instruction since which it does.
    shown: Vec<Option<(Variable, Label)>>,
    rows: Vec<LocalVariable>,
}

impl VariableTable<'_> {
    fn show(&mut self, slot: u16, variable: Option<Variable>, at: Label) {
        let shown = &mut self.shown[usize::from(slot)];
        if shown.map(|(current, _)| self.function[current]) == variable.map(|next| self.function[next]) {
            return;
        }
        let ended = std::mem::replace(shown, variable.map(|variable| (variable, at)));
        if let Some((variable, start)) = ended.filter(|&(_, start)| start < at) {
            let VariableData { name, ty, signature } = self.function[variable];
            self.rows.push(LocalVariable { start, end: at, slot, name, ty, signature });
        }
    }

    /// A store ends a `long` in the slot before, and a stored `long` ends whatever is in the slot after.
    fn overwrite_halves(&mut self, slot: u16, stored: VerificationType, at: Label) {
        let is_wide = |&before: &u16| {
            self.shown[usize::from(before)].is_some_and(|(variable, _)| self.function[variable].ty.slots() == 2)
        };
        for half in
            [slot.checked_sub(1).filter(is_wide), (stored.slots() == 2).then_some(slot + 1)].into_iter().flatten()
        {
            self.show(half, None, at);
        }
    }
}
