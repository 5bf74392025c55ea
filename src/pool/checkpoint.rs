//! Taking a pool's state, and going back to one.

use core::mem;

use super::Pool;
use super::objects::UntypedObjects;
use crate::checkpoint::Checkpoint;
use crate::error::LoadError;
use crate::ledger::record::Record;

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
    /// Cost: O(live objects + slots that have been used), whatever the prewarm size.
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
    /// `Clone` panics, that one is left with no prefabs and no objects.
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
    /// - The live objects are copied with `clone_from`. If that panics, the pool has the checkpoint's
    ///   handles, and some objects have other values.
    /// - An object that is no longer live is parked as it is, with no `on_release`.
    /// - Objects that were built since are kept for the pool to grow into again, and the factories
    ///   make up for any that were destroyed since.
    /// - A prefab that the checkpoint lacks has no objects, and is in no checkpoint, until it is next
    ///   registered or used. It is prewarmed then, as it was the first time.
    ///
    /// Cost: as [`checkpoint`](Self::checkpoint), and no allocation within the sizes that the pool
    /// has reached, given a `clone_from` that has none. It is O(slots × prefabs) if objects have
    /// changed slots since, as they can in a `shrink` or a `spawn_at`.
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
        self.check_fit(checkpoint)?;
        self.store_objects_for(checkpoint.record()?)?;
        self.restore_ledger(checkpoint.record()?);
        self.copy_live_objects(checkpoint.record()?, checkpoint.objects());
        Ok(())
    }

    /// Replaces the pool's state with a checkpoint, all or nothing, as when a game is loaded.
    ///
    /// - Its objects move in, and run neither the factory nor a hook. The factories build the parked
    ///   ones anew.
    /// - The objects that were here run `on_release`, if live, and then `on_destroy`.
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
        self.check_fit(&checkpoint)?;
        let loaded = self.rebuilt(Some(checkpoint))?;
        mem::replace(self, loaded).release_all();
        Ok(())
    }

    pub(crate) fn check_fit(&self, checkpoint: &Checkpoint<T>) -> Result<(), LoadError> {
        checkpoint.check_fit(&self.ledger)
    }

    /// Builds, past the last slot, whatever a record that fits needs and the pool lacks.
    pub(crate) fn store_objects_for(&mut self, record: &Record) -> Result<(), LoadError> {
        let Self { ledger, objects } = self;
        ledger.reserve_for_record(record, &mut |room| objects.try_reserve(room))?;
        for place in 0..record.prefabs.len() {
            let (prefab, missing) = ledger.missing_objects(record, place);
            (0..missing).for_each(|_| ledger.store(objects.push_new(prefab)));
        }
        if ledger.stored() < record.slots.count as usize {
            let stand_in = ledger.stand_in(record);
            (ledger.stored()..record.slots.count as usize)
                .for_each(|_| ledger.store(objects.push_stand_in(stand_in)));
        }
        Ok(())
    }

    pub(crate) fn restore_ledger(&mut self, record: &Record) {
        self.ledger.restore(record, &mut |swap| self.objects.swap(swap));
    }

    pub(crate) fn copy_live_objects(&mut self, record: &Record, objects: &[T])
    where
        T: Clone,
    {
        let values = self.objects.values_mut();
        record
            .live()
            .zip(objects)
            .for_each(|(slot, object)| values[slot as usize].clone_from(object));
    }

    /// A new pool with this one's prefabs, in the state of a checkpoint that fits, or afresh.
    pub(crate) fn rebuilt(&self, checkpoint: Option<Checkpoint<T>>) -> Result<Self, LoadError> {
        let (record, live) = checkpoint
            .map_or_else(|| (self.ledger.blank_record(), [].into()), Checkpoint::into_parts);
        // Apart until they are whole, so that a factory that panics runs no `on_destroy`.
        let (mut ledger, mut objects) = (self.ledger.emptied(), self.objects.emptied());
        ledger.reserve_for_record(&record, &mut |room| objects.try_reserve(room))?;
        let (mut live, stand_in) = (live.into_iter().peekable(), ledger.stand_in(&record));
        for (owner, slot) in ledger.owners_in(&record).into_iter().zip(0..) {
            ledger.store(match (live.next_if(|&(own, _)| own == slot), owner) {
                (Some((_, object)), _) => (objects.push(object), owner).1,
                (None, Some(prefab)) => objects.push_new(prefab),
                (None, None) => objects.push_stand_in(stand_in),
            });
        }
        let mut pool = Self { ledger, objects };
        pool.restore_ledger(&record);
        pool.untyped().wake_all().map_err(LoadError::NoRoom)?;
        Ok(pool)
    }
}
