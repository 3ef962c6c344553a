//! The truncation that the JVM applies when an `int` is stored or returned as a `boolean`, `byte`, `char` or `short`.
//! Whoever removes the store or the return has to apply it instead.

use jarpress_ir::{Def, Function, Literal, Op, Prim, Value};
use jarpress_names::{ArrayKind, BinaryOp, Conversion, Kind, Type};
use smallvec::{SmallVec, smallvec};

/// How many values are looked at before giving up.
const MAX_VISITED: usize = 32;

fn bounds(ty: Type) -> Option<(i32, i32)> {
    match ty {
        Type::BOOLEAN => Some((0, 1)),
        Type::BYTE => Some((i8::MIN.into(), i8::MAX.into())),
        Type::CHAR => Some((0, u16::MAX.into())),
        Type::SHORT => Some((i16::MIN.into(), i16::MAX.into())),
        _ => None,
    }
}

/// Whether truncating `value` to `ty` is sure to change nothing.
pub fn fits(function: &Function, value: Value, ty: Type) -> bool {
    let Some((low, high)) = bounds(ty) else { return true };
    let is_within = |source: Type| bounds(source).is_some_and(|(min, max)| low <= min && max <= high);
    let mut visited: SmallVec<[Value; 8]> = smallvec![function.resolve(value)];
    for index in 0..MAX_VISITED {
        let Some(&value) = visited.get(index) else { return true };
        let sources: SmallVec<[Value; 4]> = match &function[value].def {
            &Def::Literal(Literal::Int(literal)) if (low..=high).contains(&literal) => continue,
            Def::Prim(Prim { op: Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _), args, .. }) => {
                args.clone()
            }
            Def::Prim(prim) if is_within(declared_result(prim.op)) => continue,
            &Def::Param(cont) if function.is_phi(value) => {
                let place = function[cont].phis().iter().position(|&phi| phi == value).unwrap_or_default();
                let passed: SmallVec<[Value; 4]> =
                    function.jumps().filter(|jump| jump.target == cont).map(|jump| jump.args[place]).collect();
                if passed.is_empty() {
                    return false;
                }
                passed
            }
            _ => return false,
        };
        for source in sources.into_iter().map(|source| function.resolve(source)) {
            if !visited.contains(&source) {
                visited.push(source);
            }
        }
    }
    false
}

fn declared_result(op: Op) -> Type {
    match op {
        Op::InstanceOf(_) => Type::BOOLEAN,
        Op::Convert(Conversion::I2B) | Op::ArrayLoad(ArrayKind::Byte) | Op::Compare(_) => Type::BYTE,
        Op::Convert(Conversion::I2C) | Op::ArrayLoad(ArrayKind::Char) => Type::CHAR,
        Op::Convert(Conversion::I2S) | Op::ArrayLoad(ArrayKind::Short) => Type::SHORT,
        Op::Field(_, field) => field.ty,
        Op::Invoke(_, method) => method.proto.result(),
        _ => Type::INT,
    }
}

/// The primitive that truncates `value` to `ty`; `None` if `ty` is not one of the narrow types.
pub fn narrowed(function: &mut Function, value: Value, ty: Type) -> Option<Prim> {
    let conversion = match ty {
        Type::BOOLEAN => {
            return Some(Prim::new(Op::Binary(BinaryOp::And, Kind::Int), &[value, function.literal(Literal::Int(1))]));
        }
        Type::BYTE => Conversion::I2B,
        Type::CHAR => Conversion::I2C,
        Type::SHORT => Conversion::I2S,
        _ => return None,
    };
    Some(Prim::new(Op::Convert(conversion), &[value]))
}
