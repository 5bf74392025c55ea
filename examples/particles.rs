//! A million particles in plain arrays. A pool of nothing gives them handles, a limit and lifetimes.

use std::time::Instant;

use spawnpool::{Pool, Prefab, PrefabError, WhenFull};

const LIFETIME: u64 = 100;
const FRAMES: u64 = 300;
const SECONDS_A_FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = -9.8;

/// One axis of every particle, by slot.
struct Axis {
    positions: Vec<f32>,
    speeds: Vec<f32>,
}

impl Axis {
    fn new(slots: usize) -> Self {
        Self { positions: vec![0.0; slots], speeds: vec![0.0; slots] }
    }

    fn launch(&mut self, slot: usize, speed: f32) {
        (self.positions[slot], self.speeds[slot]) = (0.0, speed);
    }
}

/// Slices with no holes, so the compiler makes this vector instructions. It is kept out of line so
/// that a disassembly can show them.
#[inline(never)]
fn integrate(positions: &mut [f32], speeds: &mut [f32], acceleration: f32) {
    for (position, speed) in positions.iter_mut().zip(speeds) {
        *speed += acceleration * SECONDS_A_FRAME;
        *position += *speed * SECONDS_A_FRAME;
    }
}

struct Fountain {
    particles: Pool<()>,
    x: Axis,
    y: Axis,
    rng: fastrand::Rng,
}

impl Fountain {
    fn new(size: usize) -> Result<Self, PrefabError> {
        let particles = Prefab::new("particle", || ())
            .prewarm(size)
            .limit(size, WhenFull::RecycleOldest)
            .lifetime(LIFETIME)
            .build()?;
        let [x, y] = [(); 2].map(|()| Axis::new(particles.slot_count()));
        Ok(Self { particles, x, y, rng: fastrand::Rng::with_seed(1) })
    }

    fn play_frame(&mut self) {
        let Self { particles, x, y, rng } = self;
        particles.advance(1, |_, ()| {});
        particles.spawn_batch(0..particles.slot_count() / LIFETIME as usize, |handle, (), _| {
            x.launch(handle.index(), rng.f32() * 4.0 - 2.0);
            y.launch(handle.index(), rng.f32() * 2.0 + 8.0);
        });
        for (first, run) in particles.slices() {
            let slots = first..first + run.len();
            for (Axis { positions, speeds }, acceleration) in [(&mut *x, 0.0), (&mut *y, GRAVITY)] {
                integrate(&mut positions[slots.clone()], &mut speeds[slots.clone()], acceleration);
            }
        }
    }

    /// Plays, and returns the number of calls that the allocator saw.
    fn play(&mut self) -> u64 {
        allocation_counter::measure(|| (0..FRAMES).for_each(|_| self.play_frame())).count_total
    }

    fn highest(&self) -> f32 {
        self.particles.handles().map(|handle| self.y.positions[handle.index()]).fold(0.0, f32::max)
    }
}

fn main() -> Result<(), PrefabError> {
    let mut fountain = Fountain::new(1_000_000)?;
    let start = Instant::now();
    let allocations = fountain.play();
    let frame = start.elapsed() / FRAMES as u32;
    println!("{} particles, up to {:.2} m high", fountain.particles.len(), fountain.highest());
    println!("{frame:.2?} a frame\nallocations in play: {allocations}");
    Ok(())
}

#[test]
fn each_particle_moves_once_a_frame_and_nothing_allocates() {
    let mut fountain = Fountain::new(5_000).unwrap();
    assert_eq!((fountain.play(), fountain.particles.len()), (0, 5_000));
    let Fountain { particles, x, .. } = &fountain;
    for handle in particles.handles() {
        let frames = 1 + LIFETIME - particles.ticks_left(handle).unwrap();
        let expected = x.speeds[handle.index()] * SECONDS_A_FRAME * frames as f32;
        assert!((x.positions[handle.index()] - expected).abs() < 1e-4);
    }
}
