//! An object that counts its instances, and a log of the hooks that ran.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use spawnpool::Cause;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    Factory,
    Spawn,
    Release(Cause),
    Destroy,
}

/// A hook, the number of its prefab, and for `on_release` the value of its object.
pub type Call = (Hook, usize, u32);

thread_local! {
    static ALIVE: Cell<usize> = const { Cell::new(0) };
    static TURN: Cell<usize> = const { Cell::new(0) };
    static IS_COPYING_A_POOL: Cell<bool> = const { Cell::new(false) };
    static UNFREED: RefCell<BTreeSet<usize>> = const { RefCell::new(BTreeSet::new()) };
    static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
}

/// Forgets whatever a failed run left behind, so that shrinking it starts clean.
pub fn reset() {
    ALIVE.set(0);
    IS_COPYING_A_POOL.set(false);
    UNFREED.take();
    take_calls();
}

pub fn alive() -> usize {
    ALIVE.get()
}

/// The resources that factories have handed out and `on_destroy` has yet to free.
pub fn unfreed() -> usize {
    UNFREED.with_borrow(BTreeSet::len)
}

/// Within `copy`, a clone shares its original's resource. A checkpoint's objects have none.
pub fn copying_a_pool<R>(copy: impl FnOnce() -> R) -> R {
    IS_COPYING_A_POOL.set(true);
    let result = copy();
    IS_COPYING_A_POOL.set(false);
    result
}

/// A number that is higher at each call.
pub fn next_turn() -> usize {
    TURN.replace(TURN.get() + 1)
}

pub fn log(call: Call) {
    CALLS.with_borrow_mut(|calls| calls.push(call));
}

pub fn take_calls() -> Vec<Call> {
    CALLS.take()
}

/// Where an object came from.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Factory(usize),
    Default,
    /// Its `on_destroy` has run, so nothing may see it again.
    Destroyed,
    Other,
}

#[derive(Debug, Default)]
struct Resources {
    /// A number that `on_destroy` must free exactly once.
    texture: Option<usize>,
}

/// Each `ARCHETYPE` makes another type.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub struct Probe<const ARCHETYPE: usize>(pub u32, Source, Resources);

impl<const A: usize> Probe<A> {
    fn new(value: u32, source: Source) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(value, source, Resources::default())
    }

    pub fn made_by(prefab: usize) -> Self {
        Self::new(0, Source::Factory(prefab))
    }

    pub fn destroy(&mut self) {
        self.1 = Source::Destroyed;
        if let Some(texture) = self.2.texture {
            assert!(UNFREED.with_borrow_mut(|unfreed| unfreed.remove(&texture)), "freed twice");
        }
    }

    pub fn with_texture(mut self) -> Self {
        self.2.texture = Some(next_turn());
        UNFREED.with_borrow_mut(|unfreed| unfreed.extend(self.2.texture));
        self
    }

    /// What a reusing prefab makes of it.
    pub fn renewed(&mut self, prefab: usize) -> Self {
        let mut clean = Self::made_by(prefab);
        clean.2.texture = self.2.texture;
        clean
    }

    pub fn is_default(&self) -> bool {
        self.1 == Source::Default
    }

    /// Its value, for code that must only ever see objects of `prefab`.
    pub fn of(&self, prefab: usize) -> u32 {
        assert!([Source::Factory(prefab), Source::Other].contains(&self.1), "{self:?} in {prefab}");
        self.0
    }
}

impl<const A: usize> Default for Probe<A> {
    fn default() -> Self {
        Self::new(0, Source::Default)
    }
}

impl<const A: usize> From<u32> for Probe<A> {
    fn from(value: u32) -> Self {
        Self::new(value, Source::Other)
    }
}

impl<const A: usize> From<Probe<A>> for u32 {
    fn from(probe: Probe<A>) -> Self {
        probe.0
    }
}

impl<const A: usize> PartialEq for Probe<A> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<const A: usize> Clone for Probe<A> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        (self.0, self.1) = (source.0, source.1);
        if IS_COPYING_A_POOL.get() {
            self.2.texture = source.2.texture;
        }
    }
}

impl<const A: usize> Drop for Probe<A> {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}
