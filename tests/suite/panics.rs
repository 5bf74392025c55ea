//! A panic at the first, second, ... nth time that a call runs the caller's code.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::{Deserialize, Deserializer, Serialize};
use spawnpool::{Arena, Handle, MultiPool, Policy, Pool, Prefab, Queue, SideTable, WhenFull};

thread_local! {
    /// The times that the caller's code may yet run before it panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    static ALIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
}

fn trip() {
    let fuse = FUSE.get();
    FUSE.set(fuse.and_then(|left| left.checked_sub(1)));
    if fuse == Some(0) {
        resume_unwind(Box::new("the fuse"));
    }
}

/// Trips the fuse when it is made, cloned, loaded or dropped.
#[derive(Debug, Serialize)]
#[serde(transparent)]
struct Bomb(u64);

impl Bomb {
    fn new() -> Self {
        trip();
        ALIVE.with_borrow_mut(|alive| {
            let id = alive.last().map_or(0, |last| last + 1);
            alive.insert(id);
            Self(id)
        })
    }
}

impl Default for Bomb {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Bomb {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<'de> Deserialize<'de> for Bomb {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(|_| Self::new())
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(ALIVE.with_borrow_mut(|alive| alive.remove(&self.0)), "dropped twice");
        trip();
    }
}

type Call<S> = (&'static str, fn(&mut S));

/// Runs `call` on a fresh subject with ever longer fuses, until one lasts, and checks each outcome.
fn at_every_point<S>(
    name: &str,
    set_up: impl Fn() -> S,
    call: impl Fn(&mut S),
    check: impl Fn(&mut S),
) {
    for fuse in 0.. {
        let mut subject = set_up();
        FUSE.set(Some(fuse));
        let outcome = catch_unwind(AssertUnwindSafe(|| call(&mut subject)));
        let lasted = FUSE.take().is_some();
        assert_eq!(outcome.is_ok(), lasted, "{name}, fuse {fuse}");
        assert!(fuse > 0 || !lasted, "{name} ran none of the caller's code");

        let checked = catch_unwind(AssertUnwindSafe(|| check(&mut subject)));
        drop(subject);
        assert!(checked.is_ok() && ALIVE.with_borrow(BTreeSet::is_empty), "{name}, fuse {fuse}");
        if lasted {
            return;
        }
    }
}

fn hooked(name: &str) -> Prefab<Bomb> {
    Prefab::new(name, Bomb::new)
        .on_spawn(|_| trip())
        .on_release(|_, _| trip())
        .on_destroy(|_| trip())
}

/// Six objects, of which slots 0, 2 and 3 are live.
fn pool(bare: bool) -> Pool<Bomb> {
    let first = if bare {
        Prefab::new("a", Bomb::new)
    } else {
        hooked("a").limit(8, WhenFull::RecycleOldest).lifetime(5)
    };
    let mut pool = first.prewarm(if bare { 6 } else { 5 }).grow_by(3).build().unwrap();
    if !bare {
        pool.register(hooked("b").prewarm(1)).unwrap();
        pool.record_events(0).unwrap();
    }
    pool.spawn_batch(0..4, |_, _, _| {});
    pool.retain(|handle, _| handle.index() != 1);
    pool
}

fn items(count: usize) -> impl Iterator<Item = ()> {
    (0..count).map(|_| trip())
}

fn reload(pool: &mut Pool<Bomb>) {
    let json = serde_json::to_string(&pool.snapshot()).unwrap();
    pool.restore(&mut serde_json::Deserializer::from_str(&json)).unwrap();
}

/// Checks the pool's counts, then uses all of its `least` or more objects.
fn check_pool(pool: &mut Pool<Bomb>, least: usize) {
    pool.check_invariants();
    let stats = pool.stats();
    assert_eq!((pool.len(), pool.iter().count(), stats.retired), (stats.live, stats.live, 0));
    assert_eq!((stats.live + stats.parked) as u64, stats.built - stats.destroyed);
    assert!(stats.live + stats.parked >= least, "capacity was lost");
    // A load audits the lists and the timers against the generations.
    reload(&mut pool.clone());

    tune(pool, |policy| policy.limit = policy.limit.and(Some(99)));
    pool.advance(9, |_, _| {});
    pool.release_all();
    for row in pool.report().rows {
        pool.spawn_batch_from(pool.prefab(&row.prefab).unwrap(), 0..row.stats.parked, |_, _, _| {})
            .unwrap();
    }
    let mut objects = BTreeSet::new();
    pool.visit(|pool, handle| _ = objects.insert(pool[handle].0));
    assert_eq!((objects.len(), pool.stats().built), (stats.live + stats.parked, stats.built));
}

fn tune(pool: &mut Pool<Bomb>, change: impl FnOnce(&mut Policy)) {
    let id = pool.prefab("a").unwrap();
    let mut policy = pool.policy_of(id).unwrap();
    change(&mut policy);
    pool.set_policy(id, policy).unwrap();
}

/// The calls that may leave a pool with fewer objects.
const RESIZING: [Call<Pool<Bomb>>; 9] = [
    ("restart", |pool| {
        pool.restart("again");
        pool.spawn(|_| trip()).unwrap();
    }),
    ("spawn_at over another prefab's object", |pool| {
        let id = pool.get_or_register("c", |name| (trip(), hooked(name)).1).unwrap();
        let first = pool.handles().next().unwrap().to_bits();
        pool.spawn_at(Handle::from_bits(first + 4).unwrap(), id, |_| trip()).unwrap();
    }),
    ("register again after a rewind", |pool| {
        pool.unload(pool.prefab("a").unwrap()).unwrap();
        let before = pool.checkpoint();
        pool.register(hooked("c").prewarm(5)).unwrap();
        pool.rewind(&before).unwrap();
        pool.register(hooked("c").prewarm(1)).unwrap();
    }),
    ("spawn_at", |pool| {
        let (id, first) = (pool.prefab("a").unwrap(), pool.handles().next().unwrap().to_bits());
        for slot in [5, 9] {
            pool.spawn_at(Handle::from_bits(first + slot).unwrap(), id, |_| trip()).unwrap();
        }
    }),
    ("checkpoint and rewind", |pool| {
        let mut checkpoint = pool.checkpoint();
        pool.spawn_batch(items(4), |_, _, ()| {});
        pool.rewind(&checkpoint).unwrap();
        pool.spawn_batch(items(4), |_, _, ()| {});
        pool.checkpoint_into(&mut checkpoint);
        pool.release_all();
        pool.spawn(|_| {}).unwrap();
        pool.unload(pool.prefab("a").unwrap()).unwrap();
        pool.shrink();
        pool.rewind(&checkpoint).unwrap();
    }),
    ("load", |pool| pool.load(pool.checkpoint()).unwrap()),
    ("shrink", |pool| {
        tune(pool, |policy| policy.prewarm = 2);
        pool.shrink();
        pool.release_all();
        pool.spawn_batch(items(3), |_, _, ()| trip());
        pool.shrink();
    }),
    ("unload and refill", |pool| {
        pool.unload(pool.prefab("a").unwrap()).unwrap();
        reload(pool);
        pool.refill().unwrap();
    }),
    ("set_policy and spawn_evicting", |pool| {
        tune(pool, |policy| {
            (policy.prewarm, policy.limit, policy.when_full) = (0, Some(2), WhenFull::RecycleOldest)
        });
        let rank = |handle, _: &_| (trip(), Some(handle)).1;
        pool.spawn_evicting(pool.prefab("a").unwrap(), rank, |_| trip()).unwrap();
        tune(pool, |policy| policy.limit = Some(8));
    }),
];

#[test]
fn a_pool_survives_a_panic_at_every_point() {
    let calls: [Call<Pool<Bomb>>; 12] = [
        ("spawn", |pool| (0..8).for_each(|_| _ = pool.spawn(|_| trip()))),
        ("failing init", |pool| {
            _ = pool.try_spawn_with(|_, _| {
                trip();
                Err(())
            })
        }),
        ("spawn_batch", |pool| _ = pool.spawn_batch(items(8), |_, _, ()| trip())),
        ("prewarm", |pool| pool.prewarm(3).unwrap()),
        ("register", |pool| _ = pool.register(hooked("c").prewarm(3).lifetime(1))),
        ("retain", |pool| pool.retain(|handle, _| (trip(), handle.index() == 2).1)),
        ("advance", |pool| {
            pool.expire_after(pool.handles().next().unwrap(), 1).unwrap();
            pool.advance(5, |_, _| trip());
        }),
        ("advance_with", |pool| {
            pool.expire_after(pool.handles().next().unwrap(), 1).unwrap();
            pool.advance_with(5, |pool, _| _ = pool.spawn(|_| trip()));
        }),
        ("visit", |pool| {
            pool.visit(|pool, handle| {
                pool.spawn(|_| trip()).unwrap();
                pool.visit(|_, _| trip());
                pool.release(handle).unwrap();
            });
        }),
        ("iter_mut", |pool| pool.iter_mut().for_each(|_| trip())),
        ("clone", |pool| drop(pool.clone())),
        ("restore", |pool| reload(pool)),
    ];
    for bare in [true, false] {
        for (name, call) in calls {
            at_every_point(name, || pool(bare), call, |pool| check_pool(pool, 6));
        }
        at_every_point("trim", || pool(bare), |pool| pool.trim(0), |pool| check_pool(pool, 4));
        for (name, call) in RESIZING {
            at_every_point(name, || pool(bare), call, |pool| check_pool(pool, 1));
        }
        at_every_point("drop", || Some(pool(bare)), |pool| *pool = None, |_| {});
    }
}

#[test]
fn a_batch_that_takes_whole_words_survives_a_panic_at_every_point() {
    let set_up =
        || hooked("a").prewarm(70).limit(70, WhenFull::RecycleOldest).lifetime(5).build().unwrap();
    let (seen, finished) = (RefCell::new(Vec::new()), Cell::new(0));
    let batch = |pool: &mut Pool<Bomb>| {
        pool.spawn_batch(items(66), |handle, _, ()| {
            seen.borrow_mut().push(handle);
            trip();
            finished.set(finished.get() + 1);
        });
    };
    at_every_point("spawn_batch", set_up, batch, |pool| {
        let (seen, finished) = (seen.take(), finished.take());
        assert!(pool.handles().eq(seen[..finished].iter().copied()));
        assert_eq!(pool.stats().peak, finished);
        assert!(!seen.contains(&pool.spawn(|_| {}).unwrap()));
        check_pool(pool, 70);
    });
}

#[test]
fn queues_survive_a_panic_at_every_point_and_their_handles_name_nothing_else() {
    let (promised, finished) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let init = |handle, _: &mut Bomb, _: Bomb| (trip(), finished.borrow_mut().push(handle)).1;
    for (bare, is_resumed) in [(true, true), (true, false), (false, true), (false, false)] {
        let set_up = || {
            let pool = pool(bare);
            let queues = [(); 2].map(|()| Queue::new(pool.prefab("a").unwrap(), 4, 1));
            (pool, Vec::from(queues))
        };
        let frame = |(pool, queues): &mut (Pool<Bomb>, Vec<Queue<Bomb, Bomb>>)| {
            pool.open_queues(queues).unwrap();
            for queue in &mut *queues {
                (0..3).for_each(|_| promised.borrow_mut().push(queue.spawn(Bomb::new()).unwrap()));
                queue.release(pool.handles().next().unwrap()).unwrap();
            }
            pool.apply_queues(queues, init).unwrap();
        };
        at_every_point("queues", set_up, frame, |(pool, queues)| {
            pool.check_invariants();
            if is_resumed {
                // Neither a shrink nor other spawns take the slots of the spawns that are left.
                pool.shrink();
                pool.spawn_batch(0..4, |_, _, _| {});
                pool.apply_queues(queues, init).unwrap();
            }
            queues.clear();
            let (promised, finished) = (promised.take(), finished.take());
            assert!(!is_resumed || finished.len() + 1 >= promised.len());
            assert!(promised.iter().all(|&one| finished.contains(&one) || !pool.contains(one)));
            check_pool(pool, 6);
            assert!(promised.iter().all(|&one| !pool.contains(one)));
        });
    }
}

/// These run none of the caller's code unless the pool has hooks.
#[test]
fn a_pool_survives_a_panic_in_any_hook() {
    let calls: [Call<Pool<Bomb>>; 3] = [
        ("release", |pool| pool.release(pool.handles().next().unwrap()).unwrap()),
        ("release_all", Pool::release_all),
        ("release_all_of", |pool| pool.release_all_of(pool.prefab("a").unwrap()).unwrap()),
    ];
    for (name, call) in calls {
        at_every_point(name, || pool(false), call, |pool| check_pool(pool, 6));
    }
}

#[test]
fn a_pool_survives_a_panic_at_every_point_of_clone_from() {
    for (bare, extra, larger) in [(true, 2, 0), (true, 2, 1), (false, 2, 0), (false, 0, 1)] {
        let set_up = || {
            let mut pair = [pool(bare), pool(false)];
            pair[larger].prewarm(extra).unwrap();
            pair[1].spawn(|_| {}).unwrap();
            pair
        };
        at_every_point(
            "clone_from",
            set_up,
            |[pool, source]| pool.clone_from(source),
            |[pool, _]| check_pool(pool, 6),
        );
    }
}

#[test]
fn a_handle_that_a_panicking_init_saw_is_stale_for_good() {
    let (mut pool, mut arena, seen) =
        (Pool::<u32>::with_capacity(1), Arena::<u32>::new(), RefCell::new(Vec::new()));
    let fail = |handle: Handle<u32>| -> u32 {
        seen.borrow_mut().push(handle);
        resume_unwind(Box::new(()))
    };
    assert!(
        catch_unwind(AssertUnwindSafe(|| pool.spawn_with(|handle, _| _ = fail(handle)))).is_err()
    );
    assert!(catch_unwind(AssertUnwindSafe(|| arena.insert_with(fail))).is_err());
    for (new, old) in [pool.spawn(|_| {}).unwrap(), arena.insert(0)].into_iter().zip(seen.take()) {
        assert!(new != old && new.index() == old.index());
    }
}

#[test]
fn a_handle_that_no_one_saw_before_on_spawn_panicked_is_issued_after_all() {
    let [mut pool, mut untroubled] = [(); 2].map(|()| hooked("a").prewarm(1).build().unwrap());
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.spawn(|_| {}))).is_err());
    assert_eq!(pool.spawn(|_| {}), untroubled.spawn(|_| {}));
}

