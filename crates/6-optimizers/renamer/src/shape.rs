//! Gives the members of a class like flags and a regular order, so that it deflates well. Reflection could see both,
//! so the classes that it may list are left alone.

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::Symbol;
use jarpress_program::{ClassId, Item, Program};
use jarpress_reflection::Observable;
use rustc_hash::FxHashSet;

use crate::is_singled_out;

pub(crate) fn make_uniform(program: &mut Program) {
    let observable = Observable::of(program);
    let is_reflected = |&class: &ClassId| {
        let is_enum = program[class].flags.contains(Flags::ENUM);
        let is_values = |member: Item| is_enum && matches!(member, Item::Method(it) if program[it].name() == "values");
        is_singled_out(program, class)
            || observable.class_object(class)
            || observable.members(class)
            || program[class].flags.contains(Flags::ANNOTATION)
            || program[class].members().any(|member| is_singled_out(program, member) && !is_values(member))
            || program[class].fields().any(|field| program.pins.keeps_shape(field))
    };
    let reflected = program.classes().iter().copied().filter(is_reflected);
    let listed: FxHashSet<ClassId> = reflected.flat_map(|class| program.ancestors(class)).collect();
    for class in program.classes().to_vec().into_iter().filter(|class| !listed.contains(class)) {
        level_flags(program, class);
        program.sort_members(
            class,
            |field| (field.flags.bits(), field.ty().descriptor(), field.name().as_bytes()),
            |method| (method.flags.bits(), method.proto().descriptor(), method.name().as_bytes()),
        );
    }
}

/// What the JVM acts on stays: `final` on a field, and `private` on an instance method.
fn level_flags(program: &mut Program, class: ClassId) {
    program[class].flags = (program[class].flags - Flags::SYNTHETIC) | Flags::PUBLIC;
    for member in program[class].members().collect::<Vec<Item>>() {
        match member {
            _ if is_singled_out(program, member) => {}
            Item::Field(field) => {
                let flags = &mut program[field].flags;
                *flags = flags.with_visibility(Visibility::Public) - Flags::SYNTHETIC - Flags::ENUM;
            }
            Item::Method(method) if program[method].name() != Symbol::CLINIT => {
                let method = &mut program[method];
                if method.is_virtual() || method.is_static() || method.is_constructor() {
                    method.flags = method.flags.with_visibility(Visibility::Public);
                }
                method.flags -= Flags::SYNTHETIC | Flags::BRIDGE | Flags::FINAL;
            }
            _ => {}
        }
    }
}
