//! Saves that load, in this build of a game and in later ones.

mod golden;

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spawnpool::{
    ArchetypeError, Arena, Checkpoint, Handle, MultiCheckpoint, MultiPool, Policy, Pool, Prefab,
    SideTable, Skip, WhenFull,
};

use crate::support::{Log, allocations, numbers, spawn, values};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Bullet {
    target: Handle<u32>,
    trail: Vec<u8>,
}

type Game = (u32, Bullet, ());

fn goblin() -> Prefab<u32> {
    numbers("goblin").prewarm(4).grow_by(2).limit(6, WhenFull::RecycleOldest)
}

fn orc() -> Prefab<u32> {
    numbers("orc 鬼").prewarm(2).limit(5, WhenFull::Reject)
}

fn bullet() -> Prefab<Bullet> {
    Prefab::new("bullet", Bullet::default).lifetime(7)
}

/// The golden saves were made from this, so it must not change.
fn game() -> MultiPool {
    let mut pools = MultiPool::new();
    pools.register(goblin()).unwrap();
    pools.register(bullet()).unwrap();
    pools.register(orc()).unwrap();
    pools.register(Prefab::new("marker", || ())).unwrap();
    pools
}

/// Plays a script that depends on nothing outside this file, and returns all that it saw.
fn play(pools: &mut MultiPool, seed: u32, frames: u32) -> Vec<String> {
    let (mut state, mut seen) = (seed, Vec::new());
    let mut below = |range: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % range
    };
    let prefabs = (
        ["goblin", "orc 鬼"].map(|name| pools.prefab::<u32>(name).unwrap()),
        pools.prefab("bullet").unwrap(),
    );
    let (enemies, bullets, markers) = pools.pools_mut::<Game>().unwrap();
    for frame in 0..frames {
        let target = enemies
            .spawn_from(prefabs.0[below(2) as usize], |health| *health = frame)
            .unwrap_or_default();
        if below(4) == 0 {
            _ = enemies
                .expire_after(target, if below(3) == 0 { u64::MAX } else { below(20).into() });
        }
        bullets
            .spawn_from(prefabs.1, |bullet| *bullet = Bullet { target, trail: vec![frame as u8] })
            .unwrap();
        markers.spawn(|()| {}).unwrap();
        enemies.retain(|_, _| below(16) != 0);
        bullets.retain(|_, _| below(8) != 0);
        markers.retain(|_, ()| below(3) != 0);
        markers.trim(1);
        enemies.advance(1, |handle, _| seen.push(format!("{:x} expired", handle.to_bits())));
        bullets.advance(1, |_, bullet| seen.push(format!("{:?} hit", enemies.get(bullet.target))));
        let aims = bullets
            .iter()
            .map(|(handle, bullet)| (handle.to_bits(), bullet.target.to_bits(), bullet.trail[0]));
        let enemies: Vec<_> =
            enemies.iter().map(|(handle, health)| (handle.to_bits(), health)).collect();
        let markers: Vec<_> = markers.handles().map(Handle::to_bits).collect();
        seen.push(format!("{enemies:x?} {:x?} {markers:x?}", aims.collect::<Vec<_>>()));
    }
    seen
}

fn played(seed: u32) -> MultiPool {
    let mut pools = game();
    play(&mut pools, seed, 40);
    pools
}

/// Reverses the keys of every map, and passes every number through a double, as scripts do.
fn mangle(value: &mut Value) {
    match value {
        Value::Number(number) => *number = (number.as_f64().unwrap() as u64).into(),
        Value::Array(items) => items.iter_mut().for_each(mangle),
        Value::Object(fields) => {
            fields.values_mut().for_each(mangle);
            *fields = std::mem::take(fields).into_iter().rev().collect();
        }
        _ => {}
    }
}

