//! Replaces a call by a copy of the callee's body.
//!
//! This is only the mechanics. The caller must handle all that a call does besides running the body: the receiver's
//! null check, class initialization, locking, and access to what the body names.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::entity::packed_option::PackedOption;
use jarpress_ir::{
    Binding, Chain, Cont, Def, Function, Handler, Jump, Op, Position, PositionData, Prim, Tail, Value, ValueType,
    Values,
};
use jarpress_names::Type;
use smallvec::SmallVec;

use crate::{fits, narrowed};

/// Splices `callee`, which is declared to return `result`, in for the call at binding `index` of `cont`. The bindings
/// before the call stay where they are. `function` needs to be normalized afterwards.
///
/// # Panics
/// If that binding is not a primitive, or `callee` is a constructor that does not call exactly one other on `this`.
pub fn splice(function: &mut Function, cont: Cont, index: usize, callee: &Function, result: Type) {
    let Binding::LetPrim(call) = function[cont].bindings[index] else { panic!("the binding is not a primitive") };
    let prim = function.as_prim(call).expect("the binding is a primitive").clone();
    let rest = function.split(cont, index + 1);
    function[cont].bindings.pop();

    let mut copier = Copier {
        into: function,
        callee,
        call: &prim,
        values: SecondaryMap::with_capacity(callee.value_count()),
        conts: SecondaryMap::with_capacity(callee.cont_count()),
        chains: SecondaryMap::new(),
        positions: SecondaryMap::new(),
    };
    copier.declare(cont, rest);
    callee.conts().iter().for_each(|&original| copier.copy_body(original));
    callee.chains().iter().for_each(|&original| copier.copy_handler(original));

    if let Op::Construct(_) = prim.op {
        let initializes_this =
            |(_, inner): &(Value, &Prim)| matches!(inner.op, Op::Construct(_)) && inner.args[0] == callee.params()[0];
        let (object, _) = callee.prims().find(initializes_this).expect("a constructor calls another");
        let object = copier.value(object);
        function[object].ty = function[call].ty;
        function.replace(call, object);
    } else if result == Type::VOID {
        function.remove(call);
    } else {
        let mut returned = function.add_param(rest, ValueType::of(result));
        let mut returns = callee.jumps().filter(|jump| jump.target == callee.return_cont());
        if !returns.all(|jump| fits(callee, jump.args[0], result))
            && let Some(truncation) = narrowed(function, returned, result)
        {
            returned = function.add_prim(truncation);
            function[rest].bindings.insert(0, Binding::LetPrim(returned));
        }
        function.replace(call, returned);
    }
}

struct Copier<'a> {
    into: &'a mut Function,
    callee: &'a Function,
    call: &'a Prim,
    values: SecondaryMap<Value, PackedOption<Value>>,
    conts: SecondaryMap<Cont, PackedOption<Cont>>,
    chains: SecondaryMap<Chain, PackedOption<Chain>>,
    positions: SecondaryMap<Position, PackedOption<Position>>,
}

impl Copier<'_> {
    /// Creates the copies of all values, continuations and chains first, since a node can be used before it is copied.
    fn declare(&mut self, start: Cont, rest: Cont) {
        let callee = self.callee;
        self.conts[callee.entry()] = start.into();
        self.conts[callee.return_cont()] = rest.into();
        for (&param, &arg) in callee.params().iter().zip(&self.call.args) {
            self.values[param] = arg.into();
        }
        for &cont in &callee.conts()[1..] {
            let copy = self.into.add_cont(callee[cont].kind, &[]);
            self.conts[cont] = copy.into();
            for &param in &callee[cont].params {
                self.values[param] = self.into.add_param(copy, callee[param].ty).into();
            }
        }
        for &chain in callee.chains() {
            let jump = Jump { target: self.conts[callee[chain].jump.target].unwrap(), args: Values::new() };
            self.chains[chain] =
                self.into.add_chain(Handler { catch: callee[chain].catch, jump, next: None.into() }).into();
        }
    }

    fn copy_body(&mut self, original: Cont) {
        let (callee, cont) = (self.callee, self.conts[original].unwrap());
        for (value, prim) in callee.prims_of(original) {
            let args = prim.args.iter().map(|&arg| self.value(arg)).collect();
            let handlers = if prim.op.can_throw() { self.chain(prim.handlers) } else { None.into() };
            let position = self.position(prim.position);
            let copy = self.into.push_prim(cont, Prim { op: prim.op, args, handlers, position });
            self.into[copy].ty = callee[value].ty;
            self.values[value] = copy.into();
        }
        let mut tail = callee[original].tail.clone();
        tail.operands_mut().iter_mut().for_each(|operand| *operand = self.value(*operand));
        tail.targets_mut().for_each(|target| *target = self.conts[*target].unwrap());
        if let Tail::Throw { handlers, .. } = &mut tail {
            *handlers = self.chain(*handlers);
        }
        self.into[cont].tail = tail;
        self.into[cont].tail_position = self.position(callee[original].tail_position);
    }

    fn copy_handler(&mut self, original: Chain) {
        let (handler, chain) = (&self.callee[original], self.chains[original].unwrap());
        self.into[chain].jump.args = handler.jump.args.iter().map(|&arg| self.value(arg)).collect();
        if handler.catch.is_some() {
            self.into[chain].next = self.chain(handler.next);
        }
    }

    fn value(&mut self, original: Value) -> Value {
        match self.callee[original].def {
            Def::Literal(literal) => self.into.literal(literal),
            _ => self.values[original].expect("a value is copied before its uses"),
        }
    }

    /// An exception that the callee's handlers do not catch goes to the handlers of the call.
    fn chain(&self, original: PackedOption<Chain>) -> PackedOption<Chain> {
        original.expand().map_or(self.call.handlers, |chain| self.chains[chain])
    }

    fn position(&mut self, original: PackedOption<Position>) -> PackedOption<Position> {
        let Some(original) = original.expand() else { return self.call.position };
        let stack = std::iter::successors(Some(original), |&inner| self.callee[inner].caller.expand());
        let missing: SmallVec<[Position; 4]> = stack.take_while(|&frame| self.positions[frame].is_none()).collect();
        for &frame in missing.iter().rev() {
            let caller = self.callee[frame].caller.expand().map_or(self.call.position, |outer| self.positions[outer]);
            self.positions[frame] = self.into.add_position(PositionData { caller, ..self.callee[frame] }).into();
        }
        self.positions[original]
    }
}
