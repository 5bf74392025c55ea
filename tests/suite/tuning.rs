//! Policies that change, priorities, age order, and expiry that acts.

use spawnpool::{Cause, Event, MultiPool, Policy, Pool, Prefab, PrefabError, SpawnError, WhenFull};

use crate::support::{Log, allocations, numbers, spawn, values};

fn policy(change: impl FnOnce(&mut Policy)) -> Policy {
    let mut policy = Policy::default();
    change(&mut policy);
    policy
}

#[test]
fn a_lowered_limit_recycles_the_oldest_or_is_refused() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).keep_age_order().build().unwrap();
    let (id, first) = (pool.prefab("a").unwrap(), spawn(&mut pool, 1));
    pool.spawn_batch([2, 3], |_, number, value| *number = value);
    pool.release(first).unwrap();
    spawn(&mut pool, 4);
    log.take();

    let refused = PrefabError::LimitBelowLive { prefab: "a".into(), live: 3, limit: 1 };
    assert_eq!(pool.set_policy(id, policy(|p| p.limit = Some(1))), Err(refused));
    let ring = policy(|p| (p.limit, p.when_full) = (Some(1), WhenFull::RecycleOldest));
    pool.set_policy(id, ring).unwrap();
    assert_eq!(log.take(), ["Recycled 2", "Recycled 3"]);
    assert_eq!((values(&pool), pool.clone().policy_of(id)), (vec![4], Ok(ring)));
}

#[test]
fn a_bad_policy_changes_nothing() {
    let mut pools = MultiPool::new();
    pools.register(numbers("a").prewarm(2)).unwrap();
    let before = pools.report();
    for bad in [
        policy(|p| p.grow_by = 0),
        policy(|p| p.when_full = WhenFull::RecycleOldest),
        policy(|p| (p.prewarm, p.limit) = (9, Some(8))),
        policy(|p| p.prewarm = usize::MAX),
    ] {
        assert_eq!(pools.set_policy("a", bad).err(), numbers("a").policy(bad).build().err());
    }
    assert!(matches!(pools.set_policy("b", Policy::default()), Err(PrefabError::Unknown { .. })));
    assert_eq!(pools.report(), before);
}

#[test]
fn a_new_lifetime_applies_to_new_spawns() {
    let mut pool = numbers("a").build().unwrap();
    let id = pool.prefab("a").unwrap();
    let handles = [Some(5), Some(9), None].map(|lifetime| {
        pool.set_policy(id, policy(|p| p.lifetime = lifetime)).unwrap();
        spawn(&mut pool, 0)
    });
    assert_eq!(handles.map(|handle| pool.ticks_left(handle)), [Some(5), Some(9), None]);
}

#[test]
fn the_least_important_voice_is_stolen_and_the_music_is_spared() {
    const MUSIC: u32 = 0;
    let mut pool = numbers("voice").prewarm(3).limit(3, WhenFull::Reject).build().unwrap();
    let id = pool.prefab("voice").unwrap();
    let [_, quiet, _] = [MUSIC, 1, 1].map(|priority| spawn(&mut pool, priority));
    pool.record_events(8).unwrap();
    let mut play = |priority| {
        pool.spawn_evicting(id, |_, &own| (own != MUSIC).then_some(own), |new| *new = priority)
    };
    assert_eq!(allocations(|| assert_eq!([MUSIC; 2].map(|p| play(p).unwrap().index()), [1, 2])), 0);
    assert!(matches!(play(9), Err(SpawnError::Full { limit: 3, .. })));
    assert_eq!((pool.stats().recycled, pool.stats().rejected), (2, 1));
    assert_eq!(pool.next_event(), Some(Event::Released { handle: quiet, cause: Cause::Recycled }));
}

