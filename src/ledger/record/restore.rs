//! The one way from a record back into the ledger, for rewinds and loads. The record must be sound.

use alloc::vec;

use super::{PrefabRecord, Record};
use crate::error::{LoadError, ReserveError};
use crate::ledger::loans::Loans;
use crate::ledger::prefabs::Totals;
use crate::ledger::tables::AgeOrder;
use crate::ledger::{Ledger, Options, PrefabIndex, Prefabs, Store};
use crate::support::memory::Room;

impl Record {
    /// Checks that `prefabs` has each of the record's, with a limit that its objects fit.
    pub(crate) fn check_fit(&self, prefabs: &Prefabs) -> Result<(), LoadError> {
        for (place, own) in self.prefabs.iter().enumerate() {
            let prefab = prefabs.find_near(&own.name, place).map_err(LoadError::Prefab)?;
            let limit = prefabs[prefab].policy().most_live();
            if own.taken() > limit {
                return Err(LoadError::OverLimit {
                    prefab: own.name.clone(),
                    live: own.taken(),
                    limit,
                });
            }
        }
        Ok(())
    }

    /// Which of `prefabs` is at `place` in a record that fits them.
    fn prefab_at(&self, place: usize, prefabs: &Prefabs) -> PrefabIndex {
        prefabs.find_near(&self.prefabs[place].name, place).expect("the record fits")
    }

    /// The prefab whose objects hold unloaded slots if no default is to be had: the one that has the
    /// most slots, and so is the likeliest to grow into them.
    fn stand_in(&self, prefabs: &Prefabs) -> PrefabIndex {
        let largest = (0..self.prefabs.len()).max_by_key(|&place| self.prefabs[place].slot_count());
        largest.map_or(prefabs.first(), |place| self.prefab_at(place, prefabs))
    }
}

impl Ledger {
    /// Takes on a record, and moves stored objects so that each slot has one of its prefab. The
    /// prefabs that the record lacks become dormant. A refusal changes nothing that can be seen.
    pub(crate) fn rewind(
        &mut self,
        record: &Record,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        self.stock_up(record, store)?;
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
        record.check_fit(&self.prefabs)?;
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
        store: &mut S,
        mut push_saved: impl FnMut(&mut S),
    ) -> Result<Self, LoadError> {
        let mut ledger = Self {
            slots: self.slots.emptied(),
            prefabs: self.prefabs.emptied(),
            tables: self.tables.emptied(),
            loans: Loans::default(),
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
        ledger.restore(record, store);
        for &prefab in self.prefabs.order() {
            ledger.wake(prefab, store).map_err(LoadError::NoRoom)?;
        }
        ledger.prefabs.follow_order_of(&self.prefabs);
        Ok(ledger)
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
        let options = Options::DEADLINES.when(has_timers) | Options::UNLOADED.when(has_holes);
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
        let Record { slots, prefabs, unloaded, now, timers, paused, peak } = record;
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
            self.restore_prefab(record.prefab_at(place, &self.prefabs), own);
        }
        for prefab in self.prefabs.all() {
            if self.prefabs.is_dormant(prefab) {
                self.restore_prefab(prefab, &PrefabRecord::default());
            }
        }
        self.prefabs.set_totals(Totals::new(record.object_count(), *peak as usize));
        timers.iter().for_each(|&(slot, deadline)| self.tables.timers.set(slot as usize, deadline));
        paused.iter().for_each(|&(slot, ticks)| self.tables.timers.pause(slot as usize, ticks));
    }

    fn restore_prefab(&mut self, prefab: PrefabIndex, record: &PrefabRecord) {
        let PrefabRecord { name: _, live, suspended, free, retired, peak, counters } = record;
        let state = &mut self.prefabs[prefab];
        state.set_peak(*peak as usize);
        state.counters = *counters;
        state.suspended = suspended.len();
        state.free.reset(record.taken(), retired.len(), free.iter().copied());
        state.by_age = AgeOrder::EMPTY;
        if state.options().has(Options::AGE_ORDER) {
            live.iter()
                .for_each(|&slot| self.tables.ages.push_newest(&mut state.by_age, slot as usize));
        }
    }
}
