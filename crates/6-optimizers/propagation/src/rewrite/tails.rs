//! Control flow: which edges can be taken, and what is known along them.

use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Branch, Chain, Cont, ContKind, Function, Jump, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{BinaryOp, Condition, Kind, Type};

use super::Rewriter;
use crate::fact::Fact;

#[derive(Clone, Copy, Default)]
struct Arrival {
    edges: u32,
    /// Whether an edge comes from a continuation that the walk gets to later.
    is_loop_header: bool,
    is_reached: bool,
    /// If this continuation is reached only as one arm of a branch: that branch, and the condition that holds here.
    guard: Option<(Condition, [Value; 2])>,
}

pub(super) struct Arrivals(Vec<Arrival>);

impl Arrivals {
    pub(super) fn new(function: &Function) -> Self {
        if function.conts().len() == 1 {
            return Self(Vec::new());
        }
        let mut arrivals = vec![Arrival::default(); function.cont_count()];
        for &cont in function.conts() {
            arrivals[cont.index()].is_reached = true;
            for target in function[cont].tail.targets() {
                let arrival = &mut arrivals[target.index()];
                arrival.edges += 1;
                arrival.is_loop_header |= arrival.is_reached;
            }
        }
        arrivals.iter_mut().for_each(|arrival| arrival.is_reached = false);
        Self(arrivals)
    }
}

