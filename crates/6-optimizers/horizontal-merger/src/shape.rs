//! A canonical form of a body, which is equal for two bodies with the same code.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Chain, Cont, ContKind, Function, Literal, Op, Tail, Value, ValueType};
use jarpress_names::{Condition, Type};
use jarpress_program::{Bodies, MethodId};

#[derive(PartialEq, Eq, Hash)]
enum Token {
    Own(MethodId),
    Block(bool),
    Op(Op),
    Type(ValueType),
    Value(u32),
    Literal(Literal),
    Target(u32),
    Catch(Option<Type>),
    Jump,
    Branch(Condition),
    Case(i32),
    Throw,
}

/// A body without its source positions and the type of `this`.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Shape(Vec<Token>);

impl Shape {
    /// With `keeps_lines`, each method has a shape of its own.
    pub(crate) fn of(bodies: &Bodies, method: MethodId, keeps_lines: bool) -> Self {
        if keeps_lines {
            return Self(vec![Token::Own(method)]);
        }
        let function = bodies.get(method).expect("a class with a frozen method is pinned");
        let mut writer =
            Writer { function, values: SecondaryMap::new(), conts: SecondaryMap::new(), tokens: Vec::new() };
        let mut count = 0;
        for (number, &cont) in (1..).zip(function.conts()) {
            writer.conts[cont] = number;
            for value in function[cont].params.iter().copied().chain(function[cont].prims()) {
                count += 1;
                writer.values[value] = count;
            }
        }
        function.conts().iter().for_each(|&cont| writer.body(cont));
        Self(writer.tokens)
    }
}

struct Writer<'a> {
    function: &'a Function,
    values: SecondaryMap<Value, u32>,
    /// The return continuation is number 0.
    conts: SecondaryMap<Cont, u32>,
    tokens: Vec<Token>,
}

impl Writer<'_> {
    fn body(&mut self, cont: Cont) {
        let function = self.function;
        self.tokens.push(Token::Block(function[cont].kind == ContKind::Handler));
        let params = function[cont].params.iter().skip(usize::from(cont == function.entry()));
        self.tokens.extend(params.map(|&param| Token::Type(function[param].ty)));
        for (value, prim) in function.prims_of(cont) {
            self.tokens.push(Token::Op(prim.op));
            self.tokens.extend((!matches!(prim.op, Op::Construct(_))).then_some(Token::Type(function[value].ty)));
            self.operands(&prim.args);
            self.handlers(prim.handlers.expand());
        }
        let tail = &function[cont].tail;
        match tail {
            Tail::InvokeContinuation(_) => self.tokens.push(Token::Jump),
            Tail::Branch(branch) => self.tokens.push(Token::Branch(branch.condition)),
            Tail::Switch(switch) => self.tokens.extend(switch.cases.iter().map(|&(key, _)| Token::Case(key))),
            Tail::Throw { .. } => self.tokens.push(Token::Throw),
            Tail::Unreachable => {}
        }
        self.tokens.extend(tail.targets().map(|target| Token::Target(self.conts[target])));
        self.operands(tail.operands());
        self.handlers(tail.handlers());
    }

    fn operands(&mut self, operands: &[Value]) {
        let token = |&it: &Value| self.function.as_literal(it).map_or(Token::Value(self.values[it]), Token::Literal);
        self.tokens.extend(operands.iter().map(token));
    }

    fn handlers(&mut self, chain: Option<Chain>) {
        for (_, handler) in self.function.handlers(chain) {
            self.tokens.extend([Token::Catch(handler.catch), Token::Target(self.conts[handler.jump.target])]);
            self.operands(&handler.jump.args);
        }
    }
}
