//! Panics in the calls of a multi-pool.

use super::*;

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
    let calls: [Call<MultiPool>; 12] = [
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
        ("restart", |pools| {
            pools.pool_mut::<[Bomb; 1]>().unwrap().prewarm(2).unwrap();
            pools.restart("level 2");
        }),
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
fn a_panic_while_a_rewind_cleans_or_moves_objects_leaves_all_pools_old_or_all_new() {
    type All = (Bomb, [Bomb; 1]);
    let set_up = || {
        let mut pools = MultiPool::new();
        pools.register(Prefab::reusing("a", |_| Bomb::new())).unwrap();
        pools.register(Prefab::reusing("b", |_| [Bomb::new()])).unwrap();
        let spawn_both =
            |pools: &mut MultiPool| ["a", "b"].map(|name| pools.spawn_named(name, |_| {}).unwrap());
        let [low, _, high] = [(); 3].map(|()| spawn_both(&mut pools));
        low.into_iter().for_each(|handle| pools.release_any(handle).unwrap());
        pools.shrink();
        let checkpoint = pools.checkpoint::<All>().unwrap();
        high.into_iter().for_each(|handle| pools.release_any(handle).unwrap());
        (0..3).for_each(|_| _ = spawn_both(&mut pools));
        (pools, checkpoint)
    };
    let rewind_and_retake = |(pools, checkpoint): &mut (MultiPool, _)| {
        let mut larger = pools.checkpoint::<All>().unwrap();
        pools.rewind::<All>(checkpoint).unwrap();
        pools.checkpoint_into(&mut larger).unwrap();
    };
    at_every_point("rewind", set_up, rewind_and_retake, |(pools, _)| {
        let (one, other) = pools.pools_mut::<All>().unwrap();
        one.check_invariants();
        other.check_invariants();
        assert!([(2, 2), (4, 4)].contains(&(one.len(), other.len())));
    });
}
