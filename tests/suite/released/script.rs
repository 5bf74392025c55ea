//! Seeded scripts that digest all that a program can see of a container.
//!
//! The golden digests were taken from these, so what they do and see must not change. They use no
//! generator, hasher or `Debug` form from outside this file.

#[cfg(feature = "serde")]
pub mod second;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use spawnpool::{
    Arena, Cause, Event, Handle, MultiPool, Pool, Prefab, PrefabId, SpawnError, Stats, WhenFull,
};

const STEPS: u32 = 160;

/// One combination of a pool's options.
#[derive(Clone, Copy)]
pub struct Options {
    /// A letter for each switch that is on, and a dash for each that is off.
    switches: [u8; SWITCHES.len()],
    limit: Option<WhenFull>,
}

/// `on_spawn`, `on_release`, `on_destroy`, a lifetime, more prefabs, events, `expire_after`, prewarm.
const SWITCHES: [u8; 8] = *b"srdlpexw";

impl Options {
    pub fn all() -> impl Iterator<Item = Self> {
        [None, Some(WhenFull::Reject), Some(WhenFull::RecycleOldest)].into_iter().flat_map(
            |limit| {
                (0..1 << SWITCHES.len()).map(move |bits| {
                    let switch = |n: usize| if bits >> n & 1 == 1 { SWITCHES[n] } else { b'-' };
                    Self { switches: std::array::from_fn(switch), limit }
                })
            },
        )
    }

    pub fn label(self) -> String {
        let limit = match self.limit {
            None => "grow",
            Some(WhenFull::Reject) => "reject",
            Some(WhenFull::RecycleOldest) => "recycle",
        };
        format!("{} {limit}", self.switches.escape_ascii())
    }

    fn has(self, switch: u8) -> bool {
        self.switches.contains(&switch)
    }
}

/// Shared with the hooks, so that it holds their order among everything else.
#[derive(Clone, Default)]
struct Digest(Arc<AtomicU64>);

