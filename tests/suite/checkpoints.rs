//! Taking checkpoints, and comparing them.

use std::cell::Cell;

use spawnpool::{
    ArchetypeError, Checkpoint, MultiCheckpoint, MultiPool, Nested, Pool, Prefab, Skip, WhenFull,
};

use crate::support::{Log, allocations, numbers, spawn, values};

/// Checked by the compiler.
const _: () = {
    const fn plain_data<C: Clone + PartialEq + std::fmt::Debug + Send>() {}
    plain_data::<(Checkpoint<Cell<u8>>, MultiCheckpoint<(u8, Skip<Cell<u8>>, Nested<(u16,)>)>)>();
};

#[test]
fn taking_dropping_and_rewinding_run_no_hook_and_each_object_is_destroyed_once() {
    let log = Log::default();
    let mut pool = log.watched("a").build().unwrap();
    let other = pool.register(log.hooked(numbers("b"))).unwrap();
    let first = spawn(&mut pool, 1);
    let confirmed = pool.checkpoint();
    pool.spawn_from(other, |number| *number = 2).unwrap();
    spawn(&mut pool, 3);
    pool.release(first).unwrap();
    log.take();

    drop(pool.checkpoint().clone());
    pool.rewind(&confirmed).unwrap();
    assert_eq!((log.take().len(), values(&pool), pool.stats().built), (0, vec![1], 1));
    // The replay takes another course, so the slot of one prefab goes to the other.
    pool.spawn_batch(4..6, |_, number, value| *number = value);
    drop(pool);
    assert_eq!(
        log.take(),
        [
            "make",
            "destroy 2",
            "spawn",
            "spawn",
            "Released 5",
            "Released 4",
            "Released 1",
            "destroy 1",
            "destroy 4",
            "destroy 5"
        ]
    );
}

#[test]
fn checkpoints_and_rewinds_allocate_nothing_within_the_sizes_reached() {
    let path = |name| Prefab::new(name, || vec![0_u8; 16]).grow_by(7).lifetime(9);
    let mut pool = path("a").limit(40, WhenFull::RecycleOldest).build().unwrap();
    let other = pool.register(path("b")).unwrap();
    pool.record_events(2_000).unwrap();
    let play = |pool: &mut Pool<Vec<u8>>, count| {
        pool.spawn_batch(0..count, |_, path, n| path[0] = n);
        pool.spawn_batch_from(other, 0..count, |_, _, _| {}).unwrap();
    };
    play(&mut pool, 3);
    let early = pool.checkpoint();
    play(&mut pool, 50);
    let (late, mut reused) = (pool.checkpoint(), pool.checkpoint());
    let count = allocations(|| {
        for _ in 0..3 {
            pool.rewind(&early).unwrap();
            pool.checkpoint_into(&mut reused);
            assert!(reused == early);
            play(&mut pool, 50);
            pool.checkpoint_into(&mut reused);
            assert!(reused == late);
            pool.advance(9, |_, _| {});
            pool.checkpoint_into(&mut reused);
            pool.rewind(&late).unwrap();
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn a_checkpoint_taken_in_a_lull_has_room_for_the_peak() {
    let mut pool = numbers("a").lifetime(5).build().unwrap();
    pool.spawn_batch(0..50, |_, _, _| {});
    pool.release_all();
    let mut checkpoint = pool.checkpoint();
    pool.spawn_batch(0..50, |_, _, _| {});
    assert_eq!(allocations(|| pool.checkpoint_into(&mut checkpoint)), 0);
}

#[test]
fn checkpoints_differ_by_their_objects_or_by_their_bookkeeping() {
    let mut pools = MultiPool::new();
    let id = pools.register(numbers("a")).unwrap();
    let handle = pools.spawn(id, |number| *number = 7).unwrap();
    let take = |pools: &MultiPool| pools.checkpoint::<(u32,)>().unwrap();
    let first = take(&pools);
    pools[handle] = 8;
    let second = take(&pools);
    pools.advance(1, |_, _| {});
    assert!(first != second && second != take(&pools));
    let text = format!("{first:?}");
    assert!(text.starts_with("MultiCheckpoint(") && text.contains("objects: [7]"), "{text}");
}

#[test]
fn nested_tuples_name_more_than_thirty_two_archetypes() {
    macro_rules! game {
        ([$($first:literal)+] [$($second:literal)+]) => {
            type All = (Nested<($([u8; $first],)+)>, Nested<($([u16; $second],)+ Skip<char>)>);
            let mut pools = MultiPool::new();
            pools.register(Prefab::new("skipped", || 'a')).unwrap();
            $(pools.register(Prefab::new(concat!("a", $first), || [1_u8; $first])).unwrap();)+
            $(pools.register(Prefab::new(concat!("b", $second), || [1_u16; $second])).unwrap();)+
            let last = pools.spawn(pools.prefab::<[u16; 17]>("b17").unwrap(), |_| {}).unwrap();
            let (checkpoint, copy) = (pools.checkpoint::<All>().unwrap(), pools.try_clone::<All>().unwrap());
            pools.release_all();
            pools.rewind(&checkpoint).unwrap();
            assert!(pools.contains(last) && copy.contains(last));
            assert_eq!(checkpoint.prefabs().count(), 33);
            assert!(matches!(pools.try_clone::<(Nested<All>, char)>(), Err(ArchetypeError::Repeated { .. })));
        };
    }
    game!([1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16] [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17]);
}

#[test]
fn a_default_checkpoint_is_empty_until_it_is_taken() {
    let mut pools = MultiPool::new();
    let mut all = spawnpool::MultiCheckpoint::<(u32,)>::default();
    assert_eq!(all, pools.checkpoint().unwrap());
    let coin = pools.register(numbers("coin")).unwrap();
    let handle = pools.spawn(coin, |value| *value = 5).unwrap();
    let mut one = spawnpool::Checkpoint::default();
    assert_eq!((one.iter().count(), one.slot_count()), (0, 0));
    pools.pool().unwrap().checkpoint_into(&mut one);
    pools.checkpoint_into(&mut all).unwrap();
    assert_eq!((one.get(handle), all.of()), (Some(&5), Some(&one)));

    pools.rewind(&spawnpool::MultiCheckpoint::<(u32,)>::default()).unwrap();
    assert!(pools.is_empty());
    pools.rewind(&all).unwrap();
    assert_eq!(pools[handle], 5);
    let pool = pools.pool_mut::<u32>().unwrap();
    for way in [
        |pool: &mut Pool<u32>| pool.rewind(&Default::default()),
        |pool: &mut Pool<u32>| pool.load(Default::default()),
    ] {
        way(pool).unwrap();
        assert!(pool.is_empty());
        spawn(pool, 1);
        pool.check_invariants();
    }
}
