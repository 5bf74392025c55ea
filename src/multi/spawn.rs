//! Spawning and releasing through a multi-pool.

use core::panic::Location;

use super::{AnyHandle, MultiPool};
use crate::error::{HandleError, SpawnError};
use crate::handle::Handle;
#[cfg(doc)]
use crate::pool::Pool;
use crate::prefab::{Cause, PrefabId};

/// # Spawning and releasing
impl MultiPool {
    /// [`Pool::spawn_from`] on the prefab's pool.
    ///
    /// Cost: a [look-up](Self::pool) and a spawn.
    ///
    /// # Errors
    ///
    /// [`SpawnError::Full`], [`SpawnError::NoRoom`] or [`SpawnError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 0_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert_eq!(pools[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn spawn<T: 'static>(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(&mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.pool_mut().ok_or(SpawnError::ForeignId)?.spawn_from(prefab, init)
    }

    /// [`Pool::release`] on the handle's pool.
    ///
    /// Cost: a [look-up](Self::pool) and a release.
    ///
    /// # Errors
    ///
    /// [`HandleError::Unregistered`] if its type has no pool, [`HandleError::Stale`] if its object
    /// is gone, or another [`HandleError`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// pools.release(handle)?;
    /// assert!(pools.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn release<T: 'static>(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.pool_mut().ok_or(HandleError::Unregistered)?.release(handle)
    }

    /// [`release`](Self::release), at the same cost, for a handle of any type.
    ///
    /// # Errors
    ///
    /// [`HandleError::Unregistered`] if its type has no pool, [`HandleError::Stale`] if its object
    /// is gone, or another [`HandleError`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// pools.release_any(handle.into())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn release_any(&mut self, handle: AnyHandle) -> Result<(), HandleError> {
        let caller = Location::caller();
        let entry = self.directory.get_mut(handle.archetype).ok_or(HandleError::Unregistered)?;
        let (ledger, store) = entry.pool.parts();
        if !ledger.slots().contains(handle.raw) {
            return ledger.release_suspended(handle.raw, store, caller);
        }
        ledger.release_slot(handle.raw.index(), Cause::Released, store, caller);
        Ok(())
    }

    /// [`Pool::release_all`] on every pool, in the order of registration.
    ///
    /// Cost: O(archetypes), plus that of `Pool::release_all` for each pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// pools.release_all();
    /// assert!(pools.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn release_all(&mut self) {
        let caller = Location::caller();
        self.directory.parts().for_each(|(ledger, store)| ledger.release_all(None, store, caller));
    }
}
