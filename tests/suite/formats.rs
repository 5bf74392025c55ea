//! What is written loads again: in each common format, and through serde's buffer.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use spawnpool::{
    Arena, Cause, Checkpoint, Event, Handle, MultiCheckpoint, MultiPool, Policy, Pool, Prefab,
    SideTable,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Json,
    Ron,
    Postcard,
    Bincode,
    Bitcode,
    MessagePackArrays,
    MessagePackMaps,
    Cbor,
}

use Format::{Bincode, Bitcode, Cbor, Json, MessagePackArrays, MessagePackMaps, Postcard, Ron};

const ALL: [Format; 8] =
    [Json, Ron, Postcard, Bincode, Bitcode, MessagePackArrays, MessagePackMaps, Cbor];
/// serde can buffer only what says its own type.
const BUFFERED: [Format; 4] = [Json, MessagePackArrays, MessagePackMaps, Cbor];

impl Format {
    fn round_trip<L: DeserializeOwned>(self, value: &impl Serialize) -> L {
        match self {
            Json => serde_json::from_slice(&serde_json::to_vec(value).unwrap()).unwrap(),
            Ron => ron::from_str(&ron::to_string(value).unwrap()).unwrap(),
            Postcard => postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap(),
            Bincode => bincode::deserialize(&bincode::serialize(value).unwrap()).unwrap(),
            Bitcode => bitcode::deserialize(&bitcode::serialize(value).unwrap()).unwrap(),
            MessagePackArrays => rmp_serde::from_slice(&rmp_serde::to_vec(value).unwrap()).unwrap(),
            MessagePackMaps => {
                rmp_serde::from_slice(&rmp_serde::to_vec_named(value).unwrap()).unwrap()
            }
            Cbor => {
                let mut bytes = Vec::new();
                ciborium::into_writer(value, &mut bytes).unwrap();
                ciborium::from_reader(&bytes[..]).unwrap()
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state")]
enum Ai {
    #[default]
    Idle,
    Chase {
        target: Handle<Ai>,
    },
}

#[derive(Serialize, Deserialize)]
struct Field<X> {
    field: X,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged<X> {
    Only { field: X },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged<X> {
    Only(X),
}

#[derive(Serialize, Deserialize)]
struct Flattened<X> {
    #[serde(flatten)]
    inner: Field<X>,
}

/// `value` as it loads from each format, and from each kind of buffer.
fn every_way<L: DeserializeOwned>(value: &impl Serialize) -> Vec<L> {
    let mut loaded = Vec::from(ALL.map(|format| format.round_trip(value)));
    for format in BUFFERED {
        let Tagged::Only { field } = format.round_trip(&Tagged::Only { field: value });
        let Untagged::Only(untagged) = format.round_trip(&Untagged::Only(value));
        let Flattened { inner } = format.round_trip(&Flattened { inner: Field { field: value } });
        loaded.extend([field, untagged, inner.field]);
    }
    loaded
}

fn assert_loads<X: Debug + PartialEq + Serialize + DeserializeOwned>(value: X) {
    every_way::<X>(&value).iter().for_each(|loaded| assert_eq!(*loaded, value));
}

fn new_pool<T: Default + 'static>() -> Pool<T> {
    Prefab::new("bullet", T::default).prewarm(4).lifetime(9).build().unwrap()
}

fn new_pools<T: Default + Send + Sync + 'static>() -> MultiPool {
    let mut pools = MultiPool::new();
    pools.register(Prefab::new("bullet", T::default).prewarm(4).lifetime(9)).unwrap();
    pools
}

/// These restore wherever serde asks them to, so also from formats that lend out no deserializer.
struct LoadedPool<T>(Pool<T>);
struct LoadedPools<T>(MultiPool, std::marker::PhantomData<T>);

impl<'de, T: Default + DeserializeOwned + 'static> Deserialize<'de> for LoadedPool<T> {
    fn deserialize<D: Deserializer<'de>>(save: D) -> Result<Self, D::Error> {
        let mut pool = new_pool();
        pool.restore(save).map(|()| Self(pool))
    }
}

impl<'de, T> Deserialize<'de> for LoadedPools<T>
where
    T: Default + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    fn deserialize<D: Deserializer<'de>>(save: D) -> Result<Self, D::Error> {
        let mut pools = new_pools::<T>();
        pools.restore::<(T,), _>(save).map(|()| Self(pools, std::marker::PhantomData))
    }
}

