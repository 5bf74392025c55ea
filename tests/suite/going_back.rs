//! What a rewind or a load brings back beside the objects, and what a later build may change.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spawnpool::{
    Cause, Checkpoint, Event, Handle, LoadError, MultiCheckpoint, MultiPool, Policy, Pool, Prefab,
    PrefabError, Skip, WhenFull,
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

#[test]
fn a_handle_of_a_type_that_is_registered_after_the_load_stays_stale() {
    type All = (char, u32);
    let ways: [fn(&mut MultiPool, Value); 3] = [
        |pools, save| pools.restore::<All, _>(save).unwrap(),
        |pools, save| pools.load(MultiCheckpoint::<All>::deserialize(save).unwrap()).unwrap(),
        |pools, save| pools.restore::<(u32, char), _>(save).unwrap(),
    ];
    let new_run = || {
        let mut pools = MultiPool::new();
        pools.register(Prefab::new("letter", || 'a')).unwrap();
        pools
    };
    let spawn_orc = |pools: &mut MultiPool| {
        let orc = pools.get_or_register("orc", numbers).unwrap();
        pools.spawn(orc, |_| {}).unwrap()
    };
    for (load, runs_between) in ways.into_iter().flat_map(|load| [(load, 0), (load, 2)]) {
        let mut pools = new_run();
        let old = spawn_orc(&mut pools);
        pools.release(old).unwrap();
        for _ in 0..=runs_between {
            let save = json!(pools.snapshot::<All>().unwrap());
            pools = new_run();
            load(&mut pools, save);
            assert!(pools.pool::<u32>().is_none());
        }
        let (mut copy, before) =
            (pools.try_clone::<All>().unwrap(), pools.checkpoint::<All>().unwrap());
        let mut eager = new_run();
        eager.register(numbers("orc")).unwrap();
        eager.load(before.clone()).unwrap();

        let new = spawn_orc(&mut pools);
        assert_eq!(pools.pool().unwrap().try_get(old), Err(spawnpool::HandleError::Stale));
        pools.rewind(&before).unwrap();
        assert_eq!(pools.checkpoint().unwrap(), before);
        assert_eq!([&mut pools, &mut copy, &mut eager].map(spawn_orc), [new; 3]);
    }
}

#[test]
fn a_type_that_is_not_registered_yet_is_found_by_its_prefabs_names_and_not_by_its_place() {
    type Later = (char, u8, u32);
    let mut played = MultiPool::new();
    played.register(Prefab::new("tower", || 'T')).unwrap();
    let boss = played.register(numbers("boss")).unwrap();
    played.register(numbers("minion")).unwrap();
    let dead = played.spawn(boss, |_| {}).unwrap();
    played.release(dead).unwrap();
    let first_trap = |pools: &mut MultiPool| {
        let trap = pools.get_or_register("trap", |name| Prefab::new(name, || 0_u8)).unwrap();
        pools.spawn(trap, |_| {}).unwrap()
    };
    for (first, saves_between) in [("boss", 0), ("minion", 0), ("boss", 2), ("minion", 2)] {
        let mut pools = MultiPool::new();
        pools.register(Prefab::new("tower", || 'T')).unwrap();
        pools.restore::<Later, _>(json!(played.snapshot::<(char, u32)>().unwrap())).unwrap();
        for _ in 0..saves_between {
            let bytes = postcard::to_stdvec(&pools.snapshot::<Later>().unwrap()).unwrap();
            pools.load::<(char, u8, u32, i8)>(postcard::from_bytes(&bytes).unwrap()).unwrap();
        }
        let before = pools.checkpoint::<Later>().unwrap();
        assert_eq!(first_trap(&mut pools), first_trap(&mut MultiPool::new()));
        let id = pools.register(numbers(first)).unwrap();
        let new = pools.spawn(id, |_| {}).unwrap();
        assert_eq!(pools.pool().unwrap().try_get(dead), Err(spawnpool::HandleError::Stale));
        assert_eq!(json!(pools.snapshot::<Later>().unwrap())["state"][0], 3, "none waits now");

        pools.rewind(&before).unwrap();
        assert!(pools.pool_mut().unwrap().spawn_at(dead, id, |_| {}).is_err());
        assert_eq!(pools.checkpoint().unwrap(), before);
        assert_eq!(pools.spawn(id, |_| {}), Ok(new));
    }
}

#[test]
fn a_pool_that_waits_a_second_time_goes_on_from_its_later_generations() {
    let (mut checkpoint, mut dead) = (MultiPool::new().checkpoint::<(u32,)>().unwrap(), Vec::new());
    for _ in 0..3 {
        let mut pools = MultiPool::new();
        pools.load(checkpoint).unwrap();
        let boss = pools.register(numbers("boss")).unwrap();
        let new = pools.spawn(boss, |_| {}).unwrap();
        assert!(!dead.contains(&new));
        dead.push(new);
        pools.release_all();
        checkpoint = pools.checkpoint().unwrap();
    }
}

