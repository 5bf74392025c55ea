//! Scripts over the calls that commit 6aaef95 added. As with the first, they must not change.
//!
//! They stay clear of the results that `docs/upgrading.md` lists as corrected: no rewind crosses a
//! registration, no share is overdrawn, no size changes while a queue is open, and a mirror always
//! has an object to trade and fills gaps only for its first prefab.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use spawnpool::{
    Arena, Handle, MultiPool, Policy, Pool, PrefabId, Queue, SideTable, SpawnAtError, WhenFull,
};

use super::{Digest, NO_OPTIONS, Object, Options, STEPS, Script};

impl<const A: usize> Default for Object<A> {
    fn default() -> Self {
        Self(999_999)
    }
}

impl<const A: usize> Serialize for Object<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, const A: usize> Deserialize<'de> for Object<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self)
    }
}

impl Digest {
    fn add_saved(&self, value: &impl Serialize) -> Vec<u8> {
        let bytes = postcard::to_stdvec(value).unwrap();
        bytes.iter().for_each(|&byte| self.add(&[byte.into()]));
        bytes
    }
}

fn refusal<T>(error: &SpawnAtError<Handle<T>>) -> u64 {
    match *error {
        SpawnAtError::Stale => 1,
        SpawnAtError::Foreign => 2,
        SpawnAtError::Occupied { holder } => holder.to_bits(),
        SpawnAtError::TooFar { gap, .. } => 100 + gap as u64,
        SpawnAtError::Full { limit, .. } => 1000 + limit as u64,
        _ => 3,
    }
}

impl Script {
    fn policy(&mut self) -> Policy {
        let mut policy = Policy::default();
        policy.prewarm = self.count() as usize;
        policy.grow_by = self.below(5) as usize;
        policy.limit = (self.below(3) > 0).then(|| self.count() as usize + policy.prewarm);
        policy.when_full = [WhenFull::Reject, WhenFull::RecycleOldest][self.below(2) as usize];
        policy.lifetime = (self.below(3) == 0).then(|| self.ticks());
        policy
    }

    /// A handle near the end of `slots` slots, and near the generation of a recent one.
    fn remote<T>(&mut self, slots: usize) -> Handle<T> {
        let generation = self.pick::<T>().generation().wrapping_add(2 * self.below(9) as u32);
        Handle::from_bits(u64::from(generation) << 32 | self.below(slots as u64 + 12)).unwrap()
    }

    fn mirror<const A: usize>(&mut self, pool: &mut Pool<Object<A>>, id: PrefabId<Object<A>>) {
        let handle = self.remote(pool.slot_count());
        let is_first = pool.prefabs().next().unwrap().0 == id;
        let is_unchanged = match handle.index().checked_sub(pool.slot_count()) {
            Some(gap) => gap == 0 || is_first,
            None => pool.stats_of(id).unwrap().parked > 0,
        };
        if is_unchanged {
            pool.set_max_gap(8);
            match pool.spawn_at(handle, id, |object| self.digest.add(&[object.0])) {
                Ok(()) => self.issue(handle),
                Err(error) => self.digest.add(&[refusal(&error)]),
            }
        }
    }

    fn jobs<const A: usize>(&mut self, pool: &mut Pool<Object<A>>, id: PrefabId<Object<A>>) {
        let shares = [self.below(5), self.count()];
        let mut queues = Vec::from(shares.map(|share| Queue::new(id, share as usize, 3)));
        pool.open_queues(&mut queues).unwrap();
        for (queue, share) in queues.iter_mut().zip(shares) {
            for message in 0..self.below(share + 1) {
                self.issue(queue.spawn(message).unwrap());
                if self.below(4) == 0 {
                    let released = queue.release(self.pick());
                    self.digest.add(&[released.is_ok().into()]);
                }
            }
        }
        match self.below(8) {
            0 => self.spawn(pool, id),
            1 => pool.advance(self.ticks(), |_, _| {}),
            2 => _ = self.digest.add_saved(&pool.checkpoint()),
            3 => drop(queues.remove(0)),
            4 => return,
            _ => {}
        }
        let rejected = pool.apply_queues(&mut queues, |handle, object, message| {
            self.digest.add(&[handle.to_bits(), std::mem::replace(&mut object.0, message)]);
        });
        self.digest.add(&[rejected.unwrap() as u64]);
    }

