//! Scopes after `normalize`, and the faults that the integrity checker finds.

use jarpress_ir::{Binding, Builder, Cont, Function, Node, Op, Tail, Value, ValueType, check};
use jarpress_names::{BinaryOp, Condition, Kind, Type};

const INT: ValueType = ValueType::Int;
const DIV: Op = Op::Binary(BinaryOp::Div, Kind::Int);

fn shape(function: &Function, cont: Cont) -> Vec<usize> {
    let size = |binding: &Binding| match *binding {
        Binding::LetPrim(_) => 0,
        Binding::LetCont(group) => function.group(group).len(),
    };
    function[cont].bindings.iter().map(size).collect()
}

/// `try { a = n / n; b = a / n; return b; } catch { return <what the handler picks of a and b> }`, covering `b` only.
fn guarded_division(pick: fn(Value, Value) -> Value) -> Function {
    let mut b = Builder::new(&[INT], INT);
    let n = b.param(0);
    let first = b.prim(DIV, &[n, n]);
    let handler = b.handler(&[]);
    b.catch(None, handler, &[]);
    let second = b.prim(DIV, &[first, n]);
    b.return_(&[second]);
    b.switch_to(handler);
    b.return_(&[pick(first, second)]);
    b.finish()
}

#[test]
fn a_handler_is_bound_just_before_the_first_primitive_that_throws_to_it() {
    let function = guarded_division(|first, _| first);
    assert_eq!(check(&function), Ok(()));
    assert_eq!(shape(&function, function.entry()), [0, 1, 0]);
}

#[test]
fn a_handler_cannot_see_the_result_that_was_never_produced() {
    let function = guarded_division(|_, second| second);
    let error = check(&function).unwrap_err();
    assert_eq!((error.node, &*error.message), (Node::Tail(function.conts()[1]), "the value is not in scope"));
}

#[test]
fn an_irreducible_loop_is_one_group_and_its_phi_cycle_is_redundant() {
    let mut b = Builder::new(&[INT], INT);
    let (n, zero) = (b.param(0), b.int(0));
    let (left, right) = (b.join(&[INT]), b.join(&[INT]));
    let arms = b.branch(Condition::Eq, n, zero);
    for (arm, own, other) in [(arms.0, left, right), (arms.1, right, left)] {
        b.switch_to(arm);
        b.jump(own, &[n]);
        b.switch_to(own);
        let phi = b.param(0);
        b.jump(other, &[phi]);
    }
    let mut function = b.finish();
    assert_eq!(shape(&function, function.entry()), [4]);
    assert!(function.remove_redundant_phis());
    assert_eq!(check(&function), Ok(()));
    assert!(function[left].params.is_empty() && function[right].params.is_empty());
}

#[test]
fn a_loop_that_loses_its_entry_goes() {
    let mut b = Builder::new(&[], ValueType::Void);
    let header = b.join(&[]);
    b.jump(header, &[]);
    b.switch_to(header);
    b.jump(header, &[]);
    let mut function = b.finish();
    let entry = function.entry();
    function[entry].tail = Tail::jump(function.return_cont(), &[]);
    function.normalize();
    assert_eq!(function.conts(), [entry]);
}

#[test]
fn arity_and_type_faults_are_found() {
    let fault = |build: fn(&mut Builder)| {
        let mut b = Builder::new(&[ValueType::Long], INT);
        build(&mut b);
        check(&b.finish()).unwrap_err().message
    };
    assert_eq!(fault(|b| b.return_(&[])), "the continuation takes 1 arguments, but gets 0");
    assert_eq!(fault(|b| b.return_(&[b.param(0)])), "expected Int, found Long");
    assert_eq!(fault(|b| _ = b.prim(DIV, &[])), "the operation takes 2 operands, but has 0");
    let throw_raw = |b: &mut Builder| {
        let raw = b.prim(Op::New(Type::THROWABLE), &[]);
        b.throw(raw);
    };
    assert_eq!(fault(throw_raw), "an uninitialized object is used");
}
