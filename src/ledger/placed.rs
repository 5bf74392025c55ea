//! Spawns at handles that were issued beforehand: by another pool, or to a queue.

use super::grow::Growth;
use super::prefab::count;
use super::{Caller, Ledger, Options, PrefabIndex, Refusal, Share, Spawned, Store};
use crate::error::{HandleError, ReserveError, SpawnAtError};
use crate::handle::RawHandle;
use crate::memory::Room;
use crate::slots::SlotState;
use crate::unwind::undo_on_panic;

/// Mirrors.
impl Ledger {
    pub(crate) fn set_max_gap(&mut self, slots: usize) {
        self.slots.set_max_gap(slots);
    }

    pub(crate) fn spawn_at(
        &mut self,
        prefab: PrefabIndex,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Spawned, SpawnAtError<RawHandle>> {
        // First, since waking can give the pool its name and its slots.
        self.wake(prefab, store).map_err(SpawnAtError::NoRoom)?;
        if self.slots.is_pending(handle) && self.why_refused(handle) == HandleError::Pending {
            return Err(SpawnAtError::Occupied { holder: handle });
        }
        self.slots.admit(handle)?;
        let spawned = if self.prefabs[prefab].refuses() {
            Err(Refusal::Full)
        } else {
            self.end_abandoned_loans();
            if self.slots.state(handle.index()) == SlotState::Lent {
                self.loans.forfeit(handle.index(), &mut self.slots, &mut self.prefabs);
            }
            self.place(prefab, handle, store, caller)
        };
        let state = &self.prefabs[prefab];
        spawned.map_err(|refusal| match refusal {
            Refusal::Full => SpawnAtError::Full {
                prefab: state.name().clone(),
                limit: state.policy().most_live(),
            },
            Refusal::NoRoom(reason) => SpawnAtError::NoRoom(reason),
        })
    }

    /// Spawns at a handle whose slot is not claimed and need not exist yet, for a prefab that does
    /// not refuse.
    fn place(
        &mut self,
        prefab: PrefabIndex,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Spawned, Refusal> {
        let slot = handle.index();
        if !self.tables.in_use().has(Options::POSITIONS) {
            self.use_tables(Options::POSITIONS).map_err(Refusal::NoRoom)?;
        }
        if slot >= self.slots.count() {
            self.grow_through(prefab, slot, store).map_err(Refusal::NoRoom)?;
        }
        self.get_below_limit(prefab, store, caller)?;
        if !self.find_parked(prefab, store) {
            let grown = if self.slots.state(slot).is_waiting() {
                self.take_over(prefab, slot, store)
            } else {
                self.ensure_parked(prefab, store)
            };
            grown.map_err(Refusal::NoRoom)?;
        }
        self.make_next(prefab, slot, store);
        self.slots.skip_to(handle);
        self.try_spawn(prefab, caller).ok_or(Refusal::Full)
    }

    /// Adds the slots up to `last`. That one gets an object of `prefab`, and those before it objects
    /// of the first prefab: what they will hold is not known, and `prefab` may be a rare, costly one.
    fn grow_through(
        &mut self,
        prefab: PrefabIndex,
        last: usize,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let filler = self.prefabs.first();
        let gap = self.slots.count()..last;
        let usable = gap.clone().filter(|&slot| !self.slots.is_worn_out(slot)).count() + 1;
        // `reserve` counts on filling the unloaded slots first, and this leaves them.
        self.reserve(filler, self.slots.unloaded().len() + usable, Growth::OnDemand, store)?;
        self.reserve(prefab, 1, Growth::OnDemand, store)?;
        gap.for_each(|slot| self.build_at(filler, slot, Growth::OnDemand, store));
        self.build_at(prefab, last, Growth::OnDemand, store);
        Ok(())
    }

    /// Builds an object of `prefab` in place of the one that another prefab has parked in `slot`.
    fn take_over(
        &mut self,
        prefab: PrefabIndex,
        slot: usize,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let free = &mut self.prefabs[prefab].free;
        let room = Room::amortized(free.slot_count() + 1, usize::MAX);
        free.try_reserve(room).map_err(|_| ReserveError::OutOfMemory { requested: 1 })?;
        self.lift_ceiling_over(slot);
        let loser = self.owner(slot);
        store.replace(slot, prefab, Some(loser), &mut || {
            self.prefabs[loser].free.remove(slot, &mut self.tables.positions);
            count(&mut self.prefabs[loser].counters.destroyed);
            self.add_object(prefab, slot, Growth::OnDemand)
        });
        Ok(())
    }

    /// Puts `slot` on top of the prefab's free list. The slot that was on top takes its place
    /// wherever it was, and their objects trade places too unless both are the prefab's.
    fn make_next(&mut self, prefab: PrefabIndex, slot: usize, store: &mut dyn Store) {
        self.lift_ceiling_over(slot);
        let owner = self.owner(slot);
        let is_listed = self.slots.state(slot) == SlotState::Parked;
        let positions = &mut self.tables.positions;
        if is_listed && owner == prefab {
            return self.prefabs[prefab].free.raise(slot, positions);
        }
        let depth = is_listed.then(|| self.prefabs[owner].free.depth_of(slot, positions));
        let top = self.prefabs[prefab].free.replace(0, slot, positions);
        if let Some(depth) = depth {
            self.prefabs[owner].free.replace(depth, top, positions);
        }
        self.trade(top, slot);
        store.swap(top, slot);
    }

    /// Takes the ceiling away if `slot` is above it. Another pool chooses a mirror's slots, so
    /// steering them is of no use.
    #[inline]
    fn lift_ceiling_over(&mut self, slot: usize) {
        if !self.slots.is_above_ceiling(slot) {
            return;
        }
        self.prefabs.iter_mut().for_each(|state| state.free.withdraw_set_aside(false));
        for slot in self.slots.above_ceiling().rev() {
            if self.slots.state(slot) == SlotState::SetAside {
                let free = &mut self.prefabs[self.tables.stock.owner(slot)].free;
                free.take_withdrawn();
                free.push(slot);
            }
        }
        self.slots.set_ceiling(None);
    }
}

/// A queue whose slots are back in the pool, and whose spawns are being played.
#[must_use = "the queue must be closed, or lent its slots again"]
pub(crate) struct Repaid {
    prefab: PrefabIndex,
}

impl Repaid {
    pub(crate) fn prefab(&self) -> PrefabIndex {
        self.prefab
    }

    /// Spawns at a handle that the queue gave out, or counts a rejection.
    pub(crate) fn spawn(
        &self,
        ledger: &mut Ledger,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Option<Spawned> {
        let prefab = self.prefab;
        // A `spawn_at` may have taken the slot from the queue.
        let may_spawn = ledger.slots.is_just_past(handle) && !ledger.prefabs[prefab].refuses();
        let spawned = match (may_spawn, ledger.slots.is_pending(handle)) {
            (true, false) => ledger.place(prefab, handle, store, caller).ok(),
            (true, true) => self.spawn_above_ceiling(ledger, handle, store, caller),
            (false, _) => None,
        };
        if spawned.is_none() {
            self.give_up(ledger, handle);
            ledger.count_rejections(prefab, 1);
        }
        spawned
    }

    /// Spawns in a slot that is still lent. `place` would take the ceiling away.
    fn spawn_above_ceiling(
        &self,
        ledger: &mut Ledger,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Option<Spawned> {
        let recycle = |ledger: &mut Ledger| ledger.get_below_limit(self.prefab, store, caller);
        undo_on_panic(ledger, recycle, |ledger| self.give_up(ledger, handle)).ok()?;
        let free = &mut ledger.prefabs[self.prefab].free;
        ledger.slots.take_lent(handle.index(), free);
        free.push(handle.index());
        ledger.slots.skip_to(handle);
        ledger.try_spawn(self.prefab, caller)
    }

    /// Gives back the slot of a spawn that will not happen, if it is still lent.
    fn give_up(&self, ledger: &mut Ledger, handle: RawHandle) {
        if ledger.slots.is_pending(handle) {
            ledger.slots.give_back(handle.index(), &mut ledger.prefabs[self.prefab].free);
        }
    }

    /// Lends the queue the slots of the spawns that a panic has left unplayed.
    pub(crate) fn lend_again(
        &self,
        ledger: &mut Ledger,
        share: &Share,
        promised: impl Iterator<Item = RawHandle>,
    ) {
        for handle in promised {
            let slot = handle.index();
            let is_own =
                ledger.slots.state(slot) == SlotState::Parked && ledger.owner(slot) == self.prefab;
            if is_own && ledger.slots.is_just_past(handle) {
                let free = &mut ledger.prefabs[self.prefab].free;
                free.raise(slot, &mut ledger.tables.positions);
                free.pop_known();
                ledger.slots.skip_to(handle);
                ledger.slots.lend(slot, free);
            }
            if ledger.slots.is_pending(handle) {
                ledger.loans.add_slot(share, slot);
            }
        }
    }

    /// Closes the queue, whose share was `overdrawn` by that many spawns.
    pub(crate) fn close(self, ledger: &mut Ledger, share: &mut Share, overdrawn: usize) {
        ledger.count_rejections(self.prefab, overdrawn);
        ledger.loans.end(share);
    }
}

/// Queues.
impl Ledger {
    /// Opens a queue, and gives it its handles.
    pub(crate) fn lend(
        &mut self,
        prefab: PrefabIndex,
        share: &mut Share,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        self.wake(prefab, store)?;
        let state = &self.prefabs[prefab];
        let prewarm = state.policy().prewarm;
        let missing = prewarm.saturating_add(share.size()).saturating_sub(state.free.usable());
        // Shares come on top of the prewarm size. A prefab with less was trimmed on purpose.
        if missing > 0 && state.free.usable() + state.free.withdrawn() >= prewarm {
            self.grow(prefab, missing, Growth::Prewarm, store)?;
        }
        // Applying must not allocate, so its table is made now.
        if !self.tables.in_use().has(Options::POSITIONS) {
            self.use_tables(Options::POSITIONS)?;
        }
        let refused = ReserveError::OutOfMemory { requested: share.size() };
        self.slots
            .start_lending()
            .and_then(|()| self.loans.begin(share, prefab))
            .map_err(|_| refused)?;
        while share.handles_left() < share.size() {
            self.ensure_parked(prefab, store)?;
            let free = &mut self.prefabs[prefab].free;
            if let Some(handle) = free.pop().and_then(|slot| self.slots.lend(slot, free)) {
                self.loans.add(share, handle);
            }
        }
        Ok(())
    }

    /// Begins to apply a queue that this ledger has opened.
    pub(crate) fn repay(&mut self, share: &mut Share) -> Repaid {
        Repaid { prefab: self.loans.repay(share, &mut self.slots, &mut self.prefabs) }
    }

    /// Takes back what dropped queues held.
    pub(crate) fn end_abandoned_loans(&mut self) {
        self.loans.end_abandoned(&mut self.slots, &mut self.prefabs);
    }
}
