//! A budget of changes, for finding the one that breaks a program.

use std::fmt::Display;
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::lock;

/// What became of the fuel.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct FuelReport {
    /// How many changes were allowed.
    pub spent: u64,
    /// The pass and the subject of the change that took the last unit, if the fuel ran out.
    pub last_change: Option<(&'static str, String)>,
}

pub(crate) struct Fuel {
    limit: u64,
    report: Mutex<FuelReport>,
    /// On a single thread, every parallel loop runs in a fixed order.
    pub(crate) single_thread: ThreadPool,
}

impl Fuel {
    pub(crate) fn new(limit: u64) -> Self {
        let single_thread = ThreadPoolBuilder::new().num_threads(1).build().expect("one more thread can be started");
        Self { limit, report: Mutex::default(), single_thread }
    }

    #[cold]
    pub(crate) fn consume(&self, pass: &'static str, subject: &dyn Display) -> bool {
        let mut report = lock(&self.report);
        if report.spent == self.limit {
            return false;
        }
        report.spent += 1;
        if report.spent == self.limit {
            report.last_change = Some((pass, subject.to_string()));
        }
        true
    }

    pub(crate) fn report(&self) -> FuelReport {
        lock(&self.report).clone()
    }
}
