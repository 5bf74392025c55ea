//! Calls under an allocator that refuses. It is a binary of its own, since the suite has another allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::{iter, panic};

use spawnpool::{
    Arena, Handle, LoadError, Pool, Prefab, PrefabError, Queue, SideTable, SpawnAtError, WhenFull,
};

thread_local! {
    /// The allocations that this thread may still make.
    static ALLOWED: Cell<usize> = const { Cell::new(usize::MAX) };
    /// The same, of those above 10,000 bytes.
    static LARGE_ALLOWED: Cell<usize> = const { Cell::new(usize::MAX) };
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Rationed;

// SAFETY: It forwards to `System`, or reports failure as the trait allows.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let large = LARGE_ALLOWED.get().checked_sub(usize::from(layout.size() > 10_000));
        let Some((all, large)) = ALLOWED.get().checked_sub(1).zip(large) else {
            return std::ptr::null_mut();
        };
        ALLOWED.set(all);
        LARGE_ALLOWED.set(large);
        HELD.set(HELD.get() + layout.size() as isize);
        // SAFETY: The caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: `System` made it.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

fn allowing<R>(allocations: usize, work: impl FnOnce() -> R) -> R {
    ALLOWED.set(allocations);
    let result = work();
    ALLOWED.set(usize::MAX);
    result
}

fn spiked() -> Pool<u64> {
    let ring = Prefab::new("a", || 0).prewarm(5).limit(9_000, WhenFull::RecycleOldest).lifetime(1);
    let mut pool = ring.build().unwrap();
    pool.register(Prefab::new("b", || 0).prewarm(5)).unwrap();
    pool.record_events(4).unwrap();
    pool.spawn_batch(0..5_000, |_, _, _| {});
    pool.retain(|handle, _| handle.index() == 3);
    pool.drain_events().for_each(drop);
    pool
}

#[test]
fn giving_memory_back_never_aborts() {
    for allocations in 0..16 {
        let (mut trimmed, mut shrunk) = (spiked(), spiked());
        allowing(allocations, || trimmed.trim(0));
        allowing(allocations, || (shrunk.shrink(), shrunk.stop_recording_events()));
        assert_eq!((trimmed.slot_count(), shrunk.slot_count()), (4, 10));
        [&trimmed, &shrunk].into_iter().for_each(Pool::check_invariants);
        assert_eq!(format!("{trimmed:?}"), format!("{shrunk:?}"));

        for shrink in [Arena::shrink, Arena::shrink_to_fit] {
            let mut arena = Arena::from_iter(0..5_000);
            arena.retain(|_, number| *number == 3);
            allowing(allocations, || shrink(&mut arena));
            assert_eq!(arena.capacity(), 4);
        }
    }
}

#[test]
fn a_shrink_that_is_refused_memory_keeps_the_surplus_parked() {
    let mut outcomes = Vec::new();
    for allocations in 0..8 {
        let mut pool = Prefab::new("a", || 0_u64).build().unwrap();
        pool.spawn_batch(0..500, |_, _, _| {});
        pool.retain(|handle, _| handle.index() == 499);
        allowing(allocations, || pool.shrink());
        pool.check_invariants();
        let stats = pool.stats();
        assert_eq!((stats.live, stats.parked as u64 + stats.destroyed), (1, 499));
        outcomes.push(stats.parked);
    }
    outcomes.dedup();
    assert_eq!(outcomes, [499, 0]);
}

#[test]
fn a_registration_that_is_refused_at_any_table_keeps_no_memory() {
    for refused in 0.. {
        let mut pool = Prefab::new("a", || 0_u64).prewarm(5).build().unwrap();
        let (report, held) = (pool.report(), HELD.get());
        let big = Prefab::new("b", || 0).prewarm(100_000).limit(100_000, WhenFull::RecycleOldest);
        LARGE_ALLOWED.set(refused);
        let is_registered = pool.register(big.lifetime(1)).is_ok();
        LARGE_ALLOWED.set(usize::MAX);
        if is_registered {
            return assert!(refused > 8, "only {refused} tables were tried");
        }
        assert_eq!((HELD.get(), pool.report()), (held, report), "{refused}");
    }
}

#[test]
fn queues_that_cannot_all_be_opened_still_apply_and_lose_no_slot() {
    for allocations in 0.. {
        let mut pool = Prefab::new("a", || 0_u64).prewarm(5).build().unwrap();
        let mut queues = [(); 2].map(|()| Queue::new(pool.prefab("a").unwrap(), 100, 0));
        let opened = allowing(allocations, || pool.open_queues(&mut queues));
        let is_open = |queue: &&Queue<u64, ()>| format!("{queue:?}").contains("is_open: true");
        let open = queues.iter().filter(is_open).count();
        let spawns = queues.iter_mut().flat_map(|queue| iter::from_fn(|| queue.spawn(()).ok()));
        let handles = Vec::from_iter(spawns);
        // Each queue that is open was asked for one more than it had.
        let rejected = allowing(0, || pool.apply_queues(&mut queues, |_, _, ()| {}));
        assert_eq!(rejected, Ok(open));
        assert!(pool.handles().eq(handles.iter().copied()));
        pool.check_invariants();
        if opened.is_ok() {
            return assert!(allocations > 8 && handles.len() == 200);
        }
        assert!(matches!(opened, Err(PrefabError::NoRoom { .. })));
    }
}

#[test]
fn a_rewind_that_is_refused_at_any_table_changes_nothing() {
    let game = |size| {
        let mut pool = Prefab::new("a", || 0_u64).prewarm(size).build().unwrap();
        pool.register(Prefab::new("b", || 0).prewarm(size).lifetime(1)).unwrap();
        pool
    };
    let mut large = game(500);
    large.unload(large.prefab("a").unwrap()).unwrap();
    let large = large.checkpoint();
    for allocations in 0.. {
        let mut pool = game(1);
        let before = pool.checkpoint();
        if allowing(allocations, || pool.rewind(&large)).is_ok() {
            return assert!(allocations > 8 && pool.checkpoint() == large);
        }
        assert_eq!(pool.checkpoint(), before);
    }
}

#[test]
fn a_side_table_that_cannot_grow_hands_the_value_back() {
    let (first, mut table) = (Arena::new().insert(()), SideTable::new());
    assert_eq!(allowing(0, || table.insert(first, 7)), Err(7));
}

#[test]
fn a_rewind_that_cannot_hold_its_suspended_objects_changes_nothing() {
    let mut source = Pool::<u64>::with_capacity(5);
    let handle = source.spawn(|_| {}).unwrap();
    source.expire_after(handle, 9).and(source.suspend(handle)).unwrap();
    let held = source.checkpoint();
    for allocations in 0.. {
        let mut pool = Pool::<u64>::with_capacity(5);
        let before = pool.checkpoint();
        if allowing(allocations, || pool.rewind(&held)).is_ok() {
            return assert!(allocations > 2 && pool.checkpoint() == held);
        }
        assert_eq!(pool.checkpoint(), before);
    }
}

#[test]
fn a_replacement_or_a_recording_that_is_refused_at_any_table_changes_nothing() {
    for refused in 0.. {
        let mut pool = Prefab::new("a", || 0_u64).prewarm(5).build().unwrap();
        let id = pool.prefab("a").unwrap();
        pool.spawn(|_| {}).unwrap();
        let before = (pool.checkpoint(), pool.report());
        assert!(allowing(0, || pool.record_callers()).is_err());
        let big = Prefab::new("a", || 0).prewarm(100_000).limit(100_000, WhenFull::RecycleOldest);
        LARGE_ALLOWED.set(refused);
        let is_replaced = pool.replace_prefab(id, big.lifetime(1)).is_ok();
        LARGE_ALLOWED.set(usize::MAX);
        pool.check_invariants();
        if is_replaced {
            return assert!(refused > 8, "only {refused} tables were tried");
        }
        assert_eq!((pool.checkpoint(), pool.report()), before, "{refused}");
    }
}

#[test]
fn a_queue_or_a_far_handle_that_there_is_no_memory_for_does_not_abort() {
    let (mut pool, mut arena) = (Pool::<u64>::with_capacity(1), Arena::named("default"));
    let id = pool.prefab("default").unwrap();
    let far = Handle::from_bits(arena.insert(0).to_bits() + 4_000_000_000).unwrap();
    pool.set_max_gap(usize::MAX);
    arena.set_max_gap(usize::MAX);
    // A backtrace would take large allocations of its own.
    panic::set_hook(Box::new(|_| LARGE_ALLOWED.set(usize::MAX)));
    LARGE_ALLOWED.set(0);
    let refusals =
        [pool.spawn_at(far, id, |_| {}), arena.insert_at(far, 0).map_err(|own| own.reason)];
    let queue = panic::catch_unwind(|| _ = Queue::<u64, ()>::new(id, 4_000_000_000, 0));
    drop(panic::take_hook());
    assert!(refusals.iter().all(|own| matches!(own, Err(SpawnAtError::NoRoom(_)))), "{refusals:?}");
    assert!(queue.unwrap_err().downcast_ref::<String>().unwrap().contains("no memory for a queue"));
}

#[test]
fn a_spawn_that_cannot_grow_names_its_batch_and_is_counted() {
    let mut pool = Prefab::new("a", || 0_u64).grow_by(1_000).build().unwrap();
    let reason = spawnpool::ReserveError::OutOfMemory { requested: 1_000 };
    let refusal = spawnpool::SpawnError::NoRoom { prefab: "a".into(), reason };
    assert_eq!(allowing(0, || pool.spawn(|_| {})), Err(refusal));
    assert_eq!(allowing(0, || pool.spawn_batch(0..3, |_, _, _| {})), 0);
    assert_eq!(pool.stats().rejected, 2);
}

/// Slots 0 to 2 are parked for "b", which keeps none, and slots 3 and 4 for "a", which keeps both.
fn out_of_order() -> Pool<u64> {
    let mut pool = Prefab::new("a", || 1).prewarm(2).build().unwrap();
    let other = pool.register(Prefab::new("b", || 2)).unwrap();
    pool.trim(0);
    pool.prewarm_of(other, 3).and(pool.refill()).unwrap();
    pool
}

#[test]
fn objects_stay_where_they_are_if_there_is_no_memory_to_number_them() {
    let mut pool = out_of_order();
    allowing(0, || pool.shrink());
    pool.check_invariants();
    assert_eq!((pool.slot_count(), pool.stats().parked), (5, 5));

    let mut sorted = out_of_order();
    sorted.restart("again");
    let (sorted, before) = (sorted.checkpoint(), pool.checkpoint());
    assert!(matches!(allowing(0, || pool.rewind(&sorted)), Err(LoadError::NoRoom(_))));
    assert_eq!(pool.checkpoint(), before);
    pool.rewind(&sorted).unwrap();
    assert_eq!(pool.spawn(|_| {}).map(|handle| pool[handle]), Ok(1));
}
