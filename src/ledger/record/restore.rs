//! The one way from a record back into the ledger, for rewinds and loads. The record must be sound.

use alloc::vec;
use core::panic::Location;

use super::{PrefabRecord, Record, Tick};
use crate::error::{LoadError, ReserveError};
use crate::handle::RawHandle;
use crate::ledger::loans::Loans;
use crate::ledger::prefab::PrefabState;
use crate::ledger::prefabs::Totals;
use crate::ledger::tables::{AgeOrder, Events};
use crate::ledger::{Ledger, Options, PrefabIndex, Prefabs, Store};
use crate::prefab::Cause;
use crate::slots::SlotTable;
use crate::support::memory::Room;

impl Record {
    /// The prefab whose objects hold unloaded slots if no default is to be had: the one that has the
    /// most slots, and so is the likeliest to grow into them.
    fn stand_in(&self, prefabs: &Prefabs) -> PrefabIndex {
        let largest = (0..self.prefabs.len()).max_by_key(|&place| self.prefabs[place].slot_count());
        largest.map_or(prefabs.first(), |place| self.prefab_at(place, prefabs))
    }

    /// Records that the objects in `slots` go and that its own come, but for each that `stays`.
    fn announce(&self, slots: &SlotTable, events: &mut Events, stays: impl Fn(RawHandle) -> bool) {
        let before = (0..slots.count()).filter_map(|slot| slots.holder(slot));
        before.filter(|&own| !stays(own)).for_each(|own| events.push(own, Some(Cause::Released)));
        let after = self.object_slots().map(|slot| self.holder(slot));
        after.filter(|&own| !stays(own)).for_each(|own| events.push(own, None));
    }
}

impl Ledger {
    /// Takes on a record that fits, and moves stored objects so that each slot has one of its prefab. The
    /// prefabs that the record lacks become dormant. A refusal changes nothing that can be seen.
    pub(crate) fn rewind(
        &mut self,
        record: &Record,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        self.stock_up(record, store)?;
        if self.tables.common.has(Options::EVENTS) {
            let held = |handle: RawHandle| self.slots.holder(handle.index()) == Some(handle);
            record.announce(&self.slots, &mut self.tables.events, |own| {
                held(own) && record.holds(own)
            });
        }
        self.restore(record, store);
        Ok(())
    }

    /// Builds, past the last slot, whatever a record needs and the pool lacks. A rewind to it can then
    /// neither fail nor run the caller's code.
    pub(crate) fn stock_up(
        &mut self,
        record: &Record,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        self.reserve_for(record, store)?;
        for place in 0..record.prefabs.len() {
            let prefab = record.prefab_at(place, &self.prefabs);
            for _ in 0..self.missing_objects(record, place) {
                self.push_object(Some(prefab), store);
            }
        }
        let stand_in = (!store.has_default()).then(|| record.stand_in(&self.prefabs));
        while self.tables.stock.len() < record.slots.count as usize {
            self.push_object(stand_in, store);
        }
        Ok(())
    }

    /// A new ledger with this one's prefabs, in the state of a record that fits them. The prefabs
    /// that are registered here and not there start afresh.
    ///
    /// `store` is empty at first. `push_saved` is to push the checkpoint's next object, in slot order.
    pub(crate) fn loaded<S: Store>(
        &self,
        record: &Record,
        seed: u32,
        store: &mut S,
        mut push_saved: impl FnMut(&mut S),
    ) -> Result<Self, LoadError> {
        let mut ledger = Self {
            slots: self.slots.emptied(),
            prefabs: self.prefabs.emptied(),
            tables: self.tables.emptied(),
            loans: Loans::default(),
            seed,
        };
        ledger.reserve_for(record, store)?;
        let stand_in = (!store.has_default()).then(|| record.stand_in(&self.prefabs));
        let mut owners = vec![stand_in; record.slots.count as usize];
        for (place, own) in record.prefabs.iter().enumerate() {
            let prefab = record.prefab_at(place, &self.prefabs);
            own.slots().for_each(|slot| owners[slot as usize] = Some(prefab));
        }
        let mut is_saved = vec![false; owners.len()];
        record.object_slots().for_each(|slot| is_saved[slot as usize] = true);
        for (slot, owner) in owners.into_iter().enumerate() {
            if is_saved[slot] {
                push_saved(store);
                ledger.tables.stock.set_maker(slot, owner);
            } else {
                ledger.push_object(owner, store);
            }
        }
        ledger.finish_load(record, self, store)?;
        Ok(ledger)
    }

