//! Inserting numbers into an arena that has no room yet, or that was emptied.

use std::hint::black_box;
use std::mem;
use std::time::{Duration, Instant};

use slotmap::{DenseSlotMap, SlotMap};

use super::rounds::Job;

pub const COUNT: usize = 10_000;

/// Only the inserts are timed.
struct Inserts<A> {
    arena: A,
    prepare: fn(&mut A),
    fill: fn(&mut A),
    untimed: Duration,
}

impl<A> Job for Inserts<A> {
    fn run(&mut self) -> usize {
        let start = Instant::now();
        (self.prepare)(&mut self.arena);
        self.untimed += start.elapsed();
        (self.fill)(black_box(&mut self.arena));
        COUNT
    }

    fn take_untimed(&mut self) -> Duration {
        mem::take(&mut self.untimed)
    }
}

/// `Arena` first, and then its three peers.
pub fn contenders(emptied: bool) -> Vec<(&'static str, Box<dyn Job>)> {
    macro_rules! contender {
        ($name:literal, $new:expr) => {{
            let inserts = Inserts {
                arena: $new,
                prepare: if emptied { |arena| arena.clear() } else { |arena| *arena = $new },
                fill: |arena| (0..COUNT).for_each(|number| _ = arena.insert(number)),
                untimed: Duration::ZERO,
            };
            ($name, Box::new(inserts) as Box<dyn Job>)
        }};
    }
    vec![
        contender!("Arena", spawnpool::Arena::new()),
        contender!("SlotMap", SlotMap::new()),
        contender!("DenseSlotMap", DenseSlotMap::new()),
        contender!("thunderdome", thunderdome::Arena::new()),
    ]
}
