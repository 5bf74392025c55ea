//! Spawns at handles that were issued beforehand: by another pool, or to a queue.

use super::{Refusal, UntypedPool};
use crate::error::{ReserveError, SpawnAtError};
use crate::handle::RawHandle;
use crate::ledger::{Growth, Need, PrefabIndex, Spawned};
use crate::queue::Share;

impl UntypedPool<'_> {
    pub(crate) fn spawn_at(
        &mut self,
        prefab: PrefabIndex,
        handle: RawHandle,
    ) -> Result<Spawned, SpawnAtError<RawHandle>> {
        self.ledger.slots().admit(handle)?;
        let spawned = self.check_limit(prefab).and_then(|()| {
            self.ledger.recall_loans();
            self.place(prefab, handle)
        });
        spawned.map_err(|refusal| match refusal {
            Refusal::Full => {
                let limit = self.ledger.policy(prefab).most_live();
                SpawnAtError::Full { prefab: self.ledger.name(prefab).clone(), limit }
            }
            Refusal::NoRoom(reason) => SpawnAtError::NoRoom(reason),
        })
    }

    /// Refuses a spawn before anything is built or recycled for it.
    fn check_limit(&mut self, prefab: PrefabIndex) -> Result<(), Refusal> {
        self.wake(prefab).map_err(Refusal::NoRoom)?;
        if matches!(self.ledger.need(prefab), Need::Refusal) { Err(Refusal::Full) } else { Ok(()) }
    }

    /// Spawns at a handle whose slot is neither live nor lent, and need not exist yet.
    fn place(&mut self, prefab: PrefabIndex, handle: RawHandle) -> Result<Spawned, Refusal> {
        let slot = handle.index();
        self.ledger.reserve_positions().map_err(Refusal::NoRoom)?;
        let missing = self.ledger.slots().count()..slot + 1;
        if !missing.is_empty() {
            let reserved = self
                .ledger
                .reserve_through(prefab, slot, &mut |room| self.objects.try_reserve(room));
            reserved.inspect_err(|_| self.shrink_to_fit()).map_err(Refusal::NoRoom)?;
            missing.for_each(|new| self.build_at(prefab, new, Growth::OnDemand));
        }
        self.make_room(prefab)?;
        self.objects.swap(self.ledger.make_next(prefab, handle));
        self.ledger.spawn(prefab).ok_or(Refusal::Full)
    }

    /// Opens a queue, and gives it its handles.
    pub(crate) fn lend(
        &mut self,
        prefab: PrefabIndex,
        share: &mut Share,
    ) -> Result<(), ReserveError> {
        self.wake(prefab)?;
        match self.ledger.missing_for_loan(prefab, share.size) {
            0 => {}
            missing => self.grow(prefab, missing, Growth::Prewarm)?,
        }
        let loan =
            *share.loan.insert(self.ledger.begin_loan(&share.borrower, prefab, share.size)?);
        while share.handles.len() < share.size {
            match self.ledger.need_slot(prefab) {
                Need::Grow(batch) => self.grow(prefab, batch, Growth::OnDemand)?,
                Need::Recall => self.objects.swap(self.ledger.recall(prefab)),
                Need::Reclaim => self.ledger.end_abandoned_loans(),
                _ => share.handles.extend(self.ledger.lend(loan)),
            }
        }
        Ok(())
    }

    /// Spawns at a handle of a loan that was just repaid, or counts a rejection.
    pub(crate) fn spawn_lent(&mut self, prefab: PrefabIndex, handle: RawHandle) -> Option<Spawned> {
        let may_spawn =
            self.ledger.slots().was_last_skipped(handle) && self.check_limit(prefab).is_ok();
        let spawned = may_spawn.then(|| self.place(prefab, handle).ok()).flatten();
        if spawned.is_none() {
            self.ledger.count_rejection(prefab);
        }
        spawned
    }
}
