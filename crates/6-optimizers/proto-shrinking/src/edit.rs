//! Takes the dead parts out of the methods, and re-encodes the tables.
//!
//! The results are lowered at once. So the later stages meet bytecode as usual, whether or not they optimize it.

use jarpress_bytecode::{lift, lower, verify};
use jarpress_classfile::Code;
use jarpress_ir::{Function, Literal, Op, Value, ValueType};
use jarpress_names::Symbol;
use jarpress_program::{FieldId, MethodId, Program};
use jarpress_reachability::Reachability;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

use crate::first_trace::FirstTrace;
use crate::runtime::Runtime;
use crate::table::Table;

#[derive(Default)]
struct Edit<'a> {
    dead: FxHashSet<Value>,
    table: Option<&'a Table>,
}

/// The new code of each method that changes, or `None` where it cannot be made. `name_of` spells a field in a table.
pub(crate) fn new_code(
    program: &Program,
    reachability: &Reachability,
    trace: &FirstTrace<'_>,
    name_of: impl Fn(FieldId) -> Symbol + Sync,
) -> Vec<(MethodId, Option<Code>)> {
    let mut edits: BTreeMap<MethodId, Edit<'_>> = BTreeMap::new();
    for (method, part) in &trace.dormant_parts {
        edits.entry(*method).or_default().dead.extend(&part.prims);
    }
    for &table in &trace.tables {
        if table.fields().any(|field| !reachability.is_live(field) || name_of(field) != program[field].name()) {
            edits.entry(table.method).or_default().table = Some(table);
        }
    }
    let apply = |method: MethodId, edit: &Edit<'_>| {
        let mut function = lift(&program[method]).ok()?;
        remove(&mut function, &trace.schema.runtime, &edit.dead);
        if let Some(table) = edit.table {
            table.rewrite(&mut function, |field| reachability.is_live(field), &name_of);
        }
        function.normalize();
        let code = lower(program, method, &function).ok()?.code;
        verify(program, method, &code).is_ok().then_some(code)
    };
    edits.par_iter().map(|(&method, edit)| (method, apply(method, edit))).collect()
}

/// A dead extension reads as null, and nothing is an instance of a dead message. Of the calls that register a dead
/// extension, only the failure on a null registry is left.
fn remove(function: &mut Function, runtime: &Runtime, dead: &FxHashSet<Value>) {
    for cont in function.conts().to_vec() {
        let mut checked = FxHashSet::default();
        for value in function[cont].prims().filter(|value| dead.contains(value)).collect::<Vec<Value>>() {
            let ty = function[value].ty;
            let Some(prim) = function.as_prim_mut(value) else { continue };
            if matches!(prim.op, Op::Invoke(_, method) if runtime.is_registration(method))
                && checked.insert(prim.args[0])
            {
                *prim = prim.sibling(Op::NullCheck, &[prim.args[0]]);
            } else if let Some(kind) = ValueType::kind(ty) {
                let zero = function.literal(Literal::zero(kind));
                function.replace(value, zero);
            } else {
                function.remove(value);
            }
        }
    }
}
