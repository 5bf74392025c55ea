//! The lines that `record_callers` gives.

use std::panic::Location;

use spawnpool::{Handle, MultiPool, Pool, Prefab, Queue, WhenFull};

use crate::support::{allocations, numbers, panic_message, spawn};

/// Makes a call, and gives its line. The call must fit on one.
macro_rules! line_of {
    ($call:expr) => {{
        _ = $call;
        line!()
    }};
}

fn line(at: Option<&Location<'_>>) -> Option<u32> {
    at.inspect(|at| assert_eq!(at.file(), file!())).map(Location::line)
}

fn recording(prefab: Prefab<u32>) -> Pool<u32> {
    let mut pool = prefab.build().unwrap();
    pool.record_callers().unwrap();
    pool
}

#[test]
fn each_way_of_spawning_gives_its_own_line() {
    let ways: [fn(&mut Pool<u32>) -> u32; 11] = [
        |pool| line_of!(pool.spawn(|_| {})),
        |pool| line_of!(pool.spawn_with(|_, _| {})),
        |pool| line_of!(pool.try_spawn_with(|_, _| Ok::<(), ()>(()))),
        |pool| line_of!(pool.spawn_batch(0..70, |_, _, _| {})),
        |pool| line_of!(pool.spawn_from(id(pool), |_| {})),
        |pool| line_of!(pool.spawn_from_with(id(pool), |_, _| {})),
        |pool| line_of!(pool.try_spawn_from_with(id(pool), |_, _| Ok::<(), ()>(()))),
        |pool| line_of!(pool.spawn_batch_from(id(pool), 0..70, |_, _, _| {})),
        |pool| line_of!(pool.spawn_evicting(id(pool), |_, _| Some(0), |_| {})),
        |pool| line_of!(pool.spawn_at(spawn(&mut pool.clone(), 0), id(pool), |_| {})),
        |pool| {
            let mut queues = [Queue::new(id(pool), 1, 0)];
            pool.open_queues(&mut queues).unwrap();
            queues[0].spawn(()).unwrap();
            line_of!(pool.apply_queues(&mut queues, |_, _, ()| {}))
        },
    ];
    for (way, prewarm) in ways.into_iter().flat_map(|way| [(way, 0), (way, 100)]) {
        let mut pool = recording(numbers("a").prewarm(prewarm));
        let expected = way(&mut pool);
        let first = pool.handles().next().unwrap();
        assert!(pool.handles().all(|handle| line(pool.spawned_at(handle)) == Some(expected)));
        pool.suspend(first).unwrap();
        assert_eq!((line(pool.spawned_at(first)), pool.released_at(first)), (Some(expected), None));
    }
}

fn id(pool: &Pool<u32>) -> spawnpool::PrefabId<u32> {
    pool.prefab("a").unwrap()
}

#[test]
fn each_way_of_releasing_gives_its_own_line_and_cause() {
    type Way = fn(&mut Pool<u32>, Handle<u32>) -> u32;
    let ways: [(&str, Way); 14] = [
        ("recycled", |pool, _| line_of!(pool.make_room(id(pool), |_, _| {}))),
        ("released", |pool, handle| line_of!(pool.release(handle))),
        ("released", |pool, handle| line_of!(pool.suspend(handle).and(pool.release(handle)))),
        ("released", |pool, _| line_of!(pool.release_all())),
        ("released", |pool, _| line_of!(pool.release_all_of(id(pool)))),
        ("released", |pool, _| line_of!(pool.retain(|_, _| false))),
        ("released", |pool, _| line_of!(pool.restart("b"))),
        ("released", |pool, _| line_of!(pool.replace_prefab(id(pool), numbers("a")))),
        ("released", |pool, handle| {
            let mut queues = [Queue::new(id(pool), 0, 1)];
            pool.open_queues(&mut queues).unwrap();
            queues[0].release(handle).unwrap();
            line_of!(pool.apply_queues(&mut queues, |_, _, ()| {}))
        }),
        ("expired", |pool, _| line_of!(pool.advance(5, |_, _| {}))),
        ("expired", |pool, _| line_of!(pool.advance_with(5, |_, _| {}))),
        ("recycled", |pool, _| line_of!(pool.spawn(|_| {}))),
        ("recycled", |pool, _| line_of!(pool.spawn_evicting(id(pool), |_, _| Some(0), |_| {}))),
        ("recycled", |pool, _| {
            let mut none = pool.policy_of(id(pool)).unwrap();
            none.limit = Some(0);
            line_of!(pool.set_policy(id(pool), none))
        }),
    ];
    for ((cause, way), has_hook) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let prefab = numbers("a").limit(1, WhenFull::RecycleOldest).lifetime(5);
        let mut pool = recording(if has_hook { prefab.on_release(|_, _| {}) } else { prefab });
        let handle = spawn(&mut pool, 0);
        let expected = way(&mut pool, handle);
        // The slot is cut off, if nothing has taken it.
        pool.trim(0);
        assert_eq!(
            (pool.spawned_at(handle), line(pool.released_at(handle))),
            (None, Some(expected))
        );
        let ending = format!("released at {}:{expected} ({cause})", file!());
        assert!(panic_message(|| _ = pool[handle]).ends_with(&ending));
        assert!(panic_message(|| pool[handle] = 0).ends_with(&ending));
    }
}

