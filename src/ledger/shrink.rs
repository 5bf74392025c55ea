//! Giving objects and slots back, and moving parked objects between slots.

use core::panic::Location;

use super::prefab::count;
use super::{Ledger, Options, PrefabIndex, Store, Tables};
use crate::error::{PrefabError, ReserveError};
use crate::slots::SlotState;

/// Fewer objects, and fewer slots.
impl Ledger {
    /// Cuts off slots until only `keep` objects are parked, or it comes to one that is claimed.
    pub(crate) fn trim(&mut self, keep: usize, store: &mut dyn Store) {
        self.end_abandoned_loans();
        let mut surplus = self.prefabs.stats().parked.saturating_sub(keep);
        let mut end = self.slots.count();
        while let Some(state) = end.checked_sub(1).map(|last| self.slots.state(last)) {
            if state.is_claimed() || surplus == 0 && state != SlotState::Unloaded {
                break;
            }
            surplus -= usize::from(state == SlotState::Parked);
            end -= 1;
        }
        if end < self.slots.count() {
            self.cut_off(end, store);
            self.shrink_to_fit(store);
        }
    }

    /// Takes each prefab down to its prewarm size.
    pub(crate) fn shrink(&mut self, store: &mut dyn Store) {
        self.end_abandoned_loans();
        let last = self.slots.count().checked_sub(1).map(|last| self.slots.state(last));
        let can_get_shorter = match last {
            Some(SlotState::Parked) => self.slots.unloaded().len() > 0,
            last => last.is_some_and(|state| !state.is_claimed()),
        };
        let has_work = can_get_shorter || self.has_surplus();
        let end = if has_work { self.compact(store) } else { self.slots.count() };
        self.cut_off(end, store);
        // What is left lies below a claimed slot. If the allocator refuses, it stays parked.
        if self.has_surplus() && self.start_unloading().is_ok() {
            for prefab in self.prefabs.all() {
                self.destroy_parked(prefab, self.prefabs[prefab].parked_to_keep(), store);
            }
        }
        self.shrink_to_fit(store);
        self.tables.events.shrink();
    }

    pub(super) fn has_surplus(&self) -> bool {
        let mut states = self.prefabs.all().map(|prefab| &self.prefabs[prefab]);
        states.any(|state| state.free.free().len() > state.parked_to_keep())
    }

    /// Moves the parked objects that each prefab should keep into the lowest vacant slots, and lists
    /// the others after them. Returns one past the last slot that has to stay.
    fn compact(&mut self, store: &mut dyn Store) -> usize {
        self.prefabs.iter_mut().for_each(|state| state.free.retain(|_| false));
        let mut kept_end = 0;
        for slot in 0..self.slots.count() {
            let prefab = self.owner(slot);
            let state = &self.prefabs[prefab];
            if self.slots.state(slot) == SlotState::Parked
                && state.free.free().len() < state.parked_to_keep()
            {
                let is_vacant = |&low: &usize| {
                    matches!(self.slots.state(low), SlotState::Parked | SlotState::Unloaded)
                };
                let lowest = (kept_end..slot).find(is_vacant).unwrap_or(slot);
                self.trade(slot, lowest, store);
                self.prefabs[prefab].free.add(lowest);
                kept_end = lowest + 1;
            }
        }
        self.list_parked_from(kept_end);
        kept_end.max(self.slots.claimed_end())
    }

    /// Adds the parked slots from `first` on, which are on no list, to those of their prefabs.
    pub(super) fn list_parked_from(&mut self, first: usize) {
        for slot in first..self.slots.count() {
            if self.slots.state(slot) == SlotState::Parked {
                self.prefabs[self.tables.stock.owner(slot)].free.add(slot);
            }
        }
    }

    /// Cuts off the slots from `end` on, none of them claimed, and destroys all that is stored there.
    pub(super) fn cut_off(&mut self, end: usize, store: &mut dyn Store) {
        let Self { slots, prefabs, tables: Tables { stock, .. }, .. } = self;
        let cut = end..slots.count();
        for slot in cut.clone().filter(|&slot| slots.state(slot) != SlotState::Unloaded) {
            count(&mut prefabs[stock.owner(slot)].counters.destroyed);
        }
        for prefab in prefabs.all().filter(|_| !cut.is_empty()) {
            let free = &mut prefabs[prefab].free;
            let is_own_retired =
                |&slot: &usize| slots.is_worn_out(slot) && stock.owner(slot) == prefab;
            free.cut_off(end, cut.clone().filter(is_own_retired).take(free.retired()).count());
        }
        slots.truncate(end);
        stock.destroy_from(end, store);
    }

