//! The clock, and objects that expire.

use core::panic::Location;

use super::Pool;
use crate::error::{HandleError, ReserveError};
use crate::handle::Handle;
use crate::ledger::Ledger;
use crate::prefab::Cause;
use crate::support::unwind::finally;

/// # Time
///
/// A *tick* is whatever you pass to [`advance`](Self::advance): a frame, a microsecond or an audio
/// sample. There is a [recipe](crate::manual::recipes#time-in-seconds-a-pause-and-menus-that-go-on) for seconds.
/// The clock and all deadlines saturate at `u64::MAX`.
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
        self.ledger.timers().now()
    }

    /// Moves the clock on, and releases every object whose deadline it reaches or has passed.
    ///
    /// `on_expire` sees each one just before its release: the earliest deadline first, and equal
    /// deadlines in slot order. If it panics, that object stays live and is due in the next call.
    ///
    /// Cost: no allocation, and O(1) if no deadline has come, not even a cancelled one. Otherwise one
    /// short scan for every 4,096 slots, and O(1) for each object that expires. If their deadlines
    /// differ, they are also sorted. One call in some hundreds or thousands makes a quick pass over all
    /// timers, as does a step that is far longer or shorter than the ones before.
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
    #[track_caller]
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(Handle<T>, &mut T)) {
        let caller = Location::caller();
        if self.ledger.advance(ticks) == 0 {
            return;
        }
        if !self.ledger.can_expire_in_bulk() {
            while let Some(handle) = self.ledger.next_due() {
                on_expire(handle.typed(), &mut self.objects.values_mut()[handle.index()]);
                self.ledger.release_slot(handle.index(), Cause::Expired, &mut self.objects, caller);
            }
            return;
        }
        // `on_expire` cannot see the pool, and no hook runs, so nothing can tell that the releases
        // come after all of its calls.
        let objects = self.objects.values_mut();
        let show_each = |(ledger, shown): &mut (&mut Ledger, usize)| {
            for slot in ledger.timers().due().iter().map(|&slot| slot as usize) {
                // With no way to panic, the loop vanishes if `on_expire` does nothing.
                if let Some(object) = objects.get_mut(slot) {
                    on_expire(ledger.slots().handle(slot).typed(), object);
                }
                *shown += 1;
            }
        };
        let release_shown =
            |(ledger, shown): &mut (&mut Ledger, usize)| ledger.expire_in_bulk(*shown, caller);
        finally(&mut (&mut self.ledger, 0), show_each, release_shown);
    }

    /// [`advance`](Self::advance), for an `on_expire` that needs the whole pool: to spawn an explosion,
    /// say. `on_expire` gets the pool, and the handle of an object that is due but still live.
    ///
    /// - When `on_expire` returns, the pool releases that object as [expired](Cause::Expired).
    /// - To keep the object, give it a new deadline, cancel its deadline or suspend it.
    /// - If `on_expire` does one of those things to another object that is due in this call, or releases
    ///   it, then that object does not expire now.
    /// - An object that `on_expire` makes due waits for the next call. So this call always ends.
    /// - If `on_expire` replaces the pool's state, as by a `load`, the call ends there.
    ///
    /// Cost: the same as `advance`, and the order is the same too.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut effects = Prefab::new("shell", || "shell").lifetime(60).build()?;
    /// let explosion = effects.register(Prefab::new("explosion", || "explosion").lifetime(10))?;
    /// effects.spawn(|_| {})?;
    ///
    /// effects.advance_with(60, |effects, handle| {
    ///     if effects[handle] == "shell" {
    ///         effects.spawn_from(explosion, |_| {}).unwrap();
    ///     }
    /// });
    /// assert!(effects.values().eq(&["explosion"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance_with(&mut self, ticks: u64, mut on_expire: impl FnMut(&mut Self, Handle<T>)) {
        let caller = Location::caller();
        for _ in 0..self.ledger.advance(ticks) {
            let Some(handle) = self.ledger.next_due() else { return };
            on_expire(self, handle.typed());
            self.ledger.expire(handle, &mut self.objects, caller);
        }
    }

    /// Makes an object expire `ticks` from now, in place of any deadline that it had.
    ///
    /// Cost: O(1). In a pool with no [`lifetime`](crate::Prefab::lifetime), the first call
    /// allocates the timer table, unless [`reserve_timers`](Self::reserve_timers) has.
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or why else the handle is not live.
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
    #[inline(always)]
    pub fn expire_after(&mut self, handle: Handle<T>, ticks: u64) -> Result<(), HandleError> {
        let slot = self.ledger.find(handle.raw)?;
        if let Err(error) = self.ledger.expire_after(slot, ticks) {
            no_timer_table(error);
        }
        Ok(())
    }

    /// Takes away an object's deadline, if it has one, so that it lives until it is released.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or why else the handle is not live.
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
        self.ledger.cancel_expiry(self.ledger.find(handle.raw)?);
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
        self.ledger.timers().ticks_left(self.ledger.find(handle.raw).ok()?)
    }

    /// Builds the timer table now, so that [`expire_after`](Self::expire_after) never has to. From
    /// then on it grows with the pool.
    ///
    /// Cost: O(slots) and about 14 bytes a slot, the first time.
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`].
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1000);
    /// pool.reserve_timers()?;
    /// # Ok::<(), spawnpool::ReserveError>(())
    /// ```
    pub fn reserve_timers(&mut self) -> Result<(), ReserveError> {
        self.ledger.reserve_timers()
    }
}

#[cold]
fn no_timer_table(error: ReserveError) -> ! {
    panic!("cannot build the timer table: {error}")
}
