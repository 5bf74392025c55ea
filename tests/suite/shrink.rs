//! Memory that comes back.

use spawnpool::{Arena, Pool, Prefab, Queue, Reuse, WhenFull};

use crate::support::{Log, allocations, numbers, spawn, values};

/// The heap bytes that the result of `build` holds.
fn held<C>(build: impl FnOnce() -> C) -> (i64, C) {
    let mut kept = None;
    let bytes = allocation_counter::measure(|| kept = Some(build())).bytes_current;
    (bytes, kept.unwrap())
}

#[test]
fn a_spike_is_gone_by_the_second_shrink() {
    const SPIKE: usize = 100_000;
    for prewarm in [0, 100] {
        let play = |spike| {
            let mut pool = Prefab::new("spark", || vec![0_u8; 200])
                .prewarm(prewarm)
                .lifetime(60)
                .build()
                .unwrap();
            pool.record_events(8).unwrap();
            pool.spawn_batch(0..spike, |_, _, _| {});
            for frame in 1..=1200 {
                pool.spawn(|_| {}).unwrap();
                pool.advance(1, |_, _| {});
                pool.drain_events().for_each(drop);
                if frame % 600 == 0 {
                    let live: Vec<_> = pool.handles().collect();
                    pool.shrink();
                    assert!(pool.handles().eq(live));
                }
            }
            pool
        };
        let ((calm, _), (spiked, pool)) = (held(|| play(0)), held(|| play(SPIKE)));
        // The generations stay, and the objects that are left have moved, so each has a number.
        let kept = 4 * (SPIKE + 100) + 8 * pool.slot_count();
        assert!(spiked - kept as i64 <= calm, "{spiked} and {calm}");
        assert!(pool.slot_count() <= prewarm.max(61), "{}", pool.slot_count());
    }
}

#[test]
fn an_arenas_spike_is_gone_by_the_second_shrink() {
    let mut arena = Arena::from_iter(0..10_000);
    arena.retain(|_, _| false);
    for frame in 1..=1200 {
        arena.insert(frame);
        arena.retain(|_, born| frame - *born < 59);
        if frame % 600 == 0 {
            assert!(arena.capacity() >= 10_000 - 60);
            arena.shrink();
        }
    }
    assert!((59..=61).contains(&arena.capacity()), "{}", arena.capacity());
}

#[test]
fn each_prefab_keeps_its_own_prewarm_wherever_its_objects_lay() {
    let mut pool = Prefab::new("spark", || 1).prewarm(100).build().unwrap();
    pool.spawn_batch(0..5_000, |_, _, _| {});
    let boss = pool.register(Prefab::new("boss", || 2).prewarm(50)).unwrap();
    pool.release_all();
    pool.shrink();
    assert_eq!((pool.slot_count(), pool.stats_of(boss).unwrap().parked), (150, 50));
    let count = allocations(|| {
        pool.shrink();
        pool.spawn_batch(0..100, |_, spark, _| assert_eq!(*spark, 1));
        pool.spawn_batch_from(boss, 0..50, |_, boss, _| assert_eq!(*boss, 2)).unwrap();
    });
    assert_eq!(count, 0);
}

#[test]
fn a_full_ring_at_the_top_moves_down_as_it_recycles_and_allocates_nothing() {
    let mut pool = numbers("spark").build().unwrap();
    pool.spawn_batch(0..1_000, |_, _, _| {});
    let ring = Prefab::new("decal", || 7).prewarm(10).limit(10, WhenFull::RecycleOldest);
    let ring = pool.register(ring).unwrap();
    pool.release_all();
    pool.spawn_batch_from(ring, 0..10, |_, _, _| {}).unwrap();
    pool.shrink();
    assert_eq!(allocations(|| _ = pool.spawn_batch_from(ring, 0..10, |_, _, _| {})), 0);
    pool.shrink();
    assert_eq!((pool.slot_count(), values(&pool)), (10, vec![7; 10]));
}

#[test]
fn unloading_frees_what_lies_behind_a_live_object_and_the_factory_runs_again() {
    let (log, mut pool) = (Log::default(), None);
    let (bytes, ()) = held(|| {
        let pool =
            pool.insert(Prefab::new("tree", || vec![1_u8; 10_000]).prewarm(500).build().unwrap());
        let cactus = pool.register(Prefab::new("cactus", || vec![2])).unwrap();
        pool.spawn_from(cactus, |_| {}).unwrap();
        pool.unload(pool.prefab("tree").unwrap()).unwrap();
    });
    assert!(bytes < 30_000, "{bytes}");
    let pool = pool.as_mut().unwrap();
    pool.spawn(|tree| assert_eq!(tree.len(), 10_000)).unwrap();
    pool.refill().unwrap();
    assert_eq!((pool.slot_count(), pool.stats().parked, pool.stats().grown), (501, 499, 2));

    let mut pool = log.hooked(Prefab::new("a", || 7)).prewarm(3).build().unwrap();
    pool.unload(pool.prefab("a").unwrap()).unwrap();
    spawn(&mut pool, 1);
    drop(pool);
    assert_eq!(
        log.take(),
        ["destroy 7", "destroy 7", "destroy 7", "spawn", "Released 1", "destroy 1"]
    );
}

