//! The tree IR: statements nested into the operands of later statements, so that their values stay on the stack.
//!
//! ```text
//! a = new int[1]; a[0] = 7; n = f(); g(x, a, n)      becomes      g(x, (new int[1] then { it[0] = 7 }), f())
//! ```
//!
//! The statements between a nested value and its user run while the value waits on the stack, so nesting never
//! changes the order of anything. It is legal whenever the operands that go on the stack beneath the value exist by
//! then. Trees are held in postfix order, which needs no pointers, and no recursion to walk however deep they are.

use jarpress_classfile::StackOp;
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Cont, Node, Op, Value, ValueType};
use jarpress_names::Type;

use super::statements::{Action, Plan, Statement};

/// A node of a tree. Its operands are the subtrees before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    /// A leaf: a literal, or a value from a variable.
    Use(Value),
    Cast(Type),
    Stack(StackOp),
    Apply(Value),
    /// The subtree's value goes to its user, and also to a variable if other uses need one.
    Keep(Value),
    /// The root of a statement: the value goes to a variable, or is dropped.
    Assign(Value),
    Hoist(Value),
}

/// What is known of a value within the current block.
#[derive(Clone, Copy, Default)]
struct Local {
    /// The statement that computes it, counted from 1; 0 if another block does.
    place: u32,
    /// The statement that initializes it in its variable. Nothing that comes earlier can wait on the stack above it.
    initialized_at: u32,
    first_use: u32,
    /// How many of its uses the backward walk has yet to reach, and how many of those are first operands.
    uses: u32,
    leading_uses: u32,
    /// The nearest first use of an earlier value that would wait on the stack across this one's statement.
    crossed_until: u32,
}

enum Task {
    /// Make statements of everything after this place that is not nested yet.
    Statements {
        after: u32,
    },
    /// Nest the statement at the cursor.
    Take {
        floor: u32,
    },
    /// Only values computed after `floor` may nest: those before are needed beneath.
    Operands {
        place: u32,
        floor: u32,
    },
    Operand {
        value: Value,
        user: u32,
        is_first: bool,
        floor: u32,
    },
    Emit(Term),
}

/// Scratch space that serves one block after another.
#[derive(Default)]
pub(super) struct TreeBuilder {
    statements: Vec<Statement>,
    locals: SecondaryMap<Value, Local>,
    tasks: Vec<Task>,
    /// The place of the last statement that is not part of a tree yet.
    cursor: u32,
}

impl TreeBuilder {
    /// Fills `terms` with the trees of one continuation. The tail's operands are the last of them.
    pub(super) fn build(&mut self, plan: &mut Plan<'_>, cont: Cont, terms: &mut Vec<Term>) {
        self.statements.clear();
        plan.statements(cont, &mut self.statements);
        self.survey();
        terms.clear();
        self.cursor = self.statements.len() as u32;
        self.tasks.push(Task::Statements { after: 0 });
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Emit(term) => terms.push(term),
                Task::Statements { after } if self.cursor > after => {
                    self.tasks.push(Task::Statements { after });
                    self.take_statement(after, Term::Assign);
                }
                Task::Statements { .. } => {}
                Task::Take { floor } => self.take_statement(floor, Term::Keep),
                Task::Operands { place, floor } => self.operands(plan, cont, place, floor, terms),
                Task::Operand { value, user, is_first, floor } => {
                    let local = &mut self.locals[value];
                    local.uses -= 1;
                    local.leading_uses -= u32::from(is_first);
                    let local = *local;
                    if local.place > floor && is_worth_nesting(local, user) {
                        plan.loads[value] -= 1;
                        self.tasks.extend([Task::Take { floor }, Task::Statements { after: local.place }]);
                    } else {
                        terms.push(Term::Use(value));
                    }
                }
            }
        }
        terms.reverse();
        for value in self.statements.iter().flat_map(|statement| statement.operands.iter().chain(&statement.result)) {
            self.locals[*value] = Local::default();
        }
    }

    fn survey(&mut self) {
        for (place, statement) in (1..).zip(&self.statements) {
            for (index, &operand) in statement.operands.iter().enumerate() {
                let local = &mut self.locals[operand];
                local.first_use = if local.uses == 0 { place } else { local.first_use };
                local.uses += 1;
                local.leading_uses += u32::from(index == 0);
            }
        }
        for (place, statement) in (1..).zip(&self.statements) {
            if let (Action::Prim(value), None) = (&statement.action, statement.result)
                && self.locals[*value].uses > 0
            {
                self.locals[*value].initialized_at = place;
            }
        }
        let mut waiting: Vec<u32> = Vec::new();
        for (place, result) in
            (1..).zip(&self.statements).filter_map(|(place, statement)| Some((place, statement.result?)))
        {
            while waiting.pop_if(|&mut first_use| first_use <= place).is_some() {}
            let local = &mut self.locals[result];
            local.place = place;
            local.crossed_until = waiting.last().copied().unwrap_or(u32::MAX);
            waiting.push(local.first_use);
        }
    }

    /// Schedules the statement at the cursor. Terms come out last to first.
    fn take_statement(&mut self, floor: u32, root: fn(Value) -> Term) {
        let place = self.cursor;
        self.cursor -= 1;
        self.tasks.push(Task::Operands { place, floor });
        self.tasks.extend(self.statements[place as usize - 1].result.map(|result| Task::Emit(root(result))));
    }

    fn operands(&mut self, plan: &Plan<'_>, cont: Cont, place: u32, mut floor: u32, terms: &mut Vec<Term>) {
        let statement = &self.statements[place as usize - 1];
        let (user, is_new_object) = match statement.action {
            Action::Prim(value) => {
                terms.push(Term::Apply(value));
                let is_construct = plan.function.as_prim(value).is_some_and(|prim| matches!(prim.op, Op::Construct(_)));
                (Some(Node::Value(value)), is_construct && statement.result.is_some())
            }
            Action::Hoist(phi) => return terms.push(Term::Hoist(phi)),
            Action::Tail => (Some(Node::Tail(cont)), false),
            Action::Arrive | Action::Copy => (None, false),
        };
        for (index, &value) in statement.operands.iter().enumerate() {
            self.tasks.push(Task::Operand { value, user: place, is_first: index == 0, floor });
            let cast = user.and_then(|user| plan.types.casts.get(&(user, index)));
            self.tasks.extend(cast.map(|&ty| Task::Emit(Term::Cast(ty))));
            if index == 0 && is_new_object {
                self.tasks.push(Task::Emit(Term::Stack(StackOp::Dup)));
            }
            // Nothing can be put beneath the arriving value, which has place 1.
            floor = floor.max(self.locals[value].place).max(self.locals[value].initialized_at).max(1);
        }
    }
}

