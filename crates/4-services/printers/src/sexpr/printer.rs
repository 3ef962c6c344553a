//! Writes a function as S-expressions.

use std::fmt::{self, Write};
use std::hash::Hash;

use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Binding, Chain, Cont, ContKind, Def, Function, Jump, Node, Op, Position, Tail, Value};
use jarpress_names::{Constant, DynamicConstant, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::operations::{show_dynamic, show_method, show_op};
use super::{VERSION, words};

/// Deeper lines are indented no further, so that the text stays in proportion to the function.
const MAX_INDENT: usize = 40;

/// How to print. By default only parameters have types, since the others follow from them.
#[derive(Clone, Copy, Default, Debug)]
pub struct Printer<'a> {
    types: bool,
    debug_info: bool,
    mark: Option<(Node, &'a str)>,
}

impl<'a> Printer<'a> {
    /// The shortest form.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also gives the type of each primitive.
    pub fn with_types(self) -> Self {
        Self { types: true, ..self }
    }

    /// Also gives source positions and variables.
    pub fn with_debug_info(self) -> Self {
        Self { debug_info: true, ..self }
    }

    /// Puts a comment under the line of `node`.
    pub fn marking(self, node: Node, comment: &'a str) -> Self {
        Self { mark: Some((node, comment)), ..self }
    }

    /// The version marker, and `function` under this name.
    pub fn print(self, name: &str, function: &Function) -> String {
        let mut writer = Writer {
            options: self,
            function,
            out: String::new(),
            depth: 0,
            is_marked: false,
            values: Numbers::default(),
            conts: Numbers::default(),
            chains: Numbers::default(),
            positions: Numbers::default(),
            constants: Numbers::default(),
            printed: FxHashSet::default(),
            named: Vec::new(),
        };
        writer.function(name).expect("writing to a string cannot fail");
        writer.out
    }
}

/// Numbers in the order of first mention.
struct Numbers<K>(FxHashMap<K, usize>);

impl<K> Default for Numbers<K> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq + Copy> Numbers<K> {
    fn of(&mut self, key: K) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }

    /// Numbers the unnumbered start of a linked list, and returns that part with its far end first.
    fn add_list(&mut self, first: Option<K>, next: impl Fn(K) -> Option<K>) -> Vec<K> {
        let is_new = |&key: &K| self.0.len() == self.of(key);
        let mut added: Vec<K> = std::iter::successors(first, |&key| next(key)).take_while(is_new).collect();
        added.reverse();
        added
    }
}

enum Step {
    Declare(Cont),
    /// Go on with a body at this binding.
    Resume(Cont, usize),
    Close,
}

struct Writer<'a> {
    options: Printer<'a>,
    function: &'a Function,
    out: String,
    depth: usize,
    /// Whether the current line shows the marked node.
    is_marked: bool,
    values: Numbers<Value>,
    conts: Numbers<Cont>,
    chains: Numbers<Chain>,
    positions: Numbers<Position>,
    constants: Numbers<DynamicConstant>,
    printed: FxHashSet<Cont>,
    /// Every mention of a continuation, for finding those that broken IR does not bind.
    named: Vec<Cont>,
}