#[test]
fn a_multi_pool_records_in_every_pool_and_reports_the_leak_first() {
    let mut pools = MultiPool::new();
    let coin = pools.register(numbers("coin").lifetime(1)).unwrap();
    pools.spawn(coin, |_| {}).unwrap();
    let plain = pools.report();
    pools.record_callers().unwrap();
    assert_eq!(pools.report(), plain, "no line is known yet");
    pools.register(Prefab::new("a\nb", || 'a')).unwrap();

    let once = line_of!(pools.spawn(coin, |_| {}));
    let leak = line_of!([(); 12].map(|()| pools.spawn_named("a\nb", |_| {})));
    let table = format!(
        "\n\nlive  prefab  spawned at\n  12  a\\nb    {0}:{leak}\n   1  coin    {0}:{once}",
        file!()
    );
    assert!(pools.report().to_string().ends_with(&table), "{}", pools.report());

    let ways: [fn(&mut MultiPool, Handle<u32>) -> u32; 6] = [
        |pools, handle| line_of!(pools.release(handle)),
        |pools, _| line_of!(pools.restart("level 2")),
        |pools, handle| line_of!(pools.release_any(handle.into())),
        |pools, _| line_of!(pools.release_all()),
        |pools, _| line_of!(pools.advance(1, |_, _| {})),
        |pools, _| line_of!(pools.advance_with(1, |_, _| {})),
    ];
    for way in ways {
        let handle = pools.spawn(coin, |_| {}).unwrap();
        let expected = way(&mut pools, handle);
        assert!(panic_message(|| _ = pools[handle]).contains(&format!("{}:{expected} ", file!())));
    }
}

#[test]
fn no_handle_is_given_the_line_of_another_object() {
    let mut pool = recording(numbers("a"));
    let start = pool.checkpoint();
    let first = spawn(&mut pool, 0);
    let released = line_of!(pool.release(first));
    let mut failed = Handle::NULL;
    let second = spawn(&mut pool, 0);
    assert_eq!([first, second].map(|own| line(pool.released_at(own))), [Some(released), None]);
    pool.release(second).unwrap();
    let aborted = line_of!(pool.try_spawn_with(|handle, _| (failed = handle, Err(())).1));
    assert_eq!(
        [first, second, failed].map(|own| line(pool.released_at(own))),
        [None, None, Some(aborted)]
    );

    // These issue the same handles again.
    for way in 0..3 {
        match way {
            0 => pool.rewind(&start).unwrap(),
            1 => pool.load(start.clone()).unwrap(),
            _ => pool.restart("a"),
        }
        assert_eq!((pool.released_at(first), spawn(&mut pool, 0)), (None, first));
        assert!(pool.spawned_at(first).is_some(), "recording goes on");
        pool.release(first).unwrap();
    }
}

#[test]
fn lines_are_not_state_and_cost_no_allocation() {
    let mut plain = numbers("a").prewarm(100).lifetime(2).build().unwrap();
    let mut watched = plain.clone();
    assert_eq!(allocations(|| watched.record_callers().unwrap()), 1);
    for pool in [&mut plain, &mut watched] {
        let play = || {
            pool.spawn_batch(0..100, |_, number, value| *number = value);
            pool.retain(|_, number| *number % 2 == 0);
            pool.advance(2, |_, _| {});
            spawn(pool, 7);
        };
        assert_eq!(allocations(play), 0);
    }
    assert_eq!(plain.checkpoint(), watched.checkpoint());
    watched.rewind(&plain.checkpoint()).unwrap();
    assert_eq!(watched.report(), plain.report());
}
