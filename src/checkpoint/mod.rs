//! A pool's state as plain data: taking it, reading it and going back to it.

mod multi;
pub(crate) mod parts;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::iter::FusedIterator;
use core::mem::{self, needs_drop};

#[cfg(feature = "serde")]
use serde::{Deserialize, Deserializer, Serialize};

pub use self::multi::MultiCheckpoint;
pub use self::parts::CloneArchetypes;
use crate::error::LoadError;
use crate::handle::Handle;
use crate::ledger::copy::{INTERRUPTED, LedgerCopy, RestoreKind};
use crate::ledger::record::Record;
use crate::ledger::{LastReleases, Ledger};
use crate::pool::Pool;
use crate::report::Stats;
use crate::support::{finally, undo_on_panic};

/// The state of a [`Pool`](crate::Pool) as plain data: its live and suspended objects and its
/// bookkeeping, with no closures and no parked objects. Taking, cloning or dropping one runs no hook.
///
/// With the `serde` feature its form is the [save format](crate::manual::saves), so any save of a
/// pool deserializes into one. Equal states serialize to equal bytes on every platform, if `T`'s do.
/// A save that contradicts itself still deserializes, and [`load`](crate::Pool::load) then says what
/// is wrong. Such a checkpoint reads as an empty one, and cannot be written.
///
/// Checkpoints that are equal load alike. So one from formats 1 to 3, which leaves a pool's policies as they
/// are, equals none from a later format.
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
/// let confirmed = pool.checkpoint();
/// let predicted = pool.spawn(|_| {})?;
///
/// pool.rewind(&confirmed)?;
/// assert_eq!(pool.checkpoint(), confirmed);
/// assert_eq!(pool.spawn(|_| {})?, predicted);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Checkpoint<T> {
    ledger_copy: Box<LedgerCopy>,
    /// The live and suspended ones in slot order, and then *spares*, which are kept only for their buffers.
    /// Each was overwritten with a parked object as it became one, so that it holds nothing else.
    objects: Vec<T>,
}

/// A pool's save, but for its objects.
#[cfg(feature = "serde")]
pub(crate) struct ParsedPool {
    pub(crate) record: Record,
    /// The slot of each object that was read.
    pub(crate) slots: Vec<u32>,
    /// It is of formats 1 to 3.
    pub(crate) lacks_policies: bool,
    /// What was found wrong on the way.
    pub(crate) so_far: Result<(), alloc::string::String>,
}

