//! Adds the pins that make a reference which fails to link in the input fail in the same way in the output.
//!
//! ```java
//! class Vessel { private void hiss() {} }  class Kettle extends Vessel implements Noisy {}
//! new Kettle().hiss();   // resolves to the private method, and throws IllegalAccessError
//! ```
//!
//! Widening `hiss`, making it static, or moving either side would change that. Such references come from classes that
//! were compiled apart, and are rare, so all that they involve simply stays as it is. The launcher looks for methods
//! much as the linker does, and a method that it ignores must stay ignored too.

use std::cell::LazyCell;

use jarpress_analysis::Linker;
use jarpress_bytecode::operations;
use jarpress_classfile::{Flags, Visibility};
use jarpress_ir::{Def, Effects, Function, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{Constant, FieldAccess, FieldRef, HandleData, InvokeKind, MethodRef, Symbol, Type};
use jarpress_program::{Balance, Bodies, Cause, ClassId, Item, MethodId, Pin, Program};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// A member that does not link must not be renamed either, or resolution might find another of its old name.
const AS_IT_IS: Pin = Pin::KEEP.difference(Pin::NO_SHRINK);
/// A class can take any name within its package.
const IN_PLACE: Pin = AS_IT_IS.difference(Pin::NO_RENAME);

/// Call this before anything is widened, moved or reshaped. Returns whether the program must be traced again.
pub fn preserve_link_failures(program: &mut Program, bodies: &Bodies) -> bool {
    let of_class = |&from: &ClassId| {
        let mut failures = Failures { linker: Linker { program, from }, pins: Vec::new() };
        failures.declarations();
        program[from].methods().for_each(|method| failures.body(bodies, method));
        failures.verification(bodies);
        failures.pins
    };
    let pins: Vec<(Item, Pin)> = program.classes().par_iter().balanced().flat_map_iter(of_class).collect();
    let cause = Cause::Platform("the JVM refuses a use of it, and must go on doing so");
    for &(item, pin) in &pins {
        if !program.is_library(item) {
            program.pins.add(item, pin, &cause);
        }
    }
    pins.iter().any(|(_, pin)| pin.contains(Pin::NO_SHRINK))
}

struct Failures<'a> {
    linker: Linker<'a>,
    pins: Vec<(Item, Pin)>,
}

