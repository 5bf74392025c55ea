//! Saving and restoring a multi-pool.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize};

use self::sealed::{Pending, SaveMember, SaveTuple};
use super::MultiPool;
use super::directory::Entry;
use super::tuples::{Member, Members, Nested, Skip, for_tuples};
use crate::checkpoint::Checkpoint;
use crate::error::{ArchetypeError, LoadError};
use crate::ledger::PrefabIndex;
use crate::snapshot::envelope::{self, Format, Save};
use crate::snapshot::multi::{EachPool, Heading, ReadPools, SavedPools, Sink, WritePools};
use crate::snapshot::refuse;
use crate::text::Quoted;

// These are `pub` only because a public trait names them. Nothing outside can.
#[allow(missing_debug_implementations)]
mod sealed {
    use super::{Box, Deserializer, Entry, Format, LoadError, Member, MultiPool, Sink, TypeId};

    /// Builds a restored pool. It waits until the whole save has passed its audit.
    pub struct Pending<'a>(pub(super) Box<dyn FnOnce() -> Result<Entry, LoadError> + 'a>);

    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
    )]
    pub trait SaveMember {
        fn members(each: &mut dyn FnMut(Member));

        fn write<S: Sink>(_: &MultiPool, _: Format, _: &mut S) -> Result<(), S::Error> {
            Ok(())
        }

        /// Reads the pool of an archetype from a state, or starts it afresh if there is none.
        /// Returns `None` if the archetype is skipped.
        fn read<'a, 'de, D: Deserializer<'de>>(
            _: TypeId,
            _: &'a MultiPool,
            _state: Option<(Format, D)>,
        ) -> Result<Option<Pending<'a>>, D::Error> {
            Ok(None)
        }
    }

    pub trait SaveTuple {
        fn members(each: &mut dyn FnMut(Member));

        fn write<S: Sink>(pools: &MultiPool, format: Format, sink: &mut S) -> Result<(), S::Error>;

        fn read<'a, 'de, D: Deserializer<'de>>(
            archetype: TypeId,
            pools: &'a MultiPool,
            state: Option<(Format, D)>,
        ) -> Result<Option<Pending<'a>>, D::Error>;
    }
}

/// A tuple of 1 to 32 archetypes, each `Serialize + DeserializeOwned` or inside [`Skip`], or
/// [`Nested`] tuples of them, for [`MultiPool::snapshot`]. It cannot be implemented elsewhere.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
pub trait SaveArchetypes: SaveTuple {}

impl<A: SaveTuple> SaveArchetypes for A {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> SaveMember for T {
    fn members(each: &mut dyn FnMut(Member)) {
        each(Member::of::<T>(false));
    }

    fn write<S: Sink>(pools: &MultiPool, format: Format, sink: &mut S) -> Result<(), S::Error> {
        let pool = pools.pool::<T>().filter(|pool| !pool.ledger().is_all_dormant());
        sink.put(pool.map(|pool| (&**pool.ledger().name(PrefabIndex::FIRST), pool.saved(format))))
    }

    fn read<'a, 'de, D: Deserializer<'de>>(
        _: TypeId,
        pools: &'a MultiPool,
        state: Option<(Format, D)>,
    ) -> Result<Option<Pending<'a>>, D::Error> {
        let Some(pool) = pools.pool::<T>() else { return Ok(None) };
        let saved =
            state.map(|(format, state)| Checkpoint::read(Some(format), state)).transpose()?;
        saved.iter().try_for_each(|saved| pool.check_fit(saved)).map_err(refuse)?;
        Ok(Some(Pending(Box::new(|| pool.rebuilt(saved).map(Entry::new)))))
    }
}

impl<T: 'static> SaveMember for Skip<T> {
    fn members(each: &mut dyn FnMut(Member)) {
        each(Member::of::<T>(true));
    }
}

impl<A: SaveTuple> SaveMember for Nested<A> {
    fn members(each: &mut dyn FnMut(Member)) {
        A::members(each);
    }

    fn write<S: Sink>(pools: &MultiPool, format: Format, sink: &mut S) -> Result<(), S::Error> {
        A::write(pools, format, sink)
    }

    fn read<'a, 'de, D: Deserializer<'de>>(
        archetype: TypeId,
        pools: &'a MultiPool,
        state: Option<(Format, D)>,
    ) -> Result<Option<Pending<'a>>, D::Error> {
        A::read(archetype, pools, state)
    }
}

macro_rules! saveable {
    ($($T:ident)+) => {
        impl<$($T: SaveMember),+> SaveTuple for ($($T,)+) {
            fn members(each: &mut dyn FnMut(Member)) {
                $($T::members(each);)+
            }

            fn write<S: Sink>(pools: &MultiPool, format: Format, sink: &mut S) -> Result<(), S::Error> {
                $($T::write(pools, format, sink)?;)+
                Ok(())
            }

            fn read<'a, 'de, D: Deserializer<'de>>(
                archetype: TypeId,
                pools: &'a MultiPool,
                state: Option<(Format, D)>,
            ) -> Result<Option<Pending<'a>>, D::Error> {
                $(if Members($T::members).includes(archetype) {
                    return $T::read(archetype, pools, state);
                })+
                Ok(None)
            }
        }
    };
}

