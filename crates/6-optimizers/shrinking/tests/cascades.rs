//! Functions in which each rewrite exposes just the next one. The rules themselves are tested in `tests/passes`.

use jarpress_ir::{Builder, Function, Op, Value, ValueType, check};
use jarpress_names::{BinaryOp, Condition, Kind};
use jarpress_pass::{Context, FunctionPass, Subject};
use jarpress_shrinking::Reducer;

/// Too long for recursion, or for a sweep of the function after each step.
const LENGTH: usize = 20_000;

/// Chains `stage`, which turns one value into the next, and reduces the result.
fn reduce(returns_last: bool, stage: fn(&mut Builder, Value, Value) -> Value) -> Function {
    let mut builder = Builder::new(&[ValueType::Int], ValueType::Int);
    let n = builder.param(0);
    let first = if returns_last { builder.int(0) } else { n };
    let last = (0..LENGTH).fold(first, |value, _| stage(&mut builder, n, value));
    builder.return_(&[if returns_last { last } else { n }]);
    let mut function = builder.finish();
    assert!(Reducer.run(&mut function, &Context::detached(Subject::Text("cascade"))));
    assert_eq!(check(&function), Ok(()));
    function
}

/// `value == 0 ? value : n + n`, where the second arm first loops if `loops`.
fn diamond(builder: &mut Builder, n: Value, value: Value, loops: bool) -> Value {
    let (zero, join) = (builder.int(0), builder.join(&[ValueType::Int]));
    let (same, other) = builder.branch(Condition::Eq, value, zero);
    builder.switch_to(same);
    builder.jump(join, &[value]);
    builder.switch_to(other);
    if loops {
        let (again, done) = builder.branch(Condition::Lt, n, zero);
        builder.switch_to(again);
        builder.jump(other, &[]);
        builder.switch_to(done);
    }
    let sum = builder.prim(Op::Binary(BinaryOp::Add, Kind::Int), &[n, n]);
    builder.jump(join, &[sum]);
    builder.switch_to(join);
    builder.param(0)
}

#[test]
fn a_constant_runs_forward_past_dead_loops() {
    let function = reduce(true, |builder, n, value| diamond(builder, n, value, true));
    assert_eq!((function.conts().len(), function.prims().count()), (1, 0));
}

#[test]
fn disuse_runs_backward_through_branches() {
    let function = reduce(false, |builder, n, value| diamond(builder, n, value, false));
    assert_eq!((function.conts().len(), function.prims().count()), (1, 0));
}
