//! Suspended objects, detached handles, and one object among the others.

use spawnpool::{
    Arena, Event, Handle, HandleError, PrefabError, Queue, SpawnAtError, SpawnError, WhenFull,
};

use crate::support::{Log, allocations, numbers, panic_message, spawn, values};

#[test]
fn a_suspended_object_is_absent_and_comes_back_unnoticed() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).lifetime(10).build().unwrap();
    let [kept, other] = [1, 2].map(|value| spawn(&mut pool, value));
    pool.record_events(8).unwrap();
    pool.advance(4, |_, _| {});
    log.take();

    pool.suspend(kept).unwrap();
    assert_eq!((pool.len(), values(&pool), pool.get(kept)), (1, vec![2], None));
    let refusals = [pool.suspend(kept), pool.expire_after(kept, 1), pool.try_get(kept).map(drop)];
    assert_eq!(refusals, [Err(HandleError::Suspended); 3]);
    assert!(panic_message(|| _ = pool[kept]).contains("call `resume`"));
    assert_eq!(pool.resume(other), Err(HandleError::Live));
    pool.advance(5, |_, _| {});

    pool.resume(kept).unwrap();
    assert_eq!((pool[kept], pool.ticks_left(kept)), (1, Some(6)));
    assert_eq!((log.take().len(), pool.next_event()), (0, None));
}

#[test]
fn a_suspended_object_counts_toward_the_limit_and_is_never_recycled() {
    let mut pool = numbers("a").limit(2, WhenFull::RecycleOldest).build().unwrap();
    let id = pool.prefab("a").unwrap();
    let first = spawn(&mut pool, 1);
    pool.suspend(first).unwrap();
    let [_, third] = [2, 3].map(|value| spawn(&mut pool, value));
    pool.suspend(third).unwrap();

    assert!(matches!(pool.spawn(|_| {}), Err(SpawnError::Full { .. })));
    assert!(matches!(
        pool.spawn_evicting(id, |_, _| Some(0), |_| {}),
        Err(SpawnError::Full { .. })
    ));
    let mut smaller = pool.policy_of(id).unwrap();
    smaller.limit = Some(1);
    assert!(matches!(
        pool.set_policy(id, smaller),
        Err(PrefabError::LimitBelowLive { live: 2, .. })
    ));

    pool.resume(third).and(pool.resume(first)).unwrap();
    spawn(&mut pool, 4);
    assert_eq!(values(&pool), [1, 4], "the last to resume is the newest");
}

#[test]
fn each_way_of_releasing_takes_a_suspended_object_with_its_hook_and_event() {
    for way in 0..5 {
        let log = Log::default();
        let mut pool = log.hooked(numbers("a")).prewarm(1).build().unwrap();
        let id = pool.prefab("a").unwrap();
        let handle = spawn(&mut pool, 7);
        pool.suspend(handle).unwrap();
        pool.record_events(8).unwrap();
        log.take();
        match way {
            0 => pool.release(handle).unwrap(),
            1 => pool.release_all(),
            2 => pool.release_all_of(id).unwrap(),
            3 => pool.restart("b"),
            _ => {
                let mut queues = [Queue::new(id, 0, 1)];
                pool.open_queues(&mut queues).unwrap();
                queues[0].release(handle).unwrap();
                pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
            }
        }
        assert_eq!(log.take(), ["Released 7"]);
        assert!(
            matches!(pool.next_event(), Some(Event::Released { handle: own, .. }) if own == handle)
        );
        assert!(pool.resume(handle).is_err() && pool.stats().parked == 1);
    }
}

#[test]
fn the_report_has_a_column_for_suspended_objects_only_while_there_are_any() {
    let mut pool = numbers("a").build().unwrap();
    let handle = spawn(&mut pool, 1);
    let before = pool.report().to_string();
    pool.suspend(handle).unwrap();
    let text = pool.report().to_string();
    assert!(
        text.starts_with("prefab  live  suspended  parked")
            && text.contains("\na          0          1")
    );
    pool.resume(handle).unwrap();
    assert!(pool.report().to_string() == before && !before.contains("suspended"));
}

