//! `SHORT_HANDLES`, alone and with saves, rewinds and copies.

use spawnpool::{Arena, Handle, MultiCheckpoint, MultiPool, Pool, Prefab, SHORT_HANDLES, Skip};

use crate::support::{numbers, spawn};

/// Registers a prefab if need be, and spawns from it.
fn spawn_in<T: Default + Send + Sync + 'static>(pools: &mut MultiPool, name: &str) -> Handle<T> {
    let id = pools.prefab(name).or_else(|_| pools.register(Prefab::new(name, T::default)));
    pools.spawn(id.unwrap(), |_| {}).unwrap()
}

fn short_pools() -> MultiPool {
    let mut pools = MultiPool::new();
    pools.restart(SHORT_HANDLES);
    pools
}

#[test]
fn every_container_starts_at_generation_one() {
    const NAMED: Arena<u32> = Arena::named(SHORT_HANDLES);
    let (mut named, mut arena) = (NAMED, Arena::from_iter([1]));
    let mut pool = numbers("unit").prewarm(2).build().unwrap();
    let mut pools = MultiPool::new();
    spawn_in::<u32>(&mut pools, "unit");
    arena.restart(SHORT_HANDLES);
    pool.restart(SHORT_HANDLES);
    pools.restart(SHORT_HANDLES);
    let handles = [
        named.insert(0),
        arena.insert(0),
        spawn(&mut pool, 0),
        spawn(&mut numbers(SHORT_HANDLES).build().unwrap(), 0),
        spawn_in(&mut pools, "unit"),
        spawn_in::<u8>(&mut pools, "registered later").cast(),
    ];
    assert_eq!(handles.map(|handle| postcard::to_stdvec(&handle).unwrap()), [[0, 1]; 6]);
}

#[test]
fn a_name_that_is_nearly_the_same_is_not_short() {
    for name in [&SHORT_HANDLES[1..], &format!("{SHORT_HANDLES} "), ""] {
        assert!(Arena::named(name).insert(()).to_bits() >> 32 > 1 << 16);
    }
}

#[test]
fn a_pools_save_keeps_the_name() {
    let mut pool = Pool::<u32>::with_capacity(2);
    pool.restart(SHORT_HANDLES);
    let bytes = postcard::to_stdvec(&pool).unwrap();
    let mut loaded = Pool::with_capacity(2);
    loaded.load(postcard::from_bytes(&bytes).unwrap()).unwrap();
    assert_eq!(spawn(&mut loaded, 0).to_string(), "0v1");
}

#[test]
fn saves_rewinds_and_copies_keep_the_name_for_pools_that_come_later() {
    let mut pools = short_pools();
    spawn_in::<u32>(&mut pools, "unit");
    let checkpoint = pools.checkpoint::<(u32, u8)>().unwrap();
    let bytes = postcard::to_stdvec(&checkpoint).unwrap();
    let ways: [&dyn Fn(&mut MultiPool); 3] = [
        &|other| other.load::<(u32, u8)>(postcard::from_bytes(&bytes).unwrap()).unwrap(),
        &|other| other.rewind(&checkpoint).unwrap(),
        &|other| other.try_clone_from::<(u32, u8)>(&pools).unwrap(),
    ];
    for way in ways {
        let mut other = MultiPool::new();
        spawn_in::<u32>(&mut other, "unit");
        way(&mut other);
        assert_eq!(spawn_in::<u32>(&mut other, "unit").to_string(), "1v1");
        assert_eq!(spawn_in::<u8>(&mut other, "spark").to_string(), "0v1");
    }
}

#[test]
fn bits_that_two_pools_have_issued_resolve_to_nothing() {
    let mut pools = short_pools();
    let units = [(); 2].map(|()| spawn_in::<u32>(&mut pools, "unit"));
    let spark = spawn_in::<u8>(&mut pools, "spark");
    assert_eq!(spark.to_bits(), units[0].to_bits());
    let check = |pools: &MultiPool| {
        assert_eq!(units.map(|unit| pools.resolve(unit.to_bits())), [None, Some(units[1].into())]);
    };
    check(&pools);
    pools.release(spark).unwrap();
    pools.shrink();
    check(&pools);

    // The sparks' pool waits to be registered.
    let bytes = postcard::to_stdvec(&pools.checkpoint::<(u32, u8)>().unwrap()).unwrap();
    let mut loaded = MultiPool::new();
    spawn_in::<u32>(&mut loaded, "unit");
    loaded.load::<(u32, u8)>(postcard::from_bytes(&bytes).unwrap()).unwrap();
    check(&loaded);
    let next = spawn_in::<u8>(&mut loaded, "spark");
    assert_eq!(
        (next.to_string(), loaded.resolve(next.to_bits())),
        ("0v3".into(), Some(next.into()))
    );
}

#[test]
fn after_a_load_a_skipped_pools_old_handles_reach_nothing() {
    let mut pools = short_pools();
    let units = [(); 2].map(|()| spawn_in::<u32>(&mut pools, "unit"));
    let spark = spawn_in::<u8>(&mut pools, "spark");
    let saved: MultiCheckpoint<(u32, Skip<u8>)> = pools.checkpoint().unwrap();
    for _ in 0..2 {
        pools.load(saved.clone()).unwrap();
        let new = spawn_in::<u8>(&mut pools, "spark");
        assert!(new.index() == spark.index() && !pools.contains(spark));
        assert_eq!(pools.resolve(spark.to_bits()), None);
        assert_eq!(pools.resolve(units[1].to_bits()), Some(units[1].into()));
    }
    pools.restart(SHORT_HANDLES);
    let unit = spawn_in::<u32>(&mut pools, "unit");
    assert_eq!(pools.resolve(unit.to_bits()), Some(unit.into()));
    assert_eq!(spawn_in::<u8>(&mut pools, "spark").to_string(), "0v1");
}
