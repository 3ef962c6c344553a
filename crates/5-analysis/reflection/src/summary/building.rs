//! Turns the primitives of a function into steps.

use std::cell::OnceCell;

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Cont, ContKind, Function, Jump, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{ArrayKind, CallSite, Constant, FieldRef, InvokeKind, MethodRef, Type};
use jarpress_program::{MethodId, Program};

use super::guards::{Guards, Name};
use super::texts::{Part, Texts};
use super::uses::{Fate, Uses};
use super::{Call, Hints, Operand, Operands, Step, Summarizer, Summary, Test, may_relay_frames};
use crate::jdk::{Action, Row};
use crate::sort::{Sort, is_builder};

pub(super) fn summarize(summarizer: &Summarizer<'_>, method: MethodId, function: &Function) -> Summary {
    let program = summarizer.program;
    let (texts, guards) = (&Texts::find(function), &Guards::find(program, function));
    let mut builder = Builder {
        summarizer,
        program,
        method,
        function,
        texts,
        guards,
        uses: OnceCell::new(),
        operands: SecondaryMap::with_capacity(function.value_count()),
        cont: function.entry(),
        summary: Summary::default(),
    };
    builder.run();
    builder.summary
}

struct Builder<'a> {
    summarizer: &'a Summarizer<'a>,
    program: &'a Program,
    method: MethodId,
    function: &'a Function,
    texts: &'a Texts<'a>,
    guards: &'a Guards,
    /// Only reflective calls need it.
    uses: OnceCell<Uses<'a>>,
    operands: SecondaryMap<Value, Operand>,
    /// The continuation that is being read.
    cont: Cont,
    summary: Summary,
}

impl<'a> Builder<'a> {
    fn run(&mut self) {
        let function = self.function;
        self.define_parameters();
        for &cont in function.conts() {
            self.cont = cont;
            for (value, prim) in function.prims_of(cont) {
                self.operands[value] = self.define(value, prim);
            }
            if let Tail::InvokeContinuation(jump) = &function[cont].tail {
                self.jump(jump);
            }
        }
        self.cont = function.entry();
        function.chains().iter().for_each(|&chain| self.jump(&function[chain].jump));
    }

    fn define_parameters(&mut self) {
        let function = self.function;
        let receivers = usize::from(!self.program[self.method].is_static());
        for &cont in function.conts() {
            for (index, &param) in function[cont].params.iter().enumerate() {
                self.operands[param] = match function[cont].kind {
                    ContKind::Entry if index >= receivers => {
                        self.shared(param, Operand::Parameter(self.method, (index - receivers) as u8))
                    }
                    ContKind::Entry => self.unknown(param),
                    ContKind::Handler if index == 0 => Operand::Unknown(Type::THROWABLE),
                    _ => self.local_for(param),
                };
            }
        }
    }

    fn jump(&mut self, jump: &Jump) {
        if jump.target != self.function.return_cont() {
            let passed = jump.args.iter().zip(self.function[jump.target].phis());
            passed.for_each(|(&arg, &phi)| self.copy(arg, self.operands[phi]));
        } else if self.links_methods() && Sort::is_followed(self.program, self.program[self.method].proto().result()) {
            jump.args.iter().for_each(|&arg| self.copy(arg, Operand::Result(self.method)));
        }
    }

    /// Adds the steps for a primitive, and returns its result.
    fn define(&mut self, value: Value, prim: &Prim) -> Operand {
        if let Some(parts) = self.texts.parts_of(value) {
            return self.concatenate(value, prim, parts);
        }
        match prim.op {
            Op::ConstClass(ty) => {
                self.note_array(ty);
                Operand::Class(ty)
            }
            Op::Invoke(_, method) | Op::Construct(method) if is_builder(method.holder) => {
                self.build(value, prim, method)
            }
            Op::ConstMethodType(proto) => self.escaping(value, Constant::MethodType(proto)),
            Op::ConstMethodHandle(handle) => self.escaping(value, Constant::MethodHandle(handle)),
            Op::ConstDynamic(constant) => self.escaping(value, Constant::Dynamic(constant)),
            Op::Field(access, field) => self.access(value, field, prim.args.last().filter(|_| access.is_write())),
            Op::Invoke(_, method)
                if method.holder == Type::STRING && method.proto.result().component() == Some(Type::STRING) =>
            {
                self.split(value, prim)
            }
            Op::Invoke(kind, method) => self.call(value, prim, kind, method),
            Op::Construct(method) => self.call(value, prim, InvokeKind::Special, method),
            Op::InvokeDynamic(site) => self.call_site(value, prim, site),
            Op::NewArray { ty, dimensions } => {
                self.note_array(ty);
                if dimensions == 1 { self.new_container(ty) } else { self.unknown(value) }
            }
            Op::ArrayLoad(ArrayKind::Reference) => {
                let (container, to) = (self.operand(prim.args[0]), self.local_for(value));
                self.summary.steps.extend(matches!(to, Operand::Local(_)).then_some(Step::Load { container, to }));
                to
            }
            Op::ArrayStore(ArrayKind::Reference) => {
                if self.sort_of(prim.args[0]) != Sort::Plain {
                    let (container, from) = (self.operand(prim.args[0]), self.operand(prim.args[2]));
                    self.summary.steps.push(Step::Store { container, from });
                }
                Operand::Nothing
            }
            Op::CheckCast(ty) | Op::InstanceOf(ty) => {
                if self.sort_of(prim.args[0]) == Sort::Any && ty.is_class() && ty != Type::STRING {
                    let tested = self.operand(prim.args[0]);
                    self.summary.steps.push(Step::Fit(tested, ty));
                }
                let to = self.local_for(value);
                self.copy(prim.args[0], to);
                to
            }
            _ => self.unknown(value),
        }
    }

