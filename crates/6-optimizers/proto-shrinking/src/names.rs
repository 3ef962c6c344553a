//! Keeps the names in the tables in step with renaming.
//!
//! Optimizers may move a table's code anywhere, and mix it with strings that only look like field names. So until the
//! fields have their final names, the table spells each with a placeholder that no other string equals.

use jarpress_classfile::{Instruction, MethodCode, ReadError};
use jarpress_ir::{Def, Literal};
use jarpress_names::{Constant, Symbol};
use jarpress_program::{Bodies, FieldId, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) fn placeholder(program: &Program, field: FieldId) -> Symbol {
    let original = program[field].original();
    Symbol::from_bytes(&[b"\x01name of ", original.holder.descriptor(), original.name.as_bytes()].concat())
}

/// Replaces the placeholders of `fields`. Those in bytecode are still in the `methods` that built the tables.
pub(crate) fn fill_in(
    program: &mut Program,
    bodies: &mut Bodies,
    methods: impl Iterator<Item = MethodId>,
    fields: impl Iterator<Item = FieldId>,
) -> Result<(), ReadError> {
    let names: FxHashMap<Symbol, Symbol> = fields.map(|it| (placeholder(program, it), program[it].name())).collect();
    let fill = |text: &mut Symbol| *text = names.get(text).copied().unwrap_or(*text);
    bodies.par_iter_mut().for_each(|(_, function)| {
        for value in function.values_mut() {
            if let Def::Literal(Literal::String(text)) = &mut value.def {
                fill(text);
            }
        }
    });
    for method in methods {
        let Some(encoded) = &mut program[method].code else { continue };
        let mut code = encoded.decode()?.into_owned();
        for instruction in &mut code.instructions {
            if let Instruction::Push(Constant::String(text)) = instruction {
                fill(text);
            }
        }
        *encoded = MethodCode::from(code);
    }
    Ok(())
}
