//! A multi-pool's prefabs: adding them, and finding them by name.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::iter;

use super::MultiPool;
use super::directory::{Directory, Entry};
use crate::error::PrefabError;
use crate::ledger::PrefabIndex;
use crate::pool::Pool;
use crate::prefab::{Prefab, PrefabId};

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
        Self {
            directory: Directory::new(),
            order: Vec::new(),
            due: Vec::new(),
            records_callers: false,
        }
    }

    /// Adds a prefab to the pool of its type, and makes that pool if it is the first.
    ///
    /// Cost: that of [`Pool::register`](crate::Pool::register), with the prefabs of all pools.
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
        let mut new_pool = self.prepare_to_register(prefab.name(), archetype, Entry::empty::<T>)?;
        let entry = new_pool.as_mut().or(self.directory.get_mut(archetype));
        let pool = entry.and_then(Entry::downcast_mut).expect("one was made if there was none");
        let id = pool.register(prefab)?;
        // Only now, so that a refusal or a panic leaves no pool without a prefab.
        new_pool.into_iter().for_each(|entry| self.add_pool(entry));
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
        self.note_registration(archetype);
        let mut new_pool = self.directory.position(archetype).is_none().then(new_pool);
        if let Some(entry) = new_pool.as_mut().filter(|_| self.records_callers) {
            let (ledger, _) = entry.pool.parts();
            ledger
                .record_callers()
                .map_err(|reason| PrefabError::NoRoom { prefab: name.clone(), reason })?;
        }
        Ok(new_pool)
    }

    /// Notes that the pool of `archetype` is about to get a prefab. If it does not, no harm is done.
    fn note_registration(&mut self, archetype: TypeId) {
        let archetype_of = |(pool, _): (usize, _)| self.directory.entries()[pool].archetype();
        self.order =
            self.registration_order().into_iter().map(archetype_of).chain([archetype]).collect();
        // A pool that a rewind took back is made anew, and so comes last.
        if let Some(pool) = self.directory.position(archetype) {
            if self.directory.entries()[pool].is_dormant() {
                self.directory.move_to_end(pool);
            }
        }
    }

    /// The pool of a prefab that is about to be used, and so registered again if it is dormant.
    pub(super) fn prepare_to_use(&mut self, archetype: TypeId, prefab: PrefabIndex) -> &mut Entry {
        if self.directory.get(archetype).is_some_and(|entry| entry.prefabs().is_dormant(prefab)) {
            self.note_registration(archetype);
        }
        self.directory.get_mut(archetype).expect("the prefab was found in it")
    }

    /// [`prepare_to_use`](Self::prepare_to_use) by id, for a type that has a pool.
    #[cold]
    #[inline(never)]
    pub(super) fn prepare_to_spawn<T: 'static>(&mut self, prefab: PrefabId<T>) -> &mut Pool<T> {
        let archetype = TypeId::of::<T>();
        if let Some(index) =
            self.directory.get(archetype).and_then(|own| prefab.find(own.prefabs()))
        {
            self.prepare_to_use(archetype, index);
        }
        self.pool_mut().expect("the type has a pool")
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(prefabs).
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
            self.locate_for(name, TypeId::of::<T>()).ok_or_else(|| self.unknown(name))?;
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
    /// Cost: O(prefabs) and no allocation, or that of [`register`](Self::register).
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
    pub(super) fn locate(&self, name: &str) -> Result<(usize, PrefabIndex), PrefabError> {
        // No pool holds this type.
        self.locate_for(name, TypeId::of::<Entry>()).ok_or_else(|| self.unknown(name))
    }

    /// Several pools have a name only after a rewind, or a registration on a borrowed pool. Then a
    /// registered prefab comes before a dormant one, then the pool of `preferred`, and then the pool
    /// that is named after the prefab.
    fn locate_for(&self, name: &str, preferred: TypeId) -> Option<(usize, PrefabIndex)> {
        let entries = self.directory.entries();
        let owners = (0..entries.len())
            .filter_map(|pool| Some((pool, entries[pool].prefabs().position(name)?)));
        owners.min_by_key(|&(pool, prefab)| {
            let place = entries[pool].prefabs().place(prefab);
            (place.is_none(), entries[pool].archetype() != preferred, place)
        })
    }

    /// The pool of `T` with the name that it is saved under, unless it has no registered prefab.
    pub(super) fn named_pool<T: 'static>(&self) -> Option<(&Arc<str>, &Pool<T>)> {
        let pool = self.pool::<T>()?;
        let prefabs = pool.ledger().prefabs();
        Some((prefabs[*prefabs.order().first()?].name(), pool))
    }

    pub(super) fn unknown(&self, name: &str) -> PrefabError {
        let name_of = |(pool, prefab): (usize, _)| {
            self.directory.entries()[pool].prefabs()[prefab].name().clone()
        };
        let known = self.registration_order().into_iter().map(name_of).collect();
        PrefabError::Unknown { prefab: name.into(), known }
    }

    /// Each prefab once, as the positions of its pool and of it there. Any that `order` has missed
    /// come last.
    pub(super) fn registration_order(&self) -> Vec<(usize, PrefabIndex)> {
        let entries = self.directory.entries();
        let mut unlisted: Vec<_> =
            entries.iter().map(|entry| entry.prefabs().order().iter()).collect();
        let recorded =
            self.order.iter().filter_map(|&archetype| self.directory.position(archetype));
        let all = (0..entries.len())
            .flat_map(|pool| iter::repeat_n(pool, entries[pool].prefabs().order().len()));
        recorded.chain(all).filter_map(|pool| Some((pool, *unlisted[pool].next()?))).collect()
    }
}
