//! A frame across pools: spawns, releases, look-ups and visits.

use core::any::{Any, TypeId, type_name};
use core::ops::{Index, IndexMut};
use core::panic::Location;

use super::directory::Entry;
use super::tuples::{Tuple, for_tuples};
use super::{MultiPool, unregistered};
use crate::error::{ArchetypeError, HandleError, SpawnError, SpawnNamedError};
use crate::handle::{AnyHandle, Handle};
use crate::ledger::Abort;
use crate::pool::Pool;
use crate::pool::prefabs::PrefabId;
use crate::slots::lookup::cannot_index;
use crate::support::undo_on_panic;

/// # Spawning and releasing
impl MultiPool {
    /// [`Pool::spawn_from`] on the prefab's pool.
    ///
    /// Cost: a [look-up](Self::pool) and a spawn.
    ///
    /// # Errors
    ///
    /// [`SpawnError::Full`], [`SpawnError::NoRoom`] or [`SpawnError::ForeignId`].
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
        self.pool_mut().ok_or(SpawnError::ForeignId)?.spawn_from(prefab, init)
    }

    /// [`Pool::release`] on the handle's pool.
    ///
    /// Cost: a [look-up](Self::pool) and a release.
    ///
    /// # Errors
    ///
    /// [`HandleError::Unregistered`] if its type has no pool, [`HandleError::Stale`] if its object
    /// is gone, or another [`HandleError`].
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
    /// [`HandleError::Unregistered`] if its type has no pool, [`HandleError::Stale`] if its object
    /// is gone, or another [`HandleError`].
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
        ledger.release_checked(handle.raw, store, caller)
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
}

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
        self.get_any(handle).is_some()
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

    /// The pool of `T`, if a prefab of it has been registered. After a [rewind](Self::rewind) past its first
    /// prefab the pool is still there, with no objects and no prefabs. So ask [`Pool::prefabs`] what is registered.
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
    #[must_use]
    pub fn pool_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        self.directory.pool_mut()
    }
}

/// Panics if the handle is not live, showing the handle and why it was refused.
impl<T: 'static> Index<Handle<T>> for MultiPool {
    type Output = T;

    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        let Some(pool) = self.pool() else { cannot_index(handle.raw, HandleError::Unregistered) };
        &pool[handle]
    }
}

impl<T: 'static> IndexMut<Handle<T>> for MultiPool {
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

/// A tuple of 1 to 8 archetypes, for [`MultiPool::pools_mut`]. It cannot be implemented elsewhere.
pub trait Archetypes: Tuple {
    /// A tuple with a `&mut Pool` of each archetype.
    type Pools<'a>;

    #[doc(hidden)]
    fn borrow(pools: &mut MultiPool) -> Result<Self::Pools<'_>, ArchetypeError>;
}

impl MultiPool {
    /// Borrows the pools of up to 8 archetypes at once.
    ///
    /// Cost: a [look-up](Self::pool) for each, and no allocation.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::Unregistered`] if a type has no pool, or [`ArchetypeError::Repeated`] if
    /// the tuple names one twice.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// # let mut pools = MultiPool::new();
    /// pools.register(Prefab::new("coin", || 5_u32))?;
    /// pools.register(Prefab::new("label", String::new))?;
    ///
    /// let (coins, labels) = pools.pools_mut::<(u32, String)>()?;
    /// labels.spawn_batch(coins.values(), |_, label, value| *label = value.to_string());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pools_mut<A: Archetypes>(&mut self) -> Result<A::Pools<'_>, ArchetypeError> {
        A::borrow(self)
    }
}

// Inlined, it compares constants and so costs nothing.
#[inline(always)]
fn check_distinct(types: &[(TypeId, &'static str)]) -> Result<(), ArchetypeError> {
    for (position, &(id, archetype)) in types.iter().enumerate() {
        if types[..position].iter().any(|&(earlier, _)| earlier == id) {
            return Err(ArchetypeError::Repeated { archetype });
        }
    }
    Ok(())
}

macro_rules! borrowable {
    ($($T:ident)+) => {
        impl<$($T: 'static),+> Archetypes for ($($T,)+) {
            type Pools<'a> = ($(&'a mut Pool<$T>,)+);

            #[allow(non_snake_case)]
            fn borrow(pools: &mut MultiPool) -> Result<Self::Pools<'_>, ArchetypeError> {
                check_distinct(&[$((TypeId::of::<$T>(), type_name::<$T>())),+])?;
                let directory = &mut pools.directory;
                let positions = [$(directory.position(TypeId::of::<$T>()).ok_or_else(unregistered::<$T>)?),+];
                let [$($T),+] = directory.entries_mut().get_disjoint_mut(positions).expect("the types differ");
                Ok(($($T.downcast_mut().ok_or_else(unregistered::<$T>)?,)+))
            }
        }
    };
}

