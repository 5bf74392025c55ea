//! After any wrong future and a rewind, or after a restart, a pool plays as a twin with no such past.

use std::collections::BTreeSet;

use fastrand::Rng;
use spawnpool::{Event, Handle, MultiPool, Pool, Prefab, Queue, WhenFull};

use crate::support::{bytes, numbers};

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
