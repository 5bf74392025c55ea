//! Checkpoints, rewinds and loads.

use std::cell::Cell;

use spawnpool::{
    ArchetypeError, Checkpoint, Handle, LoadError, MultiCheckpoint, MultiPool, Nested, Pool,
    Prefab, PrefabError, Skip, WhenFull,
};

use crate::support::{Log, allocations, numbers, spawn, values};

/// Checked by the compiler.
const _: () = {
    const fn plain_data<C: Clone + PartialEq + std::fmt::Debug + Send>() {}
    plain_data::<(Checkpoint<Cell<u8>>, MultiCheckpoint<(u8, Skip<Cell<u8>>, Nested<(u16,)>)>)>();
};

#[test]
fn taking_dropping_and_rewinding_run_no_hook_and_each_object_is_destroyed_once() {
    let log = Log::default();
    let mut pool = log.watched("a").build().unwrap();
    let other = pool.register(log.hooked(numbers("b"))).unwrap();
    let first = spawn(&mut pool, 1);
    let confirmed = pool.checkpoint();
    pool.spawn_from(other, |number| *number = 2).unwrap();
    spawn(&mut pool, 3);
    pool.release(first).unwrap();
    log.take();

    drop(pool.checkpoint().clone());
    pool.rewind(&confirmed).unwrap();
    assert_eq!((log.take().len(), values(&pool), pool.stats().built), (0, vec![1], 1));
    // The replay takes another course, so the slot of one prefab goes to the other.
    pool.spawn_batch(4..6, |_, number, value| *number = value);
    drop(pool);
    assert_eq!(
        log.take(),
        [
            "make",
            "destroy 2",
            "spawn",
            "spawn",
            "Released 5",
            "Released 4",
            "Released 1",
            "destroy 1",
            "destroy 4",
            "destroy 5"
        ]
    );
}

