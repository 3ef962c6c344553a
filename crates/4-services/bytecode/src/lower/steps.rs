//! Expression trees to stack code. Each value that is still loaded somewhere gets a variable.
//!
//! A handler's parameter is fed through a cell, a variable that is assigned before a primitive that may throw. Cells
//! nearly always end up in the slot of the value that they receive, and then cost nothing.

use jarpress_classfile::StackOp;
use jarpress_ir::entity::{PrimaryMap, SecondaryMap};
use jarpress_ir::{Chain, Cont, ContKind, Function, Jump, Op, Tail, Value};
use rustc_hash::FxHashMap;

use super::blocks::{Block, BlockId, Body, Exit, Moves, Role, Source, Step, Var, VarData};
use super::statements::{Plan, select_test};
use super::trees::{Term, TreeBuilder, reuse_stack};
use super::types::Types;

pub(super) fn build(function: &Function, types: Types) -> Body {
    let mut body = Body {
        blocks: PrimaryMap::with_capacity(function.conts().len()),
        vars: PrimaryMap::new(),
        block_of: SecondaryMap::with_capacity(function.cont_count()),
        var_of: SecondaryMap::with_capacity(function.value_count()),
    };
    for (index, &cont) in (0..).zip(function.conts()) {
        body.block_of[cont] = BlockId::from_u32(index);
    }
    let mut builder = StepBuilder {
        plan: Plan::new(function, types),
        body,
        companions: FxHashMap::default(),
        steps: Vec::new(),
        filled: None,
    };
    for &param in function.params() {
        builder.var(param);
    }
    let mut filled_at_entry = FilledCells::new(function, &builder.body);
    let (mut trees, mut terms, mut reused) = (TreeBuilder::default(), Vec::new(), Vec::new());
    for &cont in function.conts() {
        trees.build(&mut builder.plan, cont, &mut terms);
        let arriving = builder.plan.arriving(cont);
        reuse_stack(&mut builder.plan, arriving, &terms, &mut reused);
        builder.filled = filled_at_entry.at(cont);
        builder.add_block(cont, &reused);
        filled_at_entry.pass_on(&function[cont].tail, builder.filled);
    }
    builder.body
}

/// For each join, the chain whose arguments are in their cells on all paths to it.
struct FilledCells(SecondaryMap<Cont, Option<Option<Chain>>>);

impl FilledCells {
    /// Nothing is assumed around a loop.
    fn new(function: &Function, body: &Body) -> Self {
        let mut filled = SecondaryMap::new();
        for &cont in function.conts().iter().filter(|_| !function.chains().is_empty()) {
            let back_edges =
                function[cont].tail.targets().filter(|&target| body.block_of[target] <= body.block_of[cont]);
            back_edges.for_each(|header| filled[header] = Some(None));
        }
        Self(filled)
    }

    fn at(&self, cont: Cont) -> Option<Chain> {
        self.0[cont].flatten()
    }

    fn pass_on(&mut self, tail: &Tail, filled: Option<Chain>) {
        for target in tail.targets() {
            self.0[target] = Some(filled.filter(|_| self.0[target].is_none_or(|other| other == filled)));
        }
    }
}

struct StepBuilder<'a> {
    plan: Plan<'a>,
    body: Body,
    /// The cell of a handler's parameter, or the variable for the hoisted literal of a join's.
    companions: FxHashMap<Value, Var>,
    steps: Vec<Step>,
    /// The chain whose arguments are in their cells.
    filled: Option<Chain>,
}

