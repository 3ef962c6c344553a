//! What each instruction pops and pushes.

use jarpress_classfile::VerificationType::{self, Int, Null, Object, Uninitialized, UninitializedThis};
use jarpress_classfile::{Instruction, Version};
use jarpress_names::{ArrayKind, Constant, Kind, Type};

use super::{Checked, Verifier, describe, require};

/// The type to which every initialized value of a kind is assignable.
fn widest(kind: Kind) -> VerificationType {
    match kind {
        Kind::Int => Int,
        Kind::Long => VerificationType::Long,
        Kind::Float => VerificationType::Float,
        Kind::Double => VerificationType::Double,
        Kind::Reference => Object(Type::OBJECT),
    }
}

/// Checks a value's kind. Unlike assignability, this lets uninitialized objects pass as references.
#[inline]
fn of_kind(ty: VerificationType, kind: Kind) -> Checked<VerificationType> {
    let fits = match ty {
        Null | Object(_) | Uninitialized(_) | UninitializedThis => kind == Kind::Reference,
        _ => ty == widest(kind),
    };
    require!(fits, "expected {} but found {}", describe(widest(kind)), describe(ty));
    Ok(ty)
}

impl Verifier<'_> {
    pub(super) fn execute(&mut self, instruction: &Instruction) -> Checked {
        match *instruction {
            Instruction::Nop => Ok(()),
            Instruction::PushNull => self.state.push(Null),
            Instruction::Push(constant) => self.push_constant(constant),
            Instruction::Load(kind, slot) => self.state.push(of_kind(self.state.local(slot.into()), kind)?),
            Instruction::Store(kind, slot) => {
                let value = of_kind(self.state.pop()?, kind)?;
                self.state.store(slot, value)
            }
            Instruction::Increment { slot, .. } => of_kind(self.state.local(slot.into()), Kind::Int).map(drop),
            Instruction::Stack(op) => self.state.rearrange(op),

            Instruction::Binary(op, kind) => self.compute(&[kind, op.right_kind(kind)], kind),
            Instruction::Negate(kind) => self.compute(&[kind], kind),
            Instruction::Convert(conversion) => self.compute(&[conversion.operand()], conversion.result()),
            Instruction::Compare(comparison) => self.compute(&[comparison.operand(); 2], Kind::Int),

            Instruction::If(..) | Instruction::Switch(_) => self.branch(&[Kind::Int], instruction),
            Instruction::IfCompare(..) => self.branch(&[Kind::Int; 2], instruction),
            Instruction::IfNull(..) => self.branch(&[Kind::Reference], instruction),
            Instruction::IfSame(..) => self.branch(&[Kind::Reference; 2], instruction),
            Instruction::Goto(_) => self.branch(&[], instruction),
            Instruction::Jsr(_) | Instruction::Ret(_) => Err("subroutines cannot be verified with frames".to_owned()),
            Instruction::Return(kind) => self.leave_method(kind),
            Instruction::Throw => self.pop(Object(Type::THROWABLE)).map(drop),

            Instruction::Field(access, field) => self.access_field(access, field),
            Instruction::Invoke(kind, method) => self.invoke(kind, method),
            Instruction::InvokeDynamic(site) => self.invoke_dynamic(site),
            Instruction::New(ty) => {
                require!(ty.is_class(), "{ty} is not a class");
                self.state.push(Uninitialized(self.at))
            }
            Instruction::NewArray { ty, dimensions } => {
                let is_possible = (1..=ty.dimensions()).contains(&dimensions.into());
                require!(is_possible, "{ty} cannot be created with {dimensions} lengths");
                (0..dimensions).try_for_each(|_| self.pop_kinds(&[Kind::Int]))?;
                self.state.push(Object(ty))
            }
            Instruction::ArrayLength => {
                self.pop_array(None)?;
                self.state.push(Int)
            }
            Instruction::ArrayLoad(kind) => {
                self.pop(Int)?;
                let of_null_array = if kind == ArrayKind::Reference { Null } else { widest(kind.value()) };
                let component = self.pop_array(Some(kind))?;
                self.state.push(component.map_or(of_null_array, VerificationType::of))
            }
            Instruction::ArrayStore(kind) => {
                self.pop(widest(kind.value()))?;
                self.pop(Int)?;
                self.pop_array(Some(kind)).map(drop)
            }
            Instruction::CheckCast(ty) => {
                self.pop(Object(Type::OBJECT))?;
                self.state.push(Object(ty))
            }
            Instruction::InstanceOf(_) => {
                self.pop(Object(Type::OBJECT))?;
                self.state.push(Int)
            }
            Instruction::MonitorEnter | Instruction::MonitorExit => self.pop_kinds(&[Kind::Reference]),
        }
    }

    pub(super) fn require_release(&self, release: u16) -> Checked {
        require!(self.class.version >= Version::java(release), "the class file is older than Java {release}");
        Ok(())
    }

    fn push_constant(&mut self, constant: Constant) -> Checked {
        match constant {
            Constant::Class(_) => self.require_release(5)?,
            Constant::MethodType(_) | Constant::MethodHandle(_) => self.require_release(7)?,
            Constant::Dynamic(_) => self.require_release(11)?,
            Constant::Int(_) | Constant::Long(_) | Constant::Float(_) | Constant::Double(_) | Constant::String(_) => {}
        }
        self.state.push(VerificationType::of(constant.ty()))
    }

    /// `kinds` are in the order in which they were pushed.
    #[inline]
    fn pop_kinds(&mut self, kinds: &[Kind]) -> Checked {
        kinds.iter().rev().try_for_each(|&kind| of_kind(self.state.pop()?, kind).map(drop))
    }

    fn compute(&mut self, operands: &[Kind], result: Kind) -> Checked {
        self.pop_kinds(operands)?;
        self.state.push(widest(result))
    }

    fn branch(&mut self, operands: &[Kind], instruction: &Instruction) -> Checked {
        self.pop_kinds(operands)?;
        instruction.targets().try_for_each(|target| self.check_flow(self.state.stack(), self.frame_at(target)?))
    }

    /// Pops an array of this kind, or of any. Returns its component type, or `None` for null.
    fn pop_array(&mut self, kind: Option<ArrayKind>) -> Checked<Option<Type>> {
        match self.state.pop()? {
            Null => Ok(None),
            Object(ty) if ty.component().is_some_and(|it| kind.is_none_or(|kind| ArrayKind::of(it) == kind)) => {
                Ok(ty.component())
            }
            other => Err(format!("expected an array that suits the instruction but found {}", describe(other))),
        }
    }

    fn leave_method(&mut self, kind: Option<Kind>) -> Checked {
        let result = self.method.proto().result();
        require!(kind == result.kind(), "the method returns {result}");
        if kind.is_some() {
            self.pop(VerificationType::of(result))?;
        }
        let is_early = self.state.is_this_uninitialized && self.method.is_constructor();
        require!(!is_early, "the constructor returns before it has called `super` or `this`");
        Ok(())
    }
}
