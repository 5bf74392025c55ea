//! A multi-pool's state as plain data.

use alloc::vec::Vec;
use core::fmt;

use super::MultiPool;
use super::copy::CloneArchetypes;
use super::directory::Entry;
use super::parts::{Loaded, Parts, Step};
use super::tuples::Members;
use crate::error::{ArchetypeError, LoadError};
use crate::stats::Stats;

/// A [`Checkpoint`](crate::Checkpoint) of each pool of a [`MultiPool`] that the tuple `A` does not
/// [skip](crate::Skip). It is `PartialEq`, `Debug`, `Serialize` and `Deserialize` where those
/// archetypes are.
///
/// It is read with no pools at hand to tell a type from a name, so it takes the pools of a save in
/// the order of `A`. Add new archetypes at the end, or read with `MultiPool::restore`, which goes by
/// name.
///
/// # Examples
///
/// ```
/// # use spawnpool::{MultiCheckpoint, MultiPool, Prefab};
/// let mut pools = MultiPool::new();
/// let coin = pools.register(Prefab::new("coin", || 5_u32))?;
/// let confirmed: MultiCheckpoint<(u32,)> = pools.checkpoint()?;
///
/// pools.spawn(coin, |_| {})?;
/// pools.rewind(&confirmed)?;
/// assert!(pools.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct MultiCheckpoint<A: CloneArchetypes>(A::Parts);

impl<A: CloneArchetypes> MultiCheckpoint<A> {
    /// [`Checkpoint::prefabs`](crate::Checkpoint::prefabs) of each pool, in the order of `A`.
    ///
    /// Cost: O(archetypes), and O(1) for each prefab.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("smoke", || 0_u32))?;
    /// assert!(pools.checkpoint::<(u32,)>()?.prefabs().map(|(name, _)| name).eq(["smoke"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prefabs(&self) -> impl Iterator<Item = (&str, Stats)> {
        self.0.prefabs()
    }

    /// The sum of each pool's [`Checkpoint::slot_count`](crate::Checkpoint::slot_count).
    ///
    /// Cost: O(archetypes).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("smoke", || 0_u32).prewarm(9))?;
    /// assert_eq!(pools.checkpoint::<(u32,)>()?.slot_count(), 9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn slot_count(&self) -> usize {
        self.0.slot_count()
    }
}

