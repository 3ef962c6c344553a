//! Helpers such as `checkNotNull`, which return one of their arguments. All values of a program pass through them, so
//! each call gets back its own argument and not those of the others.

use std::sync::{PoisonError, RwLock};

use jarpress_classfile::Instruction;
use jarpress_names::{Kind, Type};
use jarpress_program::{Method, MethodId, Program};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Callees(RwLock<FxHashMap<MethodId, Option<usize>>>);

impl Callees {
    /// The index of the parameter that a static method always returns.
    pub(super) fn returned_parameter(&self, program: &Program, method: MethodId) -> Option<usize> {
        let (data, result) = (&program[method], program[method].proto().result());
        if !data.is_static()
            || !matches!(result, Type::OBJECT | Type::STRING)
            || !data.proto().params().contains(&result)
        {
            return None;
        }
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&method).copied();
        known.unwrap_or_else(|| {
            let found = find_returned_parameter(data).filter(|_| !program[data.holder()].has_other_versions());
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert(method, found);
            found
        })
    }
}

fn find_returned_parameter(method: &Method) -> Option<usize> {
    let code = method.code.as_ref()?.decode_instructions().ok()?;
    let instructions = &code.instructions;
    let is_jumped_to = |index: usize| instructions.iter().flat_map(Instruction::targets).any(|it| it as usize == index);
    let mut returned =
        instructions.iter().enumerate().filter(|(_, it)| matches!(it, Instruction::Return(_))).map(|(index, _)| {
            match instructions.get(index.checked_sub(1)?) {
                Some(&Instruction::Load(Kind::Reference, slot)) if !is_jumped_to(index) => Some(slot),
                _ => None,
            }
        });
    let slot = returned.next()??;
    if !returned.all(|other| other == Some(slot)) || instructions.contains(&Instruction::Store(Kind::Reference, slot)) {
        return None;
    }
    let params = method.proto().params();
    (0..params.len()).find(|&index| params[..index].iter().map(|ty| ty.slots()).sum::<u16>() == slot)
}
