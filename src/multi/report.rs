//! What a multi-pool has counted.

use super::MultiPool;
use crate::error::ReserveError;
#[cfg(doc)]
use crate::pool::Pool;
use crate::report::Report;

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
        let prefabs = self
            .registration_order()
            .into_iter()
            .map(|(pool, prefab)| (entries[pool].pool.ledger(), prefab));
        Report::of(prefabs, entries.iter().map(|entry| entry.pool.ledger()))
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
