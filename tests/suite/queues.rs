//! Jobs that spawn and release through queues.

use std::sync::{Arc, Mutex};

use spawnpool::{
    Handle, HandleError, Pool, Prefab, PrefabError, Queue, QueueError, SpawnAtError, WhenFull,
};

use crate::support::{allocations, numbers, panic_message, spawn, values};

type Job = Queue<u32, u32>;

fn jobs<const N: usize>(pool: &Pool<u32>, spawns: usize, releases: usize) -> [Job; N] {
    [(); N].map(|()| Queue::new(pool.prefabs().next().unwrap().0, spawns, releases))
}

fn apply(pool: &mut Pool<u32>, queues: &mut [Job]) -> Result<usize, QueueError> {
    pool.apply_queues(queues, |_, number, message| *number = message)
}

fn colony() -> Pool<u32> {
    let cell = numbers("cell").prewarm(300).limit(300, WhenFull::RecycleOldest).lifetime(12);
    let mut pool = cell.build().unwrap();
    pool.spawn_batch(0..40, |_, number, n| *number = n);
    pool
}

/// Each number lives on, splits or dies, and depends on every handle that it was given.
fn update(queue: &mut Job, (handle, number): (Handle<u32>, &mut u32)) {
    *number = number.wrapping_mul(747_796_405).wrapping_add(handle.generation());
    match *number >> 29 {
        0 => _ = queue.release(handle),
        1..=3 => *number ^= queue.spawn(!*number).unwrap_or_default().index() as u32,
        _ => {}
    }
}

/// Plays 30 frames of eight jobs, which `pass` runs as it likes.
fn colony_after(pass: impl Fn(&mut Pool<u32>, &mut [Job])) -> spawnpool::Checkpoint<u32> {
    let mut pool = colony();
    let mut queues = jobs::<8>(&pool, 12, 12);
    for _ in 0..30 {
        pool.open_queues(&mut queues).unwrap();
        pass(&mut pool, &mut queues);
        apply(&mut pool, &mut queues).unwrap();
        pool.advance(1, |_, _| {});
    }
    assert!(pool.stats().recycled > 0 && pool.stats().grown == 0);
    pool.checkpoint()
}

fn in_turn(pool: &mut Pool<u32>, queues: &mut [Job]) {
    for (chunk, queue) in pool.split_mut(8).zip(queues) {
        chunk.for_each(|entry| update(queue, entry));
    }
}

#[test]
fn queues_give_the_same_state_on_any_number_of_threads() {
    for threads in [1, 2, 8] {
        let state = colony_after(|pool, queues| {
            let mut work = Vec::from_iter(pool.split_mut(8).zip(queues));
            work.reverse();
            std::thread::scope(|scope| {
                for part in work.chunks_mut(8 / threads) {
                    scope.spawn(|| {
                        for (chunk, queue) in part {
                            chunk.for_each(|entry| update(queue, entry));
                        }
                    });
                }
            });
        });
        assert_eq!(state, colony_after(in_turn));
    }
}

#[cfg(feature = "rayon")]
#[test]
fn queues_work_in_a_rayon_pass() {
    use rayon::prelude::*;

    let state = colony_after(|pool, queues| {
        let jobs = pool.split_mut(8).zip(queues).par_bridge();
        jobs.for_each(|(chunk, queue)| chunk.for_each(|entry| update(queue, entry)));
    });
    assert_eq!(state, colony_after(in_turn));
}

#[test]
fn queues_allocate_nothing_after_the_first_opening() {
    let mut pool = colony();
    let mut queues = jobs::<8>(&pool, 12, 12);
    pool.open_queues(&mut queues).unwrap();
    let play = || {
        for _ in 0..50 {
            in_turn(&mut pool, &mut queues);
            apply(&mut pool, &mut queues).unwrap();
            pool.open_queues(&mut queues).unwrap();
        }
    };
    assert_eq!((allocations(play), pool.stats().peak), (0, 300));
}

#[test]
fn a_queue_refuses_what_it_has_no_room_for() {
    let mut pool = numbers("a").build().unwrap();
    let (old, mut queues) = (spawn(&mut pool, 1), jobs::<1>(&pool, 1, 1));
    assert_eq!(queues[0].spawn(2), Err(QueueError::Closed));
    assert_eq!(queues[0].release(old), Err(QueueError::Closed));

    pool.open_queues(&mut queues).unwrap();
    let new = queues[0].spawn(3).unwrap();
    queues[0].release(old).unwrap();
    assert_eq!(queues[0].spawn(4), Err(QueueError::ShareUsedUp { spawns: 1 }));
    assert_eq!(queues[0].release(new), Err(QueueError::TooManyReleases { releases: 1 }));
    assert!(!pool.contains(new) && pool.contains(old));
    assert_eq!((apply(&mut pool, &mut queues), values(&pool), pool[new]), (Ok(1), vec![3], 3));
}

