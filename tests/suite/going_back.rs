//! What a rewind or a load brings back beside the objects, and what a later build may change.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spawnpool::{
    Cause, Event, Handle, LoadError, MultiCheckpoint, MultiPool, Policy, Pool, Prefab, PrefabError,
    Skip, WhenFull,
};

use crate::support::{Log, allocations, numbers, spawn, tune, values};

fn next_life(pool: &mut Pool<u32>) -> Option<u64> {
    let handle = spawn(pool, 0);
    pool.ticks_left(handle)
}

#[test]
fn a_rewind_undoes_a_policy_even_one_whose_higher_limit_was_used() {
    let mut pool = numbers("a").lifetime(10).limit(2, WhenFull::Reject).build().unwrap();
    let registered = pool.checkpoint();
    tune(&mut pool, |policy| (policy.lifetime, policy.limit) = (Some(99), Some(9)));
    pool.spawn_batch(0..5, |_, _, _| {});
    let tuned = pool.checkpoint();
    let count = allocations(|| {
        for (checkpoint, life) in [(&registered, 10), (&tuned, 99)] {
            pool.rewind(checkpoint).unwrap();
            assert_eq!(pool.policy_of(pool.prefab("a").unwrap()).unwrap().lifetime, Some(life));
        }
    });
    assert_eq!((count, pool.len()), (0, 5));
}

#[test]
fn a_save_has_a_policy_that_was_set_in_play_and_not_one_that_was_registered() {
    let build = |life| numbers("a").lifetime(life).build().unwrap();
    let (mut played, mut later) = (build(10), build(20));
    let untuned = json!(played);
    tune(&mut played, |policy| policy.lifetime = Some(u64::MAX));
    later.restore(json!(played)).unwrap();
    assert_eq!(next_life(&mut later), Some(u64::MAX));
    later.restore(untuned).unwrap();
    assert_eq!(next_life(&mut later), Some(20));
}

#[test]
fn a_save_of_an_old_format_leaves_the_policy() {
    let mut pool = numbers("goblin").build().unwrap();
    let (id, mut policy) = (pool.prefab("goblin").unwrap(), Policy::default());
    policy.lifetime = Some(7);
    pool.set_policy(id, policy).unwrap();
    pool.restore(&mut serde_json::Deserializer::from_str(include_str!("../golden/v1-pool.json")))
        .unwrap();
    assert_eq!(next_life(&mut pool), Some(7));
}

#[test]
fn a_rewind_announces_what_differs_and_a_load_everything() {
    let mut pool = numbers("a").build().unwrap();
    pool.record_events(16).unwrap();
    let [stays, returns, sleeps] = [1, 2, 3].map(|value| spawn(&mut pool, value));
    pool.suspend(sleeps).unwrap();
    let checkpoint = pool.checkpoint();
    pool.drain_events().for_each(drop);
    pool.release(returns).unwrap();
    let vanishes = spawn(&mut pool, 4);

    let came = |handle| Event::Spawned { handle };
    let went = |handle| Event::Released { handle, cause: Cause::Released };
    pool.rewind(&checkpoint).unwrap();
    let unread = [went(returns), came(vanishes)];
    assert_eq!(
        Vec::from_iter(pool.drain_events()),
        [unread, [went(vanishes), came(returns)]].concat()
    );
    pool.load(checkpoint).unwrap();
    let all = [stays, returns, sleeps];
    assert_eq!(Vec::from_iter(pool.drain_events()), [all.map(went), all.map(came)].concat());
}

#[test]
fn a_lower_limit_recycles_the_oldest_unless_it_rejects() {
    let mut played = numbers("a").limit(40, WhenFull::RecycleOldest).build().unwrap();
    played.spawn_batch(0..45, |_, decal, number| *decal = number);
    let log = Log::default();
    let mut later = log.hooked(numbers("a")).limit(30, WhenFull::RecycleOldest).build().unwrap();
    let over_limit = Err(LoadError::OverLimit { prefab: "a".into(), live: 40, limit: 30 });
    assert_eq!(later.rewind(&played.checkpoint()), over_limit);
    later.restore(json!(played)).unwrap();
    assert_eq!(BTreeSet::from_iter(values(&later)), (15..45).collect());
    assert_eq!(log.take(), Vec::from_iter((5..15).map(|number| format!("Recycled {number}"))));

    let mut strict = numbers("a").limit(30, WhenFull::Reject).build().unwrap();
    assert_eq!(strict.load(played.checkpoint()), over_limit);
}

