//! Policies that were set in play, through rewinds and loads.

use serde::Deserialize;
use serde_json::json;
use spawnpool::{Checkpoint, Policy, Pool, WhenFull};

use crate::support::{allocations, numbers, spawn, tune};

fn next_life(pool: &mut Pool<u32>) -> Option<u64> {
    let handle = spawn(pool, 0);
    pool.ticks_left(handle)
}

#[test]
fn a_rewind_undoes_a_policy_even_one_whose_higher_limit_was_used() {
    let mut pool = numbers("a").lifetime(10).limit(2, WhenFull::Reject).build().unwrap();
    let registered = pool.checkpoint();
    tune(&mut pool, |policy| (policy.lifetime, policy.limit) = (Some(99), Some(9)));
    pool.spawn_batch(0..5, |_, _, _| {});
    let tuned = pool.checkpoint();
    let count = allocations(|| {
        for (checkpoint, life) in [(&registered, 10), (&tuned, 99)] {
            pool.rewind(checkpoint).unwrap();
            assert_eq!(pool.policy_of(pool.prefab("a").unwrap()).unwrap().lifetime, Some(life));
        }
    });
    assert_eq!((count, pool.len()), (0, 5));
}

#[test]
fn a_save_has_a_policy_that_was_set_in_play_and_not_one_that_was_registered() {
    let build = |life| numbers("a").lifetime(life).build().unwrap();
    let (mut played, mut later) = (build(10), build(20));
    let untuned = json!(played);
    tune(&mut played, |policy| policy.lifetime = Some(u64::MAX));
    later.restore(json!(played)).unwrap();
    assert_eq!(next_life(&mut later), Some(u64::MAX));
    later.restore(untuned).unwrap();
    assert_eq!(next_life(&mut later), Some(20));
}

#[test]
fn a_save_of_an_old_format_leaves_the_policy() {
    let mut pool = numbers("goblin").build().unwrap();
    let (id, mut policy) = (pool.prefab("goblin").unwrap(), Policy::default());
    policy.lifetime = Some(7);
    pool.set_policy(id, policy).unwrap();
    pool.restore(&mut serde_json::Deserializer::from_str(include_str!("../golden/v1-pool.json")))
        .unwrap();
    assert_eq!(next_life(&mut pool), Some(7));
}

#[test]
fn a_saved_policy_builds_nothing_at_the_load_and_a_bounded_batch_at_a_spawn() {
    let mut source = numbers("a").build().unwrap();
    tune(&mut source, |policy| (policy.prewarm, policy.grow_by) = (5_000_000, 5_000_000));
    let mut pool = numbers("a").prewarm(2).build().unwrap();
    pool.register(numbers("b").prewarm(3)).unwrap();
    pool.restore(json!(source)).unwrap();
    assert_eq!(
        (pool.slot_count(), pool.policy_of(pool.prefab("a").unwrap()).unwrap().grow_by),
        (3, 5_000_000)
    );
    for (spawns, objects) in [(1, 65_536), (65_536, 2 * 65_536), (65_536, 4 * 65_536)] {
        pool.spawn_batch(0..spawns, |_, _, _| {});
        assert_eq!(pool.slot_count(), 3 + objects);
    }
}

#[test]
fn checkpoints_that_leave_other_policies_are_not_equal() {
    let save = crate::format_3::in_format_3(&json!(numbers("a").build().unwrap()));
    let old = Checkpoint::<u32>::deserialize(save).unwrap();
    let rewritten = Checkpoint::<u32>::deserialize(json!(old)).unwrap();
    assert!(old == old.clone() && old != rewritten);
    let limits = [old.clone(), rewritten].map(|checkpoint| {
        let mut pool = numbers("a").build().unwrap();
        tune(&mut pool, |policy| policy.limit = Some(9));
        pool.load(checkpoint).unwrap();
        pool.report().rows[0].policy.limit
    });
    assert_eq!(limits, [Some(9), None]);
}
