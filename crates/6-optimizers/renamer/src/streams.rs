//! The names that an object stream can hold (Java Object Serialization Specification, 6.4), so that the output reads
//! whatever the input wrote.
//!
//! A stream describes each serializable class of an object with its fields, an enum by its class, an array by its
//! elements' class, a proxy by its interfaces, and a `Class` as itself. The types of fields are there too, but nothing
//! compares them.

use jarpress_bytecode::operations;
use jarpress_classfile::Flags;
use jarpress_ir::Op;
use jarpress_names::{Proto, Signature, Type};
use jarpress_program::{Balance, Bodies, Cause, ClassId, Item, MethodId, Pin, Program};
use jarpress_reflection::Observable;
use rayon::prelude::*;

/// For a program that serializes. Call it last, so that the optimizers may do away with what never gets to a stream.
pub fn keep_names_in_streams(program: &mut Program, bodies: &Bodies) {
    let named = program.classes().par_iter().balanced().flat_map_iter(|&class| named_for(program, bodies, class));
    let cause = Cause::Platform("serialized objects may name it");
    for item in named.collect::<Vec<Item>>() {
        program.pins.add(item, Pin::NO_RENAME | Pin::NO_REPACKAGE, &cause);
    }
}

fn named_for(program: &Program, bodies: &Bodies, class: ClassId) -> Vec<Item> {
    let data = &program[class];
    let arrays = data.methods().flat_map(|method| arrays_made_by(program, bodies, method));
    let mut named: Vec<Item> = arrays.filter_map(|ty| program.input_class(ty.element())).map(Item::from).collect();
    let is_serializable = !data.is_interface() && program.is_subtype(data.ty(), Type::SERIALIZABLE) == Some(true);
    // A constant with a body goes by the class of its enum.
    let is_enum = data.flags.contains(Flags::ENUM);
    if Observable::of(program).class_object(class)
        || (is_serializable && (!is_enum || data.superclass == Some(Type::ENUM)))
    {
        named.push(class.into());
    }
    if is_serializable && !is_enum {
        let stored = data.fields().filter(|&it| !program[it].flags.intersects(Flags::STATIC | Flags::TRANSIENT));
        named.extend(stored.map(Item::from));
        let components = data.attributes.record.iter().flatten();
        let accessors = components.map(|it| Signature { name: it.name, proto: Proto::new(&[], it.ty) });
        named.extend(accessors.filter_map(|it| data.method(it)).map(Item::from));
    }
    named
}

fn arrays_made_by(program: &Program, bodies: &Bodies, method: MethodId) -> Vec<Type> {
    let types = operations(bodies.of(program, method)).filter_map(|op| match op {
        Op::NewArray { ty, .. } | Op::ConstClass(ty) => Some(ty),
        _ => None,
    });
    types.filter(|ty| ty.is_array()).collect()
}
