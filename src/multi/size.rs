//! The sizes, policies and counts of a multi-pool's prefabs.

use core::panic::Location;

use super::MultiPool;
use crate::error::{PrefabError, ReserveError};
use crate::ledger::PrefabIndex;
#[cfg(doc)]
use crate::pool::Pool;
use crate::prefab::Policy;
use crate::report::Report;

/// # Size and live tuning
impl MultiPool {
    /// [`Pool::shrink`](crate::Pool::shrink) on every pool.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(prefabs), plus O(slots) for each pool that has something to give back.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32).prewarm(2).grow_by(99))?;
    /// (0..3).for_each(|_| _ = pools.spawn(coin, |_| {}));
    /// pools.release_all();
    /// pools.shrink();
    /// assert_eq!(pools.report().rows[0].stats.parked, 2);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn shrink(&mut self) {
        self.directory.parts().for_each(|(ledger, store)| ledger.shrink(store));
    }

    /// [`Pool::trim`](crate::Pool::trim) on every pool, each down to `keep` parked objects.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots) of all pools.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// // A change of scene.
    /// pools.release_all();
    /// pools.trim(0);
    /// assert_eq!(pools.report().rows[0].stats.destroyed, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trim(&mut self, keep: usize) {
        self.directory.parts().for_each(|(ledger, store)| ledger.trim(keep, store));
    }

    /// [`Pool::refill`](crate::Pool::refill) on every pool.
    ///
    /// Cost: O(prefabs), and a call of the factory for each object.
    ///
    /// # Errors
    ///
    /// [`PrefabError::NoRoom`]. The prefabs before that one have been refilled.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32).prewarm(8))?;
    /// pools.trim(0);
    /// pools.refill()?;
    /// assert_eq!(pools.report().rows[0].stats.parked, 8);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn refill(&mut self) -> Result<(), PrefabError> {
        self.directory.parts().try_for_each(|(ledger, store)| ledger.refill(store))
    }

    /// [`Pool::unload`](crate::Pool::unload) for the prefab called `name`. It needs the prefab's type,
    /// since a `T::default()` takes the place of each object.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(archetypes) more than `Pool::unload`.
    ///
    /// # Errors
    ///
    /// [`PrefabError::Unknown`], [`PrefabError::WrongArchetype`] or [`PrefabError::NoRoom`]. Nothing
    /// has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32).prewarm(8))?;
    /// pools.unload::<u32>("coin")?;
    /// assert_eq!(pools.report().rows[0].stats.destroyed, 8);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn unload<T: Default + 'static>(&mut self, name: &str) -> Result<(), PrefabError> {
        let prefab = self.prefab::<T>(name)?;
        self.pool_mut().expect("the prefab was found in it").unload(prefab)
    }

    /// The policy of the prefab called `name`, of whatever type.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Unknown`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32).lifetime(600))?;
    /// assert_eq!(pools.policy_of("coin")?.lifetime, Some(600));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn policy_of(&self, name: &str) -> Result<Policy, PrefabError> {
        let (pool, prefab) = self.locate(name)?;
        Ok(*self.directory.entries()[pool].prefabs()[prefab].policy())
    }

    /// [`Pool::set_policy`](crate::Pool::set_policy) for the prefab called `name`, of whatever type.
    ///
    /// Cost: O(archetypes) more than `Pool::set_policy`.
    ///
    /// # Errors
    ///
    /// As `Pool::set_policy`, or [`PrefabError::Unknown`]. Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let mut from_file = spawnpool::Policy::default();
    /// from_file.lifetime = Some(600);
    /// pools.set_policy("coin", from_file)?;
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[track_caller]
    pub fn set_policy(&mut self, name: &str, policy: Policy) -> Result<(), PrefabError> {
        let caller = Location::caller();
        let (pool, prefab) = self.locate(name)?;
        let (ledger, store) = self.directory.entries_mut()[pool].pool.parts();
        ledger.set_policy(prefab, policy, store, caller)
    }
}

/// # Reports
impl MultiPool {
    /// The settings and the counts of every prefab, in the order of registration.
    ///
    /// Cost: that of [`Pool::report`] for each pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let leaks = pools.report().rows.into_iter().filter(|row| row.stats.live > 0);
    /// assert_eq!(leaks.count(), 0);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[must_use]
    pub fn report(&self) -> Report {
        let entries = self.directory.entries();
        let row =
            |(pool, prefab): (usize, PrefabIndex)| entries[pool].prefabs()[prefab].report_row();
        let rows = self.registration_order().into_iter().map(row);
        let pools = self.directory.in_order().into_iter();
        Report::new(
            rows.collect(),
            pools.flat_map(|entry| entry.pool.ledger().report_lines()).collect(),
        )
    }

    /// [`Pool::record_callers`] on every pool, and on those that are made later. To ask about one
    /// handle, borrow its [`pool`](Self::pool).
    ///
    /// Cost: that of `Pool::record_callers` for each pool.
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`]. The pools before that one are recording.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pools = spawnpool::MultiPool::new();
    /// pools.record_callers()?;
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// pools.spawn(coin, |_| {})?;
    /// assert_eq!(pools.report().lines[0].line, line!() - 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record_callers(&mut self) -> Result<(), ReserveError> {
        self.directory.parts().try_for_each(|(ledger, _)| ledger.record_callers())?;
        self.records_callers = true;
        Ok(())
    }
}
