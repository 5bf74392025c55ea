//! Lifetimes and the clock.

use spawnpool::{Pool, peak_overlap};

use crate::support::{Log, numbers, spawn};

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