#[test]
fn growth_reserves_nothing_past_the_limit() {
    let (bytes, _) = held(|| {
        let prefab = Prefab::new("a", || [0_u8; 1000]).prewarm(1024).limit(1025, WhenFull::Reject);
        let mut pool = prefab.build().unwrap();
        assert_eq!(pool.spawn_batch(0..2000, |_, _, _| {}), 1025);
        pool
    });
    assert!(bytes < 1025 * 1010, "{bytes}");
}

#[test]
fn the_event_queue_shrinks_and_can_be_stopped() {
    let mut pool = Pool::<u32>::with_capacity(10_000);
    let (bytes, ()) = held(|| {
        pool.record_events(100).unwrap();
        pool.spawn_batch(0..10_000, |_, _, _| {});
        pool.shrink();
        assert_eq!(pool.drain_events().take(9_999).count(), 9_999);
        pool.shrink();
    });
    assert_eq!(bytes, 100 * 12);
    assert_eq!(held(|| pool.stop_recording_events()).0, -99 * 12);
    pool.release_all();
    assert_eq!(pool.drain_events().count(), 1);
}

#[test]
fn an_arena_with_no_holes_gives_back_what_it_reserved() {
    let mut arena = Arena::with_capacity(100);
    arena.insert(0);
    arena.shrink();
    assert_eq!(arena.capacity(), 1);
}

#[test]
fn a_spawn_after_a_shrink_takes_the_lowest_slot_and_moves_no_other_prefab() {
    let mut pool = Prefab::new("a", || 1).build().unwrap();
    let other = pool.register(Prefab::new("b", || 2)).unwrap();
    pool.spawn_batch(0..3, |_, _, _| {});
    pool.spawn_batch_from(other, 0..3, |_, _, _| {}).unwrap();
    pool.retain(|handle, _| handle.index() == 5);
    pool.shrink();
    let handle = pool.spawn_from(other, |_| {}).unwrap();
    assert_eq!((handle.index(), pool[handle]), (0, 2));
}

#[test]
fn what_an_unload_keeps_for_each_slot_is_given_back_too() {
    let bytes = |is_unloaded: bool| {
        held(|| {
            let mut pool = numbers("a").build().unwrap();
            pool.prewarm(100_000).unwrap();
            if is_unloaded {
                pool.unload(pool.prefab("a").unwrap()).unwrap();
            }
            pool.shrink();
            pool
        })
    };
    assert!(bytes(true).0 < bytes(false).0 + 1_000);
}

#[test]
fn many_prefabs_find_their_objects_after_a_shrink() {
    let mut pool = Prefab::new("0", || 0).build().unwrap();
    let ids = Vec::from_iter(
        (1..1_000)
            .map(|n| pool.register(Prefab::new(n.to_string(), move || n).grow_by(100)).unwrap()),
    );
    ids.iter().for_each(|&id| _ = pool.spawn_batch_from(id, 0..100, |_, _, _| {}));
    let last = pool.handles().next_back().unwrap();
    pool.retain(|handle, _| handle == last);
    pool.shrink();
    for (n, &id) in (1..).zip(&ids).collect::<Vec<_>>().into_iter().rev() {
        pool.spawn_batch_from(id, 0..2, |handle, &mut made_by, _| {
            assert!(made_by == n && handle.index() < last.index());
        })
        .unwrap();
    }
    pool.check_invariants();
}

#[test]
fn the_counts_are_true_to_the_hooks_while_a_live_object_holds_up_a_shrink() {
    let log = Log::default();
    let mut pool = log.watched("a").prewarm(2).build().unwrap();
    let mut seen = Vec::new();
    let mut check = |pool: &Pool<u32>, expected: [u64; 2]| {
        seen.extend(log.take());
        let count = |hook| seen.iter().filter(|line| line.starts_with(hook)).count() as u64;
        assert_eq!([count("make"), count("destroy")], expected);
        assert_eq!([pool.stats().built, pool.stats().destroyed], expected);
    };
    pool.spawn_batch(0..10, |_, _, _| {});
    pool.retain(|handle, _| handle.index() == 9);
    pool.shrink();
    check(&pool, [10, 8]);
    pool.spawn_batch(0..4, |_, _, _| {});
    check(&pool, [13, 8]);
    pool.release_all();
    pool.shrink();
    check(&pool, [13, 11]);
    assert_eq!(pool.slot_count(), 2);
}

#[test]
fn a_reusing_prefab_gives_its_buffers_back_at_the_first_shrink() {
    let (bytes, _) = held(|| {
        let mut pool = Prefab::reusing("a", |old: &mut Vec<u8>| old.reuse(10_000)).build().unwrap();
        pool.spawn_batch(0..100, |_, _, _| {});
        pool.retain(|handle, _| handle.index() == 99);
        pool.shrink();
        pool
    });
    assert!(bytes < 20_000, "{bytes}");
}

#[test]
fn a_share_moves_down_though_every_shrink_finds_its_queue_open() {
    let mut pool = numbers("a").build().unwrap();
    pool.spawn_batch(0..1_000, |_, _, _| {});
    pool.retain(|_, _| false);
    let mut queues = [Queue::<_, ()>::new(pool.prefab("a").unwrap(), 4, 0)];
    for _ in 0..2 {
        pool.open_queues(&mut queues).unwrap();
        pool.shrink();
        pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
    }
    assert_eq!(pool.slot_count(), 4);
}
