//! A rewind takes back registrations, so that a wrong future leaves no trace.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use spawnpool::{
    Arena, Event, Handle, MultiCheckpoint, MultiPool, Pool, Prefab, PrefabError, Queue, SpawnError,
    WhenFull,
};

use crate::support::{Log, numbers, spawn};

fn bytes(state: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(state).unwrap()
}

const NAMES: [&str; 6] = ["fire", "ice", "bat", "smoke", "coin", "火"];

fn random_prefab<T: Default + 'static>(name: &str, rng: &mut Rng) -> Prefab<T> {
    let prefab = Prefab::new(name, T::default)
        .prewarm(rng.usize(..3) * rng.usize(..20))
        .grow_by(rng.usize(1..4));
    match rng.u8(..4) {
        0 => prefab.limit(40, WhenFull::RecycleOldest),
        1 => prefab.lifetime(rng.u64(..5)),
        _ => prefab,
    }
}

/// One call on a pool, chosen by what a game can see of it. Returns the handles that are then live.
fn play<T: Default + Clone + 'static>(pool: &mut Pool<T>, rng: &mut Rng) -> Vec<u64> {
    let id = rng.choice(pool.prefabs()).unwrap().0;
    match rng.u8(..18) {
        0..3 => _ = pool.spawn(|_| {}),
        3..6 => _ = pool.spawn_batch_from(id, 0..rng.u8(..30), |_, _, _| {}),
        6..8 => pool.retain(|_, _| rng.bool()),
        8 => pool.advance(rng.u64(..3), |_, _| {}),
        9 => pool.refill().unwrap(),
        10 => pool.trim(rng.usize(..4)),
        11 => pool.shrink(),
        12 => pool.unload(id).unwrap(),
        13 => {
            let mut queues = [Queue::new(id, rng.usize(..4), 0)];
            pool.open_queues(&mut queues).unwrap();
            _ = queues[0].spawn(());
            if rng.bool() {
                pool.shrink();
            }
            if rng.bool() {
                pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
            }
        }
        14 => {
            let first = pool.handles().next().unwrap_or_default().to_bits();
            let near = Handle::from_bits(first.wrapping_add(rng.u64(..60))).unwrap_or_default();
            _ = pool.spawn_at(near, id, |_| {});
        }
        15 | 16 => {
            let other = random_prefab::<T>("other", rng).limit(rng.usize(40..50), WhenFull::Reject);
            let other = other.build().unwrap();
            let mut policy = other.policy_of(other.prefab("other").unwrap()).unwrap();
            policy.when_full = pool.policy_of(id).unwrap().when_full;
            _ = pool.set_policy(id, policy);
        }
        _ if rng.bool() => pool.restart(NAMES[rng.usize(..6)]),
        _ => pool.load(pool.checkpoint()).unwrap(),
    }
    pool.check_invariants();
    pool.handles().map(Handle::to_bits).collect()
}

/// Reads every event, and checks that they tell exactly which objects there are.
fn listen(pool: &mut Pool<u32>, heard: &mut BTreeSet<Handle<u32>>) {
    for event in pool.drain_events() {
        match event {
            Event::Spawned { handle } => assert!(heard.insert(handle)),
            Event::Released { handle, .. } => assert!(heard.remove(&handle)),
        }
    }
    assert_eq!(*heard, pool.handles().collect());
}

#[test]
fn a_pool_that_plays_any_wrong_future_and_rewinds_equals_a_twin_that_never_did() {
    let step_in = |game: u64, pool: &mut Pool<u32>, seed| {
        let rng = &mut Rng::with_seed(seed);
        let name = NAMES[rng.usize(..6)];
        // What a prefab is registered with is configuration, so each name has one recipe in a game.
        let recipe = |name: &str| {
            random_prefab(name, &mut Rng::with_seed(game + u64::from(name.as_bytes()[0])))
        };
        let registered = match rng.u8(..8) {
            0 => Some(pool.register(recipe(name))),
            1 => Some(pool.get_or_register(name, recipe)),
            _ => None,
        };
        (
            registered.map(|id| id.map(drop)),
            play(pool, rng),
            pool.report(),
            bytes(&pool.checkpoint()),
        )
    };
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let step = |pool: &mut _, step| step_in(seed, pool, step);
        let [mut pool, mut twin] = [(); 2].map(|()| numbers("a").build().unwrap());
        let start = pool.checkpoint();
        pool.record_events(0).unwrap();
        let mut heard = BTreeSet::new();
        for _ in 0..12 {
            let confirmed = pool.checkpoint();
            for _ in 0..rng.u8(..12) {
                // A wrong future may itself go back further.
                if rng.u8(..16) == 0 {
                    pool.rewind(&start).unwrap();
                }
                step(&mut pool, rng.u64(..));
                if rng.bool() {
                    listen(&mut pool, &mut heard);
                }
            }
            pool.rewind(&confirmed).unwrap();
            for seed in [rng.u64(..), rng.u64(..)] {
                assert_eq!(step(&mut pool, seed), step(&mut twin, seed));
                listen(&mut pool, &mut heard);
            }
        }
    }
}

