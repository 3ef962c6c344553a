//! What bodies use of their own signatures, and of those of the methods that they call.

use jarpress_analysis::Linker;
use jarpress_classfile::Flags;
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Function, Op, Value};
use jarpress_names::FieldAccess;
use jarpress_program::{Bodies, MethodId, Program};
use rayon::prelude::*;

/// The parts of a signature that must stay.
#[derive(Clone, Copy, PartialEq, Default)]
pub(crate) struct Needs {
    /// The parameters of the descriptor, as bits. Those past the last bit always stay.
    pub(crate) params: u64,
    pub(crate) receiver: bool,
    pub(crate) result: bool,
}

impl Needs {
    pub(crate) const ALL: Self = Self { params: !0, receiver: true, result: true };

    pub(crate) fn param(self, index: usize) -> bool {
        index >= u64::BITS as usize || self.params & 1 << index != 0
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            params: self.params | other.params,
            receiver: self.receiver | other.receiver,
            result: self.result | other.result,
        }
    }
}

pub(crate) fn needs(program: &Program, bodies: &Bodies) -> SecondaryMap<MethodId, Needs> {
    let found: Vec<Vec<(MethodId, Needs)>> =
        bodies.par_iter().map(|(method, function)| scan(program, method, function)).collect();
    let mut needs: SecondaryMap<MethodId, Needs> = SecondaryMap::with_capacity(program.id_bounds()[2]);
    for (method, need) in found.into_iter().flatten() {
        needs[method] = needs[method].union(need);
    }
    needs
}

fn scan(program: &Program, method: MethodId, function: &Function) -> Vec<(MethodId, Needs)> {
    let (linker, uses) = (Linker::of(program, method), function.use_counts());
    let (this, params) = function.params().split_at(usize::from(!program[method].is_static()));
    let used = (0..u64::BITS).zip(params).filter(|&(_, &param)| uses[param] > 0);
    let params = used.fold(0, |bits, (index, _)| bits | 1 << index);
    let mut found = vec![(method, Needs { params, receiver: this.iter().any(|&this| uses[this] > 0), result: false })];

    for (call, prim) in function.prims() {
        let (Op::Invoke(_, reference) | Op::Construct(reference)) = prim.op else { continue };
        let Some(resolved) = program.input_class(reference.holder).and_then(|_| program.resolve_method(reference).ok())
        else {
            continue;
        };
        match linker.call(prim.op) {
            Some((target, _)) if target == resolved => {
                let receiver = prim.op.dereferences()
                    && !this.contains(&prim.args[0])
                    && !is_likely_non_null(program, function, prim.args[0]);
                found.push((resolved, Needs { params: 0, receiver, result: uses[call] > 0 }));
            }
            other => {
                found.extend([resolved].into_iter().chain(other.map(|(target, _)| target)).map(|it| (it, Needs::ALL)))
            }
        }
    }
    found
}

/// Whether the null check that takes the place of a call's receiver can be expected to go.
fn is_likely_non_null(program: &Program, function: &Function, receiver: Value) -> bool {
    function.as_prim(receiver).is_some_and(|prim| match prim.op {
        Op::Construct(_) => true,
        Op::Field(FieldAccess::GetStatic, field) => {
            program.resolve_field(field).is_ok_and(|it| program[it].flags.contains(Flags::FINAL))
        }
        _ => false,
    })
}
