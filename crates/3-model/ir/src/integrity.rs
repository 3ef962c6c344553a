//! The integrity checker. It enforces these rules:
//!
//! 1. Scope: every value and continuation is used only where a binding of it is in scope.
//! 2. Counts: nothing is bound twice, every bound continuation has a use, and nothing replaced or removed has one.
//! 3. Arity: a primitive has its operation's operands, and an edge an argument for each parameter.
//! 4. Types: operands, arguments and results have the right kinds. An uninitialized object is used only by its
//!    constructor call and by field stores.
//! 5. Edges: only chains name handlers, only jumps name a join with parameters or the return continuation, and
//!    nothing names the entry. Only what can throw names a chain. A chain ends, and passes one handler the same
//!    arguments each time it names it. Switch keys ascend.
//!
//! Whether one class is assignable to another is left to the bytecode verifier, which knows the hierarchy.

use cranelift_entity::SecondaryMap;
use jarpress_names::{Condition, Kind, Symbol};
use rustc_hash::FxHashMap;

use crate::{Binding, Chain, Cont, ContKind, Def, Function, Jump, Op, Tail, Value, ValueType};

/// The place of a fault.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    /// A primitive or a parameter.
    Value(Value),
    /// A continuation's declaration.
    Cont(Cont),
    /// A continuation's tail.
    Tail(Cont),
}

/// A broken rule of the IR.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct IntegrityError {
    /// Where.
    pub node: Node,
    /// Which rule, in words.
    pub message: String,
}

/// Checks a function, and returns the first fault.
pub fn check(function: &Function) -> Result<(), IntegrityError> {
    let mut checker = Checker {
        function,
        values: SecondaryMap::new(),
        conts: SecondaryMap::new(),
        used_conts: SecondaryMap::new(),
        node: Node::Cont(function.entry()),
    };
    checker.run().map_err(|message| IntegrityError { node: checker.node, message })
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Scope {
    #[default]
    NotYetBound,
    Open,
    Closed,
}

struct Checker<'a> {
    function: &'a Function,
    values: SecondaryMap<Value, Scope>,
    conts: SecondaryMap<Cont, Scope>,
    used_conts: SecondaryMap<Cont, bool>,
    node: Node,
}

enum Task {
    Enter(Cont),
    /// Go on with a body at this binding.
    Resume(Cont, usize),
}

type Checked = Result<(), String>;

fn require(holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(message.to_owned()) }
}

