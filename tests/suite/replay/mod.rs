//! Ordinary play, written down. Replays depend on it, so every release must give `trace.txt`.

use std::fmt::Debug;

use spawnpool::{Arena, Handle, MultiPool, Pool, Prefab, Queue, WhenFull};

use crate::support::Log;

/// The lines of the trace, and the hooks that have run since the last one.
#[derive(Default)]
struct Trace {
    lines: Vec<String>,
    hooks: Log,
}

impl Trace {
    fn note(&mut self, call: &str, result: impl Debug) {
        self.lines.push(format!("{call}: {result:?}").replace("Handle", ""));
        let hooks = self.hooks.take();
        self.lines.extend((!hooks.is_empty()).then(|| format!("    hooks: {}", hooks.join(", "))));
    }

    fn pool(&mut self, call: &str, pool: &mut Pool<u32>) {
        self.note(call, &*pool);
        for event in pool.drain_events() {
            self.lines.push(format!("    {event:?}").replace("Handle", ""));
        }
    }
}

fn spawns_and_releases(trace: &mut Trace) {
    let mut pool = trace.hooks.watched("orc").prewarm(3).grow_by(2).build().unwrap();
    let [a, b, c] = [1, 2, 3].map(|n| pool.spawn(|new| *new = n).unwrap());
    trace.pool("spawn three", &mut pool);
    pool.release(a).and(pool.release(c)).unwrap();
    pool.spawn_batch(4..7, |_, new, n| *new = n);
    trace.pool("release two, and spawn three", &mut pool);
    let failed = pool.try_spawn_with(|handle, _| Err(handle));
    trace.note("fail to spawn", failed);
    pool.visit(|pool, handle| {
        if handle != b {
            pool.release(handle).unwrap();
            pool.spawn(|new| *new += 10).unwrap();
        }
    });
    trace.pool("visit", &mut pool);
    pool.retain(|_, number| *number % 2 == 1);
    pool.spawn(|new| *new = 7).unwrap();
    trace.pool("retain the odd, and spawn", &mut pool);
    pool.release_all();
    pool.trim(1);
    pool.spawn_batch(8..10, |_, new, n| *new = n);
    trace.pool("release all, trim, and spawn two", &mut pool);
    trace.note("counts", pool.stats());
    drop(pool);
    trace.note("drop", ());
}

fn limits_and_time(trace: &mut Trace) {
    let sparks = Prefab::new("spark", || 0).limit(3, WhenFull::RecycleOldest).lifetime(5);
    let mut pool = sparks.build().unwrap();
    let smoke =
        pool.register(Prefab::new("smoke", || 0).prewarm(1).limit(2, WhenFull::Reject)).unwrap();
    pool.record_events(16).unwrap();
    pool.spawn_batch(1..=4, |_, new, n| *new = n);
    pool.spawn_batch_from(smoke, 5..=7, |_, new, n| *new = n).unwrap();
    trace.pool("pass both limits", &mut pool);
    let evicting = pool.spawn_evicting(smoke, |_, &n| Some(10 - n), |new| *new = 8).unwrap();
    pool.expire_after(evicting, 2).unwrap();
    let paused = pool.handle_at(2).unwrap();
    pool.suspend(paused).unwrap();
    pool.advance(9, |_, _| {});
    trace.pool("evict, suspend and advance", &mut pool);
    pool.resume(paused).unwrap();
    pool.spawn(|new| *new = 9).unwrap();
    trace.note("resume", pool.ticks_left(paused));
    pool.advance_with(5, |pool, _| _ = pool.spawn(|new| *new = 10));
    trace.pool("spawn at each expiry", &mut pool);
}

fn queues_and_mirrors(trace: &mut Trace) {
    let mut pool = Prefab::new("unit", || 0).prewarm(4).build().unwrap();
    let unit = pool.prefab("unit").unwrap();
    let [a, b] = [1, 2].map(|n| pool.spawn(|new| *new = n).unwrap());
    let mut queues = [(); 2].map(|()| Queue::new(unit, 3, 2));
    pool.open_queues(&mut queues).unwrap();
    queues[0].release(a).and(queues[0].release(b)).unwrap();
    trace.note("queue", [queues[1].spawn(3), queues[0].spawn(4), queues[0].spawn(5)]);
    pool.apply_queues(&mut queues, |_, new, n| *new = n).unwrap();
    pool.spawn_batch(6..10, |_, new, n| *new = n);
    trace.pool("apply, and spawn four", &mut pool);

    let mut mirror = Prefab::new("unit", || 0).prewarm(2).build().unwrap();
    for (handle, &n) in pool.iter().rev().step_by(2) {
        mirror.spawn_at(handle, unit, |new| *new = n).unwrap();
    }
    mirror.spawn_batch(10..13, |_, new, n| *new = n);
    trace.pool("mirror every other one, and spawn three", &mut mirror);
}

fn several_types(trace: &mut Trace) {
    let mut pools = MultiPool::new();
    let wolf = pools.register(trace.hooks.hooked(Prefab::new("wolf", || 0)).lifetime(3)).unwrap();
    let bat = pools.register(Prefab::new("bat", || 'b').lifetime(3)).unwrap();
    for _ in 0..2 {
        pools.spawn(wolf, |new| *new = 1).unwrap();
        pools.spawn(bat, |_| {}).unwrap();
    }
    let mut expired = Vec::new();
    pools.advance(3, |any, _| expired.push((if any.is::<char>() { "bat" } else { "wolf" }, any)));
    trace.note("expire together", expired);
    drop(pools);
    trace.note("drop", ());
}

fn an_arena(trace: &mut Trace) {
    let mut arena = Arena::named("tower");
    let [a, b, c]: [Handle<char>; 3] = ['a', 'b', 'c'].map(|value| arena.insert(value));
    arena.remove(a);
    arena.detach(b);
    arena.remove(c);
    arena.extend(['d', 'e', 'f']);
    trace.note("remove two, detach one, and insert three", &arena);
    arena.clear();
    arena.extend(['g', 'h']);
    trace.note("clear, and insert two", &arena);
}

#[test]
fn ordinary_play_is_as_released() {
    let mut trace = Trace::default();
    for scene in [spawns_and_releases, limits_and_time, queues_and_mirrors, several_types, an_arena]
    {
        scene(&mut trace);
        trace.lines.push(String::new());
    }
    let text = trace.lines.join("\n");
    let released = include_str!("trace.txt");
    text.lines().zip(released.lines()).for_each(|(now, released)| assert_eq!(now, released));
    assert_eq!(text, released);
}
