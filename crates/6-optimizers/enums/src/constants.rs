//! An enum's constants, as its static initializer makes them.

use jarpress_analysis::Linker;
use jarpress_classfile::Flags;
use jarpress_ir::{Literal, Op, Value};
use jarpress_names::{FieldAccess, MethodRef, Signature, Symbol, Type};
use jarpress_program::{Bodies, ClassId, FieldId, Program};

/// A constant's body, the enum, and a constructor that delegates.
const MAX_CONSTRUCTORS: usize = 4;

pub(crate) struct EnumConstant {
    /// The `Construct` in the initializer.
    pub(crate) object: Value,
    pub(crate) name: Symbol,
    /// `None` if nothing reads it any more.
    pub(crate) field: Option<FieldId>,
}

/// The constants in order of their ordinals, if the initializer begins by making them one after the other.
pub(crate) fn constants_of(program: &Program, bodies: &Bodies, class: ClassId) -> Option<Vec<EnumConstant>> {
    let data = &program[class];
    if data.superclass != Some(Type::ENUM) || data.has_other_versions() {
        return None;
    }
    let function = bodies.get(data.method(Signature::CLINIT)?)?;
    let linker = Linker { program, from: class };
    let mut constants: Vec<EnumConstant> = Vec::new();
    for &cont in function.conts() {
        for (value, prim) in function.prims_of(cont) {
            match prim.op {
                Op::Construct(constructor) if program.is_subtype(constructor.holder, data.ty()) == Some(true) => {
                    let args: Vec<Option<Literal>> = prim.args.iter().map(|&arg| function.as_literal(arg)).collect();
                    let (name, ordinal) = identity(program, bodies, constructor, args)?;
                    if cont != function.entry() || usize::try_from(ordinal) != Ok(constants.len()) {
                        return None;
                    }
                    constants.push(EnumConstant { object: value, name, field: None });
                }
                Op::Field(access @ FieldAccess::PutStatic, field) => {
                    let field = linker
                        .field(access, field)
                        .filter(|&it| program[it].flags.contains(Flags::ENUM | Flags::FINAL));
                    if let Some(field) = field {
                        let constant =
                            constants.last_mut().filter(|it| it.object == prim.args[0] && it.field.is_none())?;
                        constant.field = Some(field);
                    }
                }
                _ => {}
            }
        }
    }
    Some(constants)
}

/// The name and the ordinal that a constructor call passes up to `Enum`.
fn identity(
    program: &Program,
    bodies: &Bodies,
    mut constructor: MethodRef,
    mut args: Vec<Option<Literal>>,
) -> Option<(Symbol, i32)> {
    for _ in 0..MAX_CONSTRUCTORS {
        let function = bodies.get(program.resolve_method(constructor).ok()?)?;
        let mut calls = function
            .prims()
            .filter(|(_, prim)| matches!(prim.op, Op::Construct(_)) && prim.args[0] == function.params()[0]);
        let (Some((_, call)), None) = (calls.next(), calls.next()) else { return None };
        let passed = |arg: Value| args[function.params().iter().position(|&param| param == arg)?];
        args = call.args.iter().map(|&arg| function.as_literal(arg).or_else(|| passed(arg))).collect();
        let Op::Construct(next) = call.op else { return None };
        constructor = next;
        if let (Type::ENUM, &[_, Some(Literal::String(name)), Some(Literal::Int(ordinal))]) = (next.holder, &args[..]) {
            return Some((name, ordinal));
        }
    }
    None
}
