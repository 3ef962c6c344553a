//! A list of function passes, and the order in which they run on one method.

use smallvec::SmallVec;

use crate::FunctionPass;

/// How often a pass and the reducer are repeated at most. It only stops a pair that undoes its own work; the
/// idempotency check then reports that pair.
const MAX_REPEATS: usize = 1000;

/// Function passes that run back to back on each method. A pass is skipped if nothing changed since its last run.
#[derive(Clone, Default)]
pub struct Pipeline<'p> {
    pub(crate) passes: Vec<&'p dyn FunctionPass>,
    pub(crate) reducer: Option<&'p dyn FunctionPass>,
    expects_reduced: bool,
}

impl<'p> Pipeline<'p> {
    /// A pipeline without passes or a reducer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the reducer, which [some passes repeat with](FunctionPass::repeats_with_reducer) and which the
    /// idempotency check runs after each pass. To also run it as a step of its own, list it with [`Self::then`].
    pub fn with_reducer(self, reducer: &'p dyn FunctionPass) -> Self {
        Self { reducer: Some(reducer), ..self }
    }

    /// Runs the reducer only once another pass has changed something, for bodies that are reduced already.
    pub fn expecting_reduced(self) -> Self {
        Self { expects_reduced: true, ..self }
    }

    pub(crate) fn start(&self) -> Progress<'p> {
        Progress { settled: self.reducer.filter(|_| self.expects_reduced).into_iter().collect(), changed: false }
    }

    /// Appends a pass.
    pub fn then(mut self, pass: &'p dyn FunctionPass) -> Self {
        self.passes.push(pass);
        self
    }

    /// Leaves out the passes, the reducer included, for whose name `keep` is false.
    pub fn retain(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.passes.retain(|pass| keep(pass.name()));
        self.reducer.take_if(|reducer| !keep(reducer.name()));
        self
    }
}

/// How far one method has come through a pipeline.
#[derive(Default)]
pub(crate) struct Progress<'p> {
    /// The passes that have nothing to do on the function as it is now.
    settled: SmallVec<[&'p dyn FunctionPass; 8]>,
    pub(crate) changed: bool,
}

impl<'p> Progress<'p> {
    pub(crate) fn is_settled(&self, pass: &dyn FunctionPass) -> bool {
        // Passes without fields share an address, and the passes of one family share a name.
        self.settled.iter().any(|&other| std::ptr::eq(other, pass) && other.name() == pass.name())
    }

    /// Takes one step of a pipeline: `pass` alone, or in turns with `reducer`. `run` says if its pass made a change.
    pub(crate) fn step<E>(
        &mut self,
        pass: &'p dyn FunctionPass,
        reducer: Option<&'p dyn FunctionPass>,
        mut run: impl FnMut(&dyn FunctionPass) -> Result<bool, E>,
    ) -> Result<(), E> {
        if !pass.repeats_with_reducer() {
            return self.run_unless_settled(pass, &mut run);
        }
        for _ in 0..MAX_REPEATS {
            self.run_unless_settled(pass, &mut run)?;
            reducer.map_or(Ok(()), |reducer| self.run_unless_settled(reducer, &mut run))?;
            if self.is_settled(pass) {
                break;
            }
        }
        Ok(())
    }

    fn run_unless_settled<E>(
        &mut self,
        pass: &'p dyn FunctionPass,
        run: &mut impl FnMut(&dyn FunctionPass) -> Result<bool, E>,
    ) -> Result<(), E> {
        if self.is_settled(pass) {
            return Ok(());
        }
        let changed = run(pass)?;
        if changed {
            self.changed = true;
            self.settled.clear();
        }
        if !(changed && pass.repeats_with_reducer()) {
            self.settled.push(pass);
        }
        Ok(())
    }
}
