//! Whether a call can be replaced by its callee's body. [`BodyRelocation`](jarpress_rewriting::BodyRelocation) adds the
//! conditions for a caller in another class.

use jarpress_analysis::Purity;
use jarpress_classfile::Flags;
use jarpress_ir::{Function, Op, Prim};
use jarpress_names::{FieldRef, Type};
use jarpress_program::{MethodId, Program};
use jarpress_rewriting::initializes_first;

use crate::Refusal;

/// What keeps a method from being inlined anywhere.
pub(crate) fn obstacle(program: &Program, method: MethodId, function: &Function) -> Option<Refusal> {
    let data = &program[method];
    // A call that an `-assume` rule covers must stay a call for the rule to apply.
    let is_assumed = program.pins.has_no_side_effects(method) || program.pins.assumed_value(method).is_some();
    if program.pins.keeps_shape(method) || program.pins.forbids_inlining(method) || is_assumed {
        Some(Refusal::Pinned)
    } else if data.flags.contains(Flags::SYNCHRONIZED) || function.has_monitors() {
        Some(Refusal::Synchronized)
    } else if data.is_constructor() && !delegates(function, data.reference().holder) {
        Some(Refusal::Constructor)
    } else {
        None
    }
}

/// Whether all that a constructor does to its uninitialized object is to pass it, once, to another of its class.
fn delegates(function: &Function, class: Type) -> bool {
    let mut uses = function.prims().filter(|(_, prim)| prim.args.first() == function.params().first());
    matches!((uses.next(), uses.next()), (Some((_, Prim { op: Op::Construct(other), .. })), None) if other.holder == class)
}

/// Checks what a call does beside running the body, and what only the callee itself may do.
pub(crate) fn check_call(
    program: &Program,
    purity: &Purity,
    callee: MethodId,
    function: &Function,
    callers: &[MethodId],
) -> Result<(), Refusal> {
    let is_final =
        |field: FieldRef| program.resolve_field(field).is_ok_and(|it| program[it].flags.contains(Flags::FINAL));
    if function.prims().any(|(_, prim)| matches!(prim.op, Op::Field(how, field) if how.is_write() && is_final(field))) {
        return Err(Refusal::FinalField);
    }
    let home = program[callee].holder();
    let is_initialized = !program[callee].is_static()
        || callers.iter().all(|&caller| purity.can_skip_initialization(program, caller, home))
        || initializes_first(program, function, home);
    if is_initialized { Ok(()) } else { Err(Refusal::StaticInitializer) }
}
