//! Lifts all methods of a program, and lowers all methods of a class.

use jarpress_classfile::{ClassFile, ReadError};
use jarpress_ir::Function;
use jarpress_program::{Balance, Bodies, Body, ClassId, MethodId, Program};
use rayon::prelude::*;

use crate::collecting::collecting_methods;
use crate::{Bailout, Lowered, lift, lower, verify};

/// Methods that keep their bytecode, each with the reason.
pub type Bailouts = Vec<(MethodId, Bailout)>;

/// A method that can be neither lifted nor frozen, since its bytecode cannot be decoded.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the code of a method: {source}")]
#[non_exhaustive]
pub struct UnreadableCode {
    /// The method.
    pub method: MethodId,
    /// What is wrong with it.
    pub source: ReadError,
}

/// Lifts every method of the input, in parallel, and [freezes](Program::freeze) those that must keep their bytecode.
///
/// `known_bailout` excludes a method that is known to fail later. A method that is pinned to its bytecode, or whose
/// class has other versions, is frozen too, but is not listed as a bailout.
pub fn lift_program(
    program: &mut Program,
    known_bailout: impl Fn(&Program, MethodId) -> Option<Bailout> + Sync,
) -> Result<(Bodies, Bailouts), UnreadableCode> {
    let methods: Vec<MethodId> = program.methods().filter(|&method| program[method].code.is_some()).collect();
    let attempt = |&method: &MethodId| match known_bailout(program, method) {
        _ if program.pins.keeps_bytecode(method) || program[program[method].holder()].has_other_versions() => Err(None),
        Some(bailout) => Err(Some(bailout)),
        None => lift(&program[method]).map(Box::new).map_err(Some),
    };
    let outcomes: Vec<_> = methods.par_iter().balanced().map(attempt).collect();

    let (mut bodies, mut bailouts) = (Bodies::default(), Bailouts::new());
    for (method, outcome) in methods.into_iter().zip(outcomes) {
        match outcome {
            Ok(function) => bodies.set_lifted(program, method, function),
            Err(bailout) => {
                program.freeze(method).map_err(|source| UnreadableCode { method, source })?;
                bailouts.extend(bailout.map(|bailout| (method, bailout)));
            }
        }
    }
    program.pins.collecting = collecting_methods(program, &bodies);
    Ok((bodies, bailouts))
}

/// The class file of a class, with its lifted methods lowered and verified. `on_lowered` is shown each of those.
pub fn lower_class(
    program: &Program,
    bodies: &Bodies,
    class: ClassId,
    mut on_lowered: impl FnMut(MethodId, &Function, &Lowered),
) -> Result<ClassFile, Bailouts> {
    let mut bailouts = Bailouts::new();
    let file = program.class_file(class, |method| match bodies.of(program, method) {
        Body::Absent => None,
        Body::Bytecode(code) => Some(code.clone()),
        Body::Lifted(function) => {
            let lowered = verified(program, method, function).map_err(|why| bailouts.push((method, why))).ok()?;
            on_lowered(method, function, &lowered);
            Some(lowered.code.into())
        }
    });
    if bailouts.is_empty() { Ok(file) } else { Err(bailouts) }
}

fn verified(program: &Program, method: MethodId, function: &Function) -> Result<Lowered, Bailout> {
    let lowered = lower(program, method, function)?;
    verify(program, method, &lowered.code).map_err(|error| Bailout::Unverifiable(error.to_string()))?;
    Ok(lowered)
}
