//! Taking a pool's state, and going back to one.

use core::mem;

use super::Pool;
use super::objects::Objects;
use crate::checkpoint::Checkpoint;
use crate::error::LoadError;

/// # Checkpoints
///
/// After a [`rewind`](Self::rewind) or a [`load`](Self::load), the same calls give the same handles,
/// passes, recycling and expiry as they did from the checkpoint on. Parked objects are not in it, so
/// that holds for the game too only if each spawn sets every field that it reads.
///
/// Both match prefabs by name, and leave policies, hooks and the recording of events as they are.
/// They record no event, and drop those that are undrained. The
/// [page on saves](crate::manual::saves) has the rest.
impl<T> Pool<T> {
    /// The pool's state as plain data.
    ///
    /// Cost: O(live objects + slots that have been used), whatever the prewarm size. Each
    /// [`prewarm`](Self::prewarm) that takes turns with another prefab's adds a step, or one for each
    /// object if it has fewer than 16. Slots that a `shrink` has set aside, an `unload` has emptied or
    /// a `spawn_at` has jumped over count as used.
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

    /// [`checkpoint`](Self::checkpoint) over an earlier one, whose memory and objects it reuses. If a
    /// `Clone` panics, that one is left empty, and no pool rewinds to it or loads it.
    ///
    /// Cost: as `checkpoint`. It allocates only if the pool has passed the sizes that it had reached
    /// last time, or in `T`'s `clone_from`, or its `clone` for more objects than it ever held.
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
        checkpoint.take(&self.ledger, self.objects.values());
    }

    /// Goes back to a checkpoint in place, for rollback. It runs no hook.
    ///
    /// - The live and suspended objects are copied with `clone_from`. If that panics, the pool has the checkpoint's
    ///   handles, and some objects have other values.
    /// - An object that is no longer live is parked as it is, with no `on_release`.
    /// - Objects that were built since are kept for the pool to grow into again, and the factories
    ///   make up for any that were destroyed since.
    /// - A prefab that was registered since is taken back. It has no effect on handles, order or saves
    ///   until you spawn from it, prewarm it or register it again, which counts as a new registration.
    ///   Its id stays valid and [`prefab`](Self::prefab) still finds its name, so test for a first use
    ///   with [`get_or_register`](Self::get_or_register).
    ///
    /// Cost: as [`checkpoint`](Self::checkpoint), and no allocation within the sizes that the pool
    /// has reached, given a `clone_from` that has none. It is O(slots) for a checkpoint that was taken
    /// while a queue was open, or after a `shrink`, `trim` or `unload` since. It is O(slots × prefabs)
    /// if objects have changed slots since, as they can in a `shrink` or a `spawn_at`.
    ///
    /// # Errors
    ///
    /// A [`LoadError`]. The pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let handle = pool.spawn(|score| *score = 7)?;
    /// let confirmed = pool.checkpoint();
    ///
    /// pool.release(handle)?;
    /// pool.rewind(&confirmed)?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rewind(&mut self, checkpoint: &Checkpoint<T>) -> Result<(), LoadError>
    where
        T: Clone,
    {
        checkpoint.check_fit(&self.ledger)?;
        self.ledger.rewind(checkpoint.record(), &mut self.objects)?;
        self.copy_objects(checkpoint);
        Ok(())
    }

    /// Replaces the pool's state with a checkpoint, all or nothing, as when a game is loaded.
    ///
    /// - Its objects move in, and run neither the factory nor a hook. The factories build the parked
    ///   ones anew.
    /// - The objects that were here run `on_release`, if live or suspended, and then `on_destroy`.
    /// - A prefab that the checkpoint lacks starts afresh, prewarmed.
    ///
    /// Cost: O([slots](Checkpoint::slot_count)) calls of the factory, and memory for both states.
    ///
    /// # Errors
    ///
    /// A [`LoadError`]. The pool is as it was.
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
        checkpoint.check_fit(&self.ledger)?;
        let loaded = self.loaded(checkpoint)?;
        mem::replace(self, loaded).release_all();
        Ok(())
    }

    /// The last step of a rewind, once the ledger is the checkpoint's.
    pub(crate) fn copy_objects(&mut self, checkpoint: &Checkpoint<T>)
    where
        T: Clone,
    {
        let values = self.objects.values_mut();
        for (slot, object) in checkpoint.record().object_slots().zip(checkpoint.objects()) {
            values[slot as usize].clone_from(object);
        }
    }

    /// A new pool with this one's prefabs, in the state of a checkpoint that fits.
    pub(crate) fn loaded(&self, checkpoint: Checkpoint<T>) -> Result<Self, LoadError> {
        let (record, mut saved) = checkpoint.into_parts();
        // Apart from a pool until they are whole, so that a factory that panics runs no `on_destroy`.
        let mut objects = self.objects.emptied();
        let push_saved =
            |objects: &mut Objects<T>| objects.push(saved.next().expect("it was saved"));
        let ledger = self.ledger.loaded(&record, &mut objects, push_saved)?;
        Ok(Self { ledger, objects })
    }
}
