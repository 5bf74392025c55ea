//! [`MultiPool`]: one pool for each archetype.

mod any_handle;
pub(crate) mod borrow;
pub(crate) mod checkpoint;
pub(crate) mod copy;
mod directory;
mod dynamic;
mod erased;
mod parts;
#[cfg(feature = "serde")]
mod read;
mod registry;
#[cfg(feature = "serde")]
pub(crate) mod save;
mod size;
mod time;
pub(crate) mod tuples;
#[cfg(feature = "serde")]
mod write;

use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::fmt;
use core::ops::{Index, IndexMut};
use core::panic::Location;

pub use self::any_handle::AnyHandle;
use self::directory::{Directory, Entry};
use self::time::Due;
use crate::error::{ArchetypeError, HandleError, SpawnError};
use crate::handle::Handle;
use crate::lookup::cannot_index;
use crate::pool::Pool;
use crate::prefab::{Cause, PrefabId};

/// One [`Pool`] for each *archetype*, or Rust type, with prefab names that are unique across them.
///
/// It has the calls that span pools and the commonest ones that do not. For the rest, and for hot
/// loops, borrow the pool with [`pool_mut`](Self::pool_mut) or [`pools_mut`](Self::pools_mut).
///
/// Archetypes must be `Send + Sync`, so a multi-pool always is.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Handle, MultiPool, Prefab};
/// #[derive(Default)]
/// struct Enemy { health: u32 }
/// #[derive(Default)]
/// struct Bullet { target: Handle<Enemy> }
///
/// let mut pools = MultiPool::new();
/// let orc = pools.register(Prefab::new("orc", Enemy::default).prewarm(16))?;
/// let arrow = pools.register(Prefab::new("arrow", Bullet::default).prewarm(64))?;
///
/// let target = pools.spawn(orc, |enemy| enemy.health = 50)?;
/// let shot = pools.spawn(arrow, |bullet| bullet.target = target)?;
/// pools.release(target)?;
/// assert!(pools.get(pools[shot].target).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct MultiPool {
    directory: Directory,
    /// The archetype of each prefab, in the order of registration. It lags if prefabs are added to
    /// a borrowed pool, so read it through `registration_order`.
    order: Vec<TypeId>,
    /// Room for `advance` to list every pool, so that it need not allocate.
    due: Vec<Due>,
    /// Whether a new pool is to record its callers.
    records_callers: bool,
}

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

    fn add_pool(&mut self, entry: Entry) {
        self.directory.push(entry);
        self.due.reserve(self.directory.entries().len());
    }

    /// The pool of `T`, if a prefab of it is registered.
    ///
    /// Cost: O(1) expected, and O(archetypes) at worst. Every call that names a type or takes a
    /// handle pays this look-up.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// assert!(pools.pool::<u32>().is_some() && pools.pool::<String>().is_none());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn pool<T: 'static>(&self) -> Option<&Pool<T>> {
        self.directory.pool()
    }

    /// The pool of `T`, mutably, if a prefab of it is registered.
    ///
    /// Register prefabs on the multi-pool itself: a pool checks a name only against its own.
    ///
    /// Cost: a [look-up](Self::pool).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// if let Some(coins) = pools.pool_mut::<u32>() {
    ///     coins.prewarm(100)?;
    /// }
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn pool_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        self.directory.pool_mut()
    }

    /// [`Pool::spawn_from`] on the prefab's pool.
    ///
    /// Cost: a [look-up](Self::pool) and a spawn.
    ///
    /// # Errors
    ///
    /// As `Pool::spawn_from`.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 0_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert_eq!(pools[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn spawn<T: 'static>(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(&mut T),
    ) -> Result<Handle<T>, SpawnError> {
        let mut pool = self.pool_mut().ok_or(SpawnError::ForeignId)?;
        if pool.ledger().prefabs().has_dormant() {
            pool = self.prepare_to_spawn(prefab);
        }
        pool.spawn_from(prefab, init)
    }

    /// [`Pool::release`] on the handle's pool.
    ///
    /// Cost: a [look-up](Self::pool) and a release.
    ///
    /// # Errors
    ///
    /// The handle is not live, or its type has no pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// pools.release(handle)?;
    /// assert!(pools.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn release<T: 'static>(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.pool_mut().ok_or(HandleError::Unregistered)?.release(handle)
    }

    /// [`release`](Self::release), at the same cost, for a handle of any type.
    ///
    /// # Errors
    ///
    /// As `release`.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// pools.release_any(handle.into())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn release_any(&mut self, handle: AnyHandle) -> Result<(), HandleError> {
        let caller = Location::caller();
        let entry = self.directory.get_mut(handle.archetype).ok_or(HandleError::Unregistered)?;
        let (ledger, store) = entry.pool.parts();
        if !ledger.slots().contains(handle.raw) {
            return ledger.release_suspended(handle.raw, store, caller);
        }
        ledger.release_slot(handle.raw.index(), Cause::Released, store, caller);
        Ok(())
    }

    /// [`Pool::release_all`] on every pool, in the order of registration.
    ///
    /// Cost: O(archetypes), plus that of `Pool::release_all` for each pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// pools.release_all();
    /// assert!(pools.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn release_all(&mut self) {
        let caller = Location::caller();
        self.directory.parts().for_each(|(ledger, store)| ledger.release_all(None, store, caller));
    }

    /// The object that `handle` names, or `None` if it is not live.
    ///
    /// Cost: a [look-up](Self::pool).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert_eq!(pools.get(handle), Some(&5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn get<T: 'static>(&self, handle: Handle<T>) -> Option<&T> {
        self.pool()?.get(handle)
    }

    /// The object that `handle` names, mutably, or `None` if it is not live.
    ///
    /// Cost: a [look-up](Self::pool).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// if let Some(value) = pools.get_mut(handle) {
    ///     *value *= 2;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn get_mut<T: 'static>(&mut self, handle: Handle<T>) -> Option<&mut T> {
        self.pool_mut()?.get_mut(handle)
    }

    /// Whether `handle` names a live object.
    ///
    /// Cost: a [look-up](Self::pool).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert!(pools.contains(handle));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn contains<T: 'static>(&self, handle: Handle<T>) -> bool {
        self.get(handle).is_some()
    }

    /// [`contains`](Self::contains), at the same cost, for a handle of any type.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert!(pools.contains_any(handle.into()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn contains_any(&self, handle: AnyHandle) -> bool {
        self.directory
            .get(handle.archetype)
            .is_some_and(|entry| entry.pool.ledger().slots().contains(handle.raw))
    }

    /// The number of live objects in all pools.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert_eq!(pools.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.directory.entries().iter().map(|entry| entry.pool.ledger().len()).sum()
    }

    /// Whether no object is live in any pool.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// assert!(!pools.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// [`Pool::visit`] on the pool of `T`, with every pool at the visitor's disposal.
    ///
    /// Cost: a pass, and a [look-up](Self::pool) for each object. No allocation.
    ///
    /// # Errors
    ///
    /// `T` has no pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let popup = pools.register(spawnpool::Prefab::new("popup", || '+'))?;
    /// pools.visit::<u32>(|pools, coin| {
    ///     pools.release(coin).unwrap();
    ///     pools.spawn(popup, |_| {}).unwrap();
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn visit<T: 'static>(
        &mut self,
        mut visitor: impl FnMut(&mut Self, Handle<T>),
    ) -> Result<(), ArchetypeError> {
        let pool = self.pool_mut::<T>().ok_or_else(unregistered::<T>)?;
        let (ledger, _) = pool.parts();
        let mut cursor = ledger.begin_visit();
        while let Some(handle) =
            self.pool::<T>().and_then(|pool| pool.ledger().next_to_visit(&mut cursor))
        {
            visitor(self, handle.typed());
        }
        Ok(())
    }
}

fn unregistered<T>() -> ArchetypeError {
    ArchetypeError::Unregistered { archetype: type_name::<T>() }
}

impl Default for MultiPool {
    fn default() -> Self {
        Self::new()
    }
}

/// Panics if the handle is not live, showing the handle and why it was refused.
impl<T: 'static> Index<Handle<T>> for MultiPool {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        let Some(pool) = self.pool() else { cannot_index(handle.raw, HandleError::Unregistered) };
        &pool[handle]
    }
}

impl<T: 'static> IndexMut<Handle<T>> for MultiPool {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        let Some(pool) = self.pool_mut() else {
            cannot_index(handle.raw, HandleError::Unregistered)
        };
        &mut pool[handle]
    }
}

/// Shows the number of live objects of each archetype.
impl fmt::Debug for MultiPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pools = self
            .directory
            .entries()
            .iter()
            .filter(|entry| !entry.is_dormant())
            .map(|entry| &entry.pool);
        f.debug_map().entries(pools.map(|pool| (pool.type_name(), pool.ledger().len()))).finish()
    }
}
