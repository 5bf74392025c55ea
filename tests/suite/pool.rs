//! `Pool`: sizes, hooks, limits and prefabs.

use spawnpool::{
    Cause, Event, Handle, HandleError, Policy, Pool, Prefab, PrefabError, ReserveError, Reuse,
    SpawnError, WhenFull,
};

use crate::support::{BILLIONS, Huge, Log, numbers, spawn, values};

/// Yields `left` items, and claims to have `hint`.
pub struct Lying {
    pub left: u32,
    pub hint: usize,
}

impl Iterator for Lying {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        Some(self.left)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.hint, Some(self.hint))
    }
}

#[test]
fn a_released_object_is_reused_in_place_with_its_buffer() {
    let mut pool =
        Prefab::reusing("a", |old: &mut Vec<u8>| old.reuse(1)).prewarm(4).build().unwrap();
    let first = pool.spawn(|bytes| bytes.reserve(100)).unwrap();
    let addresses = (&raw const pool[first], pool[first].as_ptr());
    pool.release(first).unwrap();
    let second = pool.spawn(|_| {}).unwrap();
    assert_eq!((&raw const pool[second], pool[second].as_ptr()), addresses);
}

#[test]
fn prewarming_in_slices_is_the_same_as_prewarming_at_once() {
    let (mut sliced, mut whole) =
        (numbers("a").prewarm(3).build().unwrap(), numbers("a").prewarm(103).build().unwrap());
    (0..10).for_each(|_| sliced.prewarm(10).unwrap());
    assert_eq!((sliced.stats(), sliced.stats().built), (whole.stats(), 103));
    assert!((0..103).all(|_| spawn(&mut sliced, 0) == spawn(&mut whole, 0)));
}

#[test]
fn growth_comes_in_batches_and_stops_at_the_limit() {
    let mut pool = numbers("a").prewarm(1).grow_by(4).limit(7, WhenFull::Reject).build().unwrap();
    let first = spawn(&mut pool, 1);
    let built = [(); 6].map(|()| {
        spawn(&mut pool, 0);
        pool.stats().built
    });
    assert_eq!(built, [5, 5, 5, 5, 7, 7]);
    assert_eq!(pool.spawn(|_| panic!()), Err(SpawnError::Full { prefab: "a".into(), limit: 7 }));
    assert_eq!((pool.stats().grown, pool.stats().rejected, pool[first]), (6, 1, 1));
}

#[test]
fn the_truly_oldest_is_recycled_whatever_was_released_between() {
    let mut pool = numbers("a").limit(3, WhenFull::RecycleOldest).build().unwrap();
    let [a, b, c] = [1, 2, 3].map(|value| spawn(&mut pool, value));
    pool.release(a).unwrap();
    spawn(&mut pool, 4);
    assert_eq!(pool.stats().recycled, 0, "there was room");
    spawn(&mut pool, 5);
    assert_eq!((pool.contains(b), pool.contains(c), values(&pool)), (false, true, vec![4, 5, 3]));
}

#[test]
fn a_second_release_is_an_error_and_runs_no_hook() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).build().unwrap();
    let handle = spawn(&mut pool, 1);
    assert_eq!([pool.release(handle), pool.release(handle)], [Ok(()), Err(HandleError::Stale)]);
    assert_eq!(log.take(), ["spawn", "Released 1"]);
    assert_ne!(spawn(&mut pool, 2).index(), spawn(&mut pool, 3).index());
}

#[test]
fn fresh_and_reused_objects_get_the_same_hooks_in_the_same_order() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).build().unwrap();
    for _ in 0..2 {
        let handle = pool.spawn(|_| log.push("init".into())).unwrap();
        pool.release(handle).unwrap();
        assert_eq!(log.take(), ["spawn", "init", "Released 0"]);
    }
}

#[test]
fn dropping_a_pool_releases_and_then_destroys() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).prewarm(2).build().unwrap();
    spawn(&mut pool, 1);
    drop(pool);
    assert_eq!(log.take(), ["spawn", "Released 1", "destroy 1", "destroy 0"]);
}

