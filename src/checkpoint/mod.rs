//! A state to go back to: checkpoints of a pool and of a multi-pool, and copies of a multi-pool.

mod pool;
mod multi;
mod copy;

pub(crate) mod members;
pub(crate) mod parts;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

pub use self::members::CloneArchetypes;
pub use self::multi::MultiCheckpoint;
use crate::ledger::Ledger;
use crate::ledger::image::{INTERRUPTED, Image};
use crate::ledger::record::Record;
use crate::report::Stats;
use crate::slots::Word;
use crate::support::unwind::undo_on_panic;

/// The state of a [`Pool`](crate::Pool) as plain data: its live and suspended objects and its
/// bookkeeping, with no closures and no parked objects. Taking, cloning or dropping one runs no hook.
///
/// With the `serde` feature its form is the [save format](crate::manual::saves), so any save of a
/// pool deserializes into one. Equal states serialize to equal bytes on every platform, if `T`'s do.
/// A save that contradicts itself still deserializes, and [`load`](crate::Pool::load) then says what
/// is wrong. Such a checkpoint reads as an empty one, and cannot be written.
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
    image: Box<Image>,
    /// The image's, and then any that are kept only for their buffers.
    objects: Vec<T>,
}

/// A pool's save, but for its objects.
#[cfg(feature = "serde")]
pub(crate) struct Reading {
    pub(crate) record: Record,
    /// The slot of each object that was read.
    pub(crate) slots: Vec<u32>,
    /// It is of formats 1 to 3.
    pub(crate) lacks_policies: bool,
    /// What was found wrong on the way.
    pub(crate) so_far: Result<(), alloc::string::String>,
}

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
        self.image.prefabs()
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
        self.image.ledger().slots().count()
    }

    /// The state of a pool that has no prefab yet.
    pub(crate) fn empty() -> Self {
        Self { image: Box::new(Image::new()), objects: Vec::new() }
    }

    /// Adds an object that was read from a save.
    #[cfg(feature = "serde")]
    pub(crate) fn push(&mut self, object: T) {
        self.objects.push(object);
    }

    /// Takes in the rest of the save whose objects it has, or notes what is wrong with it.
    #[cfg(feature = "serde")]
    pub(crate) fn complete(&mut self, reading: Reading) {
        let mut places = reading.into_image(self.objects.len(), &mut self.image);
        for position in 0..places.len() {
            while places[position] != position {
                let place = places[position];
                self.objects.swap(position, place);
                places.swap(position, place);
            }
        }
    }

    /// Becomes the state of `ledger`, whose objects are `values`.
    pub(crate) fn take(&mut self, ledger: &Ledger, values: &[T])
    where
        T: Clone,
    {
        let Self { image, objects } = self;
        image.take(ledger);
        objects.reserve(image.most_objects_yet().saturating_sub(objects.len()));
        let copy = |_: &mut _| {
            let mut position = 0;
            for word in ledger.slots().taken_words() {
                let end = position + word.len();
                match objects.get_mut(position..end) {
                    Some(own) if word.is_full() => {
                        own.clone_from_slice(&values[word.base..word.end()])
                    }
                    Some(own) => own
                        .iter_mut()
                        .zip(word)
                        .for_each(|(own, slot)| own.clone_from(&values[slot])),
                    None => extend_to_word(objects, position, word, values),
                }
                position = end;
            }
        };
        undo_on_panic(image, copy, |image| **image = Image::damaged(INTERRUPTED.into()));
    }

    /// Becomes the state of a type that has no pool.
    pub(crate) fn clear(&mut self) {
        self.image.clear();
    }

    /// Copies its objects to their slots in `values`.
    pub(crate) fn copy_objects_to(&self, values: &mut [T])
    where
        T: Clone,
    {
        let mut rest = self.objects();
        for word in self.image.ledger().slots().taken_words() {
            let own;
            (own, rest) = rest.split_at(word.len());
            if word.is_full() {
                values[word.base..word.end()].clone_from_slice(own);
            } else {
                own.iter().zip(word).for_each(|(own, slot)| values[slot].clone_from(own));
            }
        }
    }

    pub(crate) fn image(&self) -> &Image {
        &self.image
    }

    /// The live and suspended objects, in slot order.
    pub(crate) fn objects(&self) -> &[T] {
        &self.objects[..self.image.object_count()]
    }

    /// The image, and its objects in slot order.
    pub(crate) fn into_parts(self) -> (Box<Image>, impl Iterator<Item = T>) {
        (self.image, self.objects.into_iter())
    }
}

/// Copies the `values` of `word` to `objects` from `position` on, where there are too few to copy over.
#[cold]
fn extend_to_word<T: Clone>(objects: &mut Vec<T>, position: usize, mut word: Word, values: &[T]) {
    for (own, slot) in objects[position..].iter_mut().zip(&mut word) {
        own.clone_from(&values[slot]);
    }
    objects.extend(word.map(|slot| values[slot].clone()));
}

#[cfg(feature = "serde")]
impl Reading {
    /// Audits a save that had that many `objects`, and returns the place of each in `image`.
    fn into_image(self, objects: usize, image: &mut Image) -> Vec<usize> {
        let Self { record, slots, lacks_policies, so_far } = self;
        if let Err(reason) = so_far.and_then(|()| record.audit(objects)) {
            *image = Image::damaged(reason);
            return Vec::new();
        }
        *image = Image::from_record(&record, lacks_policies);
        if slots.is_sorted() {
            return Vec::new();
        }
        slots.into_iter().map(|slot| image.position(slot as usize)).collect()
    }
}

impl<T: Clone> Clone for Checkpoint<T> {
    fn clone(&self) -> Self {
        Self { image: self.image.clone(), objects: self.objects().to_vec() }
    }
}

impl<T: PartialEq> PartialEq for Checkpoint<T> {
    fn eq(&self, other: &Self) -> bool {
        self.objects() == other.objects() && self.image == other.image
    }
}

impl<T: Eq> Eq for Checkpoint<T> {}

impl<T: fmt::Debug> fmt::Debug for Checkpoint<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("record", &Record::of(self.image.ledger()))
            .field("objects", &self.objects())
            .finish()
    }
}
