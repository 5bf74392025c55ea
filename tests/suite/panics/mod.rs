//! A panic at the first, second, ... nth time that a call runs the caller's code.

mod multi;
mod pool;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::{Deserialize, Deserializer, Serialize};
use spawnpool::{Arena, Handle, MultiPool, Policy, Pool, Prefab, Queue, SideTable, WhenFull};

use crate::support::tune;

thread_local! {
    /// The times that the caller's code may yet run before it panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    static ALIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
}

fn trip() {
    let fuse = FUSE.get();
    FUSE.set(fuse.and_then(|left| left.checked_sub(1)));
    if fuse == Some(0) {
        resume_unwind(Box::new("the fuse"));
    }
}

/// Trips the fuse when it is made, cloned, loaded or dropped.
#[derive(Debug, Serialize)]
#[serde(transparent)]
struct Bomb(u64);

impl Bomb {
    fn new() -> Self {
        trip();
        ALIVE.with_borrow_mut(|alive| {
            let id = alive.last().map_or(0, |last| last + 1);
            alive.insert(id);
            Self(id)
        })
    }
}

impl Default for Bomb {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Bomb {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<'de> Deserialize<'de> for Bomb {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(|_| Self::new())
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(ALIVE.with_borrow_mut(|alive| alive.remove(&self.0)), "dropped twice");
        trip();
    }
}

type Call<S> = (&'static str, fn(&mut S));

/// Runs `call` on a fresh subject with ever longer fuses, until one lasts, and checks each outcome.
fn at_every_point<S>(
    name: &str,
    set_up: impl Fn() -> S,
    call: impl Fn(&mut S),
    check: impl Fn(&mut S),
) {
    for fuse in 0.. {
        let mut subject = set_up();
        FUSE.set(Some(fuse));
        let outcome = catch_unwind(AssertUnwindSafe(|| call(&mut subject)));
        let lasted = FUSE.take().is_some();
        assert_eq!(outcome.is_ok(), lasted, "{name}, fuse {fuse}");
        assert!(fuse > 0 || !lasted, "{name} ran none of the caller's code");

        let checked = catch_unwind(AssertUnwindSafe(|| check(&mut subject)));
        drop(subject);
        assert!(checked.is_ok() && ALIVE.with_borrow(BTreeSet::is_empty), "{name}, fuse {fuse}");
        if lasted {
            return;
        }
    }
}

fn hooked(name: &str) -> Prefab<Bomb> {
    Prefab::new(name, Bomb::new)
        .on_spawn(|_| trip())
        .on_release(|_, _| trip())
        .on_destroy(|_| trip())
}

/// Six objects, of which slots 0, 2 and 3 are live.
fn pool(bare: bool) -> Pool<Bomb> {
    let first = if bare {
        Prefab::new("a", Bomb::new)
    } else {
        hooked("a").limit(8, WhenFull::RecycleOldest).lifetime(5)
    };
    let mut pool = first.prewarm(if bare { 6 } else { 5 }).grow_by(3).build().unwrap();
    if !bare {
        pool.register(hooked("b").prewarm(1)).unwrap();
        pool.record_events(0).unwrap();
    }
    pool.spawn_batch(0..4, |_, _, _| {});
    pool.retain(|handle, _| handle.index() != 1);
    pool
}

fn items(count: usize) -> impl Iterator<Item = ()> {
    (0..count).map(|_| trip())
}

fn reload(pool: &mut Pool<Bomb>) {
    let json = serde_json::to_string(&pool.snapshot()).unwrap();
    pool.restore(&mut serde_json::Deserializer::from_str(&json)).unwrap();
}

/// Checks the pool's counts, then uses all of its `least` or more objects.
fn check_pool(pool: &mut Pool<Bomb>, least: usize) {
    pool.check_invariants();
    let stats = pool.stats();
    let objects = stats.live + stats.suspended + stats.parked;
    assert_eq!((pool.len(), pool.iter().count(), stats.retired), (stats.live, stats.live, 0));
    assert_eq!(objects as u64, stats.built - stats.destroyed);
    assert!(objects >= least, "capacity was lost");
    // A load audits the lists and the timers against the generations.
    reload(&mut pool.clone());

    tune(pool, |policy| policy.limit = policy.limit.and(Some(99)));
    pool.advance(9, |_, _| {});
    pool.release_all();
    for row in pool.report().rows {
        pool.spawn_batch_from(pool.prefab(&row.prefab).unwrap(), 0..row.stats.parked, |_, _, _| {})
            .unwrap();
    }
    let mut seen = BTreeSet::new();
    pool.visit(|pool, handle| _ = seen.insert(pool[handle].0));
    assert_eq!((seen.len(), pool.stats().built), (objects, stats.built));
}