impl StepBuilder<'_> {
    fn add_block(&mut self, cont: Cont, terms: &[Term]) {
        let function = self.plan.function;
        self.steps.reserve(terms.len() + 2);
        if function[cont].kind == ContKind::Handler {
            let received = |&phi: &Value| (self.var(phi), Source::Var(self.companion(phi, Role::Cell)));
            let moves = function[cont].phis().iter().map(received).collect();
            self.add_moves(moves);
        }
        terms.iter().for_each(|&term| self.add_term(term));
        self.fill_cells(function[cont].tail.handlers());

        let block = |target: Cont| self.body.block_of[target];
        let (exit, exit_moves) = match &function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target == function.return_cont() => {
                (Exit::Return(function.result_type().kind()), Moves::new())
            }
            Tail::InvokeContinuation(jump) => (Exit::Goto(block(jump.target)), self.pass(jump)),
            Tail::Branch(branch) => {
                let (test, condition, _) = select_test(function, branch);
                (Exit::Branch(test, condition, branch.arms.map(block)), Moves::new())
            }
            tail @ Tail::Switch(switch) => {
                let keys = switch.cases.iter().map(|&(key, _)| key).collect();
                (Exit::Switch(keys, tail.targets().map(block).collect()), Moves::new())
            }
            Tail::Throw { handlers, .. } => (Exit::Throw(handlers.expand()), Moves::new()),
            Tail::Unreachable => (Exit::Unreachable, Moves::new()),
        };
        let arriving = self.plan.arriving(cont).map(|value| self.plan.types.of[value]);
        let (steps, exit_position) = (std::mem::take(&mut self.steps), function[cont].tail_position);
        self.body.blocks.push(Block { cont, arriving, steps, exit_moves, exit, exit_position });
    }

    fn add_term(&mut self, term: Term) {
        let by_width = |value: Value, narrow: StackOp, wide: StackOp| {
            Step::Stack(if self.plan.is_wide(value) { wide } else { narrow })
        };
        let step = match term {
            Term::Use(value) => Step::Load(self.source(value)),
            Term::Cast(ty) => Step::Cast(ty),
            Term::Stack(op) => Step::Stack(op),
            Term::Keep(value) if self.plan.loads[value] == 0 => return,
            Term::Keep(value) => {
                let copy = by_width(value, StackOp::Dup, StackOp::Dup2);
                self.steps.push(copy);
                Step::Store(self.var(value))
            }
            Term::Assign(value) if self.plan.loads[value] == 0 => by_width(value, StackOp::Pop, StackOp::Pop2),
            Term::Assign(value) => return self.assign(value),
            Term::Hoist(phi) => {
                let literal = self.plan.phis.hoisted[phi].and_then(|value| self.plan.literal(value));
                let literal = literal.expect("only literals are hoisted");
                let early = self.companion(phi, Role::Hoisted(literal));
                return self.add_moves([(early, Source::Literal(literal))].into());
            }
            Term::Apply(value) => {
                let prim = self.plan.function.as_prim(value).expect("only primitives are applied");
                self.fill_cells(prim.handlers.expand());
                if !matches!(prim.op, Op::Construct(_)) || !self.plan.is_in_place(value) {
                    return self.steps.push(Step::Apply(value));
                }
                self.steps.push(Step::Apply(value));
                Step::Initialized(self.var(prim.args[0]), self.var(value))
            }
        };
        self.steps.push(step);
    }

    /// A load followed by a store is a move, which sharing a slot can make free.
    fn assign(&mut self, value: Value) {
        let var = self.var(value);
        match self.steps.pop_if(|last| matches!(last, Step::Load(_))) {
            Some(Step::Load(source)) => self.add_moves([(var, source)].into()),
            _ => self.steps.push(Step::Store(var)),
        }
    }

    fn add_moves(&mut self, moves: Moves) {
        if !moves.is_empty() {
            self.steps.push(Step::Moves(Box::new(moves)));
        }
    }

    fn fill_cells(&mut self, chain: Option<Chain>) {
        if chain.is_none() || chain == self.filled {
            return;
        }
        let function = self.plan.function;
        let passed = |chain: Option<Chain>| {
            let jumps = function.handlers(chain).map(|(_, handler)| &handler.jump);
            jumps.flat_map(|jump| function[jump.target].phis().iter().copied().zip(jump.args.iter().copied()))
        };
        let mut held: FxHashMap<Value, Value> = passed(self.filled).collect();
        let changes = passed(chain).filter(|&(phi, arg)| held.insert(phi, arg) != Some(arg));
        let moves = changes.map(|(phi, arg)| (self.companion(phi, Role::Cell), self.source(arg))).collect();
        self.add_moves(moves);
        self.filled = chain;
    }

    fn pass(&mut self, jump: &Jump) -> Moves {
        let on_stack = self.plan.arriving(jump.target);
        let passed =
            self.plan.function[jump.target].params.iter().zip(&jump.args).filter(|&(&phi, _)| Some(phi) != on_stack);
        let assignment = |(&phi, &arg): (&Value, &Value)| match self.plan.phis.hoisted[phi] == Some(arg) {
            true => (self.var(phi), Source::Var(self.companions[&phi])),
            false => (self.var(phi), self.source(arg)),
        };
        passed.map(assignment).collect()
    }

    fn source(&mut self, value: Value) -> Source {
        self.plan.literal(value).map_or_else(|| Source::Var(self.var(value)), Source::Literal)
    }

    fn var(&mut self, value: Value) -> Var {
        let var = self.body.var_of[value].expand().unwrap_or_else(|| self.new_var(value, Role::Value));
        self.body.var_of[value] = var.into();
        var
    }

    fn companion(&mut self, phi: Value, role: Role) -> Var {
        let var = self.companions.get(&phi).copied().unwrap_or_else(|| self.new_var(phi, role));
        self.companions.insert(phi, var);
        var
    }

    fn new_var(&mut self, value: Value, role: Role) -> Var {
        let name = if self.plan.is_temporary(value) { None.into() } else { self.plan.function[value].variable };
        let ty = self.plan.types.of[value];
        self.body.vars.push(VarData { value, ty, role, name })
    }
}
