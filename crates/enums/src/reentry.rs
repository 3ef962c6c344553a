//! Whether initializing an enum can come back to the class that holds the tables of switches on it.
//!
//! If it does, either that class calls `values()` too early or the enum reads a table that is not there yet. Both throw.

use jarpress_analysis::{Dispatch, Linker};
use jarpress_ir::{Effects, Op};
use jarpress_names::Signature;
use jarpress_program::{Bodies, ClassId, MethodId, Program};
use rustc_hash::FxHashSet;

/// An initializer that can run more methods than this is taken to come back.
const MAX_METHODS: usize = 1000;

/// Follows calls and initializations within the program, but not calls back from a library.
pub(crate) fn may_reenter(
    program: &Program,
    bodies: &Bodies,
    dispatch: &Dispatch,
    initialized: ClassId,
    holder: ClassId,
) -> bool {
    let initializers = |class: ClassId| program.ancestors(class).filter_map(|it| program[it].method(Signature::CLINIT));
    let mut pending: Vec<MethodId> = initializers(initialized).collect();
    let mut seen = FxHashSet::default();
    while let Some(method) = pending.pop() {
        let Some(function) = bodies.get(method).filter(|_| seen.insert(method)) else { continue };
        if program[method].holder() == holder || seen.len() > MAX_METHODS {
            return true;
        }
        let linker = Linker::of(program, method);
        for (_, prim) in function.prims().filter(|(_, prim)| prim.op.effects().contains(Effects::INITIALIZES)) {
            let class = match (prim.op, linker.call(prim.op)) {
                (_, Some((callee, true))) => {
                    pending.extend(&dispatch.targets(callee).known);
                    None
                }
                (_, Some((callee, false))) => {
                    pending.push(callee);
                    program[callee].is_static().then(|| program[callee].holder())
                }
                (Op::New(ty), _) => program.class(ty),
                (Op::Field(access, field), _) => linker.field(access, field).map(|field| program[field].holder()),
                _ => None,
            };
            pending.extend(class.into_iter().flat_map(initializers));
        }
    }
    false
}