#[test]
fn a_mirror_keeps_a_held_slot() {
    let mut server = numbers("a").build().unwrap();
    let mut mirror = server.clone();
    let id = mirror.prefab("a").unwrap();
    let old = spawn(&mut server, 1);
    server.release(old).unwrap();
    let new = spawn(&mut server, 2);
    mirror.spawn_at(old, id, |_| {}).unwrap();
    mirror.suspend(old).unwrap();
    for handle in [old, new] {
        assert_eq!(
            mirror.spawn_at(handle, id, |_| {}),
            Err(SpawnAtError::Occupied { holder: old })
        );
    }
}

#[test]
fn only_the_first_suspend_or_detach_allocates() {
    let ring = numbers("a").prewarm(500).limit(500, WhenFull::RecycleOldest).lifetime(9);
    let mut pool = ring.build().unwrap();
    let mut arena = Arena::with_capacity(500);
    let first = spawn(&mut pool, 0);
    assert_eq!(allocations(|| pool.suspend(first).unwrap()), 2);
    assert_eq!(allocations(|| _ = arena.reserve_handle()), 2);

    pool.spawn_batch(1..500, |_, _, _| {});
    let mut checkpoint = pool.checkpoint();
    let play = || {
        for slot in 1..500 {
            pool.suspend(pool.handle_at(slot).unwrap()).unwrap();
            let handle = arena.insert(slot);
            assert_eq!(arena.detach(handle), Some(slot));
        }
        pool.checkpoint_into(&mut checkpoint);
        pool.resume(first).unwrap();
        pool.rewind(&checkpoint).unwrap();
        pool.release_all();
        arena.clear();
    };
    assert_eq!(allocations(play), 0);
}

#[test]
fn detached_handles_come_back_in_any_order_and_keep_their_slots_meanwhile() {
    let mut arena = Arena::new();
    let [a, b, c] = ['a', 'b', 'c'].map(|value| arena.insert(value));
    assert_eq!([a, b, c, a].map(|own| arena.detach(own)), [Some('a'), Some('b'), Some('c'), None]);
    arena.retain(|_, _| false);
    arena.shrink();
    assert_eq!(
        (arena.len(), arena.remove(a), arena.try_get(a)),
        (0, None, Err(HandleError::Detached))
    );
    let d = arena.insert('d');
    assert_eq!((d.index(), arena.forget(d)), (3, Err(HandleError::Live)));

    arena.reattach(b, 'B').and(arena.reattach(a, 'A')).unwrap();
    assert_eq!([arena.forget(c), arena.forget(c)], [Ok(()), Err(HandleError::Stale)]);
    assert_eq!([arena.reattach(c, 'C'), arena.reattach(Handle::NULL, 'N')], [Err('C'), Err('N')]);
    assert_eq!(arena.insert('e').index(), c.index());
    assert!(arena.values().eq(&['A', 'B', 'e', 'd']));

    arena.detach(a);
    arena.clear();
    assert_eq!((arena.insert('f').index(), arena.try_get(a)), (0, Err(HandleError::Stale)));
}

#[test]
fn the_others_are_the_live_objects_on_both_sides() {
    let mut pool = numbers("a").build().unwrap();
    let [a, gone, own, held, e] = [1, 2, 3, 4, 5].map(|value| spawn(&mut pool, value));
    pool.release(gone).and(pool.suspend(held)).unwrap();
    assert_eq!(pool.get_with_others(gone).err(), Some(HandleError::Stale));

    let (object, mut others) = pool.get_with_others(own).unwrap();
    let found = [a, gone, own, held, e].map(|handle| others.get(handle).copied());
    assert_eq!(found, [Some(1), None, None, None, Some(5)]);
    assert_eq!(format!("{others:?}"), format!("{{{a:?}: 1, {e:?}: 5}}"));
    assert!(others.get_mut(own).is_none());
    std::mem::swap(object, others.get_mut(e).unwrap());
    assert_eq!(values(&pool), [1, 5, 3]);
}
