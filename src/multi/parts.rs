//! What a multi-pool's checkpoint holds for each archetype, and the one way to load it.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::panic::Location;
use core::{mem, slice};

use super::MultiPool;
use super::directory::Entry;
use super::tuples::Members;
use crate::checkpoint::Checkpoint;
use crate::error::LoadError;
use crate::ledger::record::Record;

/// The state of the pool of `T`, if there was one.
// It is `pub` only because a public trait names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<T> {
    pub(super) pool: Option<Named<Checkpoint<T>>>,
}

/// A pool's state under the name by which a save finds its type: that of its first prefab.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Named<S> {
    pub(super) name: Arc<str>,
    pub(super) state: S,
}

impl<T> Part<T> {
    pub(super) const NONE: Self = Self { pool: None };
}

/// All that can be done with a [`Part`] without `Clone` or serde.
pub(super) trait ErasedPart: Any + Send + Sync {
    fn archetype(&self) -> TypeId;
    fn record(&self) -> Option<&Record>;
    fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError>;
    /// A new pool in this state, or a fresh one if there is none. `None` if the type has no pool.
    fn into_pool(self: Box<Self>, pools: &MultiPool) -> Result<Option<Entry>, LoadError>;
}

impl<T: Send + Sync + 'static> ErasedPart for Part<T> {
    fn archetype(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn record(&self) -> Option<&Record> {
        self.pool.as_ref().map(|pool| pool.state.record())
    }

    fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError> {
        let Some(Named { name, state }) = &self.pool else { return Ok(()) };
        // A save from 0.2 may be named after a prefab that a rewind had taken back.
        let name = state.record().prefabs.first().map_or(name, |first| &first.name);
        match pools.pool::<T>().filter(|pool| pool.ledger().prefabs().position(name).is_some()) {
            Some(pool) => state.check_fit(pool.ledger()),
            None => pools.prefab::<T>(name).map(drop).map_err(LoadError::Prefab),
        }
    }

    fn into_pool(self: Box<Self>, pools: &MultiPool) -> Result<Option<Entry>, LoadError> {
        let state = self.pool.map_or_else(Checkpoint::empty, |pool| pool.state);
        pools.pool::<T>().map(|pool| pool.loaded(state).map(Entry::new)).transpose()
    }
}

/// A part for each member of a tuple that is not skipped.
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Parts {
    pub(super) parts: Vec<Box<dyn ErasedPart>>,
}

impl Parts {
    /// With no pool in any.
    pub(super) fn new(members: Members) -> Self {
        let mut parts = Vec::new();
        members.for_each(|member| parts.extend(member.new_part.map(|new| new())));
        Self { parts }
    }

    pub(super) fn iter(&self) -> slice::Iter<'_, Box<dyn ErasedPart>> {
        self.parts.iter()
    }

    pub(super) fn get<T: 'static>(&self) -> &Part<T> {
        let mut parts = self.parts.iter().map(|part| &**part as &dyn Any);
        parts.find_map(<dyn Any>::downcast_ref).expect("each member has a part")
    }

    pub(super) fn get_mut<T: 'static>(&mut self) -> &mut Part<T> {
        let mut parts = self.parts.iter_mut().map(|part| &mut **part as &mut dyn Any);
        parts.find_map(<dyn Any>::downcast_mut).expect("each member has a part")
    }

    pub(super) fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError> {
        self.iter().try_for_each(|part| part.check_fit(pools))
    }

    /// Replaces the pools, all or nothing, in the order of the parts.
    pub(super) fn load(self, pools: &mut MultiPool) -> Result<(), LoadError> {
        self.check_fit(pools)?;
        let loaded = self.parts.into_iter().filter_map(|part| part.into_pool(pools).transpose());
        let mut others: Vec<Entry> = loaded.collect::<Result<_, _>>()?;
        // All are in place before any hook of the old ones can panic.
        for other in &mut others {
            if let Some(entry) = pools.directory.get_mut(other.archetype()) {
                mem::swap(entry, other);
            }
        }
        for (ledger, store) in others.iter_mut().map(|old| old.pool.parts()) {
            // These pools are dropped next, so nobody reads the line.
            ledger.release_all(None, store, Location::caller());
        }
        Ok(())
    }
}
