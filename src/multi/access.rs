//! Look-ups of objects and of pools, and passes during which every pool may change.

use core::ops::{Index, IndexMut};

use super::{AnyHandle, MultiPool, unregistered};
use crate::error::{ArchetypeError, HandleError};
use crate::handle::Handle;
use crate::pool::Pool;
use crate::slots::lookup::cannot_index;

/// # Look-ups
impl MultiPool {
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

/// # Passes
///
/// For a pass over one type alone, borrow its [pool](Self::pool_mut).
impl MultiPool {
    /// [`Pool::visit`] on the pool of `T`, with every pool at the visitor's disposal.
    ///
    /// Cost: a pass, and a [look-up](Self::pool) for each object. No allocation.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::Unregistered`] if `T` has no pool.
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
        let (visit, mut ahead) = pool.ledger_mut().begin_visit();
        while let Some(pool) = self.pool::<T>() {
            let Some(slot) = pool.ledger().next_to_visit(&visit, &mut ahead) else { break };
            if let Some(handle) = pool.handle_at(slot) {
                visitor(self, handle);
            }
        }
        Ok(())
    }
}
