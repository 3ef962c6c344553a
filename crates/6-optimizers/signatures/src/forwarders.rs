//! Removes overrides that only pass their arguments to the method that they override, such as the bridges that javac
//! writes to make an inherited method public. Without one, calls resolve to and select the inherited method.

use jarpress_analysis::Linker;
use jarpress_classfile::{Flags, Visibility};
use jarpress_diagnostics::Remark;
use jarpress_ir::{Function, Op, Tail};
use jarpress_names::InvokeKind;
use jarpress_pass::ProgramContext;
use jarpress_program::{Bodies, MethodId, Program};
use rayon::prelude::*;

use crate::Signatures;

pub(crate) fn remove(program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
    let forwarders = bodies.par_iter().filter(|&(method, function)| is_needless(program, method, function));
    let mut forwarders: Vec<MethodId> = forwarders.map(|(method, _)| method).collect();
    forwarders.retain(|&method| context.consume_fuel(program[method].original()));
    for &method in &forwarders {
        bodies.take(method);
        program.retain_methods(program[method].holder(), |other| other != method);
        context.remarks().emit(|| {
            let subject = program.subject(method);
            let message = format!("Removed {subject} since it only calls the method that it overrides.");
            Remark::applied(Signatures::NAME, subject, "FORWARDER_REMOVED", message)
        });
    }
    !forwarders.is_empty()
}

fn is_needless(program: &Program, method: MethodId, function: &Function) -> bool {
    let data = &program[method];
    let mut prims = function.prims();
    let (Some((result, call)), None) = (prims.next(), prims.next()) else { return false };
    let Op::Invoke(kind @ InvokeKind::Special, called) = call.op else { return false };
    let forwards = called.signature() == data.signature()
        && call.args[..] == *function.params()
        && matches!(&function[function.entry()].tail, Tail::InvokeContinuation(exit)
            if exit.target == function.return_cont() && exit.args.iter().all(|&returned| returned == result));
    // An inherited default method may lose to another one further down, and a protected method is for its own package.
    let stands_in = |inherited: MethodId| {
        inherited != method
            && program[inherited].flags.visibility() == Visibility::Public
            && !program[inherited].is_abstract()
            && !program[program[inherited].holder()].is_interface()
    };
    forwards
        && function.conts().len() == 1
        && data.is_virtual()
        && !data.flags.contains(Flags::SYNCHRONIZED)
        && data.attributes.common.annotations.visible.is_empty()
        && !program.pins.is_pinned(method)
        && !program.pins.has_no_side_effects(method)
        && program.pins.assumed_value(method).is_none()
        && Linker::of(program, method).method(kind, called).is_some_and(stands_in)
}
