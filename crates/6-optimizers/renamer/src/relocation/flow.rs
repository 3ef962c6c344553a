//! Follows strings through the program, to tell where a constant or the name of a class may end up.
//!
//! ```java
//! static final Set<String> KNOWN = Set.of("gson.Json");    // goes to the heap
//! KNOWN.contains(type.getName())                           // compares a name with the heap
//! ```
//!
//! The graph is flow- and context-insensitive. Virtual methods of one signature share their parameters, and one node
//! stands for all that the JDK holds. A string that is built from another counts as that string.

use jarpress_ir::{Function, Op, Prim, Value, ValueType};
use jarpress_names::{CallSite, Constant, InvokeKind, MethodRef, Signature, Symbol, Type};
use jarpress_program::{Balance, Bodies, Body, FieldId, Item, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::handling::{Handling, Registry, Test, is_builder};
use super::old_names::{Site, as_string};
use crate::families::Families;
use crate::spellings::{self, Lookup, Sense, text_of};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Exact(MethodId),
    Virtual(Signature),
}

/// A place that a string can be in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// The JDK's collections, untracked arrays, and all that the program reads from files.
    Heap,
    /// The values of maps. They are in the heap too, but are not what a look-up in the map compares.
    MapValues,
    /// The names of the loggers, or of the system properties that the program sets.
    Settings(Registry),
    /// Code that may take a string for the path of a resource, and that cannot be made to translate it.
    Foreign,
    Value(MethodId, Value),
    /// What the lambda that an instruction makes is given, and what it returns.
    LambdaInput(MethodId, Value),
    LambdaOutput(MethodId, Value),
    Field(FieldId),
    Param(Callee, usize),
    Result(Callee),
}

pub(super) type Nodes = FxHashSet<Node>;

/// Whether what has reached these places may come out of the heap.
pub(super) fn is_stored(reached: &Nodes) -> bool {
    reached.contains(&Node::Heap) || reached.contains(&Node::MapValues)
}

/// A string constant, with the member that has it.
pub(super) struct Source {
    pub(super) text: Symbol,
    pub(super) node: Node,
    pub(super) speller: Item,
}

#[derive(Default)]
struct Facts {
    /// Each from, to, and whether the string becomes a part of a longer one.
    edges: Vec<(Node, Node, bool)>,
    constants: Vec<Source>,
    /// Where reflection gives names, each with its class if that is a literal.
    names: Vec<(Node, Option<Type>)>,
    comparisons: Vec<([Node; 2], Test)>,
    restorable: Vec<(Site, [Node; 2])>,
}

pub(super) struct Flow {
    successors: FxHashMap<Node, Vec<(Node, bool)>>,
    /// What each node is compared with.
    partners: FxHashMap<Node, Vec<(Node, Test)>>,
    names: Vec<(Node, Option<Type>)>,
    pub(super) constants: Vec<Source>,
    /// The comparisons that [can be given old names](super::old_names), with their operands. They
    /// count as no comparison.
    pub(super) restorable: Vec<(Site, [Node; 2])>,
}

impl Flow {
    pub(super) fn of(program: &Program, bodies: &Bodies, families: &Families, has_old_names: bool) -> Self {
        let methods: Vec<MethodId> = program.methods().collect();
        let of_method = |&method: &MethodId| {
            spellings::with_function(program, bodies, method, |function| {
                let can_restore = has_old_names && matches!(bodies.of(program, method), Body::Lifted(_));
                Reader { program, bodies, method, function, can_restore, facts: Facts::default() }.read()
            })
        };
        let parts: Vec<Option<Facts>> = methods.par_iter().balanced().map(of_method).collect();
        let (successors, partners) = Default::default();
        let mut flow = Self { successors, partners, names: Vec::new(), constants: Vec::new(), restorable: Vec::new() };
        for facts in parts.into_iter().flatten().chain([of_declarations(program, families)]) {
            facts
                .edges
                .into_iter()
                .for_each(|(from, to, joins)| flow.successors.entry(from).or_default().push((to, joins)));
            for ([a, b], test) in facts.comparisons {
                flow.partners.entry(a).or_default().push((b, test));
                flow.partners.entry(b).or_default().push((a, test));
            }
            flow.constants.extend(facts.constants);
            flow.restorable.extend(facts.restorable);
            flow.names.extend(facts.names);
        }
        flow
    }

