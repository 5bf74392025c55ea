//! Types that a save has, and that are registered only after the load.

use serde::Deserialize;
use serde_json::{Value, json};
use spawnpool::{MultiCheckpoint, MultiPool, Prefab};

use crate::support::{allocations, numbers, spawn};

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