#[test]
fn so_does_a_multi_pool_that_starts_empty() {
    type All = (u32, char);
    fn step_on<T: Default + Clone + Send + Sync + 'static>(
        pools: &mut MultiPool,
        rng: &mut Rng,
    ) -> Vec<u64> {
        let name = NAMES[rng.usize(..6)];
        let Ok(id) = pools.get_or_register::<T>(name, |name| random_prefab(name, rng)) else {
            return Vec::new();
        };
        _ = pools.spawn(id, |_| {});
        play::<T>(pools.pool_mut().unwrap(), rng)
    }
    let step = |pools: &mut MultiPool, seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut live = Vec::new();
        match rng.u8(..9) {
            0..3 => live = step_on::<u32>(pools, rng),
            3..5 => live = step_on::<char>(pools, rng),
            5 => pools.advance(1, |_, _| {}),
            6 => pools.refill().unwrap(),
            7 => pools.restart(NAMES[rng.usize(..6)]),
            _ => pools.load(pools.checkpoint::<All>().unwrap()).unwrap(),
        }
        let saves =
            [bytes(&pools.checkpoint::<All>().unwrap()), bytes(&pools.snapshot::<All>().unwrap())];
        (live, pools.report(), format!("{pools:?}"), saves)
    };
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let [mut pools, mut twin] = [(); 2].map(|()| MultiPool::new());
        for _ in 0..12 {
            let confirmed = pools.checkpoint::<All>().unwrap();
            (0..rng.u8(..8)).for_each(|_| _ = step(&mut pools, rng.u64(..)));
            pools.rewind(&confirmed).unwrap();
            let seed = rng.u64(..);
            assert_eq!(step(&mut pools, seed), step(&mut twin, seed));
        }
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

/// The second release wrote this after `get_or_register("fire")`, a rewind, and a spawn of "ice".
#[test]
fn a_save_that_is_named_after_a_prefab_that_it_lacks_loads() {
    let saved: MultiCheckpoint<(u32,)> =
        serde_json::from_str(include_str!("../golden/v2-rewound.json")).unwrap();
    let mut pools = MultiPool::new();
    saved.prefabs().for_each(|(name, _)| _ = pools.get_or_register(name, numbers));
    pools.load(saved).unwrap();
    let under_the_old_name = spawn(&mut numbers("fire").build().unwrap(), 0);
    assert_eq!((pools[under_the_old_name], &*pools.report().rows[0].prefab), (7, "ice"));
}

#[test]
fn a_multi_checkpoint_loads_types_that_are_not_clone() {
    #[derive(Default, Serialize, Deserialize)]
    struct Unique(u8);
    let [mut played, mut loaded] = [(); 2].map(|()| MultiPool::new());
    let id = played.register(Prefab::new("a", Unique::default)).unwrap();
    let handle = played.spawn(id, |unique| unique.0 = 7).unwrap();
    let saved: MultiCheckpoint<(Unique,)> =
        postcard::from_bytes(&bytes(&played.snapshot::<(Unique,)>().unwrap())).unwrap();
    saved.prefabs().for_each(|(name, _)| _ = loaded.register(Prefab::new(name, Unique::default)));
    loaded.load(saved).unwrap();
    assert_eq!(loaded[handle].0, 7);
}

#[test]
fn whatever_came_before_a_restarted_pool_plays_as_a_new_one() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut pool = random_prefab::<u32>("first", rng).build().unwrap();
        for name in &NAMES[..rng.usize(..4)] {
            pool.register(random_prefab(name, rng)).unwrap();
        }
        (0..rng.u8(..40)).for_each(|_| _ = play(&mut pool, rng));
        pool.restart("level 2");

        let mut policies = pool.prefabs().map(|(id, name)| (name, pool.policy_of(id).unwrap()));
        let mut new = numbers("level 2").policy(policies.next().unwrap().1).build().unwrap();
        policies.for_each(|(name, policy)| _ = new.register(numbers(name).policy(policy)).unwrap());
        let mut same_rng = rng.clone();
        for step in 0..40 {
            assert_eq!(play(&mut pool, rng), play(&mut new, &mut same_rng), "{seed}, {step}");
        }
    }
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

#[test]
fn an_arena_that_reserved_and_its_loaded_save_have_the_same_bytes_after_a_shrink() {
    for refilled in 0..5 {
        let mut arena = Arena::from_iter(0..4_u32);
        arena.retain(|_, value| *value == 3);
        arena.shrink();
        arena.extend(0..refilled);
        arena.reserve(100);
        let mut loaded: Arena<u32> = postcard::from_bytes(&bytes(&arena)).unwrap();
        arena.shrink();
        loaded.shrink();
        assert_eq!(bytes(&arena), bytes(&loaded), "{refilled}");
        assert_eq!(arena.insert(0), loaded.insert(0));
    }
}
