//! Taking a pool's state, and going back to one.

use core::mem;

#[cfg(feature = "serde")]
use serde::{Deserialize, Deserializer, Serialize};

use super::Checkpoint;
use crate::error::LoadError;
use crate::ledger::image::Way;
use crate::pool::Pool;

/// # Checkpoints
///
/// A [`Checkpoint`] is the pool's state as plain data. After a [`rewind`](Self::rewind) or a
/// [`load`](Self::load), the same calls give the same handles, passes, recycling and expiry as they
/// did the first time.
///
/// - They match prefabs by name, and keep the pool's present factories and hooks.
/// - They bring back a policy that [`set_policy`](Self::set_policy) had set, or else the registered one.
/// - They keep the unread events, and record more, so that a reader ends with exactly the live and
///   suspended objects: first `Released` for each that goes, and then `Spawned` for each that comes.
///
/// The [page on saves](crate::manual::saves) has the rest.
impl<T> Pool<T> {
    /// The pool's state as plain data.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: a copy of the tables, which is O(slots), and a clone of each live or suspended object.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let before = pool.checkpoint();
    /// pool.spawn(|_| {})?;
    /// assert_ne!(pool.checkpoint(), before);
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[must_use]
    pub fn checkpoint(&self) -> Checkpoint<T>
    where
        T: Clone,
    {
        let mut checkpoint = Checkpoint::empty();
        self.checkpoint_into(&mut checkpoint);
        checkpoint
    }

    /// Takes a [`checkpoint`](Self::checkpoint) into an earlier one, and reuses its memory and objects.
    /// If a `Clone` panics, the checkpoint is left empty, and `rewind` and `load` refuse it.
    ///
    /// Cost: as `checkpoint`. It allocates only if the pool has grown or reached a new peak since last time. It
    /// copies objects with `clone_from`, or with `clone` if there are more than it has ever held.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let mut history = vec![pool.checkpoint(); 8];
    /// for frame in 0..60 {
    ///     pool.checkpoint_into(&mut history[frame % 8]);
    /// }
    /// ```
    pub fn checkpoint_into(&self, checkpoint: &mut Checkpoint<T>)
    where
        T: Clone,
    {
        checkpoint.take(self.ledger(), self.stored());
    }

    /// Goes back to a checkpoint in place, for rollback. It runs no hook.
    ///
    /// - The live and suspended objects are copied with `clone_from`. If that panics, the pool has the checkpoint's
    ///   handles, and some objects have other values.
    /// - An object that is no longer live is parked as it is, with no `on_release`.
    /// - Objects that were built since are kept for the pool to grow into again, and the factories
    ///   make up for any that were destroyed since.
    /// - A prefab that was registered since is *taken back*: it counts as unregistered, but its id and its
    ///   name still find it. To spawn from it, prewarm it, set its policy or open a queue on it first
    ///   registers it again, even if the spawn or the prewarm is then refused. To register a prefab at its
    ///   first use, call [`get_or_register`](Self::get_or_register).
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: as [`checkpoint`](Self::checkpoint). It allocates only if the pool has to grow, or if `T`'s
    /// `clone_from` does.
    ///
    /// # Errors
    ///
    /// [`LoadError::Prefab`] if the checkpoint has a prefab that the pool lacks, [`LoadError::Replaced`],
    /// [`LoadError::OverLimit`], [`LoadError::Damaged`] or [`LoadError::NoRoom`]. The pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let handle = pool.spawn(|score| *score = 7)?;
    /// let confirmed = pool.checkpoint();
    ///
    /// pool.release(handle)?; // a future that turns out to be wrong
    /// pool.rewind(&confirmed)?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rewind(&mut self, checkpoint: &Checkpoint<T>) -> Result<(), LoadError>
    where
        T: Clone,
    {
        checkpoint.image().check_fit(self.ledger().prefabs(), Way::Rewind)?;
        let (ledger, store) = self.parts();
        ledger.stock_up(checkpoint.image(), store)?;
        ledger.rewind(checkpoint.image(), store);
        checkpoint.copy_objects_to(self.stored_mut());
        Ok(())
    }

    /// Replaces the pool's state with a checkpoint, all or nothing, as when a game is loaded.
    ///
    /// - Its objects move in, and run neither the factory nor a hook. The factories build the parked
    ///   ones anew.
    /// - The objects that were here run `on_release`, if live or suspended, and then `on_destroy`.
    /// - A prefab that the checkpoint lacks starts afresh, prewarmed.
    /// - A prefab that the pool lacks is left out, if it has no live or suspended object.
    /// - If a prefab recycles and its limit is now lower, its oldest objects are loaded and then recycled.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O([slots](Checkpoint::slot_count)) calls of the factory, and memory for both states.
    ///
    /// # Errors
    ///
    /// [`LoadError::Prefab`] if the checkpoint has objects of a prefab that the pool lacks,
    /// [`LoadError::OverLimit`], [`LoadError::Damaged`] or [`LoadError::NoRoom`]. The pool is as it
    /// was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Pool;
    /// let (mut played, mut fresh) = (Pool::<u32>::default(), Pool::default());
    /// let handle = played.spawn(|score| *score = 7)?;
    /// fresh.load(played.checkpoint())?;
    /// assert_eq!(fresh[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&mut self, checkpoint: Checkpoint<T>) -> Result<(), LoadError> {
        checkpoint.image().check_fit(self.ledger().prefabs(), Way::Load)?;
        let loaded = self.loaded(checkpoint, self.ledger().seed())?;
        drop(mem::replace(self, loaded));
        Ok(())
    }
}

/// # Saves
///
/// The [page on saves](crate::manual::saves) has the format and the rules for a later build.
#[cfg(feature = "serde")]
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T> Pool<T> {
    /// The pool in the form that its own `Serialize` writes, and a [`Checkpoint`]'s.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots) time and memory, when it is serialized.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let json = serde_json::to_string(&pool.snapshot())?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn snapshot(&self) -> impl Serialize
    where
        T: Serialize,
    {
        self
    }

    /// Reads a [`Checkpoint`] and [loads](Self::load) it, at the same cost.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// # Errors
    ///
    /// The deserializer's error. If the save was read but could not be loaded, it has the text of
    /// [`LoadError::Damaged`] or another error of `load`. The pool is as
    /// it was.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let handle = pool.spawn(|score| *score = 7)?;
    /// let json = serde_json::to_string(&pool.snapshot())?;
    ///
    /// pool.release_all();
    /// pool.restore(&mut serde_json::Deserializer::from_str(&json))?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore<'de, D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error>
    where
        T: Deserialize<'de>,
    {
        self.load(Checkpoint::deserialize(deserializer)?).map_err(crate::error::refuse)
    }
}