    fn second_step<const A: usize>(&mut self, pool: &mut Pool<Object<A>>, options: Options) {
        let which = self.below(pool.prefabs().len() as u64) as usize;
        let id = pool.prefabs().nth(which).unwrap().0;
        let digest = self.digest.clone();
        match self.below(44) {
            0..2 => digest.add(&[pool.set_policy(id, self.policy()).is_ok().into()]),
            2..6 => pool.shrink(),
            6 => pool.refill().unwrap(),
            7..9 => pool.unload(id).unwrap(),
            9..11 => {
                let rank = |_, object: &Object<A>| (object.0 % 5 > 0).then_some(object.0 % 3);
                let evicting = pool.spawn_evicting(id, rank, |object| digest.add(&[object.0]));
                self.issue(evicting.unwrap_or_default());
            }
            11..13 => pool.advance_with(self.ticks(), |pool, handle| {
                digest.add(&[handle.to_bits()]);
                match self.below(8) {
                    0 => self.spawn(pool, id),
                    1 => digest.add(&[pool.release(self.pick()).is_ok().into()]),
                    2 => digest.add(&[pool.expire_after(self.pick(), 0).is_ok().into()]),
                    _ => {}
                }
            }),
            13..17 => self.mirror(pool, id),
            17..20 => self.jobs(pool, id),
            20 => {
                let by_age = pool.oldest_first(id).into_iter().flatten();
                by_age.for_each(|(handle, _)| digest.add(&[handle.to_bits()]));
                pool.slices()
                    .for_each(|(first, run)| digest.add(&[first as u64, run.len() as u64]));
                pool.handles().rev().for_each(|handle| digest.add(&[handle.to_bits()]));
            }
            21 => _ = digest.add_saved(pool),
            _ => self.step(pool, options),
        }
        digest.add(&[pool.slot_count() as u64]);
        digest.add_stats(pool.stats());
    }
}

pub fn pool(options: Options, seed: u32) -> u64 {
    let mut script = Script::new(seed ^ 0x5555);
    let mut pool = script.prefab::<0>("goblin", 90, options).build().unwrap();
    if options.has(b'p') {
        pool.register(script.prefab("orc", 5, options).keep_age_order()).unwrap();
        pool.register(script.prefab("plain", 2, NO_OPTIONS)).unwrap();
    }
    if options.has(b'e') {
        pool.record_events(8).unwrap();
    }
    let (mut checkpoint, digest) = (pool.checkpoint(), script.digest.clone());
    for _ in 0..STEPS {
        match script.below(40) {
            0..2 => pool.checkpoint_into(&mut checkpoint),
            2..4 => digest.add(&[pool.rewind(&checkpoint).is_ok().into()]),
            4 => {
                let saved = postcard::from_bytes(&digest.add_saved(&checkpoint)).unwrap();
                digest.add(&[pool.load(saved).is_ok().into()]);
            }
            _ => script.second_step(&mut pool, options),
        }
    }
    digest.add_saved(&pool);
    drop(pool);
    digest.0.load(Relaxed)
}

