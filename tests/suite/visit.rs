//! Changes during a pass.

use spawnpool::Pool;

use crate::support::{panic_message, spawn, values};

fn pool_of(count: u32) -> Pool<u32> {
    let mut pool = Pool::with_capacity(8);
    pool.spawn_batch(0..count, |_, number, item| *number = item);
    pool
}

fn visited(pool: &mut Pool<u32>, mut at_each: impl FnMut(&mut Pool<u32>, u32)) -> Vec<u32> {
    let mut seen = Vec::new();
    pool.visit(|pool, handle| {
        seen.push(pool[handle]);
        at_each(pool, pool[handle]);
    });
    seen
}

#[test]
fn neither_the_released_nor_the_newly_spawned_are_visited() {
    let mut pool = pool_of(4);
    let seen = visited(&mut pool, |pool, number| {
        if number == 0 {
            pool.retain(|_, number| *number != 2);
            pool.spawn_batch(100..200, |_, number, item| *number = item); // slot 2, then growth
        }
    });
    assert_eq!(seen, [0, 1, 3]);
    assert_eq!(visited(&mut pool, |_, _| {}), values(&pool));
}

#[test]
fn a_nested_visit_skips_what_was_spawned_since_the_outermost_began() {
    let outer = visited(&mut pool_of(2), |pool, _| {
        spawn(pool, 8);
        assert_eq!(visited(pool, |pool, _| _ = spawn(pool, 9)), [0, 1]);
    });
    assert_eq!(outer, [0, 1]);
}

#[test]
fn a_panic_ends_a_visit_and_keeps_its_changes() {
    let mut pool = pool_of(2);
    let message = panic_message(|| {
        pool.visit(|pool, _| {
            spawn(pool, 9);
            panic!("stop");
        });
    });
    assert_eq!((&*message, visited(&mut pool, |_, _| {})), ("stop", vec![0, 1, 9]));
}

#[test]
fn replacing_the_pool_ends_a_visit() {
    let (mut pool, mut other) = (pool_of(3), pool_of(5));
    assert_eq!(visited(&mut pool, |pool, _| std::mem::swap(pool, &mut other)), [0]);
    spawn(&mut other, 9);
    assert_eq!(visited(&mut other, |_, _| {}), [0, 1, 2, 9]);
    assert_eq!(visited(&mut pool, |pool, _| pool.clone_from(&other)), [0]);
}

#[test]
fn trimming_during_a_visit_leaves_later_visits_whole() {
    let mut pool = pool_of(1);
    visited(&mut pool, |pool, _| {
        pool.spawn_batch(1..500, |_, number, item| *number = item);
        pool.retain(|_, number| *number == 0);
        pool.trim(0);
    });
    pool.spawn_batch(1..500, |_, number, item| *number = item);
    assert_eq!(visited(&mut pool, |_, _| {}), values(&pool));
}