/// All three containers, with a hole, a clock and a saturated deadline.
fn containers<T>(object: impl Fn(Handle<T>) -> T) -> (Arena<T>, MultiPool)
where
    T: Default + Send + Sync + 'static,
{
    let (mut arena, mut pools) = (Arena::new(), new_pools::<T>());
    let pool = pools.pool_mut().unwrap();
    pool.advance(40, |_, _| {});
    let handles = [(); 3].map(|()| pool.spawn_with(|own, new| *new = object(own)).unwrap());
    pool.release(handles[1]).unwrap();
    pool.expire_after(handles[2], u64::MAX).unwrap();
    let handles = [(); 3].map(|()| arena.insert_with(&object));
    arena.remove(handles[1]);
    (arena, pools)
}

#[test]
fn handles_and_side_tables_load_every_way() {
    let handles: Vec<_> = Arena::from_iter([(); 3]).handles().collect();
    assert_loads([handles[0], Handle::NULL]);
    assert_loads(BTreeMap::from([(handles[0], handles[1])]));
    assert_loads(SideTable::from_iter([(handles[0], None), (handles[2], Some(handles[1]))]));
}

#[test]
fn containers_and_their_ticks_load_every_way() {
    let (mut arena, mut pools) = containers(|own| own.to_string());
    assert_containers_load(&arena, &pools);
    arena.shrink();
    let pool = pools.pool_mut::<String>().unwrap();
    pool.unload(pool.prefab("bullet").unwrap()).unwrap();
    pools.shrink();
    assert_containers_load(&arena, &pools);

    arena.detach(arena.handle_at(2).unwrap());
    let pool = pools.pool_mut::<String>().unwrap();
    pool.cancel_expiry(pool.handle_at(0).unwrap()).unwrap();
    Vec::from_iter(pool.handles()).into_iter().for_each(|handle| pool.suspend(handle).unwrap());
    assert_containers_load(&arena, &pools);
    assert_loads(pools.checkpoint::<(String,)>().unwrap());
}

#[test]
fn a_games_state_derives_everything() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct State {
        one: Checkpoint<String>,
        all: MultiCheckpoint<(u8, String)>,
        frame: u32,
    }
    let (_, pools) = containers(|own| own.to_string());
    let one = pools.pool().unwrap().checkpoint();
    assert_loads(State { one, all: pools.checkpoint().unwrap(), frame: 7 });
}

fn assert_containers_load(arena: &Arena<String>, pools: &MultiPool) {
    let pool = pools.pool::<String>().unwrap();
    for loaded in every_way::<Arena<String>>(arena) {
        assert_eq!(json!(loaded), json!(arena));
    }
    for LoadedPool::<String>(loaded) in every_way(&pool.snapshot()) {
        assert_eq!(json!(loaded.snapshot()), json!(pool.snapshot()));
    }
    for LoadedPools::<String>(loaded, _) in every_way(&pools.snapshot::<(String,)>().unwrap()) {
        assert_eq!(json!(loaded.pool::<String>().unwrap().snapshot()), json!(pool.snapshot()));
    }
}

#[test]
fn objects_that_hold_a_handle_in_a_tagged_enum_load() {
    let (arena, pools) = containers(|target| Ai::Chase { target });
    let pool = pools.pool::<Ai>().unwrap();
    for format in BUFFERED.into_iter().chain([Ron]) {
        assert!(format.round_trip::<Arena<Ai>>(&arena).iter().eq(&arena));
        assert!(format.round_trip::<LoadedPool<Ai>>(&pool.snapshot()).0.iter().eq(pool));
        let loaded: LoadedPools<Ai> = format.round_trip(&pools.snapshot::<(Ai,)>().unwrap());
        assert!(loaded.0.pool().unwrap().iter().eq(pool));
    }
}

#[test]
fn the_binary_form_of_a_handle_is_checked_in_text_too() {
    let read = |value| Handle::<()>::deserialize(value).ok().map(|handle| handle.to_string());
    assert_eq!(read(json!([3, 17])).as_deref(), Some("3v17"));
    for bad in [json!([3, 16]), json!([3]), json!([3, 17, 1]), json!([u32::MAX, 3]), json!([-1, 1])]
    {
        assert_eq!(read(bad), None);
    }
}

