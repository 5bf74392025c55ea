//! An in-memory channel that delays, reorders and repeats, but loses nothing.

use fastrand::Rng;

pub const LONGEST_DELAY: u64 = 12;

pub struct Link<M> {
    /// Each message with the tick at which it arrives.
    in_flight: Vec<(u64, M)>,
    rng: Rng,
}

impl<M: Clone> Link<M> {
    pub fn new(rng: Rng) -> Self {
        Self { in_flight: Vec::new(), rng }
    }

    pub fn send(&mut self, now: u64, message: M) {
        let copies = if self.rng.u8(..5) == 0 { 2 } else { 1 };
        for _ in 0..copies {
            self.in_flight.push((now + self.rng.u64(1..=LONGEST_DELAY), message.clone()));
        }
    }

    pub fn receive(&mut self, now: u64) -> Vec<M> {
        let (mut arrived, later): (Vec<_>, _) =
            self.in_flight.drain(..).partition(|&(at, _)| at <= now);
        self.in_flight = later;
        self.rng.shuffle(&mut arrived);
        arrived.into_iter().map(|(_, message)| message).collect()
    }
}
