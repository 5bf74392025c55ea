//! Giving slots back: trimming, shrinking and unloading.

use super::prefabs::count;
use super::{Ledger, Options, PrefabIndex};
use crate::error::ReserveError;
use crate::slots::FreeList;

/// Two slots whose parked objects must trade places. They may be one and the same.
#[derive(Clone, Copy)]
#[must_use]
pub(crate) struct Swap {
    pub(crate) from: usize,
    pub(crate) to: usize,
}

impl Ledger {
    /// Where a trim down to `keep` parked objects would end the slots.
    pub(crate) fn trimmed_count(&self, keep: usize) -> usize {
        let (mut end, live_end) = (self.slots.count(), self.slots.live_end());
        let mut surplus = self.stats().parked.saturating_sub(keep);
        while end > live_end && (surplus > 0 || self.tables.unloaded().contains(end - 1)) {
            end -= 1;
            surplus -= usize::from(self.is_parked(end));
        }
        end
    }

    pub(super) fn is_parked(&self, slot: usize) -> bool {
        self.slots.is_vacant(slot) && !self.tables.unloaded().contains(slot)
    }

    /// Removes the slots from `end` on, none of them live, and counts their objects as destroyed.
    /// Those stay stored until [`unstore_leftovers`](Self::unstore_leftovers).
    pub(crate) fn truncate(&mut self, end: usize) {
        for slot in end..self.slots.count() {
            if self.tables.unloaded().contains(slot) {
                self.tables.unloaded_mut().set(slot, false);
                continue;
            }
            let was_set_aside = self.slots.is_above_ceiling(slot) && self.slots.is_vacant(slot);
            let state = &mut self.prefabs[self.tables.owner(slot).get()];
            state.free.forget(usize::from(was_set_aside));
            state.objects -= 1;
            count(&mut state.counters.destroyed);
        }
        self.prefabs
            .iter_mut()
            .for_each(|state| state.rearrange_free(&self.slots, |free| free.truncate(end)));
        self.slots.truncate(end);
        let has_spare = self.prefabs.iter().any(|state| state.free.set_aside() > 0);
        if !has_spare && self.tables.unloaded().count() == 0 {
            self.slots.set_ceiling(None);
        }
    }

    /// Notes that the objects past the last slot are gone.
    pub(crate) fn unstore_leftovers(&mut self) {
        self.stored = self.slots.count();
    }

    /// Gives back all spare memory but that of the events.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.tables.shrink_to(self.stored);
        self.prefabs.iter_mut().for_each(|state| state.free.shrink_to_fit());
        self.slots.shrink_to_fit();
    }

    pub(crate) fn shrink_events(&mut self) {
        self.tables.shrink_events();
    }

    /// Whether [`compact`](Self::compact) would achieve anything.
    pub(crate) fn can_compact(&self) -> bool {
        let Some(last) = self.slots.count().checked_sub(1) else { return false };
        let (has_ceiling, has_holes) =
            (self.slots.ceiling().is_some(), self.tables.unloaded().count() > 0);
        let can_cut = !self.slots.live().contains(last)
            && (has_ceiling || has_holes || self.slots.is_retired(last));
        can_cut
            || has_holes && !has_ceiling
            || self.prefabs.iter().any(|state| state.free.free().len() > state.parked_to_keep())
    }

    /// Moves the parked objects that each prefab should keep into the lowest vacant slots, and sets
    /// the others aside. Returns where the slots can then end.
    pub(crate) fn compact(&mut self, swap: &mut dyn FnMut(Swap)) -> usize {
        self.slots.set_ceiling(Some(0));
        for state in &mut self.prefabs {
            state.rearrange_free(&self.slots, FreeList::set_all_aside);
            state.spare_from = 0;
            state.tables.turn_on(Options::SHRUNK);
        }
        for slot in 0..self.slots.count() {
            let state = &self.prefabs[self.owner(slot).get()];
            if self.is_parked(slot) && state.free.free().len() < state.parked_to_keep() {
                swap(self.recall_slot(slot));
            }
        }
        self.prefabs
            .iter_mut()
            .for_each(|state| state.rearrange_free(&self.slots, FreeList::reverse));
        self.slots
            .ceiling()
            .map_or(self.slots.count(), |ceiling| ceiling.max(self.slots.live_end()))
    }

    /// Puts back on the prefab's free list the lowest of its objects that were set aside.
    pub(crate) fn recall(&mut self, prefab: PrefabIndex) -> Swap {
        let mut spare = self.slots.spare(self.prefabs[prefab.get()].spare_from);
        let slot = spare.find(|&slot| self.is_parked(slot) && self.owner(slot) == prefab);
        drop(spare);
        let slot = slot.expect("one of its objects was set aside");
        self.prefabs[prefab.get()].spare_from = slot;
        self.recall_slot(slot)
    }

    fn recall_slot(&mut self, slot: usize) -> Swap {
        let (prefab, swap) = (self.owner(slot), self.lower(slot));
        self.prefabs[prefab.get()].free.recall(swap.to);
        swap
    }

    /// Finds the slot in which the parked object of `slot` should join its free list.
    pub(super) fn lower(&mut self, slot: usize) -> Swap {
        if !self.slots.is_above_ceiling(slot) {
            return Swap { from: slot, to: slot };
        }
        let to = self.slots.raise_ceiling();
        self.tables.swap_parked(slot, to);
        Swap { from: slot, to }
    }

    /// Lowers the object that was just released from `slot`, and returns its new slot.
    #[cold]
    #[inline(never)]
    pub(super) fn lower_released(&mut self, slot: usize) -> usize {
        let prefab = self.owner(slot).get();
        if self.slots.ceiling().is_none() {
            self.prefabs[prefab].tables.turn_off(Options::SHRUNK);
        }
        if self.slots.is_retired(slot) {
            return slot;
        }
        let Swap { to, .. } = self.lower(slot);
        self.prefabs[prefab].free.pop_known();
        self.prefabs[prefab].free.push(to);
        to
    }

    /// Counts a prefab's parked objects as destroyed, and makes their slots nobody's. The objects
    /// stay stored until they are [replaced](Self::note_placeholder).
    pub(crate) fn unload(&mut self, prefab: PrefabIndex) -> Result<(), ReserveError> {
        self.use_tables(Options::UNLOADED)?;
        self.recall_loans();
        for slot in 0..self.slots.count() {
            if self.is_parked(slot) && self.owner(slot) == prefab {
                self.tables.unloaded_mut().set(slot, true);
                self.prefabs[prefab.get()].objects -= 1;
                count(&mut self.prefabs[prefab.get()].counters.destroyed);
            }
        }
        self.prefabs[prefab.get()].rearrange_free(&self.slots, |free| {
            free.set_all_aside();
            free.forget(free.set_aside());
            free.truncate(0);
        });
        Ok(())
    }

    /// Whether the object stored at `slot` counts for no prefab.
    pub(crate) fn is_leftover(&self, slot: usize) -> bool {
        slot >= self.slots.count() || self.tables.unloaded().contains(slot)
    }

    pub(crate) fn note_placeholder(&mut self, slot: usize) {
        self.tables.unloaded_mut().set_placeholder(slot, true);
    }
}
