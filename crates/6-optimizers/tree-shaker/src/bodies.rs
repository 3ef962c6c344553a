//! Methods that must be declared but never run.

use jarpress_classfile::{Code, Flags, Instruction};
use jarpress_ir::{Function, Literal, Tail, ValueType};
use jarpress_program::{Bodies, ClassId, Method, MethodId, Program};
use jarpress_reachability::Reachability;

pub(crate) fn discard_unused(program: &mut Program, bodies: &mut Bodies, class: ClassId, reachability: &Reachability) {
    let has_code = |method: MethodId| !program[method].flags.intersects(Flags::ABSTRACT | Flags::NATIVE);
    let unused: Vec<MethodId> = program[class].methods().filter(|&it| has_code(it) && !reachability.runs(it)).collect();
    let is_abstract_class = program[class].flags.intersects(Flags::ABSTRACT | Flags::INTERFACE);
    for id in unused {
        let method = &mut program[id];
        if is_abstract_class
            && method.is_virtual()
            && !method.flags.contains(Flags::FINAL)
            && !reachability.needs_body(id)
        {
            method.flags = (method.flags | Flags::ABSTRACT) - Flags::SYNCHRONIZED - Flags::STRICT;
            bodies.set_absent(program, id);
        } else if let Some(function) = bodies.get_mut(id) {
            *function = throwing_function(function);
        } else {
            let code = throwing_code(method);
            bodies.set_bytecode(program, id, code);
        }
    }
}

/// `throw null`, the shortest body that verifies.
fn throwing_code(method: &Method) -> Code {
    let mut code = Code::default();
    code.max_stack = 1;
    code.max_locals = method.proto().param_slots() as u16 + u16::from(!method.is_static());
    code.instructions = vec![Instruction::PushNull, Instruction::Throw];
    code
}

fn throwing_function(old: &Function) -> Function {
    let params: Vec<ValueType> = old.params().iter().map(|&param| old[param].ty).collect();
    let mut function = Function::new(&params, old.result_type());
    let (entry, exception) = (function.entry(), function.literal(Literal::Null));
    function[entry].tail = Tail::Throw { exception, handlers: None.into() };
    function
}