pub fn multi_pool(options: Options, seed: u32) -> u64 {
    type All = (Object<1>, Object<0>);
    let (mut script, mut pools) = (Script::new(!seed ^ 0x5555), MultiPool::new());
    pools.register(script.prefab::<0>("goblin", 70, options)).unwrap();
    pools.register(script.prefab::<1>("arrow", 31, options)).unwrap();
    if options.has(b'p') {
        pools.register(script.prefab::<0>("abbot", 5, options)).unwrap();
    }
    let (mut checkpoint, digest) = (pools.checkpoint::<All>().unwrap(), script.digest.clone());
    for _ in 0..STEPS {
        let name = ["goblin", "arrow", "abbot"][script.below(3) as usize];
        match script.below(40) {
            0..12 => script.second_step::<0>(pools.pool_mut().unwrap(), options),
            12..24 => script.second_step::<1>(pools.pool_mut().unwrap(), options),
            24..26 => pools.checkpoint_into(&mut checkpoint).unwrap(),
            26..28 => digest.add(&[pools.rewind(&checkpoint).is_ok().into()]),
            28 => {
                let saved = postcard::from_bytes(&digest.add_saved(&checkpoint)).unwrap();
                digest.add(&[pools.load::<All>(saved).is_ok().into()]);
            }
            29 => {
                let bytes = digest.add_saved(&pools.snapshot::<All>().unwrap());
                pools.restore::<All, _>(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
            }
            30 => pools.shrink(),
            31 => pools.refill().unwrap(),
            32 => digest.add(&[pools.set_policy(name, script.policy()).is_ok().into()]),
            33..36 => pools.advance_with(script.ticks(), |pools, any| {
                digest.add(&[any.to_bits()]);
                if script.below(4) == 0 {
                    digest.add(&[pools.spawn_named(name, |_| {}).map_or(0, |new| new.to_bits())]);
                }
            }),
            _ => {
                let bits = pools.spawn_named(name, |_| {}).map_or(0, |new| new.to_bits());
                digest.add(&[bits, pools.resolve(bits).is_some().into()]);
            }
        }
    }
    digest.add_saved(&pools.checkpoint::<All>().unwrap());
    drop(pools);
    digest.0.load(Relaxed)
}

pub fn arena_and_side_table(seed: u32) -> u64 {
    let (mut script, mut arena) = (Script::new(seed), Arena::named("node"));
    let (mut table, digest) = (SideTable::new(), script.digest.clone());
    arena.set_max_gap(8);
    for value in 0..10 * u64::from(STEPS) {
        match script.below(40) {
            0..6 => script.issue(arena.insert(value)),
            6..8 => arena.extend(0..script.count()),
            8..14 => digest.add(&[arena.remove(script.pick()).map_or(0, |old| old + 1)]),
            14..19 => {
                let handle = script.remote(arena.slot_count());
                match arena.insert_at(handle, value) {
                    Ok(()) => script.issue(handle),
                    Err(error) => digest.add(&[refusal(&error.reason), error.value]),
                }
            }
            19..22 => {
                let taken = arena.extract_if(|_, old| *old % 3 > 0).take(script.count() as usize);
                taken.for_each(|(handle, old)| digest.add(&[handle.to_bits(), old]));
            }
            22..24 => arena.shrink(),
            24 => arena.clear(),
            25 => arena = postcard::from_bytes(&digest.add_saved(&arena)).unwrap(),
            26..32 => digest.add(&[match table.insert(script.pick(), value) {
                Ok(old) => old.map_or(0, |old| old + 2),
                Err(_) => 1,
            }]),
            32..34 => {
                digest.add(&[table.get_or_insert_with(script.pick(), || 7).map_or(0, |v| *v)])
            }
            34..36 => digest.add(&[table.remove(script.pick()).map_or(0, |old| old + 1)]),
            36 => table.retain(|handle, _| arena.contains(handle)),
            37 => table = postcard::from_bytes(&digest.add_saved(&table)).unwrap(),
            _ => table.iter().for_each(|(handle, &own)| digest.add(&[handle.to_bits(), own])),
        }
        digest.add(&[arena.len(), arena.slot_count(), table.len()].map(|count| count as u64));
    }
    digest.0.load(Relaxed)
}
