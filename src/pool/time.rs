//! The clock, and objects that expire.

use core::cmp::Reverse;

use super::Pool;
use crate::error::{HandleError, ReserveError};
use crate::handle::Handle;
use crate::prefab::Cause;

/// Orders expiry across pools, by nothing that a later build of a game could rearrange.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Due<'a> {
    overdue: Reverse<u64>,
    slot: usize,
    prefab: &'a str,
}

/// # Time
///
/// A *tick* is whatever you pass to [`advance`](Self::advance): a frame, a millisecond or an audio
/// sample. The clock and all deadlines saturate at `u64::MAX`.
impl<T> Pool<T> {
    /// The ticks that the pool has advanced in all.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::default();
    /// pool.advance(16, |_, _| {});
    /// assert_eq!(pool.now(), 16);
    /// ```
    #[inline]
    #[must_use]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Moves the clock on, and releases every object whose deadline it reaches or has passed.
    ///
    /// `on_expire` sees each one just before its release: the earliest deadline first, and equal
    /// deadlines in slot order. If it panics, that object stays live and is due in the next call.
    ///
    /// Cost: O(log timers) for each object that expires, however many ticks pass.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut notes = spawnpool::Prefab::new("note", || 0).lifetime(500).build()?;
    /// notes.spawn(|_| {})?;
    ///
    /// let mut misses = 0;
    /// notes.advance(499, |_, _| misses += 1);
    /// assert_eq!(misses, 0);
    /// notes.advance(1, |_, _| misses += 1);
    /// assert_eq!(misses, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(Handle<T>, &mut T)) {
        self.move_clock(ticks);
        while self.next_due().is_some() {
            self.expire_earliest(&mut on_expire);
        }
    }

    pub(crate) fn move_clock(&mut self, ticks: u64) {
        self.now = self.now.saturating_add(ticks);
    }

    /// The object that expires next, if its time has come.
    pub(crate) fn next_due(&self) -> Option<Due<'_>> {
        let (slot, deadline) = self.timers.earliest()?;
        let overdue = Reverse(self.now.checked_sub(deadline)?);
        Some(Due { overdue, slot, prefab: &self.stocks[self.owners.of(slot)].prefab.name })
    }

    pub(crate) fn expire_earliest(&mut self, on_expire: impl FnOnce(Handle<T>, &mut T)) {
        if let Some((index, _)) = self.timers.earliest() {
            on_expire(self.slots.handle(index), &mut self.slots.cells[index]);
            self.release_at(index, Cause::Expired);
        }
    }

    /// Makes an object expire `ticks` from now, in place of any deadline that it had.
    ///
    /// Cost: O(log timers). In a pool with no [`lifetime`](crate::Prefab::lifetime), the first call
    /// allocates the timer table, unless [`reserve_timers`](Self::reserve_timers) has.
    ///
    /// # Errors
    ///
    /// The handle is not live.
    ///
    /// # Panics
    ///
    /// The allocator refuses the timer table.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1);
    /// let corpse = pool.spawn(|_| {})?;
    /// pool.expire_after(corpse, 60)?;
    /// pool.advance(60, |_, _| {});
    /// assert!(!pool.contains(corpse));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn expire_after(&mut self, handle: Handle<T>, ticks: u64) -> Result<(), HandleError> {
        let index = self.slots.find(handle.raw)?;
        if let Err(error) = self.reserve_timers() {
            panic!("cannot build the timer table: {error}");
        }
        self.timers.set(index, self.now.saturating_add(ticks));
        Ok(())
    }

    /// Takes away an object's deadline, if it has one, so that it lives until it is released.
    ///
    /// Cost: O(log timers).
    ///
    /// # Errors
    ///
    /// The handle is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut loot = spawnpool::Prefab::new("loot", || 0).lifetime(600).build()?;
    /// let sword = loot.spawn(|_| {})?;
    /// loot.cancel_expiry(sword)?;
    /// assert_eq!(loot.ticks_left(sword), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cancel_expiry(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.timers.cancel(self.slots.find(handle.raw)?);
        Ok(())
    }

    /// The ticks until an object expires, or `None` if it has no deadline or is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Prefab::new("spark", || 0).lifetime(30).build()?;
    /// let spark = sparks.spawn(|_| {})?;
    /// sparks.advance(10, |_, _| {});
    /// assert_eq!(sparks.ticks_left(spark), Some(20));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn ticks_left(&self, handle: Handle<T>) -> Option<u64> {
        let deadline = self.timers.deadline(self.slots.find(handle.raw).ok()?)?;
        Some(deadline.saturating_sub(self.now))
    }

    /// Builds the timer table now, so that [`expire_after`](Self::expire_after) never has to. From
    /// then on it grows with the pool.
    ///
    /// Cost: O(slots) and 16 bytes a slot, the first time.
    ///
    /// # Errors
    ///
    /// The allocator refuses.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1000);
    /// pool.reserve_timers()?;
    /// # Ok::<(), spawnpool::ReserveError>(())
    /// ```
    pub fn reserve_timers(&mut self) -> Result<(), ReserveError> {
        if !self.uses.timers {
            let slots = self.slots.count();
            self.timers
                .fit(slots, slots)
                .map_err(|_| ReserveError::OutOfMemory { requested: slots })?;
            self.uses.timers = true;
            self.choose_paths();
        }
        Ok(())
    }
}
