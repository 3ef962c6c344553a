//! Fields that nothing reads, but that may be there to keep an object alive: a listener behind a weak reference, a
//! configured logger, a file lock, a timer.
//!
//! JLS 12.6.1 allows an object that only a local variable holds to be collected early, but not one in a field. So a
//! store stays unless nobody can tell when the object, and all that it holds, is collected. Then all other stores into
//! that field stay too, since they let the object go.

use std::cell::LazyCell;

use jarpress_analysis::{is_plain_value, is_pure_library_method, may_be_finalized};
use jarpress_classfile::{Flags, Instruction};
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Function, Op, Prim, Value, ValueType};
use jarpress_names::{CallSite, Constant, FieldAccess, Type};
use jarpress_program::{ClassId, FieldId, MethodId, Program};

use super::Facts;

/// An object that may lead to instances of more types than this counts as holding anything.
const MAX_TYPES: usize = 32;

/// Whether a call of `method` may let the program see that any of its objects is collected. A library other than the
/// JDK may hold them weakly.
pub(super) fn watches_collection(program: &Program, method: MethodId) -> bool {
    let holder = &program[program[method].holder()];
    (holder.is_library() && !holder.is_in_jdk())
        || holder.ty().package() == b"java/lang/ref"
        || holder.ty().internal_name() == b"java/util/WeakHashMap"
}

/// The same for the method references of a call site.
pub(super) fn site_watches_collection(program: &Program, site: CallSite) -> bool {
    let handled =
        site.args.iter().filter_map(|arg| if let Constant::MethodHandle(it) = arg { it.method() } else { None });
    handled.filter_map(|it| program.resolve_method(it).ok()).any(|method| watches_collection(program, method))
}

/// The same for all calls in a method that keeps its bytecode.
pub(super) fn bytecode_watches_collection(program: &Program, method: MethodId) -> bool {
    let code = program[method].code.as_ref().and_then(|code| code.decode_instructions().ok());
    code.iter().flat_map(|code| &code.instructions).any(|instruction| match *instruction {
        Instruction::Invoke(_, called) => {
            program.resolve_method(called).is_ok_and(|it| watches_collection(program, it))
        }
        Instruction::InvokeDynamic(site) => site_watches_collection(program, site),
        _ => false,
    })
}

/// The write-only fields into which a function stores an object that needs them.
pub(super) fn holders(
    program: &Program,
    facts: &Facts<'_>,
    function: &Function,
    stores: &[(FieldId, Value)],
) -> Vec<FieldId> {
    let uses = LazyCell::new(|| function.use_counts());
    let is_needed = |&&(field, value): &&(FieldId, Value)| {
        let exact = || facts.field(program, field).map(|it| it.object()).filter(|it| it.is_exact);
        let stored = || match (function.as_prim(value).map(|prim| prim.op), function[value].ty) {
            (Some(Op::Construct(_)), ValueType::Ref(ty)) => ty,
            _ => exact().map_or(program[field].ty(), |it| it.ty),
        };
        facts.is_write_only(program, field)
            && !needs_no_holder(program, function, &uses, value)
            && !is_unwatched(program, facts, stored())
    };
    stores.iter().filter(is_needed).map(|&(field, _)| field).collect()
}

/// Whether a value stays reachable anyway while its class is loaded, or is a new object of the JDK that holds only such
/// values and that nothing else sees.
fn needs_no_holder(program: &Program, function: &Function, uses: &SecondaryMap<Value, u32>, value: Value) -> bool {
    let is_held = |&value: &Value| is_held_anyway(program, function, value);
    match function.as_prim(value) {
        Some(Prim { op: Op::NewArray { .. }, .. }) => {
            let is_filling =
                |prim: &Prim| matches!(prim.op, Op::ArrayStore(_)) && prim.args[0] == value && is_held(&prim.args[2]);
            function.prims().filter(|(_, prim)| is_filling(prim)).count() + 1 == uses[value] as usize
        }
        Some(Prim { op: Op::Construct(constructor), args, .. }) => {
            uses[value] == 1
                && is_pure_library_method(*constructor)
                && function.as_prim(args[0]).is_some()
                && args[1..].iter().all(is_held)
        }
        _ => is_held(&value),
    }
}

fn is_held_anyway(program: &Program, function: &Function, value: Value) -> bool {
    let value = function.resolve(value);
    match function.as_prim(value).map(|prim| prim.op) {
        _ if function.as_literal(value).is_some() || !matches!(function[value].ty, ValueType::Ref(_)) => true,
        Some(Op::ConstClass(_)) => true,
        Some(Op::Field(FieldAccess::GetStatic, source)) => {
            program.resolve_field(source).is_ok_and(|source| program[source].flags.contains(Flags::FINAL))
        }
        _ => false,
    }
}

/// Whether it is unobservable when an instance of a type, or anything that it holds, is collected. The JDK tracks some
/// of its own objects, and any of those may be in a collection or behind an interface. So of its types, only strings
/// and the like qualify.
fn is_unwatched(program: &Program, facts: &Facts<'_>, ty: Type) -> bool {
    let (mut types, mut next) = (vec![ty.element()], 0);
    while let Some(&ty) = types.get(next).filter(|_| !facts.watches_collection && types.len() <= MAX_TYPES) {
        next += 1;
        if is_plain_value(ty) {
            continue;
        }
        let Some(class) = program.input_class(ty).filter(|&it| !facts.reachability.has_unseen_subtypes(program, it))
        else {
            return false;
        };
        for &subtype in facts.reachability.instantiated_subtypes(class) {
            if may_be_finalized(program, subtype) || !program.ancestors(subtype).all(|it| is_inert(program, it)) {
                return false;
            }
            let own = program.superclasses(subtype).filter(|&it| !program[it].is_library());
            for field in own.flat_map(|it| program[it].fields()).filter(|&it| !program[it].is_static()) {
                let held = program[field].ty().element();
                types.extend((!types.contains(&held)).then_some(held));
            }
        }
    }
    next == types.len()
}

/// Whether a supertype adds neither hidden fields nor a reason for the JDK to watch an object, as `Remote` does.
fn is_inert(program: &Program, class: ClassId) -> bool {
    let (data, ty) = (&program[class], program[class].ty());
    if data.is_library() {
        matches!(ty, Type::OBJECT | Type::ENUM | Type::RECORD | Type::SERIALIZABLE)
            || (data.is_interface() && matches!(ty.package(), b"java/lang" | b"java/util" | b"java/util/function"))
    } else {
        !data.has_other_versions()
    }
}