#[test]
fn a_second_release_spares_the_object_that_took_the_slot() {
    let mut pool = numbers("a").prewarm(1).limit(1, WhenFull::Reject).build().unwrap();
    let (old, mut queues) = (spawn(&mut pool, 1), jobs::<2>(&pool, 2, 1));
    pool.open_queues(&mut queues).unwrap();
    let handles = [0, 1].map(|job| {
        queues[job].release(old).unwrap();
        queues[job].spawn(2 + job as u32).unwrap()
    });
    assert_eq!(apply(&mut pool, &mut queues), Ok(1));
    assert_eq!(handles.map(|handle| pool.get(handle)), [Some(&2), None]);
    assert_eq!(pool.stats().rejected, 1);
}

#[test]
fn dropped_queues_lose_no_slot_and_their_handles_never_become_live() {
    let mut pool = numbers("a").build().unwrap();
    let mut promised = Vec::new();
    for _ in 0..100 {
        let mut queues = jobs::<2>(&pool, 3, 0);
        pool.open_queues(&mut queues).unwrap();
        promised.push(queues[1].spawn(7).unwrap());
    }
    pool.spawn_batch(0..6, |handle, _, _| assert!(!promised.contains(&handle)));
    assert_eq!((pool.len(), pool.stats().built), (6, 6));
}

/// The factory stands in for another thread, which could drop it at any moment.
#[test]
fn a_queue_that_is_dropped_while_another_opens_gives_that_one_its_slots() {
    let doomed = Arc::new(Mutex::new(None::<[Job; 1]>));
    let shared = Arc::clone(&doomed);
    let mut pool = Prefab::new("a", move || (shared.lock().unwrap().take(), 0).1).build().unwrap();
    pool.spawn_batch(0..2, |_, _, _| {});
    let (mut first, mut second) = (jobs::<1>(&pool, 1, 0), jobs::<1>(&pool, 2, 0));
    pool.open_queues(&mut first).unwrap();
    *doomed.lock().unwrap() = Some(first);
    pool.open_queues(&mut second).unwrap();
    assert_eq!([7, 8].map(|number| second[0].spawn(number).unwrap().index()), [3, 2]);
    assert_eq!((apply(&mut pool, &mut second), pool.stats().built), (Ok(0), 4));
}

#[test]
fn a_queue_belongs_to_the_pool_that_opened_it() {
    let mut pool = numbers("a").prewarm(2).build().unwrap();
    let (before, mut queues) = (pool.checkpoint(), jobs::<1>(&pool, 1, 0));
    let mut other = numbers("b").build().unwrap();
    assert_eq!(other.open_queues(&mut queues), Err(PrefabError::ForeignId));

    pool.open_queues(&mut queues).unwrap();
    queues[0].spawn(7).unwrap();
    assert_eq!(apply(&mut other, &mut queues), Err(QueueError::Foreign));
    assert_eq!(apply(&mut pool.clone(), &mut queues), Err(QueueError::Foreign));
    pool.rewind(&before).unwrap();
    assert_eq!(apply(&mut pool, &mut queues), Err(QueueError::Foreign));
    assert_eq!(pool.checkpoint(), before);
}

#[test]
fn spawns_that_overdraw_a_share_are_counted_as_rejected() {
    let mut pool = numbers("a").build().unwrap();
    let mut queues = jobs::<1>(&pool, 5, 0);
    for frame in 1..=2 {
        pool.open_queues(&mut queues).unwrap();
        assert_eq!((0..12).filter(|&n| queues[0].spawn(n).is_ok()).count(), 5);
        assert_eq!(apply(&mut pool, &mut queues), Ok(7));
        assert_eq!(
            (pool.len() as u64, pool.report().rows[0].stats.rejected),
            (5 * frame, 7 * frame)
        );
    }
}

