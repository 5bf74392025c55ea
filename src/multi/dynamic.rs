//! Objects by name and by number, for level files, editors and scripts.

use core::any::{Any, TypeId};
use core::fmt;
use core::panic::Location;

use super::MultiPool;
use super::directory::Entry;
use crate::error::{HandleError, SpawnNamedError};
use crate::handle::{Handle, RawHandle};
use crate::ledger::Abort;
use crate::support::unwind::undo_on_panic;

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
            store.let_go(raw.index(), prefab);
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

/// A [`Handle`] of any type, which it remembers at run time.
///
/// It is 24 bytes. A type has no identity across builds, so save its [bits](Self::to_bits) instead.
///
/// # Examples
///
/// ```
/// # use spawnpool::{AnyHandle, MultiPool, Prefab};
/// let mut pools = MultiPool::new();
/// let coin = pools.register(Prefab::new("coin", || 5_u32))?;
///
/// let out_of_bounds: AnyHandle = pools.spawn(coin, |_| {})?.into();
/// pools.release_any(out_of_bounds)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnyHandle {
    pub(crate) raw: RawHandle,
    pub(crate) archetype: TypeId,
}

impl AnyHandle {
    /// Whether this is a handle of a `T`, live or not.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{AnyHandle, Handle};
    /// assert!(AnyHandle::from(Handle::<u32>::NULL).is::<u32>());
    /// ```
    #[must_use]
    pub fn is<T: 'static>(self) -> bool {
        self.archetype == TypeId::of::<T>()
    }

    /// The typed handle, if this is a handle of a `T`.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{AnyHandle, Handle};
    /// let any = AnyHandle::from(Handle::<u32>::NULL);
    /// assert_eq!(any.downcast::<u32>(), Some(Handle::NULL));
    /// assert_eq!(any.downcast::<String>(), None);
    /// ```
    #[must_use]
    pub fn downcast<T: 'static>(self) -> Option<Handle<T>> {
        self.is::<T>().then_some(self.raw.typed())
    }

    /// [`Handle::to_bits`] of the typed handle. The bits hold nothing of the type, so they last
    /// through a save and a later build. [`resolve`](crate::MultiPool::resolve) takes them back.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let handle = spawnpool::Arena::new().insert('a');
    /// assert_eq!(spawnpool::AnyHandle::from(handle).to_bits(), handle.to_bits());
    /// ```
    #[must_use]
    pub const fn to_bits(self) -> u64 {
        self.raw.typed::<()>().to_bits()
    }
}

impl<T: 'static> From<Handle<T>> for AnyHandle {
    fn from(handle: Handle<T>) -> Self {
        Self { raw: handle.raw, archetype: TypeId::of::<T>() }
    }
}

impl fmt::Debug for AnyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyHandle({})", self.raw)
    }
}
