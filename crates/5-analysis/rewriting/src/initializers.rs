//! Joins the static initializers of classes that are merged.

use jarpress_analysis::code_size;
use jarpress_classfile::Flags;
use jarpress_ir::{Builder, Op, ValueType};
use jarpress_names::{InvokeKind, Signature, Type};
use jarpress_program::{Bodies, ClassId, MethodId, Program};

use crate::splice;

/// The estimated bytes that a joined initializer may have, which is well below the JVM's limit.
pub const MAX_INITIALIZER_SIZE: u32 = 30_000;

/// The estimated size of a class's initializer; `None` if that is frozen.
pub fn initializer_size(program: &Program, bodies: &Bodies, class: ClassId) -> Option<u32> {
    program[class].method(Signature::CLINIT).map_or(Some(0), |it| Some(code_size(bodies.get(it)?).code))
}

/// Leaves one of the classes with an initializer that runs those of all, in this order. They must be lifted.
pub fn concatenate_initializers(program: &mut Program, bodies: &mut Bodies, classes: &[ClassId]) {
    let parts: Vec<MethodId> = classes.iter().filter_map(|&class| program[class].method(Signature::CLINIT)).collect();
    let [.., _, last] = parts[..] else { return };
    let mut builder = Builder::new(&[], ValueType::Void);
    let mut calls = Vec::new();
    for &part in &parts {
        let (call, next) = (builder.join(&[]), builder.join(&[]));
        builder.jump(call, &[]);
        builder.switch_to(call);
        builder.prim(Op::Invoke(InvokeKind::Static, program[part].reference()), &[]);
        builder.jump(next, &[]);
        builder.switch_to(next);
        calls.push(call);
    }
    builder.return_(&[]);
    let mut function = builder.finish();
    for (&part, call) in parts.iter().zip(calls) {
        splice(&mut function, call, 0, &bodies.take(part).expect("the initializer is lifted"), Type::VOID);
        program.retain_methods(program[part].holder(), |method| method != part || part == last);
    }
    function.normalize();
    program[last].flags |= Flags::STATIC;
    bodies.insert(last, function);
}
