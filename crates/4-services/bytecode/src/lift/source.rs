//! A method's debug information and stack map: lines, variable names and the types in its frames.

use jarpress_classfile::{Code, Label, VerificationType};
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Def, Function, Groups, Position, PositionData, Value, Variable, VariableData};
use jarpress_names::{MethodRef, Type};

pub(super) struct SourceInfo<'a> {
    code: &'a Code,
    /// The indices in `code.variables` for each slot below `named_slots`. They are also the [`Variable`]s.
    variables: Groups<u32>,
    named_slots: usize,
}

/// A place in a frame.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Local(usize),
    Stack(usize),
}

impl<'a> SourceInfo<'a> {
    /// Gives `function` one position for "no line", one for each entry of the line table, and the variables.
    pub(super) fn new(code: &'a Code, method: MethodRef, function: &mut Function) -> Self {
        for line in [0].into_iter().chain(code.lines.iter().map(|entry| entry.line.into())) {
            function.add_position(PositionData { method, line, caller: None.into() });
        }
        for variable in &code.variables {
            function.add_variable(VariableData { name: variable.name, ty: variable.ty, signature: variable.signature });
        }
        let named_slots = code.variables.iter().map(|variable| usize::from(variable.slot) + 1).max().unwrap_or(0);
        let by_slot = code.variables.iter().enumerate().map(|(index, variable)| (variable.slot.into(), index as u32));
        Self { code, variables: Groups::new(named_slots, by_slot), named_slots }
    }

    pub(super) fn position(&self, at: Label) -> Position {
        Position::new(self.code.lines.partition_point(|entry| entry.start <= at))
    }

    /// Names `value` after the variable that `slot` holds at an instruction, unless it has a name.
    pub(super) fn name(&self, function: &mut Function, value: Value, slot: usize, at: Label) {
        if slot >= self.named_slots || function[value].variable.is_some() {
            return;
        }
        // The last store into a variable may come right before the end of its scope.
        let covers = |&&index: &&u32| {
            let variable = &self.code.variables[index as usize];
            (variable.start..=variable.end).contains(&at) && variable.ty.kind() == function[value].ty.kind()
        };
        let found = self.variables.get(slot as u32).iter().filter(covers);
        let latest = found.max_by_key(|&&index| self.code.variables[index as usize].start);
        if !matches!(function[value].def, Def::Literal(_)) {
            function[value].variable = latest.map(|&index| Variable::from_u32(index)).into();
        }
    }

    /// The class that the input's frame at an instruction declares for a place.
    pub(super) fn declared_type(&self, at: Label, place: Place) -> Option<Type> {
        let frame = &self.code.frames[self.code.frames.binary_search_by_key(&at, |frame| frame.at).ok()?];
        let declared = match place {
            Place::Stack(depth) => *frame.stack.get(depth)?,
            Place::Local(slot) => {
                let by_slot = |local| std::iter::repeat_n(local, VerificationType::slots(local).into());
                frame.locals.iter().copied().flat_map(by_slot).nth(slot)?
            }
        };
        if let VerificationType::Object(ty) = declared { Some(ty) } else { None }
    }
}