impl<T> Checkpoint<T> {
    /// The object that `handle` named, or `None` if it was not live then. Use it for lag
    /// compensation or interpolation, which need no rewind.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let orc = pool.spawn(|health| *health = 50)?;
    /// let earlier = pool.checkpoint();
    ///
    /// pool.release(orc)?;
    /// assert_eq!((earlier.get(orc), pool.get(orc)), (Some(&50), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        let was_live = self.ledger_copy.ledger().slots().contains(handle.raw);
        was_live.then(|| &self.objects[self.ledger_copy.position(handle.index())])
    }

    /// The objects that were live, with their handles, in slot order.
    ///
    /// Cost: O(live and suspended objects), plus one read for every 4,096 slots.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let orc = pool.spawn(|health| *health = 50)?;
    /// assert!(pool.checkpoint().iter().eq([(orc, &50)]));
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn iter(&self) -> impl FusedIterator<Item = (Handle<T>, &T)> + Clone {
        let slots = self.ledger_copy.ledger().slots();
        let objects = slots.taken_words().flatten().zip(&self.objects).fuse();
        objects.filter_map(|(slot, object)| Some((slots.handle_at(slot)?.typed(), object)))
    }

    /// Each prefab's name and counts, so that a game can register those that it lacks, or refuse a
    /// save that would build too much.
    ///
    /// Cost: O(1) for each.
    ///
    /// # Examples
    ///
    /// ```
    /// let checkpoint = spawnpool::Prefab::new("smoke", || 0).prewarm(9).build()?.checkpoint();
    /// let parked = checkpoint.prefabs().map(|(name, stats)| (name, stats.parked));
    /// assert!(parked.eq([("smoke", 9)]));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prefabs(&self) -> impl ExactSizeIterator<Item = (&str, Stats)> {
        self.ledger_copy.prefabs()
    }

    /// The number of slots. A load builds at most one object for each, and then prewarms any prefabs
    /// that the checkpoint lacks.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Pool::<u32>::with_capacity(9).checkpoint().slot_count(), 9);
    /// ```
    #[must_use]
    pub fn slot_count(&self) -> usize {
        self.ledger_copy.ledger().slots().count()
    }

    /// Adds an object that was read from a save.
    #[cfg(feature = "serde")]
    pub(crate) fn push(&mut self, object: T) {
        self.objects.push(object);
    }

    /// Takes in the rest of the save whose objects it has, or notes what is wrong with it.
    #[cfg(feature = "serde")]
    pub(crate) fn complete(&mut self, parsed: ParsedPool) {
        let mut places = parsed.into_ledger_copy(self.objects.len(), &mut self.ledger_copy);
        for position in 0..places.len() {
            while places[position] != position {
                let place = places[position];
                self.objects.swap(position, place);
                places.swap(position, place);
            }
        }
    }

    /// Becomes the state of `ledger`, whose objects are `values`.
    fn take(&mut self, ledger: &Ledger, values: &[T])
    where
        T: Clone,
    {
        let Self { ledger_copy, objects } = self;
        let earlier_count = ledger_copy.object_count();
        // A spare may be the last to hold a resource of an object that is gone.
        let keeps_spares = !ledger_copy.may_have_objects_gone_from(ledger);
        ledger_copy.take(ledger);
        // Room for the peak, so that a checkpoint from a lull need not grow in the next wave.
        let most = ledger.prefabs().peak().min(ledger.slots().count());
        objects.reserve(most.saturating_sub(objects.len()));
        let copy = |_: &mut _| {
            let mut position = 0;
            for (word, len) in ledger.slots().taken_stretches() {
                match objects.get_mut(position..position + len) {
                    Some(own) if word.is_full() => {
                        own.clone_from_slice(&values[word.base..][..len])
                    }
                    Some(own) => own
                        .iter_mut()
                        .zip(word)
                        .for_each(|(own, slot)| own.clone_from(&values[slot])),
                    None if word.is_full() => {
                        copy_and_extend(objects, position, values[word.base..][..len].iter())
                    }
                    None => copy_and_extend(objects, position, word.map(|slot| &values[slot])),
                }
                position += len;
            }
            if !keeps_spares {
                objects.truncate(position);
            } else if needs_drop::<T>() && position < earlier_count && ledger.cleans_at_release() {
                match ledger.find_clean_object() {
                    Some(clean) => objects[position..earlier_count]
                        .iter_mut()
                        .for_each(|spare| spare.clone_from(&values[clean])),
                    None => objects.truncate(position),
                }
            }
        };
        undo_on_panic(ledger_copy, copy, |ledger_copy| {
            **ledger_copy = LedgerCopy::damaged(INTERRUPTED.into())
        });
    }

    /// Becomes the state of a type that has no pool.
    /// Copies its objects to their slots in `values`.
    fn copy_objects_to(&self, values: &mut [T])
    where
        T: Clone,
    {
        let mut rest = self.objects();
        for (word, len) in self.ledger_copy.ledger().slots().taken_stretches() {
            let own;
            (own, rest) = rest.split_at(len);
            if word.is_full() {
                values[word.base..][..len].clone_from_slice(own);
            } else {
                own.iter().zip(word).for_each(|(own, slot)| values[slot].clone_from(own));
            }
        }
    }

    pub(crate) fn ledger_copy(&self) -> &LedgerCopy {
        &self.ledger_copy
    }

    /// The live and suspended objects, in slot order.
    pub(crate) fn objects(&self) -> &[T] {
        &self.objects[..self.ledger_copy.object_count()]
    }

    /// Its bookkeeping, and its objects in slot order.
    pub(crate) fn into_parts(self) -> (Box<LedgerCopy>, impl Iterator<Item = T>) {
        (self.ledger_copy, self.objects.into_iter())
    }
}

/// Copies `source` over `objects` from `position` on, and then past their end.
fn copy_and_extend<'a, T: Clone + 'a>(
    objects: &mut Vec<T>,
    position: usize,
    mut source: impl Iterator<Item = &'a T>,
) {
    objects[position..]
        .iter_mut()
        .zip(&mut source)
        .for_each(|(own, source)| own.clone_from(source));
    objects.extend(source.cloned());
}

#[cfg(feature = "serde")]
impl ParsedPool {
    /// Audits a save that had that many `objects`, and returns the place of each in `copy`.
    fn into_ledger_copy(self, objects: usize, ledger_copy: &mut LedgerCopy) -> Vec<usize> {
        let Self { record, slots, lacks_policies, so_far } = self;
        if let Err(reason) = so_far.and_then(|()| record.audit(objects)) {
            *ledger_copy = LedgerCopy::damaged(reason);
            return Vec::new();
        }
        *ledger_copy = LedgerCopy::from_record(&record, lacks_policies);
        if slots.is_sorted() {
            return Vec::new();
        }
        slots.into_iter().map(|slot| ledger_copy.position(slot as usize)).collect()
    }
}

impl<T: Clone> Clone for Checkpoint<T> {
    fn clone(&self) -> Self {
        Self { ledger_copy: self.ledger_copy.clone(), objects: self.objects().to_vec() }
    }
}

/// The state of a pool with no prefabs, for [`Pool::checkpoint_into`] to fill.
impl<T> Default for Checkpoint<T> {
    fn default() -> Self {
        Self { ledger_copy: Box::new(LedgerCopy::new()), objects: Vec::new() }
    }
}

impl<T: PartialEq> PartialEq for Checkpoint<T> {
    fn eq(&self, other: &Self) -> bool {
        self.objects() == other.objects() && self.ledger_copy == other.ledger_copy
    }
}

impl<T: Eq> Eq for Checkpoint<T> {}