type TwoShapes = (String, (u8, Option<f32>));

fn two_shapes() -> MultiPool {
    let mut pools = new_pools::<String>();
    pools.register(Prefab::new("pair", || (1_u8, Some(0.5_f32))).prewarm(3)).unwrap();
    ["bullet", "pair"].into_iter().for_each(|name| _ = pools.spawn_named(name, |_| {}));
    pools
}

struct LoadedShapes(MultiPool);

impl<'de> Deserialize<'de> for LoadedShapes {
    fn deserialize<D: Deserializer<'de>>(save: D) -> Result<Self, D::Error> {
        let mut pools = two_shapes();
        pools.release_all();
        pools.restore::<TwoShapes, _>(save).map(|()| Self(pools))
    }
}

/// Saves whose optional parts differ.
fn mixed_saves() -> Vec<Checkpoint<String>> {
    let mut pool = new_pool();
    let first = pool.checkpoint();
    pool.unload(pool.prefab("bullet").unwrap()).unwrap();
    let second = pool.checkpoint();
    pool.set_policy(pool.prefab("bullet").unwrap(), Policy::default()).unwrap();
    pool.spawn(|_| {}).map(|handle| pool.suspend(handle)).unwrap().unwrap();
    vec![first, second, pool.checkpoint()]
}

#[test]
fn two_shapes_and_mixed_saves_load_in_every_format() {
    let pools = two_shapes();
    let checkpoint = pools.checkpoint::<TwoShapes>().unwrap();
    for format in ALL {
        assert_eq!(format.round_trip::<MultiCheckpoint<TwoShapes>>(&checkpoint), checkpoint);
        let LoadedShapes(loaded) = format.round_trip(&pools.snapshot::<TwoShapes>().unwrap());
        assert_eq!(loaded.checkpoint(), Ok(checkpoint.clone()));
        assert_eq!(format.round_trip::<Vec<Checkpoint<String>>>(&mixed_saves()), mixed_saves());
    }
}

#[test]
fn a_pool_that_is_gone_or_skipped_is_passed_over_in_every_format() {
    let mut pools = two_shapes();
    pools.pool_mut::<(u8, Option<f32>)>().unwrap().release_all();
    let save = pools.snapshot::<((u8, Option<f32>), char, String)>().unwrap();
    every_way::<LoadedPools<String>>(&save).iter().for_each(|loaded| assert_eq!(loaded.0.len(), 1));
    assert_loads(new_pools::<u8>().checkpoint::<(spawnpool::Skip<u8>,)>().unwrap());
}

#[test]
fn the_version_may_come_after_the_state() {
    fn reread<X: DeserializeOwned>(save: serde_json::Value) -> X {
        let text = format!(
            r#"{{"state": {}, "format_version": {}}}"#,
            save["state"], save["format_version"]
        );
        serde_json::from_str(&text).unwrap()
    }
    let all = two_shapes().checkpoint::<TwoShapes>().unwrap();
    assert_eq!(reread::<MultiCheckpoint<TwoShapes>>(json!(all)), all);
    let mut pool = Pool::<u32>::with_capacity(2);
    pool.spawn(|number| *number = 7).unwrap();
    for save in [json!(pool), crate::format_3::in_format_3(&json!(pool))] {
        assert_eq!(json!(reread::<Checkpoint<u32>>(save)), json!(pool));
    }
}

#[test]
fn toml_keeps_a_vacant_slot_and_an_absent_pool() {
    fn assert_keeps<X: Debug + PartialEq + Serialize + DeserializeOwned>(field: X) {
        let value = BTreeMap::from([("field".to_owned(), field)]);
        assert_eq!(toml::from_str(&toml::to_string(&value).unwrap()).as_ref(), Ok(&value));
        assert_eq!(toml::Value::try_from(&value).unwrap().try_into(), Ok(value));
    }
    let second = Arena::from_iter([(); 2]).handles().next_back().unwrap();
    assert_keeps(SideTable::from_iter([(second, 1)]));
    assert_keeps(containers(|_| 7_u8).1.checkpoint::<(u8, char)>().unwrap());
}