impl Rewriter<'_> {
    /// Sets up what holds at the start of a join or a handler. Returns whether control can get there.
    pub(super) fn enter(&mut self, cont: Cont) -> bool {
        let arrival = self.arrivals.0[cont.index()];
        let is_handler = self.function[cont].kind == ContKind::Handler;
        let are_edges_known = !is_handler && !arrival.is_loop_header;
        if are_edges_known && !arrival.is_reached {
            return false;
        }
        for index in 0..self.function[cont].params.len() {
            let param = self.function[cont].params[index];
            let fact = if are_edges_known { self.fact(param) } else { Fact::Unknown };
            self.define(param, if is_handler && index == 0 { fact.non_null() } else { fact });
            self.substitute(param, self.fact(param).literal());
        }
        if let Some((condition, operands)) = arrival.guard {
            self.assume(condition, operands);
        }
        true
    }

    fn assume(&mut self, condition: Condition, [left, right]: [Value; 2]) {
        for (value, condition, other) in [(left, condition, right), (right, condition.mirrored(), left)] {
            let (fact, other) = (self.fact(value), self.fact(other));
            let learned = match condition {
                _ if self.function[value].ty == ValueType::Int => fact.given(condition, other),
                Condition::Eq if other == Fact::NULL => Fact::NULL,
                Condition::Eq if other.is_non_null() => fact.non_null(),
                Condition::Ne if other == Fact::NULL => fact.non_null(),
                _ => fact,
            };
            if learned != Fact::Never {
                self.learn(value, learned);
            }
            if let Some(&Prim { op: Op::InstanceOf(ty), ref args, .. }) = self.function.as_prim(value)
                && let (tested, true) = (args[0], learned == Fact::int(1) && self.fact(args[0]) != Fact::NULL)
            {
                self.learn(tested, self.fact(tested).within(self.program, ty).non_null());
            }
        }
    }

    pub(super) fn tail(&mut self, cont: Cont) {
        match self.function[cont].tail {
            Tail::Branch(branch) => self.branch(cont, branch),
            Tail::Switch(_) => self.switch(cont),
            _ => {}
        }
        match &self.function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target == self.function.return_cont() => {}
            Tail::InvokeContinuation(jump) => self.pass(&jump.clone()),
            tail => tail.targets().for_each(|target| self.arrivals.0[target.index()].is_reached = true),
        }
    }

    fn pass(&mut self, jump: &Jump) {
        let arrival = &mut self.arrivals.0[jump.target.index()];
        let is_first = !std::mem::replace(&mut arrival.is_reached, true);
        arrival.guard = None;
        if arrival.is_loop_header {
            return;
        }
        for (index, &arg) in jump.args.iter().enumerate() {
            let phi = self.function[jump.target].params[index];
            let declared = if let ValueType::Ref(ty) = self.function[phi].ty { ty } else { Type::OBJECT };
            let so_far = if is_first { Fact::Never } else { self.fact(phi) };
            self.known(phi).fact = so_far.join(self.fact(arg), self.program, declared);
        }
    }

    fn branch(&mut self, cont: Cont, mut branch: Branch) {
        branch.operands = branch.operands.map(|operand| self.function.resolve(operand));
        while let Some(direct) = self.direct_test(branch).filter(|_| self.may_change()) {
            branch = direct;
            self.function[cont].tail = Tail::Branch(branch);
        }
        let Branch { condition, operands: [left, right], arms } = branch;
        let are_ints = self.function[left].ty == ValueType::Int;
        if let Some(holds) =
            self.fact(left).compare(condition, self.fact(right), are_ints).filter(|_| self.may_change())
        {
            self.function[cont].tail = Tail::jump(arms[usize::from(!holds)], &[]);
        } else if !self.pass_boolean_on(cont, branch) {
            for (arm, condition) in arms.into_iter().zip([condition, condition.negated()]) {
                let arrival = &mut self.arrivals.0[arm.index()];
                arrival.guard = (arrival.edges == 1).then_some((condition, branch.operands));
            }
        }
    }

    /// Whether a branch tests a value that is 0 or 1 against 0. If so, returns its arms for 0 and for 1.
    fn boolean_arms(&self, branch: Branch) -> Option<[Cont; 2]> {
        let Branch { condition, operands: [tested, other], arms: [then, otherwise] } = branch;
        let is_boolean = self.fact(tested) == Fact::BOOLEAN && self.function.as_literal(other) == Some(Literal::Int(0));
        match condition {
            Condition::Eq if is_boolean => Some([then, otherwise]),
            Condition::Ne if is_boolean => Some([otherwise, then]),
            _ => None,
        }
    }

    /// A branch on `b ^ 1` is one on `b`, and an `instanceof` that only null can fail is a null test.
    fn direct_test(&mut self, branch: Branch) -> Option<Branch> {
        self.boolean_arms(branch)?;
        let prim = self.function.as_prim(branch.operands[0])?;
        let inner = self.function.resolve(*prim.args.first()?);
        match prim.op {
            Op::Binary(BinaryOp::Xor, _) if self.function.as_literal(prim.args[1]) == Some(Literal::Int(1)) => {
                Some(Branch { condition: branch.condition.negated(), operands: [inner, branch.operands[1]], ..branch })
            }
            Op::InstanceOf(ty)
                if self.fact(inner).is_instance_of(self.program, self.facts.reachability, ty) == Some(true)
                    && self.linker.links_type(ty) =>
            {
                Some(Branch { operands: [inner, self.function.literal(Literal::Null)], ..branch })
            }
            _ => None,
        }
    }

    /// `b ? 1 : 0` is `b`, and `b ? 0 : 1` is `b ^ 1`. Returns whether the branch became a jump.
    fn pass_boolean_on(&mut self, cont: Cont, branch: Branch) -> bool {
        let function = &*self.function;
        let bare_jump = |arm: Cont| match &function[arm].tail {
            Tail::InvokeContinuation(jump) if function[arm].bindings.is_empty() && jump.args.len() == 1 => {
                Some((jump.target, function.as_literal(jump.args[0])?))
            }
            _ => None,
        };
        let (target, is_negated) = match self.boolean_arms(branch).map(|arms| arms.map(bare_jump)) {
            Some([Some((a, Literal::Int(zero @ (0 | 1)))), Some((b, Literal::Int(one)))])
                if a == b && one == 1 - zero =>
            {
                (a, zero == 1)
            }
            _ => return false,
        };
        if !self.may_change() {
            return false;
        }
        let mut passed = branch.operands[0];
        if is_negated {
            let one = self.function.literal(Literal::Int(1));
            passed = self.function.push_prim(cont, Prim::new(Op::Binary(BinaryOp::Xor, Kind::Int), &[passed, one]));
            self.known(passed).fact = Fact::BOOLEAN;
        }
        self.function[cont].tail = Tail::jump(target, &[passed]);
        true
    }

    fn switch(&mut self, cont: Cont) {
        let Tail::Switch(switch) = &self.function[cont].tail else { return };
        let (low, high) = self.fact(switch.key).bounds();
        let only = (low == high).then(|| switch.target(low));
        let has_dead_cases = switch.cases.iter().any(|(key, _)| !(low..=high).contains(key));
        if (only.is_none() && !has_dead_cases) || !self.may_change() {
            return;
        }
        match (only, &mut self.function[cont].tail) {
            (Some(target), tail) => *tail = Tail::jump(target, &[]),
            (None, Tail::Switch(switch)) => switch.cases.retain(|(key, _)| (low..=high).contains(key)),
            (None, _) => {}
        }
    }

    /// Removes the handlers for exception classes that have no instances.
    pub(super) fn drop_needless_handlers(&mut self) {
        let (program, reachability) = (self.program, self.facts.reachability);
        let mut is_needless: SecondaryMap<Chain, bool> = SecondaryMap::new();
        let mut any = false;
        for index in 0..self.function.chains().len() {
            let chain = self.function.chains()[index];
            let caught = self.function[chain].catch.and_then(|ty| program.input_class(ty));
            if caught.is_some_and(|class| !reachability.has_instances(program, class) && program.is_complete(class))
                && self.may_change()
            {
                (is_needless[chain], any) = (true, true);
            }
        }
        if any {
            self.function.retain_handlers(|chain| !is_needless[chain]);
        }
    }
}
