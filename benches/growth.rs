//! Fails if a call costs more for each object in a larger pool. It counts instructions, with valgrind.

use std::hint::black_box;

use spawnpool::{Arena, Handle, HandleError, MultiPool, Pool, Prefab, PrefabId, Queue};
use support::callgrind::{asked_row, counted, instructions_for_each_object};

/// Each row runs at both. A cost that should be linear and is quadratic grows by their ratio.
const SIZES: [usize; 2] = [100, 800];
const MOST_GROWTH: f64 = 1.5;
const SLOTS_OF_A_PREFAB: usize = 20;

/// A pool of that many prefabs, and their ids.
fn pool_of(prefabs: usize) -> (Pool<u32>, Vec<PrefabId<u32>>) {
    let prefab = |number| Prefab::new(format!("{number}"), || 0).prewarm(SLOTS_OF_A_PREFAB);
    let mut pool = prefab(0).build().unwrap();
    (1..prefabs).for_each(|number| _ = pool.register(prefab(number)).unwrap());
    let ids = pool.prefabs().map(|(id, _)| id).collect();
    (pool, ids)
}

fn load_with_unloaded_slots(prefabs: usize) -> usize {
    let (mut pool, ids) = pool_of(prefabs);
    pool.spawn_from(ids[prefabs - 1], |_| {}).unwrap();
    ids.iter().step_by(2).for_each(|&id| pool.unload(id).unwrap());
    let mut checkpoint = Some(pool.checkpoint());
    let (mut never_unloaded, _) = pool_of(prefabs);
    counted(&mut || never_unloaded.load(checkpoint.take().unwrap()).unwrap());
    prefabs * SLOTS_OF_A_PREFAB
}

fn rewind_past_a_trim(prefabs: usize) -> usize {
    let (mut pool, _) = pool_of(prefabs);
    let checkpoint = pool.checkpoint();
    pool.trim(0);
    counted(&mut || pool.rewind(&checkpoint).unwrap());
    prefabs * SLOTS_OF_A_PREFAB
}

fn rewind_with_events(prefabs: usize) -> usize {
    let (mut pool, ids) = pool_of(prefabs);
    ids.into_iter()
        .for_each(|id| _ = pool.spawn_batch_from(id, 0..SLOTS_OF_A_PREFAB, |_, _, _| {}));
    Vec::from_iter(pool.handles()).into_iter().for_each(|handle| pool.suspend(handle).unwrap());
    let checkpoint = pool.checkpoint();
    pool.release_all();
    pool.record_events(prefabs * SLOTS_OF_A_PREFAB).unwrap();
    counted(&mut || (0..2).for_each(|_| pool.rewind(&checkpoint).unwrap()));
    prefabs * SLOTS_OF_A_PREFAB
}

fn checksum_of_a_hundred(size: usize) -> usize {
    let mut pool = Pool::<u32>::with_capacity(size * 125);
    pool.spawn_batch(0..100, |_, _, _| {});
    counted(&mut || _ = black_box(pool.checksum()));
    100
}

fn restart_after_growth(prefabs: usize) -> usize {
    let (mut pool, ids) = pool_of(prefabs);
    for id in ids {
        pool.spawn_batch_from(id, 0..2 * SLOTS_OF_A_PREFAB, |_, _, _| {}).unwrap();
    }
    counted(&mut || pool.restart("again"));
    prefabs * SLOTS_OF_A_PREFAB
}

fn visit_one_object(prefabs: usize) -> usize {
    let (mut pool, _) = pool_of(prefabs);
    pool.trim(0);
    pool.spawn(|_| {}).unwrap();
    pool.visit(|_, _| {});
    counted(&mut || pool.visit(|_, handle| _ = black_box(handle)));
    1
}

fn shrink_again(size: usize) -> usize {
    let mut pool = Pool::<u32>::default();
    pool.spawn_batch(0..size * SLOTS_OF_A_PREFAB, |_, _, _| {});
    pool.retain(|handle, _| handle.index() % SLOTS_OF_A_PREFAB == 1);
    pool.shrink();
    counted(&mut || pool.shrink());
    1
}

fn multi_pool_of(prefabs: usize, word: &str) -> MultiPool {
    let mut pools = MultiPool::new();
    for number in 0..prefabs {
        pools
            .get_or_register(&format!("{word} {number}"), |name| Prefab::new(name, || 0_u32))
            .unwrap();
    }
    pools
}

fn register(prefabs: usize) -> usize {
    counted(&mut || _ = black_box(multi_pool_of(prefabs, "own")));
    prefabs
}

fn restore_unknown_prefabs(prefabs: usize) -> usize {
    let save =
        postcard::to_stdvec(&multi_pool_of(prefabs, "gone").snapshot::<(u32,)>().unwrap()).unwrap();
    let mut pools = multi_pool_of(prefabs, "own");
    counted(&mut || {
        pools.restore::<(u32,), _>(&mut postcard::Deserializer::from_bytes(&save)).unwrap()
    });
    prefabs
}

type ManyQueues = [Queue<u32, ()>];

/// Counts `work` on a pool and that many queues, after `prepare`.
fn with_queues(
    count: usize,
    prepare: fn(&mut Pool<u32>, &mut ManyQueues),
    work: fn(&mut Pool<u32>, &mut ManyQueues),
) -> usize {
    let (mut pool, ids) = pool_of(1);
    // With all of these parked below the shares, a cost for each parked slot shows too.
    pool.prewarm(count * SLOTS_OF_A_PREFAB).unwrap();
    let mut queues = Vec::from_iter((0..count).map(|_| Queue::new(ids[0], 16, 0)));
    prepare(&mut pool, &mut queues);
    counted(&mut || work(&mut pool, &mut queues));
    count
}

