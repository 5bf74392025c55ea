//! What a pool has counted, and which lines spawned and released its objects.

use core::panic::Location;

use super::Pool;
use crate::error::{PrefabError, ReserveError};
use crate::handle::Handle;
use crate::prefab::PrefabId;
use crate::report::{Report, Stats};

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
        let rows = self.ledger.prefabs().in_order().map(|state| state.report_row());
        Report::new(rows.collect(), self.ledger.report_lines().collect())
    }
}

/// # Finding a leak, or a use after release
impl<T> Pool<T> {
    /// From now on, records the line of your program that spawns each object, and the line that
    /// releases it. This works in release builds and without `std`.
    ///
    /// - The [`report`](Self::report) then lists the live and suspended objects by the line that spawned
    ///   them, so a leak is its top row.
    /// - Indexing with a stale handle then panics with the line that released the object, and why.
    /// - [`spawned_at`](Self::spawned_at) and [`released_at`](Self::released_at) give the lines.
    ///
    /// If a helper of yours spawns for its callers, mark it `#[track_caller]` to get their lines.
    /// Call the pool's methods directly: one that is passed as a function, as in
    /// `for_each(Pool::release_all)`, has no line of yours to record.
    ///
    /// A copy of the pool has the lines too. Checkpoints and saves do not, so a rewind or a load
    /// forgets them, and recording goes on.
    ///
    /// Cost: one table of 24 bytes a slot, which grows with the pool and which `shrink` leaves. A
    /// rewind clears it, in O(slots).
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`]. The pool is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Pool::<u32>::with_capacity(8);
    /// sparks.record_callers()?;
    /// for _ in 0..3 {
    ///     sparks.spawn(|_| {})?; // never released
    /// }
    /// let leak = &sparks.report().lines[0];
    /// assert_eq!((leak.live, leak.line), (3, line!() - 3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "leak")]
    pub fn record_callers(&mut self) -> Result<(), ReserveError> {
        self.ledger.record_callers()
    }

    /// The line that spawned a live or suspended object. For a spawn from a queue, it is the line
    /// of [`apply_queues`](Self::apply_queues).
    ///
    /// It is `None` if the object was spawned before [`record_callers`](Self::record_callers), or
    /// before the last rewind or load.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.record_callers()?;
    /// let handle = pool.spawn(|_| {})?;
    /// assert_eq!(pool.spawned_at(handle).map(|at| at.line()), Some(line!() - 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn spawned_at(&self, handle: Handle<T>) -> Option<&'static Location<'static>> {
        self.ledger.spawned_at(handle.raw)
    }

    /// The line that released a stale handle. For an object that expired, it is the line of the
    /// [`advance`](Self::advance). For one that was recycled, it is the line of the spawn that needed
    /// its place.
    ///
    /// A slot remembers only its last release, so this is `None` once a later object in the same
    /// slot has been released. It is also `None` for a release before
    /// [`record_callers`](Self::record_callers), or before the last rewind, load or restart.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.record_callers()?;
    /// let handle = pool.spawn(|_| {})?;
    /// pool.release(handle)?;
    /// assert_eq!(pool.released_at(handle).map(|at| at.line()), Some(line!() - 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn released_at(&self, handle: Handle<T>) -> Option<&'static Location<'static>> {
        self.ledger.released_at(handle.raw)
    }
}
