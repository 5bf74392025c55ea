//! Giving objects and slots back, and moving parked objects between slots.

use alloc::vec::Vec;
use core::ops::Range;

use super::prefab::{PrefabState, count};
use super::{Caller, Ledger, Options, PrefabIndex, Store};
use crate::error::{PrefabError, ReserveError};
use crate::slots::SlotState;
use crate::slots::generation::Origin;
use crate::unwind::undo_on_panic;

/// Fewer slots.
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
            surplus -= usize::from(state.is_waiting());
            end -= 1;
        }
        if end < self.slots.count() {
            self.cut_off(end);
            self.destroy_from(end, store);
            self.shrink_to_fit(store);
        }
    }

    /// Takes each prefab towards its prewarm size.
    pub(crate) fn shrink(&mut self, store: &mut dyn Store) {
        self.end_abandoned_loans();
        if self.can_compact() {
            self.compact(store);
            let listed_end = self.slots.ceiling().unwrap_or(self.slots.count());
            self.cut_off(listed_end.max(self.slots.claimed_end()));
        }
        self.destroy_from(self.slots.count(), store);
        self.shrink_to_fit(store);
        self.tables.events.shrink();
    }

    /// Whether [`compact`](Self::compact) would achieve anything.
    fn can_compact(&self) -> bool {
        let Some(last) = self.slots.count().checked_sub(1) else { return false };
        let last = self.slots.state(last);
        let has_ceiling = self.slots.ceiling().is_some();
        let has_holes = self.slots.unloaded().len() > 0;
        let can_cut =
            !last.is_claimed() && (has_ceiling || has_holes || last == SlotState::Retired);
        let has_surplus = self.prefabs.all().map(|prefab| &self.prefabs[prefab]).any(|state| {
            state.free.free().len() > state.policy().prewarm.saturating_sub(state.free.taken())
        });
        can_cut || has_surplus || has_holes && !has_ceiling
    }

    /// Moves the parked objects that each prefab should keep into the lowest vacant slots, and sets
    /// the others aside.
    fn compact(&mut self, store: &mut dyn Store) {
        self.slots.set_ceiling(Some(0));
        for state in self.prefabs.iter_mut() {
            state.free.withdraw_set_aside(true);
            state.turn_on(Options::SHRUNK);
        }
        for slot in 0..self.slots.count() {
            let prefab = self.owner(slot);
            let state = &self.prefabs[prefab];
            if self.slots.state(slot).is_waiting() && state.free.usable() < state.policy().prewarm {
                let lowest = self.slots.raise_ceiling();
                self.trade(slot, lowest);
                store.swap(slot, lowest);
                self.prefabs[prefab].free.take_withdrawn();
                self.prefabs[prefab].free.push(lowest);
            }
        }
        // They were pushed in rising order, and the lowest should be popped first.
        self.prefabs.iter_mut().for_each(|state| state.free.reverse());
        for slot in self.slots.above_ceiling() {
            if self.slots.state(slot) == SlotState::SetAside {
                let free = &mut self.prefabs[self.tables.stock.owner(slot)].free;
                free.take_withdrawn();
                free.put_aside(slot);
            }
        }
    }

    /// Makes the objects from slot `end` on leftovers, and counts them as destroyed.
    pub(super) fn cut_off(&mut self, end: usize) {
        let Self { slots, prefabs, tables, .. } = self;
        for slot in (end..slots.count()).filter(|&slot| slots.state(slot) != SlotState::Unloaded) {
            count(&mut prefabs[tables.stock.owner(slot)].counters.destroyed);
        }
        for prefab in prefabs.all() {
            let free = &mut prefabs[prefab].free;
            let is_own_retired =
                |&slot: &usize| slots.is_worn_out(slot) && tables.stock.owner(slot) == prefab;
            let retired = (end..slots.count()).filter(is_own_retired).take(free.retired()).count();
            free.retain(retired, |slot| slot < end);
            free.find_unused(slots);
        }
        slots.truncate(end);
        let has_set_aside = prefabs.iter_mut().any(|state| !state.free.set_aside().is_empty());
        if !has_set_aside && slots.unloaded().len() == 0 {
            slots.set_ceiling(None);
        }
    }

    /// Makes the slots of a prefab's parked objects nobody's, and counts those objects as destroyed.
    /// `replace` is to put a default in each such slot, and then to call its second argument.
    pub(crate) fn unload(
        &mut self,
        prefab: PrefabIndex,
        replace: &mut dyn FnMut(usize, &mut dyn FnMut()),
    ) -> Result<(), PrefabError> {
        self.start_unloading().map_err(|reason| self.prefabs[prefab].no_room(reason))?;
        self.unlist(prefab);
        for slot in 0..self.tables.stock.len() {
            if self.is_leftover_of(prefab, slot) {
                replace(slot, &mut || self.tables.stock.set_maker(slot, None));
            }
        }
        Ok(())
    }

    pub(super) fn start_unloading(&mut self) -> Result<(), ReserveError> {
        let requested = self.slots.count();
        self.slots.start_unloading().map_err(|_| ReserveError::OutOfMemory { requested })?;
        self.use_tables(Options::UNLOADED)
    }

    /// Makes a prefab's parked objects leftovers in unloaded slots, and counts them as destroyed.
    pub(super) fn unlist(&mut self, prefab: PrefabIndex) {
        self.end_abandoned_loans();
        let state = &mut self.prefabs[prefab];
        for &slot in state.free.free().iter().chain(state.free.set_aside()) {
            self.slots.set_unloaded(slot as usize, true);
            count(&mut state.counters.destroyed);
        }
        state.free.retain(0, |_| false);
    }

    fn is_leftover_of(&self, prefab: PrefabIndex, slot: usize) -> bool {
        matches!(self.slots.state(slot), SlotState::Unloaded | SlotState::Absent)
            && self.tables.stock.maker(slot) == Some(prefab)
    }

    /// Destroys the leftovers of a prefab that is about to get another recipe. Those in unloaded
    /// slots have run `on_destroy` but are still there, and it returns their slots.
    pub(super) fn destroy_leftovers_of(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Vec<u32> {
        let mut end = self.slots.count();
        for slot in self.slots.count()..self.tables.stock.len() {
            if !self.is_leftover_of(prefab, slot) {
                self.tables.stock.swap(slot, end);
                store.swap(slot, end);
                end += 1;
            }
        }
        self.destroy_from(end, store);

        let outdated =
            self.slots.unloaded().iter().filter(|&slot| self.is_leftover_of(prefab, slot));
        let outdated: Vec<u32> = outdated.map(|slot| slot as u32).collect();
        for &slot in &outdated {
            self.tables.stock.set_maker(slot as usize, None);
            store.run_on_destroy(slot as usize, prefab);
        }
        outdated
    }

    /// Destroys the objects from `end` on, which are past the last slot.
    pub(super) fn destroy_from(&mut self, end: usize, store: &mut dyn Store) {
        let drop_them = |(ledger, store): &mut (&mut Self, &mut dyn Store)| {
            ledger.tables.stock.truncate(end);
            store.truncate(end);
        };
        let mut parts = (self, store);
        undo_on_panic(&mut parts, |(ledger, store)| ledger.run_on_destroy(end, *store), drop_them);
        drop_them(&mut parts);
    }

    /// Runs `on_destroy` on the stored objects from `first` on.
    pub(crate) fn run_on_destroy(&self, first: usize, store: &mut dyn Store) {
        for slot in first..self.tables.stock.len() {
            if let Some(maker) = self.tables.stock.maker(slot) {
                store.run_on_destroy(slot, maker);
            }
        }
    }

    /// Gives back all unused memory but that of the events.
    pub(super) fn shrink_to_fit(&mut self, store: &mut dyn Store) {
        store.shrink_to_fit();
        self.tables.shrink_to_fit();
        self.prefabs.iter_mut().for_each(|state| state.free.shrink_to_fit());
        self.slots.shrink_to_fit();
    }
}

