//! A multi-pool's prefabs: adding them, and finding them by name.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use super::MultiPool;
use super::directory::Entry;
use crate::error::PrefabError;
use crate::handle::long_hash_name;
use crate::ledger::PrefabIndex;
use crate::pool::Pool;
use crate::pool::prefabs::PrefabId;
use crate::prefab::Prefab;

/// # Making one, and adding prefabs
impl MultiPool {
    /// A multi-pool with no prefabs.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(spawnpool::MultiPool::new().is_empty());
    /// ```
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a prefab to the pool of its type, and makes that pool if it is the first.
    ///
    /// Cost: that of [`Pool::register`](crate::Pool::register), plus O(archetypes).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Duplicate`] if a prefab of any type has the name, or an error of
    /// [`Prefab::build`]. The pools are unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// let mut pools = MultiPool::new();
    /// pools.register(Prefab::new("coin", || 5_u32))?;
    /// assert!(pools.register(Prefab::new("coin", String::new)).is_err());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn register<T: Send + Sync + 'static>(
        &mut self,
        prefab: Prefab<T>,
    ) -> Result<PrefabId<T>, PrefabError> {
        let archetype = TypeId::of::<T>();
        let mut new_pool = self.prepare_to_register(prefab.name(), archetype, || {
            Entry::new(Pool::<T>::without_prefabs())
        })?;
        let entry = new_pool.as_mut().or(self.directory.get_mut(archetype));
        let pool: &mut Pool<T> =
            entry.and_then(Entry::downcast_mut).expect("one was made if there was none");
        pool.ledger_mut().join(self.sequence.get_or_insert_default().clone());
        pool.ledger_mut().set_lineage(self.naming.lineage_for(archetype));
        let id = pool.register(prefab)?;
        // Only now, so that a refusal or a panic leaves no pool without a prefab.
        if let Some(mut entry) = new_pool {
            entry.added_at = entry.first_registration().unwrap_or_default();
            self.add_pool(entry);
        }
        Ok(id)
    }

    /// Refuses a name that is taken, and makes a pool if there is none.
    fn prepare_to_register(
        &mut self,
        name: &Arc<str>,
        archetype: TypeId,
        new_pool: fn() -> Entry,
    ) -> Result<Option<Entry>, PrefabError> {
        if self.directory.entries().iter().any(|entry| entry.prefabs().registered(name).is_some()) {
            return Err(PrefabError::Duplicate { prefab: name.clone() });
        }
        let mut new_pool = self.directory.position(archetype).is_none().then(new_pool);
        if let Some(entry) = new_pool.as_mut().filter(|_| self.records_callers) {
            let no_room = |reason| PrefabError::NoRoom { prefab: name.clone(), reason };
            entry.ledger_mut().record_callers().map_err(no_room)?;
        }
        Ok(new_pool)
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Errors
    ///
    /// [`PrefabError::WrongArchetype`] if the prefab makes another type, or
    /// [`PrefabError::Unknown`], which lists the names that there are.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("金貨", || 5_u32))?;
    /// assert_eq!(pools.prefab::<u32>("金貨")?, coin);
    /// assert!(pools.prefab::<String>("金貨").is_err());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prefab<T: 'static>(&self, name: &str) -> Result<PrefabId<T>, PrefabError> {
        let (pool, index) =
            self.locate_for(name, Some(TypeId::of::<T>())).ok_or_else(|| self.unknown(name))?;
        let entry = &self.directory.entries()[pool];
        if entry.archetype() != TypeId::of::<T>() {
            let actual = entry.pool.type_name();
            return Err(PrefabError::WrongArchetype {
                prefab: name.into(),
                requested: type_name::<T>(),
                actual,
            });
        }
        Ok(PrefabId::of(entry.prefabs(), index))
    }

    /// Looks a prefab up, and at its first use registers the one that `make` returns for the name.
    ///
    /// Cost: O(archetypes) and no allocation, or that of [`register`](Self::register).
    ///
    /// # Errors
    ///
    /// [`PrefabError::WrongArchetype`] if the name belongs to another type,
    /// [`PrefabError::Misnamed`] if `make` gives its prefab another name, or an error of
    /// `register`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// let mut pools = MultiPool::new();
    /// for effect in ["smoke", "fire", "smoke"] {
    ///     let id = pools.get_or_register(effect, |name| Prefab::new(name, || 0.0).grow_by(16))?;
    ///     pools.spawn(id, |age| *age = 0.0)?;
    /// }
    /// assert_eq!(pools.report().rows.len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn get_or_register<T: Send + Sync + 'static>(
        &mut self,
        name: &str,
        make: impl FnOnce(&str) -> Prefab<T>,
    ) -> Result<PrefabId<T>, PrefabError> {
        if self.directory.entries().iter().any(|entry| entry.prefabs().registered(name).is_some()) {
            return self.prefab(name);
        }
        self.register(Prefab::made_for(name, make)?)
    }

    /// The positions of the pool that has a prefab called `name`, and of the prefab there.
    pub(crate) fn locate(&self, name: &str) -> Result<(usize, PrefabIndex), PrefabError> {
        self.locate_for(name, None).ok_or_else(|| self.unknown(name))
    }

    /// Several pools have a name only after a rewind, or a registration on a borrowed pool. Then a
    /// registered prefab comes before a dormant one, then the pool of `preferred`, and then the pool
    /// that is named after the prefab.
    pub(crate) fn locate_for(
        &self,
        name: &str,
        preferred: Option<TypeId>,
    ) -> Option<(usize, PrefabIndex)> {
        let entries = self.directory.entries();
        let hash = long_hash_name(0, name);
        let owners = entries.iter().enumerate().filter_map(|(pool, entry)| {
            let prefabs = entry.prefabs();
            let prefab = prefabs.position_by_hash(name, hash)?;
            Some((pool, prefab, prefabs.place(prefab)))
        });
        let rank = |&(pool, _, place): &(usize, _, Option<usize>)| {
            (place.is_none(), Some(entries[pool].archetype()) != preferred, place)
        };
        owners.min_by(|a, b| rank(a).cmp(&rank(b))).map(|(pool, prefab, _)| (pool, prefab))
    }

    fn unknown(&self, name: &str) -> PrefabError {
        let name_of = |(pool, prefab): (usize, PrefabIndex)| {
            self.directory.entries()[pool].prefabs()[prefab].name().clone()
        };
        let known = self.registration_order().into_iter().map(name_of).collect();
        PrefabError::Unknown { prefab: name.into(), known }
    }

    /// Each prefab once, as the positions of its pool and of it there.
    pub(super) fn registration_order(&self) -> Vec<(usize, PrefabIndex)> {
        let entries = self.directory.entries();
        let turns_of = |pool: usize| entries[pool].registrations().map(move |at| (at, pool));
        let mut turns: Vec<_> = (0..entries.len()).flat_map(turns_of).collect();
        turns.sort_unstable();
        // Within a pool its own order holds, which a rewind may have changed.
        let mut unlisted: Vec<_> =
            entries.iter().map(|entry| entry.prefabs().order().iter()).collect();
        turns.into_iter().filter_map(|(_, pool)| Some((pool, *unlisted[pool].next()?))).collect()
    }
}
