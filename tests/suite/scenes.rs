//! Prefabs that are replaced, and their parked objects.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use spawnpool::{Handle, HandleError, MultiPool, Pool, Prefab, PrefabError, Queue, WhenFull};

use crate::support::{BILLIONS, Huge, Log, allocations, numbers, panic_message, spawn};

/// Its factory, its hook and each of its objects hold `assets`.
fn prop(name: &str, assets: &Arc<u32>) -> Prefab<Arc<u32>> {
    let (for_factory, for_hook) = (assets.clone(), assets.clone());
    Prefab::new(name, move || for_factory.clone()).on_spawn(move |own| assert_eq!(*own, for_hook))
}

#[test]
fn the_old_objects_leave_by_the_old_hooks() {
    let (old, new) = (Log::default(), Log::default());
    let mut pool = old.watched("a").prewarm(3).build().unwrap();
    let id = pool.prefab("a").unwrap();
    let [live, suspended] = [1, 2].map(|value| spawn(&mut pool, value));
    pool.suspend(suspended).unwrap();
    old.take();

    pool.replace_prefab(id, new.watched("a").prewarm(2).lifetime(4)).unwrap();
    assert_eq!(old.take(), ["Released 2", "Released 1", "destroy 1", "destroy 2", "destroy 0"]);
    assert_eq!(new.take(), ["make"; 2]);
    let next = pool.spawn_from(id, |_| {}).unwrap();
    assert_eq!((next.index(), pool.ticks_left(next), pool.stats().destroyed), (0, Some(4), 3));
    assert_eq!([pool.release(live), pool.resume(suspended)], [Err(HandleError::Stale); 2]);
}

#[test]
fn a_thousand_scenes_free_their_assets_and_keep_the_slot_count_flat() {
    let lasting = Arc::new(0);
    let mut assets = Arc::new(1);
    let mut pool = prop("crate", &assets).prewarm(20).build().unwrap();
    let id = pool.prefab("crate").unwrap();
    let player = pool.register(prop("player", &lasting).prewarm(1)).unwrap();
    let player = pool.spawn_from(player, |_| {}).unwrap();
    let mut queues = [Queue::new(id, 1, 0)];

    for scene in 2..1002 {
        pool.spawn_batch(0..scene % 10, |_, _, _| {});
        pool.open_queues(&mut queues).unwrap();
        let promised = queues[0].spawn(()).unwrap();
        let old = std::mem::replace(&mut assets, Arc::new(scene));
        pool.replace_prefab(id, prop("crate", &assets).prewarm(20 - scene as usize % 7)).unwrap();
        assert_eq!(Arc::strong_count(&old), 1);

        pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
        assert_eq!((*pool[promised], *pool[player]), (scene, 0));
        assert!(pool.slot_count() <= 22, "the prewarm, the player and the queue's share");
    }
    pool.check_invariants();
}

#[test]
fn a_refused_replacement_changes_nothing() {
    let log = Log::default();
    let mut pool = log.watched("a").prewarm(2).build().unwrap();
    let id = pool.prefab("a").unwrap();
    let foreign = Pool::<u32>::default().prefab("default").unwrap();
    spawn(&mut pool, 1);
    let before = (pool.checkpoint(), pool.report());
    log.take();

    let too_many = numbers("a").prewarm(9).limit(8, WhenFull::Reject);
    assert!(matches!(
        pool.replace_prefab(id, too_many),
        Err(PrefabError::PrewarmAboveLimit { .. })
    ));
    assert!(matches!(pool.replace_prefab(id, numbers("b")), Err(PrefabError::Misnamed { .. })));
    assert_eq!(pool.replace_prefab(foreign, numbers("a")), Err(PrefabError::ForeignId));
    assert_eq!(((pool.checkpoint(), pool.report()), log.take().len()), (before, 0));

    let huge = || Prefab::<Huge>::new("a", || [0; size_of::<Huge>()]);
    let mut pool = huge().build().unwrap();
    let handle = pool.spawn(|_| {}).unwrap();
    let refused = pool.replace_prefab(pool.prefab("a").unwrap(), huge().prewarm(BILLIONS));
    assert!(matches!(refused, Err(PrefabError::NoRoom { .. })) && pool.contains(handle));
}