/// A value nests if its earlier users, should it have any, can `dup` it, and no other value has to give up its place on
/// the stack for that.
fn is_worth_nesting(local: Local, user: u32) -> bool {
    local.uses == local.leading_uses && local.crossed_until >= user
}

/// Replaces leaves by stack instructions where the value is already at or near the top, which may spare its variable.
pub(super) fn reuse_stack(plan: &mut Plan<'_>, arriving: Option<Value>, terms: &[Term], reused: &mut Vec<Term>) {
    // What is on the stack, where that is known, and whether it got there without a variable.
    let mut stack: Vec<Option<(Value, bool)>> = arriving.iter().map(|_| None).collect();
    let mut rest = terms;
    reused.clear();
    while let Some(&term) = rest.split_off_first() {
        let peek = |depth: usize| stack.len().checked_sub(depth + 1).and_then(|index| stack[index]);
        let is_narrow_at = |depth: usize| peek(depth).filter(|&(value, _)| !plan.is_wide(value));
        let holds = |depth: usize, value: Value| is_narrow_at(depth).is_some_and(|(held, _)| held == value);
        let (replacement, found, skipped): (&[Term], &[Value], usize) = match (term, rest) {
            (Term::Use(a), &[Term::Use(b), ..]) if holds(1, a) && holds(0, b) => {
                (&[Term::Stack(StackOp::Dup2)], &[a, b], 1)
            }
            (Term::Use(a), _) if holds(0, a) => (&[Term::Stack(StackOp::Dup)], &[a], 0),
            (Term::Use(a), _) if peek(0).is_some_and(|(held, _)| held == a) => (&[Term::Stack(StackOp::Dup2)], &[a], 0),
            (Term::Use(a), _)
                if is_narrow_at(1) == Some((a, true)) && is_narrow_at(0).is_some() && plan.loads[a] == 1 =>
            {
                (&[Term::Stack(StackOp::Dup2), Term::Stack(StackOp::Pop)], &[a], 0)
            }
            (Term::Assign(a), &[Term::Use(b), ..]) if a == b => (&[Term::Keep(a)], &[a], 1),
            (Term::Assign(a), &[Term::Use(other), Term::Use(b), ..])
                if a == b && plan.loads[a] == 1 && !plan.is_wide(a) && !plan.is_wide(other) =>
            {
                stack.insert(stack.len() - 1, Some((other, false)));
                (&[Term::Use(other), Term::Stack(StackOp::Swap)], &[a], 2)
            }
            _ => (&[term], &[], 0),
        };
        match term {
            Term::Use(value) if found.is_empty() => stack.push(Some((value, false))),
            Term::Stack(_) => stack.push(None),
            Term::Use(_) | Term::Hoist(_) => {}
            Term::Assign(_) => drop(stack.pop()),
            Term::Cast(_) | Term::Keep(_) => {
                stack.pop();
                stack.push(if let Term::Keep(value) = term { Some((value, true)) } else { None });
            }
            Term::Apply(value) => {
                let prim = plan.function.as_prim(value).expect("only primitives are applied");
                stack.truncate(stack.len() - prim.args.len());
                // A new object's second copy is already there.
                if plan.types.of[value] != ValueType::Void && !matches!(prim.op, Op::Construct(_)) {
                    stack.push(None);
                }
            }
        }
        for &value in found {
            stack.push(Some((value, false)));
            plan.loads[value] -= 1;
        }
        reused.extend_from_slice(replacement);
        rest = &rest[skipped..];
    }
}
