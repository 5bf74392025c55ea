//! Containers that take another's handles.

use spawnpool::{Arena, Handle, Pool, Prefab, SpawnAtError, WhenFull};

use crate::support::{Log, allocations, numbers, spawn};

fn nudged(handle: Handle<u32>, slots: u64, uses: i32) -> Handle<u32> {
    let generation = handle.generation().wrapping_add_signed(uses.wrapping_mul(2));
    Handle::from_bits(u64::from(generation) << 32 | (handle.index() as u64 + slots)).unwrap()
}

#[test]
fn handles_are_taken_in_any_order_with_no_allocation_and_each_prefabs_own_objects() {
    const COUNT: usize = 3_000;
    let kind = |name: &str, prewarm| {
        let value = name.len() as u32;
        Prefab::new(name, move || value).prewarm(prewarm)
    };
    let mut server = kind("a", 0).build().unwrap();
    for name in ["bb", "ccc"] {
        server.register(kind(name, 0)).unwrap();
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut spawns: Vec<_> = (0..COUNT)
        .map(|_| {
            let name = ["a", "bb", "ccc"][rng.usize(..3)];
            (server.spawn_from(server.prefab(name).unwrap(), |_| {}).unwrap(), name)
        })
        .collect();
    rng.shuffle(&mut spawns);

    let (mut client, mut arena) = (kind("a", COUNT / 2).build().unwrap(), Arena::named("a"));
    for name in ["ccc", "bb"] {
        client.register(kind(name, COUNT / 2)).unwrap();
    }
    arena.reserve(COUNT);
    let mut take = |&(handle, name): &(Handle<u32>, &str)| {
        client.spawn_at(handle, client.prefab(name).unwrap(), |_| {}).unwrap();
        arena.insert_at(handle, server[handle]).unwrap();
    };
    take(&spawns[0]);
    assert_eq!(allocations(|| spawns[1..].iter().for_each(take)), 0);
    assert!(client.iter().eq(&server) && arena.iter().eq(&server));
}

#[test]
fn late_repeated_and_damaged_handles_are_refused_and_change_nothing() {
    let log = Log::default();
    let mut client = log.hooked(numbers("a")).limit(2, WhenFull::Reject).build().unwrap();
    let (id, first) = (client.prefab("a").unwrap(), spawn(&mut numbers("a").build().unwrap(), 0));
    let [released, held, last_use] =
        [nudged(first, 0, 5), nudged(first, 1, 5), nudged(first, 2, (1 << 30) - 1)];
    for handle in [released, last_use] {
        client.spawn_at(handle, id, |_| {}).unwrap();
        client.release(handle).unwrap();
    }
    client.spawn_at(held, id, |_| {}).unwrap();
    client.spawn_at(nudged(first, 3, 0), id, |_| {}).unwrap();

    let (before, _) = (client.checkpoint(), log.take());
    for (handle, expected) in [
        (Handle::NULL, SpawnAtError::Null),
        (released, SpawnAtError::Stale),
        (nudged(released, 0, -1), SpawnAtError::Stale),
        (nudged(held, 0, -1), SpawnAtError::Stale),
        (held, SpawnAtError::Occupied { holder: held }),
        (nudged(held, 0, 1), SpawnAtError::Occupied { holder: held }),
        (last_use, SpawnAtError::Retired),
        (nudged(first, 0, -1), SpawnAtError::Foreign),
        (nudged(first, 65_541, 0), SpawnAtError::TooFar { gap: 65_537, max_gap: 65_536 }),
        (nudged(first, 900, 0), SpawnAtError::Full { prefab: "a".into(), limit: 2 }),
    ] {
        assert!(!expected.to_string().is_empty());
        assert_eq!(
            allocations(|| assert_eq!(client.spawn_at(handle, id, |_| panic!()), Err(expected))),
            0
        );
    }
    assert_eq!((client.checkpoint(), log.take().len()), (before, 0));
}

#[test]
fn the_gap_can_be_raised_and_the_slots_in_it_are_used_in_order() {
    let first = Arena::named("default").insert(0);
    let far = nudged(first, 70_000, 0);
    let (mut pool, mut arena) = (Pool::default(), Arena::named("default"));
    let id = pool.prefab("default").unwrap();
    let error = arena.insert_at(far, 1).unwrap_err();
    assert!(error.to_string().contains("70000 slots past the end"));
    assert!(format!("{error:?}").starts_with("InsertAtError { reason: TooFar"));
    pool.set_max_gap(70_000);
    arena.set_max_gap(70_000);
    pool.clone().spawn_at(far, id, |_| {}).unwrap();
    pool.load(pool.checkpoint()).unwrap();
    pool.spawn_at(far, id, |_| {}).unwrap();
    arena.insert_at(far, 1).unwrap();
    assert_eq!([spawn(&mut pool, 0), arena.insert(0)], [nudged(first, 1, 0); 2]);
}

#[test]
fn a_ring_that_is_full_recycles_its_oldest() {
    let first = spawn(&mut numbers("a").build().unwrap(), 0);
    let mut ring = numbers("a").limit(2, WhenFull::RecycleOldest).build().unwrap();
    let handles = [4, 0, 2].map(|slot| nudged(first, slot, 0));
    handles
        .into_iter()
        .for_each(|own| ring.spawn_at(own, ring.prefab("a").unwrap(), |_| {}).unwrap());
    assert_eq!(handles.map(|handle| ring.contains(handle)), [false, true, true]);
}

#[test]
fn a_late_joiner_builds_one_boss_and_ends_at_the_servers_size() {
    let log = Log::default();
    let game = || {
        let mut pool = numbers("grunt").build().unwrap();
        pool.register(log.watched("boss")).and(pool.register(numbers("bat"))).unwrap();
        pool
    };
    let mut server = game();
    let mut packets = Vec::from_iter((0..=5_000).rev().map(|left| {
        let name = if left == 0 { "boss" } else { ["grunt", "bat"][left % 2] };
        (server.spawn_from(server.prefab(name).unwrap(), |_| {}).unwrap(), name)
    }));
    packets.reverse();
    for seed in 0..4 {
        let mut client = game();
        log.take();
        for &(handle, name) in &packets {
            client.spawn_at(handle, client.prefab(name).unwrap(), |_| {}).unwrap();
        }
        assert_eq!(
            (client.slot_count(), log.take()),
            (5_001, ["make", "spawn"].map(String::from).into())
        );
        assert!(client.handles().all(|own| client.prefab_of(own) == server.prefab_of(own)));
        client.check_invariants();
        fastrand::Rng::with_seed(seed).shuffle(&mut packets);
    }
}

#[test]
fn a_client_follows_a_server_that_restarts_whatever_its_first_prefab() {
    let mut server = numbers("b").build().unwrap();
    let mut client = numbers("a").build().unwrap();
    let (id, mut arena) = (client.register(numbers("b")).unwrap(), Arena::new());
    for name in ["match 1", "match 1", "match 2"] {
        server.restart(name);
        assert_eq!(allocations(|| (client.restart(name), arena.restart(name)).0), 0);
        for _ in 0..3 {
            server.release_all();
            client.release_all();
            arena.clear();
            let handle = spawn(&mut server, 1);
            client.spawn_at(handle, id, |_| {}).unwrap();
            arena.insert_at(handle, 1).unwrap();
        }
    }
}

#[test]
fn a_restart_keeps_ids_and_plays_as_a_new_pool_of_that_name() {
    let log = Log::default();
    let game = |first| {
        let mut pool = Prefab::new(first, || 1).prewarm(70).build().unwrap();
        let other = pool.register(log.hooked(Prefab::new("b", || 2)).prewarm(5)).unwrap();
        (pool, other)
    };
    let play = |pool: &mut Pool<u32>, other| {
        pool.spawn_batch(0..70, |_, _, _| {});
        pool.spawn_batch_from(other, 0..5, |_, _, _| {}).unwrap();
        Vec::from_iter(pool.iter().map(|(handle, &made_by)| (handle, made_by)))
    };
    let ((mut pool, other), (mut new, new_other)) = (game("a"), game("level 2"));
    pool.spawn_batch_from(other, 0..9, |_, _, _| {}).unwrap();
    pool.prewarm_of(other, 1).unwrap();
    let old = spawn(&mut pool, 1);
    let last_use = nudged(old, 1, (1 << 30) - 1);
    pool.spawn_at(last_use, other, |_| {}).unwrap();
    log.take();

    pool.restart("level 2");
    assert_eq!(log.take(), [&["Released 2"; 10][..], &["destroy 2"; 5]].concat());
    assert_eq!((pool.stats().parked, pool.stats().retired), (75, 0));
    let mut loaded = game("a").0;
    loaded.load(pool.checkpoint()).unwrap();
    let expected = play(&mut new, new_other);
    assert_eq!([play(&mut pool, other), play(&mut loaded, other)], [expected.clone(), expected]);
    assert!(!pool.contains(old));
}

#[test]
fn growth_in_the_last_match_moves_no_slot_after_a_restart() {
    let mut pool = Prefab::new("a", || 0).prewarm(1).build().unwrap();
    let b = pool.register(Prefab::new("b", || 0).prewarm(1)).unwrap();
    pool.spawn_batch(0..2, |_, _, _| {});
    pool.restart("match 2");
    assert_eq!([(); 2].map(|()| pool.spawn_from(b, |_| {}).unwrap().index()), [1, 2]);
}

#[test]
fn an_arena_that_has_just_grown_takes_handles_in_its_old_slots_and_its_new() {
    let mut server = Arena::new();
    let handles = Vec::from_iter((0..40).map(|number| server.insert(number)));
    let mut client = Arena::new();
    client.insert_at(handles[3], 3).unwrap();
    client.insert_at(handles[1], 1).unwrap();
    // These fill the gap, and then add slots that `insert_at` has never seen.
    let own = Vec::from_iter((0..20).map(|number| client.insert(number)));
    own.into_iter().for_each(|handle| _ = client.remove(handle));
    for (number, &handle) in (0..).zip(&handles).filter(|(number, _)| ![1, 3].contains(number)) {
        assert_eq!(
            client.insert_at(nudged(handle, 0, 1), number).map_err(|own| own.reason),
            Ok(())
        );
        client.check_invariants();
    }
    assert!(client.values().eq(server.values()));
}
