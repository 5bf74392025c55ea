//! Saves that must be refused, with the pools left as they were.

use serde_json::{Value, json};
use spawnpool::{Arena, MultiPool, Pool, Prefab, WhenFull};

use crate::format_3::in_format_3;
use crate::support::{Log, numbers, spawn};

/// Slots 0 and 2 are live with timers, and 1 and 3 are free.
fn goblins(log: &Log) -> Pool<u32> {
    let mut pool = log
        .hooked(numbers("goblin"))
        .prewarm(4)
        .limit(4, WhenFull::Reject)
        .lifetime(9)
        .build()
        .unwrap();
    let handles = [10, 11, 12].map(|value| spawn(&mut pool, value));
    pool.release(handles[1]).unwrap();
    log.take();
    pool
}

/// A JSON pointer into a pool's state, what to put there, and part of the error.
type Damage = (String, Value, &'static str);

fn damages(state: &Value) -> Vec<Damage> {
    let goblin = &state[0]["prefabs"][0];
    let policy = |grow_by, limit| json!({"prewarm": 0, "grow_by": grow_by, "limit": limit, "when_full": "reject"});
    let of_ledger = [
        ("/prefabs/0/live/1", json!(0), "slot 0 is listed twice"),
        ("/prefabs/0/live/0", json!(1), "slot 1 is free, but on a live list"),
        ("/prefabs/0/name", json!("orc"), r#"no prefab is named "orc""#),
        ("/prefabs/0/policy", policy(0, 4), "grow_by"),
        ("/prefabs/0/policy", policy(1, 1), "2 live objects, above its limit of 1"),
        ("/prefabs/0/suspended", json!([3]), "slot 3 is free, but on a held list"),
        ("/paused", json!([[0, "1"]]), "slot 0 has a paused timer, but is not suspended"),
        ("/unloaded", json!([1]), "slot 1 is listed twice"),
    ];
    let of_ledger = common_damages(goblin).into_iter().chain(of_ledger);
    let of_objects = [
        ("/1".into(), json!([10]), "2 slots in use, but 1 objects"),
        ("/1".into(), json!([10, 11, 12]), "more objects than slots in use"),
    ];
    of_ledger
        .map(|(at, value, error)| (format!("/0{at}"), value, error))
        .chain(of_objects)
        .collect()
}

fn old_damages(state: &Value) -> Vec<Damage> {
    let five = json!([[0, 0], [1, 0], [2, 0], [3, 0], [4, 0]]);
    let own = [
        ("/prefabs/0/live/1/0", json!(0), "slot 0 is listed twice"),
        ("/prefabs/0/live/0/0", json!(u32::MAX), "slot 4294967295 is out of range"),
        ("/prefabs/0/live/0/0", json!(1), "slot 1 is free, but on a live list"),
        ("/prefabs/0/live/0", json!([0]), "missing field `object`"),
        ("/prefabs/0/live", five, "5 live objects and a peak of 3"),
        ("/prefabs/0/name", json!("orc"), r#"no prefab is named "orc""#),
        ("/prefabs/0", json!({"name": "goblin"}), "missing field `live`"),
        ("/prefabs/0", json!({"nmae": "goblin"}), "unknown field `nmae`"),
        ("/prefabs", json!({}), "expected a list"),
    ];
    let all = common_damages(&state["prefabs"][0]).into_iter().chain(own);
    all.map(|(at, value, error)| (at.into(), value, error)).collect()
}

/// Those that every format can have.
fn common_damages(goblin: &Value) -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("/prefabs/0/free", json!([1, 3, 1]), "slot 1 is listed twice"),
        ("/prefabs/0/free/1", json!(4), "slot 4 is out of range"),
        ("/prefabs/0/free/0", json!(2), "slot 2 is live, but on a free list"),
        ("/prefabs/0/retired", json!([3]), "slot 3 is free, but on a retired list"),
        ("/prefabs/0/free", json!([1]), "slot 3 is in no list"),
        ("/prefabs/0/peak", json!(1), "2 live objects and a peak of 1"),
        ("/peak", json!(2), "its pool has a peak of 2"),
        ("/prefabs", json!([goblin, goblin]), r#"prefab "goblin" is listed twice"#),
        ("/timers/0/0", json!(1), "slot 1 has a timer, but is not live"),
        ("/timers/0/0", json!(2), "slot 2 has two timers"),
        ("/timers/0/0", json!(9), "slot 9 is out of range"),
        ("/now", json!(-1), "a tick in quotes"),
        ("/slots/count", json!(u32::MAX), "counts disagree: 4294967295 slots, but 4 generations"),
        ("/slots/count", json!(3), "slot 3 is out of range"),
        ("/slots/steps", json!([1, 2, 1, 0, 1]), "a later one is live"),
        ("/slots/steps/3", json!(2_147_483_650_u32), "slot 3 is past retirement"),
        ("/slots/origin", json!(7), "must be even"),
    ]
}

#[test]
fn each_damage_is_named_and_leaves_the_pool_as_it_was() {
    let log = Log::default();
    let mut pool = goblins(&log);
    let good = json!(pool.snapshot());
    let old = in_format_3(&json!(pool));
    for (sound, damages) in [(&good, damages(&good["state"])), (&old, old_damages(&old["state"]))] {
        for (pointer, value, expected) in damages {
            let mut save = sound.clone();
            *save["state"].pointer_mut(&pointer).unwrap() = value;
            let error = pool.restore(save).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
            assert_eq!((&json!(pool.snapshot()), log.take().len()), (&good, 0));
        }
    }
}

#[test]
fn damage_in_the_last_pool_leaves_every_pool_as_it_was() {
    type Game = (char, u32);
    let (log, mut pools) = (Log::default(), MultiPool::new());
    let destroyed = log.clone();
    let letter = Prefab::new("letter", || 'a')
        .prewarm(1)
        .on_destroy(move |_| destroyed.push("a letter".into()));
    let letter = pools.register(letter).unwrap();
    pools.register(numbers("goblin")).unwrap();
    *pools.pool_mut().unwrap() = goblins(&log);

    let good = json!(pools.snapshot::<Game>().unwrap());

    pools.spawn(letter, |_| {}).unwrap();
    let before = json!(pools.snapshot::<Game>().unwrap());

    let mut refuse = |json: &str, expected: &str| {
        let error = pools
            .restore::<Game, _>(&mut serde_json::Deserializer::from_str(json))
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!((&json!(pools.snapshot::<Game>().unwrap()), log.take().len()), (&before, 0));
    };
    for (pointer, value, expected) in damages(&good["state"][3][1]) {
        let mut save = good.clone();
        *save["state"][3][1].pointer_mut(&pointer).unwrap() = value;
        refuse(&save.to_string(), expected);
    }
    let text = good.to_string();
    let mut twice = good.clone();
    twice["state"][3][1] = good["state"][3][0].clone();
    refuse(&twice.to_string(), r#""letter" is listed twice"#);
    refuse(&text.replacen(":[2,", ":[3,", 1), "missing field `pool`");
    refuse(&text.replacen(":[2,", ":[1,", 1), "trailing");
    refuse(r#"{"format_version": 1, "state": 5}"#, "the state of a multi-pool");
    (0..text.len()).for_each(|length| refuse(&text[..length], "EOF"));
}

#[test]
fn the_live_objects_of_all_prefabs_must_fit_the_pools_peak() {
    let mut pool = numbers("goblin").build().unwrap();
    let orc = pool.register(numbers("orc")).unwrap();
    spawn(&mut pool, 0);
    pool.spawn_from(orc, |_| {}).unwrap();
    let mut save = json!(pool.snapshot());
    save["state"][0]["peak"] = json!(1);
    assert!(
        pool.restore(save).unwrap_err().to_string().contains("2 live objects, but a peak of 1")
    );
}

#[test]
fn the_envelope_is_checked_before_the_state() {
    let state = json!(Arena::from_iter([1]))["state"].to_string();
    for (json, expected) in [
        (r#"{"format_version":5, "state": "unheard of"}"#.to_owned(), "has format version 5"),
        (r#"[5, "unheard of"]"#.to_owned(), "has format version 5"),
        (format!(r#"{{"state": {state}, "format_version": 0}}"#), "has format version 0"),
        (format!(r#"{{"state": {state}}}"#), "missing field `format_version`"),
        (format!(r#"{{"state": {state}, "state": {state}}}"#), "duplicate field `state`"),
        (r#"{"format_version": 1}"#.to_owned(), "missing field `state`"),
        ("[1]".to_owned(), "missing field `state`"),
        ("5".to_owned(), "expected a spawnpool save"),
        (
            format!("[1, {}]", state.replace(r#""free":[]"#, r#""free":[0]"#)),
            "slot 0 is live, but on a free list",
        ),
    ] {
        let error = serde_json::from_str::<Arena<u32>>(&json).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn no_number_in_a_save_costs_memory() {
    let mut pool = Pool::<()>::with_capacity(3);
    pool.spawn(|()| {}).unwrap();
    let good = postcard::to_stdvec(&pool.snapshot()).unwrap();
    let largest: [&[u8]; 2] =
        [&[255, 255, 255, 255, 15], &[255, 255, 255, 255, 255, 255, 255, 255, 127]];
    for (at, number) in (0..good.len()).flat_map(|at| largest.map(|number| (at, number))) {
        let save = [&good[..at], number, &good[at + 1..]].concat();
        let used = allocation_counter::measure(|| {
            _ = pool.restore(&mut postcard::Deserializer::from_bytes(&save))
        });
        assert!(used.bytes_total < 10_000, "{} bytes for byte {at}", used.bytes_total);
    }
}

#[test]
fn each_damage_to_what_is_held_is_named() {
    let mut pool = goblins(&Log::default());
    pool.suspend(pool.handle_at(2).unwrap()).unwrap();
    let good = in_format_3(&json!(pool));
    let held = &good["state"]["suspended"][0];
    for (pointer, value, expected) in [
        ("/suspended", json!([]), "slot 2 is in no list"),
        ("/suspended", json!([held, held]), "slot 2 is listed twice"),
        ("/suspended/0/slot", json!(0), "slot 0 is live, but on a held list"),
        ("/suspended/0/slot", json!(1), "slot 1 is listed twice"),
        ("/suspended/0/slot", json!(3), "slot 3 is free, but on a held list"),
        ("/suspended/0/slot", json!(4), "slot 4 is out of range"),
        ("/suspended/0/prefab", json!(1), "for prefab 1, which is not listed"),
        ("/suspended/0/ticks_left", json!("soon"), "a tick in quotes"),
        ("/timers/0/0", json!(2), "slot 2 has a timer, but is not live"),
        ("/prefabs/0/peak", json!(1), "2 live objects and a peak of 1"),
    ] {
        let mut save = good.clone();
        *save["state"].pointer_mut(pointer).unwrap() = value;
        let error = pool.restore(save).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(in_format_3(&json!(pool)), good);
    }

    let mut arena = Arena::from_iter([1, 2]);
    arena.detach(arena.handle_at(1).unwrap());
    for (detached, expected) in [
        (json!([]), "slot 1 is in no list"),
        (json!([1, 1]), "slot 1 is listed twice"),
        (json!([0]), "slot 0 is live, but on a held list"),
        (json!([u32::MAX]), "out of range"),
    ] {
        let mut save = json!(arena);
        save["state"]["detached"] = detached;
        let error = serde_json::from_value::<Arena<u32>>(save).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
