//! Follows extensions through one function, back from where they are returned or registered to where they are read.

use jarpress_ir::{Def, Function, Incoming, Literal, Op, Tail, Value};
use jarpress_names::FieldAccess;
use rustc_hash::FxHashSet;

use crate::runtime::Runtime;

/// Where some values can come from.
#[derive(Default, Debug)]
pub(crate) struct Origins {
    /// Reads of static fields that hold extensions.
    pub(crate) reads: Vec<Value>,
    /// Whether a call of a lookup method is among them.
    pub(crate) has_lookup: bool,
    pub(crate) has_null: bool,
    pub(crate) has_unknown: bool,
}

/// What one function does with extensions.
#[derive(Debug)]
pub(crate) struct Flow {
    /// What a lookup method returns. It is empty for any other function.
    pub(crate) returned: Origins,
    /// Each call of `add`, with what it registers.
    pub(crate) registrations: Vec<(Value, Origins)>,
    /// What is put to any other use.
    pub(crate) used: Origins,
}

impl Flow {
    /// A lookup method may also test for null, to decide whether to look further.
    pub(crate) fn of(function: &Function, runtime: &Runtime, is_lookup: bool) -> Self {
        let incoming = function.incoming();
        let origins = |values: Vec<Value>| origins(function, runtime, &incoming, values);
        let (mut returned, mut registrations, mut used) = (Vec::new(), Vec::new(), Vec::new());
        for (value, prim) in function.prims() {
            match (prim.op, &prim.args[..]) {
                (Op::CheckCast(ty), _) if runtime.admits_extensions(ty) => {}
                (Op::Invoke(_, method), &[registry, extension]) if runtime.is_registration(method) => {
                    used.push(registry);
                    registrations.push((value, origins(vec![extension])));
                }
                (_, operands) => used.extend(operands),
            }
        }
        let is_null = |&value: &Value| function.as_literal(value) == Some(Literal::Null);
        for &cont in function.conts() {
            match &function[cont].tail {
                Tail::InvokeContinuation(jump) if jump.target != function.return_cont() => {}
                Tail::InvokeContinuation(jump) if is_lookup => returned.extend(&jump.args),
                Tail::Branch(branch) if is_lookup && branch.operands.iter().any(is_null) => {}
                tail => used.extend(tail.operands()),
            }
        }
        Self { returned: origins(returned), registrations, used: origins(used) }
    }
}

/// Walks back through phis and casts. Each value is seen once, so cycles end.
fn origins(function: &Function, runtime: &Runtime, incoming: &Incoming, mut pending: Vec<Value>) -> Origins {
    let (mut origins, mut seen) = (Origins::default(), FxHashSet::default());
    while let Some(value) = pending.pop().map(|value| function.resolve(value)) {
        if !seen.insert(value) {
            continue;
        }
        match &function[value].def {
            &Def::Param(cont) if function.is_phi(value) => {
                let index = function[cont].phis().iter().position(|&phi| phi == value);
                let jumps = incoming.to(cont).iter().filter_map(|&edge| function.edge_jump(edge));
                pending.extend(jumps.filter_map(|jump| jump.args.get(index?)));
            }
            Def::Literal(Literal::Null) => origins.has_null = true,
            Def::Prim(prim) => match prim.op {
                Op::CheckCast(ty) if runtime.admits_extensions(ty) => pending.extend(&prim.args),
                Op::Field(FieldAccess::GetStatic, field) if runtime.is_extension(field.ty) => {
                    origins.reads.push(value);
                }
                Op::Invoke(_, method) if runtime.is_lookup(method) => origins.has_lookup = true,
                _ => origins.has_unknown = true,
            },
            _ => origins.has_unknown = true,
        }
    }
    origins.reads.sort_unstable();
    origins
}

#[cfg(test)]
mod tests;