#[test]
fn checkpoints_and_rewinds_allocate_nothing_within_the_sizes_reached() {
    let path = |name| Prefab::new(name, || vec![0_u8; 16]).grow_by(7).lifetime(9);
    let mut pool = path("a").limit(40, WhenFull::RecycleOldest).build().unwrap();
    let other = pool.register(path("b")).unwrap();
    pool.record_events(2_000).unwrap();
    let play = |pool: &mut Pool<Vec<u8>>, count| {
        pool.spawn_batch(0..count, |_, path, n| path[0] = n);
        pool.spawn_batch_from(other, 0..count, |_, _, _| {}).unwrap();
    };
    play(&mut pool, 3);
    let early = pool.checkpoint();
    play(&mut pool, 50);
    let (late, mut reused) = (pool.checkpoint(), pool.checkpoint());
    let count = allocations(|| {
        for _ in 0..3 {
            pool.rewind(&early).unwrap();
            pool.checkpoint_into(&mut reused);
            assert!(reused == early);
            play(&mut pool, 50);
            pool.checkpoint_into(&mut reused);
            assert!(reused == late);
            pool.advance(9, |_, _| {});
            pool.checkpoint_into(&mut reused);
            pool.rewind(&late).unwrap();
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn a_checkpoint_taken_in_a_lull_has_room_for_the_peak() {
    let mut pool = numbers("a").lifetime(5).build().unwrap();
    pool.spawn_batch(0..50, |_, _, _| {});
    pool.release_all();
    let mut checkpoint = pool.checkpoint();
    pool.spawn_batch(0..50, |_, _, _| {});
    assert_eq!(allocations(|| pool.checkpoint_into(&mut checkpoint)), 0);
}

#[test]
fn checkpoints_differ_by_their_objects_or_by_their_bookkeeping() {
    let mut pools = MultiPool::new();
    let id = pools.register(numbers("a")).unwrap();
    let handle = pools.spawn(id, |number| *number = 7).unwrap();
    let take = |pools: &MultiPool| pools.checkpoint::<(u32,)>().unwrap();
    let first = take(&pools);
    pools[handle] = 8;
    let second = take(&pools);
    pools.advance(1, |_, _| {});
    assert!(first != second && second != take(&pools));
    let text = format!("{first:?}");
    assert!(text.starts_with("MultiCheckpoint(") && text.contains("objects: [7]"), "{text}");
}

#[test]
fn a_rewind_builds_only_the_objects_that_are_missing_and_a_needless_trim_keeps_them() {
    let log = Log::default();
    let mut pool = log.watched("a").build().unwrap();
    let empty = pool.checkpoint();
    pool.prewarm(5).unwrap();
    let full = pool.checkpoint();
    pool.trim(3);
    log.take();
    pool.rewind(&empty).unwrap();
    pool.trim(0);
    pool.rewind(&full).unwrap();
    assert_eq!(log.take(), ["make"; 2]);
}

#[test]
fn a_rewind_to_a_larger_state_reserves_only_for_that_state() {
    let large = Pool::<u64>::with_capacity(200).checkpoint();
    let mut pool = Pool::with_capacity(100);
    let bytes = allocation_counter::measure(|| pool.rewind(&large).unwrap()).bytes_current;
    assert!(bytes < 100 * 20, "{bytes}");
}

#[test]
fn a_rewind_takes_on_the_generations_of_a_pool_with_another_first_prefab() {
    let (mut source, mut target) =
        (numbers("a").build().unwrap(), numbers("b").prewarm(5).build().unwrap());
    let id = source.register(numbers("b").prewarm(5)).unwrap();
    target.register(numbers("a")).unwrap();
    target.rewind(&source.checkpoint()).unwrap();
    assert_eq!(target.spawn(|_| {}), source.spawn_from(id, |_| {}));
}

#[test]
fn a_rewind_brings_back_a_slot_that_has_retired_since() {
    let first = spawn(&mut numbers("a").build().unwrap(), 0).to_bits();
    let last_use = Handle::from_bits(first.wrapping_add(((1 << 31) - 2) << 32)).unwrap();
    let mut server = numbers("a").prewarm(4).build().unwrap();
    server.spawn_at(last_use, server.prefab("a").unwrap(), |_| {}).unwrap();
    let before = server.checkpoint();
    server.release(last_use).unwrap();

    let mut late = numbers("a").build().unwrap();
    late.load(server.checkpoint()).unwrap();
    late.rewind(&before).unwrap();
    assert_eq!((late.checkpoint(), spawn(&mut late, 0).index()), (before, 1));
}

#[test]
fn unloaded_slots_are_filled_from_the_largest_prefab_if_there_is_no_default() {
    let log = Log::default();
    let game = |sizes: [usize; 3]| {
        let [a, b, c] = [0, 1, 2].map(|n| {
            let (log, name) = (log.clone(), ["a", "b", "c"][n]);
            Prefab::new(name, move || (log.push(name.into()), 0_u32).1).prewarm(sizes[n])
        });
        let mut pool = a.build().unwrap();
        pool.register(b).and(pool.register(c)).unwrap();
        pool
    };
    let (mut played, mut fresh) = (game([2, 3, 1]), game([0, 3, 1]));
    played.unload(played.prefab("a").unwrap()).unwrap();
    log.take();
    fresh.rewind(&played.checkpoint()).unwrap();
    assert_eq!(log.take(), ["b"; 2]);
}

#[test]
fn a_rewind_undoes_shrinking_and_unloading_with_each_prefabs_own_objects() {
    let mut pool = Prefab::new("a", || 1).prewarm(4).build().unwrap();
    let other = pool.register(Prefab::new("b", || 2).prewarm(4)).unwrap();
    let whole = pool.checkpoint();
    pool.unload(pool.prefab("a").unwrap()).unwrap();
    pool.shrink();
    pool.rewind(&whole).unwrap();
    pool.spawn_batch(0..4, |_, _, _| {});
    pool.spawn_batch_from(other, 0..4, |_, _, _| {}).unwrap();
    assert_eq!((values(&pool), pool.stats().grown), (vec![1, 1, 1, 1, 2, 2, 2, 2], 0));
}

#[test]
fn timers_are_right_after_a_rewind_from_any_future() {
    for (lifetime, future) in [(5, u64::MAX - 3), (5, 1 << 20), (100_000, 1 << 20)] {
        let mut pool = numbers("a").lifetime(lifetime).build().unwrap();
        pool.advance(2, |_, _| {});
        let handle = spawn(&mut pool, 1);
        let early = pool.checkpoint();
        pool.advance(future, |_, _| {});
        let later = spawn(&mut pool, 2);
        pool.expire_after(later, 1).unwrap();
        pool.rewind(&early).unwrap();
        pool.check_invariants();
        assert_eq!(pool.ticks_left(handle), Some(lifetime));
        pool.advance(lifetime, |_, _| {});
        assert!(pool.is_empty());
    }
}

#[test]
fn rewinding_to_before_record_events_leaves_recording_on() {
    let mut pool = Pool::with_capacity(2);
    let before = pool.checkpoint();
    pool.record_events(4).unwrap();
    spawn(&mut pool, 1);
    pool.rewind(&before).unwrap();
    spawn(&mut pool, 2);
    assert_eq!(pool.drain_events().count(), 3);
}

#[test]
fn a_prefab_that_was_registered_since_replays_exactly() {
    type All = (u32, char);
    let play = |pools: &mut MultiPool| {
        pools.advance(3, |_, _| {});
        pools.spawn(pools.prefab::<u32>("a").unwrap(), |_| {}).unwrap();
        let smoke = pools.get_or_register("smoke", |name| numbers(name).prewarm(5)).unwrap();
        let letter = pools.register(Prefab::new("letter", || 'a').prewarm(2).lifetime(4)).unwrap();
        pools.advance(1, |_, _| {});
        (pools.spawn(smoke, |_| {}), pools.spawn(letter, |_| {}), pools.checkpoint::<All>())
    };
    let mut pools = MultiPool::new();
    pools.register(numbers("a")).unwrap();
    let before = pools.checkpoint::<All>().unwrap();
    let first = play(&mut pools);
    pools.rewind(&before).unwrap();
    assert_eq!(pools.checkpoint(), Ok(before));
    assert_eq!(play(&mut pools), first);
}

#[test]
fn a_refusal_says_why_and_leaves_every_pool_as_it_was() {
    type All = (char, u32);
    let game = |limit| {
        let mut pools = MultiPool::new();
        let letter = pools.register(Prefab::new("letter", || 'a')).unwrap();
        let number = pools.register(numbers("number").limit(limit, WhenFull::Reject)).unwrap();
        (0..limit).for_each(|_| _ = (pools.spawn(letter, |_| {}), pools.spawn(number, |_| {})));
        pools
    };
    let (mut pools, large) = (game(1), game(2).checkpoint::<All>().unwrap());
    let before = pools.checkpoint::<All>().unwrap();
    let over = Err(LoadError::OverLimit { prefab: "number".into(), live: 2, limit: 1 });
    assert_eq!([pools.rewind(&large), pools.load(large.clone())], [over.clone(), over]);

    let left_out = LoadError::Archetype(ArchetypeError::LeftOut { archetype: "u32" });
    assert_eq!(pools.rewind(&MultiPool::new().checkpoint::<(char,)>().unwrap()), Err(left_out));
    assert_eq!(pools.checkpoint(), Ok(before));
    assert!(matches!(
        MultiPool::new().load(large),
        Err(LoadError::Prefab(PrefabError::Unknown { .. }))
    ));
}

#[test]
fn nested_tuples_name_more_than_thirty_two_archetypes() {
    macro_rules! game {
        ([$($first:literal)+] [$($second:literal)+]) => {
            type All = (Nested<($([u8; $first],)+)>, Nested<($([u16; $second],)+ Skip<char>)>);
            let mut pools = MultiPool::new();
            pools.register(Prefab::new("skipped", || 'a')).unwrap();
            $(pools.register(Prefab::new(concat!("a", $first), || [1_u8; $first])).unwrap();)+
            $(pools.register(Prefab::new(concat!("b", $second), || [1_u16; $second])).unwrap();)+
            let last = pools.spawn(pools.prefab::<[u16; 17]>("b17").unwrap(), |_| {}).unwrap();
            let (checkpoint, copy) = (pools.checkpoint::<All>().unwrap(), pools.try_clone::<All>().unwrap());
            pools.release_all();
            pools.rewind(&checkpoint).unwrap();
            assert!(pools.contains(last) && copy.contains(last));
            assert_eq!(checkpoint.prefabs().count(), 33);
            assert!(matches!(pools.try_clone::<(Nested<All>, char)>(), Err(ArchetypeError::Repeated { .. })));
        };
    }
    game!([1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16] [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17]);
}

#[cfg(feature = "serde")]
mod saved {
    use serde::{Deserialize, Serialize};
    use serde_json::json;

    use super::*;
    use crate::format_3::in_format_3;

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
}

#[test]
fn a_default_checkpoint_is_empty_until_it_is_taken() {
    let mut pools = MultiPool::new();
    let mut all = spawnpool::MultiCheckpoint::<(u32,)>::default();
    assert_eq!(all, pools.checkpoint().unwrap());
    let coin = pools.register(numbers("coin")).unwrap();
    let handle = pools.spawn(coin, |value| *value = 5).unwrap();
    let mut one = spawnpool::Checkpoint::default();
    assert_eq!((one.iter().count(), one.slot_count()), (0, 0));
    pools.pool().unwrap().checkpoint_into(&mut one);
    pools.checkpoint_into(&mut all).unwrap();
    assert_eq!((one.get(handle), all.of()), (Some(&5), Some(&one)));

    pools.rewind(&spawnpool::MultiCheckpoint::<(u32,)>::default()).unwrap();
    assert!(pools.is_empty());
    pools.rewind(&all).unwrap();
    assert_eq!(pools[handle], 5);
    let pool = pools.pool_mut::<u32>().unwrap();
    for way in [
        |pool: &mut Pool<u32>| pool.rewind(&Default::default()),
        |pool: &mut Pool<u32>| pool.load(Default::default()),
    ] {
        way(pool).unwrap();
        assert!(pool.is_empty());
        spawn(pool, 1);
        pool.check_invariants();
    }
}
