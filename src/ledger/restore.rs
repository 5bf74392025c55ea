//! The one way from a record back into the ledger, for loads and rewinds.
//!
//! It has three steps: `check_fit`, then `reserve_for_record`, and then, once the pool stores the
//! objects that the record needs, `restore`, which cannot fail. The record itself must be sound.

use super::capacity::ReserveObjects;
use super::prefabs::PrefabState;
use super::record::{PrefabRecord, Record};
use super::{Ledger, Options, PrefabIndex, Swap, Totals};
use crate::error::{LoadError, ReserveError};
use crate::memory::Room;
use crate::slots::generation::Origin;

impl Ledger {
    /// This ledger's prefabs and options, with no slots.
    pub(crate) fn emptied(&self) -> Self {
        let emptied = |state: &PrefabState| {
            PrefabState::new(state.name.clone(), state.tag, state.policy(), state.tables.emptied())
        };
        Self {
            slots: self.slots.emptied(Origin::of_name(self.name(PrefabIndex::FIRST))),
            prefabs: self.prefabs.iter().map(emptied).collect(),
            totals: Totals::NONE,
            tables: self.tables.emptied(),
            loans: alloc::vec::Vec::new(),
            stored: 0,
            now: 0,
        }
    }

    /// The record of this pool before it had any prefab.
    pub(crate) fn blank_record(&self) -> Record {
        let mut record = Record::default();
        record.slots.origin = Origin::of_name(self.name(PrefabIndex::FIRST)).first();
        record
    }

    pub(crate) fn check_fit(&self, record: &Record) -> Result<(), LoadError> {
        for (place, PrefabRecord { name, live, .. }) in record.prefabs.iter().enumerate() {
            let index = self.match_prefab(record, place).map_or_else(|| self.find_prefab(name), Ok);
            let (live, limit) =
                (live.len(), self.policy(index.map_err(LoadError::Prefab)?).most_live());
            if live > limit {
                return Err(LoadError::OverLimit { prefab: name.clone(), live, limit });
            }
        }
        Ok(())
    }

    /// The prefab at `place` in the record. It is nearly always at the same place here.
    fn match_prefab(&self, record: &Record, place: usize) -> Option<PrefabIndex> {
        let name = &record.prefabs[place].name;
        let is_in_place = self.prefabs.get(place).is_some_and(|state| state.name == *name);
        if is_in_place { Some(PrefabIndex::new(place)) } else { self.position(name) }
    }

