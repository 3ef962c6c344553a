//! Turns one class of the program into the bytes of a class file.

use jarpress_bytecode::{Bailout, Lowered, lower, verify};
use jarpress_classfile::WriteError;
use jarpress_ir::Function;
use jarpress_mapping::ClassMapping;
use jarpress_program::{Bodies, ClassId, MethodId, Program};
use jarpress_renamer::{DebugInfo, Positions};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::pipeline::freezing::{Halt, Reason};

/// Lowers and verifies the lifted methods of a class, and encodes it. Also returns its part of the mapping.
pub(crate) fn class_bytes(
    program: &Program,
    bodies: &Bodies,
    class: ClassId,
    debug_info: &DebugInfo<'_>,
) -> Result<(Vec<u8>, Option<ClassMapping>), Halt> {
    let mut failures: Vec<(MethodId, Reason)> = Vec::new();
    let mut positions = FxHashMap::default();
    let mut file = program.class_file(class, |method| {
        let Some(function) = bodies.get(method) else { return program[method].code.clone() };
        let lowered =
            checked(program, method, function).map_err(|bailout| failures.push((method, bailout.into()))).ok()?;
        if debug_info.needs_positions() {
            positions.insert(method, Positions::new(function, &lowered.positions));
        }
        Some(lowered.code.into())
    });
    if !failures.is_empty() {
        return Err(Halt::late(program, failures));
    }
    let mapping = debug_info.finish(program, class, &mut file, positions);
    let mapping = mapping.map_err(|cause| Error::BadClass { place: program.subject(class), cause })?;
    Ok((file.write().map_err(|cause| blame(program, bodies, class, cause))?, mapping))
}

fn checked(program: &Program, method: MethodId, function: &Function) -> Result<Lowered, Bailout> {
    let lowered = lower(program, method, function)?;
    verify(program, method, &lowered.code).map_err(|error| Bailout::Unverifiable(error.to_string()))?;
    Ok(lowered)
}

/// A limit of the whole class, such as the size of its pool, is blamed on all of its lifted methods.
fn blame(program: &Program, bodies: &Bodies, class: ClassId, cause: WriteError) -> Halt {
    let named = cause.method.and_then(|position| program[class].methods().nth(position));
    let is_culprit = |&method: &MethodId| named.is_none_or(|named| named == method) && bodies.get(method).is_some();
    let culprits: Vec<MethodId> = program[class].methods().filter(is_culprit).collect();
    if culprits.is_empty() {
        let subject = named.map_or_else(|| program.subject(class), |method| program.subject(method));
        return Error::Unwritable { subject, cause }.into();
    }
    Halt::late(program, culprits.into_iter().map(|method| (method, Reason::unwritable(&cause))))
}
