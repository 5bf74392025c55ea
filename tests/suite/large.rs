//! Long runs and odd sizes: `cargo test --release --test suite -- --ignored`.

use spawnpool::{Arena, Handle, MultiPool, Pool, Prefab, WhenFull};

use crate::support::{Huge, allocations, numbers, spawn};

#[test]
#[ignore = "long"]
fn the_first_handle_is_still_dead_after_four_billion_reuses() {
    let mut pool = numbers("a").limit(1, WhenFull::Reject).build().unwrap();
    let first = spawn(&mut pool, 0);
    pool.release(first).unwrap();
    for reuse in 1..=1_u64 << 32 {
        let handle = pool.spawn(|_| {}).unwrap();
        assert!(!pool.contains(first) && handle.index() as u64 == reuse >> 30);
        pool.release(handle).unwrap();
    }
    assert_eq!((pool.stats().retired, pool.stats().parked), (4, 1));
}

#[test]
#[ignore = "large"]
fn ten_million_objects_are_live_at_once() {
    const COUNT: u32 = 10_000_000;
    let mut pool = numbers("a").grow_by(4_096).lifetime(1).build().unwrap();
    let handles: Vec<_> = (0..COUNT).map(|value| spawn(&mut pool, value)).collect();
    assert!(handles.iter().map(|&handle| pool[handle]).eq(0..COUNT));
    assert!(pool.values().copied().eq(0..COUNT));
    pool.advance(1, |_, _| {});
    assert!(pool.is_empty() && !handles.iter().any(|&handle| pool.contains(handle)));
}

#[test]
#[ignore = "long"]
fn a_hundred_million_mixed_operations_allocate_nothing() {
    let mut pool =
        numbers("ring").prewarm(500).limit(500, WhenFull::RecycleOldest).build().unwrap();
    let timed = pool
        .register(numbers("timed").prewarm(500).limit(500, WhenFull::Reject).lifetime(300))
        .unwrap();
    pool.record_events(2_048).unwrap();
    let (mut handles, mut rng) = (vec![Handle::NULL; 4_096], fastrand::Rng::with_seed(1));
    let count = allocations(|| {
        for _ in 0..100_000_000 {
            let handle = &mut handles[rng.usize(..4_096)];
            match rng.u32(..10_000) {
                0..3_000 => *handle = spawn(&mut pool, 0),
                3_000..6_000 => *handle = pool.spawn_from(timed, |_| {}).unwrap_or_default(),
                6_000..8_000 => _ = pool.release(*handle),
                8_000..9_000 => _ = pool.expire_after(*handle, rng.u64(..1_000)),
                9_000..9_998 => pool.advance(1, |_, _| {}),
                9_998 => pool.retain(|_, _| rng.bool()),
                _ => pool.visit(|pool, _| _ = spawn(pool, 1)),
            }
            pool.drain_events().for_each(drop);
        }
    });
    let stats = pool.stats();
    assert_eq!((count, stats.built, stats.live + stats.parked), (0, 1_000, 1_000));
    assert!(stats.recycled > 0 && stats.rejected > 0);
}

#[test]
#[ignore = "large"]
fn zero_sized_over_aligned_and_huge_objects_work() {
    #[derive(Clone)]
    #[repr(align(4096))]
    struct Aligned(#[allow(dead_code)] u8);

    fn exercise<T: Clone + 'static>(factory: fn() -> T) {
        let mut pool: Pool<T> = Prefab::new("odd", factory).grow_by(7).build().unwrap();
        let mut arena = Arena::from_iter((0..300).map(|_| factory()));
        assert_eq!(pool.spawn_batch(0..300, |_, _, _| {}), 300);
        pool.retain(|handle, _| handle.index() % 100 != 99);
        arena.retain(|handle, _| handle.index() % 100 != 99);
        pool.trim(0);
        let aligned = pool
            .values_mut()
            .chain(arena.values_mut())
            .filter(|object| (&raw const **object).is_aligned());
        assert_eq!((aligned.count(), pool.clone().stats().parked), (2 * 297, 2));
    }
    exercise(|| ());
    exercise(|| Aligned(1));
    exercise::<Huge>(|| [1; 1 << 16]);
}

#[test]
#[ignore = "large"]
fn a_thousand_prefabs_keep_their_objects_apart() {
    let mut pools = MultiPool::new();
    for n in 0..1_000_u32 {
        pools
            .register(
                Prefab::new(n.to_string(), move || n).prewarm(2).limit(3, WhenFull::RecycleOldest),
            )
            .unwrap();
    }
    for n in (0..1_000_u32).cycle().take(5_000) {
        let handle = pools.spawn(pools.prefab::<u32>(&n.to_string()).unwrap(), |_| {}).unwrap();
        assert_eq!(pools[handle], n);
    }
    assert!(pools.report().rows.iter().all(|row| (row.stats.live, row.stats.recycled) == (3, 2)));
}
