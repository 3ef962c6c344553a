//! The whole-program analyses, each made when it is first asked for and then shared among passes.

use std::sync::OnceLock;

use jarpress_program::{Bodies, Program};
use jarpress_reachability::Reachability;

use crate::{Dispatch, Purity};

/// What is known of a program. It holds for as long as no method changes its class or its parameters.
pub struct Analyses<'a> {
    /// What is live. It may still include what optimization has made dead since the trace.
    pub reachability: &'a Reachability,
    dispatch: OnceLock<Dispatch>,
    purity: OnceLock<Purity>,
}

impl<'a> Analyses<'a> {
    /// For the program that `reachability` describes.
    pub fn new(reachability: &'a Reachability) -> Self {
        Self { reachability, dispatch: OnceLock::new(), purity: OnceLock::new() }
    }

    /// The call targets. The first call computes them in parallel, so it must not come from within a parallel loop.
    pub fn dispatch(&self, program: &Program) -> &Dispatch {
        self.dispatch.get_or_init(|| Dispatch::compute(program, self.reachability))
    }

    /// The pure methods. The first call computes them in parallel, so it must not come from within a parallel loop.
    pub fn purity(&self, program: &Program, bodies: &Bodies) -> &Purity {
        self.purity.get_or_init(|| Purity::compute(program, bodies, self.dispatch(program)))
    }
}
