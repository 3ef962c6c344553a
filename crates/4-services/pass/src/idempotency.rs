//! The check that one run of a pass finishes its job.

use std::convert::Infallible;

use jarpress_ir::Function;

use crate::pipeline::Progress;
use crate::{Context, Divergence, FunctionPass, Observer, Subject};

pub(crate) struct IdempotencyCheck {
    /// The passes to check; all of them if it is empty.
    pub(crate) passes: Vec<String>,
    pub(crate) print: fn(&Function) -> String,
}

impl IdempotencyCheck {
    pub(crate) fn covers(&self, pass: &dyn FunctionPass) -> bool {
        self.passes.is_empty() || self.passes.iter().any(|name| name == pass.name())
    }

    /// Returns whether `pass` is idempotent on `original`. It works on a copy, and spends no fuel.
    pub(crate) fn holds(
        &self,
        pass: &dyn FunctionPass,
        reducer: Option<&dyn FunctionPass>,
        subject: Subject<'_>,
        original: &Function,
        observers: &[&dyn Observer],
    ) -> bool {
        let context = Context::detached(subject);
        let mut copy = original.clone();
        let Ok(()) = Progress::default().step::<Infallible>(pass, reducer, |pass| Ok(pass.run(&mut copy, &context)));
        if let Some(reducer) = reducer.filter(|reducer| reducer.name() != pass.name()) {
            reducer.run(&mut copy, &context);
        }
        let before = (self.print)(&copy);
        pass.run(&mut copy, &context);
        let after = (self.print)(&copy);
        if before != after {
            let original = &(self.print)(original);
            let divergence = Divergence { pass: pass.name(), subject, original, before: &before, after: &after };
            observers.iter().for_each(|observer| observer.not_idempotent(&divergence));
        }
        before == after
    }
}
