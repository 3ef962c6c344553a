//! Encodes instructions, and turns instruction indices into byte offsets.
//!
//! Every jump starts in its short form. If a `goto` then cannot reach its target, it is marked as wide and the code is
//! encoded again, since that moves other instructions and changes the padding of switches. Marks are only added, so
//! this ends.

use std::ops::Range;

use jarpress_names::{BinaryOp, Condition, Constant, FieldAccess, InvokeKind, Kind, MethodRef, Type};

use super::Output;
use super::encoding::Push;
use crate::opcode::*;
use crate::{Instruction, Label, SwitchTable, WriteErrorKind};

/// The byte offset of each instruction, then the length of the code.
pub(super) struct Offsets(Vec<u16>);

impl Offsets {
    pub(super) fn of(&self, out: &mut Output, label: Label) -> u16 {
        self.0.get(label as usize).copied().unwrap_or_else(|| {
            out.fail(WriteErrorKind::Malformed("a table names a place past the end of the code"));
            0
        })
    }

    pub(super) fn write(&self, out: &mut Output, label: Label) {
        let offset = self.of(out, label);
        out.u16(offset);
    }

    /// Writes a start and a length.
    pub(super) fn write_range(&self, out: &mut Output, range: Range<Label>) {
        let (start, end) = (self.of(out, range.start), self.of(out, range.end));
        out.u16(start);
        out.u16(end.saturating_sub(start));
    }
}

/// A jump's operand, which is filled in once all offsets are known.
struct Jump {
    from: Label,
    to: Label,
    position: usize,
    is_wide: bool,
}

pub(super) fn write(out: &mut Output, instructions: &[Instruction]) -> Result<Offsets, WriteErrorKind> {
    if instructions.is_empty() {
        return Err(WriteErrorKind::Malformed("a body has no instructions"));
    }
    let mut encoder = Encoder { start: out.len(), out, at: 0, jumps: Vec::new(), wide_jumps: Vec::new() };
    loop {
        let offsets = encoder.encode_all(instructions)?;
        if encoder.link(instructions, &offsets)? {
            return Ok(offsets);
        }
        encoder.out.truncate(encoder.start);
    }
}

struct Encoder<'a> {
    out: &'a mut Output,
    /// Where the code starts in the output.
    start: usize,
    at: Label,
    jumps: Vec<Jump>,
    /// The `goto`s and `jsr`s that need their wide form, in ascending order.
    wide_jumps: Vec<Label>,
}

