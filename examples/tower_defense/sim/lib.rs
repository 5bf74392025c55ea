//! The game, with no input or output. The headless example and the playground both drive it.

mod building;
mod frame;
pub mod geometry;
pub mod objects;

use serde::{Deserialize, Serialize};
use spawnpool::{MultiPool, Pool, Prefab, PrefabError, PrefabId, WhenFull};

use self::geometry::{Point, point};
use self::objects::{Bullet, Enemy, Spark, Tower};

pub const FIELD: Point = point(880.0, 720.0);
pub const BASE: Point = point(FIELD.x / 2.0, FIELD.y / 2.0);
pub const BASE_RADIUS: f32 = 30.0;

/// Every pooled type, for borrowing, copying and saving.
pub type Archetypes = (Enemy, Bullet, Spark, Tower);

/// All that changes outside the pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub seed: u64,
    pub frame: u64,
    pub gold: u64,
    pub kills: u64,
    pub breaches: u64,
    pub shots: u64,
    pub hits: u64,
    pub stale_handles: u64,
}

impl State {
    pub const WAVE_FRAMES: u64 = 600;

    pub fn wave(&self) -> u64 {
        1 + self.frame / Self::WAVE_FRAMES
    }
}

#[derive(Clone, Copy)]
pub struct Breeds {
    pub runner: PrefabId<Enemy>,
    pub brute: PrefabId<Enemy>,
    /// Splits into two runners when it dies.
    pub slime: PrefabId<Enemy>,
}

pub struct Game {
    pub pools: MultiPool,
    pub breeds: Breeds,
    pub state: State,
}

/// A prefab that is built in full beforehand and never grows, so that play cannot allocate.
fn fixed<T>(prefab: Prefab<T>, size: usize, when_full: WhenFull) -> Prefab<T> {
    prefab.prewarm(size).limit(size, when_full)
}

impl Game {
    pub fn new(seed: u64) -> Result<Self, PrefabError> {
        use WhenFull::{RecycleOldest, Reject};

        let mut pools = MultiPool::new();
        let breeds = Breeds {
            runner: pools.register(fixed(Enemy::breed("runner", 6.0, 1.4), 128, Reject))?,
            brute: pools.register(fixed(Enemy::breed("brute", 12.0, 0.6), 64, Reject))?,
            slime: pools.register(fixed(Enemy::breed("slime", 9.0, 0.9), 64, Reject))?,
        };
        pools.register(fixed(
            Prefab::reusing("bullet", |_| Bullet::default()).lifetime(60),
            128,
            Reject,
        ))?;
        pools.register(fixed(
            Prefab::reusing("spark", |_| Spark::default()).lifetime(40),
            128,
            RecycleOldest,
        ))?;
        pools.register(fixed(
            Prefab::reusing("tower", |_| Tower::default()),
            Tower::MOST,
            Reject,
        ))?;
        Ok(Self { pools, breeds, state: State { seed, gold: 6 * Tower::COST, ..State::default() } })
    }

    pub fn pool<T: 'static>(&self) -> &Pool<T> {
        self.pools.pool().expect("`new` registers every archetype")
    }

    /// The random numbers of this frame. They follow from the state, so a save needs no more.
    fn rng(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(
            fastrand::Rng::with_seed(self.state.seed).u64(..) ^ self.state.frame,
        )
    }
}

fn borrow(
    pools: &mut MultiPool,
) -> (&mut Pool<Enemy>, &mut Pool<Bullet>, &mut Pool<Spark>, &mut Pool<Tower>) {
    pools.pools_mut::<Archetypes>().expect("`new` registers every archetype")
}
