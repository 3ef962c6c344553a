//! The uses of enum values that an `int` could not stand in for.

use jarpress_analysis::Linker;
use jarpress_classfile::Visit;
use jarpress_ir::{Function, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{MethodRef, Symbol, Type};
use jarpress_program::{MethodId, Program, visit_op};

use super::helpers::Helper;
use super::{Candidates, is_array_clone, rewrite};

/// The candidates that a body rules out, perhaps with repeats.
pub(super) fn escaping(program: &Program, candidates: &Candidates, method: MethodId, function: &Function) -> Vec<Type> {
    let mut check = Check { linker: Linker::of(program, method), candidates, method, function, escaping: Vec::new() };
    if rewrite::is_dropped(program, candidates, method) {
        return Vec::new();
    }
    function.prims().for_each(|(value, prim)| check.prim(value, prim));
    for &cont in function.conts() {
        match &function[cont].tail {
            Tail::Branch(branch) => {
                let [left, right] = branch.operands;
                let (typed, other) = if check.type_of(left).is_some() { (left, right) } else { (right, left) };
                check.flow(other, check.type_of(typed).unwrap_or(Type::OBJECT));
            }
            Tail::Throw { exception, .. } => check.flow(*exception, Type::OBJECT),
            _ => {}
        }
    }
    for jump in function.jumps() {
        for (&arg, &phi) in jump.args.iter().zip(function[jump.target].phis()) {
            check.flow(arg, check.type_of(phi).unwrap_or(Type::OBJECT));
        }
    }
    check.escaping
}

struct Check<'a> {
    linker: Linker<'a>,
    candidates: &'a Candidates,
    method: MethodId,
    function: &'a Function,
    escaping: Vec<Type>,
}

impl Check<'_> {
    /// A value's type, if that is a candidate or an array of one. The clone of such an array counts as one too.
    fn type_of(&self, value: Value) -> Option<Type> {
        let ty = match (self.function.as_prim(value).map(|prim| prim.op), self.function[value].ty) {
            (Some(Op::Invoke(_, method)), _) if is_array_clone(method) => method.holder,
            (_, ValueType::Ref(ty)) => ty,
            _ => return None,
        };
        self.candidates.behind(ty).map(|_| ty)
    }

    fn reject(&mut self, ty: Type) {
        self.escaping.extend(self.candidates.behind(ty));
    }

    /// A value goes into a place of type `expected`.
    fn flow(&mut self, value: Value, expected: Type) {
        let actual = self.type_of(value);
        if (actual != Some(expected) && self.function.as_literal(value) != Some(Literal::Null))
            || expected.dimensions() > 1
        {
            actual.into_iter().chain([expected]).for_each(|ty| self.reject(ty));
        }
    }

    fn prim(&mut self, value: Value, prim: &Prim) {
        let program = self.linker.program;
        let first = prim.args.first().and_then(|&arg| self.type_of(arg));
        let is_in_initializer =
            |ty: Type| program[self.method].reference().holder == ty && program[self.method].name() == Symbol::CLINIT;
        match (prim.op, first) {
            (Op::NullCheck | Op::ArrayLength, _) => {}
            (Op::CheckCast(ty), Some(actual)) if ty == actual => {}
            (Op::NewArray { ty, .. }, _) if ty.dimensions() == 1 => {}
            (Op::New(ty), _) if is_in_initializer(ty) => {}
            (Op::ArrayLoad(_), array) => {
                let element = array.and_then(Type::component);
                self.flow(value, element.unwrap_or(Type::OBJECT));
            }
            (Op::ArrayStore(_), array) => {
                self.flow(prim.args[2], array.and_then(Type::component).unwrap_or(Type::OBJECT))
            }
            (Op::Invoke(_, method), Some(ty))
                if !ty.is_array() && Helper::standing_for(self.linker, prim.op).is_some() =>
            {
                self.reject_unless(
                    method.holder == ty || method.holder == Type::ENUM || method.holder == Type::OBJECT,
                    ty,
                );
            }
            (Op::Field(access, field), _) => {
                self.operands(prim, 0);
                if self.candidates.behind(field.ty).is_some() {
                    self.reject_unless(
                        self.linker.field(access, field).is_some() && field.ty.dimensions() <= 1,
                        field.ty,
                    );
                }
            }
            (Op::Invoke(_, method) | Op::Construct(method), _) => self.call(prim, method),
            (op, _) => {
                prim.args.iter().for_each(|&arg| self.flow(arg, Type::OBJECT));
                visit_op(op, self);
            }
        }
    }

    fn reject_unless(&mut self, holds: bool, ty: Type) {
        if !holds {
            self.reject(ty);
        }
    }

    fn operands(&mut self, prim: &Prim, skipped: usize) {
        prim.args
            .iter()
            .zip(prim.op.operand_types())
            .skip(skipped)
            .for_each(|(&arg, expected)| self.flow(arg, expected));
    }

    fn call(&mut self, prim: &Prim, method: MethodRef) {
        let program = self.linker.program;
        let is_construct = matches!(prim.op, Op::Construct(_));
        self.operands(prim, usize::from(is_construct));
        let mut named = method.proto.types().chain([method.holder]).filter(|&ty| self.candidates.behind(ty).is_some());
        if is_array_clone(method) || named.next().is_none() {
            return;
        }
        let is_rewritable = |callee: MethodId| {
            !program.is_library(callee) && (is_construct || !rewrite::is_dropped(program, self.candidates, callee))
        };
        if !self.linker.call(prim.op).is_some_and(|(callee, _)| is_rewritable(callee)) {
            self.method_types(method);
        }
    }
}

/// Rejects every candidate that it is shown.
impl Visit for Check<'_> {
    fn class(&mut self, class: Type) {
        self.reject(class);
    }
}