/// Moving parked objects.
impl Ledger {
    /// Finds the slot in which the object of `slot`, which is on no list, may join one. The caller
    /// swaps the two objects.
    #[inline]
    pub(super) fn lower(&mut self, slot: usize) -> usize {
        if !self.slots.is_above_ceiling(slot) {
            return slot;
        }
        // Or the slot that is chosen would depend on how soon a dropped queue is noticed.
        self.end_abandoned_loans();
        let lowest = self.slots.raise_ceiling();
        if lowest != slot && !self.slots.unloaded().contains(lowest) {
            self.prefabs[self.tables.stock.owner(lowest)].free.trade_set_aside(slot);
        }
        self.trade(slot, lowest);
        lowest
    }

    /// Lowers the object that was just released from `slot`, and returns its new slot.
    #[cold]
    #[inline(never)]
    pub(super) fn lower_released(&mut self, slot: usize, store: &mut dyn Store) -> usize {
        let prefab = self.owner(slot);
        if self.slots.ceiling().is_none() {
            self.prefabs[prefab].turn_off(Options::SHRUNK);
        }
        if self.slots.state(slot) != SlotState::SetAside {
            return slot;
        }
        self.prefabs[prefab].free.pop_known();
        let lowest = self.lower(slot);
        self.prefabs[prefab].free.push(lowest);
        store.swap(slot, lowest);
        lowest
    }