    /// Where strings can get to from `starts`; if `in_parts`, also as a part of a longer one. The search stops at the
    /// heap, since all that follows from there is the same for each string.
    pub(super) fn reach(&self, starts: impl IntoIterator<Item = Node>, in_parts: bool) -> Nodes {
        let mut pending: Vec<Node> = starts.into_iter().collect();
        let mut reached: Nodes = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            let next = self.successors.get(&node).into_iter().flatten().filter(|&&(_, joins)| in_parts || !joins);
            pending.extend(next.map(|it| it.0).filter(|&next| reached.insert(next) && next != Node::Heap));
        }
        reached
    }

    /// The places that give the name of this class literal, or for `None`, of any class.
    pub(super) fn names_of(&self, class: Option<Type>) -> impl Iterator<Item = Node> {
        self.names.iter().filter(move |it| it.1 == class).map(|it| it.0)
    }

    pub(super) fn all_names(&self) -> impl Iterator<Item = Node> {
        self.names.iter().map(|it| it.0)
    }

    /// What the strings in `nodes` are compared with.
    pub(super) fn partners_of(&self, nodes: impl Iterator<Item = Node>, accepts: fn(Test) -> bool) -> Nodes {
        let partners = nodes.filter_map(|node| self.partners.get(&node)).flatten();
        partners.filter(|&&(_, test)| accepts(test)).map(|it| it.0).collect()
    }
}

/// Constant fields, and the methods that the JDK or a library calls back.
fn of_declarations(program: &Program, families: &Families) -> Facts {
    let mut facts = Facts::default();
    for field in program.classes().iter().flat_map(|&class| program[class].fields()) {
        if let Some(Constant::String(text)) = program[field].attributes.constant_value {
            facts.constants.push(Source { text, node: Node::Field(field), speller: field.into() });
        }
    }
    // What `toString` returns is shown, and not looked at.
    for &method in families.all.iter().flat_map(|it| &it.overridden).filter(|&&it| program[it].name() != "toString") {
        let (callee, params) = (callee(program, method), program[method].proto().params().len());
        facts.edges.extend((1..=params).map(|index| (Node::Heap, Node::Param(callee, index), false)));
        facts.edges.push((Node::Result(callee), Node::Heap, false));
        if Handling::is_foreign(program, method) {
            facts.edges.push((Node::Heap, Node::Foreign, false));
        }
    }
    facts
}

fn callee(program: &Program, method: MethodId) -> Callee {
    let data = &program[method];
    let is_exact = data.is_static() || data.is_constructor() || data.flags.contains(jarpress_classfile::Flags::PRIVATE);
    if is_exact { Callee::Exact(method) } else { Callee::Virtual(data.reference().signature()) }
}

/// Whether a value of this type may be a string, a builder, or an array of strings.
fn may_hold_text(ty: Type) -> bool {
    let others: [&[u8]; 3] = [b"java/lang/CharSequence", b"java/lang/Comparable", b"java/io/Serializable"];
    let ty = ty.element();
    ty == Type::STRING
        || ty == Type::OBJECT
        || ty.is_class() && (is_builder(ty) || others.contains(&ty.internal_name()))
}

/// Whether a function does nothing but build a string.
fn only_joins(function: &Function) -> bool {
    let is_step = |op: Op| match op {
        Op::New(ty) => is_builder(ty),
        Op::Construct(called) | Op::Invoke(_, called) => is_builder(called.holder),
        _ => false,
    };
    function.result_type() == ValueType::Ref(Type::STRING) && function.prims().all(|(_, prim)| is_step(prim.op))
}

/// Gathers the facts of one method.
struct Reader<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    method: MethodId,
    function: &'a Function,
    can_restore: bool,
    facts: Facts,
}

