//! Decodes instructions, and turns byte offsets into instruction indices.

use std::ops::Range;

use jarpress_names::{Condition, Constant, FieldAccess, InvokeKind, Type};

use super::{Cursor, Pool, Result};
use crate::opcode::*;
use crate::{Instruction, Label, ReadError, SwitchTable};

/// For each byte offset up to and including the code's length, the instruction that starts there.
pub(super) struct Labels(Vec<Label>);

const NO_INSTRUCTION: Label = Label::MAX;

impl Labels {
    /// An instruction, or the end of the code.
    pub(super) fn boundary(&self, offset: u32) -> Result<Label> {
        match self.0.get(offset as usize) {
            None | Some(&NO_INSTRUCTION) => Err(ReadError::BadOffset(offset)),
            Some(&label) => Ok(label),
        }
    }

    pub(super) fn instruction(&self, offset: u32) -> Result<Label> {
        if offset as usize == self.0.len() - 1 { Err(ReadError::BadOffset(offset)) } else { self.boundary(offset) }
    }

    /// The first instruction that starts at or after `offset`.
    pub(super) fn instruction_from(&self, offset: u32) -> Result<Label> {
        let later = self.0.get(offset as usize..self.0.len() - 1).unwrap_or_default();
        later.iter().copied().find(|&label| label != NO_INSTRUCTION).ok_or(ReadError::BadOffset(offset))
    }

    /// Reads a start and a length.
    pub(super) fn range(&self, input: &mut Cursor<'_>) -> Result<Range<Label>> {
        let (start, len) = (u32::from(input.u16()?), u32::from(input.u16()?));
        Ok(self.instruction(start)?..self.boundary(start + len)?)
    }
}

pub(super) fn decode(bytes: &[u8], pool: Pool<'_>) -> Result<(Vec<Instruction>, Labels)> {
    let mut input = Cursor::new(bytes);
    let mut labels = vec![NO_INSTRUCTION; bytes.len() + 1];
    let mut instructions = Vec::with_capacity(bytes.len() * 2 / 3 + 1);
    while input.remaining() > 0 {
        labels[input.position() as usize] = instructions.len() as Label;
        instructions.push(instruction(&mut input, pool)?);
    }
    labels[bytes.len()] = instructions.len() as Label;

    let labels = Labels(labels);
    let mut outcome = Ok(());
    for instruction in &mut instructions {
        instruction.map_targets(|offset| {
            labels.instruction(offset).unwrap_or_else(|error| {
                outcome = Err(error);
                NO_INSTRUCTION
            })
        });
    }
    outcome.map(|()| (instructions, labels))
}