    fn note_array(&mut self, ty: Type) {
        if ty.is_array() && self.links_methods() {
            self.summary.steps.extend(self.program.input_class(ty.element()).map(Step::NewArray));
        }
    }

    fn concatenate(&mut self, value: Value, prim: &Prim, parts: Vec<Part>) -> Operand {
        prim.args.iter().for_each(|&arg| self.show(arg));
        let operand = |part| match part {
            Part::Text(text) => Operand::Text(text),
            Part::Value(value) if self.sort_of(value) != Sort::Plain => self.operand(value),
            Part::Value(_) | Part::Unknown => Operand::Nothing,
        };
        let is_complete = parts.iter().all(|part| !matches!(part, Part::Unknown));
        let (parts, to) = (parts.into_iter().map(operand).collect(), self.local_for(value));
        let ingredients = if is_complete { Box::default() } else { self.ingredients(value, prim) };
        self.summary.steps.push(Step::Concatenate { parts, ingredients, to });
        to
    }

    /// The strings that go into a call or, if it reads a builder, into that.
    fn ingredients(&mut self, value: Value, call: &Prim) -> Box<[Operand]> {
        let given = self.texts.given_to(value).unwrap_or(&call.args);
        let ingredient = |&given: &Value| match self.sort_of(given) {
            Sort::Plain => None,
            Sort::Container => {
                let (container, to) = (self.operand(given), self.local(Type::OBJECT));
                self.summary.steps.push(Step::Load { container, to });
                Some(to)
            }
            _ => Some(self.operand(given)),
        };
        given.iter().filter_map(ingredient).collect()
    }

    /// A call on a string builder, other than for its text. One that stays in its method needs no container.
    fn build(&mut self, value: Value, prim: &Prim, method: MethodRef) -> Operand {
        prim.args[1..].iter().for_each(|&arg| self.show(arg));
        if self.texts.given_to(value).is_some() || !self.links_methods() {
            return self.unknown(value);
        }
        let is_new = matches!(prim.op, Op::Construct(_));
        let container = if is_new { self.new_container(method.holder) } else { self.operand(prim.args[0]) };
        for &text in &prim.args[1..] {
            let from =
                if self.sort_of(text) == Sort::Text { self.operand(text) } else { Operand::Unknown(Type::STRING) };
            self.summary.steps.extend(self.type_of(text).map(|_| Step::Store { container, from }));
        }
        if is_new || is_builder(method.proto.result()) { container } else { self.unknown(value) }
    }

    /// `split` makes strings as `substring` does, and returns them in an array.
    fn split(&mut self, value: Value, prim: &Prim) -> Operand {
        let (container, from) = (self.new_container(Type::STRING.array()), self.local(Type::STRING));
        let (parts, ingredients) = ([Operand::Nothing].into(), self.ingredients(value, prim));
        self.summary
            .steps
            .extend([Step::Concatenate { parts, ingredients, to: from }, Step::Store { container, from }]);
        container
    }

    fn show(&mut self, value: Value) {
        let is_literal = self.function.as_prim(value).is_some_and(|prim| matches!(prim.op, Op::ConstClass(_)));
        if self.type_of(value).is_some_and(|ty| ty != Type::STRING && !is_builder(ty))
            && self.links_methods()
            && !(is_literal && self.uses().fate_of_class(value) == Fate::Unseen)
        {
            let shown = self.operand(value);
            self.summary.steps.push(Step::Show(shown));
        }
    }

