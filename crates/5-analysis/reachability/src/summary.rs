//! The one description of a method's body that the tracer reads, made from its bytecode or from its CPS.

use indexmap::IndexSet;
use jarpress_classfile::{Code, Instruction, VerificationType};
use jarpress_ir::{Function, Op, ValueType};
use jarpress_names::{CallSite, Constant, FieldAccess, FieldRef, InvokeKind, MethodRef, Type};
use rustc_hash::FxBuildHasher;

/// One thing that a body needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Reference {
    /// A type that only has to exist: in a cast, a test, an array, a handler or a frame.
    Type(Type),
    /// A class literal that may reach reflection.
    Exposed(Type),
    /// An allocation.
    New(Type),
    /// A read or a write.
    Field(FieldAccess, FieldRef),
    /// A call. Constructors come as [`InvokeKind::Special`].
    Invoke(InvokeKind, MethodRef),
    /// An `invokedynamic`.
    CallSite(CallSite),
    /// A method type, a handle or a dynamic constant.
    Constant(Constant),
}

/// Few bodies have more distinct references.
const MAX_RESERVED: usize = 56;

#[derive(Default)]
struct Summary(IndexSet<Reference, FxBuildHasher>);

impl Summary {
    fn add(&mut self, reference: Reference) {
        if !matches!(reference, Reference::Type(Type::OBJECT | Type::STRING)) {
            self.0.insert(reference);
        }
    }
}

/// Whether a call only asks a `Class` for something that is plain data, such as its name or its loader.
fn is_inspection(method: MethodRef) -> bool {
    let result = method.proto.result();
    method.holder == Type::CLASS
        && method.proto.params().is_empty()
        && (!result.is_reference() || result == Type::STRING || result.internal_name() == b"java/lang/ClassLoader")
}

pub(crate) fn of_bytecode(code: &Code) -> Vec<Reference> {
    let mut summary = Summary::default();
    for (index, instruction) in code.instructions.iter().enumerate() {
        summary.add(match *instruction {
            Instruction::Push(Constant::Class(ty)) => match code.instructions.get(index + 1) {
                Some(&Instruction::Invoke(_, method)) if is_inspection(method) => Reference::Type(ty),
                Some(Instruction::IfSame(..)) => Reference::Type(ty),
                _ => Reference::Exposed(ty),
            },
            Instruction::Push(
                constant @ (Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_)),
            ) => Reference::Constant(constant),
            Instruction::Field(access, field) => Reference::Field(access, field),
            Instruction::Invoke(kind, method) => Reference::Invoke(kind, method),
            Instruction::InvokeDynamic(site) => Reference::CallSite(site),
            Instruction::New(ty) => Reference::New(ty),
            Instruction::NewArray { ty, .. } | Instruction::CheckCast(ty) | Instruction::InstanceOf(ty) => {
                Reference::Type(ty)
            }
            _ => continue,
        });
    }
    code.handlers.iter().filter_map(|handler| handler.catch).for_each(|ty| summary.add(Reference::Type(ty)));
    for entry in code.frames.iter().flat_map(|frame| frame.locals.iter().chain(&frame.stack)) {
        if let VerificationType::Object(ty) = *entry {
            summary.add(Reference::Type(ty));
        }
    }
    summary.0.into_iter().collect()
}

/// A class literal is never [`Reference::Exposed`] here. Optimization exposes no class that was not exposed before, and
/// the tracer remembers those.
pub(crate) fn of_function(function: &Function) -> Vec<Reference> {
    let mut summary =
        Summary(IndexSet::with_capacity_and_hasher(function.value_count().min(MAX_RESERVED), FxBuildHasher));
    for (value, prim) in function.prims() {
        // A pass may have given the result a more exact type, which may then end up in a frame.
        if let ValueType::Ref(ty) = function[value].ty
            && !matches!(ty, Type::OBJECT | Type::STRING)
            && function[value].ty != prim.op.result_type(None)
        {
            summary.add(Reference::Type(ty));
        }
        summary.add(match prim.op {
            Op::ConstMethodType(proto) => Reference::Constant(Constant::MethodType(proto)),
            Op::ConstMethodHandle(handle) => Reference::Constant(Constant::MethodHandle(handle)),
            Op::ConstDynamic(constant) => Reference::Constant(Constant::Dynamic(constant)),
            Op::Field(access, field) => Reference::Field(access, field),
            Op::Invoke(kind, method) => Reference::Invoke(kind, method),
            Op::Construct(method) => Reference::Invoke(InvokeKind::Special, method),
            Op::InvokeDynamic(site) => Reference::CallSite(site),
            Op::New(ty) => Reference::New(ty),
            Op::ConstClass(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => {
                Reference::Type(ty)
            }
            Op::Binary(..) | Op::Negate(_) | Op::Convert(_) | Op::Compare(_) => continue,
            Op::ArrayLength | Op::ArrayLoad(_) | Op::ArrayStore(_) => continue,
            Op::NullCheck | Op::MonitorEnter | Op::MonitorExit => continue,
        });
    }
    function.chains().iter().filter_map(|&chain| function[chain].catch).for_each(|ty| summary.add(Reference::Type(ty)));
    for &param in function.conts().iter().flat_map(|&cont| &function[cont].params) {
        if let ValueType::Ref(ty) = function[param].ty {
            summary.add(Reference::Type(ty));
        }
    }
    summary.0.into_iter().collect()
}
