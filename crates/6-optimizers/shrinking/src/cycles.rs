//! Removes values that are used only by each other, such as a loop counter that nothing reads.

use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Def, Function, Tail, Value};
use jarpress_pass::Context;

/// Takes and leaves the normal form. Returns whether anything went.
pub(crate) fn remove_dead_cycles(function: &mut Function, context: &Context<'_>) -> bool {
    let phis = || function.conts()[1..].iter().flat_map(|&cont| function[cont].phis());
    if phis().next().is_none() {
        return false;
    }
    let is_needed = needed_values(function);
    if phis().all(|phi| is_needed[phi.index()]) || !context.consume_fuel() {
        return false;
    }
    let dead: Vec<Value> = function.prims().map(|(value, _)| value).filter(|value| !is_needed[value.index()]).collect();
    dead.into_iter().for_each(|value| function.remove(value));
    function.retain_phis(|_, phi| is_needed[phi.index()]);
    function.normalize();
    true
}

/// For each value, whether an effect, a test, a throw or the result depends on it.
fn needed_values(function: &Function) -> Vec<bool> {
    let observable = function.prims().filter(|(_, prim)| function.effects(prim).is_observable());
    let mut pending: Vec<Value> = observable.map(|(value, _)| value).collect();
    let mut places = vec![0_u32; function.value_count()];
    for &cont in function.conts() {
        (0..).zip(function[cont].phis()).for_each(|(place, phi)| places[phi.index()] = place);
        match &function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target != function.return_cont() => {}
            tail => pending.extend(tail.operands()),
        }
    }

    let incoming = function.incoming();
    let mut is_needed = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_needed[value.index()], true) {
            continue;
        }
        match function[value].def {
            Def::Prim(ref prim) => pending.extend(&prim.args),
            Def::Param(cont) if function.is_phi(value) => {
                let jumps = incoming.to(cont).iter().filter_map(|&edge| function.edge_jump(edge));
                pending.extend(jumps.map(|jump| jump.args[places[value.index()] as usize]));
            }
            _ => {}
        }
    }
    is_needed
}