#[test]
fn saved_generations_with_no_names_go_to_the_prefab_that_they_started_from() {
    let mut played = numbers("boss").build().unwrap();
    let dead = spawn(&mut played, 0);
    played.release(dead).unwrap();
    played.trim(0);
    let mut nameless = json!(played)["state"].take();
    (nameless[0]["prefabs"], nameless[0]["peak"]) = (json!([]), json!(0));
    let mut pools = MultiPool::new();
    let save = json!({"format_version": 4, "state": [1, 0, 0, [nameless]]});
    pools.restore::<(u8, u32), _>(save).unwrap();
    pools.register(numbers("boss")).unwrap();
    assert_eq!(spawn(pools.pool_mut().unwrap(), 0), spawn(&mut played, 0));
}

#[test]
fn rollback_allocates_nothing_while_a_saved_type_waits_to_be_registered() {
    let mut earlier_run = MultiPool::new();
    earlier_run.register(numbers("orc").prewarm(4)).unwrap();
    let mut pools = MultiPool::new();
    pools.load(earlier_run.checkpoint::<(u32,)>().unwrap()).unwrap();
    let (copy, mut checkpoint) =
        (pools.try_clone::<(u32,)>().unwrap(), pools.checkpoint::<(u32,)>().unwrap());
    let counts = [
        allocations(|| pools.checkpoint_into(&mut checkpoint).unwrap()),
        allocations(|| pools.rewind(&checkpoint).unwrap()),
        allocations(|| pools.try_clone_from::<(u32,)>(&copy).unwrap()),
    ];
    assert_eq!(counts, [0; 3]);
}

#[test]
fn no_load_gives_a_skipped_pool_a_name_that_it_has_had() {
    type All = (f32, Skip<char>);
    let new_run = || {
        let mut pools = MultiPool::new();
        pools
            .register(Prefab::new("depth", || 0.0_f32))
            .and(pools.register(Prefab::new("letter", || 'a')))
            .unwrap();
        pools
    };
    for (depths, is_one_run) in
        [([-5.0, -80.0, 0.25, 0.5], false), ([-5.0, -5.0, -80.0, -5.0], true)]
    {
        let (mut pools, mut letters) = (new_run(), Vec::new());
        let depth = pools.spawn_named("depth", |_| {}).unwrap().downcast::<f32>().unwrap();
        for value in depths {
            pools[depth] = value;
            let save = json!(pools.snapshot::<All>().unwrap());
            if !is_one_run {
                pools = new_run();
            }
            pools.restore::<All, _>(save).unwrap();
            let letter = pools.spawn_named("letter", |_| {}).unwrap();
            assert!(letters.iter().all(|&earlier| !pools.contains_any(earlier)));
            letters.push(letter);
        }
    }
}

#[test]
fn a_replacement_is_remembered_across_rewinds_and_loads() {
    let replace = |pool: &mut Pool<u32>| {
        pool.replace_prefab(pool.prefab("crate").unwrap(), numbers("crate")).unwrap()
    };
    let refused = Err(LoadError::Replaced { prefab: "crate".into() });
    let mut pool = numbers("a").build().unwrap();
    let without = pool.checkpoint();
    let id = pool.register(numbers("crate")).unwrap();
    pool.spawn_from(id, |_| {}).unwrap();
    let (with, mut other) = (pool.checkpoint(), pool.clone());

    pool.rewind(&without).unwrap();
    replace(&mut pool);
    assert_eq!(pool.rewind(&with), refused);
    assert_eq!(pool.rewind(&Checkpoint::deserialize(json!(with)).unwrap()), refused);
    let replaced = json!(pool);
    pool.rewind(&without).unwrap();
    pool.register(numbers("crate")).unwrap();
    assert_eq!(pool.rewind(&with), refused);

    other.restore(replaced).unwrap();
    assert_eq!(other.rewind(&with), Ok(()), "it has replaced nothing itself");
    replace(&mut other);
    other.load(with.clone()).unwrap();
    assert_eq!(other.rewind(&with), refused);
    assert_eq!(other.rewind(&other.checkpoint()), Ok(()));
}

#[test]
fn a_saved_policy_builds_nothing_at_the_load_and_a_bounded_batch_at_a_spawn() {
    let mut source = numbers("a").build().unwrap();
    tune(&mut source, |policy| (policy.prewarm, policy.grow_by) = (5_000_000, 5_000_000));
    let mut pool = numbers("a").prewarm(2).build().unwrap();
    pool.register(numbers("b").prewarm(3)).unwrap();
    pool.restore(json!(source)).unwrap();
    assert_eq!(
        (pool.slot_count(), pool.policy_of(pool.prefab("a").unwrap()).unwrap().grow_by),
        (3, 5_000_000)
    );
    for (spawns, objects) in [(1, 65_536), (65_536, 2 * 65_536), (65_536, 4 * 65_536)] {
        pool.spawn_batch(0..spawns, |_, _, _| {});
        assert_eq!(pool.slot_count(), 3 + objects);
    }
}

