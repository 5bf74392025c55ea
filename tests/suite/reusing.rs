//! Spawns that start clean, and recycling that the game can watch.

use std::collections::{BinaryHeap, VecDeque};

use smallvec::SmallVec;
use spawnpool::{Handle, MultiPool, Pool, Prefab, PrefabError, Queue, Reuse, WhenFull};

use crate::support::{Log, allocations, numbers, spawn, values};

#[derive(Clone, Debug, Default, PartialEq)]
struct Enemy {
    health: u32,
    cooldown: u32,
    path: Vec<u32>,
}

fn orcs(count: usize) -> Prefab<Enemy> {
    let make = |old: &mut Enemy| Enemy { health: 50, path: old.path.reuse(16), ..Enemy::default() };
    Prefab::reusing("orc", make).prewarm(count).limit(count, WhenFull::RecycleOldest)
}

/// Checks that the orc is as new, and leaves a mark in every field.
fn wear(orc: &mut Enemy) {
    assert_eq!((orc.health, orc.cooldown, orc.path.len()), (50, 0, 0));
    orc.health = 1;
    orc.cooldown = 9;
    orc.path.extend(0..16);
}

#[test]
fn every_way_of_spawning_starts_clean_and_allocates_nothing() {
    let mut pools = MultiPool::new();
    let orc = pools.register(orcs(128)).unwrap();
    let mut queues = [Queue::new(orc, 1, 0)];
    let mut play = || {
        pools.spawn(orc, wear).unwrap();
        pools.spawn_named("orc", |any| wear(any.downcast_mut().unwrap())).unwrap();
        let pool = pools.pool_mut::<Enemy>().unwrap();
        pool.release_all();
        assert_eq!(pool.spawn_batch(0..200, |_, orc, _| wear(orc)), 200);
        let last = pool.spawn_evicting(orc, |_, _| Some(0), wear).unwrap();
        pool.release(last).unwrap();
        pool.spawn_at(Handle::from_bits(last.to_bits() + (2 << 32)).unwrap(), orc, wear).unwrap();
        pool.open_queues(&mut queues).unwrap();
        queues[0].spawn(()).unwrap();
        assert_eq!(pool.apply_queues(&mut queues, |_, orc, ()| wear(orc)), Ok(0));
    };
    play();
    assert_eq!(allocations(|| (0..3).for_each(|_| play())), 0);
}

#[test]
fn the_new_object_comes_before_on_spawn_and_init() {
    let mut pool = Prefab::reusing("a", |_| 1).on_spawn(|number| *number *= 10).build().unwrap();
    for _ in 0..2 {
        pool.release_all();
        pool.spawn(|number| *number += 5).unwrap();
        assert_eq!(values(&pool), [15]);
    }
}

#[test]
fn a_loaded_object_gets_its_capacity_back_at_its_next_spawn() {
    let mut pool = orcs(1).build().unwrap();
    let loaded = pool.spawn(|_| {}).unwrap();
    pool.load(pool.checkpoint()).unwrap();
    assert_eq!(pool[loaded].path.capacity(), 0);
    let next = pool.spawn(|_| {}).unwrap();
    assert_eq!(pool[next].path.capacity(), 16);
}

#[test]
fn a_pool_with_no_prefab_of_its_own_spawns_defaults() {
    for mut pool in [Pool::<u32>::with_capacity(64), Pool::default()] {
        pool.spawn_batch(0..64, |_, number, _| *number = 7);
        pool.release_all();
        pool.spawn_batch(0..64, |_, _, _| {});
        pool.retain(|handle, number| std::mem::replace(number, 7) != 0 && handle.is_null());
        pool.spawn(|_| {}).unwrap();
        assert_eq!(values(&pool), [0]);
    }
}

#[test]
fn the_upgrade_step_for_with_capacity_keeps_fields_and_handles() {
    let mut kept = Prefab::new("default", u32::default).prewarm(2).build().unwrap();
    let mut clean = Pool::with_capacity(2);
    assert_eq!(spawn(&mut kept, 7), spawn(&mut clean, 7));
    kept.release_all();
    clean.release_all();
    assert_eq!(kept.spawn(|_| {}), clean.spawn(|_| {}));
    assert_eq!([values(&kept), values(&clean)], [[7], [0]]);
}

#[test]
fn each_collection_is_emptied_and_allocates_only_for_missing_room() {
    macro_rules! check {
        ($collection:ty, $item:expr) => {
            let mut used = <$collection>::default().reuse(40);
            assert!(used.capacity() >= 40);
            let refill = || {
                used.extend((0..40_u8).map($item));
                used = used.reuse(40);
            };
            assert_eq!(allocations(refill), 0);
            assert!(used.is_empty() && used.reuse(1).capacity() >= 40);
            assert!(used.capacity() <= 4);
        };
    }
    check!(Vec<u8>, |n| n);
    check!(VecDeque<u8>, |n| n);
    check!(BinaryHeap<u8>, |n| n);
    check!(SmallVec<[u8; 4]>, |n| n);
    check!(String, char::from);
    #[cfg(feature = "std")]
    {
        check!(std::collections::HashSet<u8>, |n| n);
        check!(std::collections::HashMap<u8, u8>, |n| (n, n));
    }
}

#[cfg(feature = "std")]
#[test]
fn a_table_that_was_emptied_by_removals_has_all_its_room() {
    let mut hits = std::collections::HashSet::<usize>::with_capacity(448);
    let room = hits.capacity();
    let refill = || {
        hits.extend(0..room);
        hits.retain(|_| false);
        hits = hits.reuse(room);
    };
    assert_eq!(allocations(refill), 0);
}

#[test]
fn make_room_shows_and_recycles_what_the_next_spawn_would() {
    let log = Log::default();
    let mut gems = log.hooked(numbers("gem")).limit(2, WhenFull::RecycleOldest).build().unwrap();
    let gem = gems.prefab("gem").unwrap();
    let oldest = spawn(&mut gems, 5);
    assert_eq!(gems.make_room(gem, |_, _| panic!("it is below its limit")), Ok(true));
    spawn(&mut gems, 6);
    let mut twin = gems.clone();
    log.take();

    let show = |handle, value: &mut u32| log.push(format!("shown {} {value}", handle == oldest));
    assert_eq!(gems.make_room(gem, show), Ok(true));
    assert_eq!(log.take(), ["shown true 5", "Recycled 5"]);
    assert_eq!(spawn(&mut gems, 7), spawn(&mut twin, 7));
    assert_eq!(gems.checkpoint(), twin.checkpoint());
}

#[test]
fn make_room_changes_nothing_where_a_spawn_would_be_refused() {
    for when_full in [WhenFull::Reject, WhenFull::RecycleOldest] {
        let mut pool = numbers("a").limit(1, when_full).build().unwrap();
        let only = spawn(&mut pool, 1);
        if when_full == WhenFull::RecycleOldest {
            pool.suspend(only).unwrap();
        }
        let before = pool.checkpoint();
        assert_eq!(pool.make_room(pool.prefab("a").unwrap(), |_, _| panic!()), Ok(false));
        assert_eq!(pool.checkpoint(), before);

        let foreign = Pool::default().prefab("default").unwrap();
        assert_eq!(pool.make_room(foreign, |_, _| panic!()), Err(PrefabError::ForeignId));
    }
}
