//! Keeps a `Code` attribute as bytes, and decodes it on demand.

use std::fmt;
use std::sync::Arc;

use jarpress_names::Proto;
use rustc_hash::FxHashMap;

use super::instructions::{self, Labels};
use super::{Cursor, Pool, PoolIndex, Result, Span, annotations, frames};
use crate::code::entry_locals;
use crate::{Code, ExceptionHandler, LineNumber, LocalVariable, ReadError, VerificationType, Version};

/// What the encoded bodies of one class share.
pub(crate) struct Source {
    pub(crate) bytes: Vec<u8>,
    pub(crate) index: PoolIndex,
    pub(crate) version: Version,
}

/// A body as its class file holds it. [`MethodCode`](crate::MethodCode) decodes it.
#[derive(Clone)]
pub struct EncodedCode {
    source: Arc<Source>,
    attribute: Span,
    byte_len: u16,
    /// With `proto`, this gives the frame on entry, to which the first stored frame is relative.
    receiver: Option<VerificationType>,
    proto: Proto,
}

impl fmt::Debug for EncodedCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EncodedCode").field("byte_len", &self.byte_len).finish_non_exhaustive()
    }
}

impl EncodedCode {
    pub(crate) fn new(
        source: &Arc<Source>,
        attribute: Span,
        receiver: Option<VerificationType>,
        proto: Proto,
    ) -> Result<Self> {
        let mut input = Cursor::over(&source.bytes, &attribute);
        let (_max_stack, _max_locals) = (input.u16()?, input.u16()?);
        match u16::try_from(input.section()?.remaining()) {
            Ok(byte_len @ 1..) => Ok(Self { source: Arc::clone(source), attribute, byte_len, receiver, proto }),
            _ => Err(ReadError::Malformed("a method's code is empty or longer than 65535 bytes")),
        }
    }

    pub(crate) fn byte_len(&self) -> usize {
        self.byte_len.into()
    }

    fn pool(&self) -> Pool<'_> {
        Pool::new(&self.source.bytes, &self.source.index)
    }

    pub(crate) fn decode_instructions(&self) -> Result<Code> {
        Ok(self.decode_head(&mut Cursor::over(&self.source.bytes, &self.attribute))?.0)
    }

    /// Decodes all that comes before the nested attributes.
    fn decode_head(&self, input: &mut Cursor<'_>) -> Result<(Code, Labels)> {
        let pool = self.pool();
        let (max_stack, max_locals) = (input.u16()?, input.u16()?);
        let (instructions, labels) = instructions::decode(input.section()?.rest(), pool)?;
        let handlers = input.list(|input| {
            let (start, end) = (labels.instruction(input.u16()?.into())?, labels.boundary(input.u16()?.into())?);
            if start >= end {
                return Err(ReadError::Malformed("an exception handler covers no instruction"));
            }
            let target = labels.instruction(input.u16()?.into())?;
            Ok(ExceptionHandler { start, end, target, catch: input.optional(|index| pool.class(index))? })
        })?;
        Ok((Code { max_stack, max_locals, instructions, handlers, ..Code::default() }, labels))
    }

    pub(crate) fn decode(&self) -> Result<Code> {
        let (pool, version) = (self.pool(), self.source.version);
        let mut input = Cursor::over(&self.source.bytes, &self.attribute);
        let (mut code, labels) = self.decode_head(&mut input)?;
        let mut generic_tables = Vec::new();
        for _ in 0..input.u16()? {
            let (name, input) = (pool.utf8(input.u16()?)?, input.section()?);
            match name {
                b"StackMapTable" if version.has_frames() => {
                    match frames::decode(input, entry_locals(self.receiver, self.proto), pool, &labels) {
                        Ok(frames) => code.frames = frames,
                        // In this one version, the JVM infers the types if the frames are wrong.
                        Err(_) if version < Version::java(7) => {}
                        Err(error) => return Err(error),
                    }
                }
                b"LineNumberTable" => code.lines.extend(rows(input, 4).filter_map(|row| line(row, &labels).ok())),
                b"LocalVariableTable" => {
                    let variables = rows(input, 10).filter_map(|row| variable(row, pool, &labels).ok());
                    let fits = |it: &LocalVariable| it.ty.slots() <= code.max_locals.saturating_sub(it.slot);
                    code.variables.extend(variables.filter(fits));
                }
                b"LocalVariableTypeTable" => generic_tables.push(input),
                b"RuntimeVisibleTypeAnnotations" => {
                    code.type_annotations.visible = annotations::in_code(input, pool, &labels)?;
                }
                b"RuntimeInvisibleTypeAnnotations" => {
                    code.type_annotations.invisible = annotations::in_code(input, pool, &labels)?;
                }
                _ => {}
            }
        }
        code.lines.sort_by_key(|line| line.start);
        if !generic_tables.is_empty() {
            add_signatures(&mut code.variables, generic_tables, pool, &labels);
        }
        Ok(code)
    }
}

/// The rows of a debug table, as far as they are there.
fn rows(mut input: Cursor<'_>, row_len: usize) -> impl Iterator<Item = Cursor<'_>> {
    let count = input.u16().unwrap_or(0);
    input.rest().chunks_exact(row_len).take(count.into()).map(Cursor::new)
}

fn line(mut row: Cursor<'_>, labels: &Labels) -> Result<LineNumber> {
    Ok(LineNumber { start: labels.instruction_from(row.u16()?.into())?, line: row.u16()? })
}

fn variable(mut row: Cursor<'_>, pool: Pool<'_>, labels: &Labels) -> Result<LocalVariable> {
    let (range, name, ty) = (labels.range(&mut row)?, pool.symbol(row.u16()?)?, pool.field_type(row.u16()?)?);
    Ok(LocalVariable { start: range.start, end: range.end, slot: row.u16()?, name, ty, signature: None })
}

fn add_signatures(variables: &mut [LocalVariable], tables: Vec<Cursor<'_>>, pool: Pool<'_>, labels: &Labels) {
    let entry = |mut row: Cursor<'_>| -> Result<_> {
        let (range, name, signature) = (labels.range(&mut row)?, pool.symbol(row.u16()?)?, pool.symbol(row.u16()?)?);
        Ok(((range, row.u16()?, name), signature))
    };
    let signatures: FxHashMap<_, _> =
        tables.into_iter().flat_map(|table| rows(table, 10)).filter_map(|row| entry(row).ok()).collect();
    for variable in variables {
        variable.signature = signatures.get(&(variable.start..variable.end, variable.slot, variable.name)).copied();
    }
}