#[test]
fn a_multi_pool_survives_a_panic_at_every_point() {
    type All = (Bomb, [Bomb; 1]);
    let set_up = || {
        let mut pools = MultiPool::new();
        pools.register(hooked("a")).unwrap();
        *pools.pool_mut().unwrap() = pool(false);
        let boxed =
            pools.register(Prefab::new("array", || [Bomb::new()]).prewarm(2).lifetime(5)).unwrap();
        pools.spawn(boxed, |_| {}).unwrap();
        pools
    };
    let check = |pools: &mut MultiPool| {
        assert_eq!(
            pools.report().rows.iter().map(|row| row.stats.live).sum::<usize>(),
            pools.len()
        );
        assert_eq!(pools.try_clone::<All>().unwrap().report(), pools.report());
        check_pool(pools.pool_mut().unwrap(), 4);
    };
    let calls: [Call<MultiPool>; 11] = [
        ("spawn_named", |pools| (0..8).for_each(|_| _ = pools.spawn_named("a", |_| trip()))),
        ("get_or_register", |pools| {
            _ = pools.get_or_register("c", |name| (trip(), hooked(name).prewarm(2)).1)
        }),
        ("advance", |pools| pools.advance(5, |_, _| trip())),
        ("visit", |pools| {
            pools.visit::<Bomb>(|pools, handle| pools.release_any(handle.into()).unwrap()).unwrap()
        }),
        ("release_all", MultiPool::release_all),
        ("advance_with", |pools| {
            pools.advance_with(5, |pools, any| (trip(), pools.release_any(any)).1.unwrap())
        }),
        ("shrink and refill", |pools| {
            pools.pool_mut::<[Bomb; 1]>().unwrap().prewarm(2).unwrap();
            pools.shrink();
            pools.trim(0);
            pools.refill().unwrap();
        }),
        ("rewind and load", |pools| {
            let checkpoint = pools.checkpoint::<All>().unwrap();
            pools.trim(0);
            pools.rewind(&checkpoint).unwrap();
            pools.load(checkpoint).unwrap();
        }),
        ("trim", |pools| pools.trim(0)),
        ("copy", |pools| pools.try_clone_from::<All>(&pools.try_clone::<All>().unwrap()).unwrap()),
        ("restore", |pools| {
            let json = serde_json::to_string(&pools.snapshot::<All>().unwrap()).unwrap();
            pools.restore::<All, _>(&mut serde_json::Deserializer::from_str(&json)).unwrap();
        }),
    ];
    for (name, call) in calls {
        at_every_point(name, set_up, call, check);
    }
}