    /// Takes on a record whose objects are stored, as the successor of `earlier`.
    fn finish_load(
        &mut self,
        record: &Record,
        earlier: &Self,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        if self.tables.common.has(Options::EVENTS) {
            record.announce(&earlier.slots, &mut self.tables.events, |_| false);
        }
        self.restore(record, store);
        let is_own_order = earlier.prefabs.may_have_had(self.prefabs.order());
        for &prefab in earlier.prefabs.order() {
            self.wake(prefab, store).map_err(LoadError::NoRoom)?;
        }
        if !is_own_order {
            self.prefabs.follow_order_of(&earlier.prefabs);
        }
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.at(place).index();
            let limit = self.prefabs[prefab].policy().most_live();
            self.recycle_down_to(prefab, limit, store, Location::caller());
        }
        // That was no line of the caller's.
        self.tables.callers.clear();
        Ok(())
    }

    /// The objects of the prefab at `place` in the record that the pool has yet to store.
    fn missing_objects(&self, record: &Record, place: usize) -> usize {
        let prefab = record.prefab_at(place, &self.prefabs);
        record.prefabs[place].slot_count().saturating_sub(self.tables.stock.count_of(prefab))
    }

    fn reserve_for(&mut self, record: &Record, store: &mut dyn Store) -> Result<(), LoadError> {
        let slot_count = record.slots.count as usize;
        let missing: usize =
            (0..record.prefabs.len()).map(|place| self.missing_objects(record, place)).sum();
        let stored = Room::exactly(slot_count.max(self.tables.stock.len() + missing));
        let has_holes = !record.unloaded.is_empty();
        let has_timers = !record.timers.is_empty() || !record.paused.is_empty();
        let policies = record.prefabs.iter().filter_map(|own| own.policy.as_ref());
        let options = Options::DEADLINES.when(has_timers) | Options::UNLOADED.when(has_holes);
        let options = policies.map(PrefabState::options_of).fold(options, Options::with);
        let has_room = store.try_reserve(stored)
            && (!has_holes || self.slots.start_unloading().is_ok())
            && self.slots.try_reserve_for(&record.slots).is_ok()
            && (record.suspended().next().is_none() || self.slots.start_holding().is_ok())
            && self.tables.try_grow(options, stored).is_ok()
            && record.prefabs.iter().enumerate().all(|(place, own)| {
                let prefab = record.prefab_at(place, &self.prefabs);
                self.prefabs[prefab].free.try_reserve(Room::exactly(own.slot_count())).is_ok()
            });
        let refused = ReserveError::OutOfMemory { requested: stored.needed() };
        if has_room { Ok(()) } else { Err(LoadError::NoRoom(refused)) }
    }

    /// Stores one more object: one of `maker`, or else a default.
    fn push_object(&mut self, maker: Option<PrefabIndex>, store: &mut dyn Store) {
        let slot = self.tables.stock.len();
        match maker {
            Some(maker) => store.push_new(maker),
            None => store.put_default(slot),
        }
        self.tables.stock.set_maker(slot, maker);
    }

    /// The part of a rewind that cannot fail.
    fn restore(&mut self, record: &Record, store: &mut dyn Store) {
        let Record {
            slots,
            prefabs,
            unloaded,
            now: Tick(now),
            timers,
            paused,
            peak,
            lacks_policies: _,
        } = record;
        self.loans.void();
        self.tables.clear(*now);
        self.slots.restore(slots, record.live(), record.suspended(), unloaded);
        self.prefabs.take_order(prefabs.iter().map(|own| &own.name));

        // With one prefab and no filler, any object does for any slot.
        if self.tables.in_use().has(Options::SHARED | Options::UNLOADED) {
            self.prefabs.iter_mut().for_each(|state| state.free.reset(0, 0, []));
            for (place, own) in prefabs.iter().enumerate() {
                let prefab = record.prefab_at(place, &self.prefabs);
                self.prefabs[prefab].free.reset(0, 0, own.slots());
            }
            self.sort_objects(store);
        }
        for (place, own) in prefabs.iter().enumerate() {
            self.restore_prefab(record.prefab_at(place, &self.prefabs), record, own);
        }
        for prefab in self.prefabs.all() {
            if self.prefabs.is_dormant(prefab) {
                self.restore_prefab(prefab, record, &PrefabRecord::default());
            }
        }
        self.prefabs.set_totals(Totals::new(record.object_count(), *peak as usize));
        timers.iter().for_each(|&(slot, Tick(due))| self.tables.timers.set(slot as usize, due));
        paused.iter().for_each(|&(slot, Tick(left))| self.tables.timers.pause(slot as usize, left));
    }

    fn restore_prefab(&mut self, prefab: PrefabIndex, record: &Record, own: &PrefabRecord) {
        let state = &mut self.prefabs[prefab];
        state.set_policy(record.policy_in_play(own, state));
        state.replacements = own.replacements;
        state.set_peak(own.peak as usize);
        state.counters = own.counters;
        state.suspended = own.suspended.len();
        state.free.reset(own.taken(), own.retired.len(), own.free.iter().copied());
        state.by_age = AgeOrder::default();
        if state.options().has(Options::AGE_ORDER) {
            for &slot in &own.live {
                self.tables.ages.push_newest(&mut state.by_age, slot as usize);
            }
        }
    }
}
