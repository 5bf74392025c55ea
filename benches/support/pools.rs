//! `Pool` with its options on, as games use it.

use spawnpool::{Handle, MultiPool, Pool, Prefab, PrefabId, WhenFull};

use super::objects::{Birth, GAME_LIVES, Object, Plain};
use super::stores::Store;

/// The calls that an option changes nothing in, forwarded to `self.pool`.
macro_rules! as_a_bare_pool {
    () => {
        const NAME: &str = "Pool";
        type Key = Handle<O>;

        #[inline(always)]
        fn release(&mut self, key: Handle<O>) {
            Store::release(&mut self.pool, key);
        }
        fn release_all(&mut self) {
            self.pool.release_all();
        }
        fn retain(&mut self, keep: impl FnMut(&mut Plain) -> bool) {
            Store::retain(&mut self.pool, keep);
        }
        fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
            self.pool.bodies()
        }
        fn sum_ids(&mut self, keys: &[Handle<O>]) -> u64 {
            self.pool.sum_ids(keys)
        }
        fn play_frame(&mut self) {
            for object in self.pool.values_mut() {
                object.body_mut().advance();
            }
            self.pool.advance(1, |_, _| {});
        }
    };
}

/// Three prefabs that take turns, each with `on_spawn`. If `TIMED`, each also has a lifetime and a
/// recycling limit that is not reached.
pub struct ThreePrefabs<O, const TIMED: bool> {
    pool: Pool<O>,
    prefabs: [PrefabId<O>; 3],
}

impl<O: Object, const TIMED: bool> Store for ThreePrefabs<O, TIMED> {
    as_a_bare_pool!();

    fn sized(capacity: usize) -> Self {
        let [first, others @ ..] = GAME_LIVES.map(|life| {
            let prefab = Prefab::new(life.to_string(), O::spare)
                .prewarm(capacity / 2)
                .on_spawn(|object| object.body_mut().id = 0);
            match TIMED {
                true => prefab.limit(capacity / 2, WhenFull::RecycleOldest).lifetime(life.into()),
                false => prefab,
            }
        });
        let mut pool = first.build().unwrap();
        others.into_iter().for_each(|prefab| _ = pool.register(prefab).unwrap());
        let prefabs = GAME_LIVES.map(|life| pool.prefab(&life.to_string()).unwrap());
        Self { pool, prefabs }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> Handle<O> {
        let prefab = self.prefabs[birth.prefab];
        self.pool.spawn_from(prefab, |object| object.refill(birth)).unwrap()
    }
}

/// No prefab options, and a deadline for each spawn.
pub struct Deadlines<O> {
    pool: Pool<O>,
}

impl<O: Object> Store for Deadlines<O> {
    as_a_bare_pool!();

    fn sized(capacity: usize) -> Self {
        Self { pool: Store::sized(capacity) }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> Handle<O> {
        let handle = Store::spawn(&mut self.pool, birth);
        self.pool.expire_after(handle, birth.frames.into()).unwrap();
        handle
    }
}

/// [`Deadlines`] on a pool of nothing, with the objects in arrays by slot. It only plays frames.
pub struct Columns {
    pool: Pool<()>,
    positions: Vec<[f32; 3]>,
    velocities: Vec<[f32; 3]>,
}

impl Columns {
    pub fn sized(capacity: usize) -> Self {
        let column = vec![[0.0; 3]; capacity];
        let pool = Prefab::new("particle", || ()).prewarm(capacity).build().unwrap();
        Self { pool, positions: column.clone(), velocities: column }
    }

    #[inline(never)]
    pub fn play_frame(&mut self, births: impl Iterator<Item = Birth>) {
        for birth in births {
            let (handle, body) = (self.pool.spawn(|()| {}).unwrap(), Plain::fresh(birth));
            self.pool.expire_after(handle, birth.frames.into()).unwrap();
            self.positions[handle.index()] = body.position;
            self.velocities[handle.index()] = body.velocity;
        }
        move_columns(&self.pool, &mut self.positions, &self.velocities);
        self.pool.advance(1, |_, ()| {});
    }

    pub fn digest(&self) -> u64 {
        self.pool.handles().map(|handle| Plain::digest_of(self.positions[handle.index()])).sum()
    }
}

/// The pass over columns, a run of slots at a time.
#[inline]
pub fn move_columns(pool: &Pool<()>, positions: &mut [[f32; 3]], velocities: &[[f32; 3]]) {
    for (first, run) in pool.slices() {
        let positions = positions[first..][..run.len()].as_flattened_mut();
        let velocities = velocities[first..][..run.len()].as_flattened();
        positions.iter_mut().zip(velocities).for_each(|(position, speed)| *position += speed);
    }
}

/// A multi-pool of eight archetypes, of which `prefab`'s is the last.
pub fn last_of_eight<T: Send + Sync + 'static>(prefab: Prefab<T>) -> (MultiPool, PrefabId<T>) {
    let mut pools = MultiPool::new();
    macro_rules! register {
        ($($archetype:ty)*) => {$(
            pools.register(Prefab::new(stringify!($archetype), <$archetype>::default)).unwrap();
        )*};
    }
    register!(u8 u16 u32 u64 i8 i16 i32);
    let id = pools.register(prefab).unwrap();
    (pools, id)
}
