//! Finds out whether a program can make sense of Kotlin metadata, and does not just have its annotation at hand.

use jarpress_classfile::Instruction;
use jarpress_names::{Constant, Symbol, Type};
use jarpress_program::{ClassId, MethodId, Program};
use rayon::prelude::*;

/// The class by which the standard library finds `kotlin-reflect`, if the input or a library has that.
pub(crate) fn kotlin_reflect(program: &Program) -> Option<ClassId> {
    program.class(Type::class("kotlin/reflect/jvm/internal/ReflectionFactoryImpl"))
}

/// Whether the program has `kotlin-reflect`, or live code that asks for the element in which the declarations are.
pub(crate) fn may_decode(program: &Program, is_live: impl Fn(MethodId) -> bool) -> bool {
    let element = Symbol::new("d1");
    let names_element = |instruction: &Instruction| match *instruction {
        Instruction::Invoke(_, method) => method.name == element,
        Instruction::Push(Constant::String(text)) => text == element,
        _ => false,
    };
    let asks = |method: &MethodId| {
        let code = program[*method].code.as_ref().and_then(|code| code.decode_instructions().ok());
        code.is_some_and(|code| code.instructions.iter().any(names_element))
    };
    kotlin_reflect(program).is_some()
        || program.methods().filter(|&it| is_live(it)).collect::<Vec<_>>().par_iter().any(asks)
}
