//! A frame across pools: spawns, releases, look-ups, visits and expiry.

use alloc::vec::Vec;
use core::any::{Any, TypeId, type_name};
use core::cmp::{Ordering, Reverse};
use core::mem;
use core::ops::{Index, IndexMut};
use core::panic::Location;

use super::directory::{Directory, Entry};
use super::tuples::{Tuple, for_tuples};
use super::{MultiPool, unregistered};
use crate::error::{ArchetypeError, HandleError, SpawnError, SpawnNamedError};
use crate::handle::{AnyHandle, Handle};
use crate::ledger::{Abort, Caller};
use crate::policy::Cause;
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

/// The object that expires next in one pool.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Due {
    handle: AnyHandle,
    overdue: u64,
}

impl Due {
    fn of(entry: &mut Entry) -> Option<Self> {
        let archetype = entry.archetype();
        let ledger = entry.ledger_mut();
        let raw = ledger.next_due()?;
        let overdue = ledger.timers().now() - ledger.timers().deadline(raw.index())?;
        Some(Self { handle: AnyHandle { raw, archetype }, overdue })
    }

    fn archetype(self) -> TypeId {
        self.handle.archetype
    }

    /// Orders expiry by nothing that a later build of a game could rearrange.
    fn order(self, other: Self, directory: &Directory) -> Ordering {
        let rank = |due: Self| (Reverse(due.overdue), due.handle.raw.index());
        let prefab = |due: Self| {
            let ledger = directory.get(due.archetype())?.pool.ledger();
            Some(ledger.prefabs()[ledger.owner(due.handle.raw.index())].name())
        };
        rank(self).cmp(&rank(other)).then_with(|| prefab(self).cmp(&prefab(other)))
    }
}

/// # Time
impl MultiPool {
    /// [`Pool::advance`](crate::Pool::advance) on every pool at once. Each has a clock of its own.
    ///
    /// `on_expire` sees the longest overdue object first, whichever pool it is in. Ties go to the
    /// lower slot, and then to the prefab whose name sorts first.
    ///
    /// Cost: O(archetypes), and for each object that expires O(pools that have something due).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32).lifetime(60))?;
    /// pools.spawn(coin, |_| {})?;
    ///
    /// let mut lost = 0;
    /// pools.advance(60, |_, object| lost += object.downcast_ref::<u32>().unwrap_or(&0));
    /// assert_eq!(lost, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(AnyHandle, &mut dyn Any)) {
        self.advance_with(ticks, |pools, handle| {
            if let Some(entry) = pools.directory.get_mut(handle.archetype) {
                on_expire(handle, entry.pool.object_mut(handle.raw));
            }
        });
    }

    /// [`Pool::advance_with`](crate::Pool::advance_with) on every pool at once, in the order and at
    /// the cost of [`advance`](Self::advance).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// let mut pools = MultiPool::new();
    /// let shell = pools.register(Prefab::new("shell", || 40_u32).lifetime(60))?;
    /// let blast = pools.register(Prefab::new("blast", || 0.0_f32))?;
    /// pools.spawn(shell, |_| {})?;
    ///
    /// pools.advance_with(60, |pools, expired| {
    ///     if let Some(shell) = expired.downcast::<u32>() {
    ///         let charge = pools[shell] as f32;
    ///         pools.spawn(blast, |radius| *radius = charge.sqrt()).unwrap();
    ///     }
    /// });
    /// assert_eq!(pools.pool::<f32>().map(|blasts| blasts.len()), Some(pools.len()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance_with(&mut self, ticks: u64, mut on_expire: impl FnMut(&mut Self, AnyHandle)) {
        let caller = Location::caller();
        // Taken out, since `on_expire` may advance too.
        let mut due = mem::take(&mut self.due);
        for _ in 0..self.move_clocks(ticks, &mut due) {
            let Some(handle) = self.next_due(&mut due) else { break };
            on_expire(self, handle);
            self.expire(handle, caller);
        }
        if due.capacity() > self.due.capacity() {
            self.due = due;
        }
    }

    /// Lists the pools that then have something due, and returns the number of objects that are.
    fn move_clocks(&mut self, ticks: u64, due: &mut Vec<Due>) -> usize {
        due.clear();
        let advance = |entry: &mut Entry| {
            let count = entry.ledger_mut().advance(ticks);
            due.extend((count > 0).then(|| Due::of(entry)).flatten());
            count
        };
        self.directory.entries_mut().iter_mut().map(advance).sum()
    }

    /// A pool's entry in `due` may be out of date, but is never later than the truth.
    fn next_due(&mut self, due: &mut Vec<Due>) -> Option<AnyHandle> {
        loop {
            let first = (0..due.len()).min_by(|&a, &b| due[a].order(due[b], &self.directory))?;
            match self.directory.get_mut(due[first].archetype()).and_then(Due::of) {
                Some(actual) if actual == due[first] || due.len() == 1 => {
                    return Some(actual.handle);
                }
                Some(actual) => due[first] = actual,
                None => _ = due.remove(first),
            }
        }
    }

    fn expire(&mut self, handle: AnyHandle, caller: Caller) {
        if let Some(entry) = self.directory.get_mut(handle.archetype) {
            let (ledger, store) = entry.pool.parts();
            ledger.expire(handle.raw, store, caller);
        }
    }
}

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
    /// pools in 2,000. Such bits resolve to `None`, even if only one of the two objects is still live.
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
        let mut issuers = self.directory.entries().iter().filter(|entry| {
            !matches!(entry.pool.ledger().find(raw), Err(HandleError::Foreign | HandleError::Null))
        });
        let handle = AnyHandle { raw, archetype: issuers.next()?.archetype() };
        (issuers.next().is_none() && self.contains_any(handle)).then_some(handle)
    }
}