impl Failures<'_> {
    fn declarations(&mut self) {
        let Linker { program, from } = self.linker;
        let class = &program[from];
        for parent in class.supertypes().filter_map(|ty| program.class(ty)) {
            let data = &program[parent];
            let is_refused = !self.can_name(parent)
                || data.flags.contains(Flags::FINAL)
                || data.is_interface() == (class.superclass == Some(data.ty()))
                || data.attributes.permitted_subclasses.as_ref().is_some_and(|it| !it.contains(&class.ty()));
            if is_refused {
                self.pins.extend([(parent.into(), AS_IT_IS), (from.into(), AS_IT_IS)]);
                self.pins.extend(class.members().map(|member| (member, AS_IT_IS)));
                self.keep_sealed(parent);
            }
        }
        for method in class.methods().filter(|&it| is_passed_over_by_launcher(program, it)) {
            self.pins.push((method.into(), Pin::NO_WIDEN));
        }
        // A call through an interface fails if it selects a method that is not public.
        let inherited =
            class.interfaces.iter().filter_map(|&ty| program.class(ty)).flat_map(|it| program.ancestors(it));
        let interfaces = inherited.filter(|&it| program[it].is_interface() && !class.is_interface());
        for method in interfaces.flat_map(|it| program[it].methods()).filter(|&it| program[it].is_virtual()) {
            let selected =
                program.select_declared(from, method).filter(|&it| !program[it].flags.contains(Flags::PUBLIC));
            if let Some(selected) = selected.filter(|&it| !program.is_library(it)) {
                self.keep(selected.into());
                self.keep(method.into());
            }
        }
    }

    fn body(&mut self, bodies: &Bodies, method: MethodId) {
        let (program, before) = (self.linker.program, self.pins.len());
        if let Some(function) = bodies.get(method) {
            self.impostors(method, function);
            function.chains().iter().filter_map(|&chain| function[chain].catch).for_each(|ty| self.ty(ty));
        }
        for op in operations(bodies.of(program, method)) {
            match op {
                Op::Field(access, field) => self.field(access, field),
                Op::Invoke(kind, called) => self.call(kind, called),
                Op::Construct(called) => self.call(InvokeKind::Special, called),
                Op::InvokeDynamic(site) => {
                    site.args.iter().for_each(|&argument| self.constant(argument));
                    // No list of permitted subclasses has the class of a lambda.
                    let interface = program.input_class(site.proto.result()).filter(|_| site.is_lambda());
                    interface.into_iter().for_each(|interface| self.keep_sealed(interface));
                }
                Op::ConstMethodHandle(handle) => self.constant(Constant::MethodHandle(handle)),
                Op::New(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => self.ty(ty),
                Op::ConstClass(ty) => self.ty(ty),
                _ => {}
            }
        }
        if self.pins.len() > before {
            self.pins.extend([(method.into(), Pin::NEVER_INLINE), (self.linker.from.into(), IN_PLACE)]);
        }
    }

    /// A class fails as a whole if the verifier needs a missing class for one of its methods. That code must stay in
    /// the class, and each call that would first meet the failure must stay a call.
    fn verification(&mut self, bodies: &Bodies) {
        let Linker { program, from } = self.linker;
        let fails = |&method: &MethodId| bodies.get(method).is_some_and(|it| needs_missing_class(program, method, it));
        if let Some(failing) = program[from].methods().find(fails) {
            let entries = program[from].methods().filter(|&it| program[it].is_static() || program[it].is_constructor());
            self.pins.extend(entries.map(|method| (method.into(), Pin::NEVER_INLINE | Pin::NO_OPTIMIZE)));
            self.pins.extend([(failing.into(), Pin::NEVER_INLINE), (from.into(), Pin::NO_OPTIMIZE)]);
        }
    }

    /// The verifier lets any object pass for an interface, and a call on one that lacks it fails. So that nothing is
    /// inferred from the classes that do have it, such an interface counts as kept.
    fn impostors(&mut self, method: MethodId, function: &Function) {
        let program = self.linker.program;
        let incoming = LazyCell::new(|| function.incoming());
        let mut check = |value: Value, expected: Type| {
            let Some(interface) = program.input_class(expected).filter(|&it| program[it].is_interface()) else {
                return;
            };
            let (mut sources, mut next): (SmallVec<[Value; 4]>, _) = (smallvec![value], 0);
            while let Some(&source) = sources.get(next) {
                next += 1;
                match (function[source].ty, &function[source].def) {
                    (ValueType::Ref(ty), _) if program.is_subtype(ty, expected) != Some(false) => {}
                    (_, &Def::Param(join)) if function.is_phi(source) => {
                        let place = function[join].phis().iter().position(|&phi| phi == source).unwrap_or_default();
                        for jump in incoming.to(join).iter().filter_map(|&edge| function.edge_jump(edge)) {
                            sources.extend(Some(jump.args[place]).filter(|it| !sources.contains(it)));
                        }
                    }
                    // Where arrays meet, the verifier forgets the interfaces of their elements.
                    (_, Def::Prim(Prim { op: Op::ArrayLoad(_), .. })) => {}
                    (ValueType::Ref(_), _) => self.pins.push((interface.into(), Pin::NO_SHRINK | Pin::NO_OPTIMIZE)),
                    _ => {}
                }
            }
        };
        for (_, prim) in function.prims().filter(|(_, prim)| prim.op.effects().contains(Effects::LINKS)) {
            prim.args.iter().zip(prim.op.operand_types()).for_each(|(&arg, expected)| check(arg, expected));
        }
        let exits = function.jumps().filter(|jump| jump.target == function.return_cont());
        exits.flat_map(|jump| &jump.args).for_each(|&result| check(result, program[method].proto().result()));
    }

    fn constant(&mut self, constant: Constant) {
        match constant {
            Constant::Class(ty) => self.ty(ty),
            Constant::MethodHandle(handle) => match *handle {
                HandleData::Field(access, field) => self.field(access, field),
                HandleData::Invoke(kind, method) => self.call(kind, method),
                HandleData::New(constructor) => self.call(InvokeKind::Special, constructor),
            },
            _ => {}
        }
    }

    /// Judged by its flags and its package only, since moving to another output jar does not change access.
    fn can_name(&self, class: ClassId) -> bool {
        let Linker { program, from } = self.linker;
        program[class].flags.contains(Flags::PUBLIC) || program[class].ty().package() == program[from].ty().package()
    }

    fn ty(&mut self, ty: Type) {
        let named = self.linker.program.input_class(ty.element());
        self.pins.extend(named.filter(|&class| !self.can_name(class)).map(|class| (class.into(), IN_PLACE)));
    }

    fn field(&mut self, access: FieldAccess, field: FieldRef) {
        if self.linker.program.input_class(field.holder).is_some() && self.linker.field(access, field).is_none() {
            self.keep_namesakes(field.holder, field.name);
        }
    }

    fn call(&mut self, kind: InvokeKind, method: MethodRef) {
        if self.linker.program.input_class(method.holder).is_some() && self.linker.method(kind, method).is_none() {
            self.keep_namesakes(method.holder, method.name);
        }
    }

    /// The member on which a reference fails, and each member that would match the reference if its descriptor changed.
    fn keep_namesakes(&mut self, holder: Type, name: Symbol) {
        let program = self.linker.program;
        // What a missing supertype may declare is left alone anyway.
        let Some(holder) = program.input_class(holder).filter(|&it| program.is_complete(it)) else { return };
        self.pins.push((holder.into(), IN_PLACE));
        let depth = if name == Symbol::INIT { 1 } else { usize::MAX };
        for class in program.ancestors(holder).take(depth).map(|it| &program[it]) {
            class.fields().filter(|&it| program[it].name() == name).for_each(|it| self.keep(it.into()));
            class.methods().filter(|&it| program[it].name() == name).for_each(|it| self.keep(it.into()));
        }
    }

    /// A merge that involves a sealed class, or one that it permits, would renew its list of those.
    fn keep_sealed(&mut self, class: ClassId) {
        let program = self.linker.program;
        if let Some(permitted) = &program[class].attributes.permitted_subclasses {
            let classes = permitted.iter().filter_map(|&ty| program.input_class(ty)).chain([class]);
            self.pins.extend(classes.map(|it| (it.into(), Pin::KEEP)));
        }
    }

    fn keep(&mut self, member: Item) {
        self.pins.extend([(member, AS_IT_IS), (self.linker.program.holder_of(member).into(), IN_PLACE)]);
    }
}

