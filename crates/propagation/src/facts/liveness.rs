//! Fields that nothing reads, but that may be there to keep an object alive: a listener behind a weak reference, a
//! configured logger, a file lock.

use jarpress_classfile::Flags;
use jarpress_ir::{Def, Function, Op, Value};
use jarpress_names::{FieldAccess, Symbol, Type};
use jarpress_program::{FieldId, MethodId, Program};

use super::Facts;

/// Whether a call of `method` lets the program see that an object is collected.
pub(super) fn watches_collection(program: &Program, method: MethodId) -> bool {
    let holder = program[method].reference().holder.internal_name();
    holder.starts_with(b"java/lang/ref/") || holder == b"java/util/WeakHashMap"
}

/// Whether it makes no difference to any object's life if `value` is not stored in `field`.
pub(crate) fn may_drop_reference(
    program: &Program,
    facts: &Facts<'_>,
    function: &Function,
    field: FieldId,
    value: Value,
) -> bool {
    let field = &program[field];
    let element = field.ty().element();
    let is_plain_data = !element.is_reference() || element == Type::STRING || element == Type::CLASS;
    let is_held_anyway = match &function[value].def {
        Def::Literal(_) => true,
        Def::Prim(prim) => matches!(prim.op, Op::Field(FieldAccess::GetStatic, source)
            if program.resolve_field(source).is_ok_and(|source| program[source].flags.contains(Flags::FINAL))),
        _ => false,
    };
    // The JDK watches objects of its own, whatever the program does.
    let is_unwatched = !facts.watches_collection && is_inert(program, element);
    is_plain_data || is_held_anyway || is_unwatched || field.flags.intersects(Flags::SYNTHETIC)
}

/// Whether a type is the program's own and has no finalizer, or is one of the JDK's values or collections.
fn is_inert(program: &Program, ty: Type) -> bool {
    match program.input_class(ty) {
        Some(class) => program.ancestors(class).all(|ancestor| {
            let data = &program[ancestor];
            if data.is_library() {
                is_inert(program, data.ty())
            } else {
                data.methods().all(|it| program[it].name() != Symbol::FINALIZE)
            }
        }),
        None => {
            matches!(ty.package(), b"java/lang" | b"java/util" | b"java/math" | b"java/util/regex")
                || ty == Type::SERIALIZABLE
        }
    }
}
