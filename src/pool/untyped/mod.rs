//! The calls that need nothing of `T` but its recipes, compiled once for all archetypes.

mod placed;

use core::ops::Range;

use super::objects::{UntypedObjects, park};
use crate::error::{HandleError, PrefabError, ReserveError, SpawnError};
use crate::handle::RawHandle;
use crate::ledger::{Abort, Growth, Ledger, Need, PrefabIndex, Spawned};
use crate::prefab::{Cause, Policy, Settings};
use crate::stats::Stats;
use crate::unwind::undo_on_panic;

/// A borrowed pool whose type is forgotten.
pub(crate) struct UntypedPool<'a> {
    ledger: &'a mut Ledger,
    objects: &'a mut dyn UntypedObjects,
}

/// Why a spawn was refused. It is small and has no drop code, to keep spawns short.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Full,
    NoRoom(ReserveError),
}

impl Refusal {
    #[cold]
    #[inline(never)]
    pub(super) fn explain<E>(self, ledger: &Ledger, index: PrefabIndex) -> SpawnError<E> {
        let prefab = ledger.name(index).clone();
        match self {
            Self::Full => SpawnError::Full { prefab, limit: ledger.policy(index).most_live() },
            Self::NoRoom(reason) => SpawnError::NoRoom { prefab, reason },
        }
    }
}

impl<'a> UntypedPool<'a> {
    #[inline(always)]
    pub(super) fn new(ledger: &'a mut Ledger, objects: &'a mut dyn UntypedObjects) -> Self {
        Self { ledger, objects }
    }

    /// Adds a prefab, and returns it with the number of objects to [`build`](Self::build).
    pub(super) fn register(
        &mut self,
        settings: Settings,
    ) -> Result<(PrefabIndex, usize), PrefabError> {
        if let Some(woken) = self.wake_by_name(&settings.name)? {
            return Ok((woken, 0));
        }
        let objects = &mut |room| self.objects.try_reserve(room);
        self.ledger.register(settings, objects).inspect_err(|error| {
            if matches!(error, PrefabError::NoRoom { .. }) {
                self.shrink_to_fit();
            }
        })
    }

    pub(super) fn prewarm(
        &mut self,
        prefab: PrefabIndex,
        count: usize,
        growth: Growth,
    ) -> Result<(), PrefabError> {
        let name = self.ledger.name(prefab).clone();
        let no_room = |reason| PrefabError::NoRoom { prefab: name.clone(), reason };
        self.wake(prefab).map_err(no_room)?;
        self.ledger.end_abandoned_loans();
        self.ledger.check_prewarm(prefab, count)?;
        self.grow(prefab, count, growth).map_err(no_room)
    }

    fn grow(
        &mut self,
        prefab: PrefabIndex,
        usable: usize,
        growth: Growth,
    ) -> Result<(), ReserveError> {
        let objects = &mut |room| self.objects.try_reserve(room);
        let count = self
            .ledger
            .reserve(prefab, usable, growth, objects)
            .inspect_err(|_| self.shrink_to_fit())?;
        self.build(prefab, count, growth);
        Ok(())
    }

    /// The pool is whole after each object, so the factory may panic.
    pub(super) fn build(&mut self, prefab: PrefabIndex, count: usize, growth: Growth) {
        for _ in 0..count {
            self.build_at(prefab, self.ledger.next_to_fill(), growth);
        }
    }

    fn build_at(&mut self, prefab: PrefabIndex, slot: usize, growth: Growth) {
        let maker = self.ledger.maker(slot);
        let commit = &mut || self.ledger.add_object(prefab, slot, growth);
        if maker == Some(prefab) {
            self.objects.swap(commit());
        } else {
            self.objects.build(prefab, slot, maker, commit);
        }
    }

    pub(crate) fn refill(&mut self) -> Result<(), PrefabError> {
        self.ledger.prefabs().try_for_each(|prefab| {
            let Stats { live, parked, .. } = self.ledger.stats_of(prefab);
            match self.ledger.policy(prefab).prewarm.saturating_sub(live + parked) {
                _ if self.ledger.is_dormant(prefab) => self.prewarm(prefab, 0, Growth::Prewarm),
                0 => Ok(()),
                missing => self.prewarm(prefab, missing, Growth::Prewarm),
            }
        })
    }

    pub(crate) fn set_policy(
        &mut self,
        prefab: PrefabIndex,
        policy: Policy,
    ) -> Result<(), PrefabError> {
        self.ledger.prepare_policy(prefab, policy)?;
        while let Some(oldest) = self.ledger.try_set_policy(prefab, policy) {
            self.release_slot(oldest, Cause::Recycled);
        }
        Ok(())
    }

    /// A spawn that the ledger could not make as it stood.
    #[cold]
    #[inline(never)]
    pub(super) fn make_room_and_spawn(mut self, prefab: PrefabIndex) -> Result<Spawned, Refusal> {
        self.make_room(prefab).inspect_err(|_| self.ledger.count_rejection(prefab))?;
        self.ledger.spawn(prefab).ok_or(Refusal::Full)
    }