for_tuples!(saveable);

struct Writer<'a, A>(&'a MultiPool, PhantomData<fn() -> A>);

impl<A: SaveTuple> WritePools for Writer<'_, A> {
    fn write<S: Sink>(&self, format: Format, sink: &mut S) -> Result<(), S::Error> {
        A::write(self.0, format, sink)
    }
}

/// Finds the type of each saved pool by its name.
struct Reader<'a, A> {
    pools: &'a MultiPool,
    read: Vec<TypeId>,
    pending: Vec<Pending<'a>>,
    archetypes: PhantomData<A>,
}

impl<'de, A: SaveTuple> ReadPools<'de> for Reader<'_, A> {
    fn read<D: Deserializer<'de>>(
        &mut self,
        heading: Heading<'_>,
        state: D,
    ) -> Result<(), D::Error> {
        let (Heading { format, name, .. }, pools) = (heading, self.pools);
        let archetype =
            pools.owner_of(name).ok_or_else(|| refuse(pools.unknown(name)))?.archetype();
        let name = Quoted(name);
        if self.read.contains(&archetype) {
            return Err(refuse(format_args!("the pool of prefab {name} is listed twice")));
        }
        self.read.push(archetype);
        let skipped = || refuse(format_args!("it has prefab {name}, whose type is skipped"));
        self.pending.push(A::read(archetype, pools, Some((format, state)))?.ok_or_else(skipped)?);
        Ok(())
    }
}

/// # Saves
///
/// These calls take a tuple that names every archetype, in any order, as a
/// [copy](Self::try_clone) does. The [page on saves](crate::manual::saves) has the format.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl MultiPool {
    /// A [`Pool::snapshot`](crate::Pool::snapshot) of every pool that is not [skipped](Skip).
    ///
    /// Cost: O(slots) time and memory, when it is serialized.
    ///
    /// # Errors
    ///
    /// The tuple leaves out a registered archetype or names one twice, or two pools have one name.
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
        let members = Members(A::members);
        self.check_covered(members)?;
        self.check_names(members)?;
        let saved =
            || self.entries_of(members).filter(|entry| !entry.pool.ledger().is_all_dormant());
        let format = Format::second_if(saved().any(|entry| entry.pool.ledger().has_spare_slots()));
        let len = match format {
            Format::First => saved().count(),
            Format::Second => members.count(|member| !member.skipped),
        };
        Ok(Save::new(format, SavedPools { format, len, pools: Writer::<A>(self, PhantomData) }))
    }

    /// [`Pool::restore`](crate::Pool::restore) on every pool that is not [skipped](Skip), all or
    /// nothing across them. A pool that the save lacks starts afresh, prewarmed.
    ///
    /// Cost: O(size of the save) calls of the factories, and memory for both states at once.
    ///
    /// # Errors
    ///
    /// As `Pool::restore`; or the tuple leaves out a registered archetype, names one twice, or
    /// skips one that the save has. Every pool is as it was.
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
    pub fn restore<'de, A: SaveArchetypes, D: Deserializer<'de>>(
        &mut self,
        deserializer: D,
    ) -> Result<(), D::Error> {
        self.check_covered(Members(A::members)).map_err(refuse)?;
        let built =
            self.read_pools::<A, D>(deserializer)?.into_iter().map(|Pending(build)| build());
        let built = built.collect::<Result<_, _>>();
        self.replace_pools(built.map_err(refuse)?);
        Ok(())
    }

    fn read_pools<'de, A: SaveTuple, D: Deserializer<'de>>(
        &self,
        deserializer: D,
    ) -> Result<Vec<Pending<'_>>, D::Error> {
        let mut reader = Reader::<A> {
            pools: self,
            read: Vec::new(),
            pending: Vec::new(),
            archetypes: PhantomData,
        };
        envelope::open(deserializer, EachPool(&mut reader))?;
        let Reader { read, mut pending, .. } = reader;
        for entry in
            self.directory.entries().iter().filter(|entry| !read.contains(&entry.archetype()))
        {
            pending.extend(A::read::<D>(entry.archetype(), self, None)?);
        }
        Ok(pending)
    }

    /// Checks that a save could tell the pools of `members` apart.
    pub(super) fn check_names(&self, members: Members) -> Result<(), ArchetypeError> {
        for entry in self.entries_of(members) {
            let name = entry.pool.ledger().name(PrefabIndex::FIRST);
            if self.owner_of(name).is_some_and(|owner| owner.archetype() != entry.archetype()) {
                return Err(ArchetypeError::NameClash { archetype: entry.pool.type_name() });
            }
        }
        Ok(())
    }

    fn entries_of(&self, members: Members) -> impl Iterator<Item = &Entry> {
        self.directory.entries().iter().filter(move |entry| members.includes(entry.archetype()))
    }
}