impl Writer<'_> {
    fn function(&mut self, name: &str) -> fmt::Result {
        let entry = self.function.entry();
        write!(self.out, "(Version {VERSION})\n(Function {} ", words::name(Symbol::new(name).as_bytes()))?;
        self.params(entry)?;
        write!(self.out, " {}", words::value_type(self.function.result_type()))?;
        self.printed.extend([entry, self.function.return_cont()]);
        self.depth = 1;
        self.steps(vec![Step::Resume(entry, 0)])?;
        while let Some(cont) = self.named.pop() {
            if !self.printed.contains(&cont) && cont.index() < self.function.cont_count() {
                self.open("Unbound")?;
                self.steps(vec![Step::Close, Step::Declare(cont)])?;
            }
        }
        self.close();
        self.line()
    }

    fn steps(&mut self, mut steps: Vec<Step>) -> fmt::Result {
        let function = self.function;
        while let Some(step) = steps.pop() {
            match step {
                Step::Close => self.close(),
                Step::Declare(cont) => {
                    self.open(if function[cont].kind == ContKind::Handler { "Handler" } else { "Join" })?;
                    self.cont(cont)?;
                    self.out.push(' ');
                    self.params(cont)?;
                    steps.push(Step::Close);
                    steps.extend(self.printed.insert(cont).then_some(Step::Resume(cont, 0)));
                }
                Step::Resume(cont, index) => match function[cont].bindings.get(index) {
                    None => self.tail(cont)?,
                    Some(&Binding::LetPrim(value)) => {
                        self.prim(value)?;
                        steps.push(Step::Resume(cont, index + 1));
                    }
                    Some(&Binding::LetCont(group)) => {
                        self.open("LetCont")?;
                        function.group(group).iter().for_each(|&member| _ = self.conts.of(member));
                        steps.extend([Step::Resume(cont, index + 1), Step::Close]);
                        steps.extend(function.group(group).iter().rev().map(|&member| Step::Declare(member)));
                    }
                },
            }
        }
        Ok(())
    }

    fn line(&mut self) -> fmt::Result {
        let indent = 2 * self.depth.min(MAX_INDENT);
        if let Some((_, comment)) = self.options.mark.filter(|_| std::mem::take(&mut self.is_marked)) {
            comment.lines().try_for_each(|line| write!(self.out, "\n{:indent$}; ^^^ {line}", ""))?;
        }
        write!(self.out, "\n{:indent$}", "")
    }

    /// Starts a list on a new line.
    fn open(&mut self, keyword: &str) -> fmt::Result {
        self.line()?;
        self.depth += 1;
        write!(self.out, "({keyword}")
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.out.push(')');
    }

    fn reach(&mut self, node: Node) {
        self.is_marked |= self.options.mark.is_some_and(|(marked, _)| marked == node);
    }

    fn params(&mut self, cont: Cont) -> fmt::Result {
        self.reach(Node::Cont(cont));
        self.out.push('(');
        for (index, &param) in self.function[cont].params.iter().enumerate() {
            self.out.extend((index > 0).then_some(' '));
            self.binder(param, true)?;
        }
        self.out.write_char(')')
    }

    fn binder(&mut self, value: Value, needs_type: bool) -> fmt::Result {
        self.reach(Node::Value(value));
        let (number, data) = (self.values.of(value), &self.function[value]);
        let variable = data.variable.expand().filter(|_| self.options.debug_info);
        if !needs_type && variable.is_none() {
            return write!(self.out, "v{number}");
        }
        write!(self.out, "(v{number} {}", words::value_type(data.ty))?;
        if let Some(variable) = variable.map(|variable| self.function[variable]) {
            write!(self.out, " (Variable {} {}", words::name(variable.name.as_bytes()), words::ty(variable.ty))?;
            variable.signature.iter().try_for_each(|text| write!(self.out, " {}", words::name(text.as_bytes())))?;
            self.out.push(')');
        }
        self.out.write_char(')')
    }

    fn prim(&mut self, value: Value) -> fmt::Result {
        let prim = self.function.as_prim(value);
        if let Some(prim) = prim {
            self.declare_constants(prim.op)?;
            self.declare_context(prim.handlers.expand(), prim.position.expand())?;
        }
        self.open("LetPrim ")?;
        self.binder(value, self.options.types)?;
        if let Some(prim) = prim {
            write!(self.out, " ({}", show_op(prim.op, &|constant| self.constants.0[&constant]))?;
            self.operands(&prim.args)?;
            self.out.push(')');
            self.context(prim.handlers.expand(), prim.position.expand())?;
        } else {
            self.out.push_str(" (Removed)");
        }
        self.close();
        Ok(())
    }

    fn tail(&mut self, cont: Cont) -> fmt::Result {
        let (tail, position) = (&self.function[cont].tail, self.function[cont].tail_position.expand());
        self.declare_context(tail.handlers(), position)?;
        match tail {
            Tail::InvokeContinuation(jump) => {
                self.open("InvokeContinuation")?;
                self.jump(jump)?;
            }
            Tail::Branch(branch) => {
                self.open("Branch")?;
                write!(self.out, " {:?}", branch.condition)?;
                self.operands(&branch.operands)?;
                branch.arms.iter().try_for_each(|&arm| self.cont(arm))?;
            }
            Tail::Switch(switch) => {
                self.open("Switch")?;
                self.operands(&[switch.key])?;
                for &(key, target) in &switch.cases {
                    write!(self.out, " ({key}")?;
                    self.cont(target)?;
                    self.out.push(')');
                }
                self.cont(switch.default)?;
            }
            Tail::Throw { exception, .. } => {
                self.open("Throw")?;
                self.operands(&[*exception])?;
            }
            Tail::Unreachable => self.open("Unreachable")?,
        }
        self.reach(Node::Tail(cont));
        self.context(tail.handlers(), position)?;
        self.close();
        Ok(())
    }

    fn jump(&mut self, jump: &Jump) -> fmt::Result {
        self.cont(jump.target)?;
        self.operands(&jump.args)
    }

    fn cont(&mut self, cont: Cont) -> fmt::Result {
        self.named.push(cont);
        match cont {
            _ if cont == self.function.return_cont() => self.out.write_str(" return"),
            _ if cont == self.function.entry() => self.out.write_str(" entry"),
            _ => write!(self.out, " k{}", self.conts.of(cont)),
        }
    }

    fn operands(&mut self, values: &[Value]) -> fmt::Result {
        values.iter().try_for_each(|&value| {
            match (value.index() < self.function.value_count()).then(|| &self.function[value].def) {
                Some(Def::Literal(literal)) => write!(self.out, " {}", words::literal(*literal)),
                Some(Def::Param(_) | Def::Prim(_)) => write!(self.out, " v{}", self.values.of(value)),
                Some(Def::Alias(_)) => write!(self.out, " (Replaced v{})", self.values.of(value)),
                Some(Def::Removed) | None => write!(self.out, " (Removed v{})", self.values.of(value)),
            }
        })
    }

    /// The handlers and the position of a primitive or a tail.
    fn context(&mut self, handlers: Option<Chain>, position: Option<Position>) -> fmt::Result {
        if let Some(chain) = handlers {
            write!(self.out, " (Catch h{})", self.chains.of(chain))?;
        }
        if let Some(position) = position.filter(|_| self.options.debug_info) {
            write!(self.out, " (At p{})", self.positions.of(position))?;
        }
        Ok(())
    }

    /// Chains and positions are shared, so each is declared once, just before its first use.
    fn declare_context(&mut self, handlers: Option<Chain>, position: Option<Position>) -> fmt::Result {
        let function = self.function;
        for chain in self.chains.add_list(handlers, |chain| function[chain].next.expand()) {
            self.open("Chain")?;
            write!(self.out, " h{}", self.chains.of(chain))?;
            match function[chain].catch {
                Some(class) => write!(self.out, " {}", words::ty(class))?,
                None => write!(self.out, " {}", words::ANY)?,
            }
            self.jump(&function[chain].jump)?;
            self.context(function[chain].next.expand(), None)?;
            self.close();
        }
        let position = position.filter(|_| self.options.debug_info);
        for position in self.positions.add_list(position, |position| function[position].caller.expand()) {
            let data = &function[position];
            self.open("Position")?;
            write!(self.out, " p{} {} {}", self.positions.of(position), show_method(data.method), data.line)?;
            self.context(None, data.caller.expand())?;
            self.close();
        }
        Ok(())
    }

    /// Declares each new dynamic constant after those that it is made from.
    fn declare_constants(&mut self, op: Op) -> fmt::Result {
        let dynamic = |arg: &Constant| if let Constant::Dynamic(constant) = *arg { Some(constant) } else { None };
        let mut pending: Vec<DynamicConstant> = match op {
            Op::ConstDynamic(constant) => vec![constant],
            Op::InvokeDynamic(site) => site.args.iter().filter_map(dynamic).collect(),
            _ => return Ok(()),
        };
        while let Some(constant) = pending.pop() {
            let is_new = |constant: &DynamicConstant| !self.constants.0.contains_key(constant);
            let mut missing = constant.args.iter().filter_map(dynamic).filter(is_new).peekable();
            if missing.peek().is_some() {
                pending.push(constant);
                pending.extend(missing);
            } else if is_new(&constant) {
                self.open("Dynamic")?;
                let number = self.constants.of(constant);
                write!(self.out, " d{number} {}", show_dynamic(constant, &|constant| self.constants.0[&constant]))?;
                self.close();
            }
        }
        Ok(())
    }
}
