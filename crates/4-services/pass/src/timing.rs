//! Where the time goes, by pass.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

/// The totals of one pass.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct Timing {
    /// For a function pass, the sum over all threads. For a program pass, the time on the clock.
    pub time: Duration,
    /// How often it ran. A function pass counts once for each method.
    pub runs: u64,
    /// How many of those runs changed something.
    pub changes: u64,
}

#[derive(Default)]
pub(crate) struct Timings(Mutex<BTreeMap<&'static str, Timing>>);

impl Timings {
    pub(crate) fn measure(&self, pass: &'static str, run: impl FnOnce() -> bool) -> bool {
        let start = Instant::now();
        let changed = run();
        let time = start.elapsed();
        let mut totals = lock(&self.0);
        let total = totals.entry(pass).or_default();
        *total = Timing { time: total.time + time, runs: total.runs + 1, changes: total.changes + u64::from(changed) };
        changed
    }

    pub(crate) fn totals(&self) -> Vec<(&'static str, Timing)> {
        lock(&self.0).iter().map(|(&pass, &timing)| (pass, timing)).collect()
    }
}
