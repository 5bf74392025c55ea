//! A multi-pool's prefabs: adding them, finding them by name, and listing them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::iter;

use super::MultiPool;
use super::directory::Entry;
use crate::error::PrefabError;
use crate::ledger::PrefabIndex;
use crate::pool::prefabs::PrefabId;
use crate::prefab::Prefab;
use crate::report::{Report, ReportRow};

/// # Prefabs
impl MultiPool {
    /// Adds a prefab to the pool of its type, and makes that pool if it is the first.
    ///
    /// Cost: that of [`Pool::register`](crate::Pool::register), with the prefabs of all pools.
    ///
    /// # Errors
    ///
    /// As [`Prefab::build`], or a prefab of any type has the name. The pools are unchanged.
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
        let mut new_pool =
            self.prepare_to_register(prefab.name(), TypeId::of::<T>(), Entry::empty::<T>)?;
        let entry = self.pool_to_register(&mut new_pool, TypeId::of::<T>());
        let id = entry.downcast_mut().expect("it is the pool of `T`").register(prefab)?;
        self.finish_registering(new_pool, TypeId::of::<T>());
        Ok(id)
    }

    /// Refuses a name that is taken, brings `order` up to date, and makes a pool if there is none.
    fn prepare_to_register(
        &mut self,
        name: &Arc<str>,
        archetype: TypeId,
        new_pool: fn(&str) -> Entry,
    ) -> Result<Option<Entry>, PrefabError> {
        let is_dormant = |entry: &Entry| {
            let ledger = entry.pool.ledger();
            entry.archetype() == archetype
                && ledger.position(name).is_some_and(|own| ledger.is_dormant(own))
        };
        if self.owner_of(name).is_some_and(|owner| !is_dormant(owner)) {
            return Err(PrefabError::Duplicate { prefab: name.clone() });
        }
        let archetype_of = |(pool, _): (usize, _)| self.directory.entries()[pool].archetype();
        self.order = self.registration_order().into_iter().map(archetype_of).collect();
        Ok(self.directory.position(archetype).is_none().then(|| new_pool(name)))
    }

    fn pool_to_register<'a>(
        &'a mut self,
        new_pool: &'a mut Option<Entry>,
        archetype: TypeId,
    ) -> &'a mut Entry {
        new_pool
            .as_mut()
            .or(self.directory.get_mut(archetype))
            .expect("one was made if there was none")
    }

    fn finish_registering(&mut self, new_pool: Option<Entry>, archetype: TypeId) {
        new_pool.into_iter().for_each(|entry| self.add_pool(entry));
        self.order.push(archetype);
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(prefabs).
    ///
    /// # Errors
    ///
    /// The name belongs to another type, or to no prefab; then the error lists those there are.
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
        self.find_prefab(name)?.ok_or_else(|| self.unknown(name))
    }

    /// Looks a prefab up, and at its first use registers the one that `make` returns for the name.
    ///
    /// Cost: O(prefabs) and no allocation, or that of [`register`](Self::register).
    ///
    /// # Errors
    ///
    /// As `register`, or the name belongs to another type, or `make` gives its prefab another name.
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
        if let Some(id) = self.find_prefab(name)? {
            self.pool_mut::<T>().map(|pool| pool.untyped().wake_by_name(name)).transpose()?;
            return Ok(id);
        }
        let prefab = make(name);
        if **prefab.name() != *name {
            return Err(PrefabError::Misnamed {
                prefab: name.into(),
                actual: prefab.name().clone(),
            });
        }
        self.register(prefab)
    }

    /// The settings and the counts of every prefab, in the order of registration.
    ///
    /// Cost: O(prefabs). It allocates.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let leaks = pools.report().rows.into_iter().filter(|row| row.stats.live > 0);
    /// assert_eq!(leaks.count(), 0);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[must_use]
    pub fn report(&self) -> Report {
        let row = |(pool, prefab): (usize, _)| {
            ReportRow::of(self.directory.entries()[pool].pool.ledger(), prefab)
        };
        Report { rows: self.registration_order().into_iter().map(row).collect() }
    }

    fn find_prefab<T: 'static>(&self, name: &str) -> Result<Option<PrefabId<T>>, PrefabError> {
        if let Some(id) =
            self.pool().and_then(|pool| Some(pool.id_of(pool.ledger().position(name)?)))
        {
            return Ok(Some(id));
        }
        self.owner_of(name).map_or(Ok(None), |owner| {
            let (requested, actual) = (type_name::<T>(), owner.pool.type_name());
            Err(PrefabError::WrongArchetype { prefab: name.into(), requested, actual })
        })
    }

    /// The pool that has a prefab called `name`. If several do, it is the one named after it.
    pub(super) fn owner_of(&self, name: &str) -> Option<&Entry> {
        let owners = self
            .directory
            .entries()
            .iter()
            .filter_map(|entry| Some((entry.pool.ledger().position(name)?, entry)));
        owners.min_by_key(|&(position, _)| position).map(|(_, entry)| entry)
    }

    pub(super) fn find_named(&self, name: &str) -> Option<(TypeId, PrefabIndex)> {
        let owner = self.owner_of(name)?;
        Some((owner.archetype(), owner.pool.ledger().position(name)?))
    }

    pub(super) fn unknown(&self, name: &str) -> PrefabError {
        let known = self.report().rows.into_iter().map(|row| row.prefab).collect();
        PrefabError::Unknown { prefab: name.into(), known }
    }

    /// Each prefab once, as the positions of its pool and of it there. Any that `order` has missed
    /// come last.
    fn registration_order(&self) -> Vec<(usize, PrefabIndex)> {
        let entries = &self.directory.entries();
        let recorded =
            self.order.iter().filter_map(|&archetype| self.directory.position(archetype));
        let all = entries
            .iter()
            .enumerate()
            .flat_map(|(pool, entry)| iter::repeat_n(pool, entry.pool.ledger().prefabs().len()));
        let mut unlisted: Vec<_> =
            entries.iter().map(|entry| entry.pool.ledger().prefabs()).collect();
        recorded.chain(all).filter_map(|pool| Some((pool, unlisted[pool].next()?))).collect()
    }
}
