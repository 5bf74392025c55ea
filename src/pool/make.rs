//! A pool as a whole: making one, copying it and dropping it.

use super::Pool;
use super::objects::Objects;
use crate::checkpoint::Checkpoint;
use crate::error::{LoadError, PrefabError};
use crate::ledger::{Ledger, Lineage, Store};
use crate::prefab::Prefab;

impl<T> Prefab<T> {
    /// Makes a pool with this as its first prefab, and prewarms it. The pool takes the prefab's
    /// name, which sets [which handles it refuses](crate::Handle#handles-from-elsewhere).
    ///
    /// Cost: O(prewarm) calls of the factory.
    ///
    /// # Errors
    ///
    /// [`PrefabError::PrewarmAboveLimit`], [`PrefabError::ZeroBatch`] or
    /// [`PrefabError::RecycleWithoutLimit`] if the settings cannot work. [`PrefabError::NoRoom`] if
    /// a size is too large. The factory has not run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// assert!(Prefab::new("orc", || 0).prewarm(9).limit(8, WhenFull::Reject).build().is_err());
    /// ```
    pub fn build(self) -> Result<Pool<T>, PrefabError> {
        let mut pool = Pool::without_prefabs();
        pool.register(self)?;
        Ok(pool)
    }
}

/// # Making a pool
///
/// Most pools come from [`Prefab::build`], which takes a factory, sizes and hooks.
impl<T> Pool<T> {
    /// A pool of `capacity` prewarmed objects, each of which starts as `T::default()` at every spawn.
    /// Its one prefab is named `"default"`, and has no limit and no hooks.
    ///
    /// It keeps no buffers. For objects that own some, use [`Prefab::reusing`].
    ///
    /// Cost: O(capacity).
    ///
    /// # Panics
    ///
    /// Where [`Prefab::build`] would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Pool::<String>::with_capacity(64).stats().parked, 64);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self
    where
        T: Default + 'static,
    {
        let prefab = Prefab::new("default", T::default).renewed_by(|object| *object = T::default());
        match prefab.prewarm(capacity).build() {
            Ok(pool) => pool,
            Err(error) => panic!("{error}"),
        }
    }

    /// A new pool with this one's prefabs, in the state of a checkpoint that fits.
    pub(crate) fn loaded(
        &self,
        checkpoint: Checkpoint<T>,
        lineage: Lineage,
    ) -> Result<Self, LoadError> {
        let (mut ledger_copy, mut saved) = checkpoint.into_parts();
        ledger_copy.drop_unknown(self.ledger.prefabs());
        // Apart from a pool until they are whole, so that a factory that panics runs no `on_destroy`.
        let mut objects = self.objects.emptied();
        let push_saved =
            |objects: &mut Objects<T>| objects.push(saved.next().expect("it was saved"));
        let ledger = self.ledger.loaded(&ledger_copy, lineage, &mut objects, push_saved)?;
        Ok(Self { ledger, objects })
    }
}

/// The same as `Pool::with_capacity(0)`.
impl<T: Default + 'static> Default for Pool<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// A copy has everything: parked objects, policies, timers, counts and undrained events. It issues the
/// same handles for the same calls.
///
/// The objects of a copy share the texture ids or physics bodies of their originals. So they get no hook
/// when they are destroyed or their pool is dropped, and the pool that built an object frees it once. In
/// play, a copy's spawns and releases run their hooks as usual.
///
/// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
/// let confirmed = pool.clone();
/// let predicted = pool.spawn(|_| {})?;
///
/// pool.clone_from(&confirmed); // roll back, with no allocation
/// assert_eq!(pool.spawn(|_| {})?, predicted);
/// # Ok::<(), spawnpool::SpawnError>(())
/// ```
impl<T: Clone> Clone for Pool<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::without_prefabs();
        copy.clone_from(self);
        copy
    }

    /// An object that this pool built stays its own if `source` has a copy of it. If not, it runs
    /// `on_destroy` now. Like a rewind, this issues handles again.
    ///
    /// Allocates nothing if this pool is as large as `source`, has the same prefabs, and
    /// `T::clone_from` does not allocate. A derived `Clone` does, for each field that owns memory.
    ///
    /// If a `Clone` panics, the pool keeps its own handles, but some objects hold `source`'s values.
    fn clone_from(&mut self, source: &Self) {
        let moved = self.ledger.destroy_missing_from(&source.ledger, &mut self.objects);
        self.objects.copy_from(&source.objects, source.slot_count(), || {
            self.ledger.copy_from(&source.ledger, &moved)
        });
    }
}

impl<T> Pool<T> {
    /// Panics unless every invariant holds. It is for this crate's own tests, and takes O(slots) time.
    #[doc(hidden)]
    pub fn check_invariants(&self) {
        self.ledger.check(self.objects.values().len());
    }

    /// A pool that waits for its first prefab.
    pub(crate) fn without_prefabs() -> Self {
        Self { ledger: Ledger::new(), objects: Objects::new() }
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub(crate) fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    /// The pool with its type forgotten.
    pub(crate) fn parts(&mut self) -> (&mut Ledger, &mut dyn Store) {
        (&mut self.ledger, &mut self.objects)
    }

    /// An object for each slot, live or not.
    pub(crate) fn stored(&self) -> &[T] {
        self.objects.values()
    }

    pub(crate) fn stored_mut(&mut self) -> &mut [T] {
        self.objects.values_mut()
    }
}

/// Releases the live and suspended objects, and then runs `on_destroy` on every object. The objects that
/// `clone` made get neither hook. If a hook panics, the other objects are still dropped.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.ledger.run_last_hooks(&mut self.objects);
    }
}
