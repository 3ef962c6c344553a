//! Gives a clear error if code that was removed, because its class is never instantiated, is needed after all.
//!
//! ```java
//! ((Plugin) make()).run();   ⇒   (Plugin) make(); throw null;   ⇒   if ((Plugin) make() != null) throw new Error("…");
//!                                                                    throw null;
//! ```
//!
//! The optimizers assume that a value of a class without instances is null, wherever it flows. An instance that
//! reflection creates can enter the program as that type at only a few places: a cast, an array load, a field or a
//! parameter that outside code fills, or the result of a method that outside code implements. After optimization the
//! value there is unused, and we add a null test for it. Without optimization, the instance reaches a method whose body
//! was removed, and that throws the same error.
//!
//! This is sound because the trace has shown that the value is null, and that the method does not run.

use jarpress_classfile::{Code, Flags, Instruction, StackOp};
use jarpress_ir::{Binding, Branch, Cont, ContKind, Function, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{Condition, Constant, InvokeKind, MethodRef, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Method, MethodId, Program};
use jarpress_reachability::Reachability;

/// Makes the code that assumes a class to have no instances throw an error that names the class, if it meets one.
///
/// This comes last, after renaming too: an optimizer would remove the tests, and the messages have the final names.
pub fn explain_cuts(program: &mut Program, bodies: &mut Bodies, reachability: &Reachability) {
    let cuts = Cuts { program, reachability };
    let stubs: Vec<MethodId> = program.methods().filter(|&method| cuts.is_exposed_stub(method)).collect();
    for (method, function) in bodies.iter_mut().filter(|&(method, _)| reachability.runs(method)) {
        cuts.guard_sources(method, function);
    }
    for stub in stubs {
        let code = failing_code(&program[stub]);
        bodies.set_bytecode(program, stub, code);
    }
}

struct Cuts<'a> {
    program: &'a Program,
    reachability: &'a Reachability,
}

/// A value that is assumed to be null, and the place in a body right after its definition.
struct Source {
    value: Value,
    class: Type,
    cont: Cont,
    at: usize,
}

impl Cuts<'_> {
    /// Whether a method has lost its body only because its class is never instantiated.
    fn is_exposed_stub(&self, method: MethodId) -> bool {
        let (data, holder) = (&self.program[method], self.program[method].holder());
        let is_unmade = || match self.program[holder].flags.intersects(Flags::ABSTRACT | Flags::INTERFACE) {
            true => self.lacks_instances(holder),
            false => self.reachability.instantiation(holder).is_empty(),
        };
        !self.reachability.runs(method)
            && !data.flags.intersects(Flags::ABSTRACT | Flags::NATIVE | Flags::STATIC)
            && !data.is_constructor()
            && is_unmade()
    }

    fn lacks_instances(&self, class: ClassId) -> bool {
        !self.reachability.has_instances(self.program, class)
    }

    fn guard_sources(&self, method: MethodId, function: &mut Function) {
        let mut sources = self.sources(method, function);
        if sources.is_empty() {
            return;
        }
        let uses = function.use_counts();
        sources.retain(|source| uses[source.value] == 0);
        // From the end, so that the earlier places stay where they are.
        sources.iter().rev().for_each(|source| guard(function, source));
        function.normalize();
    }

    fn sources(&self, method: MethodId, function: &Function) -> Vec<Source> {
        let source = |value: Value, cont: Cont, at: usize| {
            let ValueType::Ref(class) = function[value].ty else { return None };
            self.lacks_instances(self.program.input_class(class)?).then_some(Source { value, class, cont, at })
        };
        let mut sources = Vec::new();
        // Many methods ignore a parameter, and work whatever they are passed.
        if self.is_called_unseen(method) && has_cut_path(function) {
            let params = &function.params()[usize::from(!self.program[method].is_static())..];
            sources.extend(params.iter().filter_map(|&param| source(param, function.entry(), 0)));
        }
        for &cont in function.conts() {
            for (index, binding) in function[cont].bindings.iter().enumerate() {
                let &Binding::LetPrim(value) = binding else { continue };
                let is_from_outside = |_: &Source| function.as_prim(value).is_some_and(|it| self.lets_in(it.op));
                sources.extend(source(value, cont, index + 1).filter(is_from_outside));
            }
        }
        sources
    }

    fn is_called_unseen(&self, method: MethodId) -> bool {
        self.program.pins.keeps_shape(method) || self.reachability.has_unseen_callers(method)
    }

    /// Whether an operation can be the first to give an object this static type.
    fn lets_in(&self, op: Op) -> bool {
        let Self { program, reachability } = self;
        match op {
            Op::CheckCast(_) | Op::ArrayLoad(_) => true,
            Op::Field(_, field) => program
                .resolve_field(field)
                .is_ok_and(|field| program.pins.keeps_shape(field) || reachability.has_unseen_access(field)),
            Op::Invoke(_, method) => program.resolve_method(method).is_ok_and(|method| {
                let data = &program[method];
                data.flags.contains(Flags::NATIVE)
                    || data.is_abstract() && reachability.has_unseen_subtypes(program, data.holder())
            }),
            _ => false,
        }
    }
}

/// Whether a path ends in a throw of null, or after a call that never returns.
fn has_cut_path(function: &Function) -> bool {
    function.conts().iter().any(|&cont| match function[cont].tail {
        Tail::Throw { exception, .. } => function.as_literal(exception) == Some(Literal::Null),
        Tail::Unreachable => function[cont].kind != ContKind::Return,
        _ => false,
    })
}

fn guard(function: &mut Function, &Source { value, class, cont, at }: &Source) {
    let like = function.as_prim(value).cloned().unwrap_or_else(|| Prim::new(Op::NullCheck, &[]));
    let (rest, failure) = (function.split(cont, at), function.add_cont(ContKind::Join, &[]));
    let operands = [value, function.literal(Literal::Null)];
    function[cont].tail = Tail::Branch(Branch { condition: Condition::Eq, operands, arms: [rest, failure] });
    function[cont].tail_position = like.position;

    let (constructor, message) = (error_constructor(), function.literal(Literal::String(message(class))));
    let raw = function.push_prim(failure, like.sibling(Op::New(constructor.holder), &[]));
    let exception = function.push_prim(failure, like.sibling(Op::Construct(constructor), &[raw, message]));
    function[failure].tail = Tail::Throw { exception, handlers: like.handlers };
    function[failure].tail_position = like.position;
}

fn failing_code(method: &Method) -> Code {
    let (mut code, constructor) = (Code::default(), error_constructor());
    code.max_stack = 3;
    code.max_locals = method.proto().param_slots() as u16 + 1;
    code.instructions = vec![
        Instruction::New(constructor.holder),
        Instruction::Stack(StackOp::Dup),
        Instruction::Push(Constant::String(message(method.reference().holder))),
        Instruction::Invoke(InvokeKind::Special, constructor),
        Instruction::Throw,
    ];
    code
}

/// An `Error` passes the handlers that would mistake an exception for bad data.
fn error_constructor() -> MethodRef {
    MethodRef::known("java/lang/Error", "<init>", "(Ljava/lang/String;)V")
}

fn message(class: Type) -> Symbol {
    Symbol::new(&format!("jarpress cut this code, since nothing makes a {class}; add a keep rule"))
}
