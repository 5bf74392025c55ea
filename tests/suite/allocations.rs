//! Allocations and memory, as a counting allocator sees them.

use spawnpool::{Arena, Handle, MultiPool, Pool, Prefab, PrefabId, Queue, Skip, WhenFull};

use crate::support::{allocations, numbers, spawn};

const SIZE: usize = 300;

/// Every call that belongs in a frame, with never more than `SIZE` objects of `prefab`.
fn play(pool: &mut Pool<u32>, prefab: PrefabId<u32>, timers: bool) {
    for frame in 0..20 {
        let room = SIZE - pool.stats_of(prefab).unwrap().live;
        pool.spawn_batch_from(prefab, 0..room as u32, |_, number, item| *number = item).unwrap();
        pool.retain(|_, number| *number % 7 != frame % 7);
        assert!(pool.try_spawn_from_with(prefab, |_, _| Err(())).is_err());
        pool.visit(|pool, handle| {
            if timers {
                pool.expire_after(handle, u64::from(pool[handle] % 5)).unwrap();
            }
            if pool[handle] % 3 == 0 && pool.prefab_of(handle) == Some(prefab) {
                pool.release(handle).unwrap();
                assert!(pool.release(handle).is_err());
                pool.spawn_from(prefab, |_| {}).unwrap();
            }
        });
        pool.advance(1, |_, _| {});
        pool.split_mut(3).flatten().for_each(|(_, number)| *number += 1);
        pool.drain_events().for_each(drop);
        if frame == 9 {
            pool.release_all();
        }
    }
}

fn with_every_option() -> (Pool<u32>, PrefabId<u32>) {
    let mut pool = numbers("first").prewarm(SIZE).build().unwrap();
    let prefab = numbers("second").prewarm(SIZE).limit(SIZE, WhenFull::RecycleOldest).lifetime(9);
    let id = pool.register(prefab.on_spawn(|number| *number = 0).on_release(|_, _| {})).unwrap();
    pool.record_events(5 * SIZE).unwrap();
    (pool, id)
}

#[test]
fn the_counter_sees_growth() {
    let mut pool = Pool::with_capacity(1);
    assert_eq!([(); 2].map(|()| allocations(|| _ = spawn(&mut pool, 0)) > 0), [false, true]);
}

#[test]
fn a_prewarmed_pool_allocates_nothing() {
    let mut bare = numbers("a").build().unwrap();
    (0..3).for_each(|_| bare.prewarm(SIZE / 3).unwrap());
    let id = bare.prefab("a").unwrap();
    assert_eq!(allocations(|| play(&mut bare, id, false)), 0);
    bare.reserve_timers().unwrap();
    assert_eq!(allocations(|| play(&mut bare, id, true)), 0);

    let (mut full, id) = with_every_option();
    assert_eq!(allocations(|| play(&mut full, id, true)), 0);
}

#[test]
fn a_full_pool_allocates_nothing_to_reject_or_to_recycle() {
    for when_full in [WhenFull::Reject, WhenFull::RecycleOldest] {
        let mut pool =
            numbers("a").prewarm(2).limit(2, when_full).lifetime(u64::MAX).build().unwrap();
        assert_eq!(allocations(|| (0..10_000).for_each(|_| drop(pool.spawn(|_| {})))), 0);
        assert_eq!(pool.stats().rejected + pool.stats().recycled, 9_998);
    }
}

#[test]
fn growing_by_one_allocates_a_logarithmic_number_of_times() {
    let mut pool = Pool::<u32>::default();
    assert!(allocations(|| _ = pool.spawn_batch(0..10_000, |_, _, _| {})) < 100);
    assert!(allocations(|| (0..10_000).for_each(|_| pool.prewarm(1).unwrap())) < 10);
}