#[test]
fn a_queues_handle_is_pending_until_it_is_applied_or_dropped() {
    let mut pool = numbers("a").build().unwrap();
    let (id, mut queues) = (pool.prefab("a").unwrap(), Vec::from(jobs::<2>(&pool, 1, 0)));
    pool.open_queues(&mut queues).unwrap();
    let [kept, dropped] = [0, 1].map(|job| queues[job].spawn(7).unwrap());
    for handle in [kept, dropped] {
        let refusals =
            [pool.release(handle), pool.expire_after(handle, 1), pool.cancel_expiry(handle)];
        assert_eq!(refusals, [Err(HandleError::Pending); 3]);
        assert_eq!(pool.get_disjoint_mut([handle]), Err(HandleError::Pending));
        assert_eq!(
            pool.spawn_at(handle, id, |_| {}),
            Err(SpawnAtError::Occupied { holder: handle })
        );
    }
    assert!(crate::support::panic_message(|| _ = pool[kept]).contains("apply_queues"));
    queues.pop();
    assert_eq!(pool.release(dropped), Err(HandleError::Stale));
    apply(&mut pool, &mut queues).unwrap();
    assert_eq!((pool[kept], pool.release(dropped)), (7, Err(HandleError::Stale)));
}

#[test]
fn a_lent_slot_survives_every_change_of_size() {
    let changes: [fn(&mut Pool<u32>); 4] = [
        Pool::shrink,
        |pool| pool.trim(0),
        |pool| pool.unload(pool.prefab("a").unwrap()).unwrap(),
        |pool| {
            let first = spawn(&mut numbers("a").build().unwrap(), 0).to_bits();
            let past_the_end = Handle::from_bits(first + pool.slot_count() as u64).unwrap();
            pool.spawn_at(past_the_end, pool.prefab("a").unwrap(), |_| {}).unwrap();
        },
    ];
    for change in changes {
        let mut pool = numbers("a").prewarm(2).build().unwrap();
        pool.spawn_batch(0..50, |_, _, _| {});
        pool.retain(|_, _| false);
        let mut queues = jobs::<1>(&pool, 3, 0);
        pool.open_queues(&mut queues).unwrap();
        let handle = queues[0].spawn(7).unwrap();
        change(&mut pool);
        pool.spawn_batch(0..60, |_, _, _| {});
        assert_eq!((apply(&mut pool, &mut queues), pool.get(handle)), (Ok(0), Some(&7)));
        pool.check_invariants();
    }
}

#[test]
fn a_spike_is_given_back_though_queues_are_open_at_every_shrink() {
    let mut pool = numbers("a").prewarm(10).build().unwrap();
    pool.spawn_batch(0..5_000, |_, _, _| {});
    pool.retain(|_, _| false);
    let mut queues = jobs::<1>(&pool, 4, 0);
    for _ in 0..2 {
        pool.open_queues(&mut queues).unwrap();
        let handle = queues[0].spawn(7).unwrap();
        pool.shrink();
        apply(&mut pool, &mut queues).unwrap();
        pool.release(handle).unwrap();
    }
    assert_eq!(pool.slot_count(), 14);
}

#[test]
fn a_ring_under_queues_has_its_limit_plus_the_shares() {
    let mut ring = numbers("a").prewarm(100).limit(100, WhenFull::RecycleOldest).build().unwrap();
    let mut queues = jobs::<4>(&ring, 50, 0);
    for _ in 0..10 {
        ring.open_queues(&mut queues).unwrap();
        queues.iter_mut().for_each(|queue| (0..50).for_each(|n| _ = queue.spawn(n)));
        apply(&mut ring, &mut queues).unwrap();
        assert_eq!((ring.len(), ring.slot_count()), (100, 300));
    }
}

#[test]
fn opening_an_open_queue_counts_its_spawns_as_rejected() {
    let mut pool = numbers("a").build().unwrap();
    let (start, mut queues) = (pool.checkpoint(), jobs::<1>(&pool, 2, 1));
    pool.open_queues(&mut queues).unwrap();
    queues[0].release(Handle::NULL).unwrap();
    assert_eq!([1, 2, 3].map(|message| queues[0].spawn(message).is_ok()), [true, true, false]);
    pool.open_queues(&mut queues).unwrap();
    assert_eq!(pool.stats().rejected, 3);

    queues[0].spawn(4).unwrap();
    pool.rewind(&start).unwrap();
    pool.open_queues(&mut queues).unwrap();
    assert_eq!(pool.stats().rejected, 0, "that spawn was in a future that is gone");
}

#[test]
fn a_queue_that_is_too_large_is_refused_with_its_size() {
    let pool = numbers("a").build().unwrap();
    let share = panic_message(|| _ = jobs::<1>(&pool, u32::MAX as usize, 0));
    assert!(share.contains("a share of 4294967295 is more than"), "{share}");
    assert!(panic_message(|| _ = jobs::<1>(&pool, 1, usize::MAX)).contains("no memory"));
}
