//! One peer of a game with rollback, and the time that each phase of its frames takes.

use std::hint::black_box;
use std::time::Instant;

use crate::rules::{CYCLE, Globals, Stores, step};

const RING: usize = 8;
/// A frame with fewer units is between waves.
const LULL: usize = 300;

pub const PHASES: [&str; 4] = ["simulate", "save", "restore", "checksum"];

/// What one cycle took, in microseconds a frame.
#[derive(Clone, Copy, Default)]
pub struct Cycle {
    pub phases: [f64; 4],
    pub between_waves: f64,
    /// The fewest units, and the most.
    pub units: [usize; 2],
    pub score: u64,
}

pub struct Peer<S: Stores> {
    pub stores: S,
    globals: Globals<S::Key>,
    /// The state as each of the last frames began.
    ring: [(S::Saved, Globals<S::Key>); RING],
    frame: usize,
    /// The other player's last input, which is the guess for the frames since.
    input: u8,
    link: fastrand::Rng,
    micros: [f64; 4],
}

impl<S: Stores> Peer<S> {
    pub fn new(stores: S) -> Self {
        let ring = std::array::from_fn(|_| (stores.to_saved(), Globals::new()));
        let link = fastrand::Rng::with_seed(1);
        Self { stores, globals: Globals::new(), ring, frame: 0, input: 0, link, micros: [0.0; 4] }
    }

    fn timed(&mut self, phase: &str, work: impl FnOnce(&mut Self)) {
        let start = Instant::now();
        work(self);
        let phase = PHASES.iter().position(|&name| name == phase).unwrap();
        self.micros[phase] += start.elapsed().as_secs_f64() * 1e6;
    }

    fn simulate(&mut self, frame: usize) {
        self.timed("save", |peer| {
            let (saved, globals) = &mut peer.ring[frame % RING];
            peer.stores.save(saved);
            globals.copy_from(&peer.globals);
        });
        self.timed("simulate", |peer| {
            step(&mut peer.stores, &mut peer.globals, peer.input, frame == peer.frame);
        });
    }

    fn play_frame(&mut self) {
        let has_mispredicted = self.link.u8(..3) == 0;
        let depth = if has_mispredicted { self.link.usize(1..RING).min(self.frame) } else { 0 };
        if depth > 0 {
            self.input = self.link.u8(..16);
            self.timed("restore", |peer| {
                let (saved, globals) = &peer.ring[(peer.frame - depth) % RING];
                peer.stores.restore(saved);
                peer.globals.copy_from(globals);
            });
        }
        (self.frame - depth..=self.frame).for_each(|frame| self.simulate(frame));
        self.frame += 1;
        // The oldest state in the ring is confirmed.
        self.timed("checksum", |peer| {
            let (saved, globals) = &peer.ring[peer.frame % RING];
            black_box(peer.stores.checksum(saved, globals));
        });
    }

    pub fn play_cycle(&mut self) -> Cycle {
        let mut cycle = Cycle { units: [usize::MAX, 0], ..Cycle::default() };
        let mut quiet_frames = 0;
        for _ in 0..CYCLE {
            self.play_frame();
            let micros = std::mem::take(&mut self.micros);
            for (total, micros) in cycle.phases.iter_mut().zip(micros) {
                *total += micros / f64::from(CYCLE);
            }
            let units = self.stores.unit_count();
            cycle.units = [cycle.units[0].min(units), cycle.units[1].max(units)];
            if units < LULL {
                cycle.between_waves += micros.iter().sum::<f64>();
                quiet_frames += 1;
            }
        }
        cycle.between_waves /= f64::from(quiet_frames);
        Cycle { score: self.globals.score(), ..cycle }
    }
}