#[test]
fn copying_either_way_and_playing_on_allocates_nothing() {
    let (mut pool, id) = with_every_option();
    let mut copy = pool.clone();
    let count = allocations(|| {
        for _ in 0..2 {
            play(&mut pool, id, true);
            copy.clone_from(&pool);
            play(&mut copy, id, true);
            pool.clone_from(&copy);
        }
    });
    assert_eq!(count, 0);

    let mut arena = Arena::with_capacity(SIZE);
    let (mut later, earlier) = (arena.clone(), arena.clone());
    let count = allocations(|| {
        for _ in 0..2 {
            arena.extend(0..SIZE);
            later.clone_from(&arena);
            arena.clone_from(&earlier);
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn clone_from_reuses_the_buffers_of_objects() {
    let mut pool = Prefab::new("path", || vec![0_u8; 16]).prewarm(4).build().unwrap();
    let mut arena = Arena::from_iter([vec![0_u8; 16]]);
    let (pool_copy, arena_copy) = (pool.clone(), arena.clone());
    assert_eq!(
        allocations(|| pool.clone_from(&pool_copy)) + allocations(|| arena.clone_from(&arena_copy)),
        0
    );
}

#[test]
fn a_multi_pool_plays_and_rolls_back_with_no_allocation() {
    type State = (char, Skip<()>, u32);
    let mut pools = MultiPool::new();
    let number = pools.register(numbers("number").prewarm(1).lifetime(1)).unwrap();
    pools.register(Prefab::new("nothing", || ())).unwrap();
    pools.register(Prefab::new("letter", || 'a').prewarm(1)).unwrap();
    let mut copy = pools.try_clone::<State>().unwrap();
    let count = allocations(|| {
        let letter = pools.get_or_register("letter", |name| Prefab::new(name, || 'b')).unwrap();
        pools.spawn(number, |_| {}).unwrap();
        pools.visit(|pools, _: Handle<u32>| _ = pools.spawn(letter, |_| {})).unwrap();
        copy.try_clone_from::<State>(&pools).unwrap();
        pools.advance(1, |_, _| {});
        pools.pools_mut::<(u32, char)>().unwrap().1.release_all();
        pools.try_clone_from::<State>(&copy).unwrap();
    });
    assert_eq!((count, pools.len()), (0, 2));
}

/// The heap bytes that the result of `build` holds, for each of `SLOTS` slots.
fn bytes_a_slot<C>(what: &str, build: impl FnOnce() -> C) -> f64 {
    let mut kept = None;
    let bytes =
        allocation_counter::measure(|| kept = Some(build())).bytes_current as f64 / SLOTS as f64;
    println!("{what}: {bytes:.2} bytes a slot");
    bytes
}

const SLOTS: usize = 100_000;

#[test]
fn memory_beside_the_objects_is_within_its_budget() {
    let empty = |name, count| Prefab::new(name, || ()).prewarm(count);
    let loaded = || {
        let mut pool = empty("a", SLOTS / 2).lifetime(9).build().unwrap();
        pool.register(empty("b", SLOTS / 2).limit(SLOTS, WhenFull::RecycleOldest)).unwrap();
        pool
    };
    assert!(bytes_a_slot("plain pool", || empty("a", SLOTS).build()) <= 9.0);
    assert!(bytes_a_slot("timers", || empty("a", SLOTS).lifetime(9).build()) <= 9.0 + 15.0);
    assert!(bytes_a_slot("arena", || Arena::<()>::with_capacity(SLOTS)) <= 13.0);
    assert!(bytes_a_slot("prefabs, age order and timers", loaded) <= 40.0);
    let mirror = || {
        let mut pool = empty("a", SLOTS).build().unwrap();
        let handle = Arena::named("a").insert(());
        pool.spawn_at(handle, pool.prefab("a").unwrap(), |()| {}).unwrap();
        pool
    };
    assert!(bytes_a_slot("mirror", mirror) <= 9.0 + 4.0);
    let all_lent = || {
        let mut pool = empty("a", 0).build().unwrap();
        let mut queues = [Queue::<(), ()>::new(pool.prefab("a").unwrap(), SLOTS, 0)];
        pool.open_queues(&mut queues).unwrap();
        (pool, queues)
    };
    assert!(bytes_a_slot("a queue's share", all_lent) <= 9.0 + 4.0 + 24.0);

    // Only the generations stay.
    let trimmed = || {
        let mut pool = loaded();
        pool.trim(0);
        pool
    };
    assert!(bytes_a_slot("trimmed pool", trimmed) < 4.02);
    let shrunk = || {
        let mut arena = Arena::from_iter(0..SLOTS);
        arena.clear();
        arena.shrink_to_fit();
        arena
    };
    assert!(bytes_a_slot("shrunk arena", shrunk) < 4.02);
}

#[test]
fn a_checkpoint_of_a_full_pool_has_room_for_any_other_state() {
    let mut pool = Prefab::new("a", || 0).build().unwrap();
    let other = pool.register(Prefab::new("b", || 0)).unwrap();
    for _ in 0..4 {
        pool.prewarm(20).unwrap();
        pool.prewarm_of(other, 20).unwrap();
    }
    let mut full = pool.clone();
    full.spawn_batch(0..80, |_, _, _| {});
    full.spawn_batch_from(other, 0..80, |_, _, _| {}).unwrap();

    let mut reused = full.checkpoint();
    assert_eq!(allocation_counter::measure(|| pool.checkpoint_into(&mut reused)).count_total, 0);
    assert_eq!(reused, pool.checkpoint());
}
