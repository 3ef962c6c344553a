//! Says what a function means, in the plainest way. Calls have no bodies: each is noted, and yields or throws what a
//! hash of the calls so far says.

use std::collections::HashMap;

use jarpress_ir::{Chain, Cont, Def, Function, Literal, Op, Tail, Value, fold};
use jarpress_names::{BinaryOp, Condition, Type};

use super::generator::EXCEPTIONS;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Datum {
    Literal(Literal),
    /// Its class, and how many effects came before it, which tells it from any other.
    Object(Type, usize),
}

#[derive(PartialEq, Debug)]
pub(super) enum Ending {
    Returned(Vec<Datum>),
    Threw(Datum),
    OutOfSteps,
}

#[derive(PartialEq, Debug)]
pub(super) struct Behaviour {
    pub(super) effects: Vec<(Op, Vec<Datum>)>,
    pub(super) ending: Ending,
}

pub(super) fn interpret(function: &Function, args: &[Datum], steps: usize) -> Behaviour {
    let mut machine = Machine { function, values: HashMap::new(), effects: Vec::new() };
    let mut next = Ok((function.entry(), args.to_vec()));
    for _ in 0..steps {
        let ending = match next {
            Ok((cont, results)) if cont == function.return_cont() => Ending::Returned(results),
            Ok((cont, args)) => {
                next = machine.run_body(cont, args);
                continue;
            }
            Err(exception) => Ending::Threw(exception),
        };
        return Behaviour { effects: machine.effects, ending };
    }
    Behaviour { effects: machine.effects, ending: Ending::OutOfSteps }
}

/// Where control goes next, or the exception that leaves the function.
type Transfer = Result<(Cont, Vec<Datum>), Datum>;

struct Machine<'a> {
    function: &'a Function,
    values: HashMap<Value, Datum>,
    effects: Vec<(Op, Vec<Datum>)>,
}

const NULL: Datum = Datum::Literal(Literal::Null);

pub(super) fn int(value: i32) -> Datum {
    Datum::Literal(Literal::Int(value))
}

impl Machine<'_> {
    fn run_body(&mut self, cont: Cont, args: Vec<Datum>) -> Transfer {
        let function = self.function;
        self.values.extend(function[cont].params.iter().copied().zip(args));
        for (value, prim) in function.prims_of(cont) {
            match self.apply(prim.op, self.read(&prim.args)) {
                Ok(result) => _ = self.values.insert(value, result),
                Err(exception) => return self.throw(exception, prim.handlers.expand()),
            }
        }
        let operands = self.read(function[cont].tail.operands());
        match (&function[cont].tail, &operands[..]) {
            (Tail::InvokeContinuation(jump), _) => Ok((jump.target, operands)),
            (Tail::Branch(branch), &[left, right]) => {
                let holds = match (left, right) {
                    (Datum::Literal(Literal::Int(a)), Datum::Literal(Literal::Int(b))) => {
                        branch.condition.holds(a.cmp(&b))
                    }
                    _ => (left == right) == (branch.condition == Condition::Eq),
                };
                Ok((branch.arms[usize::from(!holds)], Vec::new()))
            }
            (Tail::Switch(switch), &[key]) => {
                let case = switch.cases.iter().find(|&&(case, _)| int(case) == key);
                Ok((case.map_or(switch.default, |&(_, target)| target), Vec::new()))
            }
            (Tail::Throw { handlers, .. }, &[exception]) => self.throw(exception, handlers.expand()),
            (tail, _) => panic!("control has come to {tail:?}"),
        }
    }

    fn read(&self, values: &[Value]) -> Vec<Datum> {
        let read = |value: &Value| match self.function[*value].def {
            Def::Literal(literal) => Datum::Literal(literal),
            _ => self.values[value],
        };
        values.iter().map(read).collect()
    }

    fn throw(&self, exception: Datum, chain: Option<Chain>) -> Transfer {
        let Datum::Object(class, _) = exception else { panic!("only objects are thrown") };
        let mut handlers = self.function.handlers(chain).map(|(_, handler)| handler);
        let handler = handlers.find(|handler| [None, Some(Type::THROWABLE), Some(class)].contains(&handler.catch));
        let jump = &handler.ok_or(exception)?.jump;
        Ok((jump.target, [vec![exception], self.read(&jump.args)].concat()))
    }

    fn apply(&mut self, op: Op, args: Vec<Datum>) -> Result<Datum, Datum> {
        let fresh = |class: Type| Datum::Object(class, self.effects.len());
        let [arithmetic, null_pointer, illegal_state] = EXCEPTIONS.map(Type::class).map(fresh);
        let outcome = match (op, &args[..]) {
            (Op::Binary(BinaryOp::Div | BinaryOp::Rem, _), &[_, divisor]) if divisor == int(0) => {
                return Err(arithmetic);
            }
            (_, [NULL, ..]) if op.dereferences() => return Err(null_pointer),
            (Op::NullCheck, _) => return Ok(NULL),
            (Op::Binary(..) | Op::Negate(_) | Op::Convert(_) | Op::Compare(_), _) => {
                let literal = |arg: &Datum| if let Datum::Literal(literal) = *arg { Some(literal) } else { None };
                let literals: Vec<Literal> = args.iter().filter_map(literal).collect();
                return Ok(Datum::Literal(fold(op, &literals).expect("the operands are numbers")));
            }
            (Op::New(class), _) => Ok(fresh(class)),
            (Op::Construct(_) | Op::MonitorEnter, _) => Ok(args[0]),
            (Op::Invoke(..), _) => match jarpress_testkit::Random::new(self.effects.len() as u64).below(5) {
                0 => Err(illegal_state),
                result => Ok(int(result as i32 - 2)),
            },
            _ => panic!("the interpreter does not know {op:?}"),
        };
        self.effects.push((op, args));
        outcome
    }
}
