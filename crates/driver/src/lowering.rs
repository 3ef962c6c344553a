//! Turns one class of the program into the bytes of a class file.

use jarpress_bytecode::{Bailout, lower, verify};
use jarpress_classfile::{MethodCode, WriteError};
use jarpress_program::{Bodies, ClassId, MethodId, Program};

use crate::Error;
use crate::freezing::{Halt, Reason};

/// Lowers and verifies the lifted methods of a class, and encodes it.
pub(crate) fn class_bytes(program: &Program, bodies: &Bodies, class: ClassId) -> Result<Vec<u8>, Halt> {
    let mut failures: Vec<(MethodId, Reason)> = Vec::new();
    let file = program.class_file(class, |method| {
        code_of(program, bodies, method).unwrap_or_else(|bailout| {
            failures.push((method, bailout.into()));
            None
        })
    });
    if !failures.is_empty() {
        return Err(Halt::late(program, failures));
    }
    file.write().map_err(|cause| blame(program, bodies, class, cause))
}

fn code_of(program: &Program, bodies: &Bodies, method: MethodId) -> Result<Option<MethodCode>, Bailout> {
    let Some(function) = bodies.get(method) else { return Ok(program[method].code.clone()) };
    let code = lower(program, method, function)?.code;
    verify(program, method, &code).map_err(|error| Bailout::Unverifiable(error.to_string()))?;
    Ok(Some(code.into()))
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
