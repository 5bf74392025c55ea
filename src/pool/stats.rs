//! What a pool has counted.

use super::Pool;
use super::prefabs::PrefabId;
use crate::error::PrefabError;

/// Counts for a pool, or for one of its prefabs.
///
/// `live + parked + retired == built - destroyed`, always. Copies and saves carry the counts.
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(2);
/// pool.spawn_batch(0..3, |_, _, _| {});
/// assert_eq!((pool.stats().peak, pool.stats().grown), (3, 1)); // prewarm 3 next time
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stats {
    /// Objects that are spawned and not yet released.
    pub live: usize,
    /// Objects that wait for a spawn.
    pub parked: usize,
    /// The most objects that were live at once.
    pub peak: usize,
    /// Objects left in slots that were used 2³⁰ times, and are not used again.
    pub retired: usize,
    /// Objects built, in all.
    pub built: u64,
    /// Objects built after prewarming, because a spawn found none parked.
    pub grown: u64,
    /// Objects destroyed by [`Pool::trim`].
    pub destroyed: u64,
    /// Objects released to make room for a newer one.
    pub recycled: u64,
    /// Spawns refused because the prefab was full or could not grow.
    pub rejected: u64,
}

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
    pub fn stats(&self) -> Stats {
        let start = Stats { peak: self.peak, ..Stats::default() };
        (0..self.stocks.len()).map(|stock| self.stock_stats(stock)).fold(start, |sum, part| Stats {
            live: sum.live + part.live,
            parked: sum.parked + part.parked,
            peak: sum.peak,
            retired: sum.retired + part.retired,
            built: sum.built.saturating_add(part.built),
            grown: sum.grown.saturating_add(part.grown),
            destroyed: sum.destroyed.saturating_add(part.destroyed),
            recycled: sum.recycled.saturating_add(part.recycled),
            rejected: sum.rejected.saturating_add(part.rejected),
        })
    }

    /// The counts of one prefab.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// `prefab` is from another pool.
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
        Ok(self.stock_stats(self.stock_of(prefab)?))
    }

    pub(crate) fn stock_stats(&self, stock: usize) -> Stats {
        let stock = &self.stocks[stock];
        let counters = stock.counters;
        Stats {
            live: stock.free.taken(),
            parked: stock.free.free().len(),
            peak: if self.stocks.len() == 1 { self.peak } else { counters.peak },
            retired: stock.slots - stock.free.usable(),
            built: counters.destroyed.saturating_add(stock.slots as u64),
            grown: counters.grown,
            destroyed: counters.destroyed,
            recycled: counters.recycled,
            rejected: counters.rejected,
        }
    }
}
