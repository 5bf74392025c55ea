//! One direction of a network, in memory. It loses, delays, reorders and repeats packets.

use fastrand::Rng;

const LONGEST_DELAY: u64 = 3;
const REPEATED_PERCENT: u8 = 5;

pub struct Link {
    /// Each packet with the tick at which it arrives.
    in_flight: Vec<(u64, Vec<u8>)>,
    lost_percent: u8,
    rng: Rng,
}

impl Link {
    pub fn new(lost_percent: u8, rng: Rng) -> Self {
        Self { in_flight: Vec::new(), lost_percent, rng }
    }

    pub fn send(&mut self, now: u64, packet: &[u8]) {
        if self.rng.u8(..100) < self.lost_percent {
            return;
        }
        let copies = if self.rng.u8(..100) < REPEATED_PERCENT { 2 } else { 1 };
        for _ in 0..copies {
            self.in_flight.push((now + self.rng.u64(1..=LONGEST_DELAY), packet.to_vec()));
        }
    }

    pub fn receive(&mut self, now: u64) -> Vec<Vec<u8>> {
        let (arrived, later): (Vec<_>, _) = self.in_flight.drain(..).partition(|own| own.0 <= now);
        self.in_flight = later;
        arrived.into_iter().map(|(_, packet)| packet).collect()
    }
}