impl<T: fmt::Debug> fmt::Debug for Checkpoint<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("record", &Record::of(self.ledger_copy.ledger()))
            .field("objects", &self.objects())
            .finish()
    }
}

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
/// The pages on [rollback](crate::manual::rollback) and on [saves](crate::manual::saves) have the rest.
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
        let mut checkpoint = Checkpoint::default();
        self.checkpoint_into(&mut checkpoint);
        checkpoint
    }

    /// Takes a [`checkpoint`](Self::checkpoint) into an earlier one, and reuses its memory and objects.
    /// If a `Clone` panics, the checkpoint is left empty, and `rewind` and `load` refuse it.
    ///
    /// Cost: as `checkpoint`. It allocates only if the pool has grown or reached a new peak since last time. It
    /// copies objects with `clone_from`, or with `clone` if there are more than it holds.
    ///
    /// When it has fewer objects to hold than before, it keeps the others for their buffers. Under a reusing prefab
    /// or `on_release` it overwrites those with a parked object, so that they hold nothing of a released one. It
    /// drops them once the pool has destroyed any object.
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
    /// - Each live or suspended object goes back to its slot, if it has moved, and is overwritten with `clone_from`.
    ///   So [no two objects come to share a resource](crate::manual::recipes#an-object-owns-a-resource-of-the-engine).
    /// - An object that is no longer live is parked with no `on_release`. Under a reusing prefab, `make` has it
    ///   drop what it does not keep. Under [`Prefab::new`](crate::Prefab::new) it keeps every field.
    /// - If `make` or `clone_from` panics, the pool has the checkpoint's handles, and some objects have other values.
    /// - Objects that were built since are kept for the pool to grow into again, and the factories
    ///   make up for any that were destroyed since.
    /// - A prefab that was registered since is *taken back*: it counts as unregistered, but its id and its
    ///   name still find it. To spawn from it, prewarm it, set its policy or open a queue on it first
    ///   registers it again, even if the spawn or the prewarm is then refused. To register a prefab at its
    ///   first use, call [`get_or_register`](Self::get_or_register).
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: as [`checkpoint`](Self::checkpoint). It allocates only if the pool has to grow, if `T`'s
    /// `clone_from` does, or if it is the first call to move an object to another slot.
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
        let copy = checkpoint.ledger_copy();
        copy.check_fit(self.ledger().prefabs(), RestoreKind::Rewind)?;
        let (ledger, store) = self.parts();
        ledger.build_missing_objects(copy, store)?;
        finally(
            &mut (ledger, store),
            |(ledger, store)| ledger.clean_objects_missing_from(copy, *store),
            |(ledger, store)| ledger.rewind(copy, *store),
        );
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
    ///
    /// # A loaded scene joins a live one
    ///
    /// `load` replaces a pool's state. To add to it instead, load into a second pool and move the objects across.
    /// They get new handles, so note each in a `SideTable`, and then mend the handles inside the objects. Timers and
    /// suspension do not move by themselves.
    ///
    /// ```
    /// use spawnpool::{Handle, Pool, SideTable};
    ///
    /// #[derive(Default)]
    /// struct Node { parent: Handle<Node> }
    ///
    /// let (mut world, mut scene) = (Pool::<Node>::default(), Pool::<Node>::default());
    /// world.spawn(|_| {})?;
    /// let house = scene.spawn(|_| {})?; // a game would `load` these
    /// let door = scene.spawn(|node| node.parent = house)?;
    /// scene.expire_after(door, 30)?;
    /// scene.suspend(door)?;
    ///
    /// let resting: Vec<_> = scene.suspended().map(|(handle, _)| handle).collect();
    /// resting.iter().try_for_each(|&old| scene.resume(old))?;
    /// let mut moved = SideTable::new();
    /// for old in scene.handles().collect::<Vec<_>>() {
    ///     let new = world.spawn(|node| std::mem::swap(node, &mut scene[old]))?;
    ///     if let Some(ticks) = scene.ticks_left(old) {
    ///         world.expire_after(new, ticks)?;
    ///     }
    ///     moved.extend([(old, new)]);
    /// }
    /// for &new in moved.values() {
    ///     world[new].parent = moved.get(world[new].parent).copied().unwrap_or_default();
    /// }
    /// resting.iter().try_for_each(|&old| world.suspend(moved[old]))?;
    ///
    /// world.resume(moved[door])?;
    /// assert_eq!((world[moved[door]].parent, world.ticks_left(moved[door])), (moved[house], Some(30)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&mut self, checkpoint: Checkpoint<T>) -> Result<(), LoadError> {
        checkpoint.ledger_copy().check_fit(self.ledger().prefabs(), RestoreKind::Load)?;
        let loaded = self.loaded(checkpoint, self.ledger().lineage().clone())?;
        let mut replaced = mem::replace(self, loaded);
        replaced.ledger_mut().set_last_releases(LastReleases::All);
        drop(replaced);
        Ok(())
    }
}

/// # Saves
///
/// The [page on saves](crate::manual::saves) has the format and the rules for a later build.
#[cfg(feature = "serde")]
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
