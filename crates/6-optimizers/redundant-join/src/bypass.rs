//! Finds the jumps that decide a join's test, and redirects them.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{
    Binding, Cont, ContKind, Edge, Function, Jump, Literal, Op, Tail, Value, Values, fold, fold_condition,
};
use jarpress_names::Condition;
use jarpress_pass::Context;
use smallvec::SmallVec;

/// How many primitives may stand before the test. Each is evaluated once for each jump.
const MAX_PRIMS: usize = 4;

/// A join, and the jumps that need not go through it.
pub(crate) struct Bypass {
    pub(crate) join: Cont,
    /// The parameters that are used after the test.
    pub(crate) used_later: Values,
    /// The continuations that end in such a jump, each with the way that the test goes.
    jumps: Vec<(Cont, Outcome)>,
}

#[derive(Clone, Copy)]
enum Outcome {
    Holds(bool),
    Key(i32),
}

/// The bypasses that can be made together.
pub(crate) fn find(function: &Function, context: &Context<'_>) -> Vec<Bypass> {
    let mut candidates = function.conts().iter().copied().filter(|&cont| is_small_test(function, cont)).peekable();
    if candidates.peek().is_none() {
        return Vec::new();
    }
    let incoming = function.incoming();
    let mut ranks: SecondaryMap<Cont, usize> = SecondaryMap::new();
    ranks.resize(function.cont_count());
    function.conts().iter().enumerate().for_each(|(rank, &cont)| ranks[cont] = rank);
    let mut use_counts: Option<SecondaryMap<Value, u32>> = None;
    // These are about to get more parameters, so they wait for the next run.
    let mut is_widened: SecondaryMap<Cont, bool> = SecondaryMap::new();

    let mut bypasses = Vec::new();
    for join in candidates {
        let sources = incoming.to(join).iter().filter_map(|&edge| match edge {
            Edge::Jump(source) => Some(source),
            Edge::Arm(_) | Edge::Catch(_) => None,
        });
        if is_widened[join] || sources.clone().any(|source| ranks[source] >= ranks[join]) {
            continue;
        }
        let decided = |source: Cont| Some((source, decide(function, join, function[source].tail.operands())?));
        let jumps: Vec<(Cont, Outcome)> = sources.filter_map(decided).collect();
        if jumps.is_empty() {
            continue;
        }
        let use_counts = use_counts.get_or_insert_with(|| function.use_counts());
        let is_used_later = |value: Value| use_counts[value] as usize > uses_within(function, join, value);
        // A later use of a primitive would need a copy of it on each way around the join.
        if function[join].prims().any(is_used_later) {
            continue;
        }
        let used_later: Values = function[join].params.iter().copied().filter(|&param| is_used_later(param)).collect();
        if !context.consume_fuel() {
            break;
        }
        if !used_later.is_empty() {
            inner_conts(function, join).for_each(|inner| is_widened[inner] = true);
        }
        bypasses.push(Bypass { join, used_later, jumps });
    }
    bypasses
}

fn is_small_test(function: &Function, cont: Cont) -> bool {
    let body = &function[cont];
    body.kind == ContKind::Join
        && !body.params.is_empty()
        && matches!(body.tail, Tail::Branch(_) | Tail::Switch(_))
        && body.prims().nth(MAX_PRIMS).is_none()
}

fn uses_within(function: &Function, join: Cont, value: Value) -> usize {
    let operands = function.prims_of(join).flat_map(|(_, prim)| &prim.args).chain(function[join].tail.operands());
    operands.filter(|&&operand| operand == value).count()
}

/// The continuations that the body of `join` declares.
pub(crate) fn inner_conts(function: &Function, join: Cont) -> impl Iterator<Item = Cont> {
    let members = |binding: &Binding| match *binding {
        Binding::LetCont(group) => function.group(group),
        Binding::LetPrim(_) => &[],
    };
    function[join].bindings.iter().flat_map(members).copied()
}

/// What `value` is on a jump to `join` with these arguments.
fn passed(function: &Function, join: Cont, args: &[Value], value: Value) -> Value {
    function[join].params.iter().position(|&param| param == value).map_or(value, |index| args[index])
}

/// How the test of `join` goes for these arguments, if they decide it and fold every primitive before it.
fn decide(function: &Function, join: Cont, args: &[Value]) -> Option<Outcome> {
    let mut folded: SmallVec<[(Value, Literal); MAX_PRIMS]> = SmallVec::new();
    let literal = |folded: &[(Value, Literal)], value: Value| match folded.iter().find(|&&(prim, _)| prim == value) {
        Some(&(_, result)) => Some(result),
        None => function.as_literal(passed(function, join, args, value)),
    };
    for (value, prim) in function.prims_of(join) {
        let operands: SmallVec<[Literal; 2]> =
            prim.args.iter().map(|&arg| literal(&folded, arg)).collect::<Option<_>>()?;
        folded.push((value, fold(prim.op, &operands)?));
    }
    match &function[join].tail {
        Tail::Branch(branch) => {
            let [left, right] = branch.operands.map(|operand| passed(function, join, args, operand));
            let is_fresh = |value: Value| {
                function.as_prim(value).is_some_and(|prim| matches!(prim.op, Op::Construct(_) | Op::NewArray { .. }))
            };
            Some(Outcome::Holds(match branch.operands.map(|operand| literal(&folded, operand)) {
                [Some(left), Some(right)] => fold_condition(branch.condition, left, right),
                [Some(Literal::Null), None] if is_fresh(right) => branch.condition == Condition::Ne,
                [None, Some(Literal::Null)] if is_fresh(left) => branch.condition == Condition::Ne,
                _ if left == right => branch.condition.holds(std::cmp::Ordering::Equal),
                _ => return None,
            }))
        }
        Tail::Switch(switch) => match literal(&folded, switch.key)? {
            Literal::Int(key) => Some(Outcome::Key(key)),
            _ => None,
        },
        Tail::InvokeContinuation(_) | Tail::Throw { .. } | Tail::Unreachable => None,
    }
}

impl Bypass {
    /// Redirects the jumps. An arm that is one of `trampolines` is the only place that still uses the parameters.
    pub(crate) fn apply(&self, function: &mut Function, trampolines: &SecondaryMap<Cont, bool>) {
        for &(source, outcome) in &self.jumps {
            let arm = match (&function[self.join].tail, outcome) {
                (Tail::Branch(branch), Outcome::Holds(holds)) => branch.arms[usize::from(!holds)],
                (Tail::Switch(switch), Outcome::Key(key)) => switch.target(key),
                _ => unreachable!("the outcome was worked out from this tail"),
            };
            let jump = match &function[arm].tail {
                Tail::InvokeContinuation(onward) if trampolines[arm] => {
                    let args = function[source].tail.operands();
                    let args = onward.args.iter().map(|&arg| passed(function, self.join, args, arg)).collect();
                    Jump { target: onward.target, args }
                }
                _ => Jump { target: arm, args: Values::new() },
            };
            function[source].tail = Tail::InvokeContinuation(jump);
        }
    }
}
