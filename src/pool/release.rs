//! Parking live objects.

use core::panic::Location;

use super::Pool;
use crate::error::{HandleError, PrefabError};
use crate::handle::{Handle, RawHandle};
use crate::ledger::Caller;
use crate::passes::Sweep;
use crate::prefab::{Cause, PrefabId};

/// # Releasing
impl<T> Pool<T> {
    /// Takes a live or suspended object out of play. Its handle goes stale, `on_release` runs, and the
    /// object is parked for its prefab's next spawn.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`] if the object was released already, or another [`HandleError`] if the
    /// handle never named one here. No hook has run.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1);
    /// let handle = pool.spawn(|_| {})?;
    /// assert!(pool.release(handle).is_ok());
    /// assert!(pool.release(handle).is_err());
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "remove", alias = "despawn")]
    pub fn release(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.release_for(handle.raw, Location::caller())
    }

    #[inline(always)]
    pub(crate) fn release_for(
        &mut self,
        handle: RawHandle,
        caller: Caller,
    ) -> Result<(), HandleError> {
        if !self.ledger.slots().contains(handle) {
            return self.ledger.release_suspended(handle, &mut self.objects, caller);
        }
        self.ledger.release(handle, Cause::Released, &mut self.objects, caller);
        Ok(())
    }

    /// Releases every live or suspended object. It goes from the last slot down, so that the next
    /// spawns fill the pool from the front.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object. A pool with one prefab and no
    /// `on_release` or events releases 64 at a time, unless it is reusing and `T` has something to drop. While an object is
    /// suspended, it is O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.spawn_batch(0..8, |_, _, _| {});
    /// pool.release_all();
    /// assert_eq!(pool.stats().parked, 8);
    /// ```
    #[track_caller]
    #[doc(alias = "clear")]
    pub fn release_all(&mut self) {
        let caller = Location::caller();
        self.ledger.release_all(None, &mut self.objects, caller);
    }

    /// [`release_all`](Self::release_all) for the objects of one prefab.
    ///
    /// Cost: a [pass](Self::iter) over all prefabs, and a release for each of its objects.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let ghost = enemies.register(spawnpool::Prefab::new("ghost", || 5))?;
    /// enemies.spawn_from(ghost, |_| {})?;
    /// enemies.release_all_of(ghost)?;
    /// assert!(enemies.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn release_all_of(&mut self, prefab: PrefabId<T>) -> Result<(), PrefabError> {
        let caller = Location::caller();
        let prefab = self.index_of(prefab)?;
        self.ledger.release_all(Some(prefab), &mut self.objects, caller);
        Ok(())
    }

    /// Calls `keep` on each live object, in slot order. If it returns `false`, the object is released
    /// before the next one is seen.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object that goes.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut fuses = spawnpool::Pool::<u32>::with_capacity(8);
    /// fuses.spawn_batch([1, 5], |_, frames, n| *frames = n);
    /// fuses.retain(|_, frames| {
    ///     *frames -= 1;
    ///     *frames > 0
    /// });
    /// assert!(fuses.values().eq(&[4]));
    /// ```
    #[inline]
    #[track_caller]
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut T) -> bool) {
        let caller = Location::caller();
        let mut sweep = Sweep::new(self.ledger.slots());
        let mut keep = |handle: RawHandle, object: &mut T| keep(handle.typed(), object);
        while let Some(slot) =
            sweep.next_rejected(self.ledger.slots(), self.objects.values_mut(), &mut keep)
        {
            self.ledger.release_slot(slot, Cause::Released, &mut self.objects, caller);
        }
    }
}
