//! The one way from a record back into the ledger, for rewinds and loads. The record must be sound.

use alloc::vec;

use super::loans::Loans;
use super::prefabs::Totals;
use super::record::{PrefabRecord, Record, Suspended};
use super::tables::AgeOrder;
use super::{Ledger, Options, PrefabIndex, Prefabs, Store};
use crate::error::{LoadError, ReserveError};
use crate::memory::Room;
use crate::slots::OffStack;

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
        let slot_count = |&prefab: &PrefabIndex| {
            let own = self.prefabs.iter().find(|own| own.name == *prefabs[prefab].name());
            own.map_or(0, PrefabRecord::slot_count)
        };
        prefabs.all().max_by_key(slot_count).unwrap_or_default()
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
                self.push_object(Some(prefab), record, store);
            }
        }
        while self.tables.stock.len() < record.slots.count as usize {
            self.push_object(None, record, store);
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
        let mut owners = vec![None; record.slots.count as usize];
        for (place, own) in record.prefabs.iter().enumerate() {
            let prefab = record.prefab_at(place, &self.prefabs);
            own.slots().for_each(|slot| owners[slot] = Some(prefab));
        }
        let mut is_saved = vec![false; owners.len()];
        record.object_slots().for_each(|slot| is_saved[slot as usize] = true);
        for (slot, owner) in owners.into_iter().enumerate() {
            if is_saved[slot] {
                push_saved(store);
                ledger.tables.stock.set_maker(slot, owner);
            } else {
                ledger.push_object(owner, record, store);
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
        let counted = self.prefabs[prefab].free.slot_count();
        let missing = record.prefabs[place].slot_count().saturating_sub(counted);
        let stock = &self.tables.stock;
        let leftovers = self.slots.unloaded().iter().chain(self.slots.count()..stock.len());
        missing - leftovers.filter(|&slot| stock.maker(slot) == Some(prefab)).take(missing).count()
    }

    fn reserve_for(&mut self, record: &Record, store: &mut dyn Store) -> Result<(), LoadError> {
        let slot_count = record.slots.count as usize;
        let missing: usize =
            (0..record.prefabs.len()).map(|place| self.missing_objects(record, place)).sum();
        let stored = Room::exactly(slot_count.max(self.tables.stock.len() + missing));
        let has_holes = !record.unloaded.is_empty();
        let has_timers =
            !record.timers.is_empty() || record.suspended().any(|own| own.ticks_left.is_some());
        let options = Options::DEADLINES.when(has_timers) | Options::UNLOADED.when(has_holes);
        let has_room = store.try_reserve(stored)
            && (!has_holes || self.slots.start_unloading().is_ok())
            && self.slots.try_reserve(Room::exactly(record.slots.known())).is_ok()
            && (!record.has_suspended() || self.slots.start_holding().is_ok())
            && self.tables.try_grow(options, stored).is_ok()
            && record.prefabs.iter().enumerate().all(|(place, own)| {
                let prefab = record.prefab_at(place, &self.prefabs);
                self.prefabs[prefab].free.try_reserve_for(&own.free, own.slot_count()).is_ok()
            });
        let refused = ReserveError::OutOfMemory { requested: stored.needed() };
        if has_room { Ok(()) } else { Err(LoadError::NoRoom(refused)) }
    }

    /// Stores one more object: one of `owner`, or something to hold an unloaded slot.
    fn push_object(&mut self, owner: Option<PrefabIndex>, record: &Record, store: &mut dyn Store) {
        let maker =
            owner.or_else(|| (!store.push_default()).then(|| record.stand_in(&self.prefabs)));
        if let Some(maker) = maker {
            store.push_new(maker);
        }
        self.tables.stock.set_maker(self.tables.stock.len(), maker);
    }

    /// The part of a rewind that cannot fail.
    fn restore(&mut self, record: &Record, store: &mut dyn Store) {
        let Record { slots, prefabs, now, timers, peak, unloaded } = record;
        self.loans.void();
        self.tables.clear(&self.slots, *now);
        if self.slots.origin() != slots.origin {
            self.prefabs.iter_mut().for_each(|state| state.free.forget_unused());
        }
        self.slots.restore(slots, record.live(), record.suspended().map(|own| own.slot));
        self.prefabs.take_order(prefabs.iter().map(|own| &own.name));

        for (place, own) in prefabs.iter().enumerate() {
            self.restore_prefab(record.prefab_at(place, &self.prefabs), own, store);
        }
        for prefab in self.prefabs.all() {
            if self.prefabs.is_dormant(prefab) && self.prefabs[prefab].stats() != Default::default()
            {
                self.restore_prefab(prefab, &PrefabRecord::default(), store);
            }
            self.prefabs[prefab].turn_on(Options::SHRUNK.when(slots.ceiling.is_some()));
        }
        self.prefabs.set_totals(Totals::new(record.object_count(), *peak));
        for &(slot, deadline) in timers {
            self.prefabs[self.tables.stock.owner(slot as usize)].turn_on(Options::DEADLINES);
            self.tables.timers.set(slot as usize, deadline);
        }
        unloaded.iter().for_each(|&slot| self.slots.set_unloaded(slot as usize, true));
    }

    fn restore_prefab(
        &mut self,
        prefab: PrefabIndex,
        record: &PrefabRecord,
        store: &mut dyn Store,
    ) {
        let PrefabRecord { name: _, live, suspended, free, set_aside, retired, peak, counters } =
            record;
        let state = &mut self.prefabs[prefab];
        state.set_peak(*peak);
        state.counters = *counters;
        state.suspended = suspended.len();
        for &Suspended { slot, ticks_left } in suspended {
            if let Some(ticks_left) = ticks_left {
                state.turn_on(Options::DEADLINES);
                self.tables.timers.pause(slot as usize, ticks_left);
            }
        }
        state.by_age = AgeOrder::EMPTY;
        if state.options().has(Options::AGE_ORDER) {
            live.iter()
                .for_each(|&slot| self.tables.ages.push_newest(&mut state.by_age, slot as usize));
        }

        // With one prefab and no placeholder, any object does for any slot.
        let could_differ = self.tables.in_use().has(Options::SHARED | Options::UNLOADED);
        let is_other = |slot: u32| self.tables.stock.maker(slot as usize) != Some(prefab);
        let vacant = [free.listed(), set_aside, retired].into_iter().flatten().copied();
        let mut has_others = could_differ && record.taken_slots().chain(vacant).any(is_other);
        let others = OffStack { taken: record.taken(), retired: retired.len(), set_aside };
        state.free.restore(free, others, &mut self.slots, |mut rewritten| {
            has_others = has_others || could_differ && rewritten.any(is_other);
        });
        if has_others {
            self.gather_objects(prefab, record, store);
        }
    }

    /// Puts an object of `prefab` in each of its slots that has another.
    fn gather_objects(
        &mut self,
        prefab: PrefabIndex,
        record: &PrefabRecord,
        store: &mut dyn Store,
    ) {
        let stock = &mut self.tables.stock;
        let wanted = self.tables.visits.scratch();
        wanted.clear_from(0);
        record.slots().for_each(|slot| wanted.insert(slot));

        // Which parked object a spawn gets can be seen, so this order is as fixed as the handles
        // are. The never-used run at the bottom of the free list comes last.
        let free = self.prefabs[prefab].free.free();
        let is_unused = |slot: u32| self.slots.is_unused(slot as usize);
        let last_run =
            free.chunk_by(|&a, &b| a + 1 == b && is_unused(a) && is_unused(b)).next_back();
        let (used, unused) = free.split_at(
            free.len() - last_run.filter(|run| is_unused(run[0])).map_or(0, <[u32]>::len),
        );
        let vacant =
            [used, &record.set_aside, &record.retired, unused].into_iter().flatten().copied();
        let mut candidates = 0..stock.len();
        for slot in record.taken_slots().chain(vacant).map(|slot| slot as usize) {
            if stock.maker(slot) != Some(prefab) {
                let is_astray =
                    |&other: &usize| stock.maker(other) == Some(prefab) && !wanted.contains(other);
                let astray = candidates.find(is_astray).expect("the missing objects were stored");
                stock.swap(astray, slot);
                store.swap(astray, slot);
            }
        }
    }
}
