//! Joins the summaries of methods into one graph: through calls, fields and lambdas.

use jarpress_ir::entity::packed_option::PackedOption;
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_names::{CallSite, Constant, HandleData, Proto, Signature, Type};
use jarpress_program::{ClassId, FieldId, Item, MethodId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Parts;
use crate::Analysis;
use crate::analysis::Invocation;
use crate::analysis::unread::is_of_kotlin;
use crate::jdk::Row;
use crate::sort::Sort;
use crate::summary::{Hints, Operand, Step, Summary, may_relay_frames};
use crate::terms::{ContainerId, NodeId, Rule, SetId, Source, Value};

#[derive(Default)]
pub(crate) struct Links {
    /// The node of each method's result. Those of its parameters follow it.
    methods: SecondaryMap<MethodId, PackedOption<NodeId>>,
    fields: SecondaryMap<FieldId, PackedOption<NodeId>>,
    own_containers: FxHashMap<Type, Option<ContainerId>>,
    overrides: FxHashSet<(MethodId, MethodId)>,
    open: FxHashSet<Item>,
    pub(super) watched: FxHashSet<(NodeId, u32)>,
    /// The JDK's classes that do reflection, such as `Class` and `Method`.
    pub(super) reflecting: Option<SetId>,
}

/// The method whose steps are being linked.
#[derive(Clone, Copy)]
struct Frame {
    method: MethodId,
    first_local: usize,
}

impl Analysis<'_> {
    pub(crate) fn link(&mut self, method: MethodId, summary: Summary) {
        let frame = Frame { method, first_local: self.graph.nodes.len() };
        summary.locals.into_iter().for_each(|ty| _ = self.node(ty));
        summary.steps.into_iter().for_each(|step| self.link_step(frame, step));
    }

    fn link_step(&mut self, frame: Frame, step: Step) {
        let site = frame.method;
        match step {
            Step::Copy { from, to } => {
                let from = self.source(frame, from);
                self.target(frame, to).into_iter().for_each(|to| self.flow(from, to));
            }
            Step::Escape(value) => self.send_operand(frame, value, Rule::Escape),
            Step::Show(value) => self.send_operand(frame, value, Rule::Show(site)),
            Step::Fit(value, ty) => self.send_operand(frame, value, Rule::Fit(ty)),
            Step::NewArray(class) => self.sets.add(SetId::ELEMENTS, class),
            Step::NewContainer { to, ty } => {
                let (container, _) = self.collection(ty);
                self.target(frame, to).into_iter().for_each(|to| self.flow(container, to));
            }
            Step::Load { container, to } => {
                let container = self.source(frame, container);
                self.target(frame, to).into_iter().for_each(|to| self.load(container, to));
            }
            Step::Store { container, from } => {
                let (container, from) = (self.source(frame, container), self.source(frame, from));
                self.store(container, from);
            }
            Step::Concatenate { parts, ingredients, to } => {
                let [sequence, ingredients]: [Box<[Source]>; 2] =
                    [parts, ingredients].map(|it| it.iter().map(|&part| self.source(frame, part)).collect());
                self.carry_affixes(&sequence);
                let parts = self.graph.parts.push(Parts { sequence, ingredients });
                self.target(frame, to).into_iter().for_each(|to| self.flow(Value::Concatenation(parts), to));
            }
            Step::Filter { from, test, to } => {
                let (from, test) = (self.source(frame, from), test.map(|name| self.source(frame, name)));
                self.target(frame, to).into_iter().for_each(|to| self.filter(site, from, test, to));
            }
            Step::CallAbstract(callee) => self.call_abstract(callee),
            Step::CallForFrame(callee) => self.call_for_frame(site, callee),
            Step::Handle(member) => self.use_by_handle(member, Some(site)),
            Step::CallLibrary(call) => {
                let is_vouched_for = self.trusted.contains(&site) && Row::of(self.program, call.callee).is_reflective();
                let operand =
                    |&it: &Operand| if is_vouched_for { self.local_source(frame, it) } else { self.source(frame, it) };
                let operands = call.operands.iter().map(operand).collect();
                let (callee, proto, result) = (call.callee, call.proto, self.target(frame, call.result));
                self.call_library(&Invocation { site, callee, proto, operands, result, hints: call.hints });
            }
            Step::Lambda { site: lambda, captured, to } => {
                let captured = captured.iter().map(|&operand| self.source(frame, operand)).collect();
                let to = self.target(frame, to);
                self.link_lambda(site, lambda, captured, to);
            }
        }
    }

    fn send_operand(&mut self, frame: Frame, operand: Operand, rule: Rule) {
        let source = self.source(frame, operand);
        self.send(source, rule);
    }

    fn source(&mut self, frame: Frame, operand: Operand) -> Source {
        match operand {
            Operand::Text(text) => Value::Text(text).into(),
            Operand::Class(ty) => self.literal(ty).map_or(Source::Nothing, |set| Value::Mirror(set).into()),
            Operand::Unknown(ty) => self.unknown(ty),
            _ => self.target(frame, operand).map_or(Source::Nothing, Source::Node),
        }
    }

    /// A source whose values count as unknown if it comes from another method.
    fn local_source(&mut self, frame: Frame, operand: Operand) -> Source {
        let source = self.source(frame, operand);
        match (operand, source) {
            (Operand::Field(field), _) if self.is_constant(field) => source,
            (Operand::Parameter(..) | Operand::Result(_) | Operand::Field(_), Source::Node(node)) => {
                self.unknown(self.graph.nodes[node].ty)
            }
            _ => source,
        }
    }

    fn target(&mut self, frame: Frame, operand: Operand) -> Option<NodeId> {
        match operand {
            Operand::Local(index) => Some(NodeId::new(frame.first_local + index as usize)),
            Operand::Parameter(method, index) => self.parameter(method, index.into()),
            Operand::Result(method) => self.result(method),
            Operand::Field(field) => self.field(field),
            Operand::Nothing | Operand::Text(_) | Operand::Class(_) | Operand::Unknown(_) => None,
        }
    }

    /// `None` if values of its type are not followed.
    pub(crate) fn result(&mut self, method: MethodId) -> Option<NodeId> {
        self.slot(method, 0, self.program[method].proto().result())
    }

    fn parameter(&mut self, method: MethodId, index: usize) -> Option<NodeId> {
        self.slot(method, 1 + index, *self.program[method].proto().params().get(index)?)
    }

    fn slot(&mut self, method: MethodId, offset: usize, ty: Type) -> Option<NodeId> {
        Sort::is_followed(self.program, ty).then(|| {
            let first = self.links.methods[method].expand().unwrap_or_else(|| {
                let proto = self.program[method].proto();
                let first = self.node(proto.result());
                proto.params().iter().for_each(|&ty| _ = self.node(ty));
                self.links.methods[method] = first.into();
                first
            });
            NodeId::new(first.index() + offset)
        })
    }

    pub(crate) fn field(&mut self, field: FieldId) -> Option<NodeId> {
        let data = &self.program[field];
        if self.links.fields[field].is_none() && Sort::is_followed(self.program, data.ty()) {
            let node = self.node(data.ty());
            self.links.fields[field] = node.into();
            if let Some(Constant::String(text)) = data.attributes.constant_value {
                self.carry(text);
                self.flow(Value::Text(text), node);
            }
        }
        self.links.fields[field].expand()
    }

    /// The parameters of a method that the analysis tracks, each with its index and its type.
    fn parameters(&mut self, method: MethodId) -> Vec<(usize, Type, NodeId)> {
        let params = self.program[method].proto().params().iter().enumerate();
        params.filter_map(|(index, &ty)| Some((index, ty, self.parameter(method, index)?))).collect()
    }

    /// A class such as an anonymous `Callable`, which has no subclass and implements only interfaces of the JDK, is a
    /// container of its own. What other classes get and give through such interfaces goes by way of the heap.
    pub(crate) fn own_container(&mut self, ty: Type) -> Option<ContainerId> {
        let program = self.program;
        let class = program.input_class(ty).filter(|&class| program[class].superclass == Some(Type::OBJECT))?;
        self.links.own_containers.get(&ty).copied().unwrap_or_else(|| {
            let interfaces = &program[class].interfaces;
            let is_own = !program[class].is_interface()
                && !interfaces.is_empty()
                && interfaces.iter().all(|&it| matches!(Sort::of(program, it), Sort::Container | Sort::Mirror))
                && self.subtypes_of(class).len() == 1;
            let container = is_own.then(|| self.collection(ty).0);
            let container = if let Some(Value::Container(it)) = container { Some(it) } else { None };
            self.links.own_containers.insert(ty, container);
            container
        })
    }

    pub(crate) fn link_override(&mut self, resolved: MethodId, selected: MethodId) {
        let program = self.program;
        let is_followed = |ty: Type| Sort::is_followed(program, ty);
        let is_foreign = program.is_library(resolved) && !program[program[resolved].holder()].is_in_jdk();
        let relays_frames = may_relay_frames(program[selected].proto(), self.trusts_rules);
        if resolved == selected
            || !(is_foreign || relays_frames || program[selected].proto().types().any(is_followed))
            || !self.links.overrides.insert((resolved, selected))
        {
            return;
        }
        match (program.is_library(resolved), program.is_library(selected)) {
            (true, true) => {}
            (false, true) => self.implement_unseen(resolved),
            (true, false) => {
                self.link_callback(selected, is_foreign, program[resolved].reference().holder);
                if let Some((to, from)) = self.own_answers(resolved).zip(self.result(selected)) {
                    self.flow(from, to);
                }
            }
            (false, false) => {
                if relays_frames {
                    self.call_for_frame(resolved, selected);
                }
                for (index, _, parameter) in self.parameters(resolved) {
                    self.parameter(selected, index).into_iter().for_each(|to| self.flow(parameter, to));
                }
                if let Some((from, to)) = self.result(selected).zip(self.result(resolved)) {
                    self.flow(from, to);
                }
            }
        }
    }

    /// What the program's own implementations return for a reflective method of an interface, such as `annotationType`.
    /// The table describes only the JDK's.
    pub(crate) fn own_answers(&mut self, method: MethodId) -> Option<NodeId> {
        let program = self.program;
        let is_replaceable =
            program[program[method].holder()].is_interface() && Row::of(program, method).is_reflective();
        (is_replaceable && matches!(program[method].proto().result(), Type::CLASS | Type::STRING))
            .then(|| self.result(method))
            .flatten()
    }

    /// A method that overrides one of the library class `caller`.
    fn link_callback(&mut self, method: MethodId, is_foreign: bool, caller: Type) {
        let data = &self.program[method];
        let receiver = Value::Instance(data.reference().holder).into();
        for (_, ty, parameter) in self.parameters(method) {
            match Sort::of(self.program, ty) {
                Sort::Any if !is_foreign && data.name() != "equals" => self.load(receiver, parameter),
                Sort::Container if !is_foreign => {
                    self.send(receiver, Rule::Escape);
                    self.flow(self.unknown(ty), parameter);
                }
                _ => self.flow(self.argument_from_library(data.proto(), ty), parameter),
            }
        }
        let result = self.result(method).map_or(self.unknown(data.proto().result()), Source::Node);
        match Sort::of(self.program, data.proto().result()) {
            _ if is_foreign && is_of_kotlin(caller) => self.send(result, Rule::Escape),
            _ if is_foreign => self.send(result, Rule::Surrender(method)),
            Sort::Any | Sort::Mirror => self.store(receiver, result),
            Sort::Container => {
                // A view of a container, such as an iterator, is taken to be that container.
                self.send(receiver, Rule::Escape);
                self.send(result, Rule::Escape);
            }
            Sort::Plain | Sort::Text => {}
        }
    }

    /// What a library passes as a parameter of this type, to a method or a lambda with this descriptor.
    fn argument_from_library(&self, proto: Proto, ty: Type) -> Source {
        let is_handler = proto.descriptor()
            == b"(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
        if is_handler && Sort::of(self.program, ty) == Sort::Mirror {
            Value::Mirror(SetId::PROXIED).into()
        } else {
            self.unknown(ty)
        }
    }

    /// Records that untracked code calls a method, or reads and writes a field.
    pub(crate) fn open(&mut self, member: Item) {
        if self.trusts_rules || !self.links.open.insert(member) {
            return;
        }
        match member {
            Item::Class(class) => self.send(Value::Instance(self.program[class].ty()).into(), Rule::Escape),
            Item::Field(field) => {
                if let Some(node) = self.field(field) {
                    self.send(node.into(), Rule::Escape);
                    if !self.is_constant(field) {
                        self.flow(self.unknown(self.program[field].ty()), node);
                    }
                }
            }
            Item::Method(method) => {
                self.parameters(method).into_iter().for_each(|(_, ty, node)| self.flow(self.unknown(ty), node));
                self.result(method).into_iter().for_each(|node| self.send(node.into(), Rule::Escape));
            }
        }
    }

    fn is_constant(&self, field: FieldId) -> bool {
        let data = &self.program[field];
        data.is_static() && data.flags.contains(jarpress_classfile::Flags::FINAL)
    }

    /// Records that a method's body is not analyzed.
    pub(crate) fn implement_unseen(&mut self, method: MethodId) {
        self.parameters(method).into_iter().for_each(|(_, _, node)| self.send(node.into(), Rule::Escape));
        let result = self.unknown(self.program[method].proto().result());
        self.result(method).into_iter().for_each(|node| self.flow(result, node));
    }

    fn link_lambda(&mut self, site: MethodId, lambda: CallSite, mut operands: Vec<Source>, to: Option<NodeId>) {
        let program = self.program;
        let [Constant::MethodType(erased), Constant::MethodHandle(body), Constant::MethodType(exact), ..] =
            lambda.args[..]
        else {
            return;
        };
        let Some(interface) = program.class(lambda.proto.result()) else {
            return self.link_orphan(site, body.method().and_then(|it| program.resolve_method(it).ok()));
        };
        let parameters: Vec<Option<NodeId>> =
            exact.params().iter().map(|&ty| Sort::is_followed(program, ty).then(|| self.node(ty))).collect();
        let result = self.node(Type::OBJECT);
        let declared = self.implemented_by(interface, Signature { name: lambda.name, proto: erased });
        for &method in declared.iter().filter(|&&method| !program.is_library(method)) {
            for (index, _, from) in self.parameters(method) {
                parameters.get(index).copied().flatten().into_iter().for_each(|to| self.flow(from, to));
            }
            self.result(method).into_iter().for_each(|to| self.flow(result, to));
        }
        if self.trusts_rules || declared.iter().any(|&method| program.is_library(method)) {
            self.give_function_to_library(site, (interface, erased), &parameters, result, to);
        }
        let arguments = parameters.iter().zip(exact.params());
        operands.extend(arguments.map(|(node, &ty)| node.map_or(self.unknown(ty), Source::Node)));
        self.call_handle(site, *body, operands, result);
    }

    /// The body of a lambda whose interface is missing.
    fn link_orphan(&mut self, site: MethodId, body: Option<MethodId>) {
        body.into_iter().for_each(|body| self.use_by_handle(body.into(), Some(site)));
    }

    /// The abstract methods that a lambda is the body of. Those that differ in their types are reached by bridges.
    fn implemented_by(&self, interface: ClassId, signature: Signature) -> Vec<MethodId> {
        let program = self.program;
        let is_implemented = |&method: &MethodId| {
            let data = &program[method];
            data.is_abstract()
                && data.name() == signature.name
                && data.proto().params().len() == signature.proto.params().len()
        };
        program.ancestors(interface).flat_map(|ancestor| program[ancestor].methods()).filter(is_implemented).collect()
    }

    fn give_function_to_library(
        &mut self,
        site: MethodId,
        (interface, erased): (ClassId, Proto),
        parameters: &[Option<NodeId>],
        result: NodeId,
        to: Option<NodeId>,
    ) {
        let (input, ty) = (self.node(Type::OBJECT), self.program[interface].ty());
        for (parameter, &declared) in parameters.iter().zip(erased.params()) {
            let from =
                if declared == Type::OBJECT { input.into() } else { self.argument_from_library(erased, declared) };
            parameter.iter().for_each(|&to| self.flow(from, to));
        }
        let function = self.container(ty, input, result);
        match to.filter(|_| !self.trusts_rules) {
            Some(to) => self.flow(function, to),
            None if self.program[interface].is_library()
                && !self.program[interface].is_in_jdk()
                && !is_of_kotlin(self.program[interface].ty())
                && !self.trusts_rules =>
            {
                self.apply(Rule::Surrender(site), function);
            }
            None => self.apply(Rule::Escape, function),
        }
    }

    fn call_handle(&mut self, site: MethodId, handle: HandleData, mut operands: Vec<Source>, result: NodeId) {
        let program = self.program;
        let Some((reference, Ok(callee))) = handle.method().map(|it| (it, program.resolve_method(it))) else {
            return self.flow(Value::ANYTHING, result);
        };
        if let HandleData::New(_) = handle {
            let is_container = Sort::of(program, reference.holder) == Sort::Container;
            let made =
                if is_container { self.collection(reference.holder).0.into() } else { self.unknown(reference.holder) };
            self.flow(made, result);
            operands.insert(0, made);
        }
        let returned = reference.proto.result();
        let target = Sort::is_followed(program, returned).then(|| self.node(returned));
        self.flow(target.map_or(self.unknown(returned), Source::Node), result);
        if program.is_library(callee) {
            let (proto, operands, hints) = (reference.proto, operands.into(), Hints::default());
            return self.call_library_by_handle(&Invocation { site, callee, proto, operands, result: target, hints });
        }
        let arguments = &operands[usize::from(!program[callee].is_static()).min(operands.len())..];
        for (index, _, parameter) in self.parameters(callee) {
            self.flow(arguments.get(index).copied().unwrap_or(Source::Nothing), parameter);
        }
        if let Some((from, to)) = self.result(callee).zip(target) {
            self.flow(from, to);
        }
        if program[callee].is_virtual() && program[program[callee].holder()].is_interface() {
            self.call_abstract(callee);
        }
    }
}
