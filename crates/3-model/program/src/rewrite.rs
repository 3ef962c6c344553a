//! Applying a [`Remap`] to CPS, and finding what bytecode that stays as it is refers to.

use jarpress_classfile::{ClassFile, ReadError, Remap};
use jarpress_ir::{Def, Function, Op, ValueType};
use jarpress_names::{Constant, FieldAccess, FieldRef, InvokeKind, MethodRef, Type};

use crate::{Cause, Item, MethodId, Pin, Program};

/// Rewrites every reference in a function: in its primitives, types, handlers and variables. Positions stay, since
/// they speak of the input.
#[doc(hidden)]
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
#[doc(hidden)]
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

impl Program {
    /// Makes a method keep its bytecode. The method and all that it refers to may still be renamed, but no longer
    /// reshaped, so optimizers need to look only at the pins.
    pub fn freeze(&mut self, method: MethodId) -> Result<(), ReadError> {
        let mut referents = Referents { program: self, items: vec![method.into()] };
        referents.method_types(self[method].reference());
        if let Some(code) = &self[method].code {
            code.decode()?.into_owned().remap(&mut referents);
        }
        let cause = Cause::Platform("a method that keeps its bytecode refers to it");
        for item in referents.items {
            if !self.is_library(item) {
                self.pins.add(item, Pin::NO_OPTIMIZE, &cause);
            }
        }
        self.pins.add(method, Pin::KEEP_CODE, &cause);
        Ok(())
    }

    /// The items of the input that a class outside the program names in its code and declarations, or may override.
    #[doc(hidden)]
    pub fn links_of(&self, outsider: &ClassFile) -> Result<Vec<Item>, ReadError> {
        let mut referents = Referents { program: self, items: Vec::new() };
        let supertypes = outsider.superclass.iter().chain(&outsider.interfaces).filter_map(|&ty| self.input_class(ty));
        for ancestor in supertypes.flat_map(|class| self.ancestors(class)) {
            referents.items.extend(self[ancestor].members().chain([ancestor.into()]));
        }
        outsider.fields.iter().for_each(|field| _ = referents.ty(field.ty));
        for method in &outsider.methods {
            method.proto.types().for_each(|ty| _ = referents.ty(ty));
            if let Some(code) = &method.code {
                code.decode()?.into_owned().remap(&mut referents);
            }
        }
        Ok(referents.items.into_iter().filter(|&item| !self.is_library(item)).collect())
    }
}

struct Referents<'a> {
    program: &'a Program,
    items: Vec<Item>,
}

impl Remap for Referents<'_> {
    fn class(&mut self, class: Type) -> Type {
        self.items.extend(self.program.input_class(class).map(Item::from));
        class
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) -> FieldRef {
        self.items.extend(self.program.resolve_field(field).map(Item::from));
        FieldRef { holder: self.ty(field.holder), name: field.name, ty: self.ty(field.ty) }
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        self.items.extend(self.program.resolve_method(method).map(Item::from));
        (kind, self.method_types(method))
    }
}
