//! What a multi-pool's checkpoint holds for each archetype, and the one way to load it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::mem;
use core::panic::Location;

use super::Checkpoint;
use crate::error::LoadError;
use crate::ledger::record::Record;
use crate::multi::MultiPool;
use crate::multi::directory::Entry;

/// All that can be done with a checkpoint without `Clone` or serde. A type that had no pool has an
/// empty one.
pub(crate) trait Part: Any + Send + Sync {
    fn archetype(&self) -> TypeId;
    fn record(&self) -> &Record;
    fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError>;
    /// A new pool in this state. `None` if the type has no pool.
    fn into_pool(self: Box<Self>, pools: &MultiPool) -> Result<Option<Entry>, LoadError>;
}

impl<T: Send + Sync + 'static> Part for Checkpoint<T> {
    fn archetype(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn record(&self) -> &Record {
        self.record()
    }

    fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError> {
        let pool = pools.pool::<T>();
        // The multi-pool's error is the better one: it knows the other types' names.
        if let Some(first) = self.record().prefabs.first() {
            if pool.and_then(|pool| pool.ledger().prefabs().position(&first.name)).is_none() {
                pools.prefab::<T>(&first.name).map_err(LoadError::Prefab)?;
            }
        }
        pool.map_or(Ok(()), |pool| self.check_fit(pool.ledger()))
    }

    fn into_pool(self: Box<Self>, pools: &MultiPool) -> Result<Option<Entry>, LoadError> {
        pools.pool::<T>().map(|pool| pool.loaded(*self).map(Entry::new)).transpose()
    }
}

/// A part for each member of a tuple that is not skipped.
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Parts {
    parts: Vec<Box<dyn Part>>,
}

impl Parts {
    pub(super) fn new(parts: Vec<Box<dyn Part>>) -> Self {
        Self { parts }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &dyn Part> {
        self.parts.iter().map(|part| &**part)
    }

    pub(crate) fn get<T: 'static>(&self) -> &Checkpoint<T> {
        let mut parts = self.iter().map(|part| part as &dyn Any);
        parts.find_map(<dyn Any>::downcast_ref).expect("each member has a part")
    }

    pub(crate) fn get_mut<T: 'static>(&mut self) -> &mut Checkpoint<T> {
        let mut parts = self.parts.iter_mut().map(|part| &mut **part as &mut dyn Any);
        parts.find_map(<dyn Any>::downcast_mut).expect("each member has a part")
    }

    pub(super) fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError> {
        self.iter().try_for_each(|part| part.check_fit(pools))
    }

    /// Replaces the pools, all or nothing, in the order of the parts.
    pub(crate) fn load(self, pools: &mut MultiPool) -> Result<(), LoadError> {
        self.check_fit(pools)?;
        let loaded = self.parts.into_iter().filter_map(|part| part.into_pool(pools).transpose());
        let mut others: Vec<Entry> = loaded.collect::<Result<_, _>>()?;
        // All are in place before any hook of the old ones can panic.
        for other in &mut others {
            if let Some(entry) = pools.directory.get_mut(other.archetype()) {
                mem::swap(&mut entry.pool, &mut other.pool);
            }
        }
        for (ledger, store) in others.iter_mut().map(|old| old.pool.parts()) {
            // These pools are dropped next, so nobody reads the line.
            ledger.release_all(None, store, Location::caller());
        }
        Ok(())
    }
}
