//! The parts of a static initializer that define extensions, and the operands that can go with a part.
//!
//! ```java
//! note = newSingularGeneratedExtension(Order.getDefaultInstance(), Note.getDefaultInstance(), …, 100, …);
//! ```
//!
//! An analysis of effects cannot remove this, since each call initializes a class. We know that those of the runtime
//! and of generated code only build constants.

use jarpress_classfile::Flags;
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Function, Literal, Op, Value, ValueType};
use jarpress_names::{FieldAccess, InvokeKind, Signature, Type};
use jarpress_program::{ClassId, FieldId, Program};
use rustc_hash::FxHashMap;

use crate::runtime::Runtime;
use crate::schema::Schema;

pub(crate) struct Definition {
    /// The extended message.
    pub(crate) host: Type,
    pub(crate) number: i32,
    /// The class of the messages that it holds.
    pub(crate) payload: Option<Type>,
    /// The store, the call of the factory, and what computes its operands.
    pub(crate) prims: Vec<Value>,
}

/// The extensions of a class that can be removed. There are none if its initializer does more than protoc's would, since
/// removing the last read of one also removes the initialization.
pub(crate) fn read(program: &Program, schema: &Schema<'_>, class: ClassId) -> FxHashMap<FieldId, Definition> {
    let mut definitions = FxHashMap::default();
    let initializer = program[class].method(Signature::CLINIT);
    let Some(function) = initializer.and_then(|method| schema.lift_to_edit(program, method)) else {
        return definitions;
    };
    let operands = Operands::new(program, &schema.runtime, &function);
    let is_generated = |op: Op| operands.is_constant(op) || is_boilerplate(&schema.runtime, program[class].ty(), op);
    if function.conts().len() > 1 || !function.prims().all(|(_, prim)| is_generated(prim.op)) {
        return definitions;
    }
    for (store, prim) in function.prims() {
        if let Op::Field(FieldAccess::PutStatic, field) = prim.op
            && let Some(field) = program[class].field(field.name, field.ty)
            && program[field].flags.contains(Flags::FINAL)
            && let Some(definition) = define(&operands, store, prim.args[0])
            && definitions.insert(field, definition).is_some()
        {
            return FxHashMap::default();
        }
    }
    definitions
}

fn define(operands: &Operands<'_>, store: Value, call: Value) -> Option<Definition> {
    let function = operands.function;
    let prim = function.as_prim(call).filter(|_| operands.uses[call] == 1)?;
    let Op::Invoke(InvokeKind::Static, factory) = prim.op else { return None };
    let (payload, number) = operands.runtime.factory_operands(factory)?;
    let class_of =
        |operand: usize| if let ValueType::Ref(ty) = function[prim.args[operand]].ty { Some(ty) } else { None };
    let Literal::Int(number) = function.as_literal(prim.args[number])? else { return None };
    let mut prims = vec![store, call];
    prims.extend(operands.only_for(call));
    Some(Definition { host: class_of(0)?, number, payload: class_of(payload), prims })
}

/// Whether `op` is something that protoc writes into the initializer of `class`, besides constants.
fn is_boilerplate(runtime: &Runtime, class: Type, op: Op) -> bool {
    let is_own = |ty: Type| matches!(ty.internal_name().strip_prefix(class.internal_name()), Some([] | [b'$', ..]));
    match op {
        Op::Field(access, field) => access.is_static() && field.holder == class,
        Op::New(ty) => is_own(ty),
        Op::Construct(constructor) => is_own(constructor.holder),
        Op::Invoke(InvokeKind::Static, method) => runtime.is_message_base(method.holder),
        _ => false,
    }
}

/// Finds the constants that generated code computes for one primitive.
pub(crate) struct Operands<'a> {
    program: &'a Program,
    runtime: &'a Runtime,
    function: &'a Function,
    uses: SecondaryMap<Value, u32>,
}

impl<'a> Operands<'a> {
    pub(crate) fn new(program: &'a Program, runtime: &'a Runtime, function: &'a Function) -> Self {
        Self { program, runtime, function, uses: function.use_counts() }
    }

    /// The primitives that can go if `user` goes.
    pub(crate) fn only_for(&self, user: Value) -> Vec<Value> {
        let (mut found, mut pending) = (Vec::new(), vec![user]);
        while let Some(user) = pending.pop() {
            for &operand in self.function.as_prim(user).into_iter().flat_map(|prim| &prim.args) {
                if self.uses[operand] == 1 && self.function.as_prim(operand).is_some_and(|it| self.is_constant(it.op)) {
                    found.push(operand);
                    pending.push(operand);
                }
            }
        }
        found
    }

    fn is_constant(&self, op: Op) -> bool {
        let runtime = self.runtime;
        let class = |ty: Type| self.program.class(ty).map(|class| &self.program[class]);
        let is_message = |ty| class(ty).and_then(|it| it.superclass).is_some_and(|it| runtime.is_message_base(it));
        let is_enum = |ty| class(ty).is_some_and(|it| it.interfaces.iter().any(|&it| runtime.is_enum_interface(it)));
        match op {
            Op::ConstClass(_) => true,
            Op::Field(FieldAccess::GetStatic, field) => {
                runtime.supplies_constants(field.holder) || (field.ty == field.holder && is_enum(field.holder))
            }
            Op::Invoke(InvokeKind::Static, method) => match method.name.as_bytes() {
                b"getDefaultInstance" => is_message(method.holder),
                b"internalGetValueMap" | b"internalGetVerifier" => is_enum(method.holder),
                b"valueOf" => {
                    method.holder.package() == Type::OBJECT.package()
                        && matches!(method.proto.params(), [boxed] if !boxed.is_reference())
                }
                b"stringDefaultValue" | b"bytesDefaultValue" | b"emptyMapField" => {
                    runtime.supplies_constants(method.holder)
                }
                name => {
                    name.starts_with(b"empty")
                        && name.ends_with(b"List")
                        && (is_message(method.holder) || runtime.is_message_base(method.holder))
                }
            },
            _ => false,
        }
    }
}
