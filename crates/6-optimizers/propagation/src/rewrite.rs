//! The function pass: one walk of the dominator tree that gathers facts and rewrites, and then a sweep of unused code.

mod algebra;
mod calls;
mod prims;
mod tails;
mod unused;

use jarpress_analysis::Linker;
use jarpress_diagnostics::Remark;
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Binding, Cont, ContKind, Def, Function, Literal, Tail, Value, ValueType};
use jarpress_pass::{Context, FunctionPass};
use jarpress_program::{MethodId, Program};

use self::prims::Outcome;
use crate::Facts;
use crate::fact::Fact;

/// What becomes of the null checks that the Kotlin compiler inserts, beyond those that cannot fail.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum NullCheckPolicy {
    /// They stay.
    #[default]
    Keep,
    /// They throw a plain `NullPointerException`.
    RemoveMessage,
    /// They go.
    Remove,
}

/// The pass `propagation`. It leaves a function alone that belongs to no program.
pub struct Propagation<'a> {
    facts: &'a Facts<'a>,
    kotlin_null_checks: NullCheckPolicy,
}

impl<'a> Propagation<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "propagation";

    /// For the program that `facts` describes.
    pub fn new(facts: &'a Facts<'a>) -> Self {
        Self { facts, kotlin_null_checks: NullCheckPolicy::Keep }
    }

    /// Sets what becomes of Kotlin's null checks.
    pub fn with_kotlin_null_checks(self, kotlin_null_checks: NullCheckPolicy) -> Self {
        Self { kotlin_null_checks, ..self }
    }
}

impl FunctionPass for Propagation<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let Some((program, method)) = context.subject().method() else { return false };
        let mut rewriter = Rewriter {
            program,
            facts: self.facts,
            kotlin_null_checks: self.kotlin_null_checks,
            method,
            linker: Linker::of(program, method),
            context,
            uses: function.use_counts(),
            known: vec![Known::default(); function.value_count()],
            undo: Vec::new(),
            arrivals: tails::Arrivals::new(function),
            pending_null_check: None,
            function,
            changes: 0,
        };
        rewriter.walk(method);
        if rewriter.changes > 0 {
            rewriter.function.normalize();
            rewriter.uses = rewriter.function.use_counts();
        }
        rewriter.remove_unused();
        let changed = rewriter.changes > 0;
        if changed {
            context.remark(|subject| {
                let message = format!("Simplified {subject} by what is known of its values.");
                Remark::applied(Self::NAME, subject, "SIMPLIFIED", message)
            });
        }
        changed
    }

    fn repeats_with_reducer(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// What holds at the current point of the walk.
    fact: Fact,
    /// For a primitive, which of its first operands are not null when it runs, as bits.
    non_null_operands: u8,
}

struct Rewriter<'a> {
    program: &'a Program,
    facts: &'a Facts<'a>,
    kotlin_null_checks: NullCheckPolicy,
    method: MethodId,
    linker: Linker<'a>,
    context: &'a Context<'a>,
    function: &'a mut Function,
    /// As of the start of the walk.
    uses: SecondaryMap<Value, u32>,
    known: Vec<Known>,
    /// The facts to restore when a scope ends.
    undo: Vec<(Value, Fact)>,
    arrivals: tails::Arrivals,
    /// A null check after which nothing observable has happened, with what was known of its operand before.
    pending_null_check: Option<(Value, Fact)>,
    changes: usize,
}

/// A string that is copied from another method's body lands in this class's constant pool too.
const MAX_COPIED_STRING: usize = 8;