fn open(pool: &mut Pool<u32>, queues: &mut ManyQueues) {
    pool.open_queues(queues).unwrap();
}

fn open_and_apply(pool: &mut Pool<u32>, queues: &mut ManyQueues) {
    open(pool, queues);
    pool.apply_queues(queues, |_, _, ()| {}).unwrap();
}

fn spawn_all(pool: &mut Pool<u32>, _: &mut ManyQueues) {
    pool.spawn_batch(0..pool.slot_count(), |_, _, _| {});
}

fn take_checkpoint(pool: &mut Pool<u32>, _: &mut ManyQueues) {
    _ = black_box(pool.checkpoint());
}

type Queues = [Queue<u32, ()>; 2];

/// Counts `work` on the pending handles of the second of two queues.
fn with_pending(size: usize, work: fn(&mut Pool<u32>, &mut Queues, &[Handle<u32>])) -> usize {
    let ((mut pool, ids), share) = (pool_of(1), size * SLOTS_OF_A_PREFAB);
    let mut queues = [(); 2].map(|()| Queue::new(ids[0], share, share));
    pool.open_queues(&mut queues).unwrap();
    let pending = Vec::from_iter((0..share).map(|_| queues[1].spawn(()).unwrap()));
    counted(&mut || work(&mut pool, &mut queues, &pending));
    share
}

fn refuse(pool: &mut Pool<u32>, _: &mut Queues, pending: &[Handle<u32>]) {
    assert!(pending.iter().all(|&handle| pool.try_get(handle) == Err(HandleError::Pending)));
}

fn release_early(pool: &mut Pool<u32>, queues: &mut Queues, pending: &[Handle<u32>]) {
    pending.iter().for_each(|&handle| queues[0].release(handle).unwrap());
    pool.apply_queues(queues, |_, _, ()| {}).unwrap();
}

fn take_away(pool: &mut Pool<u32>, _: &mut Queues, pending: &[Handle<u32>]) {
    let id = pool.prefab("0").unwrap();
    for handle in pending {
        let next_use = Handle::from_bits(handle.to_bits().wrapping_add(2 << 32)).unwrap();
        pool.spawn_at(next_use, id, |_| {}).unwrap();
    }
}

/// The objects are so large that no allocator has room for the gap.
fn refuse_a_far_handle(size: usize) -> usize {
    type Huge = [u8; 1 << 18];
    let (mut pool, mut arena) = (Pool::<Option<Huge>>::default(), Arena::named("default"));
    let id = pool.prefab("default").unwrap();
    let far = Handle::from_bits(arena.insert(None).to_bits() + size as u64 * 1_000_000).unwrap();
    pool.set_max_gap(usize::MAX);
    arena.set_max_gap(usize::MAX);
    counted(&mut || {
        assert!(pool.spawn_at(far, id, |_| {}).is_err() && arena.insert_at(far, None).is_err());
    });
    1
}

/// A name, and work of a size that returns the number of objects that it counted.
type Row = (&'static str, fn(usize) -> usize);

const ROWS: &[Row] = &[
    ("a rewind with events on, for each suspended object", rewind_with_events),
    ("a checksum of 100 objects in a prewarmed pool, for each", checksum_of_a_hundred),
    ("a load with unloaded slots, for each slot", load_with_unloaded_slots),
    ("a rewind past a trim, for each slot", rewind_past_a_trim),
    ("a restart after growth, for each slot", restart_after_growth),
    ("a visit of one object among many prefabs", visit_one_object),
    ("a second shrink, with scattered survivors", shrink_again),
    ("registering at first use, for each prefab", register),
    ("restoring a save of unknown prefabs, for each", restore_unknown_prefabs),
    ("opening queues, for each", |count| with_queues(count, open_and_apply, open)),
    ("opening queues that are open, for each", |count| with_queues(count, open, open)),
    ("opening queues with nothing parked, for each", |count| with_queues(count, spawn_all, open)),
    ("opening queues on a new pool, for each", |count| {
        with_queues(count, |pool, _| pool.trim(SLOTS_OF_A_PREFAB), open)
    }),
    ("a checkpoint, for each open queue", |count| with_queues(count, open, take_checkpoint)),
    ("refusing a pending handle", |size| with_pending(size, refuse)),
    ("applying the release of a pending handle", |size| with_pending(size, release_early)),
    ("`spawn_at` a slot that a queue has", |size| with_pending(size, take_away)),
    ("refusing a far handle", refuse_a_far_handle),
];

fn main() {
    if let Some(run) = asked_row() {
        let (_, work) = ROWS[run / 2];
        return println!("{}", work(SIZES[run % 2]));
    }
    println!("| instructions | small | {} times as large |\n|---|--:|--:|", SIZES[1] / SIZES[0]);
    let mut too_costly = Vec::new();
    for (row, (name, _)) in ROWS.iter().copied().enumerate() {
        let [small, large] = [2 * row, 2 * row + 1]
            .map(|run| instructions_for_each_object(env!("CARGO_TARGET_TMPDIR"), run));
        println!("| {name} | {small:.0} | {large:.0} |");
        too_costly.extend((large > small * MOST_GROWTH).then_some(name));
    }
    assert!(too_costly.is_empty(), "these cost more in a larger pool: {too_costly:?}");
}
