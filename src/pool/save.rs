//! Saving and restoring a pool.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Pool;
use crate::checkpoint::Checkpoint;
use crate::ledger::record::Record;
use crate::snapshot::envelope::Save;
use crate::snapshot::pool::SavedPool;
use crate::snapshot::refuse;

/// # Saves
///
/// The [page on saves](crate::manual::saves) has the format and the rules for a later build.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T> Pool<T> {
    /// The pool in the form that its own `Serialize` writes, and a [`Checkpoint`]'s.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots) time and memory.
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
        let saved = self.saved();
        let format = saved.earliest_format();
        Save::new(format, saved.in_format(format))
    }

    /// Reads a [`Checkpoint`] and [loads](Self::load) it, at the same cost.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// # Errors
    ///
    /// The deserializer's error. If the save was read but could not be loaded, it has the text of
    /// [`LoadError::Damaged`](crate::LoadError::Damaged) or another error of `load`. The pool is as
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
        self.load(Checkpoint::deserialize(deserializer)?).map_err(refuse)
    }

    pub(crate) fn saved(&self) -> SavedPool<&T> {
        let mut record = Record::default();
        record.take(&self.ledger);
        SavedPool::new(&record, record.object_slots().map(|slot| self.object_at(slot as usize)))
    }
}

/// Writes what a [`Checkpoint`] of the pool would, and needs no `Clone`. To read it, deserialize a
/// `Checkpoint`: a pool has factories and hooks, which no save holds.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.snapshot().serialize(serializer)
    }
}
