//! Random functions, rich in what passes look for: constants, empty blocks, tests of parameters, loops of any shape,
//! shared handlers and locks.

use jarpress_ir::{Builder, Cont, Function, Literal, Op, Value, ValueType};
use jarpress_names::{BinaryOp, Condition, InvokeKind, Kind, MethodRef, Type};
use jarpress_testkit::Random;

const INTS: usize = 3;
/// The function, and at first each of its blocks, takes these. Think of them as local variables.
const VARIABLES: [ValueType; INTS + 1] = [ValueType::Int, ValueType::Int, ValueType::Int, ValueType::Ref(Type::OBJECT)];

/// The classes of what can be thrown. None of them is a subclass of another.
pub(super) const EXCEPTIONS: [&str; 3] =
    ["java/lang/ArithmeticException", "java/lang/NullPointerException", "java/lang/IllegalStateException"];

pub(super) fn generate(random: &mut Random) -> Function {
    let returns_int = !random.one_in(3);
    let mut builder = Builder::new(&VARIABLES, if returns_int { ValueType::Int } else { ValueType::Void });
    let mut blocks = vec![builder.function().entry()];
    blocks.extend((0..1 + random.below(14)).map(|_| builder.join(&VARIABLES)));
    let handlers: Vec<Cont> = (0..random.below(3)).map(|_| builder.handler(&VARIABLES)).collect();
    let (back_edge_odds, busyness) = (*random.pick(&[4, 12, 1000]), *random.pick(&[2, 3, 5]));

    let mut generator =
        Generator { random, builder, blocks, handlers, variables: Vec::new(), place: 0, returns_int, back_edge_odds };
    for place in 0..generator.blocks.len() {
        generator.fill(generator.blocks[place], place, busyness);
    }
    for handler in generator.handlers.clone() {
        let place = generator.random.below(generator.blocks.len());
        generator.fill(handler, place, busyness);
    }
    let mut function = generator.builder.finish();
    // Without this, no value would be used outside the block that binds it.
    let odds = *random.pick(&[1, 2, 1000]);
    function.remove_redundant_phis_if(|| random.one_in(odds));
    function
}

struct Generator<'a> {
    random: &'a mut Random,
    builder: Builder,
    blocks: Vec<Cont>,
    handlers: Vec<Cont>,
    variables: Vec<Value>,
    /// Most jumps go to one of the next few blocks after this one.
    place: usize,
    returns_int: bool,
    back_edge_odds: usize,
}

impl Generator<'_> {
    fn fill(&mut self, cont: Cont, place: usize, busyness: usize) {
        self.builder.switch_to(cont);
        let params = &self.builder.function()[cont].params;
        (self.variables, self.place) = (params[params.len() - VARIABLES.len()..].to_vec(), place);
        self.builder.set_handlers(None);
        for _ in 0..self.random.below(busyness) {
            self.statement();
        }
        self.tail();
    }

    fn int(&mut self) -> Value {
        if self.random.one_in(2) { self.constant() } else { self.variable() }
    }

    fn variable(&mut self) -> Value {
        self.variables[self.random.below(INTS).min(self.random.below(INTS))]
    }

    fn constant(&mut self) -> Value {
        self.builder.int(*self.random.pick(&[0, 0, 1, 1, 2, -1]))
    }

    fn statement(&mut self) {
        if !self.handlers.is_empty() && self.random.one_in(2) {
            self.builder.set_handlers(None);
            for _ in 0..self.random.below(4) {
                let name = *self.random.pick(&EXCEPTIONS);
                let class = Type::class(name);
                let catch = *self.random.pick(&[None, Some(Type::THROWABLE), Some(class), Some(class)]);
                self.builder.catch(catch, *self.random.pick(&self.handlers), &self.variables);
            }
        }
        let (left, right, target) = (self.variable(), self.int(), self.random.below(INTS));
        let call = Op::Invoke(InvokeKind::Static, MethodRef::known("World", "call", "(I)I"));
        match self.random.below(24) {
            0..10 => {
                let op = *self.random.pick(&[BinaryOp::Add, BinaryOp::Xor, BinaryOp::Div]);
                self.variables[target] = self.builder.prim(Op::Binary(op, Kind::Int), &[left, right]);
            }
            10..15 => self.variables[target] = self.builder.prim(call, &[left]),
            15..18 => _ = self.builder.prim(call, &[right]),
            18..21 => self.variables[target] = right,
            21 => _ = self.builder.prim(Op::MonitorEnter, &[self.variables[INTS]]),
            _ => self.variables[INTS] = self.new_exception(),
        }
    }

    fn new_exception(&mut self) -> Value {
        let class = *self.random.pick(&EXCEPTIONS);
        let object = self.builder.prim(Op::New(Type::class(class)), &[]);
        self.builder.prim(Op::Construct(MethodRef::known(class, "<init>", "()V")), &[object])
    }

    fn tail(&mut self) {
        let arms: Vec<Cont> = match self.random.below(16) {
            0..4 => return self.leave(),
            4 => {
                let exception = self.new_exception();
                return self.builder.throw(exception);
            }
            5..7 => {
                let arms: Vec<Cont> = (0..3).map(|_| self.builder.join(&[])).collect();
                let cases = (-1..self.random.below(4) as i32 - 1).map(|key| (key, *self.random.pick(&arms))).collect();
                let key = self.variable();
                self.builder.switch(key, cases, arms[0]);
                arms
            }
            7..9 => {
                let null = self.builder.literal(Literal::Null);
                let condition = *self.random.pick(&[Condition::Eq, Condition::Ne]);
                <[Cont; 2]>::from(self.builder.branch(condition, self.variables[INTS], null)).into()
            }
            _ => {
                let (left, right) = (self.variable(), self.int());
                let condition = *self.random.pick(&[Condition::Eq, Condition::Ne, Condition::Lt, Condition::Le]);
                <[Cont; 2]>::from(self.builder.branch(condition, left, right)).into()
            }
        };
        for arm in arms {
            self.builder.switch_to(arm);
            self.leave();
        }
    }

    fn leave(&mut self) {
        let mut args = self.variables.clone();
        match self.random.below(8) {
            0..3 => args[0] = self.constant(),
            3 => args[INTS] = self.builder.literal(Literal::Null),
            4 => args.swap(0, 1),
            _ => {}
        }
        let next = if self.random.one_in(self.back_edge_odds) {
            1 + self.random.below(self.place + 1)
        } else {
            self.place + 1 + self.random.below(3).min(self.random.below(3))
        };
        match self.blocks.get(next) {
            Some(&block) => self.builder.jump(block, &args),
            None => self.builder.return_(&args[..usize::from(self.returns_int)]),
        }
    }
}
