//! Saving and restoring a multi-pool: a map from each pool's name to its state.
//!
//! The name is a key, and not a field, so that it is read before the objects whose type it tells.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;
use core::{fmt, mem};

use serde::de::{DeserializeOwned, DeserializeSeed, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserializer, Serialize, Serializer};

use self::sealed::{Pending, SaveMember, SaveTuple};
use super::MultiPool;
use super::directory::Entry;
use super::tuples::{Member, Skip, for_tuples};
use crate::error::ArchetypeError;
use crate::ledger::PrefabIndex;
use crate::slots::record::Damage;
use crate::snapshot::envelope::{self, Save};
use crate::snapshot::refuse;
use crate::text::Quoted;

// These are `pub` only because a public trait names them. Nothing outside can.
#[allow(missing_debug_implementations)]
mod sealed {
    use super::{Box, Damage, Entry, MapAccess, Member, MultiPool, SerializeMap, TypeId, Vec};

    /// Builds a restored pool. It waits until the whole save has passed its audit.
    pub struct Pending<'a>(pub(super) Box<dyn FnOnce() -> Result<Entry, Damage> + 'a>);

    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
    )]
    pub trait SaveMember {
        fn member() -> Member;

        fn write<M: SerializeMap>(_: &MultiPool, _: &mut M) -> Result<(), M::Error> {
            Ok(())
        }

        /// Reads this member's state from `save`, or starts it afresh if there is none. Returns
        /// `None` if it has no pool to restore.
        fn read<'a, 'de, M: MapAccess<'de>>(
            _: &'a MultiPool,
            _save: Option<&mut M>,
        ) -> Result<Option<Pending<'a>>, M::Error> {
            Ok(None)
        }
    }

    pub trait SaveTuple {
        fn members() -> Vec<Member>;

        fn write<M: SerializeMap>(pools: &MultiPool, save: &mut M) -> Result<(), M::Error>;

        fn read<'a, 'de, M: MapAccess<'de>>(
            archetype: TypeId,
            pools: &'a MultiPool,
            save: Option<&mut M>,
        ) -> Result<Option<Pending<'a>>, M::Error>;
    }
}

/// A tuple of 1 to 32 archetypes, each `Serialize + DeserializeOwned` or inside [`Skip`], for
/// [`MultiPool::snapshot`]. It cannot be implemented elsewhere.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
pub trait SaveArchetypes: SaveTuple {}

impl<A: SaveTuple> SaveArchetypes for A {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> SaveMember for T {
    fn member() -> Member {
        Member::of::<T>(false)
    }

    fn write<M: SerializeMap>(pools: &MultiPool, save: &mut M) -> Result<(), M::Error> {
        let Some(pool) = pools.pool::<T>() else { return Ok(()) };
        save.serialize_entry(&**pool.ledger().name(PrefabIndex::FIRST), &pool.saved())
    }

    fn read<'a, 'de, M: MapAccess<'de>>(
        pools: &'a MultiPool,
        save: Option<&mut M>,
    ) -> Result<Option<Pending<'a>>, M::Error> {
        let Some(pool) = pools.pool::<T>() else { return Ok(None) };
        let audited = pool.audit(save.map(M::next_value).transpose()?).map_err(refuse)?;
        Ok(Some(Pending(Box::new(|| pool.rebuilt(audited).map(Entry::new)))))
    }
}

impl<T: 'static> SaveMember for Skip<T> {
    fn member() -> Member {
        Member::of::<T>(true)
    }
}

macro_rules! saveable {
    ($($T:ident)+) => {
        impl<$($T: SaveMember),+> SaveTuple for ($($T,)+) {
            fn members() -> Vec<Member> {
                [$($T::member()),+].into()
            }

            fn write<M: SerializeMap>(pools: &MultiPool, save: &mut M) -> Result<(), M::Error> {
                $($T::write(pools, save)?;)+
                Ok(())
            }

            fn read<'a, 'de, M: MapAccess<'de>>(
                archetype: TypeId,
                pools: &'a MultiPool,
                save: Option<&mut M>,
            ) -> Result<Option<Pending<'a>>, M::Error> {
                $(if $T::member().archetype == archetype {
                    return $T::read(pools, save);
                })+
                Ok(None)
            }
        }
    };
}

for_tuples!(saveable);

/// The pools of `A`, to be written or to be read over.
struct Pools<'a, A>(&'a MultiPool, PhantomData<fn() -> A>);

impl<A: SaveTuple> Serialize for Pools<'_, A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut save =
            serializer.serialize_map(Some(self.0.saved_entries(&A::members()).count()))?;
        A::write(self.0, &mut save)?;
        save.end()
    }
}

impl<'a, 'de, A: SaveTuple> DeserializeSeed<'de> for Pools<'a, A> {
    type Value = Vec<Pending<'a>>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a, 'de, A: SaveTuple> Visitor<'de> for Pools<'a, A> {
    type Value = Vec<Pending<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of pools by name")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut save: M) -> Result<Self::Value, M::Error> {
        let pools = self.0;
        let (mut read, mut pending) = (Vec::new(), Vec::new());
        while let Some(name) = save.next_key::<String>()? {
            let archetype =
                pools.owner_of(&name).ok_or_else(|| refuse(pools.unknown(&name)))?.archetype();
            let name = Quoted(&name);
            if read.contains(&archetype) {
                return Err(refuse(format_args!("the pool of prefab {name} is listed twice")));
            }
            read.push(archetype);
            let skipped = || refuse(format_args!("it has prefab {name}, whose type is skipped"));
            pending.push(A::read(archetype, pools, Some(&mut save))?.ok_or_else(skipped)?);
        }
        for entry in
            pools.directory.entries().iter().filter(|entry| !read.contains(&entry.archetype()))
        {
            pending.extend(A::read::<M>(entry.archetype(), pools, None)?);
        }
        Ok(pending)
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
        let members = A::members();
        self.check_covered(&members)?;
        for entry in self.saved_entries(&members) {
            let name = entry.pool.ledger().name(PrefabIndex::FIRST);
            if self.owner_of(name).is_some_and(|owner| owner.archetype() != entry.archetype()) {
                return Err(ArchetypeError::NameClash { archetype: entry.pool.type_name() });
            }
        }
        Ok(Save::new(Pools::<A>(self, PhantomData)))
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
        self.check_covered(&A::members()).map_err(refuse)?;
        let pending = envelope::open(deserializer, Pools::<A>(self, PhantomData))?;
        let built = pending.into_iter().map(|Pending(build)| build());
        let mut others: Vec<Entry> = built.collect::<Result<_, _>>().map_err(refuse)?;

        // Every pool is in place before any hook of the old ones can panic.
        for other in &mut others {
            if let Some(entry) = self.directory.get_mut(other.archetype()) {
                mem::swap(entry, other);
            }
        }
        others.iter_mut().for_each(|old| old.pool.untyped().release_all(None));
        Ok(())
    }

    fn saved_entries(&self, members: &[Member]) -> impl Iterator<Item = &Entry> {
        members
            .iter()
            .filter(|member| !member.skipped)
            .filter_map(|member| self.directory.get(member.archetype))
    }
}
