//! What a pool has counted.

use core::iter;

use super::Pool;
use crate::error::PrefabError;
use crate::prefab::PrefabId;
use crate::report::Report;
use crate::stats::Stats;

/// # Statistics
impl<T> Pool<T> {
    /// The counts of all prefabs together.
    ///
    /// Cost: O(prefabs).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.spawn(|_| {})?;
    /// assert_eq!((pool.stats().live, pool.stats().parked), (1, 7));
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[must_use]
    #[doc(alias = "CountActive", alias = "CountInactive", alias = "CountAll")]
    pub fn stats(&self) -> Stats {
        self.ledger.prefabs().stats()
    }

    /// The counts of one prefab.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50).prewarm(4))?;
    /// assert_eq!(enemies.stats_of(orc)?.built, 4);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn stats_of(&self, prefab: PrefabId<T>) -> Result<Stats, PrefabError> {
        Ok(self.ledger.prefabs()[self.index_of(prefab)?].stats())
    }

    /// The settings and the counts of each prefab.
    ///
    /// Cost: O(prefabs), and one allocation. After [`record_callers`](Self::record_callers) it also
    /// passes over the live objects, and allocates for each line.
    ///
    /// # Examples
    ///
    /// ```
    /// let sparks = spawnpool::Prefab::new("spark", || 0).prewarm(64).build()?;
    /// assert_eq!(sparks.report().rows[0].stats.parked, 64);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[must_use]
    pub fn report(&self) -> Report {
        let prefabs = self.ledger.prefabs().order().iter().map(|&prefab| (&self.ledger, prefab));
        Report::of(prefabs, iter::once(&self.ledger))
    }
}
