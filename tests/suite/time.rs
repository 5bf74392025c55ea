//! Lifetimes and the clock.

use std::collections::BTreeMap;

use spawnpool::{Pool, peak_overlap};

use crate::support::{Log, numbers, panic_message, spawn};

fn expiring(pool: &mut Pool<u32>, ticks: u64) -> Vec<u32> {
    let mut seen = Vec::new();
    pool.advance(ticks, |_, number| seen.push(*number));
    seen
}

#[test]
fn a_lifetime_ends_in_the_advance_that_reaches_it() {
    let log = Log::default();
    let mut pool = log.hooked(numbers("a")).lifetime(3).build().unwrap();
    let handle = spawn(&mut pool, 7);
    pool.advance(2, |_, _| panic!());
    assert_eq!(pool.ticks_left(handle), Some(1));
    pool.advance(1, |_, _| log.push("shown".into()));
    assert_eq!(log.take(), ["spawn", "shown", "Expired 7"]);
    assert_eq!((pool.ticks_left(handle), pool.now()), (None, 3));
}

#[test]
fn a_new_object_outlives_the_deadline_of_its_slots_last_one() {
    let mut pool = numbers("a").lifetime(10).build().unwrap();
    let early = spawn(&mut pool, 1);
    pool.advance(5, |_, _| panic!());
    pool.release(early).unwrap();
    spawn(&mut pool, 2);
    assert_eq!([expiring(&mut pool, 9), expiring(&mut pool, 1)], [vec![], vec![2]]);
}

#[test]
fn objects_expire_by_deadline_and_then_by_slot() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut pool = Pool::default();
    let mut handles: Vec<_> = (0..2_000).map(|slot| spawn(&mut pool, slot)).collect();
    let mut expected = Vec::new();
    for _ in 0..2 {
        rng.shuffle(&mut handles);
        expected.clear();
        for &handle in &handles {
            let ticks = rng.u64(0..50) << rng.u32(0..40);
            pool.expire_after(handle, ticks).unwrap();
            if rng.u8(0..4) == 0 {
                pool.cancel_expiry(handle).unwrap()
            } else {
                expected.push((ticks, pool[handle]))
            }
        }
    }
    expected.sort_unstable();
    assert!(expiring(&mut pool, u64::MAX).iter().eq(expected.iter().map(|(_, slot)| slot)));
}

#[test]
fn deadlines_and_the_clock_saturate() {
    let mut pool = numbers("a").lifetime(u64::MAX).build().unwrap();
    pool.advance(10, |_, _| {});
    spawn(&mut pool, 1);
    assert_eq!(
        [expiring(&mut pool, u64::MAX - 11), expiring(&mut pool, u64::MAX)],
        [vec![], vec![1]]
    );
    assert_eq!(pool.now(), u64::MAX);
}

#[test]
fn ten_spawns_a_second_that_live_ten_seconds_need_a_hundred() {
    assert_eq!(peak_overlap((0..1_000).rev().map(|tenth| tenth..tenth + 100)), 100);
    assert_eq!(peak_overlap([0..1, 1..2, 1..1]), 1);
    assert_eq!(peak_overlap::<u8>([]), 0);
}

/// Pools on both sides of each size at which the timers gain a block or a level, with deadlines and
/// steps on both sides of each distance at which they store a deadline another way.
#[test]
fn timers_agree_with_a_sorted_set_at_every_boundary() {
    const DISTANCES: [u64; 9] = [0, 5, 16_382, 32_765, 65_530, 1 << 16, 1 << 32, 1 << 63, u64::MAX];
    let sizes = [1, 64, 65, 512, 513, 4_096, 4_097, 32_768, 32_769];
    for (seed, start) in (0..).zip(DISTANCES.into_iter().chain([u64::MAX - 40_000, u64::MAX - 9])) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut pool, mut expected) = (Pool::<u32>::default(), BTreeMap::new());
        pool.advance(start, |_, _| {});
        for size in sizes.into_iter().chain(sizes.into_iter().rev()) {
            pool.retain(|handle, _| handle.index() < size);
            expected.retain(|&slot, _| slot < size);
            pool.trim(0);
            pool.spawn_batch(pool.len()..size, |handle, number, _| *number = handle.index() as u32);
            for round in 0..12 {
                let ticks = |rng: &mut fastrand::Rng, choices: usize| {
                    DISTANCES[rng.usize(..choices)].saturating_add_signed(rng.i64(-2..=2))
                };
                for _ in 0..20 {
                    let slot =
                        [size - 1, rng.usize(..size), rng.usize(..size.min(70))][rng.usize(..3)];
                    let Some(handle) = pool.handle_at(slot) else { continue };
                    if rng.u8(..5) == 0 {
                        pool.cancel_expiry(handle).unwrap();
                        expected.remove(&slot);
                    } else {
                        let ticks = ticks(&mut rng, DISTANCES.len());
                        pool.expire_after(handle, ticks).unwrap();
                        expected.insert(slot, pool.now().saturating_add(ticks));
                    }
                }
                let seen = expiring(&mut pool, ticks(&mut rng, 2 + round / 2));
                let mut due: Vec<_> =
                    expected.iter().map(|(&slot, &at)| (at, slot as u32)).collect();
                due.retain(|&(at, _)| at <= pool.now());
                due.sort_unstable();
                assert!(seen.iter().eq(due.iter().map(|(_, slot)| slot)), "{seed} {size}");
                expected.retain(|_, at| *at > pool.now());
                for (&slot, &at) in &expected {
                    assert_eq!(
                        pool.ticks_left(pool.handle_at(slot).unwrap()),
                        Some(at - pool.now())
                    );
                }
            }
        }
        assert_eq!(expiring(&mut pool, u64::MAX).len(), expected.len());
    }
}