#[test]
fn a_failed_init_parks_its_object_and_its_handle_is_stale_for_good() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).limit(1, WhenFull::RecycleOldest).build().unwrap();
    let recycled = spawn(&mut pool, 1);
    let Err(SpawnError::Init(seen)) = pool.try_spawn_with(|handle, _| Err(handle)) else {
        panic!()
    };
    assert_eq!(log.take(), ["spawn", "Recycled 1", "spawn", "Released 1"]);
    spawn(&mut pool, 2);
    assert_eq!((pool.get(seen), pool.get(recycled), pool.stats().built), (None, None, 1));
}

#[test]
fn capacity_stays_flat_whichever_way_an_object_is_released() {
    type Release = fn(&mut Pool<u32>, Handle<u32>);
    let ways: [Release; 6] = [
        |pool, handle| pool.release(handle).unwrap(),
        |pool, _| pool.release_all(),
        |pool, _| pool.retain(|_, _| false),
        |pool, _| pool.visit(|pool, handle| pool.release(handle).unwrap()),
        |pool, handle| pool.release_all_of(pool.prefab_of(handle).unwrap()).unwrap(),
        |pool, handle| {
            pool.expire_after(handle, 1).unwrap();
            pool.advance(1, |_, _| {});
        },
    ];
    for release in ways {
        let (mut pool, mut previous) = (Pool::default(), Handle::NULL);
        for _ in 0..100 {
            let handle = spawn(&mut pool, 0);
            assert!(!pool.contains(previous));
            release(&mut pool, handle);
            previous = handle;
        }
        assert_eq!((pool.stats().built, pool.stats().peak), (1, 1));
    }
}

#[test]
fn every_call_is_defined_on_a_pool_that_can_hold_nothing() {
    for when_full in [WhenFull::Reject, WhenFull::RecycleOldest] {
        let mut pool = numbers("a").limit(0, when_full).build().unwrap();
        assert!(matches!(pool.spawn(|_| {}), Err(SpawnError::Full { limit: 0, .. })));
        assert_eq!(pool.spawn_batch(0..3, |_, _, _| {}), 0);
        assert_eq!(pool.expire_after(Handle::NULL, 1), Err(HandleError::Null));
        pool.prewarm(0).unwrap();
        pool.reserve_timers().unwrap();
        pool.retain(|_, _| panic!());
        pool.visit(|_, _| panic!());
        pool.advance(1, |_, _| panic!());
        pool.release_all();
        pool.trim(0);
        assert_eq!((pool.iter().count(), pool.split_mut(4).count()), (0, 0));
        assert_eq!((pool.clone().stats().built, pool.stats().rejected), (0, 2));
    }
}

#[test]
fn a_batch_counts_its_items_and_not_their_size_hint() {
    for hint in [0, 2, usize::MAX] {
        let mut pool = Pool::<u32>::with_capacity(8);
        assert_eq!(pool.spawn_batch(Lying { left: 5, hint }, |_, _, _| {}), 5);
        assert_eq!((pool.stats().live, pool.stats().parked), (5, 3));
    }
}

#[test]
fn a_batch_that_crosses_the_limit_says_how_many_it_made_and_loses_no_item() {
    let mut pool = numbers("a").limit(3, WhenFull::Reject).build().unwrap();
    let mut items = 0..;
    assert_eq!(pool.spawn_batch(&mut items, |_, number, item| *number = item), 3);
    assert_eq!((values(&pool), items.next(), pool.stats().rejected), (vec![0, 1, 2], Some(3), 1));

    pool.release_all();
    assert_eq!((pool.spawn_batch(0..3, |_, _, _| {}), pool.stats().rejected), (3, 1));
}

#[test]
fn fifty_thousand_objects_are_each_released_once() {
    let mut pool = Pool::with_capacity(50_000);
    let handles: Vec<_> = (0..50_000).map(|value| spawn(&mut pool, value)).collect();
    assert!(
        handles.iter().all(|&handle| pool.release(handle).is_ok() && pool.release(handle).is_err())
    );
}

