//! The calls that save and restore a multi-pool, and the writing of one.
//!
//! It is a count, a seed, a digest, and a tuple with a pool for each archetype that is not skipped, and
//! for each that waits for its prefabs. A list would not do, since some formats need its items to have one shape.

use alloc::vec::Vec;
use core::marker::PhantomData;

use serde::ser::{Error, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Save;
use super::pool::saved_pool;
use super::read_multi::read;
use super::read_objects::ReadList;
use crate::checkpoint::MultiCheckpoint;
use crate::checkpoint::parts::{Members, Source};
use crate::checksum::checksum;
use crate::error::{ArchetypeError, refuse};
use crate::ledger::record::Record;
use crate::multi::MultiPool;
use crate::multi::directory::Entry;
use crate::multi::tuples::Tuple;
use crate::multi::write_list::{EachArchetype, WriteList};

/// A tuple of 1 to 32 archetypes, each `Serialize + DeserializeOwned` or inside [`Skip`](crate::Skip), or
/// [`Nested`](crate::Nested) tuples of them, for [`MultiPool::snapshot`]. It cannot be implemented elsewhere.
pub trait SaveArchetypes: Tuple<List: WriteList + for<'de> ReadList<'de>> {}

impl<A: Tuple<List: WriteList + for<'de> ReadList<'de>>> SaveArchetypes for A {}

/// # Saves
///
/// These calls take a tuple that names every archetype, in any order, as a
/// [copy](Self::try_clone) does. The [page on saves](crate::manual::saves) has the format.
impl MultiPool {
    /// A [`Pool::snapshot`](crate::Pool::snapshot) of every pool that is not [skipped](crate::Skip).
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots) time and memory, when it is serialized.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a registered type,
    /// [`ArchetypeError::Repeated`] if it names one twice, or [`ArchetypeError::NameClash`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let json = serde_json::to_string(&pools.snapshot::<(u32,)>()?)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot<A: SaveArchetypes>(&self) -> Result<impl Serialize, ArchetypeError> {
        let members = Members { each: <A::List as ReadList<'_>>::each };
        members.check_cover(self)?;
        self.check_names(members)?;
        let saved = self.entries_of(members).map(|entry| entry.pool.ledger());
        let waiting = self.naming.lineage().waiting.unclaimed(saved).collect();
        Ok(Writer::<A::List>::save(Source::Pools(self), waiting))
    }

    /// [`Pool::restore`](crate::Pool::restore) on every pool that is not [skipped](crate::Skip), all or
    /// nothing across them. A pool that the save lacks starts afresh, prewarmed. A skipped pool
    /// releases its objects, as in [`load`](Self::load).
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(size of the save) calls of the factories, and memory for both states at once.
    ///
    /// # Errors
    ///
    /// The deserializer's error. Besides the causes in `Pool::restore`, it has the text of
    /// [`ArchetypeError::LeftOut`] or [`ArchetypeError::Repeated`], or says that the tuple skips a
    /// type that the save has. Every pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let json = serde_json::to_string(&pools.snapshot::<(u32,)>()?)?;
    /// pools.release_all();
    ///
    /// pools.restore::<(u32,), _>(&mut serde_json::Deserializer::from_str(&json))?;
    /// assert_eq!(pools[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn restore<'de, A: SaveArchetypes, D: Deserializer<'de>>(
        &mut self,
        deserializer: D,
    ) -> Result<(), D::Error> {
        Members { each: <A::List as ReadList<'de>>::each }.check_cover(self).map_err(refuse)?;
        read::<A::List, D>(deserializer, Some(self))?.load(self).map_err(refuse)
    }

    /// Checks that a save could tell the pools of `members` apart.
    fn check_names(&self, members: Members) -> Result<(), ArchetypeError> {
        for entry in self.entries_of(members) {
            let found = self.locate(entry.prefabs()[entry.prefabs().first()].name());
            if found.is_ok_and(|(pool, _)| {
                self.directory.entries()[pool].archetype() != entry.archetype()
            }) {
                return Err(ArchetypeError::NameClash { archetype: entry.pool.type_name() });
            }
        }
        Ok(())
    }

    /// The pools that a save of `members` has.
    fn entries_of(&self, members: Members) -> impl Iterator<Item = &Entry> + Clone {
        let is_saved =
            move |entry: &&Entry| members.includes(entry.archetype()) && !entry.is_dormant();
        self.directory.entries().iter().filter(is_saved)
    }
}

impl<A: Tuple<List: WriteList>> Serialize for MultiCheckpoint<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parts = self.sound_parts().map_err(S::Error::custom)?;
        Writer::<A::List>::save(Source::Checkpoint(parts), parts.waiting()).serialize(serializer)
    }
}

impl<'de, A: Tuple<List: ReadList<'de>>> Deserialize<'de> for MultiCheckpoint<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read::<A::List, D>(deserializer, None).map(Self::new)
    }
}

/// The state of the pools in the list `L`.
struct Writer<'a, L> {
    source: Source<'a>,
    /// These follow the list's own.
    waiting: Vec<&'a Record>,
    list: PhantomData<fn() -> L>,
}

impl<'a, L: WriteList> Writer<'a, L> {
    fn save(source: Source<'a>, waiting: Vec<&'a Record>) -> Save<Self> {
        // To read even an empty pool takes a type.
        let waiting = if L::PLACES == 0 { Vec::new() } else { waiting };
        Save::new(Self { source, waiting, list: PhantomData })
    }
}

impl<L: WriteList> Serialize for Writer<'_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = u16::try_from(L::PLACES + self.waiting.len())
            .map_err(|_| Error::custom("too many archetypes"))?;
        let seed = match self.source {
            Source::Pools(pools) => pools.naming.lineage().seed,
            Source::Checkpoint(parts) => parts.lineage.seed,
        };
        let pools = Pools(self);
        // It names the skipped pools after a load. An object that cannot be written fails again
        // below, with its own error.
        let digest = if L::SKIPS_ANY { checksum(&(seed, &pools)).unwrap_or_default() } else { 0 };
        (count, seed, digest as u32, pools).serialize(serializer)
    }
}

struct Pools<'w, 'a, L>(&'w Writer<'a, L>);

impl<L: WriteList> Serialize for Pools<'_, '_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(writer) = self;
        let pools = serializer.serialize_tuple(L::PLACES + writer.waiting.len())?;
        let mut each = WritePool { source: writer.source, pools };
        L::each(&mut each)?;
        for record in &writer.waiting {
            each.pools.serialize_element(&(record, Vec::<()>::new()))?;
        }
        each.pools.end()
    }
}

struct WritePool<'a, S> {
    source: Source<'a>,
    pools: S,
}

impl<S: SerializeTuple> EachArchetype for WritePool<'_, S> {
    type Error = S::Error;

    fn saved<T: Serialize + 'static>(&mut self) -> Result<(), S::Error> {
        self.pools.serialize_element(&match self.source {
            Source::Pools(pools) => pools.pool::<T>().map(saved_pool).unwrap_or_default(),
            Source::Checkpoint(parts) => parts.get().saved(),
        })
    }
}