#[test]
fn what_a_panic_left_due_expires_in_order_with_what_came_since() {
    let mut pool = Pool::with_capacity(4);
    let handles = [0, 1, 2, 3].map(|value| spawn(&mut pool, value));
    for (slot, ticks) in [(1, 90_000), (2, 5), (3, 4)] {
        pool.expire_after(handles[slot], ticks).unwrap();
    }
    panic_message(|| pool.advance(90_000, |_, _| panic!("in on_expire")));
    pool.expire_after(handles[0], 0).unwrap();
    assert_eq!(handles.map(|handle| pool.ticks_left(handle)), [Some(0); 4]);
    assert_eq!([expiring(&mut pool.clone(), 0), expiring(&mut pool, 0)], [[3, 2, 0, 1]; 2]);
}

#[test]
fn deadlines_on_a_clock_of_any_scale_expire_as_a_sorted_list_says() {
    let mut rng = fastrand::Rng::with_seed(1);
    for frame in [1, 16, 1_000, 16_666_667, 1 << 44] {
        let mut pool = spawnpool::Pool::<u64>::with_capacity(300);
        let mut expected = std::collections::BTreeSet::new();
        for _ in 0..400 {
            for _ in 0..5 {
                let life = rng.u64(..=90 * frame);
                let deadline = pool.now() + life;
                let handle = pool.spawn(|own| *own = deadline).unwrap();
                pool.expire_after(handle, life).unwrap();
                expected.insert((deadline, handle.index()));
            }
            let mut seen = Vec::new();
            pool.advance(rng.u64(..=2 * frame), |handle, &mut at| seen.push((at, handle.index())));
            let later = expected.split_off(&(pool.now() + 1, 0));
            assert_eq!(seen, Vec::from_iter(std::mem::replace(&mut expected, later)));
        }
        pool.check_invariants();
    }
}

/// The clock changes its pace, and runs long enough at each for the keys' base to run out.
#[test]
fn deadlines_survive_every_change_of_pace() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut pool = Pool::<()>::with_capacity(5_000);
    let mut expected = BTreeMap::new();
    for pace in [100, 1 << 20, 3, 500, 1 << 40, 1, 1 << 12, 64] {
        for frame in 0..1_500 {
            for scale in [0, 1, 20, 2_000].map(|frames| frames * pace).into_iter().chain([1 << 44])
            {
                let (handle, life) = (pool.spawn(|()| {}).unwrap(), rng.u64(..=scale));
                pool.expire_after(handle, life).unwrap();
                expected.insert((pool.now() + life, handle.index()), handle);
            }
            let mut seen = Vec::new();
            pool.advance(rng.u64(..=2 * pace), |handle, ()| seen.push(handle));
            let later = expected.split_off(&(pool.now() + 1, 0));
            assert!(std::mem::replace(&mut expected, later).into_values().eq(seen));
            if frame % 500 == 0 {
                pool.check_invariants();
                let left = |(&(at, _), &handle): (&(u64, _), _)| {
                    pool.ticks_left(handle) == Some(at - pool.now())
                };
                assert!(expected.iter().all(left));
            }
        }
    }
}

#[test]
fn a_panic_in_on_expire_leaves_the_earlier_objects_released_and_the_rest_due() {
    let mut pool = numbers("a").lifetime(1).build().unwrap();
    pool.record_events(0).unwrap();
    pool.spawn_batch(0..5, |_, number, value| *number = value);
    crate::support::panic_message(|| pool.advance(1, |_, number| assert!(*number < 2)));
    assert_eq!(
        (crate::support::values(&pool), pool.drain_events().count()),
        (vec![2, 3, 4], 5 + 2)
    );

    let mut seen = Vec::new();
    pool.advance(0, |_, number| seen.push(*number));
    assert_eq!((seen, pool.len()), (vec![2, 3, 4], 0));
}
