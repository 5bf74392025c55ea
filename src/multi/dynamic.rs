//! Objects by name and by number, for level files, editors and scripts.

use core::any::Any;
use core::panic::Location;

use super::MultiPool;
use super::directory::Entry;
use crate::error::{HandleError, SpawnNamedError};
use crate::handle::{AnyHandle, Handle};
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
