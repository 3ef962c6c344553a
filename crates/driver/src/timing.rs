//! How long the stages of a run take, and how much of that more threads would not shorten.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

/// The totals of each stage, in the order in which they first ran.
#[derive(Clone, Default)]
pub(crate) struct Timings(Vec<(&'static str, Times)>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Times {
    wall: Duration,
    cpu: Duration,
}

impl Times {
    pub(crate) fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (wall, cpu) = (Instant::now(), ProcessTime::now());
        (work(), Self { wall: wall.elapsed(), cpu: cpu.elapsed() })
    }

    /// By Amdahl's law, `wall = serial + (cpu - serial) / threads`. That holds only while each thread has a core.
    fn serial(self, threads: u32) -> Duration {
        ((self.wall * threads).saturating_sub(self.cpu) / (threads - 1)).min(self.cpu)
    }
}

impl Timings {
    pub(crate) fn add(&mut self, stage: &'static str, times: Times) {
        match self.0.iter_mut().find(|(known, _)| *known == stage) {
            Some((_, total)) => *total = Times { wall: total.wall + times.wall, cpu: total.cpu + times.cpu },
            None => self.0.push((stage, times)),
        }
    }

    pub(crate) fn wall(&self) -> Vec<(&'static str, Duration)> {
        self.0.iter().map(|&(stage, times)| (stage, times.wall)).collect()
    }

    /// For each stage, its serial time as a share of all stages' CPU time. One thread cannot tell.
    pub(crate) fn serial_shares(&self, threads: u32) -> Vec<(&'static str, f64)> {
        let cpu: Duration = self.0.iter().map(|(_, times)| times.cpu).sum();
        let stages = self.0.iter().filter(|_| threads > 1 && !cpu.is_zero());
        stages.map(|&(stage, times)| (stage, times.serial(threads).div_duration_f64(cpu))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_serial_share_is_what_idle_threads_show() {
        let (mut timings, seconds) = (Timings::default(), Duration::from_secs);
        timings.add("serial", Times { wall: seconds(2), cpu: seconds(2) });
        timings.add("parallel", Times { wall: seconds(1), cpu: seconds(4) });
        timings.add("serial", Times { wall: seconds(2), cpu: seconds(2) });
        assert_eq!(timings.serial_shares(4), [("serial", 0.5), ("parallel", 0.0)]);
        assert_eq!(timings.serial_shares(1), []);
    }
}
