//! Merges joins that do the same and go on to the same places.
//!
//! ```java
//! if (a == null) throw new Error("bad");          if (a == null || b == null) throw new Error("bad");
//! if (b == null) throw new Error("bad");     ⇒
//! ```
//!
//! Two joins are the same if their primitives, handlers and tails are, up to the names of what they define. What both
//! use is in scope at both, and so at their common dominator, where the survivor ends up.

use jarpress_analysis::op_size;
use jarpress_diagnostics::Remark;
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Chain, Cont, ContKind, Edge, Function, Op, Position, PositionData, Tail, Value, ValueType};
use jarpress_pass::{Context, FunctionPass};
use rustc_hash::FxHashMap;

/// A predecessor may have fallen through to a join. Once the join is shared, that takes a `goto` and a stack map frame.
const MIN_SIZE_FOR_A_JUMP: u32 = 7;

/// The pass `tail-merging`.
#[derive(Clone, Copy, Debug)]
pub struct TailMerging {
    keeps_lines: bool,
}

impl TailMerging {
    /// Merges only where no stack trace can show another line than before.
    pub const KEEPING_LINES: Self = Self { keeps_lines: true };
    /// For an output without line numbers.
    pub const IGNORING_LINES: Self = Self { keeps_lines: false };
}

/// A join's body is spelled as a list of these.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Param(ValueType),
    Prim(Op),
    /// The value that the join defines at this place.
    Own(usize),
    Outer(Value),
    Throws(Option<Chain>, Option<PositionData>),
    Tail(std::mem::Discriminant<Tail>),
    Number(i32),
    Target(Cont),
}

impl FunctionPass for TailMerging {
    fn name(&self) -> &'static str {
        "tail-merging"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        // HotSpot wants every lock to have exits of its own.
        if function.conts().len() < 3 || function.has_monitors() || branches_before_super(function) {
            return false;
        }
        let incoming = function.incoming();
        let mut survivors: FxHashMap<Vec<Token>, Cont> = FxHashMap::default();
        let mut replacement: SecondaryMap<Cont, Option<Cont>> = SecondaryMap::new();
        let mut places: SecondaryMap<Value, Option<(Cont, usize)>> =
            SecondaryMap::with_capacity(function.value_count());
        replacement[function.return_cont()] = Some(function.return_cont());
        let mut changed = false;
        for cont in function.conts().to_vec().into_iter().rev() {
            // Merging the end of a loop with code outside it could give the loop a second entry.
            let goes_forward = function[cont].tail.targets().all(|target| replacement[target].is_some());
            function[cont].tail.targets_mut().for_each(|target| *target = replacement[*target].unwrap_or(*target));
            let mut survivor = cont;
            if goes_forward
                && function[cont].kind == ContKind::Join
                && is_worth_sharing(function, cont, incoming.to(cont))
            {
                survivor = *survivors.entry(self.spell(function, cont, &mut places)).or_insert(cont);
            }
            let is_merged = survivor != cont && context.consume_fuel();
            replacement[cont] = Some(if is_merged { survivor } else { cont });
            changed |= is_merged;
        }
        if changed {
            // The targets of back edges had not been merged yet when those edges were visited.
            for cont in function.conts().to_vec() {
                function[cont].tail.targets_mut().for_each(|target| *target = replacement[*target].unwrap_or(*target));
            }
            function.normalize();
            context.remark(|subject| {
                let message = format!("Merged the paths of {subject} that end alike.");
                Remark::applied(self.name(), subject, "MERGED", message)
            });
        }
        changed
    }

    fn repeats_with_reducer(&self) -> bool {
        true
    }
}

impl TailMerging {
    fn spell(
        self,
        function: &Function,
        cont: Cont,
        places: &mut SecondaryMap<Value, Option<(Cont, usize)>>,
    ) -> Vec<Token> {
        let body = &function[cont];
        for (place, value) in body.params.iter().copied().chain(body.prims()).enumerate() {
            places[value] = Some((cont, place));
        }
        let operand = |&value: &Value| match places[value] {
            Some((home, place)) if home == cont => Token::Own(place),
            _ => Token::Outer(value),
        };
        let line =
            |position: Option<Position>| position.filter(|_| self.keeps_lines).map(|position| function[position]);
        let mut tokens: Vec<Token> = body.params.iter().map(|&param| Token::Param(function[param].ty)).collect();
        for (_, prim) in function.prims_of(cont) {
            tokens.push(Token::Prim(prim.op));
            tokens.extend(prim.args.iter().map(operand));
            tokens.extend(
                prim.op.can_throw().then(|| Token::Throws(prim.handlers.expand(), line(prim.position.expand()))),
            );
        }
        tokens.push(Token::Tail(std::mem::discriminant(&body.tail)));
        match &body.tail {
            Tail::Branch(branch) => tokens.push(Token::Number(branch.condition as i32)),
            Tail::Switch(switch) => tokens.extend(switch.cases.iter().map(|&(key, _)| Token::Number(key))),
            Tail::Throw { handlers, .. } => {
                tokens.push(Token::Throws(handlers.expand(), line(body.tail_position.expand())))
            }
            Tail::InvokeContinuation(_) | Tail::Unreachable => {}
        }
        tokens.extend(body.tail.operands().iter().map(operand).chain(body.tail.targets().map(Token::Target)));
        tokens
    }
}

fn is_worth_sharing(function: &Function, cont: Cont, edges: &[Edge]) -> bool {
    edges.iter().all(|edge| matches!(edge, Edge::Arm(_)))
        || function.prims_of(cont).map(|(_, prim)| 1 + op_size(prim.op)).sum::<u32>() >= MIN_SIZE_FOR_A_JUMP
}

/// The verifier has no frame for code that runs both before and after a constructor's `super(…)` call.
fn branches_before_super(function: &Function) -> bool {
    let Some(&this) = function.params().first().filter(|&&this| function[this].ty.is_uninit()) else { return false };
    let mut opening = function.prims_of(function.entry()).take_while(|(_, prim)| prim.handlers.is_none());
    !opening.any(|(_, prim)| matches!(prim.op, Op::Construct(_)) && prim.args[0] == this)
}