for_tuples!(borrowable: A B C D E F G H);

/// # Code that does not know the type
impl MultiPool {
    /// [`spawn`](Self::spawn) by the prefab's name.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// Cost: O(archetypes), and a spawn.
    ///
    /// # Errors
    ///
    /// [`SpawnNamedError::Unknown`] if no prefab has the name, or [`SpawnNamedError::Refused`] with
    /// the error of the spawn.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 0_u32))?;
    /// let any = pools.spawn_named("coin", |object| {
    ///     if let Some(value) = object.downcast_mut::<u32>() {
    ///         *value = 5;
    ///     }
    /// })?;
    /// assert!(any.is::<u32>());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn spawn_named(
        &mut self,
        name: &str,
        init: impl FnOnce(&mut dyn Any),
    ) -> Result<AnyHandle, SpawnNamedError> {
        let caller = Location::caller();
        let (pool, prefab) = self.locate(name).map_err(SpawnNamedError::Unknown)?;
        let entry = &mut self.directory.entries_mut()[pool];
        let archetype = entry.archetype();
        let (ledger, store) = entry.pool.parts();
        let spawned = ledger.spawn(prefab, store, caller);
        let raw = spawned
            .map_err(|refusal| SpawnNamedError::Refused(refusal.explain(ledger, prefab)))?
            .handle;
        let hook = |entry: &mut Entry| {
            let (_, store) = entry.pool.parts();
            store.run_on_spawn(raw.index(), prefab);
        };
        undo_on_panic(entry, hook, |entry| entry.ledger_mut().abort_spawn(raw, Abort::Unseen));
        let abort = |entry: &mut Entry| {
            let (ledger, store) = entry.pool.parts();
            ledger.abort_spawn(raw, Abort::Seen);
            store.drop_unkept(raw.index(), prefab);
        };
        undo_on_panic(entry, |entry| init(entry.pool.object_mut(raw)), abort);
        Ok(AnyHandle { raw, archetype })
    }

    /// [`get`](Self::get), at the same cost, for a handle of any type.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let any = pools.spawn_named("coin", |_| {})?;
    /// assert_eq!(pools.get_any(any).and_then(|object| object.downcast_ref()), Some(&5_u32));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn get_any(&self, handle: AnyHandle) -> Option<&dyn Any> {
        let pool = &self.directory.get(handle.archetype)?.pool;
        pool.ledger().slots().contains(handle.raw).then(|| pool.object(handle.raw))
    }

    /// [`get_mut`](Self::get_mut), at the same cost, for a handle of any type.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let any = pools.spawn_named("coin", |_| {})?;
    /// if let Some(value) = pools.get_any_mut(any).and_then(|object| object.downcast_mut::<u32>()) {
    ///     *value *= 2;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn get_any_mut(&mut self, handle: AnyHandle) -> Option<&mut dyn Any> {
        let pool = &mut self.directory.get_mut(handle.archetype)?.pool;
        pool.ledger().slots().contains(handle.raw).then(|| pool.object_mut(handle.raw))
    }

    /// The live object that [`AnyHandle::to_bits`] or [`Handle::to_bits`] gave these bits for.
    ///
    /// The bits do not say which pool they are from. This call tells by the generation, which in each
    /// pool starts at a hash of its name and counts up. So after many reuses of a slot, one pool can
    /// issue bits that another has issued. That happens within a million reuses for about one pair of
    /// pools in 2,000, and at once under [`SHORT_HANDLES`](crate::SHORT_HANDLES). Such bits resolve to
    /// `None`, even if only one of the two objects is still live.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let any = pools.spawn_named("coin", |_| {})?;
    /// assert_eq!(pools.resolve(any.to_bits()), Some(any));
    /// pools.release_any(any)?;
    /// assert_eq!(pools.resolve(any.to_bits()), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn resolve(&self, bits: u64) -> Option<AnyHandle> {
        let raw = Handle::<()>::from_bits(bits)?.raw;
        let entries = self.directory.entries();
        let mut issuers = 0;
        let mut holder = usize::MAX;
        // With no branch, since any pool may be the one.
        for (position, entry) in entries.iter().enumerate() {
            let slots = entry.pool.ledger().slots();
            issuers += usize::from(slots.has_issued(raw));
            holder = if slots.contains(raw) { position } else { holder };
        }
        let archetype = entries.get(holder)?.archetype();
        let is_only_issuer = issuers == 1 && !self.was_issued_before_load(raw);
        is_only_issuer.then_some(AnyHandle { raw, archetype })
    }
}
