//! A state to go back to: checkpoints of a pool and of a multi-pool, and copies of a multi-pool.

mod pool;
mod multi;
mod copy;

pub(crate) mod members;
pub(crate) mod parts;

use alloc::vec::Vec;
use core::fmt;

pub use self::members::CloneArchetypes;
pub use self::multi::MultiCheckpoint;
use crate::error::LoadError;
use crate::ledger::Ledger;
use crate::ledger::record::{Record, Way};
use crate::report::Stats;

/// The state of a [`Pool`](crate::Pool) as plain data: its live and suspended objects and its
/// bookkeeping, with no closures and no parked objects. Taking, cloning or dropping one runs no hook.
///
/// With the `serde` feature its form is the [save format](crate::manual::saves), so any save of a
/// pool deserializes into one. Equal states serialize to equal bytes on every platform, if `T`'s do.
/// A save that contradicts itself still deserializes, and [`load`](crate::Pool::load) then says what
/// is wrong.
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
    record: Record,
    /// Those of `record.object_slots()`, and then any that are kept only for their buffers.
    objects: Vec<T>,
    damage: Option<Damage>,
}

/// Why no pool may take on a checkpoint.
#[derive(Clone)]
enum Damage {
    /// It was read from a save that contradicts itself.
    #[cfg(feature = "serde")]
    InSave(alloc::string::String),
    /// A panic ended the call that was taking it.
    Interrupted,
}

/// A pool's save, but for its objects.
#[cfg(feature = "serde")]
pub(crate) struct Reading {
    pub(crate) record: Record,
    /// For each of the record's objects, its position among those that were read.
    pub(crate) order: Vec<usize>,
    /// What was found wrong on the way.
    pub(crate) so_far: Result<(), alloc::string::String>,
}

/// The reason given for a checkpoint that was left half taken.
const INTERRUPTED: &str = "a panic interrupted the taking of this checkpoint: take it again";

impl<T> Checkpoint<T> {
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
        self.record.prefabs.iter().map(|prefab| (&*prefab.name, prefab.stats()))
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
        self.record.slots.count as usize
    }

    /// The state of a pool that has no prefab yet.
    pub(crate) fn empty() -> Self {
        Self { record: Record::default(), objects: Vec::new(), damage: None }
    }

    /// Adds an object that was read from a save.
    #[cfg(feature = "serde")]
    pub(crate) fn push(&mut self, object: T) {
        self.objects.push(object);
    }

    /// Takes in the rest of the save whose objects it has, and notes what is wrong with it.
    #[cfg(feature = "serde")]
    pub(crate) fn complete(&mut self, Reading { record, order, so_far }: Reading) {
        self.damage = so_far.and_then(|()| record.audit(order.len())).err().map(Damage::InSave);
        self.objects = in_order(core::mem::take(&mut self.objects), order).collect();
        self.record = record;
    }

    /// Fails for one that would be written as an empty pool, which loads.
    #[cfg(feature = "serde")]
    pub(crate) fn check_whole(&self) -> Result<(), &'static str> {
        if matches!(self.damage, Some(Damage::Interrupted)) { Err(INTERRUPTED) } else { Ok(()) }
    }

    /// Becomes the state of `ledger`, whose objects are `values`.
    pub(crate) fn take(&mut self, ledger: &Ledger, values: &[T])
    where
        T: Clone,
    {
        // If a `Clone` panics, this is what is left.
        let interrupted = Self { damage: Some(Damage::Interrupted), ..Self::empty() };
        let Self { mut record, mut objects, damage: _ } = core::mem::replace(self, interrupted);
        record.take(ledger);
        objects.reserve(record.most_live_yet().saturating_sub(objects.len()));
        copy_objects(&mut objects, record.object_slots().map(|slot| &values[slot as usize]));
        *self = Self { record, objects, damage: None };
    }

    /// Checks that it is sound, and that `ledger` has its prefabs.
    pub(crate) fn check_fit(&self, ledger: &Ledger, way: Way) -> Result<(), LoadError> {
        self.record.check_fit(ledger.prefabs(), way)?;
        let reason = match &self.damage {
            None => return Ok(()),
            #[cfg(feature = "serde")]
            Some(Damage::InSave(reason)) => reason.clone(),
            Some(Damage::Interrupted) => INTERRUPTED.into(),
        };
        Err(LoadError::Damaged { reason })
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    pub(crate) fn objects(&self) -> &[T] {
        // A damaged save may have fewer.
        &self.objects[..self.record.object_count().min(self.objects.len())]
    }

    /// The record, and its objects in slot order.
    pub(crate) fn into_parts(self) -> (Record, impl Iterator<Item = T>) {
        let order = self.record.objects_by_slot();
        (self.record, in_order(self.objects, order))
    }
}

/// The objects at the positions in `order`.
fn in_order<T>(objects: Vec<T>, order: Vec<usize>) -> impl Iterator<Item = T> {
    let mut objects: Vec<_> = objects.into_iter().map(Some).collect();
    order.into_iter().filter_map(move |position| objects[position].take())
}

/// Copies `source` over the front of `objects`, reusing their buffers.
fn copy_objects<'a, T: Clone + 'a>(objects: &mut Vec<T>, mut source: impl Iterator<Item = &'a T>) {
    objects.iter_mut().zip(&mut source).for_each(|(object, source)| object.clone_from(source));
    objects.extend(source.cloned());
}

impl<T: Clone> Clone for Checkpoint<T> {
    fn clone(&self) -> Self {
        Self {
            record: self.record.clone(),
            objects: self.objects().to_vec(),
            damage: self.damage.clone(),
        }
    }
}

impl<T: PartialEq> PartialEq for Checkpoint<T> {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record && self.objects() == other.objects()
    }
}

impl<T: Eq> Eq for Checkpoint<T> {}

impl<T: fmt::Debug> fmt::Debug for Checkpoint<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("record", &self.record)
            .field("objects", &self.objects())
            .finish()
    }
}