    /// Destroys every object of a prefab that is not live, suspended, retired or lent.
    pub(crate) fn unload(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Result<(), PrefabError> {
        self.start_unloading().map_err(|reason| self.prefabs[prefab].no_room(reason))?;
        self.end_abandoned_loans();
        self.destroy_leftovers_of(prefab, store);
        self.destroy_parked(prefab, 0, store);
        Ok(())
    }

    pub(super) fn start_unloading(&mut self) -> Result<(), ReserveError> {
        let requested = self.slots.count();
        self.slots.start_unloading().map_err(|_| ReserveError::OutOfMemory { requested })?;
        self.use_tables(Options::UNLOADED)
    }

    /// Destroys a prefab's parked objects but for the next `keep`, and unloads their slots.
    pub(super) fn destroy_parked(
        &mut self,
        prefab: PrefabIndex,
        keep: usize,
        store: &mut dyn Store,
    ) {
        let state = &mut self.prefabs[prefab];
        state.free.sort_below(keep);
        while let Some(slot) = state.free.pop_below(keep) {
            self.slots.set_unloaded(slot, true);
            count(&mut state.counters.destroyed);
            self.tables.stock.destroy(slot, store);
        }
    }

    pub(super) fn destroy_leftovers_of(&mut self, prefab: PrefabIndex, store: &mut dyn Store) {
        let stock = &mut self.tables.stock;
        for slot in self.slots.unloaded().iter().chain(self.slots.count()..stock.len()) {
            if stock.owner(slot) == prefab {
                stock.destroy(slot, store);
            }
        }
    }

    /// Runs the hooks of a pool that is being dropped.
    pub(crate) fn run_last_hooks(&mut self, store: &mut dyn Store) {
        if self.releases_on_drop {
            self.release_originals(store);
        }
        self.tables.stock.run_on_destroy(0, store);
    }

    /// Keeps a drop from releasing the objects.
    pub(crate) fn skip_release_on_drop(&mut self) {
        self.releases_on_drop = false;
    }

    /// Releases the objects that were built here, from the last slot down, if a hook could tell.
    pub(crate) fn release_originals(&mut self, store: &mut dyn Store) {
        if self.tables.in_use().has(Options::ORIGINALS) {
            self.tables.common = self.tables.common.without(Options::EVENTS);
            self.release_each(Self::is_original, store, Location::caller());
        }
    }

    /// Gives back all unused memory but that of the events.
    pub(super) fn shrink_to_fit(&mut self, store: &mut dyn Store) {
        store.shrink_to_fit();
        self.tables.shrink_to_fit();
        self.prefabs.iter_mut().for_each(|state| state.free.shrink_to(0));
        self.slots.shrink_to_fit();
    }
}

/// Moving parked objects.
impl Ledger {
    /// Moves the object on top of a prefab's free list, which is in `slot`, to the lowest unloaded slot
    /// if that is lower. Returns where it then is.
    #[inline]
    pub(super) fn lower(
        &mut self,
        prefab: PrefabIndex,
        slot: usize,
        store: &mut dyn Store,
    ) -> usize {
        if !self.slots.unloaded().has_one_below(slot) {
            return slot;
        }
        let lowest = self.slots.lower(slot, &mut self.prefabs[prefab].free).unwrap_or(slot);
        self.tables.stock.swap(slot, lowest, store);
        lowest
    }

    /// Makes the objects in two vacant slots trade places.
    pub(super) fn trade(&mut self, a: usize, b: usize, store: &mut dyn Store) {
        self.tables.stock.swap(a, b, store);
        let a_is_unloaded = self.slots.unloaded().contains(a);
        self.slots.set_unloaded(a, self.slots.unloaded().contains(b));
        self.slots.set_unloaded(b, a_is_unloaded);
    }

    /// Moves objects so that each slot on a free list has one of that list's prefab, and empties the
    /// lists. Every other slot must be right already, and each prefab must have objects enough.
    pub(super) fn sort_objects(&mut self, store: &mut dyn Store) {
        let Self { slots, prefabs, tables: Tables { stock, .. }, .. } = self;
        for prefab in prefabs.all() {
            prefabs[prefab].free.retain(|slot| stock.maker(slot) != Some(prefab));
        }
        for outside in slots.unloaded().iter().chain(slots.count()..stock.len()) {
            while let Some(home) = stock.maker(outside).and_then(|own| prefabs[own].free.pop()) {
                stock.swap(outside, home, store);
            }
        }
        // The objects that are still needed are now all in each other's slots.
        for prefab in prefabs.all() {
            while let Some(slot) = prefabs[prefab].free.pop() {
                while let Some(other) = stock.maker(slot).filter(|&maker| maker != prefab) {
                    let home = prefabs[other].free.pop().expect("each of them has a slot");
                    stock.swap(slot, home, store);
                }
            }
        }
    }
}
