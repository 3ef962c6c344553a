//! The shrinking reducer: rewrites that only ever make a function smaller, applied until none is left. Other passes
//! leave dead code and empty blocks for it to remove. After Kennedy, "Compiling with Continuations, Continued".
//!
//! | Rule | Before | After |
//! |---|---|---|
//! | dead value | `x = a + b`, never used | nothing |
//! | constant folding | `x = 1 + 2` | `3` in the place of `x` |
//! | idle handlers | `x = a / 2` inside a `try` | the same without handlers |
//! | dead continuation | `k() = …`, never entered | nothing |
//! | linear beta | `k(x) = body`, and the only use `k(a)` | `body`, with `a` in the place of `x` |
//! | eta | `k(x) = j(x)` | `j` in the place of `k` |
//! | dead parameter | `k(x, y)`, where `y` is never used | `k(x)` |
//! | decided test | `if 1 < 2`, `if x == x`, `switch 3` | a jump |
//! | agreeing arm | an arm or a case that does what the last one does | one way less |
//! | shadowed handlers | handlers after a catch-all | nothing |
//!
//! No rule moves, copies or drops anything that [`Function::effects`] calls observable, and no rule takes a cycle out
//! of reachable control flow, so an endless loop stays.
//!
//! Each rewrite queues just the nodes that it may have turned into redexes, so a run takes time in proportion to the
//! function. Counting uses cannot see a dead cycle. A loop counts its entries apart from its back edges; what is left
//! (a counter that only feeds itself, a dead irreducible loop) takes one more sweep whenever the queue runs dry.
//!
//! ```
//! use jarpress_ir::names::Condition;
//! use jarpress_ir::{Builder, Literal, ValueType};
//! use jarpress_shrinking::Reducer;
//!
//! // int pick(int n) { return n == n ? 1 : 2; }
//! let mut builder = Builder::new(&[ValueType::Int], ValueType::Int);
//! let (same, different) = builder.branch(Condition::Eq, builder.param(0), builder.param(0));
//! for (arm, result) in [(same, 1), (different, 2)] {
//!     builder.switch_to(arm);
//!     let result = builder.int(result);
//!     builder.return_(&[result]);
//! }
//! let mut function = builder.finish();
//!
//! assert!(Reducer.reduce(&mut function));
//! assert_eq!(function.as_literal(function[function.entry()].tail.operands()[0]), Some(Literal::Int(1)));
//! ```

mod commit;
mod cycles;
mod driving;
mod graph;
mod lists;
mod rewrite;
mod rules;
mod worklist;

use jarpress_ir::Function;
use jarpress_pass::{Context, FunctionPass};

use crate::graph::Graph;
use crate::rules::Redex;

const NAME: &str = "shrinking";

/// The pass `shrinking`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reducer;

impl Reducer {
    /// Reduces a function that belongs to no program. Returns whether it changed.
    pub fn reduce(self, function: &mut Function) -> bool {
        self.run(function, &Context::detached(jarpress_pass::Subject::Text("function")))
    }
}

impl FunctionPass for Reducer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        reduce(function, context, |_, _| {})
    }
}

/// The [`Reducer`], for tests: after each step it looks at the whole function, and panics if the step left a redex
/// that is not queued.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepCheckedReducer;

impl FunctionPass for StepCheckedReducer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        reduce(function, context, |graph, step| {
            if let Some(missed) = graph.unqueued_redex() {
                panic!("the step {step:?} did not queue {missed:?}");
            }
        })
    }
}

fn reduce(function: &mut Function, context: &Context<'_>, after_step: impl Fn(&Graph<'_>, Redex)) -> bool {
    let mut changed = false;
    loop {
        let mut graph = Graph::new(function);
        let may_loop = graph.may_loop;
        let mut is_stale = false;
        if graph.rewrite_all(context, &after_step) {
            changed = true;
            is_stale = graph.commit();
        }
        if may_loop && cycles::remove_dead_cycles(function, context) {
            (changed, is_stale) = (true, true);
        }
        if !is_stale {
            return changed;
        }
    }
}
