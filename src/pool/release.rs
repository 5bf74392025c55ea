//! Parking live objects.

use super::Pool;
use crate::error::{HandleError, PrefabError};
use crate::handle::{Handle, RawHandle};
use crate::prefab::Cause;
use crate::prefab::PrefabId;
use crate::slots::Sweep;

/// # Releasing
impl<T> Pool<T> {
    /// Parks an object with its own prefab, makes its handle stale, and runs `on_release`.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// The handle is not live, and the error says why. No hook has run.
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
    pub fn release(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        if !self.contains(handle) {
            return self.ledger.release_suspended(handle.raw, &mut self.objects);
        }
        self.ledger.release(handle.raw, Cause::Released, &mut self.objects);
        Ok(())
    }

    /// Releases every live object. It goes from the last slot down, so that the next spawns fill
    /// the pool from the front.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object. A pool with one prefab and no
    /// `on_release`, age order, timers or events releases 64 at a time.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.spawn_batch(0..8, |_, _, _| {});
    /// pool.release_all();
    /// assert_eq!(pool.stats().parked, 8);
    /// ```
    pub fn release_all(&mut self) {
        self.ledger.release_all(None, &mut self.objects);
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
    pub fn release_all_of(&mut self, prefab: PrefabId<T>) -> Result<(), PrefabError> {
        let prefab = self.index_of(prefab)?;
        self.ledger.release_all(Some(prefab), &mut self.objects);
        Ok(())
    }

    /// Shows `keep` each live object once, in slot order, and at once releases those for which it
    /// returns `false`.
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
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut T) -> bool) {
        let mut sweep = Sweep::new(self.ledger.slots());
        let mut keep = |handle: RawHandle, object: &mut T| keep(handle.typed(), object);
        while let Some(slot) =
            sweep.next_rejected(self.ledger.slots(), self.objects.values_mut(), &mut keep)
        {
            self.ledger.release_slot(slot, Cause::Released, &mut self.objects);
        }
    }
}