impl Rewriter<'_> {
    /// Asks whether `--fuel` allows one more change.
    fn may_change(&mut self) -> bool {
        let is_allowed = self.context.consume_fuel();
        self.changes += usize::from(is_allowed);
        is_allowed
    }

    fn known(&mut self, value: Value) -> &mut Known {
        if self.known.len() <= value.index() {
            self.known.resize(self.function.value_count(), Known::default());
        }
        &mut self.known[value.index()]
    }

    fn fact(&self, value: Value) -> Fact {
        let value = self.function.resolve(value);
        match self.function[value].def {
            Def::Literal(literal) => Fact::Literal(literal),
            _ => self.known.get(value.index()).map_or(Fact::Unknown, |known| known.fact),
        }
    }

    /// Sets what holds of a value from its definition on, together with what its type says.
    fn define(&mut self, value: Value, fact: Fact) {
        let fact = match (fact, self.function[value].ty) {
            (Fact::Unknown, ty) => Fact::verified(self.program, ty),
            (Fact::Object(object), ValueType::Ref(ty))
                if object.ty != ty && crate::fact::is_verified(self.program, ty) =>
            {
                fact.within(self.program, ty)
            }
            _ => fact,
        };
        self.known(value).fact = fact.among_instances(self.program, self.facts.reachability);
    }

    /// Sets what holds of a value for the rest of the current scope.
    fn learn(&mut self, value: Value, fact: Fact) {
        let value = self.function.resolve(value);
        let before = std::mem::replace(&mut self.known(value).fact, fact);
        if before != fact {
            self.undo.push((value, before));
        }
    }

    /// Visits each continuation after all that jump forward to it.
    fn walk(&mut self, method: MethodId) {
        self.define_params(method);
        let mut pending: Vec<(Cont, usize)> = vec![(self.function.entry(), 0)];
        while let Some((cont, depth)) = pending.pop() {
            for (value, fact) in self.undo.drain(depth..).rev() {
                self.known[value.index()].fact = fact;
            }
            if self.function[cont].kind == ContKind::Entry || self.enter(cont) {
                self.body(cont, &mut pending);
            }
        }
        self.drop_needless_handlers();
    }

    fn define_params(&mut self, method: MethodId) {
        let data = &self.program[method];
        let first = usize::from(!data.is_static());
        if let Some(&this) = self.function.params()[..first].first() {
            self.define(this, Fact::of_type(data.reference().holder).non_null());
        }
        for index in 0..data.proto().params().len() {
            let param = self.function.params()[first + index];
            self.define(param, self.facts.param(method, index));
            // If the parameter has to stay, a literal pays only if it is no longer than a load of the parameter.
            let literal = self.fact(param).literal();
            self.substitute(
                param,
                literal.filter(|&literal| !data.is_virtual() || jarpress_analysis::literal_size(literal) == 1),
            );
        }
    }

    /// Replaces the uses of a value by a literal. Returns the new value that stands for its definition.
    fn substitute(&mut self, value: Value, literal: Option<Literal>) -> Value {
        let Some(literal) = literal.filter(|_| self.uses[value] > 0 && self.may_change()) else { return value };
        let literal = self.function.literal(literal);
        let fresh = self.function.replace_uses(value, literal);
        *self.known(fresh) = *self.known(value);
        fresh
    }

    fn body(&mut self, cont: Cont, pending: &mut Vec<(Cont, usize)>) {
        self.pending_null_check = None;
        for index in 0..self.function[cont].bindings.len() {
            let value = match self.function[cont].bindings[index] {
                Binding::LetPrim(value) => value,
                Binding::LetCont(group) => {
                    pending.extend(self.function.group(group).iter().rev().map(|&member| (member, self.undo.len())));
                    continue;
                }
            };
            let fact = match self.prim(value) {
                Outcome::Yields(fact) => fact,
                Outcome::Gone => continue,
                Outcome::ThrowsOnNull => return self.throw_null(cont, index, value),
            };
            if fact == Fact::Never && self.cut_after(cont, index, value) {
                return;
            }
            self.define(value, if fact == Fact::Never { Fact::Unknown } else { fact });
            let is_cheap = |literal: &Literal| !matches!(literal, Literal::String(text) if text.as_bytes().len() > MAX_COPIED_STRING);
            let kept = self.substitute(value, self.fact(value).literal().filter(is_cheap));
            self.function[cont].bindings[index] = Binding::LetPrim(kept);
        }
        self.tail(cont);
    }

    /// Puts a `throw null` in the place of a primitive that is sure to throw a `NullPointerException`.
    fn throw_null(&mut self, cont: Cont, index: usize, value: Value) {
        let exception = self.function.literal(Literal::Null);
        let prim = self.function.as_prim(value).expect("only primitives throw");
        let (handlers, position) = (prim.handlers, prim.position);
        let body = &mut self.function[cont];
        body.bindings.truncate(index);
        (body.tail, body.tail_position) = (Tail::Throw { exception, handlers }, position);
    }

    /// Cuts off a body after a primitive that never returns, unless next to nothing follows. Returns whether it did.
    fn cut_after(&mut self, cont: Cont, index: usize, value: Value) -> bool {
        let (return_cont, body) = (self.function.return_cont(), &self.function[cont]);
        let is_ended = body.prims().next_back() == Some(value)
            && match &body.tail {
                Tail::Unreachable => true,
                Tail::Throw { exception, .. } => *exception == value,
                Tail::InvokeContinuation(jump) => jump.target == return_cont && jump.args[..] == [value],
                Tail::Branch(_) | Tail::Switch(_) => false,
            };
        if is_ended || !self.may_change() {
            return false;
        }
        self.function[cont].bindings.truncate(index + 1);
        self.function[cont].tail = Tail::Unreachable;
        true
    }
}