#[test]
fn release_all_refills_from_the_front_across_empty_stretches() {
    let mut pool = Pool::with_capacity(20_000);
    pool.spawn_batch(0..20_000, |_, number, item| *number = item);
    pool.retain(|_, number| matches!(*number, 5 | 64..256 | 4_095 | 4_096 | 19_000));
    let slots: Vec<_> = pool.handles().map(Handle::index).collect();
    assert_eq!(slots.len(), 196);
    pool.release_all();
    assert!(slots.into_iter().all(|slot| spawn(&mut pool, 0).index() == slot));
}

#[test]
fn trim_stops_at_a_live_object_and_keeps_stale_handles_stale() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).build().unwrap();
    let handles = [0, 1, 2, 3].map(|value| spawn(&mut pool, value));
    pool.retain(|_, number| *number == 1);
    log.take();
    pool.trim(0);
    assert_eq!(log.take(), ["destroy 2", "destroy 3"]);
    assert_eq!((pool.stats().parked, pool.stats().destroyed), (1, 2));
    pool.spawn_batch(0..3, |_, _, _| {});
    assert_eq!(handles.map(|handle| pool.contains(handle)), [false, true, false, false]);
}

#[test]
fn bad_settings_are_errors_that_name_the_prefab_and_the_value() {
    let error = |prefab: Prefab<Huge>| prefab.build().unwrap_err();
    let huge = || Prefab::new("huge", || -> Huge { unreachable!("nothing should be built") });
    let no_room = |reason| PrefabError::NoRoom { prefab: "huge".into(), reason };
    let too_many = no_room(ReserveError::TooManySlots { requested: 1 << 32 });
    let mut no_limit = Policy::default();
    no_limit.when_full = WhenFull::RecycleOldest;

    let above = PrefabError::PrewarmAboveLimit { prefab: "huge".into(), prewarm: 9, limit: 8 };
    assert_eq!(error(huge().prewarm(9).limit(8, WhenFull::Reject)), above);
    assert_eq!(error(huge().grow_by(0)), PrefabError::ZeroBatch { prefab: "huge".into() });
    assert_eq!(
        error(huge().policy(no_limit)),
        PrefabError::RecycleWithoutLimit { prefab: "huge".into() }
    );
    assert_eq!(error(huge().prewarm(1 << 32)), too_many);
    assert_eq!(error(huge().grow_by(1 << 32)), too_many);
    assert_eq!(error(huge().limit(1 << 32, WhenFull::Reject)), too_many);
    assert_eq!(
        error(huge().prewarm(BILLIONS)),
        no_room(ReserveError::OutOfMemory { requested: BILLIONS })
    );
}

#[test]
fn a_later_prewarm_counts_the_objects_that_exist() {
    let mut pool = numbers("a").prewarm(3).limit(5, WhenFull::Reject).build().unwrap();
    spawn(&mut pool, 0);
    assert_eq!(
        pool.prewarm(3),
        Err(PrefabError::PrewarmAboveLimit { prefab: "a".into(), prewarm: 6, limit: 5 })
    );
    assert_eq!((pool.prewarm(2), pool.stats().built), (Ok(()), 5));
}

#[test]
fn a_refused_registration_changes_nothing() {
    for prefabs in 1..=2 {
        let mut pool = numbers("goblin").prewarm(2).build().unwrap();
        let id = if prefabs == 2 { pool.register(numbers("orc")) } else { pool.prefab("goblin") }
            .unwrap();
        let (handle, report) = (pool.spawn_from(id, |_| {}).unwrap(), pool.report());

        assert!(
            pool.register(numbers("troll").prewarm(2).limit(1, WhenFull::RecycleOldest)).is_err()
        );
        assert_eq!(
            pool.register(numbers("goblin")),
            Err(PrefabError::Duplicate { prefab: "goblin".into() })
        );
        assert_eq!((pool.report(), pool.prefab_of(handle)), (report, Some(id)));
        assert!(pool.register(numbers("troll").prewarm(1)).is_ok());
    }
}

