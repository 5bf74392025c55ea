//! Checkpoints as bytes, and loads of them.

use serde::{Deserialize, Serialize};
use serde_json::json;
use spawnpool::{
    Arena, Checkpoint, LoadError, MultiCheckpoint, MultiPool, Pool, Prefab, PrefabError, Skip,
};

use crate::format_3::in_format_3;
use crate::support::{bytes, numbers, spawn};

#[test]
fn a_pool_its_snapshot_and_its_checkpoint_write_the_same_bytes_whatever_led_there() {
    let mut pool = numbers("a").prewarm(9).lifetime(5).build().unwrap();
    let handle = spawn(&mut pool, 7);
    let bytes = postcard::to_stdvec(&pool).unwrap();
    assert_eq!(postcard::to_stdvec(&pool.snapshot()).unwrap(), bytes);

    let checkpoint = pool.checkpoint();
    pool.expire_after(handle, 1 << 40).unwrap();
    pool.spawn_batch(0..99, |_, _, _| {});
    pool.rewind(&checkpoint).unwrap();
    assert_eq!(
        [&checkpoint, &pool.checkpoint()].map(|c| postcard::to_stdvec(c).unwrap()),
        [bytes.clone(), bytes]
    );
}

#[test]
fn a_game_registers_what_its_save_lists_or_refuses_what_would_build_too_much() {
    let mut played = MultiPool::new();
    played.get_or_register("smoke", |name| numbers(name).prewarm(10_000)).unwrap();
    let bytes = postcard::to_stdvec(&played.checkpoint::<(char, u32)>().unwrap()).unwrap();
    let saved: MultiCheckpoint<(char, u32)> = postcard::from_bytes(&bytes).unwrap();

    let mut pools = MultiPool::new();
    for (name, stats) in saved.prefabs() {
        assert_eq!((stats.live, stats.parked, saved.slot_count()), (0, 10_000, 10_000));
        pools.get_or_register(name, numbers).unwrap();
    }
    pools.load(saved).unwrap();
    assert_eq!(pools.pool::<u32>().unwrap().slot_count(), 10_000);
}

#[test]
fn the_reason_for_a_refusal_survives_postcard() {
    let mut bytes = postcard::to_stdvec(&Pool::<u32>::with_capacity(2)).unwrap();
    let free_list = bytes.windows(3).position(|list| list == [2, 0, 1]).unwrap();
    bytes[free_list + 2] = 0;
    let damaged: Checkpoint<u32> = postcard::from_bytes(&bytes).unwrap();
    let (mut pool, refused) =
        (Pool::default(), Err(LoadError::Damaged { reason: "slot 0 is listed twice".into() }));
    assert_eq!([pool.rewind(&damaged), pool.load(damaged)], [refused.clone(), refused]);
}

#[test]
fn a_pool_in_the_wrong_place_of_the_tuple_is_refused() {
    let mut pools = MultiPool::new();
    pools.register(Prefab::new("wide", || 0_u32)).unwrap();
    pools.register(Prefab::new("narrow", || 0_u8)).unwrap();
    pools.spawn_named("narrow", |_| {}).unwrap();
    let save = json!(pools.checkpoint::<(u32, u8)>().unwrap());
    let swapped = MultiCheckpoint::<(u8, u32)>::deserialize(&save).unwrap();
    assert!(matches!(
        pools.load(swapped),
        Err(LoadError::Prefab(PrefabError::WrongArchetype { .. }))
    ));
    let short = MultiCheckpoint::<(u32, Skip<u8>)>::deserialize(&save).unwrap_err();
    assert!(short.to_string().contains(r#"no place for the pool of prefab "narrow""#));
    pools.restore::<(u8, u32), _>(&save).unwrap();
}

#[test]
fn a_place_that_holds_no_pool_says_what_it_expects() {
    let save = json!({"format_version": 2, "state": [5]});
    let error = MultiCheckpoint::<(u32,)>::deserialize(save).unwrap_err().to_string();
    assert!(error.contains("a pool's name and state"), "{error}");
}

#[test]
fn a_ceiling_with_no_slot_above_it_is_none() {
    let pool = Pool::<u32>::with_capacity(2);
    let mut save = in_format_3(&json!(pool));
    save["format_version"] = json!(2);
    save["state"]["spare"] = json!({"ceiling": 2, "unloaded": []});
    assert_eq!(json!(Checkpoint::<u32>::deserialize(save).unwrap()), json!(pool));
}

#[test]
fn objects_that_are_not_clone_load() {
    #[derive(Default, Serialize, Deserialize)]
    struct Unique(u8);
    let mut pool = Pool::<Unique>::default();
    let handle = pool.spawn(|unique| unique.0 = 7).unwrap();
    let mut loaded = Pool::<Unique>::default();
    loaded.load(Checkpoint::deserialize(json!(pool)).unwrap()).unwrap();
    assert_eq!(loaded[handle].0, 7);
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