/// # Checkpoints
///
/// Each does what the call of the same name on [`Pool`](crate::Pool) does, at that cost plus
/// O(archetypes²), for every pool that the tuple does not [skip](crate::Skip). The tuple must name
/// every archetype once, and may name some that are not registered yet.
impl MultiPool {
    /// The state of the pools as plain data.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] or [`ArchetypeError::Repeated`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// assert!(pools.checkpoint::<(u32, char)>().is_ok());
    /// assert!(pools.checkpoint::<(char,)>().is_err());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn checkpoint<A: CloneArchetypes>(&self) -> Result<MultiCheckpoint<A>, ArchetypeError> {
        let mut checkpoint = MultiCheckpoint(A::Parts::default());
        self.checkpoint_into(&mut checkpoint).map(|()| checkpoint)
    }

    /// [`checkpoint`](Self::checkpoint) over an earlier one, whose memory it reuses.
    ///
    /// # Errors
    ///
    /// As `checkpoint`. The earlier one is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # let pools = spawnpool::MultiPool::new();
    /// let mut latest = pools.checkpoint::<(u32,)>()?;
    /// pools.checkpoint_into(&mut latest)?;
    /// # Ok::<(), spawnpool::ArchetypeError>(())
    /// ```
    pub fn checkpoint_into<A: CloneArchetypes>(
        &self,
        checkpoint: &mut MultiCheckpoint<A>,
    ) -> Result<(), ArchetypeError> {
        self.check_covered(Members(A::members))?;
        checkpoint.0.take(self);
        Ok(())
    }

    /// Goes back to a checkpoint in place, all or nothing, and runs no hook.
    ///
    /// # Errors
    ///
    /// A [`LoadError`]. Every pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let confirmed = pools.checkpoint::<(u32,)>()?;
    /// let predicted = pools.spawn(coin, |_| {})?;
    /// pools.rewind(&confirmed)?;
    /// assert_eq!(pools.spawn(coin, |_| {})?, predicted);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rewind<A: CloneArchetypes>(
        &mut self,
        checkpoint: &MultiCheckpoint<A>,
    ) -> Result<(), LoadError> {
        self.check_fit(checkpoint)?;
        [Step::StoreObjects, Step::RestoreLedger, Step::CopyObjects]
            .into_iter()
            .try_for_each(|step| checkpoint.0.rewind(self, step))
    }

    /// Replaces the pools' state with a checkpoint, all or nothing. A pool that it lacks starts
    /// afresh, prewarmed.
    ///
    /// # Errors
    ///
    /// A [`LoadError`]. Every pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let saved = pools.checkpoint::<(u32,)>()?;
    /// pools.release_all();
    /// pools.load(saved)?;
    /// assert_eq!(pools[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load<A: CloneArchetypes>(
        &mut self,
        checkpoint: MultiCheckpoint<A>,
    ) -> Result<(), LoadError> {
        self.check_fit(&checkpoint)?;
        let mut loaded = Loaded::default();
        checkpoint.0.load(self, &mut loaded)?;
        self.replace_pools(loaded.0);
        Ok(())
    }

    fn check_fit<A: CloneArchetypes>(
        &self,
        checkpoint: &MultiCheckpoint<A>,
    ) -> Result<(), LoadError> {
        self.check_covered(Members(A::members)).map_err(LoadError::Archetype)?;
        checkpoint.0.check_fit(self)
    }

    /// Puts loaded pools in place, all before any hook of the old ones can panic.
    pub(super) fn replace_pools(&mut self, mut others: Vec<Entry>) {
        for other in &mut others {
            if let Some(entry) = self.directory.get_mut(other.archetype()) {
                core::mem::swap(entry, other);
            }
        }
        others.iter_mut().for_each(|old| old.pool.untyped().release_all(None));
    }
}

impl<A: CloneArchetypes> Clone for MultiCheckpoint<A> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A: CloneArchetypes<Parts: PartialEq>> PartialEq for MultiCheckpoint<A> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<A: CloneArchetypes<Parts: Eq>> Eq for MultiCheckpoint<A> {}

impl<A: CloneArchetypes<Parts: fmt::Debug>> fmt::Debug for MultiCheckpoint<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MultiCheckpoint").field(&self.0).finish()
    }
}

#[cfg(feature = "serde")]
mod save {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{CloneArchetypes, MultiCheckpoint};
    use crate::multi::parts::save::{Places, ReadParts, WriteParts};
    use crate::snapshot::envelope::{self, Format, Save};
    use crate::snapshot::multi::{EachPool, Heading, ReadPools, SavedPools, Sink, WritePools};

    impl<A: CloneArchetypes<Parts: WriteParts>> WritePools for &MultiCheckpoint<A> {
        fn write<S: Sink>(&self, _: Format, sink: &mut S) -> Result<(), S::Error> {
            self.0.write(sink)
        }
    }

    /// Always format 2, in which each pool has its place even if a tool sorts the keys of maps.
    #[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
    impl<A: CloneArchetypes<Parts: WriteParts>> Serialize for MultiCheckpoint<A> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let (format, len) = (Format::Second, A::Parts::PLACES);
            Save::new(format, SavedPools { format, len, pools: self }).serialize(serializer)
        }
    }

    impl<'de, A: CloneArchetypes<Parts: ReadParts<'de>>> ReadPools<'de> for MultiCheckpoint<A> {
        fn read<D: Deserializer<'de>>(
            &mut self,
            heading: Heading<'_>,
            state: D,
        ) -> Result<(), D::Error> {
            self.0.read(heading, state)
        }
    }

    #[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
    impl<'de, A: CloneArchetypes<Parts: ReadParts<'de>>> Deserialize<'de> for MultiCheckpoint<A> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let mut checkpoint = Self(A::Parts::default());
            envelope::open(deserializer, EachPool(&mut checkpoint)).map(|()| checkpoint)
        }
    }
}