#[test]
fn a_panic_during_a_restore_leaves_all_pools_old_or_all_new() {
    type All = (Bomb, [Bomb; 1]);
    let set_up = || {
        let mut pools = MultiPool::new();
        let ids = (
            pools.register(hooked("a").prewarm(2)).unwrap(),
            pools.register(Prefab::new("b", || [Bomb::new()]).prewarm(2)).unwrap(),
        );
        let json = serde_json::to_string(&pools.snapshot::<All>().unwrap()).unwrap();
        pools.spawn(ids.0, |_| {}).unwrap();
        pools.spawn(ids.1, |_| {}).unwrap();
        (pools, json)
    };
    let restore = |(pools, json): &mut (MultiPool, String)| {
        pools.restore::<All, _>(&mut serde_json::Deserializer::from_str(json)).unwrap()
    };
    at_every_point("restore", set_up, restore, |(pools, _)| assert_ne!(pools.len(), 1));
}

#[test]
fn an_arena_survives_a_panic_at_every_point() {
    let arena = |count| {
        let mut arena: Arena<Bomb> = (0..count).map(|_| Bomb::new()).collect();
        arena.retain(|handle, _| handle.index() != count / 2);
        arena
    };
    let check = |(arena, _): &mut (Arena<Bomb>, _)| {
        assert_eq!(
            arena.iter().filter(|&(handle, bomb)| arena[handle].0 == bomb.0).count(),
            arena.len()
        );
        arena.check_invariants();
        assert!(arena.capacity() >= 8, "capacity was lost");
        assert_eq!(
            serde_json::from_value::<Arena<Bomb>>(serde_json::to_value(&*arena).unwrap())
                .unwrap()
                .len(),
            arena.len()
        );
        let len = arena.len();
        arena.extend((0..12).map(|_| Bomb::new()));
        assert_eq!(arena.drain().count(), len + 12);
    };
    type Pair = (Arena<Bomb>, [Arena<Bomb>; 2]);
    let calls: [Call<Pair>; 14] = [
        ("restart", |(arena, _)| arena.restart("again")),
        ("extract_if", |(arena, _)| {
            arena.extract_if(|handle, _| (trip(), handle.index() != 2).1).for_each(drop)
        }),
        ("insert_with", |(arena, _)| _ = arena.insert_with(|_| Bomb::new())),
        ("extend", |(arena, _)| arena.extend(items(5).map(|()| Bomb::new()))),
        ("retain", |(arena, _)| arena.retain(|handle, _| (trip(), handle.index() == 2).1)),
        ("clear after shrink", |(arena, _)| {
            arena.shrink();
            arena.reserve(8);
            arena.clear();
        }),
        ("insert_at", |(arena, [_, larger])| {
            larger.handles().for_each(|handle| _ = arena.insert_at(handle, Bomb::new()))
        }),
        ("clear", |(arena, _)| arena.clear()),
        ("drain", |(arena, _)| drop(arena.drain().nth(1))),
        ("into_iter", |(_, [other, _])| drop(std::mem::take(other).into_iter().nth(1))),
        ("clone", |(arena, _)| drop(arena.clone())),
        ("clone_from a smaller", |(arena, [smaller, _])| arena.clone_from(smaller)),
        ("clone_from a larger", |(arena, [_, larger])| arena.clone_from(larger)),
        ("deserialize", |(arena, _)| {
            drop(serde_json::from_value::<Arena<Bomb>>(serde_json::to_value(&*arena).unwrap()))
        }),
    ];
    for (name, call) in calls {
        at_every_point(name, || (arena(6), [arena(4), arena(10)]), call, check);
    }
}

