//! Enemies fire and split in a parallel pass. The game is the same on any number of threads.

use std::alloc::System;
use std::error::Error;
use std::time::Instant;

use clap::Parser;
use rayon::prelude::*;
use serde::Serialize;
use spawnpool::{Handle, Pool, Prefab, Queue, Reuse, WhenFull};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

/// It counts what every thread allocates.
#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Handles depend on the number of jobs, so it must not follow the number of threads.
const JOBS: usize = 8;
const MOST_ENEMIES: usize = 20_000;
const MOST_BULLETS: usize = 30_000;
const SHARE: usize = 128;
const PATH_LENGTH: usize = 16;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Plays a seeded game in which jobs spawn and release, and prints a digest of how it ends.
#[derive(Parser)]
struct Options {
    /// The threads that share the eight jobs
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,
    /// The frames to play
    #[arg(long, default_value_t = 600)]
    frames: u32,
}

#[derive(Default, Serialize)]
struct Enemy {
    seed: u64,
    position: i32,
    path: Vec<i32>,
    twin: Handle<Enemy>,
    last_shot: Handle<Bullet>,
}

/// All that a queue holds of an enemy. The enemy itself is reused, with its path's buffer.
struct Birth {
    seed: u64,
    position: i32,
    twin: Handle<Enemy>,
}

#[derive(Default, Serialize)]
struct Bullet {
    position: i32,
    shooter: Handle<Enemy>,
}

type Births = Queue<Enemy, Birth>;
type Shots = Queue<Bullet, Bullet>;

impl Enemy {
    fn reusing(old: &mut Self) -> Self {
        Self { path: old.path.reuse(PATH_LENGTH), ..Self::default() }
    }

    fn hatch(&mut self, birth: Birth) {
        Birth { seed: self.seed, position: self.position, twin: self.twin } = birth;
    }

    /// A job whose share is used up gets an error, and here goes without until the next frame.
    fn think(&mut self, me: Handle<Enemy>, births: &mut Births, shots: &mut Shots) {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        self.path.clear();
        self.path.extend((0..PATH_LENGTH).map(|_| self.position.wrapping_add(rng.i32(-9..=9))));
        self.position = self.path[0];
        let (seed, position) = (rng.u64(..), self.position);
        match rng.u32(..100) {
            0 => _ = births.release(me),
            1..=2 => {
                self.twin = births.spawn(Birth { seed, position, twin: me }).unwrap_or_default()
            }
            3..=6 => {
                self.last_shot = shots.spawn(Bullet { position, shooter: me }).unwrap_or_default()
            }
            _ => {}
        }
        self.seed = rng.u64(..);
    }
}

struct Game {
    enemies: Pool<Enemy>,
    bullets: Pool<Bullet>,
    births: [Births; JOBS],
    shots: [Shots; JOBS],
}

impl Game {
    fn new() -> Result<Self> {
        let enemy = Prefab::reusing("enemy", Enemy::reusing).prewarm(MOST_ENEMIES);
        let mut enemies = enemy.limit(MOST_ENEMIES, WhenFull::Reject).build()?;
        enemies.spawn_batch(0..MOST_ENEMIES as u64 / 2, |_, enemy, seed| enemy.seed = seed);
        let bullet =
            Prefab::reusing("bullet", |_| Bullet::default()).prewarm(MOST_BULLETS).lifetime(40);
        let bullets = bullet.limit(MOST_BULLETS, WhenFull::RecycleOldest).build()?;

        let (enemy, bullet) = (enemies.prefab("enemy")?, bullets.prefab("bullet")?);
        let births = [(); JOBS].map(|()| Queue::new(enemy, SHARE, SHARE));
        let shots = [(); JOBS].map(|()| Queue::new(bullet, SHARE, 0));
        Ok(Self { enemies, bullets, births, shots })
    }

    fn play_frame(&mut self) -> Result<()> {
        let Self { enemies, bullets, births, shots } = self;
        enemies.open_queues(births)?;
        bullets.open_queues(shots)?;

        let mut parts = enemies.split_mut(JOBS);
        let chunks = [(); JOBS].map(move |()| parts.next());
        (chunks, &mut *births, &mut *shots).into_par_iter().for_each(|(chunk, births, shots)| {
            for (handle, enemy) in chunk.into_iter().flatten() {
                enemy.think(handle, births, shots);
            }
        });

        enemies.apply_queues(births, |_, enemy, birth| enemy.hatch(birth))?;
        bullets.apply_queues(shots, |_, bullet, shot| *bullet = shot)?;
        bullets.advance(1, |_, _| {});
        Ok(())
    }

    /// Returns the number of calls that the allocator saw.
    fn play(&mut self, threads: u16, frames: u32) -> Result<usize> {
        let workers = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build()?;
        // A worker allocates when it first looks for work, and the first frame builds the shares.
        workers.broadcast(|_| rayon::yield_now());
        workers.install(|| {
            self.play_frame()?;
            let play = Region::new(ALLOCATOR);
            (0..frames).try_for_each(|_| self.play_frame())?;
            let counts = play.change();
            Ok(counts.allocations + counts.reallocations)
        })
    }

    fn digest(&self) -> u32 {
        let state = (&self.enemies, &self.bullets);
        crc32fast::hash(&postcard::to_stdvec(&state).expect("plain data serializes"))
    }
}

fn main() -> Result<()> {
    let Options { threads, frames } = Options::parse();
    let (mut game, start) = (Game::new()?, Instant::now());
    let allocations = game.play(threads, frames)?;
    println!("{} enemies and {} bullets", game.enemies.len(), game.bullets.len());
    println!("{frames} frames in {:.2?}", start.elapsed());
    println!("digest: {:08x}\nallocations in play: {allocations}", game.digest());
    Ok(())
}

#[test]
fn any_number_of_threads_play_the_same_game_and_allocate_nothing() {
    let digests = [1, 2, 8].map(|threads| {
        let mut game = Game::new().unwrap();
        assert_eq!(game.play(threads, 10).unwrap(), 0);
        let Game { enemies, bullets, .. } = &game;
        let armed = Vec::from_iter(enemies.iter().filter(|(_, one)| one.last_shot != Handle::NULL));
        assert!(armed.len() > 1_000 && enemies.len() > MOST_ENEMIES / 2);
        assert!(armed.iter().all(|&(handle, enemy)| bullets[enemy.last_shot].shooter == handle));
        game.digest()
    });
    assert_eq!(digests, [digests[0]; 3]);
}