    /// Trades what is known of the objects in two vacant slots.
    pub(super) fn trade(&mut self, a: usize, b: usize) {
        self.tables.stock.swap(a, b);
        let a_is_unloaded = self.slots.unloaded().contains(a);
        self.slots.set_unloaded(a, self.slots.unloaded().contains(b));
        self.slots.set_unloaded(b, a_is_unloaded);
    }

    /// Releases everything, and makes the slots as those of a new pool called `name`.
    pub(crate) fn restart(&mut self, name: &str, store: &mut dyn Store, caller: Caller) {
        // Handles that are issued again must not inherit the lines of their namesakes.
        self.tables.callers.clear();
        self.release_all(None, store, caller);
        let origin = Origin::of_name(name);
        if origin.first() == self.slots.origin() {
            self.tables.callers.clear();
        }
        self.loans.void();
        self.slots.restart(origin);

        // Each list first holds the slots that its objects should be in, and is popped as they fill.
        let mut unloaded_targets = self.list_as_new()..self.slots.count();
        for prefab in self.prefabs.all() {
            while let Some(slot) = self.prefabs[prefab].free.pop() {
                while self.counted_owner(slot) != Some(prefab) {
                    let target = self.next_target(self.counted_owner(slot), &mut unloaded_targets);
                    self.trade(slot, target);
                    store.swap(slot, target);
                }
            }
        }
        self.list_as_new();
        self.prefabs.iter_mut().for_each(|state| state.free.find_unused(&self.slots));
    }

    /// Gives each prefab the slots that it has in a new pool, and then more for the objects that it
    /// has beyond its prewarm size. Returns one past the last.
    fn list_as_new(&mut self) -> usize {
        let prewarmed = |state: &PrefabState| state.free.slot_count().min(state.policy().prewarm);
        let mut prewarm_end = 0;
        let mut surplus_end = self.prefabs.iter_mut().map(|state| prewarmed(state)).sum();
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.order()[place];
            let state = &mut self.prefabs[prefab];
            let prewarm = prewarm_end..prewarm_end + prewarmed(state);
            let surplus = surplus_end..surplus_end + state.free.slot_count() - prewarm.len();
            prewarm_end = prewarm.end;
            surplus_end = surplus.end;
            state.free.refill(prewarm.chain(surplus));
        }
        surplus_end
    }

    fn counted_owner(&self, slot: usize) -> Option<PrefabIndex> {
        (!self.slots.unloaded().contains(slot)).then(|| self.owner(slot))
    }

    /// The next slot that should have an object of `owner`, and has another.
    fn next_target(&mut self, owner: Option<PrefabIndex>, unloaded: &mut Range<usize>) -> usize {
        loop {
            let next =
                owner.map_or_else(|| unloaded.next(), |prefab| self.prefabs[prefab].free.pop());
            let slot = next.expect("there is a slot for each object");
            if self.counted_owner(slot) != owner {
                return slot;
            }
        }
    }
}
