//! Timing jobs in turns, so that a noisy spell falls on all of them alike.

use std::time::{Duration, Instant};

const SAMPLE: Duration = Duration::from_millis(2);

/// A store that is set up for a workload.
pub trait Job {
    /// Does one unit of work, and returns the number of objects that it handled.
    fn run(&mut self) -> usize;

    /// A digest of the live objects, by which stores are shown to do the same work.
    fn digest(&mut self) -> Option<u64> {
        None
    }

    /// The time that runs have spent on setting up since this was last called.
    fn take_untimed(&mut self) -> Duration {
        Duration::ZERO
    }
}

impl<F: FnMut() -> usize> Job for F {
    fn run(&mut self) -> usize {
        self()
    }
}

/// One job's nanoseconds for each object, round by round.
pub struct Times(Vec<f64>);

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Times {
    pub fn nanos(&self) -> f64 {
        median(self.0.clone())
    }

    /// How many times as fast as `other` this is: the median of the rounds' ratios.
    pub fn speed_over(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(own, other)| other / own).collect())
    }
}

/// Runs a job for at least `SAMPLE`, and at least once.
fn sample(job: &mut dyn Job) -> f64 {
    job.take_untimed();
    let (start, mut objects, mut runs) = (Instant::now(), 0, 1);
    loop {
        objects += (0..runs).map(|_| job.run()).sum::<usize>();
        let elapsed = start.elapsed();
        if elapsed >= SAMPLE {
            return (elapsed - job.take_untimed()).as_secs_f64() * 1e9 / objects as f64;
        }
        runs += runs / 2 + 1;
    }
}

/// Plays from 3 to 101 rounds, as many as `budget` allows.
///
/// With `warm`, each sample follows an untimed run that wins the caches back from the job before.
pub fn interleave(jobs: &mut [Box<dyn Job>], budget: Duration, warm: bool) -> Vec<Times> {
    let mut times: Vec<_> = jobs.iter().map(|_| Times(Vec::new())).collect();
    let start = Instant::now();
    for round in (0..101).take_while(|&round| round < 3 || start.elapsed() < budget) {
        for turn in 0..jobs.len() {
            let which = (round + turn) % jobs.len();
            if warm {
                jobs[which].run();
            }
            times[which].0.push(sample(&mut *jobs[which]));
        }
    }
    times
}

/// A figure with two or three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = if value < 10.0 { 2 } else { usize::from(value < 100.0) };
    format!("{value:.decimals$}")
}
