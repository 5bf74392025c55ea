//! The cases that are hardest for the timers.

use std::hint::black_box;
use std::time::Instant;

use spawnpool::Pool;
use support::objects::Plain;
use support::rounds::{Job, figure, median};
use support::table::Results;

use crate::{job, prefab, table};

const MILLION: usize = 1_000_000;
const FRAME_NANOS: u64 = 16_666_667;

/// A pool whose objects each live a random part of `longest` ticks, and are then replaced.
struct Timed {
    pool: Pool<Plain>,
    longest: u64,
    rng: fastrand::Rng,
}

impl Timed {
    fn new(size: usize, longest: u64) -> Self {
        let pool = prefab(size).build().unwrap();
        let mut timed = Self { pool, longest, rng: fastrand::Rng::with_seed(1) };
        timed.frame(0);
        timed
    }

    fn frame(&mut self, ticks: u64) -> usize {
        self.pool.advance(ticks, |_, _| {});
        while self.pool.len() < self.pool.slot_count() {
            let handle = self.pool.spawn(|_| {}).unwrap();
            self.pool.expire_after(handle, self.rng.u64(1..=self.longest)).unwrap();
        }
        1
    }
}

fn frames(size: usize, longest: u64, step: fn(&mut fastrand::Rng) -> u64) -> Box<dyn Job> {
    let (mut timed, mut rng) = (Timed::new(size, longest), fastrand::Rng::with_seed(2));
    job(move || black_box(&mut timed).frame(step(&mut rng)))
}

pub fn timers(results: &mut Results) {
    let rows = [
        ("10,000 timers, in frames", frames(10_000, 200, |_| 1)),
        ("in milliseconds", frames(10_000, 200 * 16, |rng| rng.u64(15..18))),
        (
            "in nanoseconds",
            frames(10_000, 200 * FRAME_NANOS, |rng| rng.u64(16_000_000..17_500_000)),
        ),
        ("in steps of 1 ns to 1 s", frames(10_000, 400 * FRAME_NANOS, |rng| 1 << rng.u32(..31))),
        ("1,000,000 that are far off", frames(MILLION, u64::MAX / 2, |_| 1)),
        ("the same, in nanoseconds", frames(MILLION, u64::MAX / 2, |_| FRAME_NANOS)),
    ];
    table(results, "Timers", "a frame", rows);

    // Long enough for the base of the keys to run out.
    for (name, longest, step, count) in [
        ("in frames", 30_000, 1, 70_000),
        ("in nanoseconds", 30_000 * FRAME_NANOS, FRAME_NANOS, 3_000),
    ] {
        // Each frame's best of three leaves out interrupts.
        let mut best = vec![f64::INFINITY; count];
        for _ in 0..3 {
            let mut timed = Timed::new(MILLION, longest);
            for best in &mut best {
                let start = Instant::now();
                timed.frame(step);
                *best = best.min(start.elapsed().as_secs_f64() * 1e9);
            }
        }
        let worst = best.iter().copied().fold(0.0, f64::max);
        let row = format!("A frame of 1,000,000 timers, {name}");
        let middle = median(best);
        results.record_nanos(&row, [("median", middle), ("worst", worst)]);
        println!("\n{row}: median {} µs, worst {}", figure(middle / 1e3), figure(worst / 1e3));
    }
}