#[test]
fn parked_mut_reaches_one_prefabs_parked_objects_wherever_they_wait() {
    let mut pool = numbers("a").prewarm(1).grow_by(5).build().unwrap();
    let id = pool.prefab("a").unwrap();
    let other = pool.register(numbers("b").prewarm(2)).unwrap();
    pool.spawn_batch(0..6, |_, number, value| *number = value);
    pool.retain(|_, number| *number == 5);
    let mut queues = [Queue::<_, ()>::new(id, 2, 0)];
    pool.open_queues(&mut queues).unwrap();

    assert_eq!(pool.parked_mut(id).unwrap().map(|number| *number = 9).count(), 5);
    assert!(pool.values().eq(&[5]) && pool.parked_mut(other).unwrap().all(|number| *number == 0));
}

#[test]
fn a_multi_pool_names_what_it_cannot_unload_or_find() {
    let mut pools = MultiPool::new();
    pools.register(numbers("a").prewarm(2)).unwrap();
    assert!(matches!(pools.unload::<char>("a"), Err(PrefabError::WrongArchetype { .. })));
    assert!(matches!(pools.unload::<u32>("b"), Err(PrefabError::Unknown { .. })));
    assert!(matches!(pools.policy_of("b"), Err(PrefabError::Unknown { .. })));
    assert_eq!(pools.report().rows[0].stats.parked, 2);
}

#[test]
fn a_panic_in_an_old_hook_leaves_a_queue_and_a_spawn_making_one_kind() {
    for destroyed_before_the_panic in 0..4 {
        let destroyed = AtomicUsize::new(0);
        let panics_once = move |_: &mut u32| {
            assert!(destroyed.fetch_add(1, Relaxed) != destroyed_before_the_panic, "the hook");
        };
        let mut pool = Prefab::new("a", || 1).prewarm(2).on_destroy(panics_once).build().unwrap();
        let id = pool.prefab("a").unwrap();
        let mut queues = [Queue::new(id, 2, 0)];
        pool.open_queues(&mut queues).unwrap();
        let message = panic_message(|| _ = pool.replace_prefab(id, Prefab::new("a", || 2)));
        assert_eq!(message, "the hook");

        let queued = queues[0].spawn(()).unwrap();
        pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
        pool.spawn_batch(0..8, |_, _, _| {});
        assert!(pool.values().all(|&kind| kind == pool[queued]), "{pool:?}");
    }
}

#[test]
fn a_panic_in_an_old_hook_leaves_a_retired_slot_with_the_kind_that_a_spawn_makes() {
    let is_first = AtomicBool::new(true);
    let panics_once = move |_: &mut u32| assert!(!is_first.swap(false, Relaxed), "the hook");
    let mut pool = Prefab::new("a", || 1).on_destroy(panics_once).build().unwrap();
    let (id, first) = (pool.prefab("a").unwrap(), pool.spawn(|_| {}).unwrap());
    pool.release(first).unwrap();
    let last_use = Handle::from_bits(first.to_bits().wrapping_add(((1 << 31) - 2) << 32)).unwrap();
    pool.spawn_at(last_use, id, |_| {}).unwrap();
    let new = Prefab::new("a", || 2).prewarm(1);
    assert_eq!(panic_message(|| _ = pool.replace_prefab(id, new)), "the hook");
    assert_eq!(pool.stats().retired, 1);

    pool.restart("again");
    pool.spawn_batch(0..3, |_, _, _| {});
    assert!(pool.values().eq(&[2; 3]), "{pool:?}");
}

#[test]
fn a_rewind_to_the_present_allocates_nothing_after_a_smaller_replacement_and_queues() {
    for (old, new, share) in [(1, 0, 0), (8, 2, 3), (64, 1, 70), (100, 50, 20)] {
        let mut pool = numbers("a").prewarm(old).build().unwrap();
        let id = pool.prefab("a").unwrap();
        pool.replace_prefab(id, numbers("a").prewarm(new)).unwrap();
        let mut queues = [(); 2].map(|()| Queue::<_, ()>::new(id, share, 0));
        pool.open_queues(&mut queues).unwrap();
        let present = pool.checkpoint();
        assert_eq!(allocations(|| pool.rewind(&present).unwrap()), 0, "{old} to {new}");
    }
}