impl Encoder<'_> {
    fn offset(&self) -> usize {
        self.out.len() - self.start
    }

    fn encode_all(&mut self, instructions: &[Instruction]) -> Result<Offsets, WriteErrorKind> {
        let mut offsets = Vec::with_capacity(instructions.len() + 1);
        for (at, instruction) in (0..).zip(instructions) {
            self.at = at;
            offsets.push(self.offset() as u16);
            self.encode(instruction).ok_or(WriteErrorKind::BadInstruction(at))?;
        }
        offsets.push(u16::try_from(self.offset()).map_err(|_| WriteErrorKind::CodeTooLarge(self.offset()))?);
        Ok(Offsets(offsets))
    }

    /// Fills in the jumps. Returns `false` if some had to be marked as wide instead.
    fn link(&mut self, instructions: &[Instruction], Offsets(offsets): &Offsets) -> Result<bool, WriteErrorKind> {
        let known_wide = self.wide_jumps.len();
        for Jump { from, to, position, is_wide } in self.jumps.drain(..) {
            let target = offsets[..instructions.len()].get(to as usize).ok_or(WriteErrorKind::BadInstruction(from))?;
            let distance = i32::from(*target) - i32::from(offsets[from as usize]);
            if is_wide {
                self.out.overwrite(position, &distance.to_be_bytes());
            } else if let Ok(distance) = i16::try_from(distance) {
                self.out.overwrite(position, &distance.to_be_bytes());
            } else if matches!(instructions[from as usize], Instruction::Goto(_) | Instruction::Jsr(_)) {
                self.wide_jumps.push(from);
            } else {
                return Err(WriteErrorKind::BranchTooFar(from));
            }
        }
        self.wide_jumps.sort_unstable();
        Ok(self.wide_jumps.len() == known_wide)
    }

    /// Returns `None` if the JVM has no such instruction.
    fn encode(&mut self, instruction: &Instruction) -> Option<()> {
        use Instruction::*;
        match *instruction {
            Nop => self.out.u8(NOP),
            PushNull => self.out.u8(ACONST_NULL),
            Push(Constant::Class(ty)) if !ty.is_reference() => return None,
            Push(constant) => self.push(constant),
            Load(kind, slot @ ..4) => self.out.u8(ILOAD_0 + 4 * kind as u8 + slot as u8),
            Load(kind, slot) => self.with_slot(ILOAD + kind as u8, slot),
            Store(kind, slot @ ..4) => self.out.u8(ISTORE_0 + 4 * kind as u8 + slot as u8),
            Store(kind, slot) => self.with_slot(ISTORE + kind as u8, slot),
            Increment { slot: slot @ ..256, by: by @ -128..128 } => self.out.bytes(&[IINC, slot as u8, by as u8]),
            Increment { slot, by } => {
                self.out.bytes([[WIDE, IINC], slot.to_be_bytes(), by.to_be_bytes()].as_flattened())
            }
            Stack(op) => self.out.u8(POP + op as u8),
            Binary(op, kind) => self.out.u8(binary_opcode(op, kind)?),
            Negate(Kind::Reference) => return None,
            Negate(kind) => self.out.u8(INEG + kind as u8),
            Convert(conversion) => self.out.u8(I2L + conversion as u8),
            Compare(comparison) => self.out.u8(LCMP + comparison as u8),
            If(condition, target) => self.branch(IFEQ + condition as u8, target),
            IfCompare(condition, target) => self.branch(IF_ICMPEQ + condition as u8, target),
            IfNull(condition @ (Condition::Eq | Condition::Ne), target) => {
                self.branch(IFNULL + condition as u8, target)
            }
            IfSame(condition @ (Condition::Eq | Condition::Ne), to) => self.branch(IF_ACMPEQ + condition as u8, to),
            IfNull(..) | IfSame(..) => return None,
            Goto(target) => self.jump(GOTO, GOTO_W, target),
            Jsr(target) => self.jump(JSR, JSR_W, target),
            Ret(slot) => self.with_slot(RET, slot),
            Switch(ref table) => self.switch(table)?,
            Return(kind) => self.out.u8(kind.map_or(RETURN, |kind| IRETURN + kind as u8)),
            Throw => self.out.u8(ATHROW),
            Field(access, field) => {
                self.out.u8(match access {
                    FieldAccess::GetStatic => GETSTATIC,
                    FieldAccess::PutStatic => PUTSTATIC,
                    FieldAccess::GetField => GETFIELD,
                    FieldAccess::PutField => PUTFIELD,
                });
                self.out.pooled(|pool| pool.field(field));
            }
            Invoke(kind, method) => self.invoke(kind, method)?,
            InvokeDynamic(site) => {
                self.out.u8(INVOKEDYNAMIC);
                self.out.pooled(|pool| pool.call_site(site));
                self.out.u16(0);
            }
            New(ty) => self.with_class(NEW, ty)?,
            NewArray { ty, dimensions } => self.new_array(ty, dimensions)?,
            ArrayLength => self.out.u8(ARRAYLENGTH),
            ArrayLoad(kind) => self.out.u8(IALOAD + kind as u8),
            ArrayStore(kind) => self.out.u8(IASTORE + kind as u8),
            CheckCast(ty) => self.with_class(CHECKCAST, ty)?,
            InstanceOf(ty) => self.with_class(INSTANCEOF, ty)?,
            MonitorEnter => self.out.u8(MONITORENTER),
            MonitorExit => self.out.u8(MONITOREXIT),
        }
        Some(())
    }

    fn push(&mut self, constant: Constant) {
        match Push::of(constant) {
            Push::Opcode(opcode) => self.out.u8(opcode),
            Push::Byte(value) => self.out.bytes(&[BIPUSH, value.cast_unsigned()]),
            Push::Short(value) => {
                self.out.u8(SIPUSH);
                self.out.u16(value.cast_unsigned());
            }
            form @ (Push::Pooled | Push::PooledWide) => {
                let entry = self.out.pool.constant(constant);
                if self.out.pool.has_short_index(entry) {
                    self.out.u8(LDC);
                    self.out.short_index(entry);
                } else {
                    self.out.u8(if form == Push::Pooled { LDC_W } else { LDC2_W });
                    self.out.index(entry);
                }
            }
        }
    }

    fn with_slot(&mut self, opcode: u8, slot: u16) {
        match slot.to_be_bytes() {
            [0, slot] => self.out.bytes(&[opcode, slot]),
            [high, low] => self.out.bytes(&[WIDE, opcode, high, low]),
        }
    }

    fn with_class(&mut self, opcode: u8, ty: Type) -> Option<()> {
        self.out.u8(opcode);
        ty.is_reference().then(|| self.out.class(ty))
    }

    fn invoke(&mut self, kind: InvokeKind, method: MethodRef) -> Option<()> {
        self.out.u8(match kind {
            InvokeKind::Static | InvokeKind::InterfaceStatic => INVOKESTATIC,
            InvokeKind::Special | InvokeKind::InterfaceSpecial => INVOKESPECIAL,
            InvokeKind::Virtual => INVOKEVIRTUAL,
            InvokeKind::Interface => INVOKEINTERFACE,
        });
        self.out.pooled(|pool| pool.method(kind, method));
        if kind == InvokeKind::Interface {
            self.out.bytes(&[u8::try_from(1 + method.proto.param_slots()).ok()?, 0]);
        }
        Some(())
    }

    fn new_array(&mut self, ty: Type, dimensions: u8) -> Option<()> {
        let component = ty.component()?;
        if dimensions != 1 {
            self.with_class(MULTIANEWARRAY, ty)?;
            (2..=ty.dimensions()).contains(&dimensions.into()).then(|| self.out.u8(dimensions))
        } else if let Some(position) = NEWARRAY_TYPES.iter().position(|&primitive| primitive == component) {
            self.out.bytes(&[NEWARRAY, FIRST_NEWARRAY_TYPE + position as u8]);
            Some(())
        } else {
            self.with_class(ANEWARRAY, component)
        }
    }

    fn target(&mut self, to: Label, is_wide: bool) {
        self.jumps.push(Jump { from: self.at, to, position: self.out.len(), is_wide });
        if is_wide { self.out.i32(0) } else { self.out.u16(0) }
    }

    fn branch(&mut self, opcode: u8, target: Label) {
        self.out.u8(opcode);
        self.target(target, false);
    }

    fn jump(&mut self, opcode: u8, wide_opcode: u8, target: Label) {
        let is_wide = self.wide_jumps.binary_search(&self.at).is_ok();
        self.out.u8(if is_wide { wide_opcode } else { opcode });
        self.target(target, is_wide);
    }

    fn switch(&mut self, table: &SwitchTable) -> Option<()> {
        if !table.cases.is_sorted_by(|a, b| a.0 < b.0) {
            return None;
        }
        let (dense_keys, _) = table.shortest_form();
        self.out.u8(if dense_keys.is_some() { TABLESWITCH } else { LOOKUPSWITCH });
        self.out.bytes(&[0; 3][..self.offset().wrapping_neg() % 4]);
        self.target(table.default, true);
        if let Some(keys) = dense_keys {
            self.out.i32(*keys.start());
            self.out.i32(*keys.end());
            let mut cases = table.needed_cases().peekable();
            for key in keys {
                self.target(cases.next_if(|case| case.0 == key).map_or(table.default, |(_, target)| target), true);
            }
        } else {
            self.out.i32(table.needed_cases().count() as i32);
            for (key, target) in table.needed_cases() {
                self.out.i32(key);
                self.target(target, true);
            }
        }
        Some(())
    }
}

fn binary_opcode(op: BinaryOp, kind: Kind) -> Option<u8> {
    match ((op as u8).checked_sub(BinaryOp::Shl as u8), kind) {
        (_, Kind::Reference) | (Some(_), Kind::Float | Kind::Double) => None,
        (Some(bit_op), _) => Some(ISHL + 2 * bit_op + kind as u8),
        (None, _) => Some(IADD + 4 * op as u8 + kind as u8),
    }
}