    fn access(&mut self, value: Value, reference: FieldRef, stored: Option<&Value>) -> Operand {
        let program = self.program;
        if !Sort::is_followed(program, reference.ty) {
            return self.unknown(value);
        }
        let is_linked = |&field: &_| self.links_methods() || self.summarizer.is_constant(field);
        match (program.resolve_field(reference).ok().filter(|&it| !program.is_library(it)).filter(is_linked), stored) {
            (Some(field), None) => return Operand::Field(field),
            (Some(field), Some(&stored)) => self.copy(stored, Operand::Field(field)),
            (None, Some(&stored)) => self.escape(stored),
            (None, None) => {}
        }
        self.unknown(value)
    }

    fn call(&mut self, value: Value, prim: &Prim, kind: InvokeKind, reference: MethodRef) -> Operand {
        let program = self.program;
        let Ok(callee) = program.resolve_method(reference) else {
            prim.args.iter().for_each(|&arg| self.escape(arg));
            return self.unknown(value);
        };
        let row = Row::of(program, callee);
        if program.is_library(callee) || row.is_listed() {
            return self.call_library(value, prim, callee, reference, row);
        }
        if may_relay_frames(reference.proto, self.summarizer.trusts_rules) {
            self.summary.steps.push(Step::CallForFrame(callee));
        }
        if !self.links_methods() {
            return self.unknown(value);
        }
        let arguments = &prim.args[usize::from(kind.has_receiver())..];
        for (index, (&arg, &ty)) in (0..=u8::MAX).zip(arguments.iter().zip(reference.proto.params())) {
            if Sort::is_followed(program, ty) {
                self.copy(arg, Operand::Parameter(callee, index));
            }
        }
        if program[callee].is_virtual() && program[program[callee].holder()].is_interface() {
            self.summary.steps.push(Step::CallAbstract(callee));
        }
        match self.summarizer.callees.returned_parameter(program, callee) {
            Some(index) => self.operand(arguments[index]),
            None => self.shared(value, Operand::Result(callee)),
        }
    }

    fn call_library(&mut self, value: Value, prim: &Prim, callee: MethodId, reference: MethodRef, row: Row) -> Operand {
        let program = self.program;
        if let Some(filtered) = self.filter_stream(prim, reference) {
            return filtered;
        }
        if row.has(Action::Shows) {
            prim.args.iter().for_each(|&arg| self.show(arg));
        }
        let is_in_jdk = program[program[callee].holder()].is_in_jdk();
        let carries = |value: Value| !matches!(self.sort_of(value), Sort::Plain | Sort::Text);
        let is_relevant = if self.links_methods() {
            !is_in_jdk || row.has(Action::Same) || carries(value) || prim.args.iter().any(|&arg| carries(arg))
        } else {
            row.has(Action::Same)
        };
        if !is_relevant && !row.is_reflective() {
            return self.unknown(value);
        }
        let hints =
            if row.is_reflective() { self.uses().hints(value, prim, row, self.guards) } else { Hints::default() };
        let mut operands: Operands = prim.args.iter().map(|&arg| self.operand(arg)).collect();
        let (result, defined) = match (prim.op, self.type_of(value)) {
            (Op::Construct(_), Some(ty)) => {
                operands[0] = self.new_container(ty);
                (Operand::Nothing, operands[0])
            }
            _ => {
                let result = self.local_for(value);
                (result, result)
            }
        };
        let call = Call { callee, proto: reference.proto, operands, result, hints };
        self.summary.steps.push(Step::CallLibrary(Box::new(call)));
        defined
    }

    /// `stream.filter(it -> it.isAnnotationPresent(A.class))` lets through only what passes that test.
    fn filter_stream(&mut self, prim: &Prim, reference: MethodRef) -> Option<Operand> {
        let &[stream, predicate] = &prim.args[..] else { return None };
        let Op::InvokeDynamic(site) = self.function.as_prim(predicate)?.op else { return None };
        let is_filter = reference.holder.internal_name() == b"java/util/stream/Stream" && reference.name == "filter";
        let (ty, tests) = is_filter.then(|| Guards::of_lambda(self.program, site)).flatten()?;
        let (container, element) = (self.operand(stream), self.local(ty));
        let passed = self.filtered(element, ty, &tests);
        let result = self.new_container(reference.holder);
        self.summary.steps.push(Step::Load { container, to: element });
        self.summary.steps.push(Step::Store { container: result, from: passed });
        // The predicate still runs on each element.
        let predicate = self.operand(predicate);
        self.summary.steps.push(Step::Store { container: predicate, from: element });
        Some(result)
    }