impl Reader<'_> {
    fn read(mut self) -> Facts {
        let (function, own) = (self.function, callee(self.program, self.method));
        for (index, &param) in function.params().iter().enumerate() {
            self.edge(Some(Node::Param(own, index)), self.node(param));
        }
        for jump in function.jumps() {
            for (index, &value) in jump.args.iter().enumerate() {
                let is_return = jump.target == function.return_cont();
                let to =
                    if is_return { Some(Node::Result(own)) } else { self.node(function[jump.target].params[index]) };
                self.edge(self.node(value), to);
            }
        }
        for handler in function.chains().iter().map(|&chain| &function[chain]) {
            // The handler's first parameter is the exception.
            for (&value, &param) in handler.jump.args.iter().zip(&function[handler.jump.target].params[1..]) {
                self.edge(self.node(value), self.node(param));
            }
        }
        let found = spellings::find(self.program, function);
        let follows =
            |it: &&spellings::Spelling| it.sense == Sense::Compared && !it.is_hashed && self.is_whole(it.text);
        let rewritten: FxHashSet<Value> = found.iter().filter(follows).map(|it| it.call).collect();
        for (call, prim) in function.prims() {
            match self.restorable_operands(prim, rewritten.contains(&call)) {
                Some(operands) => self.facts.restorable.push((Site { method: self.method, call }, operands)),
                None if rewritten.contains(&call) => {}
                None => self.prim(call, prim),
            }
        }

        let compared = self.facts.comparisons.iter().map(|it| it.0).chain(self.facts.restorable.iter().map(|it| it.1));
        let used = self.facts.edges.iter().map(|it| it.0).chain(compared.flatten());
        let mut seen = Nodes::default();
        for node in used.filter(|&node| seen.insert(node)) {
            if let Node::Value(_, value) = node
                && let Some(text) = text_of(function, value)
            {
                self.facts.constants.push(Source { text, node, speller: self.method.into() });
            }
        }
        self.facts
    }

    /// The operand that may be a name, and then what it is tested for.
    fn restorable_operands(&self, prim: &Prim, is_rewritten: bool) -> Option<[Node; 2]> {
        let (Op::Invoke(_, called), &[a, b, ..]) = (prim.op, &prim.args[..]) else { return None };
        let is_constant = |value: Value| text_of(self.function, value).is_some();
        let [name, other] =
            match (self.can_restore && spellings::compares(called)).then(|| Handling::of(self.program, called))? {
                Handling::Compares(Test::Start) => [a, b],
                Handling::Compares(Test::Whole) if !is_rewritten && is_constant(b) => [a, b],
                Handling::Compares(Test::Whole) if !is_rewritten && is_constant(a) => [b, a],
                _ => return None,
            };
        as_string(self.function, name).and(Some([self.node(name)?, self.node(other)?]))
    }

    /// Whether a text is the name of a class or of a package, and so can be given the new one.
    fn is_whole(&self, text: Symbol) -> bool {
        let path = text.text().replace('.', "/");
        let is_named =
            |ty: Type| ty.internal_name().strip_prefix(path.as_bytes()).is_some_and(|it| matches!(it, [] | [b'/', ..]));
        path.ends_with('/') || self.program.classes().iter().any(|&class| is_named(self.program[class].ty()))
    }

    fn node(&self, value: Value) -> Option<Node> {
        matches!(self.function[value].ty, ValueType::Ref(ty) if may_hold_text(ty))
            .then_some(Node::Value(self.method, value))
    }

    fn edge(&mut self, from: Option<Node>, to: Option<Node>) {
        self.facts.edges.extend(from.zip(to).map(|(from, to)| (from, to, false)));
    }

    fn join(&mut self, parts: &[Option<Node>], to: Option<Node>) {
        self.facts.edges.extend(parts.iter().filter_map(|&part| Some((part?, to?, true))));
    }

    /// Where what is put into an array or a builder is then. One that was made elsewhere may have other references.
    fn container(&self, mut value: Value) -> Option<Node> {
        loop {
            match self.function.as_prim(value) {
                Some(Prim { op: Op::NewArray { .. } | Op::Construct(_), .. }) => return self.node(value),
                Some(Prim { op: Op::Invoke(_, called), args, .. }) if is_builder(called.holder) => value = args[0],
                _ => return Some(Node::Heap),
            }
        }
    }

    fn prim(&mut self, value: Value, prim: &Prim) {
        let operands: Vec<Option<Node>> = prim.args.iter().map(|&it| self.node(it)).collect();
        let (result, last) = (self.node(value), operands.last().copied().flatten());
        match prim.op {
            Op::CheckCast(_) => self.edge(last, result),
            Op::ArrayLoad(_) => [operands[0], Some(Node::Heap)].into_iter().for_each(|from| self.edge(from, result)),
            Op::ArrayStore(_) => self.edge(last, self.container(prim.args[0])),
            Op::Field(access, field) => {
                let field = self.program.resolve_field(field).ok().filter(|&it| !self.program.is_library(it));
                let place = Some(field.map_or(Node::Heap, Node::Field));
                if access.is_write() { self.edge(last, place) } else { self.edge(place, result) }
            }
            Op::Invoke(_, called) if spellings::gives_name(called) => {
                let receiver = self.function.as_prim(prim.args[0]).map(|it| it.op);
                let class = if let Some(Op::ConstClass(ty)) = receiver { Some(ty) } else { None };
                self.facts.names.extend(result.map(|node| (node, class)));
            }
            Op::Invoke(kind, called) => {
                if kind.has_receiver() && is_builder(called.holder) {
                    self.join(&operands[1..], self.container(prim.args[0]));
                }
                // A look-up is given the new name, so its operand goes nowhere.
                if Lookup::of(self.program, kind, called).is_none() {
                    self.call(called, &operands, result);
                }
            }
            Op::Construct(called) => self.call(called, &operands, result),
            Op::InvokeDynamic(site) if site.is_string_concat() => {
                self.join(&operands, result);
                let pieces =
                    site.args.iter().filter_map(|it| if let Constant::String(it) = it { Some(*it) } else { None });
                let (node, speller) = (Node::LambdaInput(self.method, value), self.method.into());
                self.facts.constants.extend(pieces.map(|text| Source { text, node, speller }));
                self.join(&[Some(node)], result);
            }
            Op::InvokeDynamic(site) if site.is_lambda() => self.lambda(value, site, &operands),
            Op::InvokeDynamic(_) => self.store(&operands, result),
            _ => {}
        }
    }

    fn lambda(&mut self, value: Value, site: CallSite, captured: &[Option<Node>]) {
        let (Some(&Constant::MethodType(proto)), Some(Constant::MethodHandle(handle))) =
            (site.args.first(), site.args.get(1))
        else {
            return;
        };
        let Some(target) = handle.method() else { return };
        let (input, output) = (Node::LambdaInput(self.method, value), Node::LambdaOutput(self.method, value));
        let interface = Callee::Virtual(Signature { name: site.name, proto });
        let passed = (1..=proto.params().len()).map(|index| Node::Param(interface, index)).chain([Node::Heap]);
        passed.map(Some).chain(captured.iter().copied()).for_each(|from| self.edge(from, Some(input)));
        [Node::Result(interface), Node::Heap].into_iter().for_each(|to| self.edge(Some(output), Some(to)));
        if spellings::gives_name(target) {
            self.facts.names.push((output, None));
        } else if Lookup::of(self.program, InvokeKind::Virtual, target).is_none() {
            self.call(target, &vec![Some(input); target.proto.params().len() + 1], Some(output));
        }
    }

    fn store(&mut self, operands: &[Option<Node>], result: Option<Node>) {
        operands.iter().for_each(|&operand| self.edge(operand, Some(Node::Heap)));
        self.edge(Some(Node::Heap), result);
    }

    fn compare(&mut self, a: Option<Node>, b: Option<Node>, test: Test) {
        self.facts.comparisons.extend(a.zip(b).map(|(a, b)| ([a, b], test)));
    }

    fn call(&mut self, called: MethodRef, operands: &[Option<Node>], result: Option<Node>) {
        match Handling::of(self.program, called) {
            // Such a method serves many callers, whose strings would otherwise all run together.
            Handling::Own(method)
                if self.program[method].is_static() && self.bodies.get(method).is_some_and(only_joins) =>
            {
                self.join(operands, result);
                self.edge(Some(Node::Result(Callee::Exact(method))), result);
            }
            Handling::Own(method) => {
                let callee = callee(self.program, method);
                operands.iter().enumerate().for_each(|(index, &it)| self.edge(it, Some(Node::Param(callee, index))));
                self.edge(Some(Node::Result(callee)), result);
            }
            Handling::Shows => {}
            Handling::Returns => self.edge(operands.first().copied().flatten(), result),
            Handling::Joins => self.join(operands, result),
            Handling::Compares(test) => {
                self.compare(operands.first().copied().flatten(), operands.iter().skip(1).find_map(|&it| it), test);
            }
            Handling::Searches(test) => {
                operands.iter().for_each(|&key| self.compare(key, Some(Node::Heap), test));
                self.store(operands, result);
            }
            Handling::Configures { registry, writes } => {
                self.compare(operands[0], Some(Node::Settings(registry)), Test::Whole);
                self.edge(operands[0], writes.then_some(Node::Settings(registry)));
                operands[1..].iter().for_each(|&value| self.edge(value, Some(Node::MapValues)));
                self.edge(Some(Node::Heap), result);
            }
            Handling::Puts => {
                let [.., key, value] = *operands else { return };
                self.compare(key, Some(Node::Heap), Test::Whole);
                self.store(&[key], result);
                self.edge(value, Some(Node::MapValues));
            }
            Handling::Stores => self.store(operands, result),
            Handling::Opens { reads_objects } => {
                let heap = reads_objects.then_some(Node::Heap);
                operands.iter().copied().chain([heap]).for_each(|from| self.edge(from, Some(Node::Foreign)));
                self.store(operands, result);
            }
        }
    }
}