#[test]
fn a_damaged_checkpoint_cannot_be_written_and_equals_no_sound_one() {
    let pool = numbers("a").prewarm(1).build().unwrap();
    let sound = crate::format_3::in_format_3(&json!(pool));
    let mut save = sound.clone();
    save["state"]["suspended"] = json!([{"prefab": 7, "slot": 0, "ticks_left": null, "object": 1}]);
    let damaged = Checkpoint::<u32>::deserialize(&save).unwrap();
    assert!(damaged != Checkpoint::deserialize(sound).unwrap() && damaged != pool.checkpoint());
    assert!(
        serde_json::to_string(&damaged)
            .unwrap_err()
            .to_string()
            .contains("prefab 7, which is not listed")
    );

    let of_all = |state| json!({"format_version": 3, "state": state});
    let all =
        MultiCheckpoint::<(u32,)>::deserialize(of_all(json!([["a", save["state"]]]))).unwrap();
    assert_ne!(all, MultiCheckpoint::deserialize(of_all(json!([]))).unwrap());
    assert!(serde_json::to_string(&all).is_err());
}

#[test]
fn checkpoints_that_leave_other_policies_are_not_equal() {
    let save = crate::format_3::in_format_3(&json!(numbers("a").build().unwrap()));
    let old = Checkpoint::<u32>::deserialize(save).unwrap();
    let rewritten = Checkpoint::<u32>::deserialize(json!(old)).unwrap();
    assert!(old == old.clone() && old != rewritten);
    let limits = [old.clone(), rewritten].map(|checkpoint| {
        let mut pool = numbers("a").build().unwrap();
        tune(&mut pool, |policy| policy.limit = Some(9));
        pool.load(checkpoint).unwrap();
        pool.report().rows[0].policy.limit
    });
    assert_eq!(limits, [Some(9), None]);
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
fn a_failed_spawn_at_a_handle_from_before_a_restart_leaves_the_peaks_alone() {
    let mut pool = numbers("a").prewarm(2).build().unwrap();
    let other = pool.register(numbers("b").prewarm(2)).unwrap();
    pool.restart("x");
    spawn(&mut pool, 1);
    let raised_the_peak = pool.spawn_from(other, |_| {}).unwrap();
    pool.release(raised_the_peak).unwrap();
    spawn(&mut pool, 2);
    pool.restart("x");
    pool.try_spawn_from_with(other, |_, _| Err(())).unwrap_err();
    assert_eq!((pool.stats().peak, pool.stats_of(other).unwrap().peak), (2, 1));
    pool.restore(json!(pool)).unwrap();
}

#[test]
fn a_prefab_keeps_its_own_peak_when_the_others_are_gone() {
    let few = || numbers("few").limit(2, WhenFull::Reject);
    let mut played = few().build().unwrap();
    let many = played.register(numbers("many")).unwrap();
    spawn(&mut played, 1);
    played.spawn_batch_from(many, 0..500, |_, _, _| {}).unwrap();
    played.release_all_of(many).unwrap();
    for has_a_new_one in [true, false] {
        let mut later = few().build().unwrap();
        has_a_new_one.then(|| later.register(numbers("new")));
        later.restore(json!(played)).unwrap();
        assert_eq!((later.report().rows[0].stats.peak, later.stats().peak), (1, 1));
    }
}

#[test]
fn a_load_leaves_the_clock_of_a_skipped_pool() {
    let mut pools = MultiPool::new();
    play_sound(&mut pools);
    pools.advance(7, |_, _| {});
    pools.load(pools.checkpoint::<Saved>().unwrap()).unwrap();
    assert_eq!(pools.pool::<Sound>().unwrap().now(), 7);
}

#[test]
fn a_pool_with_no_prefabs_can_have_no_peak_no_clock_and_no_slots() {
    let saves: [&[u8]; 3] = [
        &[1, 0, 0, 0, 0, 0, 0, 14],
        &[1, 0, 0, 0, 0, 14, 0, 0],
        &[4, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0],
    ];
    for bytes in saves {
        let damaged: Checkpoint<u32> = postcard::from_bytes(bytes).unwrap();
        let error = Pool::default().rewind(&damaged).unwrap_err();
        assert!(
            matches!(&error, LoadError::Damaged { reason } if reason.contains("no prefabs")),
            "{error}"
        );
    }
}
