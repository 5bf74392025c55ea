//! An object that counts its instances, and a log of the hooks that ran.

use std::cell::{Cell, RefCell};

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
    static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
}

/// Forgets whatever a failed run left behind, so that shrinking it starts clean.
pub fn reset() {
    ALIVE.set(0);
    take_calls();
}

pub fn alive() -> usize {
    ALIVE.get()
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

/// Each `ARCHETYPE` makes another type.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub struct Probe<const ARCHETYPE: usize>(pub u32, Source);

impl<const A: usize> Probe<A> {
    fn new(value: u32, source: Source) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(value, source)
    }

    pub fn made_by(prefab: usize) -> Self {
        Self::new(0, Source::Factory(prefab))
    }

    pub fn destroy(&mut self) {
        self.1 = Source::Destroyed;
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
        Self::new(self.0, self.1)
    }
}

impl<const A: usize> Drop for Probe<A> {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}
