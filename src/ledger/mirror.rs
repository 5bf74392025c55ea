//! Spawns at handles that were issued beforehand, by another pool or to a queue.

use super::prefab::count;
use super::size::Growth;
use super::{Awake, Caller, Ledger, Options, PrefabIndex, Spawned, Store};
use crate::error::{HandleError, ReserveError, SpawnAtError};
use crate::handle::{Origin, RawHandle};
use crate::slots::SlotState;
use crate::support::Room;

impl Ledger {
    pub(crate) fn set_max_gap(&mut self, slots: usize) {
        self.slots.set_max_gap(slots);
    }

    /// Spawns at a handle whose slot is parked in the prefab's own list, as it usually is.
    #[inline]
    pub(crate) fn try_spawn_at(
        &mut self,
        prefab: PrefabIndex,
        handle: RawHandle,
        caller: Caller,
    ) -> Option<Spawned> {
        let state = &mut self.prefabs[prefab];
        // The long way first ends the loans of dropped queues, and that changes the list.
        let is_next = self.slots.lent().len() == 0
            && !state.is_full()
            && self.slots.try_make_next(handle, &mut state.free, &mut self.tables.positions);
        if is_next { self.try_spawn(prefab, caller) } else { None }
    }

    /// [`try_spawn_at`](Self::try_spawn_at), after whatever it takes.
    pub(crate) fn spawn_at(
        &mut self,
        prefab: PrefabIndex,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Spawned, SpawnAtError<RawHandle>> {
        let was_blank = self.is_blank();
        if let Err(refusal) = self.admit(prefab, handle) {
            if was_blank {
                // It took a name in order to judge the handle.
                self.slots.restart(Origin::new(0));
            }
            return Err(refusal);
        }
        // With several prefabs a later call may move an object, and only the first is to allocate.
        let numbers = Options::NUMBERS.when(self.tables.common.has(Options::SHARED));
        self.use_tables(Options::POSITIONS | numbers).map_err(SpawnAtError::NoRoom)?;
        let prefab = self.wake(prefab, store).map_err(SpawnAtError::NoRoom)?;
        self.end_abandoned_loans();
        if self.slots.state(handle.index()) == SlotState::Lent {
            let owner = self.owner(handle.index());
            self.slots.give_back(handle.index(), &mut self.prefabs[owner].free);
        }
        self.spawn_in_slot(prefab, handle, store, caller).map_err(SpawnAtError::NoRoom)
    }

    /// Checks a spawn as if the prefab were awake, so that a refusal need not wake it.
    fn admit(
        &mut self,
        prefab: PrefabIndex,
        handle: RawHandle,
    ) -> Result<(), SpawnAtError<RawHandle>> {
        if self.slots.lent().contains(handle.index())
            && self.why_refused(handle) == HandleError::Pending
        {
            return Err(SpawnAtError::Occupied { holder: handle });
        }
        self.name_after(prefab);
        let state = &self.prefabs[prefab];
        let to_build = if self.prefabs.is_dormant(prefab) { state.policy().prewarm } else { 0 };
        let added = to_build.saturating_sub(self.slots.unloaded().len());
        let count = self.slots.count_after(added).map_err(SpawnAtError::NoRoom)?;
        self.slots.admit(handle, count)?;
        if state.refuses() {
            let limit = state.policy().most_live();
            return Err(SpawnAtError::Full { prefab: state.name().clone(), limit });
        }
        Ok(())
    }

    /// Spawns at a handle whose slot is not claimed and need not exist yet, for a prefab that does
    /// not refuse.
    #[inline(always)]
    pub(super) fn spawn_in_slot(
        &mut self,
        prefab: Awake,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Spawned, ReserveError> {
        let state = &mut self.prefabs[prefab];
        match state.free.guess_depth(handle.index(), &self.tables.positions) {
            Some(depth) if !state.is_full() => {
                state.free.move_to_top_from(depth, &mut self.tables.positions)
            }
            _ => self.prepare_slot(prefab, handle.index(), store, caller)?,
        }
        self.slots.skip_to(handle);
        Ok(self.try_spawn(prefab.index(), caller).expect("it has a slot, and is below its limit"))
    }

    /// Does whatever it takes for the prefab's next spawn to be in `slot`.
    #[inline(never)]
    fn prepare_slot(
        &mut self,
        prefab: Awake,
        slot: usize,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<(), ReserveError> {
        if slot >= self.slots.count() {
            self.grow_through(prefab, slot, store)?;
        }
        self.recycle_if_full(prefab.index(), store, caller);
        if !self.find_parked(prefab) && self.slots.state(slot) == SlotState::Parked {
            self.take_over(prefab, slot, store)?;
        }
        self.ensure_parked(prefab, store)?;
        self.make_next(prefab.index(), slot, store);
        Ok(())
    }

    /// Adds the slots up to `last`. That one gets an object of `prefab`, and those before it objects
    /// of the first prefab: what they will hold is not known, and `prefab` may be a rare, costly one.
    fn grow_through(
        &mut self,
        prefab: Awake,
        last: usize,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let first = self.prefabs.at(0);
        let usable = self.slots.usable_through(last);
        // `reserve` counts on filling the unloaded slots first, and this leaves them.
        self.reserve(first.index(), self.slots.unloaded().len() + usable, Growth::OnDemand, store)?;
        self.reserve(prefab.index(), 1, Growth::OnDemand, store)?;
        self.build_to(first, last, Growth::OnDemand, store);
        self.build_to(prefab, last + 1, Growth::OnDemand, store);
        Ok(())
    }

    /// Builds an object of `prefab` in place of the one that another prefab has parked in `slot`.
    fn take_over(
        &mut self,
        prefab: Awake,
        slot: usize,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let free = &mut self.prefabs[prefab].free;
        let room = Room::amortized(free.slot_count() + 1, usize::MAX);
        free.try_reserve(room).map_err(|_| ReserveError::OutOfMemory { requested: 1 })?;
        let loser = self.owner(slot);
        store.replace(
            slot,
            prefab.index(),
            self.tables.stored.maker_of_original(slot),
            &mut || {
                self.prefabs[loser].free.remove(slot, &mut self.tables.positions);
                count(&mut self.prefabs[loser].counters.destroyed, 1);
                self.add_object(prefab, slot, Growth::OnDemand);
            },
        );
        Ok(())
    }

    /// Puts `slot` on top of the prefab's free list. The slot that was on top takes its place
    /// wherever it was, and their objects trade places too unless both are the prefab's.
    fn make_next(&mut self, prefab: PrefabIndex, slot: usize, store: &mut dyn Store) {
        let owner = self.owner(slot);
        let is_listed = self.slots.state(slot) == SlotState::Parked;
        let positions = &mut self.tables.positions;
        if is_listed && owner == prefab {
            return self.prefabs[prefab].free.move_to_top(slot, positions);
        }
        let depth = is_listed.then(|| self.prefabs[owner].free.depth_of(slot, positions));
        let top = self.prefabs[prefab].free.replace(0, slot, positions);
        if let Some(depth) = depth {
            self.prefabs[owner].free.replace(depth, top, positions);
        }
        self.swap_vacant(top, slot, store);
    }
}