impl Checker<'_> {
    fn run(&mut self) -> Checked {
        let function = self.function;
        self.conts[function.return_cont()] = Scope::Open;
        let mut tasks = vec![Task::Enter(function.entry())];
        let mut declared: Vec<Cont> = Vec::new();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(cont) => {
                    self.enter(cont)?;
                    tasks.push(Task::Resume(cont, 0));
                }
                Task::Resume(cont, index) => {
                    let Some(binding) = function[cont].bindings.get(index) else {
                        self.tail(cont)?;
                        self.leave(cont);
                        continue;
                    };
                    tasks.push(Task::Resume(cont, index + 1));
                    match *binding {
                        Binding::LetPrim(value) => self.prim(value)?,
                        Binding::LetCont(group) => {
                            for &member in function.group(group) {
                                self.declare(member)?;
                                declared.push(member);
                                tasks.push(Task::Enter(member));
                            }
                        }
                    }
                }
            }
        }
        declared.into_iter().try_for_each(|cont| {
            self.node = Node::Cont(cont);
            require(self.used_conts[cont], "the continuation is never used")
        })
    }

    fn declare(&mut self, cont: Cont) -> Checked {
        self.node = Node::Cont(cont);
        let is_local = matches!(self.function[cont].kind, ContKind::Join | ContKind::Handler);
        require(is_local, "only joins and handlers can be declared")?;
        let previous = std::mem::replace(&mut self.conts[cont], Scope::Open);
        require(previous == Scope::NotYetBound, "the continuation is bound twice")
    }

    fn enter(&mut self, cont: Cont) -> Checked {
        let (function, body) = (self.function, &self.function[cont]);
        self.node = Node::Cont(cont);
        if body.kind == ContKind::Handler {
            let takes_exception =
                body.params.first().is_some_and(|&first| matches!(function[first].ty, ValueType::Ref(_)));
            require(takes_exception, "a handler's first parameter must be the exception")?;
        }
        for &param in &body.params {
            self.node = Node::Value(param);
            let is_own = function[param].def == Def::Param(cont) || matches!(function[param].def, Def::Alias(_));
            require(is_own, "the parameter belongs to another continuation")?;
            require(function[param].ty != ValueType::Void, "a parameter cannot be void")?;
            let may_be_uninit = body.kind == ContKind::Entry && param == body.params[0];
            require(may_be_uninit || !function[param].ty.is_uninit(), "only the receiver can be uninitialized")?;
            self.bind(param)?;
        }
        Ok(())
    }

    fn leave(&mut self, cont: Cont) {
        let body = &self.function[cont];
        for value in body.params.iter().copied().chain(body.prims()) {
            self.values[value] = Scope::Closed;
        }
        for binding in &body.bindings {
            if let Binding::LetCont(group) = *binding {
                self.function.group(group).iter().for_each(|&member| self.conts[member] = Scope::Closed);
            }
        }
    }

    fn bind(&mut self, value: Value) -> Checked {
        require(
            std::mem::replace(&mut self.values[value], Scope::Open) == Scope::NotYetBound,
            "the value is bound twice",
        )
    }

    fn prim(&mut self, value: Value) -> Checked {
        let function = self.function;
        self.node = Node::Value(value);
        let prim = function.as_prim(value).ok_or("a LetPrim binds something other than a primitive")?;
        let (expected, found) = (prim.op.operand_count(), prim.args.len());
        if expected != found {
            return Err(format!("the operation takes {expected} operands, but has {found}"));
        }
        for (index, (&arg, ty)) in prim.args.iter().zip(prim.op.operand_types()).enumerate() {
            if index == 0 && prim.op.accepts_uninit() && function[arg].ty.is_uninit() {
                self.in_scope(arg)?;
            } else {
                self.operand(arg, ty.kind())?;
            }
        }
        match prim.op {
            Op::Construct(_) => require(function[prim.args[0]].ty.is_uninit(), "the object is already initialized")?,
            Op::Invoke(_, method) => require(method.name != Symbol::INIT, "only Construct calls a constructor")?,
            _ => {}
        }
        let (result, ty) = (prim.op.result_type(None), function[value].ty);
        require(result.kind() == ty.kind() && result.is_uninit() == ty.is_uninit(), "the result has the wrong type")?;
        require(prim.handlers.is_none() || prim.op.can_throw(), "the operation cannot throw, but has handlers")?;
        self.chain(prim.handlers.expand())?;
        self.bind(value)
    }

    fn tail(&mut self, cont: Cont) -> Checked {
        let tail = &self.function[cont].tail;
        self.node = Node::Tail(cont);
        match tail {
            Tail::InvokeContinuation(jump) => return self.jump(jump, &[ContKind::Join, ContKind::Return]),
            Tail::Throw { exception, handlers } => {
                self.operand(*exception, Some(Kind::Reference))?;
                self.chain(handlers.expand())?;
            }
            Tail::Branch(branch) => {
                let is_equality = matches!(branch.condition, Condition::Eq | Condition::Ne);
                let on_references = is_equality && self.function[branch.operands[0]].ty.kind() == Some(Kind::Reference);
                let kind = if on_references { Kind::Reference } else { Kind::Int };
                branch.operands.iter().try_for_each(|&operand| self.operand(operand, Some(kind)))?;
            }
            Tail::Switch(switch) => {
                self.operand(switch.key, Some(Kind::Int))?;
                require(switch.cases.is_sorted_by(|a, b| a.0 < b.0), "the switch's keys do not ascend")?;
            }
            Tail::Unreachable => {}
        }
        tail.targets().try_for_each(|target| self.jump(&Jump { target, args: [][..].into() }, &[ContKind::Join]))
    }

    fn chain(&mut self, chain: Option<Chain>) -> Checked {
        let mut passed: FxHashMap<Cont, &[Value]> = FxHashMap::default();
        for (count, (_, handler)) in self.function.handlers(chain).enumerate() {
            let args = passed.entry(handler.jump.target).or_insert(&handler.jump.args);
            require(**args == *handler.jump.args, "the chain names one handler with different arguments")?;
            require(count < self.function.chain_count(), "the chain of handlers is a cycle")?;
            self.jump(&handler.jump, &[ContKind::Handler])?;
        }
        Ok(())
    }

    fn jump(&mut self, jump: &Jump, kinds: &[ContKind]) -> Checked {
        let target = &self.function[jump.target];
        if !kinds.contains(&target.kind) {
            return Err(format!("this edge cannot go to a continuation of kind {:?}", target.kind));
        }
        require(self.conts[jump.target] == Scope::Open, "the continuation is not in scope")?;
        self.used_conts[jump.target] = true;
        let (expected, found) = (target.phis().len(), jump.args.len());
        if expected != found {
            return Err(format!("the continuation takes {expected} arguments, but gets {found}"));
        }
        jump.args.iter().zip(target.phis()).try_for_each(|(&arg, &phi)| self.operand(arg, self.function[phi].ty.kind()))
    }

    fn operand(&self, value: Value, kind: Option<Kind>) -> Checked {
        self.in_scope(value)?;
        let ty = self.function[value].ty;
        require(!ty.is_uninit(), "an uninitialized object is used")?;
        if ty.kind() == kind {
            return Ok(());
        }
        Err(format!("expected {:?}, found {ty:?}", kind.map_or(ValueType::Void, ValueType::of_kind)))
    }

    fn in_scope(&self, value: Value) -> Checked {
        match self.function[value].def {
            Def::Literal(_) => Ok(()),
            Def::Alias(_) | Def::Removed => Err("a replaced or removed value is still used".to_owned()),
            Def::Param(_) | Def::Prim(_) => require(self.values[value] == Scope::Open, "the value is not in scope"),
        }
    }
}