impl Digest {
    fn add(&self, words: &[u64]) {
        let mix = |sum: u64, word: &u64| {
            (sum.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        self.0.store(words.iter().fold(self.0.load(Relaxed), mix), Relaxed);
    }

    fn add_stats(&self, s: Stats) {
        self.add(&[s.live, s.parked, s.peak, s.retired].map(|count| count as u64));
        self.add(&[s.built, s.grown, s.destroyed, s.recycled, s.rejected]);
    }
}

fn code(cause: Cause) -> u64 {
    match cause {
        Cause::Released => 1,
        Cause::Expired => 2,
        Cause::Recycled => 3,
    }
}

/// Each `A` makes another archetype.
#[derive(Clone)]
struct Object<const A: usize>(u64);

struct Script {
    state: u32,
    digest: Digest,
    issued: Vec<u64>,
}

impl Script {
    fn new(seed: u32) -> Self {
        Self { state: seed, digest: Digest::default(), issued: Vec::new() }
    }

    fn below(&mut self, range: u64) -> u64 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        u64::from(self.state >> 12) % range
    }

    /// Mostly a few, and now and then enough to fill whole words of slots.
    fn count(&mut self) -> u64 {
        let range = if self.below(4) == 0 { 200 } else { 6 };
        self.below(range)
    }

    fn ticks(&mut self) -> u64 {
        let shift = if self.below(12) == 0 { self.below(62) } else { 0 };
        self.below(6) << shift
    }

    fn issue<T>(&mut self, handle: Handle<T>) {
        self.digest.add(&[handle.to_bits()]);
        self.issued.push(handle.to_bits());
    }

    /// A recent handle, which may be stale or of another pool.
    fn pick<T>(&mut self) -> Handle<T> {
        let back = self.below(40) as usize;
        self.issued.iter().nth_back(back).map_or(Handle::NULL, |&b| Handle::from_bits(b).unwrap())
    }

    fn prefab<const A: usize>(&self, name: &str, size: u64, options: Options) -> Prefab<Object<A>> {
        let [made, spawned, released, destroyed] = [(); 4].map(|()| self.digest.clone());
        let factory = move || {
            made.add(&[10, size]);
            Object(size)
        };
        let mut prefab = Prefab::new(name, factory).grow_by(1 + size as usize % 4);
        if options.has(b's') {
            prefab = prefab.on_spawn(move |object| spawned.add(&[11, size, object.0]));
        }
        if options.has(b'r') {
            prefab = prefab.on_release(move |o, cause| released.add(&[12, size, o.0, code(cause)]));
        }
        if options.has(b'd') {
            prefab = prefab.on_destroy(move |object| destroyed.add(&[13, size, object.0]));
        }
        if options.has(b'l') {
            prefab = prefab.lifetime(size % 13);
        }
        if options.has(b'w') {
            prefab = prefab.prewarm(size as usize);
        }
        match options.limit {
            Some(when_full) => prefab.limit(size as usize + 9, when_full),
            None => prefab,
        }
    }

    fn spawn<const A: usize>(&mut self, pool: &mut Pool<Object<A>>, id: PrefabId<Object<A>>) {
        let (value, fails) = (self.below(1000), self.below(10) == 0);
        let result = pool.try_spawn_from_with(id, |handle, object| {
            self.issue(handle);
            self.digest.add(&[std::mem::replace(&mut object.0, value)]);
            if fails { Err(()) } else { Ok(()) }
        });
        self.digest.add(&[match result {
            Ok(handle) => handle.to_bits(),
            Err(SpawnError::Full { limit, .. }) => limit as u64,
            Err(_) => 0,
        }]);
    }

    fn step<const A: usize>(&mut self, pool: &mut Pool<Object<A>>, options: Options) {
        let rows = pool.report().rows;
        let id = pool.prefab(&rows[self.below(rows.len() as u64) as usize].prefab).unwrap();
        let digest = self.digest.clone();
        match self.below(40) {
            0..8 => self.spawn(pool, id),
            8..10 => digest.add(&[pool.spawn(|o| o.0 += 1).map_or(0, Handle::to_bits)]),
            10..15 => {
                let made = pool.spawn_batch_from(id, 0..self.count(), |handle, object, n| {
                    self.issue(handle);
                    digest.add(&[std::mem::replace(&mut object.0, n)]);
                });
                digest.add(&[made.unwrap() as u64]);
            }
            15..21 => digest.add(&[pool.release(self.pick()).is_ok().into()]),
            21..23 => pool.retain(|handle, object| {
                digest.add(&[handle.to_bits(), object.0]);
                self.below(5) != 0
            }),
            23..27 => pool.advance(self.ticks(), |handle, o| digest.add(&[handle.to_bits(), o.0])),
            27..31 if options.has(b'x') => {
                for _ in 0..self.count() {
                    digest.add(&[pool.expire_after(self.pick(), self.ticks()).is_ok().into()]);
                }
            }
            31 => digest.add(&[pool.cancel_expiry(self.pick()).is_ok().into()]),
            32 => pool.visit(|pool, handle| {
                digest.add(&[handle.to_bits()]);
                match self.below(12) {
                    0 => self.spawn(pool, id),
                    1 => digest.add(&[pool.release(self.pick()).is_ok().into()]),
                    _ => {}
                }
            }),
            33 => pool.release_all(),
            34 => pool.release_all_of(id).unwrap(),
            35 => pool.trim(self.count() as usize),
            36 => digest.add(&[pool.prewarm_of(id, self.count() as usize).is_ok().into()]),
            37 => {
                for (handle, object) in &*pool {
                    let left = pool.ticks_left(handle).map_or(0, |left| left.wrapping_add(1));
                    digest.add(&[handle.to_bits(), object.0, left]);
                }
            }
            _ => pool.drain_events().for_each(|event| match event {
                Event::Spawned { handle } => digest.add(&[handle.to_bits(), 0]),
                Event::Released { handle, cause } => digest.add(&[handle.to_bits(), code(cause)]),
            }),
        }
        digest.add(&[pool.len() as u64, pool.now()]);
        digest.add_stats(pool.stats());
        digest.add_stats(pool.stats_of(id).unwrap());
    }
}

const NO_OPTIONS: Options = Options { switches: [b'-'; SWITCHES.len()], limit: None };

pub fn pool(options: Options, seed: u32) -> u64 {
    let mut script = Script::new(seed);
    let mut pool = script.prefab::<0>("goblin", 150, options).build().unwrap();
    if options.has(b'e') {
        pool.record_events(8).unwrap();
    }
    let mut copy = pool.clone();
    for step in 0..STEPS {
        match step {
            20 if options.has(b'p') => _ = pool.register(script.prefab("orc", 5, options)).unwrap(),
            40 if options.has(b'p') => {
                pool.register(script.prefab("plain", 2, NO_OPTIONS)).unwrap();
            }
            70 => copy.clone_from(&pool),
            90 => pool.clone_from(&copy),
            _ => script.step(&mut pool, options),
        }
    }
    drop((pool, copy));
    script.digest.0.load(Relaxed)
}

pub fn multi_pool(options: Options, seed: u32) -> u64 {
    type All = (Object<0>, Object<1>);
    let (mut script, mut pools) = (Script::new(!seed), MultiPool::new());
    let goblin = pools.register(script.prefab::<0>("goblin", 70, options)).unwrap();
    pools.register(script.prefab::<1>("arrow", 31, options)).unwrap();
    if options.has(b'p') {
        pools.register(script.prefab::<0>("abbot", 5, options)).unwrap();
        pools.register(script.prefab::<1>("plain", 2, NO_OPTIONS)).unwrap();
    }
    if options.has(b'e') {
        pools.pool_mut::<Object<0>>().unwrap().record_events(8).unwrap();
    }
    let (mut copy, digest) = (pools.try_clone::<All>().unwrap(), script.digest.clone());
    for step in 0..STEPS {
        match (step, script.below(40)) {
            (70, _) => copy.try_clone_from::<All>(&pools).unwrap(),
            (90, _) => pools.try_clone_from::<All>(&copy).unwrap(),
            (_, 0..14) => script.step::<0>(pools.pool_mut().unwrap(), options),
            (_, 14..28) => script.step::<1>(pools.pool_mut().unwrap(), options),
            (_, 28..33) => pools.advance(script.ticks(), |any, _| {
                let first = any.downcast::<Object<0>>().map_or(0, Handle::to_bits);
                digest.add(&[first, any.downcast::<Object<1>>().map_or(0, Handle::to_bits)]);
            }),
            (_, 33..35) => {
                digest.add(&[pools.release_any(script.pick::<Object<1>>().into()).is_ok().into()]);
            }
            (_, 35) => {
                let visitor = |pools: &mut MultiPool, handle: Handle<Object<1>>| {
                    digest.add(&[handle.to_bits()]);
                    if script.below(8) == 0 {
                        pools.release(handle).unwrap();
                        script.issue(pools.spawn(goblin, |_| {}).unwrap_or_default());
                    }
                };
                pools.visit(visitor).unwrap();
            }
            (_, 36) => pools.release_all(),
            (_, 37) => pools.trim(script.count() as usize),
            _ => pools.report().rows.iter().for_each(|row| digest.add_stats(row.stats)),
        }
    }
    drop((pools, copy));
    digest.0.load(Relaxed)
}

pub fn arena(name: &str, capacity: usize) -> u64 {
    let (mut script, mut arena) = (Script::new(capacity as u32), Arena::named(name));
    arena.reserve(capacity);
    let (mut copy, digest) = (arena.clone(), script.digest.clone());
    for _ in 0..10 * STEPS {
        match script.below(40) {
            0..10 => script.issue(arena.insert(1)),
            10..12 => script.issue(arena.try_insert_with(Err).unwrap_err()),
            12..16 => arena.extend(0..script.count()),
            16..28 => digest.add(&[arena.remove(script.pick()).map_or(0, |value| value + 1)]),
            28..32 => arena.retain(|handle, value| {
                digest.add(&[handle.to_bits(), *value]);
                script.below(4) != 0
            }),
            32 => arena.clear(),
            33 => {
                let taken = arena.drain().take(script.count() as usize);
                taken.for_each(|(handle, value)| digest.add(&[handle.to_bits(), value]));
            }
            34 => arena.shrink_to_fit(),
            35 => copy.clone_from(&arena),
            36 => arena.clone_from(&copy),
            _ => arena.iter().for_each(|(handle, &value)| digest.add(&[handle.to_bits(), value])),
        }
        digest.add(&[arena.len() as u64]);
    }
    digest.0.load(Relaxed)
}
