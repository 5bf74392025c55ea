//! Saves that load into a build with other prefabs or limits.

use std::collections::BTreeSet;

use serde_json::json;
use spawnpool::{LoadError, MultiCheckpoint, MultiPool, Prefab, PrefabError, WhenFull};

use crate::support::{Log, numbers, spawn, values};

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
