//! Chains of calls on a new `StringBuilder`.

use jarpress_analysis::{BuilderChain, builder_chains};
use jarpress_ir::{Function, Literal, Op, Prim, Value};
use jarpress_names::{MethodRef, Proto, Symbol, Type};
use jarpress_pass::Context;

use super::{MAX_LENGTH, text_of};

pub(crate) fn fold(function: &mut Function, context: &Context<'_>) -> bool {
    let mut changed = false;
    for BuilderChain { raw, calls, is_used, .. } in builder_chains(function) {
        if !is_used && calls.iter().all(|&call| is_silent(function, call)) && context.consume_fuel() {
            calls.into_iter().chain([raw]).for_each(|prim| function.remove(prim));
            changed = true;
        } else {
            changed |= join_literals(function, &calls, context);
        }
    }
    changed
}

/// For a constructor or an `append` of one value: what it adds, if that is a literal.
fn appended(function: &Function, call: Value) -> Option<Option<Symbol>> {
    let prim = function.as_prim(call)?;
    let (Op::Invoke(_, method) | Op::Construct(method)) = prim.op else { return None };
    match (method.name.as_bytes(), method.proto.params()) {
        (b"<init>", []) => Some(Some(Symbol::EMPTY)),
        (b"<init>", [Type::STRING]) => Some(
            text_of(function, prim.args[1], Type::STRING)
                .filter(|_| function.as_literal(prim.args[1]) != Some(Literal::Null)),
        ),
        (b"<init>", _) => Some(None),
        (b"append", &[ty]) => Some(text_of(function, prim.args[1], ty)),
        _ => None,
    }
}

/// Whether a call runs no code of the program and cannot throw.
fn is_silent(function: &Function, call: Value) -> bool {
    let Some(Prim { op: Op::Invoke(_, method) | Op::Construct(method), .. }) = function.as_prim(call) else {
        return false;
    };
    match (method.name.as_bytes(), method.proto.params()) {
        (b"toString", []) => true,
        (b"append", &[ty]) if ty == Type::STRING || !ty.is_reference() => true,
        _ => matches!(appended(function, call), Some(Some(_))),
    }
}

/// The capacity shows if anything but `toString` gets to see the builder, and that depends on how it was filled.
fn join_literals(function: &mut Function, calls: &[Value], context: &Context<'_>) -> bool {
    let last = calls.last().and_then(|&last| function.as_prim(last));
    if !last.is_some_and(|last| matches!(last.op, Op::Invoke(_, method) if method.name == "toString")) {
        return false;
    }
    let texts: Vec<(Value, Option<Symbol>)> =
        calls.iter().map(|&call| (call, appended(function, call).flatten())).collect();
    let mut changed = false;
    for run in texts.chunk_by(|a, b| a.1.is_some() && b.1.is_some()).filter(|run| run.len() > 1) {
        let joined: Vec<u8> = run.iter().filter_map(|&(_, text)| text).flat_map(Symbol::as_bytes).copied().collect();
        if joined.len() > MAX_LENGTH || !context.consume_fuel() {
            continue;
        }
        let (first, text) = (run[0].0, function.literal(Literal::String(Symbol::from_bytes(&joined))));
        let prim = function.as_prim_mut(first).expect("a call is a primitive");
        let with_string =
            |method: MethodRef| MethodRef { proto: Proto::new(&[Type::STRING], method.proto.result()), ..method };
        prim.op = match prim.op {
            Op::Construct(method) => Op::Construct(with_string(method)),
            Op::Invoke(kind, method) => Op::Invoke(kind, with_string(method)),
            op => op,
        };
        prim.args.truncate(1);
        prim.args.push(text);
        run[1..].iter().for_each(|&(call, _)| function.replace(call, first));
        changed = true;
    }
    changed
}
