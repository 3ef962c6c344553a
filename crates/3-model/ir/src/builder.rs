//! Writes a function front to back.

use jarpress_names::{Condition, Type};

use crate::{
    Branch, Chain, Cont, ContKind, Function, Handler, Jump, Literal, Op, Prim, Switch, Tail, Value, ValueType,
};

/// Appends to one continuation at a time. See the crate's documentation for an example.
#[derive(Debug)]
pub struct Builder {
    function: Function,
    current: Cont,
    handlers: Option<Chain>,
}

impl Builder {
    /// Starts in the entry of a function with these parameters, a receiver first.
    pub fn new(params: &[ValueType], result: ValueType) -> Self {
        let function = Function::new(params, result);
        Self { current: function.entry(), function, handlers: None }
    }

    /// The function so far, for what the builder has no word for.
    pub fn function(&mut self) -> &mut Function {
        &mut self.function
    }

    /// A parameter of the current continuation.
    pub fn param(&self, index: usize) -> Value {
        self.function[self.current].params[index]
    }

    /// A literal.
    pub fn literal(&mut self, literal: Literal) -> Value {
        self.function.literal(literal)
    }

    /// An `int` literal.
    pub fn int(&mut self, value: i32) -> Value {
        self.literal(Literal::Int(value))
    }

    /// Declares a join.
    pub fn join(&mut self, params: &[ValueType]) -> Cont {
        self.function.add_cont(ContKind::Join, params)
    }

    /// Declares a handler continuation that takes the exception, and then `params`.
    pub fn handler(&mut self, params: &[ValueType]) -> Cont {
        self.function.add_cont(ContKind::Handler, &[&[ValueType::Ref(Type::THROWABLE)], params].concat())
    }

    /// Puts a handler in front of the current chain, and returns the previous chain for [`Self::set_handlers`].
    pub fn catch(&mut self, catch: Option<Type>, handler: Cont, args: &[Value]) -> Option<Chain> {
        let jump = Jump { target: handler, args: args.into() };
        self.handlers.replace(self.function.add_chain(Handler { catch, jump, next: self.handlers.into() }))
    }

    /// Sets the chain for everything that can throw from here on.
    pub fn set_handlers(&mut self, handlers: Option<Chain>) {
        self.handlers = handlers;
    }

    /// Goes on in another continuation.
    pub fn switch_to(&mut self, cont: Cont) {
        self.current = cont;
    }

    /// Binds a primitive.
    pub fn prim(&mut self, op: Op, args: &[Value]) -> Value {
        let handlers = self.handlers.filter(|_| op.can_throw()).into();
        self.function.push_prim(self.current, Prim { handlers, ..Prim::new(op, args) })
    }

    /// Ends the current continuation with a jump.
    pub fn jump(&mut self, target: Cont, args: &[Value]) {
        self.function[self.current].tail = Tail::jump(target, args);
    }

    /// Ends the current continuation with a return of one value or none.
    pub fn return_(&mut self, result: &[Value]) {
        self.jump(self.function.return_cont(), result);
    }

    /// Ends the current continuation with a branch, and returns its two new arms.
    pub fn branch(&mut self, condition: Condition, left: Value, right: Value) -> (Cont, Cont) {
        let arms = [self.join(&[]), self.join(&[])];
        self.function[self.current].tail = Tail::Branch(Branch { condition, operands: [left, right], arms });
        arms.into()
    }

    /// Ends the current continuation with a switch.
    pub fn switch(&mut self, key: Value, mut cases: Vec<(i32, Cont)>, default: Cont) {
        cases.sort_by_key(|&(case, _)| case);
        self.function[self.current].tail = Tail::Switch(Box::new(Switch { key, cases, default }));
    }

    /// Ends the current continuation with a throw.
    pub fn throw(&mut self, exception: Value) {
        self.function[self.current].tail = Tail::Throw { exception, handlers: self.handlers.into() };
    }

    /// The function, in normal form.
    pub fn finish(mut self) -> Function {
        self.function.normalize();
        self.function
    }
}