#[test]
fn a_side_table_survives_a_panic_at_every_point() {
    type Table = SideTable<(), Bomb>;
    fn handle(index: u64, generation: u64) -> Handle<()> {
        Handle::from_bits(generation << 32 | index).unwrap()
    }
    fn table(slots: &[u64]) -> Table {
        slots.iter().map(|&index| (handle(index, 1), Bomb::new())).collect()
    }
    let calls: [Call<Table>; 7] = [
        ("insert", |table| _ = table.insert(handle(0, 3), Bomb::new())),
        ("get_or_insert_with", |table| _ = table.get_or_insert_with(handle(2, 3), Bomb::new)),
        ("retain", |table| table.retain(|handle, _| (trip(), handle.index() == 2).1)),
        ("clear", Table::clear),
        ("drain", |table| drop(table.drain().nth(1))),
        ("clone_from a smaller", |target| target.clone_from(&table(&[1]))),
        ("clone_from a larger", |target| target.clone_from(&table(&[0, 1, 5]))),
    ];
    let check = |table: &mut Table| {
        let mut entries = 0;
        table.retain(|_, _| (entries += 1, true).1);
        assert_eq!(table.len(), entries);
    };
    for (name, call) in calls {
        at_every_point(name, || table(&[0, 2, 3]), call, check);
    }
}

