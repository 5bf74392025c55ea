//! What a pool has counted.

/// Counts for a pool, or for one of its prefabs.
///
/// `live + suspended + parked + retired == built - destroyed`, always. Copies and saves carry the counts.
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(2);
/// pool.spawn_batch(0..3, |_, _, _| {});
/// assert_eq!((pool.stats().peak, pool.stats().grown), (3, 1)); // prewarm 3 next time
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Stats {
    /// Objects that are in play: spawned, and neither released nor suspended.
    pub live: usize,
    /// Objects that are [suspended](crate::Pool::suspend).
    pub suspended: usize,
    /// Objects that wait for a spawn.
    pub parked: usize,
    /// The most objects that were live or suspended at once.
    pub peak: usize,
    /// Objects left in slots that were used 2³⁰ times, and are not used again.
    pub retired: usize,
    /// Objects built, in all.
    pub built: u64,
    /// Objects built after prewarming, because a spawn found none parked.
    pub grown: u64,
    /// Objects destroyed by [`shrink`](crate::Pool::shrink), `trim`, `unload`, `restart` or `replace_prefab`.
    pub destroyed: u64,
    /// Objects released to make room for a newer one.
    pub recycled: u64,
    /// Spawns refused because the prefab was full or could not grow, or a queue's share was used up.
    pub rejected: u64,
}

impl Stats {
    /// The counts of a pool with these prefabs. Their peaks need not have come together.
    pub(crate) fn sum(prefabs: impl Iterator<Item = Self>, peak: usize) -> Self {
        prefabs.fold(Self { peak, ..Self::default() }, |sum, part| Self {
            live: sum.live + part.live,
            suspended: sum.suspended + part.suspended,
            parked: sum.parked + part.parked,
            peak,
            retired: sum.retired + part.retired,
            built: sum.built.saturating_add(part.built),
            grown: sum.grown.saturating_add(part.grown),
            destroyed: sum.destroyed.saturating_add(part.destroyed),
            recycled: sum.recycled.saturating_add(part.recycled),
            rejected: sum.rejected.saturating_add(part.rejected),
        })
    }
}
