//! Rewrites and visits the references in the IR, and finds those of bytecode that stays as it is.

use jarpress_classfile::{ClassFile, ReadError, Remap, Visit};
use jarpress_ir::{Def, Function, Op, ValueType};
use jarpress_names::{Constant, FieldAccess, FieldRef, InvokeKind, MethodRef, Type};

use crate::{Cause, Item, MethodId, Pin, Program};

/// Rewrites every reference in a function: in its primitives, types, handlers and variables. Source positions stay,
/// since they refer to the input.
pub fn remap_function(function: &mut Function, map: &mut impl Remap) {
    for value in function.values_mut() {
        if let ValueType::Ref(ty) | ValueType::Uninit(ty) = &mut value.ty {
            *ty = map.ty(*ty);
        }
        if let Def::Prim(prim) = &mut value.def {
            prim.op = remap_op(prim.op, map);
        }
    }
    for catch in function.handlers_mut().filter_map(|handler| handler.catch.as_mut()) {
        *catch = map.ty(*catch);
    }
    remap_variables(function, map);
}

pub(crate) fn remap_variables(function: &mut Function, map: &mut impl Remap) {
    for variable in function.variables_mut() {
        variable.ty = map.ty(variable.ty);
        variable.signature = variable.signature.map(|signature| map.generic_signature(signature));
    }
}

/// Rewrites the references in one operation.
pub fn remap_op(op: Op, map: &mut impl Remap) -> Op {
    match op {
        Op::ConstClass(ty) => Op::ConstClass(map.ty(ty)),
        Op::ConstMethodType(proto) => Op::ConstMethodType(map.proto(proto)),
        Op::ConstMethodHandle(handle) => Op::ConstMethodHandle(map.handle(handle)),
        Op::ConstDynamic(constant) => match map.constant(Constant::Dynamic(constant)) {
            Constant::Dynamic(mapped) => Op::ConstDynamic(mapped),
            _ => op,
        },
        Op::Field(access, field) => Op::Field(access, map.field(access, field)),
        Op::Invoke(kind, method) => {
            let (kind, method) = map.method(kind, method);
            Op::Invoke(kind, method)
        }
        Op::InvokeDynamic(site) => Op::InvokeDynamic(map.call_site(site)),
        Op::New(ty) => Op::New(map.ty(ty)),
        Op::Construct(method) => Op::Construct(map.method(InvokeKind::Special, method).1),
        Op::NewArray { ty, dimensions } => Op::NewArray { ty: map.ty(ty), dimensions },
        Op::CheckCast(ty) => Op::CheckCast(map.ty(ty)),
        Op::InstanceOf(ty) => Op::InstanceOf(map.ty(ty)),
        Op::Binary(..) | Op::Negate(_) | Op::Convert(_) | Op::Compare(_) => op,
        Op::ArrayLength | Op::ArrayLoad(_) | Op::ArrayStore(_) => op,
        Op::NullCheck | Op::MonitorEnter | Op::MonitorExit => op,
    }
}

/// Visits the references in one operation.
pub fn visit_op(op: Op, visitor: &mut impl Visit) {
    match op {
        Op::ConstClass(ty) | Op::New(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => {
            visitor.ty(ty)
        }
        Op::ConstMethodType(proto) => visitor.proto(proto),
        Op::ConstMethodHandle(handle) => visitor.handle(handle),
        Op::ConstDynamic(constant) => visitor.constant(Constant::Dynamic(constant)),
        Op::Field(access, field) => visitor.field(access, field),
        Op::Invoke(kind, method) => visitor.method(kind, method),
        Op::Construct(method) => visitor.method(InvokeKind::Special, method),
        Op::InvokeDynamic(site) => visitor.call_site(site),
        Op::Binary(..) | Op::Negate(_) | Op::Convert(_) | Op::Compare(_) => {}
        Op::ArrayLength | Op::ArrayLoad(_) | Op::ArrayStore(_) => {}
        Op::NullCheck | Op::MonitorEnter | Op::MonitorExit => {}
    }
}

impl Program {
    /// Pins a method that is not going to be lifted, and all that its bytecode refers to. They may still be renamed,
    /// but must keep their shape. So optimizers need not read bytecode: the pins tell them enough.
    pub fn freeze(&mut self, method: MethodId) -> Result<(), ReadError> {
        let mut referents = Referents { program: self, items: vec![method.into()] };
        referents.method_types(self[method].reference());
        if let Some(code) = &self[method].code {
            code.decode()?.visit(&mut referents);
        }
        let cause = Cause::Platform("a method that keeps its bytecode refers to it");
        for item in referents.items {
            if !self.is_library(item) {
                self.pins.add(item, Pin::NO_OPTIMIZE, &cause);
            }
        }
        Ok(())
    }

    /// The items of the input that a class outside the program names in its code and declarations, or may override.
    pub fn links_of(&self, outsider: &ClassFile) -> Result<Vec<Item>, ReadError> {
        let mut referents = Referents { program: self, items: Vec::new() };
        let supertypes = outsider.superclass.iter().chain(&outsider.interfaces).filter_map(|&ty| self.input_class(ty));
        for ancestor in supertypes.flat_map(|class| self.ancestors(class)) {
            referents.items.extend(self[ancestor].members().chain([ancestor.into()]));
        }
        outsider.fields.iter().for_each(|field| referents.ty(field.ty));
        for method in &outsider.methods {
            method.proto.types().for_each(|ty| referents.ty(ty));
            if let Some(code) = &method.code {
                code.decode()?.visit(&mut referents);
            }
        }
        Ok(referents.items.into_iter().filter(|&item| !self.is_library(item)).collect())
    }
}

struct Referents<'a> {
    program: &'a Program,
    items: Vec<Item>,
}

impl Visit for Referents<'_> {
    fn class(&mut self, class: Type) {
        self.items.extend(self.program.input_class(class).map(Item::from));
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) {
        self.items.extend(self.program.resolve_field(field).map(Item::from));
        [field.holder, field.ty].into_iter().for_each(|ty| self.ty(ty));
    }

    fn method(&mut self, _kind: InvokeKind, method: MethodRef) {
        self.items.extend(self.program.resolve_method(method).map(Item::from));
        self.method_types(method);
    }
}