    /// Recycles, grows or does whatever else it takes for the prefab to have a slot that it may use.
    #[inline]
    fn make_room(&mut self, prefab: PrefabIndex) -> Result<(), Refusal> {
        loop {
            match self.ledger.need(prefab) {
                Need::Nothing => return Ok(()),
                Need::Recycle(slot) => self.release_slot(slot, Cause::Recycled),
                Need::Wake => self.wake(prefab).map_err(Refusal::NoRoom)?,
                Need::Reclaim => self.ledger.end_abandoned_loans(),
                Need::Recall => self.objects.swap(self.ledger.recall(prefab)),
                Need::Grow(batch) => {
                    self.grow(prefab, batch, Growth::OnDemand).map_err(Refusal::NoRoom)?
                }
                Need::Refusal => return Err(Refusal::Full),
            }
        }
    }

    /// A spawn as far as `init`, after a panic in which the caller must abort it.
    pub(crate) fn spawn(&mut self, prefab: PrefabIndex) -> Result<RawHandle, SpawnError> {
        let Spawned { handle, .. } = UntypedPool::new(self.ledger, self.objects)
            .make_room_and_spawn(prefab)
            .map_err(|refusal| refusal.explain(self.ledger, prefab))?;
        let hook = |_: &mut _| self.objects.run_on_spawn(prefab, handle.index());
        undo_on_panic(self.ledger, hook, |ledger| _ = ledger.abort_spawn(handle, Abort::Unseen));
        Ok(handle)
    }

    /// Prewarms a prefab if it is dormant, as its registration once did.
    #[inline]
    pub(super) fn wake(&mut self, prefab: PrefabIndex) -> Result<(), ReserveError> {
        if !self.ledger.is_dormant(prefab) {
            return Ok(());
        }
        self.ledger.wake(prefab);
        self.grow(prefab, self.ledger.policy(prefab).prewarm, Growth::Prewarm)
    }

    pub(super) fn wake_all(&mut self) -> Result<(), ReserveError> {
        self.ledger.prefabs().try_for_each(|prefab| self.wake(prefab))
    }

    pub(crate) fn wake_by_name(&mut self, name: &str) -> Result<Option<PrefabIndex>, PrefabError> {
        let dormant = self.ledger.position(name).filter(|&prefab| self.ledger.is_dormant(prefab));
        dormant.map(|prefab| self.prewarm(prefab, 0, Growth::Prewarm).map(|()| prefab)).transpose()
    }

    pub(crate) fn release(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        self.release_slot(self.ledger.slots().find(handle)?, Cause::Released);
        Ok(())
    }

    #[inline]
    pub(crate) fn release_slot(&mut self, slot: usize, cause: Cause) {
        park(self.objects, self.ledger.release_slot(slot, cause), cause);
    }

    /// Releases the objects of one prefab or of all, from the last slot down.
    pub(crate) fn release_all(&mut self, only: Option<PrefabIndex>) {
        if self.ledger.release_all_at_once() {
            return;
        }
        let mut end = self.ledger.slots().count();
        while let Some(word) = self.ledger.slots().live().previous_word(end) {
            end = word.base;
            for slot in word.rev() {
                if only.is_none_or(|prefab| prefab == self.ledger.owner(slot)) {
                    self.release_slot(slot, Cause::Released);
                }
            }
        }
    }

    pub(crate) fn trim(&mut self, keep: usize) {
        self.ledger.recall_loans();
        let end = self.ledger.trimmed_count(keep);
        if end < self.ledger.slots().count() {
            self.ledger.truncate(end);
            self.destroy_leftovers();
        }
    }

    pub(crate) fn shrink(&mut self) {
        self.ledger.recall_loans();
        if self.ledger.can_compact() {
            let end = self.ledger.compact(&mut |swap| self.objects.swap(swap));
            self.ledger.truncate(end);
        }
        self.destroy_leftovers();
        self.ledger.shrink_events();
    }

    /// Destroys the objects past the last slot, and gives back all spare memory.
    fn destroy_leftovers(&mut self) {
        let leftovers = self.ledger.slots().count()..self.ledger.stored();
        let drop_them = |pool: &mut Self| {
            pool.ledger.unstore_leftovers();
            pool.objects.truncate(pool.ledger.stored());
        };
        undo_on_panic(self, |pool| pool.run_on_destroy(leftovers), drop_them);
        drop_them(self);
        self.shrink_to_fit();
    }

    /// Runs `on_destroy` on every object, for a pool that is being dropped.
    pub(super) fn destroy_all(&mut self) {
        self.run_on_destroy(0..self.ledger.stored());
    }

    fn run_on_destroy(&mut self, slots: Range<usize>) {
        for slot in slots {
            if let Some(maker) = self.ledger.maker(slot) {
                self.objects.destroy(slot, maker);
            }
        }
    }

    fn shrink_to_fit(&mut self) {
        self.objects.shrink_to_fit();
        self.ledger.shrink_to_fit();
    }

    /// Lets the pool be dropped without running a hook.
    pub(crate) fn skip_on_destroy(&mut self) {
        self.objects.skip_on_destroy();
    }

    pub(crate) fn into_ledger(self) -> &'a mut Ledger {
        self.ledger
    }
}
