//! Reads annotations (JVMS 4.7.16) and type annotations (4.7.20).

use jarpress_names::{Constant, Type};

use super::instructions::Labels;
use super::{Cursor, MAX_NESTING, Pool, Result};
use crate::{Annotation, CodeAnnotation, CodeTarget, ElementValue, ReadError, TypeAnnotation};

/// Leaves out a malformed attribute that the JVM would never look into, since such a class runs well.
pub(super) fn unless_malformed<T>(annotations: Result<Vec<T>>) -> Result<Vec<T>> {
    match annotations {
        Ok(_) | Err(ReadError::OverLimit { .. }) => annotations,
        Err(_) => Ok(Vec::new()),
    }
}

pub(super) fn list(input: &mut Cursor<'_>, pool: Pool<'_>) -> Result<Vec<Annotation>> {
    input.list(|input| annotation(input, pool, 0))
}

fn annotation(input: &mut Cursor<'_>, pool: Pool<'_>, depth: usize) -> Result<Annotation> {
    let ty = pool.field_type(input.u16()?)?;
    let elements = input.list(|input| Ok((pool.symbol(input.u16()?)?, value(input, pool, depth)?)))?;
    Ok(Annotation { ty, elements })
}

pub(super) fn value(input: &mut Cursor<'_>, pool: Pool<'_>, depth: usize) -> Result<ElementValue> {
    if depth == MAX_NESTING {
        return Err(ReadError::OverLimit { what: "the nesting of annotation values", limit: MAX_NESTING });
    }
    Ok(match input.u8()? {
        letter @ (b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z') => {
            let (ty, index) = (Type::from_descriptor(&[letter])?, input.u16()?);
            let constant = pool.literal(index)?;
            if constant.ty().kind() != ty.kind() {
                return Err(ReadError::BadConstant { index, expected: "of the annotation element's type" });
            }
            ElementValue::Constant(ty, constant)
        }
        b's' => ElementValue::Constant(Type::STRING, Constant::String(pool.symbol(input.u16()?)?)),
        b'e' => ElementValue::Enum { ty: pool.field_type(input.u16()?)?, name: pool.symbol(input.u16()?)? },
        b'c' => ElementValue::Class(pool.descriptor(input.u16()?)?),
        b'@' => ElementValue::Annotation(annotation(input, pool, depth + 1)?),
        b'[' => ElementValue::Array(input.list(|input| value(input, pool, depth + 1))?),
        _ => return Err(ReadError::Malformed("an annotation value is of an unknown kind")),
    })
}

/// Compilers have put the targets of code on declarations and the reverse, so both readers step over any target.
pub(super) fn on_type(input: &mut Cursor<'_>, pool: Pool<'_>) -> Result<TypeAnnotation> {
    let start = input.rest();
    let info_len = match input.u8()? {
        0x13..=0x15 => 0,
        0x00 | 0x01 | 0x16 => 1,
        0x10..=0x12 | 0x17 | 0x42..=0x46 => 2,
        0x47..=0x4b => 3,
        0x40 | 0x41 => 6 * usize::from(input.u16()?),
        _ => return Err(ReadError::Malformed("a type annotation has an unknown target")),
    };
    input.bytes(info_len)?;
    let path_len = input.u8()?;
    input.bytes(2 * usize::from(path_len))?;
    let target = start[..start.len() - input.remaining()].into();
    Ok(TypeAnnotation { target, annotation: annotation(input, pool, 0)? })
}

/// Leaves out the annotations whose target is not in the code.
pub(super) fn in_code(mut input: Cursor<'_>, pool: Pool<'_>, labels: &Labels) -> Result<Vec<CodeAnnotation>> {
    let locate = |TypeAnnotation { target, annotation }| {
        let mut input = Cursor::new(&target);
        let target_type = input.u8()?;
        let target = match target_type {
            0x40 | 0x41 => CodeTarget::Variable(input.list(|input| Ok((labels.range(input)?, input.u16()?)))?),
            0x42 => CodeTarget::Catch(input.u16()?),
            0x43..=0x46 => CodeTarget::Instruction(labels.instruction(input.u16()?.into())?),
            0x47..=0x4b => CodeTarget::TypeArgument(labels.instruction(input.u16()?.into())?, input.u8()?),
            _ => return Err(ReadError::Malformed("a type annotation in code targets a declaration")),
        };
        Ok(CodeAnnotation { target_type, target, path: input.rest().into(), annotation })
    };
    let annotations = unless_malformed(input.list(|input| on_type(input, pool)))?;
    Ok(annotations.into_iter().filter_map(|annotation| locate(annotation).ok()).collect())
}
