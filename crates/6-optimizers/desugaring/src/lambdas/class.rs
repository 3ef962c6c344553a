//! The members of a lambda's class.

use jarpress_classfile::{FieldInfo, Flags, MethodInfo};
use jarpress_ir::{Builder, Function, Op, ValueType};
use jarpress_names::{FieldAccess, MethodRef, Proto, Signature, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Program};

use super::forwarding::Lambda;

/// How the code at the call site gets its object.
pub(super) enum Making {
    /// By this read of the only instance.
    Read(Op),
    Construct(MethodRef),
}

pub(super) fn fill(
    program: &mut Program,
    bodies: &mut Bodies,
    class: ClassId,
    lambda: &Lambda,
    forwarder: Function,
) -> Making {
    let (ty, interface, captured) = (program[class].ty(), lambda.site.proto.result(), lambda.site.proto.params());
    program[class].interfaces.push(interface);
    let mut add_method =
        |program: &mut Program, flags: Flags, Signature { name, proto }: Signature, function: Function| {
            let method = program
                .add_method(class, MethodInfo { flags, name, proto, code: None, attributes: Default::default() });
            bodies.insert(method, function);
            program[method].reference()
        };
    add_method(
        program,
        Flags::PUBLIC | Flags::FINAL,
        Signature { name: lambda.site.name, proto: lambda.proto },
        forwarder,
    );

    let params: Vec<ValueType> =
        [ValueType::Uninit(ty)].into_iter().chain(captured.iter().map(|&it| ValueType::of(it))).collect();
    let mut builder = Builder::new(&params, ValueType::Void);
    let this = builder.prim(Op::Construct(MethodRef::known("java/lang/Object", "<init>", "()V")), &[builder.param(0)]);
    for field in (0..captured.len()).map(|index| lambda.field(ty, index)) {
        // The fields are final, so that another thread sees their values however it gets the object.
        let flags = Flags::PRIVATE | Flags::FINAL;
        program.add_field(class, FieldInfo { flags, name: field.name, ty: field.ty, attributes: Default::default() });
        builder.prim(Op::Field(FieldAccess::PutField, field), &[this, builder.param(program[class].fields().len())]);
    }
    builder.return_(&[]);
    let signature = Signature { name: Symbol::INIT, proto: Proto::new(captured, Type::VOID) };
    let constructor = add_method(program, Flags::PUBLIC, signature, builder.finish());
    if !captured.is_empty() {
        return Making::Construct(constructor);
    }

    let (flags, name) = (Flags::PUBLIC | Flags::STATIC | Flags::FINAL, Symbol::new("INSTANCE"));
    let instance = program.add_field(class, FieldInfo { flags, name, ty: interface, attributes: Default::default() });
    let instance = program[instance].reference();
    let mut builder = Builder::new(&[], ValueType::Void);
    let object = builder.prim(Op::New(ty), &[]);
    let object = builder.prim(Op::Construct(constructor), &[object]);
    builder.prim(Op::Field(FieldAccess::PutStatic, instance), &[object]);
    builder.return_(&[]);
    add_method(program, Flags::STATIC, Signature::CLINIT, builder.finish());
    Making::Read(Op::Field(FieldAccess::GetStatic, instance))
}
