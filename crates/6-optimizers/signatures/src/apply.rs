//! Carries out planned changes: in calls, in bodies and in declarations.

use jarpress_analysis::Linker;
use jarpress_classfile::Flags;
use jarpress_ir::{Binding, Edge, Function, Op, Value, ValueType, Values};
use jarpress_names::{InvokeKind, Type};
use jarpress_program::{Bodies, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::Change;

pub(crate) fn apply(program: &mut Program, bodies: &mut Bodies, changes: &FxHashMap<MethodId, Change>) {
    if changes.is_empty() {
        return;
    }
    let changed: Vec<(MethodId, Change)> =
        program.methods().filter_map(|method| Some((method, *changes.get(&method)?))).collect();
    let old_signatures: FxHashSet<_> = changed.iter().map(|&(method, _)| program[method].signature()).collect();
    bodies.par_iter_mut().for_each(|(method, function)| {
        let linker = Linker::of(program, method);
        rewrite_calls(function, |op| match op {
            Op::Invoke(_, called) | Op::Construct(called) if old_signatures.contains(&called.signature()) => {
                changes.get(&linker.call(op)?.0).copied()
            }
            _ => None,
        });
        if let Some(&change) = changes.get(&method) {
            rewrite_body(function, change, program[method].is_static());
        }
    });
    for class in program.classes().to_vec() {
        let enclosing = program[class].attributes.enclosing_method.and_then(|enclosing| enclosing.method_ref());
        let change = enclosing.and_then(|method| changes.get(&program.resolve_method(method).ok()?));
        if let (Some(change), Some(enclosing)) = (change, &mut program[class].attributes.enclosing_method) {
            enclosing.method = Some(change.signature);
        }
    }
    for (method, change) in changed {
        let data = &mut program[method];
        if data.proto().params().len() != change.signature.proto.params().len() {
            data.flags -= Flags::VARARGS;
            let mut index = 0..;
            data.attributes
                .parameters
                .iter_mut()
                .for_each(|params| params.retain(|_| index.next().is_some_and(|it| change.keeps.param(it))));
        }
        if !change.keeps.receiver {
            data.flags = (data.flags | Flags::STATIC) - Flags::BRIDGE - Flags::FINAL;
        }
        let holder = data.holder();
        program.move_method(method, holder, change.signature);
    }
}

fn retain_passed(values: &mut Values, change: Change, has_receiver: bool) {
    let mut places = (0_usize..).map(|place| place.checked_sub(usize::from(has_receiver)));
    values.retain(|_| places.next().flatten().map_or(change.keeps.receiver, |index| change.keeps.param(index)));
}

fn rewrite_calls(function: &mut Function, change_for: impl Fn(Op) -> Option<Change>) {
    let calls: Vec<(Value, Change)> =
        function.prims().filter_map(|(call, prim)| Some((call, change_for(prim.op)?))).collect();
    let mut checks: FxHashMap<Value, Value> = FxHashMap::default();
    for (call, change) in calls {
        let prim = function.as_prim_mut(call).expect("a call is a primitive");
        let check =
            (prim.op.dereferences() && !change.keeps.receiver).then(|| prim.sibling(Op::NullCheck, &prim.args[..1]));
        retain_passed(&mut prim.args, change, prim.op.dereferences() || matches!(prim.op, Op::Construct(_)));
        prim.op = match prim.op {
            Op::Invoke(kind, old) => {
                Op::Invoke(if check.is_some() { InvokeKind::Static } else { kind }, change.signature.on(old.holder))
            }
            Op::Construct(old) => Op::Construct(change.signature.on(old.holder)),
            op => op,
        };
        if matches!(prim.op, Op::Invoke(..)) && change.signature.proto.result() == Type::VOID {
            function[call].ty = ValueType::Void;
        }
        checks.extend(check.map(|check| (call, function.add_prim(check))));
    }
    if checks.is_empty() {
        return;
    }
    for cont in function.conts().to_vec() {
        let with_check = |binding: Binding| {
            let check = if let Binding::LetPrim(call) = binding { checks.get(&call) } else { None };
            check.map(|&check| Binding::LetPrim(check)).into_iter().chain([binding])
        };
        function[cont].bindings =
            std::mem::take(&mut function[cont].bindings).into_iter().flat_map(with_check).collect();
    }
    function.normalize();
}

fn rewrite_body(function: &mut Function, change: Change, is_static: bool) {
    let (entry, return_cont) = (function.entry(), function.return_cont());
    retain_passed(&mut function[entry].params, change, !is_static);
    if change.signature.proto.result() == Type::VOID {
        function[return_cont].params.clear();
        for cont in function.conts().to_vec() {
            if let Some(exit) = function.edge_jump_mut(Edge::Jump(cont)).filter(|jump| jump.target == return_cont) {
                exit.args.clear();
            }
        }
    }
}
