//! Methods that do nothing unless an argument is null, such as Kotlin's intrinsics and Guava's `checkNotNull`.

use jarpress_classfile::Flags;
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Function, Literal, Tail};
use jarpress_names::Condition;
use jarpress_program::{Bodies, MethodId, Program};

/// A static method that, if one parameter is not null, at once returns that parameter or nothing.
#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub(crate) param: u8,
    /// Whether that is the only way for it to return.
    pub(crate) throws_on_null: bool,
}

pub(super) fn find(program: &Program, bodies: &Bodies) -> SecondaryMap<MethodId, Option<Guard>> {
    let is_plain = |&(method, _): &(MethodId, &Function)| {
        program[method].flags & (Flags::STATIC | Flags::SYNCHRONIZED) == Flags::STATIC
            && !program.pins.keeps_shape(method)
    };
    let plain = bodies.iter().filter(is_plain);
    plain.filter_map(|(method, function)| Some((method, Some(as_guard(function)?)))).collect()
}

fn as_guard(function: &Function) -> Option<Guard> {
    let Tail::Branch(branch) = function[function.entry()].tail else { return None };
    let [tested, other] = branch.operands;
    let param = function.params().iter().position(|&param| param == tested)?;
    let passing = branch.arms[usize::from(branch.condition == Condition::Eq)];
    let Tail::InvokeContinuation(exit) = &function[passing].tail else { return None };
    let is_guard = function.as_literal(other) == Some(Literal::Null)
        && [function.entry(), passing].iter().all(|&cont| function[cont].prims().next().is_none())
        && exit.target == function.return_cont()
        && exit.args.iter().all(|&returned| returned == tested);
    is_guard.then(|| {
        let incoming = function.incoming();
        let throws_on_null = incoming.to(passing).len() == 1 && incoming.to(function.return_cont()).len() == 1;
        Guard { param: param as u8, throws_on_null }
    })
}
