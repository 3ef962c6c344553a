//! Clears the dead locals before a call that asks for garbage to be collected.
//!
//! ```java
//! Object it = make(); use(it); it = null; System.gc();
//! ```
//!
//! The IR has no trace of the assignment of null, nor of the end of an inlined method. But HotSpot's interpreter takes
//! every slot for a root, so the object would outlive the call. The slots of parameters stay, as they do in the input.

use jarpress_ir::{Function, Op, Value, ValueType};
use jarpress_program::Program;

use super::blocks::{BlockId, Body, Step, Var};
use super::liveness::Liveness;
use super::slots::Slots;

/// `body` must still have all the moves that `liveness` was computed from.
pub(super) fn clear_dead_slots(
    program: &Program,
    function: &Function,
    body: &mut Body,
    liveness: &Liveness,
    slots: &mut Slots,
) {
    let collecting = &program.pins.collecting;
    if collecting.is_empty() {
        return;
    }
    let collects = |value: Value| match function.as_prim(value).map(|prim| prim.op) {
        Some(Op::Invoke(_, method)) => program.resolve_method(method).is_ok_and(|it| collecting.contains(&it)),
        _ => false,
    };
    // A constructor's frames must show `this` until it is initialized.
    let this = body.vars.keys().next().filter(|&it| body.vars[it].ty.is_uninit());
    let mut dead: Vec<(BlockId, usize, Var)> = Vec::new();
    for (id, block) in body.blocks.iter() {
        let calls = block.steps.iter().enumerate().filter(|(_, step)| matches!(step, Step::Apply(it) if collects(*it)));
        for (index, _) in calls {
            let mut is_taken = vec![false; slots.count.into()];
            for var in liveness.live_before(function, body, id, index).into_iter().chain(this) {
                let Some(slot) = slots.of(var) else { continue };
                is_taken[slot.into()..][..body.vars[var].kind().slots().into()].fill(true);
            }
            let locals = body.vars.keys().skip(function.params().len());
            let objects = locals.filter(|&var| matches!(body.vars[var].ty, ValueType::Ref(_)));
            let mut take = |slot: u16| !std::mem::replace(&mut is_taken[usize::from(slot)], true);
            dead.extend(objects.filter(|&var| slots.of(var).is_some_and(&mut take)).map(|var| (id, index, var)));
        }
    }
    for (id, index, var) in dead.into_iter().rev() {
        let store = slots.zeroing(body, var);
        body.blocks[id].steps.insert(index, store);
    }
}
