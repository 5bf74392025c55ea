//! What a rewind brings back, and when it is refused.

use serde::Deserialize;
use serde_json::json;
use spawnpool::{
    ArchetypeError, Cause, Checkpoint, Event, Handle, LoadError, MultiPool, Pool, Prefab,
    PrefabError, WhenFull,
};

use crate::support::{Log, numbers, spawn, values};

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
