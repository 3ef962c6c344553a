//! Makes the classes that translate names at run time.

use jarpress_classfile::{ClassFile, Code, FieldInfo, Flags, Instruction, MethodInfo, Version};
use jarpress_names::{MethodRef, Symbol, Type};
use jarpress_program::{Cause, ClassId, InputClass, Origin, Pin, Program};

/// A name that no class has, made of `stem` and `ending`.
pub(super) fn free_name(program: &Program, stem: Type, ending: &str) -> Type {
    let extended =
        |ty: Type, ending: &str| Type::from_internal_name(&[ty.internal_name(), ending.as_bytes()].concat()).ok();
    let mut names = std::iter::successors(extended(stem, ending), |&it| extended(it, "_"));
    names.find(|&it| program.class(it).is_none()).expect("there is no end to the names")
}

pub(super) fn class(ty: Type, version: Version, fields: Vec<FieldInfo>, methods: Vec<MethodInfo>) -> ClassFile {
    let flags = Flags::PUBLIC | Flags::FINAL | Flags::SUPER | Flags::SYNTHETIC;
    let (superclass, interfaces) = (Some(Type::OBJECT), Vec::new());
    ClassFile { version, flags, ty, superclass, interfaces, fields, methods, attributes: Default::default() }
}

/// A static method. Its code may have at most five more values on its stack than it has parameters.
pub(super) fn method(MethodRef { name, proto, .. }: MethodRef, instructions: Vec<Instruction>) -> MethodInfo {
    let mut code = Code::default();
    code.max_locals = proto.param_slots() as u16;
    (code.max_stack, code.instructions) = (code.max_locals + 5, instructions);
    let flags = if name == Symbol::CLINIT { Flags::STATIC } else { Flags::PUBLIC | Flags::STATIC };
    MethodInfo { flags, name, proto, code: Some(code.into()), attributes: Default::default() }
}

/// Adds a class to the jar of `neighbour`.
pub(super) fn add(program: &mut Program, file: ClassFile, neighbour: ClassId) {
    let origin = Origin { release: None, ..program[neighbour].origin().unwrap_or_default() };
    let class = program.add_class(InputClass { file, origin });
    program.pins.add(class, Pin::NO_OPTIMIZE, &Cause::Platform("it translates the names of relocated classes"));
}