#[test]
fn a_prefab_that_is_gone_is_left_out_unless_it_has_objects() {
    let mut played = MultiPool::new();
    let bat = played.register(numbers("bat").prewarm(2)).unwrap();
    let orc = played.register(numbers("orc")).unwrap();
    let rune = played.register(Prefab::new("rune", || 'a').prewarm(1)).unwrap();
    let (stale, kept) =
        (played.spawn(bat, |_| {}).unwrap(), played.spawn(orc, |orc| *orc = 7).unwrap());
    let mut later = MultiPool::new();
    let orc = later.register(numbers("orc")).unwrap();
    let refused = later.load(played.checkpoint::<(u32, char)>().unwrap());
    assert!(matches!(refused, Err(LoadError::Prefab(PrefabError::Unknown { .. }))));

    played.release(stale).unwrap();
    let bytes = postcard::to_stdvec(&played.snapshot::<(char, u32)>().unwrap()).unwrap();
    later.restore::<(u32,), _>(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    let next = later.spawn(orc, |_| {}).unwrap();
    assert_eq!((later[kept], next.index(), later.contains(stale)), (7, stale.index(), false));
    later.load(played.checkpoint::<(u32, char)>().unwrap()).unwrap();
    assert!(later.checkpoint::<(u32,)>().unwrap().prefabs().map(|(name, _)| name).eq(["orc"]));

    played.spawn(rune, |_| {}).unwrap();
    let error = later.restore::<(u32,), _>(json!(played.snapshot::<(char, u32)>().unwrap()));
    assert!(error.unwrap_err().to_string().contains(r#"no prefab is named "rune""#));
}

#[test]
fn an_old_save_loads_though_the_first_prefab_of_its_pool_is_gone() {
    let prefab = |name, live, free| {
        json!({"name": name, "live": live, "free": free, "retired": [], "peak": 1,
               "grown": 0, "destroyed": 0, "recycled": 0, "rejected": 0})
    };
    let prefabs = [prefab("bat", json!([]), json!([0])), prefab("orc", json!([[1, 7]]), json!([]))];
    let slots = json!({"count": 2, "origin": 0, "steps": [2, 1]});
    let pool = json!({"slots": slots, "prefabs": prefabs, "now": "0", "timers": [], "peak": 1});
    let mut pools = MultiPool::new();
    pools.register(numbers("orc")).unwrap();
    pools.restore::<(u32,), _>(json!({"format_version": 1, "state": {"bat": pool}})).unwrap();
    assert_eq!(values(pools.pool().unwrap()), [7]);
}

#[test]
fn a_restart_gives_each_pool_its_own_handles_also_those_registered_later() {
    let level = |name, has_letters| {
        let mut pools = MultiPool::new();
        pools.register(numbers("a")).unwrap();
        if has_letters {
            pools.register(Prefab::new("b", || 'b')).unwrap();
        }
        pools.restart(name);
        pools
    };
    let spawn_both = |pools: &mut MultiPool| {
        pools.get_or_register("b", |name| Prefab::new(name, || 'b')).unwrap();
        ["a", "b"].map(|name| pools.spawn_named(name, |_| {}).unwrap())
    };
    let mut early = level("cave", true);
    let [number, letter] = spawn_both(&mut early);
    assert_ne!(number.to_bits(), letter.to_bits());
    assert_eq!(early.resolve(letter.to_bits()), Some(letter));

    let (mut late, mut rewound, mut loaded) =
        (level("cave", false), level("sea", false), level("sky", false));
    assert_eq!(
        spawn_both(&mut level("sea", true)).map(|own| [number, letter].contains(&own)),
        [false; 2]
    );
    rewound.rewind(&late.checkpoint::<(u32, char)>().unwrap()).unwrap();
    loaded.restore::<(u32, char), _>(json!(late.snapshot::<(u32, char)>().unwrap())).unwrap();
    for pools in [&mut late, &mut rewound, &mut loaded] {
        assert_eq!(spawn_both(pools), [number, letter]);
    }
}

#[derive(Default)]
struct Sound;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Orc {
    roars: Vec<Handle<Sound>>,
}

type Saved = (Orc, Skip<Sound>);

fn play_sound(pools: &mut MultiPool) -> Handle<Sound> {
    let sound = pools.get_or_register("sound", |name| Prefab::new(name, || Sound)).unwrap();
    pools.spawn(sound, |_| {}).unwrap()
}

/// Plays run after run, each from what the last one saved. Only the orc's own fields ever change.
fn assert_roars_stay_refused<S>(save: fn(&MultiPool) -> S, load: fn(&mut MultiPool, S)) {
    for has_menu in [true, false] {
        let mut last = None;
        for _ in 0..5 {
            let mut pools = MultiPool::new();
            let orc = pools.register(Prefab::new("orc", Orc::default)).unwrap();
            let music = has_menu.then(|| play_sound(&mut pools));
            match last.take() {
                Some(saved) => {
                    load(&mut pools, saved);
                    assert_eq!(
                        (pools.len(), music.is_some_and(|own| pools.contains(own))),
                        (1, false)
                    );
                }
                None => _ = pools.spawn(orc, |_| {}),
            }
            let roar = play_sound(&mut pools);
            let orc = pools.pool_mut::<Orc>().unwrap().values_mut().next().unwrap();
            assert!(!orc.roars.contains(&roar));
            orc.roars.push(roar);
            last = Some(save(&pools));
        }
    }
}

#[test]
fn a_saved_handle_into_a_skipped_pool_is_refused_run_after_run() {
    assert_roars_stay_refused::<Value>(
        |pools| json!(pools.snapshot::<Saved>().unwrap()),
        |pools, save| pools.restore::<Saved, _>(save).unwrap(),
    );
    assert_roars_stay_refused::<MultiCheckpoint<Saved>>(
        |pools| pools.checkpoint().unwrap(),
        |pools, checkpoint| pools.load(checkpoint).unwrap(),
    );
}

#[test]
fn a_skipped_pool_changes_no_bytes_and_a_rewind_leaves_it_alone() {
    let mut pools = MultiPool::new();
    pools.register(Prefab::new("orc", Orc::default)).unwrap();
    let before = json!(pools.checkpoint::<Saved>().unwrap());
    play_sound(&mut pools);
    pools.load(pools.checkpoint::<Saved>().unwrap()).unwrap();
    let (checkpoint, sound) = (pools.checkpoint::<Saved>().unwrap(), play_sound(&mut pools));
    pools.rewind(&checkpoint).unwrap();
    assert!(pools.contains(sound));
    assert_eq!(json!(pools.checkpoint::<Saved>().unwrap()), before);
}

#[test]
fn a_rewind_past_a_replacement_is_refused_and_a_load_is_not() {
    let mut pool = numbers("a").build().unwrap();
    spawn(&mut pool, 1);
    let before = pool.checkpoint();
    pool.replace_prefab(pool.prefab("a").unwrap(), numbers("a")).unwrap();
    let after = pool.checkpoint();
    assert_eq!(
        pool.rewind(&before).unwrap_err().to_string(),
        r#"prefab "a" was replaced after the checkpoint was taken: use `load`, not `rewind`"#
    );
    pool.rewind(&after).unwrap();
    pool.load(before).unwrap();
    assert_eq!(values(&pool), [1]);
}

#[test]
fn loading_a_pools_own_checkpoint_gives_what_rewinding_gives() {
    let [loaded, rewound] = [true, false].map(|loads| {
        let mut pools = MultiPool::new();
        let empty = pools.checkpoint::<(u32,)>().unwrap();
        ["x", "y"].into_iter().for_each(|name| _ = pools.register(numbers(name)));
        let both = pools.checkpoint::<(u32,)>().unwrap();
        pools.rewind(&empty).unwrap();
        pools.register(numbers("y")).unwrap();
        if loads { pools.load(both) } else { pools.rewind(&both) }.unwrap();
        let pool = pools.pool_mut().unwrap();
        let handle = spawn(pool, 0);
        assert_eq!(pool.prefab_of(handle), pool.prefab("x").ok());
        json!(pools.snapshot::<(u32,)>().unwrap())
    });
    assert_eq!(loaded, rewound);
}