/// Writes `$save` in each format, and evaluates `$load` with a deserializer of each.
macro_rules! through_each_format {
    ($save:expr, |$deserializer:ident| $load:expr) => {{
        let save = $save;
        let mut mangled = serde_json::to_value(&save).unwrap();
        mangle(&mut mangled);
        let jsons = [
            serde_json::to_string(&save).unwrap(),
            serde_json::to_string_pretty(&save).unwrap(),
            mangled.to_string(),
        ];
        let named = ron::ser::PrettyConfig::new().struct_names(true);
        let rons =
            [ron::to_string(&save).unwrap(), ron::ser::to_string_pretty(&save, named).unwrap()];
        let bytes = postcard::to_stdvec(&save).unwrap();
        for json in &jsons {
            let $deserializer = &mut serde_json::Deserializer::from_str(json);
            $load;
        }
        for ron in &rons {
            let $deserializer = &mut ron::Deserializer::from_str(ron).unwrap();
            $load;
        }
        let $deserializer = &mut postcard::Deserializer::from_bytes(&bytes);
        $load;
    }};
}

#[test]
fn two_hundred_saves_play_on_exactly_as_their_originals() {
    for seed in 0..200 {
        let (mut original, mut loaded) = (played(seed), played(seed + 1));
        let save = postcard::to_stdvec(&original.snapshot::<Game>().unwrap()).unwrap();
        loaded.restore::<Game, _>(&mut postcard::Deserializer::from_bytes(&save)).unwrap();
        assert_eq!(play(&mut loaded, seed, 60), play(&mut original, seed, 60), "seed {seed}");
    }
}

#[test]
fn a_multi_pool_loads_from_every_format() {
    let (original, expected) = (played(1), play(&mut played(1), 2, 60));
    through_each_format!(original.snapshot::<Game>().unwrap(), |save| {
        let mut loaded = game();
        loaded.restore::<((), Bullet, u32), _>(save).unwrap();
        assert_eq!(
            (loaded.report(), play(&mut loaded, 2, 60)),
            (original.report(), expected.clone())
        );
    });
}

#[test]
fn pools_and_arenas_released_out_of_order_issue_the_same_handles_after_a_load() {
    fn check<T: Clone + Debug + Default + Serialize + DeserializeOwned + 'static>() {
        let (mut pool, mut arena) = (Pool::<T>::with_capacity(6), Arena::<T>::named("default"));
        let handles = [(); 5].map(|()| (pool.spawn(|_| {}).unwrap(), arena.insert(T::default())).0);
        for slot in [3, 0, 4] {
            pool.release(handles[slot]).unwrap();
            arena.remove(handles[slot]).unwrap();
        }
        let expected = [(); 6].map({
            let mut pool = pool.clone();
            move |()| pool.spawn(|_| {}).unwrap()
        });
        through_each_format!(pool.snapshot(), |save| {
            let mut loaded = Pool::<T>::default();
            loaded.restore(save).unwrap();
            assert_eq!([(); 6].map(|()| loaded.spawn(|_| {}).unwrap()), expected);
            assert_eq!(
                handles.map(|handle| loaded.contains(handle)),
                [false, true, true, false, false]
            );
        });
        through_each_format!(&arena, |save| {
            let mut loaded = Arena::deserialize(save).unwrap();
            assert_eq!([(); 6].map(|()| loaded.insert(T::default())), expected);
        });
    }
    check::<()>();
    check::<Option<u8>>();
    check::<Bullet>();
}