#[test]
fn a_side_table_reads_the_text_of_earlier_releases() {
    let json: SideTable<(), char> = serde_json::from_str(r#"[null, [17, "a"]]"#).unwrap();
    assert_eq!(ron::from_str("[None, Some((17, 'a'))]").as_ref(), Ok(&json));
    assert_eq!(json!(json), json!([[], [17, "a"]]));
}

#[test]
fn a_flattened_policy_refuses_a_misspelt_key() {
    #[derive(Debug, Deserialize)]
    struct Enemy {
        health: u32,
        #[serde(flatten)]
        policy: Policy,
    }
    let enemy: Enemy = toml::from_str("lifetime = 30\nhealth = 5").unwrap();
    assert_eq!((enemy.health, enemy.policy.lifetime, enemy.policy.grow_by), (5, Some(30), 1));
    let refusals = [
        toml::from_str::<Enemy>("health = 5\nlifetme = 30").unwrap_err().to_string(),
        serde_json::from_str::<Enemy>(r#"{"health": 5, "lifetme": 30}"#).unwrap_err().to_string(),
    ];
    assert!(refusals.iter().all(|error| error.contains("unknown field `lifetme`")), "{refusals:?}");
}

#[test]
fn no_unit_is_a_policy() {
    type Policies = std::collections::BTreeMap<String, Policy>;
    // This is how json5 and YAML hand over their `null`.
    let unit = serde::de::value::UnitDeserializer::<serde::de::value::Error>::new();
    let mut refusals = vec![
        Policy::deserialize(unit).unwrap_err().to_string(),
        serde_json::from_str::<Policies>(r#"{"orc": null}"#).unwrap_err().to_string(),
    ];
    for text in ["()", "Policy", "unlimited", "None"] {
        refusals.push(ron::from_str::<Policy>(text).unwrap_err().to_string());
    }
    assert!(refusals.iter().all(|error| error.contains("`{}` for the defaults")), "{refusals:?}");
    assert_eq!(serde_json::from_str::<Policy>("{}").unwrap(), Policy::default());
}

#[test]
fn a_policy_loads_every_way_and_as_people_write_it_in_ron() {
    let mut policy = Policy::default();
    assert_loads(policy);
    for text in ["{}", "Policy()"] {
        assert_eq!(ron::from_str(text), Ok(policy), "{text}");
    }
    policy.limit = Some(8);
    policy.when_full = spawnpool::WhenFull::RecycleOldest;
    for name in ["", "Policy"] {
        let text = format!("{name}(limit: Some(8), when_full: recycle_oldest)");
        assert_eq!(ron::from_str(&text), Ok(policy), "{text}");
    }
}

/// These forms are stored and sent, so they must not change.
#[test]
fn events_and_reports_load_every_way_and_keep_their_form() {
    struct NotSerde;
    let handle = Handle::<NotSerde>::from_bits(17 << 32 | 3).unwrap();
    let causes = [Cause::Released, Cause::Expired, Cause::Recycled];
    let events = [Event::Spawned { handle }, Event::Released { handle, cause: Cause::Expired }];
    assert_loads((events, causes));
    assert_eq!(
        json!((events, causes)),
        json!([
            [{"spawned": {"handle": "3v17"}}, {"released": {"handle": "3v17", "cause": "expired"}}],
            ["released", "expired", "recycled"]
        ])
    );
    assert_eq!(postcard::to_stdvec(&(events, causes)).unwrap(), [0, 3, 17, 1, 3, 17, 1, 0, 1, 2]);

    let mut pool = new_pool::<u8>();
    pool.record_callers().unwrap();
    pool.spawn(|_| {}).unwrap();
    let line = line!() - 1;
    assert_loads(pool.report());
    let expected = json!({
        "rows": [{
            "prefab": "bullet",
            "policy": {"prewarm": 4, "grow_by": 1, "limit": null, "when_full": "reject", "lifetime": 9},
            "stats": {
                "live": 1, "suspended": 0, "parked": 3, "peak": 1, "retired": 0,
                "built": 4, "grown": 0, "destroyed": 0, "recycled": 0, "rejected": 0
            }
        }],
        "lines": [{"live": 1, "prefab": "bullet", "file": file!(), "line": line}]
    });
    // As text, so that the order of the fields counts too.
    assert_eq!(serde_json::to_string(&pool.report()).unwrap(), expected.to_string());
}