/// The targets of the result are still byte offsets. One before the start of the code wraps to one far past its end.
#[inline]
fn instruction(input: &mut Cursor<'_>, pool: Pool<'_>) -> Result<Instruction> {
    use Instruction::*;
    let offset = input.position();
    let opcode = input.u8()?;
    let after = |first: u8| usize::from(opcode - first);
    let near = |input: &mut Cursor<'_>| input.u16().map(|by| offset.wrapping_add_signed(by.cast_signed().into()));
    let far = |input: &mut Cursor<'_>| input.i32().map(|by| offset.wrapping_add_signed(by));
    let invoke = |kind: InvokeKind, index: u16| pool.method(index, kind).map(|(kind, method)| Invoke(kind, method));
    Ok(match opcode {
        NOP => Nop,
        ACONST_NULL => PushNull,
        ICONST_M1..=ICONST_5 => Push(Constant::Int(i32::from(opcode) - i32::from(ICONST_0))),
        LCONST_0..=LCONST_1 => Push(Constant::Long((opcode - LCONST_0).into())),
        FCONST_0..=FCONST_2 => Push(Constant::Float(f32::from(opcode - FCONST_0).to_bits())),
        DCONST_0..=DCONST_1 => Push(Constant::Double(f64::from(opcode - DCONST_0).to_bits())),
        BIPUSH => Push(Constant::Int(input.u8()?.cast_signed().into())),
        SIPUSH => Push(Constant::Int(input.u16()?.cast_signed().into())),
        LDC => Push(pooled_constant(pool, input.u8()?.into(), 1)?),
        LDC_W => Push(pooled_constant(pool, input.u16()?, 1)?),
        LDC2_W => Push(pooled_constant(pool, input.u16()?, 2)?),
        ILOAD..=ALOAD => Load(KINDS[after(ILOAD)], input.u8()?.into()),
        ILOAD_0..=ALOAD_3 => Load(KINDS[after(ILOAD_0) / 4], (after(ILOAD_0) % 4) as u16),
        IALOAD..=SALOAD => ArrayLoad(ARRAY_KINDS[after(IALOAD)]),
        ISTORE..=ASTORE => Store(KINDS[after(ISTORE)], input.u8()?.into()),
        ISTORE_0..=ASTORE_3 => Store(KINDS[after(ISTORE_0) / 4], (after(ISTORE_0) % 4) as u16),
        IASTORE..=SASTORE => ArrayStore(ARRAY_KINDS[after(IASTORE)]),
        POP..=SWAP => Stack(STACK_OPS[after(POP)]),
        IADD..=DREM => Binary(ARITHMETIC_OPS[after(IADD) / 4], KINDS[after(IADD) % 4]),
        INEG..=DNEG => Negate(KINDS[after(INEG)]),
        ISHL..=LXOR => Binary(BIT_OPS[after(ISHL) / 2], KINDS[after(ISHL) % 2]),
        IINC => Increment { slot: input.u8()?.into(), by: input.u8()?.cast_signed().into() },
        I2L..=I2S => Convert(CONVERSIONS[after(I2L)]),
        LCMP..=DCMPG => Compare(COMPARISONS[after(LCMP)]),
        IFEQ..=IFLE => If(CONDITIONS[after(IFEQ)], near(input)?),
        IF_ICMPEQ..=IF_ICMPLE => IfCompare(CONDITIONS[after(IF_ICMPEQ)], near(input)?),
        IF_ACMPEQ..=IF_ACMPNE => IfSame(CONDITIONS[after(IF_ACMPEQ)], near(input)?),
        IFNULL => IfNull(Condition::Eq, near(input)?),
        IFNONNULL => IfNull(Condition::Ne, near(input)?),
        GOTO => Goto(near(input)?),
        GOTO_W => Goto(far(input)?),
        JSR => Jsr(near(input)?),
        JSR_W => Jsr(far(input)?),
        RET => Ret(input.u8()?.into()),
        TABLESWITCH | LOOKUPSWITCH => Switch(Box::new(switch(input, opcode, far)?)),
        IRETURN..=ARETURN => Return(Some(KINDS[after(IRETURN)])),
        RETURN => Return(None),
        GETSTATIC => Field(FieldAccess::GetStatic, pool.field(input.u16()?)?),
        PUTSTATIC => Field(FieldAccess::PutStatic, pool.field(input.u16()?)?),
        GETFIELD => Field(FieldAccess::GetField, pool.field(input.u16()?)?),
        PUTFIELD => Field(FieldAccess::PutField, pool.field(input.u16()?)?),
        INVOKEVIRTUAL => invoke(InvokeKind::Virtual, input.u16()?)?,
        INVOKESPECIAL => invoke(InvokeKind::Special, input.u16()?)?,
        INVOKESTATIC => invoke(InvokeKind::Static, input.u16()?)?,
        INVOKEINTERFACE => invoke(InvokeKind::Interface, padded_index(input)?)?,
        INVOKEDYNAMIC => InvokeDynamic(pool.call_site(padded_index(input)?)?),
        NEW => New(pool.class(input.u16()?)?),
        NEWARRAY => match NEWARRAY_TYPES.get(usize::from(input.u8()?.wrapping_sub(FIRST_NEWARRAY_TYPE))) {
            Some(component) => new_array(component.array(), 1)?,
            None => return Err(ReadError::Malformed("`newarray` names an unknown type")),
        },
        ANEWARRAY => new_array(pool.class(input.u16()?)?.array(), 1)?,
        MULTIANEWARRAY => new_array(pool.class(input.u16()?)?, input.u8()?)?,
        ARRAYLENGTH => ArrayLength,
        ATHROW => Throw,
        CHECKCAST => CheckCast(pool.class(input.u16()?)?),
        INSTANCEOF => InstanceOf(pool.class(input.u16()?)?),
        MONITORENTER => MonitorEnter,
        MONITOREXIT => MonitorExit,
        WIDE => wide(input)?,
        _ => return Err(ReadError::BadOpcode(opcode)),
    })
}

fn wide(input: &mut Cursor<'_>) -> Result<Instruction> {
    let (opcode, slot) = (input.u8()?, input.u16()?);
    Ok(match opcode {
        ILOAD..=ALOAD => Instruction::Load(KINDS[usize::from(opcode - ILOAD)], slot),
        ISTORE..=ASTORE => Instruction::Store(KINDS[usize::from(opcode - ISTORE)], slot),
        IINC => Instruction::Increment { slot, by: input.u16()?.cast_signed() },
        RET => Instruction::Ret(slot),
        _ => return Err(ReadError::Malformed("`wide` precedes an instruction that has no wide form")),
    })
}

/// A pool index, followed by two bytes that add nothing to it.
fn padded_index(input: &mut Cursor<'_>) -> Result<u16> {
    Ok((input.u32()? >> 16) as u16)
}

fn pooled_constant(pool: Pool<'_>, index: u16, slots: u16) -> Result<Constant> {
    let constant = pool.constant(index)?;
    if constant.ty().slots() != slots {
        return Err(ReadError::BadConstant { index, expected: "a constant of the width that the instruction loads" });
    }
    Ok(constant)
}

fn new_array(ty: Type, dimensions: u8) -> Result<Instruction> {
    if dimensions == 0 || !(usize::from(dimensions)..=255).contains(&ty.dimensions()) {
        return Err(ReadError::Malformed("an array is created with an impossible number of dimensions"));
    }
    Ok(Instruction::NewArray { ty, dimensions })
}

/// Cases that lead to the default are left out: they are how a `tableswitch` spells its gaps.
fn switch(input: &mut Cursor<'_>, opcode: u8, target: impl Fn(&mut Cursor<'_>) -> Result<u32>) -> Result<SwitchTable> {
    input.bytes(input.position().wrapping_neg() as usize % 4)?;
    let default = target(input)?;
    let mut cases = Vec::new();
    if opcode == TABLESWITCH {
        for key in input.i32()?..=input.i32()? {
            cases.push((key, target(input)?));
        }
    } else {
        let count = input.u32()?;
        cases = input.repeat(count as usize, |input| Ok((input.i32()?, target(input)?)))?;
    }
    if !cases.is_sorted_by(|a, b| a.0 < b.0) || (opcode == TABLESWITCH && cases.is_empty()) {
        return Err(ReadError::Malformed("the keys of a switch are not in ascending order"));
    }
    cases.retain(|&(_, target)| target != default);
    Ok(SwitchTable { cases, default })
}