#[test]
fn a_panic_during_set_policy_leaves_the_old_policy_whole() {
    let mut pool = hooked("a").build().unwrap();
    let id = pool.prefab("a").unwrap();
    pool.spawn_batch(0..4, |_, _, _| {});
    let mut ring = Policy::default();
    (ring.limit, ring.when_full) = (Some(1), WhenFull::RecycleOldest);
    FUSE.set(Some(1));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.set_policy(id, ring))).is_err());
    assert!(pool.policy_of(id) == Ok(Policy::default()) && pool.oldest_first(id).is_err());
}

#[test]
fn a_checkpoint_that_a_panic_interrupted_is_refused_until_it_is_taken_again() {
    let mut pools = MultiPool::new();
    pools.register(hooked("a")).and(pools.register(Prefab::new("b", || 0_u8))).unwrap();
    *pools.pool_mut().unwrap() = pool(true);
    let mut pool = pool(true);
    let (mut one, mut all) = (pool.checkpoint(), pools.checkpoint::<(u8, Bomb)>().unwrap());
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.checkpoint_into(&mut one))).is_err());
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pools.checkpoint_into(&mut all))).is_err());

    let refusals =
        [pool.rewind(&one), pool.load(one.clone()), pools.rewind(&all), pools.load(all.clone())];
    assert!(refusals.iter().all(|own| own.as_ref().unwrap_err().to_string().contains("a panic")));
    assert!(serde_json::to_string(&one).is_err() && serde_json::to_string(&all).is_err());
    assert_eq!((pool.len(), pools.len()), (3, 3));
    pool.checkpoint_into(&mut one);
    pools.checkpoint_into(&mut all).unwrap();
    assert_eq!([pool.rewind(&one), pools.rewind(&all)], [Ok(()), Ok(())]);
}
