//! The calls of a pool.

use super::*;

#[test]
fn the_calls_of_a_pool() -> Result<(), Box<dyn Error>> {
    let prefab = Prefab::new(String::from("a"), || 0_u8)
        .policy(Policy::default())
        .prewarm(1_usize)
        .grow_by(2_usize)
        .limit(9_usize, WhenFull::Reject)
        .lifetime(5_u64)
        .on_spawn(|_: &mut u8| {})
        .on_release(|_: &mut u8, _: Cause| {})
        .on_destroy(|_: &mut u8| {});
    let mut pool: Pool<u8> = prefab.build()?;
    let (a, b) = (pool.spawn(|n| *n = 1)?, pool.spawn_with(|_, n| *n = 2)?);
    common_calls!(pool, pool, a, b);

    let id: PrefabId<u8> = pool.register(Prefab::new("b", || 0))?;
    assert_eq!((pool.prefab("b")?, pool.name_of(id)?, pool.prefab_of(b)), (id, "b", None));
    assert_eq!(
        [pool.prewarm(1), pool.prewarm_of(id, 1), pool.release_all_of(id)],
        [const { Ok(()) }; 3]
    );
    assert_eq!([pool.record_events(1), pool.reserve_timers()], [Ok(()); 2]);
    let handle = pool.spawn_from(id, |_| {})?;
    pool.spawn_from_with(id, |_, _| {})?;
    assert_eq!(pool.try_spawn_with::<u8>(|_, _| Err(1)), Err(SpawnError::Init(1)));
    assert_eq!(pool.try_spawn_from_with::<u8>(id, |_, _| Err(1)), Err(SpawnError::Init(1)));
    assert_eq!(pool.spawn_batch::<[u8; 1]>([1], |_, _, _| {}), 1_usize);
    assert_eq!(pool.spawn_batch_from::<[u8; 1]>(id, [1], |_, _, _| {})?, 1_usize);
    assert_eq!(shareable(pool.iter_of(id)?).count(), 3);
    assert_eq!(shareable(pool.iter_mut_of(id)?).count(), 3);
    assert_eq!(pool.next_event(), Some(Event::Spawned { handle }));
    assert_eq!(shareable(pool.drain_events()).count(), 3);

    assert_eq!([pool.cancel_expiry(a), pool.expire_after(a, 3), pool.release(handle)], [Ok(()); 3]);
    pool.advance(1_u64, |_: Handle<u8>, _: &mut u8| {});
    pool.visit(|_: &mut Pool<u8>, _: Handle<u8>| {});
    assert_eq!((pool.now(), pool.ticks_left(a)), (1_u64, Some(2_u64)));
    pool.release_all();
    pool.trim(0_usize);
    assert_eq!((pool.stats().parked, pool.stats_of(id)?.parked), (0, 0));
    Ok(())
}

#[test]
fn the_calls_that_tune_mirror_and_rewind_a_pool() -> Outcome {
    let mut pool: Pool<u8> = Prefab::new("a", || 0).prewarm(4).keep_age_order().build()?;
    let (id, name): (PrefabId<u8>, &str) = pool.prefabs().clone().next().unwrap();
    assert_eq!((name, pool.prefabs().len(), pool.slot_count()), ("a", 1, 4));
    let policy: Policy = pool.policy_of(id)?;
    pool.set_policy(id, policy)?;
    let first = pool.spawn_evicting::<u8>(id, |_: Handle<u8>, &n: &u8| Some(n), |n| *n = 1)?;
    assert_eq!(pool.handle_at(0), Some(first));
    assert!(pool.oldest_first(id)?.clone().rev().eq(pool.iter_of(id)?.rev()));
    pool.slices_mut().for_each(|(_, run): (usize, &mut [u8])| run.fill(2));
    assert!(pool.slices().clone().eq([(0, &[2][..])]));

    let mut checkpoint: Checkpoint<u8> = pool.checkpoint();
    pool.checkpoint_into(&mut checkpoint);
    let listed: Vec<(&str, Stats)> = checkpoint.prefabs().collect();
    assert_eq!((listed.len(), checkpoint.prefabs().len(), checkpoint.slot_count()), (1, 1, 4));
    pool.advance_with(1, |_: &mut Pool<u8>, _: Handle<u8>| {});
    pool.stop_recording_events();
    pool.unload(id)?;
    pool.shrink();
    pool.refill()?;
    pool.rewind(&checkpoint)?;
    pool.load(checkpoint)?;

    let mut queues = [Queue::<u8, char>::new(id, 1, 1)];
    pool.open_queues::<char>(&mut queues)?;
    let second: Handle<u8> = queues[0].spawn('x')?;
    queues[0].release(first)?;
    assert_eq!(pool.apply_queues(&mut queues, |_: Handle<u8>, _: &mut u8, _: char| {}), Ok(0));

    let mut mirror = Prefab::new("a", || 0).build()?;
    mirror.set_max_gap(1);
    mirror.spawn_at(second, id, |n: &mut u8| *n = 3)?;
    assert_eq!(mirror[second], 3);
    Ok(())
}
