//! Building objects, and destroying them.

use super::Pool;
use crate::error::PrefabError;
use crate::prefab::PrefabId;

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
        self.ledger.prewarm(self.ledger.prefabs().first(), count, &mut self.objects)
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
        self.ledger.prewarm(self.index_of(prefab)?, count, &mut self.objects)
    }

    /// Builds each prefab up to its prewarm size again, as after a load, a [`trim`](Self::trim) or an
    /// [`unload`](Self::unload). Live objects count towards it.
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
    /// let mut pool = spawnpool::Pool::<String>::with_capacity(100);
    /// pool.trim(0);
    /// pool.refill()?;
    /// assert_eq!(pool.stats().parked, 100);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn refill(&mut self) -> Result<(), PrefabError> {
        self.ledger.refill(&mut self.objects)
    }

    /// Gives memory back after a spike. Each prefab keeps its prewarm size, and its other parked objects
    /// are destroyed. No handle changes.
    ///
    /// A live object keeps its slot, so the pool cannot get shorter than its last live object. This call
    /// therefore also steers later spawns into the lowest slots. Call it again once the high slots have
    /// been released, or simply every few seconds.
    ///
    /// A slot below a live object cannot be empty. A `T::default()` takes the destroyed object's place if
    /// the pool has a [reusing](crate::Prefab::reusing) prefab. If not, that object runs `on_destroy` now,
    /// and is dropped when its slot is used again or cut off.
    ///
    /// Four bytes stay for each slot that is cut off, so that its old handles stay stale. The event queue
    /// goes back to the capacity that you asked for.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots), or O(prefabs) if there is nothing to do. Slots that it cannot cut off yet take two
    /// more bits each.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Prefab::new("spark", || 0).prewarm(10).build()?;
    /// sparks.spawn_batch(0..1000, |_, spark, n| *spark = n);
    /// sparks.retain(|_, spark| *spark == 999);
    /// sparks.shrink(); // the last slot is still live
    ///
    /// sparks.release_all();
    /// sparks.spawn(|_| {})?;
    /// sparks.shrink();
    /// assert_eq!((sparks.len(), sparks.slot_count()), (1, 10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "maxSize")]
    pub fn shrink(&mut self) {
        self.ledger.shrink(&mut self.objects);
    }

    /// Destroys every parked object of one prefab, wherever it lies, as when a level's assets go.
    ///
    /// A slot cannot be empty, so a `T::default()` takes each object's place: make that cheap. No hook
    /// or pass ever sees one. The next prefab to grow builds its objects in those slots, or
    /// [`shrink`](Self::shrink) removes them.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots). The first call allocates two bits a slot.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`], or [`PrefabError::NoRoom`] for those bits. Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut plants = Prefab::new("tree", || vec![0_u8; 1024]).prewarm(500).build()?;
    /// let cactus = plants.register(Prefab::new("cactus", || vec![0; 64]))?;
    /// plants.spawn_from(cactus, |_| {})?;
    ///
    /// plants.unload(plants.prefab("tree")?)?;
    /// assert_eq!((plants.stats().parked, plants.stats().destroyed), (0, 500));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "Clear")]
    pub fn unload(&mut self, prefab: PrefabId<T>) -> Result<(), PrefabError>
    where
        T: Default,
    {
        let prefab = self.index_of(prefab)?;
        self.objects.set_default(T::default);
        self.ledger.unload(prefab, &mut self.objects)
    }

    /// Destroys parked objects from the last slot down, and gives back their memory. It stops when only
    /// `keep` objects are parked in all, or when it comes to a slot that is in use.
    ///
    /// It moves nothing, so one live object in a high slot keeps all the slots before it. It also ignores
    /// prewarm sizes. In play, prefer [`shrink`](Self::shrink).
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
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
        self.ledger.trim(keep, &mut self.objects);
    }
}