    fn matched<'a>(&self, record: &'a Record, place: usize) -> (PrefabIndex, &'a PrefabRecord) {
        (self.match_prefab(record, place).expect("the record fits"), &record.prefabs[place])
    }

    /// The objects of the prefab at `place` in the record that the pool has yet to store.
    pub(crate) fn missing_objects(&self, record: &Record, place: usize) -> (PrefabIndex, usize) {
        let (index, own) = self.matched(record, place);
        let leftovers = self.tables.unloaded().iter().chain(self.slots.count()..self.stored);
        let missing = own.objects().saturating_sub(self.prefabs[index.get()].objects);
        (
            index,
            missing
                - leftovers.filter(|&slot| self.maker(slot) == Some(index)).take(missing).count(),
        )
    }

    /// The prefab whose objects hold unloaded slots if no placeholder is to be had: the one that is
    /// most in use.
    pub(crate) fn stand_in(&self, record: &Record) -> PrefabIndex {
        let objects = |prefab: &PrefabIndex| {
            record
                .prefabs
                .iter()
                .find(|own| own.name == *self.name(*prefab))
                .map_or(0, PrefabRecord::objects)
        };
        self.prefabs().max_by_key(objects).unwrap_or_default()
    }

    pub(crate) fn reserve_for_record(
        &mut self,
        record: &Record,
        objects: ReserveObjects<'_>,
    ) -> Result<(), LoadError> {
        let missing: usize =
            (0..record.prefabs.len()).map(|place| self.missing_objects(record, place).1).sum();
        let stored = Room::exactly((self.stored + missing).max(record.slots.count as usize));
        let options = Options::DEADLINES.when(!record.timers.is_empty())
            | Options::UNLOADED.when(!record.unloaded.is_empty());
        let has_room = objects(stored)
            && self.slots.try_reserve(Room::exactly(record.slots.known())).is_ok()
            && self.tables.try_grow(options, stored).is_ok()
            && (0..record.prefabs.len()).all(|place| {
                let (index, own) = self.matched(record, place);
                self.prefabs[index.get()].free.try_reserve_total(own.objects()).is_ok()
            });
        has_room
            .then_some(())
            .ok_or(LoadError::NoRoom(ReserveError::OutOfMemory { requested: stored.needed() }))
    }

    /// Notes one more object past the last slot: one that `maker` made, or a placeholder.
    pub(crate) fn store(&mut self, maker: Option<PrefabIndex>) {
        self.tables.set_owner(self.stored, maker.unwrap_or_default());
        self.tables.unloaded_mut().set_placeholder(self.stored, maker.is_none());
        self.stored += 1;
    }

    /// The prefab of each slot of the record, or `None` for one that is unloaded.
    pub(crate) fn owners_in(&self, record: &Record) -> alloc::vec::Vec<Option<PrefabIndex>> {
        let mut owners = alloc::vec![None; record.slots.count as usize];
        for (index, own) in (0..record.prefabs.len()).map(|place| self.matched(record, place)) {
            own.slots(0).for_each(|slot| owners[slot] = Some(index));
        }
        owners
    }

    /// Takes on the record, and moves stored objects so that each slot has one of its prefab. The
    /// prefabs that the record lacks become dormant.
    pub(crate) fn restore(&mut self, record: &Record, swap: &mut dyn FnMut(Swap)) {
        let Record { slots, prefabs, now, timers, peak, unloaded } = record;
        self.void_loans();
        self.tables.clear(self.slots.live());
        self.prefabs.iter_mut().for_each(|state| state.is_dormant = true);
        for place in 0..prefabs.len() {
            let (index, own) = self.matched(record, place);
            let kept = self.still_unused(index, own, slots.origin);
            self.gather_objects(index, own, kept, swap);
            self.prefabs[index.get()].restore(own, kept);
            self.prefabs[index.get()].is_dormant = false;
        }
        self.slots.restore(slots, record.live());

        (self.now, self.totals) =
            (*now, Totals { live: record.live_count(), peak: *peak, ..Totals::NONE });
        let shrunk = Options::SHRUNK.when(self.slots.ceiling().is_some());
        for state in &mut self.prefabs {
            state.tables.turn_on(shrunk);
            if state.is_dormant {
                state.restore(&PrefabRecord::default(), 0);
            }
        }
        if let [only] = &mut self.prefabs[..] {
            only.counters.peak = if only.is_dormant { 0 } else { *peak };
        }
        for (place, own) in prefabs.iter().enumerate() {
            let index = self.matched(record, place).0;
            self.prefabs[index.get()].restore_unused(own, &mut self.slots);
            let tables = &mut self.prefabs[index.get()].tables;
            if tables.options().has(Options::AGE_ORDER) {
                own.live.iter().for_each(|&slot| self.tables.push_newest(tables, slot as usize));
            }
        }
        for &(slot, deadline) in timers {
            let tables = &mut self.prefabs[self.tables.owner(slot as usize).get()].tables;
            self.tables.set_deadline(tables, slot as usize, deadline, *now);
        }
        unloaded.iter().for_each(|&slot| self.tables.unloaded_mut().set(slot as usize, true));
    }

    /// How many of the record's unused slots the prefab still has so. They need no work, however
    /// much was prewarmed.
    fn still_unused(&self, prefab: PrefabIndex, own: &PrefabRecord, origin: u32) -> usize {
        let unused = self.prefabs[prefab.get()].unused(&self.slots);
        let is_same_run = self.slots.origin() == origin && unused.end == own.unused.end;
        if is_same_run { unused.len().min(own.unused.len()) } else { 0 }
    }

    /// Puts an object of `prefab` in each of its slots that has another.
    fn gather_objects(
        &mut self,
        prefab: PrefabIndex,
        own: &PrefabRecord,
        kept: usize,
        swap: &mut dyn FnMut(Swap),
    ) {
        let could_differ = self.tables.in_use().has(Options::SHARED | Options::UNLOADED);
        if !could_differ || own.slots(kept).all(|slot| self.maker(slot) == Some(prefab)) {
            return;
        }
        let wanted = self.tables.scratch();
        wanted.clear_from(0);
        own.slots(0).for_each(|slot| wanted.insert(slot));
        let mut others = 0..self.stored;
        for to in own.slots(kept) {
            if self.maker(to) != Some(prefab) {
                let is_spare = |&slot: &usize| {
                    self.maker(slot) == Some(prefab) && !self.tables.scratch().contains(slot)
                };
                let from = others.find(is_spare).expect("the missing objects were stored");
                self.tables.swap_parked(from, to);
                swap(Swap { from, to });
            }
        }
    }

    pub(crate) fn is_dormant(&self, prefab: PrefabIndex) -> bool {
        self.prefabs[prefab.get()].is_dormant
    }

    /// Whether a rewind went back to before the pool was made.
    pub(crate) fn is_all_dormant(&self) -> bool {
        self.prefabs.iter().all(|state| state.is_dormant)
    }

    /// Its prewarm must follow. A pool that is made anew starts its clock anew.
    pub(crate) fn wake(&mut self, prefab: PrefabIndex) {
        if self.is_all_dormant() {
            self.now = 0;
        }
        self.prefabs[prefab.get()].is_dormant = false;
    }
}
