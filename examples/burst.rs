//! Spawns and releases 100,000 objects again and again, in a pool and with plain allocation.
//!
//! The times include counting each allocation. `cargo bench` has the careful ones.

use std::hint::black_box;
use std::time::{Duration, Instant};

use spawnpool::{Pool, Prefab, PrefabError, Reuse};

const PARTICLES: u32 = 100_000;

#[derive(Default)]
struct Particle {
    trail: Vec<u32>,
}

impl Particle {
    fn reusing(old: &mut Self) -> Self {
        Self { trail: old.trail.reuse(8) }
    }

    fn launch(&mut self, from: u32) {
        self.trail.extend([from; 8]);
    }
}

/// Nothing is prewarmed, so the first wave pays for the objects and the rest pay nothing.
fn new_pool() -> Result<Pool<Particle>, PrefabError> {
    Prefab::reusing("particle", Particle::reusing).grow_by(4096).build()
}

fn pooled_wave(pool: &mut Pool<Particle>) {
    pool.spawn_batch(0..PARTICLES, |_, particle, n| particle.launch(n));
    black_box(pool).release_all();
}

fn plain_wave(particles: &mut Vec<Particle>) {
    particles.extend((0..PARTICLES).map(|n| {
        let mut particle = Particle { trail: Vec::with_capacity(8) };
        particle.launch(n);
        particle
    }));
    black_box(particles).clear();
}

/// The time that `work` takes, and its calls to the allocator.
fn measure(work: impl FnOnce()) -> (Duration, u64) {
    let start = Instant::now();
    let allocations = allocation_counter::measure(work).count_total;
    (start.elapsed(), allocations)
}

fn bytes_freed_by_trim(pool: &mut Pool<Particle>) -> i64 {
    -allocation_counter::measure(|| pool.trim(0)).bytes_current
}

fn main() -> Result<(), PrefabError> {
    let (mut pool, mut plain) = (new_pool()?, Vec::new());
    println!("wave   pool time  allocations   plain time  allocations");
    for wave in 1..=6 {
        let (pool_time, pool_count) = measure(|| pooled_wave(&mut pool));
        let (plain_time, plain_count) = measure(|| plain_wave(&mut plain));
        println!(
            "{wave:4}  {pool_time:10.2?}  {pool_count:11}  {plain_time:11.2?}  {plain_count:11}"
        );
    }
    println!("\ntrim gave back {} bytes\n\n{}", bytes_freed_by_trim(&mut pool), pool.report());
    Ok(())
}

#[test]
fn only_the_first_pooled_wave_allocates_and_trim_gives_the_objects_back() {
    let (mut pool, mut plain) = (new_pool().unwrap(), Vec::new());
    assert_eq!([(); 3].map(|()| measure(|| pooled_wave(&mut pool)).1 > 0), [true, false, false]);
    assert!(measure(|| plain_wave(&mut plain)).1 >= PARTICLES.into());
    assert!(
        bytes_freed_by_trim(&mut pool)
            >= i64::from(PARTICLES) * (size_of::<Particle>() + 32) as i64
    );
}
