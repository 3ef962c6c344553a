//! Turns one class of the program into the bytes of a class file.

use jarpress_bytecode::{Bailout, lower_class};
use jarpress_classfile::WriteError;
use jarpress_mapping::ClassMapping;
use jarpress_program::{Bodies, ClassId, MethodId, Program};
use jarpress_renamer::{DebugInfo, Positions};
use rustc_hash::FxHashMap;

use crate::{Error, Halt};

/// Lowers and verifies the lifted methods of a class, and encodes it. Also returns its part of the mapping.
pub(crate) fn class_bytes(
    program: &Program,
    bodies: &Bodies,
    class: ClassId,
    debug_info: &DebugInfo<'_>,
) -> Result<(Vec<u8>, Option<ClassMapping>), Halt> {
    let mut positions = FxHashMap::default();
    let lowered = lower_class(program, bodies, class, |method, function, lowered| {
        positions.extend(debug_info.needs_positions().then(|| (method, Positions::new(function, &lowered.positions))));
    });
    let mut file = lowered.map_err(|bailouts| Halt::freezing(program, bailouts))?;
    let mapping = debug_info.finish(program, class, &mut file, positions);
    let mapping = mapping.map_err(|cause| Error::BadClass { place: program.subject(class), cause })?;
    Ok((file.write().map_err(|cause| blame(program, bodies, class, cause))?, mapping))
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
    Halt::freezing(program, culprits.into_iter().map(|method| (method, Bailout::Unwritable(cause.to_string()))))
}
