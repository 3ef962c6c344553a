//! Estimates of how many bytes a body takes once it is lowered, without its share of the constant pool.

use jarpress_ir::{Def, Function, Literal, Op, Tail, Value, ValueType};
use jarpress_names::InvokeKind;

/// The estimated size of a body.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct CodeSize {
    /// Bytes of instructions.
    pub code: u32,
    /// Stack map frames.
    pub frames: u32,
    /// Rows of the exception table.
    pub handlers: u32,
}

/// The bytes of the instructions for an operation, without its operands.
pub fn op_size(op: Op) -> u32 {
    match op {
        Op::Binary(..) | Op::Negate(_) | Op::Convert(_) | Op::Compare(_) => 1,
        Op::ArrayLength | Op::ArrayLoad(_) | Op::ArrayStore(_) | Op::MonitorEnter | Op::MonitorExit => 1,
        Op::ConstClass(_) | Op::ConstMethodType(_) | Op::ConstMethodHandle(_) | Op::ConstDynamic(_) => 2,
        Op::Invoke(InvokeKind::Interface, _) | Op::InvokeDynamic(_) => 5,
        Op::Field(..) | Op::Invoke(..) | Op::Construct(_) | Op::CheckCast(_) | Op::InstanceOf(_) => 3,
        Op::NewArray { .. } => 3,
        Op::New(_) | Op::NullCheck => 4,
    }
}

/// The bytes of the instruction that pushes a literal.
pub fn literal_size(literal: Literal) -> u32 {
    match literal {
        Literal::Null | Literal::Int(-1..=5) | Literal::Long(0 | 1) | Literal::Float(0) | Literal::Double(0) => 1,
        Literal::Int(-128..=127) | Literal::Float(_) | Literal::String(_) => 2,
        Literal::Int(_) | Literal::Long(_) | Literal::Double(_) => 3,
    }
}

/// Estimates a body in normal form.
pub fn code_size(function: &Function) -> CodeSize {
    let uses = function.use_counts();
    // A value with one use mostly stays on the stack.
    let operands = |values: &[Value]| -> u32 {
        let load = |&value: &Value| match function[value].def {
            Def::Literal(literal) => literal_size(literal),
            Def::Prim(_) => u32::from(uses[value] > 1),
            _ => 1,
        };
        values.iter().map(load).sum()
    };
    let mut size = CodeSize { code: 0, frames: 0, handlers: function.chains().len() as u32 };
    for &cont in function.conts() {
        for (value, prim) in function.prims_of(cont) {
            let is_stored = function[value].ty != ValueType::Void && uses[value] != 1;
            size.code += op_size(prim.op) + operands(&prim.args) + u32::from(is_stored);
        }
        let tail = &function[cont].tail;
        let (code, frames) = match tail {
            Tail::InvokeContinuation(jump) if jump.target == function.return_cont() => (1, 0),
            Tail::InvokeContinuation(jump) => (2 + jump.args.len() as u32, 0),
            Tail::Branch(branch) => {
                let is_implicit =
                    matches!(function.as_literal(branch.operands[1]), Some(Literal::Null | Literal::Int(0)));
                (3 - u32::from(is_implicit), 1)
            }
            Tail::Switch(switch) => (12 + 6 * switch.cases.len() as u32, switch.cases.len() as u32),
            Tail::Throw { .. } => (1, 0),
            Tail::Unreachable => (2, 0),
        };
        size.code += code + operands(tail.operands());
        size.frames += frames;
    }
    size.frames += size.handlers;
    size
}
