//! Building objects, and destroying them.

use super::Pool;
use super::prefabs::PrefabId;
use crate::error::PrefabError;
use crate::ledger::{Growth, PrefabIndex};

/// # Size
impl<T> Pool<T> {
    /// Builds exactly `count` more objects of the first prefab. Call it in slices behind a loading
    /// screen: the handles are the same as if they had been built at once.
    ///
    /// Cost: O(count) calls of the factory, amortized.
    ///
    /// # Errors
    ///
    /// [`PrefabError::PrewarmAboveLimit`] or [`PrefabError::NoRoom`]. No object has been built.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::default();
    /// for _frame in 0..10 {
    ///     pool.prewarm(100)?;
    /// }
    /// assert_eq!(pool.stats().parked, 1000);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prewarm(&mut self, count: usize) -> Result<(), PrefabError> {
        self.untyped().prewarm(PrefabIndex::FIRST, count, Growth::PrewarmSlice)
    }

    /// [`prewarm`](Self::prewarm) for any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// As `prewarm`, or [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// enemies.prewarm_of(orc, 20)?;
    /// assert_eq!(enemies.stats_of(orc)?.parked, 20);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prewarm_of(&mut self, prefab: PrefabId<T>, count: usize) -> Result<(), PrefabError> {
        let prefab = self.index_of(prefab)?;
        self.untyped().prewarm(prefab, count, Growth::PrewarmSlice)
    }

    /// Destroys parked objects from the last slot down, until only `keep` are parked or it comes to
    /// a live one, and gives back their memory. `keep` counts all prefabs together.
    ///
    /// Objects never move, so a live one holds on to the slots before it. Four bytes a slot remain:
    /// generations are kept, so that stale handles stay stale.
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::with_capacity(1000);
    /// pool.trim(10);
    /// assert_eq!((pool.stats().parked, pool.stats().destroyed), (10, 990));
    /// ```
    pub fn trim(&mut self, keep: usize) {
        self.untyped().trim(keep);
    }
}