#[test]
fn a_handle_is_a_map_key_and_survives_doubles() {
    let handles = [
        Handle::<u32>::NULL,
        Handle::from_bits(u64::MAX - 1).unwrap(),
        Handle::from_bits(17 << 32 | 3).unwrap(),
    ];
    assert_eq!(json!(handles), json!(["null", "4294967294v4294967295", "3v17"]));
    let map: BTreeMap<_, _> = handles.into_iter().zip(handles).collect();
    through_each_format!(&map, |save| assert_eq!(BTreeMap::deserialize(save).unwrap(), map));

    for bad in [json!("3v16"), json!("3"), json!("v"), json!("4294967296v1"), json!(17)] {
        assert!(
            Handle::<u32>::deserialize(bad).unwrap_err().to_string().contains(r#"such as "3v17""#)
        );
    }
    assert!(postcard::from_bytes::<Handle<u32>>(&[3, 16]).is_err());
}

#[test]
fn a_later_build_may_reorder_and_add_prefabs() {
    let mut later = MultiPool::new();
    later.register(Prefab::new("marker", || ())).unwrap();
    later.register(Prefab::new("title", String::new).prewarm(3)).unwrap();
    later.register(bullet()).unwrap();
    let troll = later.register(numbers("troll")).unwrap();
    later.register(orc()).unwrap();
    later.register(goblin()).unwrap();
    later.pool_mut::<String>().unwrap().spawn(|_| {}).unwrap();

    let mut original = played(1);
    let save = json!(original.snapshot::<Game>().unwrap());
    later.restore::<(String, u32, Bullet, ()), _>(save).unwrap();
    assert_eq!(play(&mut later, 2, 60), play(&mut original, 2, 60));
    assert_eq!(later.pool::<String>().unwrap().stats().parked, 3);
    assert!(later.spawn(troll, |_| {}).is_ok());
}

#[test]
fn a_loaded_pool_is_warm_and_only_the_replaced_objects_run_hooks() {
    let log = Log::default();
    let mut pool = log.hooked(Prefab::new("a", || 9)).prewarm(2).build().unwrap();
    spawn(&mut pool, 1);
    let save = json!(pool.snapshot());
    spawn(&mut pool, 2);
    log.take();
    pool.restore(&save).unwrap();
    assert_eq!(log.take(), ["Released 2", "Released 1", "destroy 1", "destroy 2"]);

    let mut pool = Prefab::new("a", || 9).lifetime(1).build().unwrap();
    pool.record_events(2).unwrap();
    pool.restore(&save).unwrap();
    assert_eq!(allocations(|| _ = pool.spawn(|_| {})), 0);
    assert_eq!((values(&pool), pool.drain_events().count()), (vec![1, 9], 2));
}

#[test]
fn a_limit_that_was_lowered_since_the_save_holds() {
    let mut pool = Pool::with_capacity(8);
    let first = spawn(&mut pool, 1);
    for when_full in [WhenFull::Reject, WhenFull::RecycleOldest] {
        let mut lowered = numbers("default").limit(2, when_full).build().unwrap();
        lowered.restore(json!(pool.snapshot())).unwrap();
        (0..4).for_each(|_| _ = lowered.spawn(|_| {}));
        assert_eq!((lowered.len(), lowered.contains(first)), (2, when_full == WhenFull::Reject));
        assert!(lowered.prewarm(1).is_err());
    }
}

/// Every slot of `pool`, none of them live, gets one more use.
fn wear_out(pool: &mut Pool<u32>, origin: u32) {
    let mut save = json!(pool.snapshot());
    save["state"][0]["slots"]["origin"] = origin.into();
    save["state"][0]["slots"]["steps"].as_array_mut().unwrap().fill(json!((1_u32 << 31) - 2));
    pool.restore(save).unwrap();
}

#[test]
fn retirement_repeats_no_handle_and_costs_a_limited_prefab_no_capacity() {
    for origin in [0, 1 << 31, u32::MAX - 1] {
        let mut pool = numbers("a").prewarm(128).limit(128, WhenFull::Reject).build().unwrap();
        wear_out(&mut pool, origin);
        let mut issued = Vec::new();
        for _ in 0..3 {
            assert_eq!(pool.spawn_batch(0..200, |handle, _, _| issued.push(handle)), 128);
            pool.release_all();
        }
        issued.sort_unstable();
        assert!(issued.is_sorted_by(|a, b| a < b) && !issued.iter().any(|handle| handle.is_null()));
        assert_eq!((pool.stats().retired, pool.stats().parked), (128, 128));
    }
}

#[test]
fn an_arenas_slot_retires_after_its_last_use() {
    let mut save = json!(Arena::<()>::new());
    // It retires as the generation wraps to 0.
    save["state"]["slots"] =
        json!({"count": 1, "origin": 1_u32 << 31, "steps": [(1_u32 << 31) - 4]});
    save["state"]["free"] = json!([0]);
    let mut arena = Arena::deserialize(save).unwrap();
    let handles = [(); 3].map(|()| {
        let handle = arena.insert(());
        arena.remove(handle);
        handle
    });

    assert_eq!(handles.map(Handle::index), [0, 0, 1]);
    assert_ne!(handles[0], handles[1]);
    arena.insert(());
    assert!(handles.iter().all(|&handle| !handle.is_null() && !arena.contains(handle)));
}

#[test]
fn growth_steps_over_retired_slots_that_were_trimmed() {
    let mut pool = Pool::<u32>::default();
    let mut save = json!(pool.snapshot());
    save["state"][0]["slots"]["steps"] = json!([1_u32 << 31, 2, 1_u32 << 31, 1_u32 << 31, 0]);
    pool.restore(save).unwrap();
    for (count, parked, retired) in [(0, 0, 0), (1, 1, 1), (2, 3, 3)] {
        pool.prewarm(count).unwrap();
        assert_eq!((pool.stats().parked, pool.stats().retired), (parked, retired));
    }
    assert_eq!([0; 3].map(|value| spawn(&mut pool, value).index()), [1, 4, 5]);

    pool.release_all();
    pool.trim(1);
    assert_eq!((pool.stats().parked, pool.stats().retired), (1, 3));
    pool.trim(0);
    assert_eq!((pool.stats().parked, pool.stats().retired), (0, 1));
}

#[test]
fn a_side_table_tells_a_slots_last_handle_from_its_first() {
    let mut pool = Pool::with_capacity(1);
    let first = spawn(&mut pool, 0);
    pool.release(first).unwrap();
    wear_out(&mut pool, (first.to_bits() >> 32) as u32 - 1);
    let last = spawn(&mut pool, 0);

    let mut map = slotmap::SecondaryMap::new();
    for handle in [first, last, first] {
        map.insert(handle, ());
    }
    assert!(map.keys().eq([last]));
    let mut table = SideTable::from_iter([(first, ()), (last, ())]);
    assert!(table.insert(first, ()).is_err() && table.handles().eq([last]));
}

#[test]
fn a_save_must_name_every_archetype_and_may_skip_some() {
    type Partial = (u32, Bullet, Skip<()>);
    let mut pools = played(1);
    let (whole, partial) = (
        json!(pools.snapshot::<Game>().unwrap()),
        postcard::to_stdvec(&pools.snapshot::<Partial>().unwrap()).unwrap(),
    );
    assert_eq!(
        pools.snapshot::<(u32, Bullet)>().err(),
        Some(ArchetypeError::LeftOut { archetype: "()" })
    );
    assert!(
        pools.restore::<(u32, Bullet), _>(&whole).unwrap_err().to_string().contains("Skip<()>")
    );
    assert!(
        pools
            .restore::<Partial, _>(&whole)
            .unwrap_err()
            .to_string()
            .contains(r#""marker", whose type is skipped"#)
    );

    let marker = pools.pool_mut().unwrap().spawn(|()| {}).unwrap();
    pools.restore::<Partial, _>(&mut postcard::Deserializer::from_bytes(&partial)).unwrap();
    assert!(!pools.contains(marker));
}

#[test]
fn pools_that_a_save_could_not_tell_apart_are_refused() {
    let mut pools = game();
    pools.pool_mut().unwrap().register(numbers("marker")).unwrap();
    let save = json!(pools.snapshot::<Game>().unwrap());
    pools.restore::<Game, _>(save).unwrap();

    *pools.pool_mut().unwrap() = Prefab::new("goblin", || ()).build().unwrap();
    assert_eq!(pools.snapshot::<Game>().err(), Some(ArchetypeError::NameClash { archetype: "()" }));
}

#[test]
fn a_policy_has_defaults_and_refuses_a_misspelt_key() {
    assert_eq!(toml::from_str::<Policy>(""), Ok(Policy::default()));
    let policy: Policy =
        toml::from_str("limit = 8\nwhen_full = 'recycle_oldest'\nlifetime = 90").unwrap();
    assert_eq!(
        (policy.grow_by, policy.limit, policy.when_full, policy.lifetime),
        (1, Some(8), WhenFull::RecycleOldest, Some(90))
    );
    assert!(
        toml::from_str::<Policy>("prewram = 8")
            .unwrap_err()
            .to_string()
            .contains("unknown field `prewram`")
    );
}
