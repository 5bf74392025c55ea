//! Expiry across pools.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cmp::{Ordering, Reverse};
use core::mem;
use core::panic::Location;

use super::directory::{Directory, Entry};
use super::{AnyHandle, MultiPool};
use crate::ledger::Caller;

/// The object that expires next in one pool.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Due {
    handle: AnyHandle,
    overdue: u64,
}

impl Due {
    fn of(entry: &mut Entry) -> Option<Self> {
        let archetype = entry.archetype();
        let ledger = entry.ledger_mut();
        let raw = ledger.next_due()?;
        let overdue = ledger.timers().now() - ledger.timers().deadline(raw.index())?;
        Some(Self { handle: AnyHandle { raw, archetype }, overdue })
    }

    fn archetype(self) -> TypeId {
        self.handle.archetype
    }

    /// Orders expiry by nothing that a later build of a game could rearrange.
    fn order(self, other: Self, directory: &Directory) -> Ordering {
        let rank = |due: Self| (Reverse(due.overdue), due.handle.raw.index());
        let prefab = |due: Self| {
            let ledger = directory.get(due.archetype())?.pool.ledger();
            Some(ledger.prefabs()[ledger.owner(due.handle.raw.index())].name())
        };
        rank(self).cmp(&rank(other)).then_with(|| prefab(self).cmp(&prefab(other)))
    }
}

/// # Time
impl MultiPool {
    /// [`Pool::advance`](crate::Pool::advance) on every pool at once. Each has a clock of its own.
    ///
    /// `on_expire` sees the longest overdue object first, whichever pool it is in. Ties go to the
    /// lower slot, and then to the prefab whose name sorts first.
    ///
    /// Cost: O(archetypes), and for each object that expires O(pools that have something due).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32).lifetime(60))?;
    /// pools.spawn(coin, |_| {})?;
    ///
    /// let mut lost = 0;
    /// pools.advance(60, |_, object| lost += object.downcast_ref::<u32>().unwrap_or(&0));
    /// assert_eq!(lost, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(AnyHandle, &mut dyn Any)) {
        self.advance_with(ticks, |pools, handle| {
            if let Some(entry) = pools.directory.get_mut(handle.archetype) {
                on_expire(handle, entry.pool.object_mut(handle.raw));
            }
        });
    }

    /// [`Pool::advance_with`](crate::Pool::advance_with) on every pool at once, in the order and at
    /// the cost of [`advance`](Self::advance).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// let mut pools = MultiPool::new();
    /// let shell = pools.register(Prefab::new("shell", || 40_u32).lifetime(60))?;
    /// let blast = pools.register(Prefab::new("blast", || 0.0_f32))?;
    /// pools.spawn(shell, |_| {})?;
    ///
    /// pools.advance_with(60, |pools, expired| {
    ///     if let Some(shell) = expired.downcast::<u32>() {
    ///         let charge = pools[shell] as f32;
    ///         pools.spawn(blast, |radius| *radius = charge.sqrt()).unwrap();
    ///     }
    /// });
    /// assert_eq!(pools.pool::<f32>().map(|blasts| blasts.len()), Some(pools.len()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance_with(&mut self, ticks: u64, mut on_expire: impl FnMut(&mut Self, AnyHandle)) {
        let caller = Location::caller();
        // Taken out, since `on_expire` may advance too.
        let mut due = mem::take(&mut self.due);
        for _ in 0..self.move_clocks(ticks, &mut due) {
            let Some(handle) = self.next_due(&mut due) else { break };
            on_expire(self, handle);
            self.expire(handle, caller);
        }
        if due.capacity() > self.due.capacity() {
            self.due = due;
        }
    }

    /// Lists the pools that then have something due, and returns the number of objects that are.
    fn move_clocks(&mut self, ticks: u64, due: &mut Vec<Due>) -> usize {
        due.clear();
        let advance = |entry: &mut Entry| {
            let count = entry.ledger_mut().advance(ticks);
            due.extend((count > 0).then(|| Due::of(entry)).flatten());
            count
        };
        self.directory.entries_mut().iter_mut().map(advance).sum()
    }

    /// A pool's entry in `due` may be out of date, but is never later than the truth.
    fn next_due(&mut self, due: &mut Vec<Due>) -> Option<AnyHandle> {
        loop {
            let first = (0..due.len()).min_by(|&a, &b| due[a].order(due[b], &self.directory))?;
            match self.directory.get_mut(due[first].archetype()).and_then(Due::of) {
                Some(actual) if actual == due[first] || due.len() == 1 => {
                    return Some(actual.handle);
                }
                Some(actual) => due[first] = actual,
                None => _ = due.remove(first),
            }
        }
    }

    fn expire(&mut self, handle: AnyHandle, caller: Caller) {
        if let Some(entry) = self.directory.get_mut(handle.archetype) {
            let (ledger, store) = entry.pool.parts();
            ledger.expire(handle.raw, store, caller);
        }
    }
}