    fn call_site(&mut self, value: Value, prim: &Prim, site: CallSite) -> Operand {
        let program = self.program;
        if site.is_lambda() {
            let (captured, to) = (prim.args.iter().map(|&arg| self.operand(arg)).collect(), self.local_for(value));
            self.summary.steps.push(Step::Lambda { site, captured, to });
            return to;
        }
        let bootstrap = site.bootstrap.method().and_then(|method| program.class(method.holder));
        if bootstrap.is_some_and(|class| program[class].is_in_jdk()) {
            // The methods of a record, or a switch on patterns.
            prim.args.first().into_iter().filter(|_| site.name == "toString").for_each(|&record| {
                self.type_of(record).into_iter().for_each(|ty| self.show_components(ty));
            });
        } else {
            self.summary.let_site_escape(program, site);
            self.summary.let_escape(program, Constant::Class(program[self.method].reference().holder));
            prim.args.iter().for_each(|&arg| self.escape(arg));
        }
        self.unknown(value)
    }

    fn show_components(&mut self, record: Type) {
        let program = self.program;
        let fields = program.input_class(record).into_iter().flat_map(|class| program[class].fields());
        for field in fields.filter(|&field| !program[field].is_static() && program[field].ty().is_reference()) {
            let ty = program[field].ty();
            let is_followed = Sort::is_followed(program, ty);
            self.summary.steps.push(Step::Show(if is_followed { Operand::Field(field) } else { Operand::Unknown(ty) }));
        }
    }

    /// The operand for a value at this point, where it may have passed a filter.
    fn operand(&mut self, value: Value) -> Operand {
        let operand = self.unguarded(value);
        match (self.guards.passed_by(value, self.cont), self.type_of(value)) {
            (Some(tests), Some(ty)) => self.filtered(operand, ty, tests),
            _ => operand,
        }
    }

    fn unguarded(&self, value: Value) -> Operand {
        match self.function.as_literal(value) {
            Some(Literal::String(text)) => Operand::Text(text),
            _ => self.operands[value],
        }
    }

    fn filtered(&mut self, from: Operand, ty: Type, tests: &[Test<Name>]) -> Operand {
        let to = self.local(ty);
        for &test in tests {
            let test = test.map(|name| match name {
                Name::Text(text) => Operand::Text(text),
                Name::Value(value) => self.unguarded(value),
            });
            self.summary.steps.push(Step::Filter { from, test, to });
        }
        to
    }

    fn copy(&mut self, value: Value, to: Operand) {
        if !matches!(to, Operand::Nothing | Operand::Unknown(_)) {
            let from = self.operand(value);
            self.summary.steps.extend((from != Operand::Nothing).then_some(Step::Copy { from, to }));
        }
    }

    fn escape(&mut self, value: Value) {
        if self.type_of(value).is_some_and(|ty| ty != Type::STRING) && self.links_methods() {
            let escaping = self.operand(value);
            self.summary.steps.push(Step::Escape(escaping));
        }
    }

    fn escaping(&mut self, value: Value, constant: Constant) -> Operand {
        self.summary.let_escape(self.program, constant);
        self.unknown(value)
    }

    fn new_container(&mut self, ty: Type) -> Operand {
        if Sort::of(self.program, ty) != Sort::Container {
            // An instance of exactly `Object` is harmless. Like an `int[]`, it is of no class of the program and holds
            // nothing.
            return if ty == Type::OBJECT { Operand::Unknown(Type::INT.array()) } else { Operand::Unknown(ty) };
        }
        let to = self.local(ty);
        self.summary.steps.push(Step::NewContainer { to, ty });
        to
    }

    fn local(&mut self, ty: Type) -> Operand {
        self.summary.locals.push(ty);
        Operand::Local(self.summary.locals.len() as u32 - 1)
    }

    fn local_for(&mut self, value: Value) -> Operand {
        match self.type_of(value) {
            Some(ty) if Sort::is_followed(self.program, ty) => self.local(ty),
            _ => self.unknown(value),
        }
    }

    /// Returns `place`, which other methods share, if values are tracked across methods.
    fn shared(&self, value: Value, place: Operand) -> Operand {
        if self.links_methods() && self.sort_of(value) != Sort::Plain { place } else { self.unknown(value) }
    }

    fn unknown(&self, value: Value) -> Operand {
        self.type_of(value).map_or(Operand::Nothing, Operand::Unknown)
    }

    fn type_of(&self, value: Value) -> Option<Type> {
        if let ValueType::Ref(ty) | ValueType::Uninit(ty) = self.function[value].ty { Some(ty) } else { None }
    }

    fn sort_of(&self, value: Value) -> Sort {
        self.type_of(value).map_or(Sort::Plain, |ty| Sort::of(self.program, ty))
    }

    fn uses(&self) -> &Uses<'a> {
        self.uses.get_or_init(|| Uses::find(self.program, self.function, self.texts))
    }

    fn links_methods(&self) -> bool {
        !self.summarizer.trusts_rules
    }
}