/// Whether the verifier has to load a missing class: one that is caught, or one whose place in the hierarchy matters.
fn needs_missing_class(program: &Program, method: MethodId, function: &Function) -> bool {
    let is_unknown =
        |ty: Type, expected: Type| expected != Type::OBJECT && program.is_assignable(ty, expected).is_none();
    let is_passed_as =
        |value: Value, expected: Type| matches!(function[value].ty, ValueType::Ref(ty) if is_unknown(ty, expected));
    let in_operands = |prim: &Prim| prim.args.iter().zip(prim.op.operand_types()).any(|(&it, ty)| is_passed_as(it, ty));
    let in_tail = |tail: &Tail| match tail {
        Tail::Throw { exception, .. } => is_passed_as(*exception, Type::THROWABLE),
        Tail::InvokeContinuation(jump) if jump.target == function.return_cont() => {
            jump.args.iter().any(|&result| is_passed_as(result, program[method].proto().result()))
        }
        _ => false,
    };
    function.chains().iter().filter_map(|&chain| function[chain].catch).any(|ty| is_unknown(ty, Type::THROWABLE))
        || function.prims().any(|(_, prim)| prim.op.effects().contains(Effects::LINKS) && in_operands(prim))
        || function.conts().iter().any(|&cont| in_tail(&function[cont].tail))
}

/// Whether only its visibility keeps a method from starting a program or an agent, or from providing a service.
fn is_passed_over_by_launcher(program: &Program, method: MethodId) -> bool {
    let (data, visibility) = (&program[method], program[method].flags.visibility());
    match data.name().as_bytes() {
        b"main" => visibility == Visibility::Private,
        b"premain" | b"agentmain" => visibility != Visibility::Public,
        b"provider" => visibility != Visibility::Public && data.is_static() && data.proto().params().is_empty(),
        _ => false,
    }
}
