//! Prefabs whose registration a rewind has taken back.

use std::sync::Arc;

use spawnpool::{Handle, MultiPool, Policy, Pool, Prefab, PrefabError, SpawnError, WhenFull};

use crate::support::{Log, numbers, spawn};

#[test]
fn a_prefab_that_was_registered_since_replays_exactly() {
    type All = (u32, char);
    let play = |pools: &mut MultiPool| {
        pools.advance(3, |_, _| {});
        pools.spawn(pools.prefab::<u32>("a").unwrap(), |_| {}).unwrap();
        let smoke = pools.get_or_register("smoke", |name| numbers(name).prewarm(5)).unwrap();
        let letter = pools.register(Prefab::new("letter", || 'a').prewarm(2).lifetime(4)).unwrap();
        pools.advance(1, |_, _| {});
        (pools.spawn(smoke, |_| {}), pools.spawn(letter, |_| {}), pools.checkpoint::<All>())
    };
    let mut pools = MultiPool::new();
    pools.register(numbers("a")).unwrap();
    let before = pools.checkpoint::<All>().unwrap();
    let first = play(&mut pools);
    pools.rewind(&before).unwrap();
    assert_eq!(pools.checkpoint(), Ok(before));
    assert_eq!(play(&mut pools), first);
}

#[test]
fn any_use_of_a_prefab_that_was_taken_back_leaves_the_pool_as_if_it_had_not_mispredicted() {
    type Use = fn(&mut Pool<u32>, spawnpool::PrefabId<u32>);
    let uses: [(usize, Use); 3] = [
        (2, |pool, id| pool.set_policy(id, Policy::default()).unwrap()),
        (0, |pool, id| _ = pool.spawn_from(id, |_| {}).unwrap_err()),
        (2, |pool, id| _ = pool.prewarm_of(id, 1).unwrap_err()),
    ];
    for (size, use_it) in uses {
        let [rolled_back, twin] = [true, false].map(|mispredicts| {
            let mut pool = numbers("a").build().unwrap();
            let before = pool.checkpoint();
            let id =
                pool.register(numbers("late").prewarm(size).limit(size, WhenFull::Reject)).unwrap();
            if mispredicts {
                pool.rewind(&before).unwrap();
            }
            use_it(&mut pool, id);
            pool.checkpoint()
        });
        assert_eq!(rolled_back, twin);
    }
}

#[test]
fn refill_does_not_bring_back_a_prefab_that_a_rewind_took() {
    let mut pool = numbers("a").build().unwrap();
    let before = pool.checkpoint();
    for _ in 0..2 {
        pool.refill().unwrap();
        assert_eq!(spawn(&mut pool, 0).index(), 0);
        pool.register(numbers("bat").prewarm(4)).unwrap();
        pool.rewind(&before).unwrap();
    }
}

#[test]
fn an_id_from_before_the_rewind_registers_its_prefab_again_when_it_is_used() {
    type All = (u32, char);
    let [mut pools, mut twin] = [(); 2].map(|()| MultiPool::new());
    let empty = pools.checkpoint::<All>().unwrap();
    let fire = pools.register(numbers("fire").prewarm(2)).unwrap();
    let ice = pools.register(numbers("ice").prewarm(3)).unwrap();
    pools.register(Prefab::new("letter", || 'a')).unwrap();
    pools.rewind(&empty).unwrap();
    assert_eq!((pools.prefab("fire"), pools.report().rows.len()), (Ok(fire), 0));

    twin.register(Prefab::new("letter", || 'a')).unwrap();
    assert_eq!(pools.spawn_named("letter", |_| {}), twin.spawn_named("letter", |_| {}));
    for (id, prefab) in [(ice, numbers("ice").prewarm(3)), (fire, numbers("fire").prewarm(2))] {
        let own = twin.register(prefab).unwrap();
        assert_eq!(pools.spawn(id, |_| {}), twin.spawn(own, |_| {}));
    }
    assert_eq!((pools.report(), pools.checkpoint::<All>()), (twin.report(), twin.checkpoint()));
}

#[test]
fn a_name_that_is_registered_again_takes_the_new_prefab_and_lets_the_old_one_go() {
    let (log, assets) = (Log::default(), Arc::new(1));
    let mut pool = numbers("a").build().unwrap();
    let before = pool.checkpoint();
    let held = assets.clone();
    let old = pool.register(log.hooked(Prefab::new("b", move || *held)).prewarm(2)).unwrap();
    pool.rewind(&before).unwrap();

    let new = pool.register(Prefab::new("b", || 2).limit(1, WhenFull::Reject)).unwrap();
    assert_eq!(
        (new, Arc::strong_count(&assets), log.take()),
        (old, 1, vec!["destroy 1".to_owned(); 2])
    );
    pool.spawn_from(new, |&mut made_by| assert_eq!(made_by, 2)).unwrap();
    assert!(matches!(pool.spawn_from(new, |_| {}), Err(SpawnError::Full { limit: 1, .. })));
    let misnamed = pool.get_or_register("c", |_| numbers("d"));
    assert_eq!(misnamed, Err(PrefabError::Misnamed { prefab: "c".into(), actual: "d".into() }));
}

#[test]
fn a_refused_spawn_at_does_not_bring_back_a_prefab_that_a_rewind_took() {
    let log = Log::default();
    let mut pool = numbers("a").build().unwrap();
    let stale = spawn(&mut pool, 0);
    pool.release(stale).unwrap();
    let (live, start) = (spawn(&mut pool, 0), pool.checkpoint());
    let full = pool.register(log.watched("b").limit(0, WhenFull::Reject)).unwrap();
    let late = pool.register(log.watched("c").prewarm(3)).unwrap();
    pool.rewind(&start).unwrap();
    log.take();

    let nudged = |slots| Handle::from_bits(live.to_bits() + slots).unwrap();
    for (handle, id) in [
        (Handle::NULL, late),
        (stale, late),
        (live, late),
        (nudged(1 << 20), late),
        (nudged(1), full),
    ] {
        assert!(pool.spawn_at(handle, id, |_| {}).is_err());
        assert_eq!((pool.checkpoint(), log.take()), (start.clone(), vec![]), "{handle}");
    }
}

#[test]
fn a_prefab_that_is_woken_through_its_pool_has_a_twins_place_in_the_multi_pool() {
    let log = Log::default();
    let letter = || {
        let log = log.clone();
        Prefab::new("letter", || 'a').on_release(move |_, _| log.push("letter".into()))
    };
    let [mut pools, mut twin] = [(); 2].map(|()| MultiPool::new());
    let start = pools.checkpoint::<(u32, char)>().unwrap();
    pools.register(log.hooked(numbers("number"))).unwrap();
    pools.rewind(&start).unwrap();
    pools.register(letter()).and(twin.register(letter())).unwrap();
    twin.register(log.hooked(numbers("number"))).unwrap();

    let [hooks, twins_hooks] = [pools, twin].map(|mut pools| {
        spawn(pools.pool_mut().unwrap(), 1);
        pools.spawn_named("letter", |_| {}).unwrap();
        log.take();
        pools.release_all();
        (log.take(), pools.report())
    });
    assert_eq!(hooks, twins_hooks);
}
