//! Parallel loops over classes and methods, whose sizes differ by orders of magnitude.

use rayon::iter::{IndexedParallelIterator, MaxLen};

const TASKS_PER_THREAD: usize = 48;

/// By default Rayon splits a loop into a few tasks for each thread, and one of them tends to run long after the others.
pub trait Balance: IndexedParallelIterator {
    /// Cuts the loop finely enough for all threads to end at about the same time.
    fn balanced(self) -> MaxLen<Self> {
        let length = self.len().div_ceil(TASKS_PER_THREAD * rayon::current_num_threads());
        self.with_max_len(length.max(1))
    }
}

impl<I: IndexedParallelIterator> Balance for I {}