#[test]
fn a_ring_of_four_after_six_spawns_is_drawn_in_order() {
    let mut pool = numbers("smoke").limit(4, WhenFull::RecycleOldest).build().unwrap();
    let plain = pool.register(numbers("plain")).unwrap();
    pool.spawn_batch(1..=6, |_, number, value| *number = value);
    let mut order = pool.oldest_first(pool.prefab("smoke").unwrap()).unwrap().map(|(_, &n)| n);
    assert!(order.clone().eq([3, 4, 5, 6]) && order.clone().rev().eq([6, 5, 4, 3]));
    assert_eq!((order.next_back(), order.next(), order.len()), (Some(6), Some(3), 2));
    assert!(order.eq([4, 5]));
    assert_eq!(
        pool.oldest_first(plain).err(),
        Some(PrefabError::NoAgeOrder { prefab: "plain".into() })
    );
}

#[test]
fn expiry_can_release_move_and_cancel_and_what_it_makes_due_waits() {
    let mut pool = numbers("a").prewarm(8).lifetime(0).build().unwrap();
    let [released, moved, cancelled, child, spared, _] =
        [0, 1, 2, 3, 4, 5].map(|n| spawn(&mut pool, n));
    let mut seen = Vec::with_capacity(8);
    let on_expire = |pool: &mut Pool<u32>, handle| {
        seen.push(pool[handle]);
        match pool[handle] {
            0 => [released, child].into_iter().for_each(|gone| pool.release(gone).unwrap()),
            1 => [moved, spared].into_iter().for_each(|own| pool.expire_after(own, 0).unwrap()),
            2 => pool.cancel_expiry(cancelled).unwrap(),
            _ => _ = spawn(pool, 6),
        }
    };
    assert_eq!(allocations(|| pool.advance_with(0, on_expire)), 0);
    assert_eq!((seen, values(&pool)), (vec![0, 1, 2, 5], vec![1, 2, 6, 4]));
    pool.advance(0, |_, _| {});
    assert_eq!(values(&pool), [2]);
}

#[test]
fn expiry_that_spawns_ends_even_at_the_end_of_time() {
    let mut pools = MultiPool::new();
    let shell = pools.register(numbers("shell").prewarm(4).lifetime(5)).unwrap();
    let blast = pools.register(Prefab::new("blast", || 'b').prewarm(4).lifetime(5)).unwrap();
    pools.spawn(shell, |_| {}).unwrap();
    let count = allocations(|| {
        for _ in 0..3 {
            pools.advance_with(u64::MAX, |pools, expired| {
                if expired.is::<u32>() {
                    pools.spawn(shell, |_| {}).unwrap();
                    pools.spawn(blast, |_| {}).unwrap();
                }
            });
        }
    });
    assert_eq!((count, pools.len()), (0, 2));
}

#[test]
fn a_policy_may_ask_for_every_slot_and_no_more() {
    let mut pool = numbers("a").build().unwrap();
    let id = pool.prefab("a").unwrap();
    let mut policy = pool.policy_of(id).unwrap();
    let accepted = [1, 0].map(|fewer| {
        policy.prewarm = u32::MAX as usize - fewer;
        pool.set_policy(id, policy).is_ok()
    });
    assert_eq!(accepted, [true, false]);
}

#[test]
fn a_prefab_starts_to_recycle_only_if_it_knows_its_oldest() {
    let ring = policy(|p| (p.limit, p.when_full) = (Some(2), WhenFull::RecycleOldest));
    let with_the_newest_in_slot_0 = |prefab: Prefab<u32>| {
        let mut pool = prefab.build().unwrap();
        let [first, _] = [1, 2].map(|value| spawn(&mut pool, value));
        pool.release(first).unwrap();
        spawn(&mut pool, 3);
        (pool.prefab("a").unwrap(), pool)
    };
    let (id, mut pool) = with_the_newest_in_slot_0(numbers("a"));
    assert_eq!(pool.set_policy(id, ring), Err(PrefabError::NoAgeOrder { prefab: "a".into() }));
    assert_eq!((pool.policy_of(id), values(&pool)), (Ok(Policy::default()), vec![3, 2]));
    pool.retain(|_, value| *value == 2);
    assert_eq!(pool.set_policy(id, ring), Ok(()), "one object has only one order");

    let (id, mut pool) = with_the_newest_in_slot_0(numbers("a").keep_age_order());
    pool.set_policy(id, ring).unwrap();
    spawn(&mut pool, 4);
    assert_eq!(values(&pool), [3, 4]);
}
