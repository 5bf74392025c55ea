//! What a multi-pool's checkpoint holds for each archetype, and the one way to load it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::mem;
use core::panic::Location;

use super::Checkpoint;
use super::members::Members;
use crate::error::{LoadError, PrefabError};
use crate::ledger::Prefabs;
use crate::ledger::image::{Image, Way};
use crate::multi::MultiPool;
use crate::multi::directory::{Entry, release_before_drop};
use crate::multi::naming::Salt;

/// All that can be done with a checkpoint without `Clone` or serde. A type that had no pool has an
/// empty one.
pub(crate) trait Part: Any + Send + Sync {
    fn archetype(&self) -> TypeId;
    fn image(&self) -> &Image;
    #[cfg(feature = "serde")]
    fn complete(&mut self, reading: super::Reading);
    fn check_fit(&self, pools: &MultiPool, way: Way) -> Result<(), LoadError>;
    /// A new pool in this state. `None` if the type has no pool.
    fn into_pool(self: Box<Self>, pools: &MultiPool, seed: u32)
    -> Result<Option<Entry>, LoadError>;
}

impl<T: Send + Sync + 'static> Part for Checkpoint<T> {
    fn archetype(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn image(&self) -> &Image {
        self.image()
    }

    #[cfg(feature = "serde")]
    fn complete(&mut self, reading: super::Reading) {
        self.complete(reading);
    }

    fn check_fit(&self, pools: &MultiPool, way: Way) -> Result<(), LoadError> {
        let none = Prefabs::default();
        let prefabs = pools.pool::<T>().map_or(&none, |pool| pool.ledger().prefabs());
        // The multi-pool's error is the better one: it knows the other types' names.
        let first = self.image().prefabs().next();
        if let Some((name, stats)) = first.filter(|(name, _)| prefabs.position(name).is_none()) {
            match pools.prefab::<T>(name) {
                Err(PrefabError::Unknown { .. })
                    if way == Way::Load && stats.live + stats.suspended == 0 => {}
                found => _ = found.map_err(LoadError::Prefab)?,
            }
        }
        self.image().check_fit(prefabs, way)
    }

    fn into_pool(
        self: Box<Self>,
        pools: &MultiPool,
        seed: u32,
    ) -> Result<Option<Entry>, LoadError> {
        pools.pool::<T>().map(|pool| pool.loaded(*self, seed).map(Entry::new)).transpose()
    }
}

/// A part for each member of a tuple that is not skipped.
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Parts {
    parts: Vec<Box<dyn Part>>,
    members: Members,
    /// The multi-pool's.
    pub(crate) seed: u32,
    pub(crate) salt: Salt,
}

impl Parts {
    pub(super) fn new(parts: Vec<Box<dyn Part>>, members: Members) -> Self {
        Self { parts, members, seed: 0, salt: Salt::default() }
    }

    pub(crate) fn members(&self) -> Members {
        self.members
    }

    /// Puts `part` in place of the one of its archetype.
    #[cfg(feature = "serde")]
    pub(crate) fn put(&mut self, part: Box<dyn Part>) {
        let own = self.parts.iter_mut().find(|own| own.archetype() == part.archetype());
        *own.expect("each member has a part") = part;
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &dyn Part> {
        self.parts.iter().map(|part| &**part)
    }

    pub(crate) fn find<T: 'static>(&self) -> Option<&Checkpoint<T>> {
        self.iter().find_map(|part| (part as &dyn Any).downcast_ref())
    }

    pub(crate) fn get<T: 'static>(&self) -> &Checkpoint<T> {
        self.find().expect("each member has a part")
    }

    pub(crate) fn get_mut<T: 'static>(&mut self) -> &mut Checkpoint<T> {
        let mut parts = self.parts.iter_mut().map(|part| &mut **part as &mut dyn Any);
        parts.find_map(<dyn Any>::downcast_mut).expect("each member has a part")
    }

    pub(super) fn check_fit(&self, pools: &MultiPool, way: Way) -> Result<(), LoadError> {
        self.iter().try_for_each(|part| part.check_fit(pools, way))
    }

    /// Replaces the pools, all or nothing, in the order of the parts.
    #[track_caller]
    pub(crate) fn load(self, pools: &mut MultiPool) -> Result<(), LoadError> {
        self.check_fit(pools, Way::Load)?;
        let Self { parts, members, seed, salt } = self;
        let (parts, without_pool): (Vec<_>, Vec<_>) = parts
            .into_iter()
            .partition(|part| pools.directory.position(part.archetype()).is_some());
        let loaded = parts.into_iter().filter_map(|part| part.into_pool(pools, seed).transpose());
        let mut others: Vec<Entry> = loaded.collect::<Result<_, _>>()?;
        let caller = Location::caller();
        let mut skipped = Vec::new();
        members.for_each(|member| skipped.extend(member.is_skipped().then_some(member.archetype)));
        for &archetype in &skipped {
            if let Some(entry) = pools.directory.get_mut(archetype) {
                let (ledger, store) = entry.pool.parts();
                ledger.wind_up(store, caller);
            }
        }

        // All are in place before any hook of the old ones can panic.
        for other in &mut others {
            if let Some(entry) = pools.directory.get_mut(other.archetype()) {
                mem::swap(&mut entry.pool, &mut other.pool);
            }
        }
        pools.unclaimed.clear();
        without_pool.iter().for_each(|part| pools.set_unclaimed(part.archetype(), part.image()));
        pools.take_seed(seed);
        pools.rename_skipped(skipped, salt);
        release_before_drop(&mut others);
        Ok(())
    }
}

/// What is being saved or summed up.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Pools(&'a MultiPool),
    Checkpoint(&'a Parts),
}
