//! Pins what the Java launcher and the instrumentation API call.

use jarpress_classfile::Visibility;
use jarpress_names::{Signature, Type};
use jarpress_program::{Cause, ClassId, Item, Pin, Program};

/// The cause of the pins that [`pin_entry_point`] adds.
pub const ENTRY_POINT: Cause = Cause::Platform("it is an entry point");

/// Keeps a class that a manifest names, with the methods by which the JVM starts a program or an agent. Returns
/// `false` if the class is not in the input.
pub fn pin_entry_point(program: &mut Program, ty: Type) -> bool {
    let Some(class) = program.input_class(ty) else { return false };
    let cause = ENTRY_POINT;
    for item in entry_point_items(program, class) {
        program.pins.add(item, Pin::KEEP, &cause);
    }
    true
}

/// Since Java 25, `main` may be inherited, an instance method, and without parameters.
pub(crate) fn entry_point_items(program: &Program, class: ClassId) -> Vec<Item> {
    let mut items = vec![class.into()];
    let mut is_constructed = program
        .ancestors(class)
        .any(|it| program[it].superclass == Some(Type::class("javafx/application/Application")));
    for method in program.ancestors(class).flat_map(|ancestor| program[ancestor].methods()) {
        let data = &program[method];
        let is_started = match (data.name().as_bytes(), data.proto().descriptor()) {
            (b"main", b"([Ljava/lang/String;)V" | b"()V") => data.flags.visibility() != Visibility::Private,
            (b"premain" | b"agentmain", _) => data.is_static() && data.proto().params().first() == Some(&Type::STRING),
            _ => false,
        };
        if is_started && !program.is_library(method) && program.resolve_method_in(class, data.signature()) == Ok(method)
        {
            items.push(method.into());
            is_constructed |= !data.is_static();
        }
    }
    items.extend(program[class].method(Signature::DEFAULT_INIT).filter(|_| is_constructed).map(Item::from));
    items
}
