//! Saving and restoring a pool.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem;

use serde::{Deserialize, Deserializer, Serialize};

use super::Pool;
use super::objects::UntypedObjects;
use crate::error::ReserveError;
use crate::ledger::{Growth, Ledger, PrefabIndex};
use crate::memory::Room;
use crate::slots::record::Damage;
use crate::snapshot::envelope::{self, Format, Save};
use crate::snapshot::pool::SavedPool;
use crate::snapshot::refuse;

/// A save that is known to fit a pool. None of the caller's code has run on it.
pub(crate) struct Audited<T> {
    ledger: Ledger,
    /// The prefabs that the save has.
    loaded: Vec<PrefabIndex>,
    live: Vec<(u32, T)>,
}

/// # Saves
///
/// The [page on saves](crate::manual::saves) has the format and the rules for a later build.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T> Pool<T> {
    /// The pool's state, for any serde format: live objects, generations, the order of reuse and of
    /// age, timers, the clock and the counts. Parked objects, policies and events are not in it.
    ///
    /// Cost: O(slots) time and memory.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let json = serde_json::to_string(&pool.snapshot())?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn snapshot(&self) -> impl Serialize
    where
        T: Serialize,
    {
        let format = Format::second_if(self.ledger.has_spare_slots());
        Save::new(format, self.saved(format))
    }

    /// Replaces the pool's state with a [`snapshot`](Self::snapshot), all or nothing. The same calls
    /// then give the same handles, passes, recycling and expiry as in the pool that was saved.
    ///
    /// - Prefabs are matched by name. One that the save lacks starts afresh, prewarmed.
    /// - Loaded objects run no hook, and the factories build the parked ones. A replay is therefore
    ///   exact only if each spawn sets every field that the game reads.
    /// - The objects that were here run `on_release`, if live, and then `on_destroy`.
    /// - No event is recorded, and undrained ones are dropped.
    ///
    /// Cost: O(size of the save) calls of the factory, and memory for both states at once.
    ///
    /// # Errors
    ///
    /// The save is damaged, has a later format, names a prefab that is not registered, or has more
    /// live objects than a limit allows. The pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let handle = pool.spawn(|score| *score = 7)?;
    /// let json = serde_json::to_string(&pool.snapshot())?;
    ///
    /// pool.release_all();
    /// pool.restore(&mut serde_json::Deserializer::from_str(&json))?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore<'de, D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error>
    where
        T: Deserialize<'de>,
    {
        let saved = envelope::open(deserializer, PhantomData)?;
        let audited = self.audit(Some(saved)).map_err(refuse)?;
        let restored = self.rebuilt(audited).map_err(refuse)?;
        mem::replace(self, restored).release_all();
        Ok(())
    }

    pub(crate) fn saved(&self, format: Format) -> SavedPool<&T> {
        SavedPool::new(self.ledger.record(), format, |slot| &self.objects.values()[slot])
    }

    /// With no save, the pool starts afresh.
    pub(crate) fn audit(&self, saved: Option<SavedPool<T>>) -> Result<Audited<T>, Damage> {
        let Some((record, live)) = saved.map(SavedPool::into_parts) else {
            return Ok(Audited {
                ledger: self.ledger.emptied(),
                loaded: Vec::new(),
                live: Vec::new(),
            });
        };
        let (ledger, loaded) = self.ledger.load(record)?;
        Ok(Audited { ledger, loaded, live })
    }

    /// A new pool with this one's prefabs and the saved state. Only a lack of memory can fail.
    pub(crate) fn rebuilt(&self, audited: Audited<T>) -> Result<Self, Damage> {
        let Audited { mut ledger, loaded, mut live } = audited;
        let (mut objects, count) = (self.objects.emptied(), ledger.slots().count());
        if !objects.try_reserve(Room::exactly(count)) {
            return Err(ReserveError::OutOfMemory { requested: count }.to_string());
        }
        live.sort_unstable_by_key(|&(slot, _)| slot);
        let mut live = live.into_iter().peekable();
        for slot in 0..count {
            match live.next_if(|&(own, _)| own as usize == slot) {
                Some((_, object)) => objects.push(object),
                None if ledger.is_leftover(slot) && objects.push_placeholder() => {
                    ledger.note_placeholder(slot)
                }
                None => objects.push_new(ledger.owner(slot)),
            }
        }

        let mut pool = Self { ledger, objects };
        for prefab in pool.ledger.prefabs().filter(|prefab| !loaded.contains(prefab)) {
            let prewarm = pool.ledger.policy(prefab).prewarm;
            pool.untyped()
                .prewarm(prefab, prewarm, Growth::Prewarm)
                .map_err(|error| error.to_string())?;
        }
        Ok(pool)
    }
}
