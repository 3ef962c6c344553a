//! Which instruction each primitive is.

use std::sync::LazyLock;

use jarpress_classfile::Instruction;
use jarpress_ir::{Function, Op};
use jarpress_names::{Constant, InvokeKind, MethodRef, Symbol};
use jarpress_program::Body;

/// The operations of a body, whichever form it is in. Bytecode that cannot be decoded has none.
pub fn operations(body: Body<'_>) -> impl Iterator<Item = Op> {
    let (function, code) = match body {
        Body::Absent => (None, None),
        Body::Bytecode(code) => (None, code.decode_instructions().ok()),
        Body::Lifted(function) => (Some(function), None),
    };
    let of_code: Vec<Op> = code.iter().flat_map(|code| &code.instructions).filter_map(op_of).collect();
    function.into_iter().flat_map(Function::prims).map(|(_, prim)| prim.op).chain(of_code)
}

/// The primitive that an instruction is, if it computes something from the top of the stack.
pub(crate) fn op_of(instruction: &Instruction) -> Option<Op> {
    Some(match *instruction {
        Instruction::Push(Constant::Class(ty)) => Op::ConstClass(ty),
        Instruction::Push(Constant::MethodType(proto)) => Op::ConstMethodType(proto),
        Instruction::Push(Constant::MethodHandle(handle)) => Op::ConstMethodHandle(handle),
        Instruction::Push(Constant::Dynamic(constant)) => Op::ConstDynamic(constant),
        Instruction::Binary(op, kind) => Op::Binary(op, kind),
        Instruction::Negate(kind) => Op::Negate(kind),
        Instruction::Convert(conversion) => Op::Convert(conversion),
        Instruction::Compare(comparison) => Op::Compare(comparison),
        Instruction::Field(access, field) => Op::Field(access, field),
        Instruction::Invoke(InvokeKind::Special, method) if method.name == Symbol::INIT => Op::Construct(method),
        Instruction::Invoke(kind, method) => Op::Invoke(kind, method),
        Instruction::InvokeDynamic(site) => Op::InvokeDynamic(site),
        Instruction::New(ty) => Op::New(ty),
        Instruction::NewArray { ty, dimensions } => Op::NewArray { ty, dimensions },
        Instruction::ArrayLength => Op::ArrayLength,
        Instruction::ArrayLoad(kind) => Op::ArrayLoad(kind),
        Instruction::ArrayStore(kind) => Op::ArrayStore(kind),
        Instruction::CheckCast(ty) => Op::CheckCast(ty),
        Instruction::InstanceOf(ty) => Op::InstanceOf(ty),
        Instruction::MonitorEnter => Op::MonitorEnter,
        Instruction::MonitorExit => Op::MonitorExit,
        _ => return None,
    })
}

static GET_CLASS: LazyLock<MethodRef> =
    LazyLock::new(|| MethodRef::known("java/lang/Object", "getClass", "()Ljava/lang/Class;"));

/// The instruction for a primitive. That of a null check leaves a reference to be popped.
pub(crate) fn instruction_of(op: Op) -> Instruction {
    match op {
        Op::ConstClass(ty) => Instruction::Push(Constant::Class(ty)),
        Op::ConstMethodType(proto) => Instruction::Push(Constant::MethodType(proto)),
        Op::ConstMethodHandle(handle) => Instruction::Push(Constant::MethodHandle(handle)),
        Op::ConstDynamic(constant) => Instruction::Push(Constant::Dynamic(constant)),
        Op::Binary(op, kind) => Instruction::Binary(op, kind),
        Op::Negate(kind) => Instruction::Negate(kind),
        Op::Convert(conversion) => Instruction::Convert(conversion),
        Op::Compare(comparison) => Instruction::Compare(comparison),
        Op::Field(access, field) => Instruction::Field(access, field),
        Op::Construct(method) => Instruction::Invoke(InvokeKind::Special, method),
        Op::Invoke(kind, method) => Instruction::Invoke(kind, method),
        Op::InvokeDynamic(site) => Instruction::InvokeDynamic(site),
        Op::New(ty) => Instruction::New(ty),
        Op::NewArray { ty, dimensions } => Instruction::NewArray { ty, dimensions },
        Op::ArrayLength => Instruction::ArrayLength,
        Op::ArrayLoad(kind) => Instruction::ArrayLoad(kind),
        Op::ArrayStore(kind) => Instruction::ArrayStore(kind),
        Op::CheckCast(ty) => Instruction::CheckCast(ty),
        Op::InstanceOf(ty) => Instruction::InstanceOf(ty),
        Op::NullCheck => Instruction::Invoke(InvokeKind::Virtual, *GET_CLASS),
        Op::MonitorEnter => Instruction::MonitorEnter,
        Op::MonitorExit => Instruction::MonitorExit,
    }
}