#[test]
fn each_object_goes_home_to_its_own_prefab() {
    let mut pool = Prefab::new("goblin", || 10).limit(1, WhenFull::RecycleOldest).build().unwrap();
    let orc = pool.register(Prefab::new("orc", || 50).limit(1, WhenFull::Reject)).unwrap();
    let first_orc = pool.spawn_from(orc, |_| {}).unwrap();
    pool.spawn_batch(0..2, |_, _, _| {});
    assert!(pool.spawn_from(orc, |_| {}).is_err());

    pool.release(first_orc).unwrap();
    pool.spawn(|_| {}).unwrap();
    pool.spawn_from(orc, |_| {}).unwrap();
    assert_eq!(values(&pool), [50, 10]);
    let (orcs, all) = (pool.stats_of(orc).unwrap(), pool.stats());
    assert_eq!((orcs.rejected, orcs.recycled, all.recycled, all.built), (1, 0, 2, 2));
}

#[test]
fn events_tell_of_every_spawn_and_release_and_none_is_dropped() {
    let mut pool = numbers("a").limit(1, WhenFull::RecycleOldest).lifetime(1).build().unwrap();
    let unrecorded = spawn(&mut pool, 0);
    assert_eq!(
        pool.record_events(usize::MAX),
        Err(ReserveError::OutOfMemory { requested: usize::MAX })
    );
    pool.record_events(1).unwrap();
    let handle = spawn(&mut pool, 0);
    pool.advance(1, |_, _| {});

    let mut drain = pool.drain_events();
    assert_eq!(drain.next(), Some(Event::Released { handle: unrecorded, cause: Cause::Recycled }));
    std::mem::forget(drain);
    let rest: Vec<_> = pool.drain_events().collect();
    assert_eq!(
        rest,
        [Event::Spawned { handle }, Event::Released { handle, cause: Cause::Expired }]
    );
    assert_ne!(rest[0], rest[1]);
}

#[test]
fn a_copy_takes_on_the_prefabs_of_its_source_and_destroys_its_own_objects() {
    let log = Log::default();
    let mut source = log.hooked(Prefab::new("orc", || 50)).build().unwrap();
    let mut copy = log.hooked(numbers("goblin")).prewarm(5).build().unwrap();
    let handle = spawn(&mut source, 7);
    log.take();
    copy.clone_from(&source);
    assert_eq!(
        (copy[handle], copy.report(), log.take()),
        (7, source.report(), vec!["destroy 0".into(); 5])
    );
    assert_eq!(copy.spawn(|number| assert_eq!(*number, 50)), source.spawn(|_| {}));
}

#[test]
fn a_batch_follows_a_free_list_that_only_starts_like_a_word() {
    let mut pool = Pool::<u32>::with_capacity(64 * 64);
    pool.spawn_batch(0..64 * 64, |_, _, _| {});
    let strided = Vec::from_iter(pool.handles().step_by(64));
    strided.iter().rev().for_each(|&handle| pool.release(handle).unwrap());
    let spawned = pool.spawn_batch(strided, |new, _, old| assert_eq!(new.index(), old.index()));
    assert_eq!(spawned, 64);
}

#[test]
fn the_two_ends_of_a_pass_meet_once_wherever_that_is() {
    // Scattered slots, a run that ends within a word, an empty stretch, and more scattered slots.
    let is_live = |number: &u32| match number {
        100..270 => true,
        270..400 => false,
        _ => number % 3 == 0,
    };
    let mut pool = Pool::<u32>::with_capacity(500);
    (0..500).for_each(|number| _ = pool.spawn(|new| *new = number).unwrap());
    pool.retain(|_, number| is_live(number));
    let live: Vec<u32> = (0..500).filter(is_live).collect();

    fn check(mut pass: impl DoubleEndedIterator<Item = u32>, front: &[u32], back: &[u32]) {
        assert!(front.iter().all(|&number| pass.next() == Some(number)));
        assert!(back.iter().rev().all(|&number| pass.next_back() == Some(number)));
        assert_eq!((pass.next_back(), pass.next()), (None, None));
    }
    for (front, back) in (0..=live.len()).map(|middle| live.split_at(middle)) {
        check(pool.values().copied(), front, back);
        check(pool.values_mut().map(|number| *number), front, back);
    }
}
