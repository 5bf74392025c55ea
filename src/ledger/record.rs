//! The ledger as plain data. Equal states have equal records.

use alloc::sync::Arc;
use alloc::vec::Vec;

pub(crate) use super::prefab::Counters;
use super::{Ledger, Options};
use crate::slots::{FreeRecord, SlotRecord, SlotState};
use crate::stats::Stats;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) slots: SlotRecord,
    /// The registered ones, in their order.
    pub(crate) prefabs: Vec<PrefabRecord>,
    pub(crate) now: u64,
    /// Slots and their deadlines, by slot.
    pub(crate) timers: Vec<(u32, u64)>,
    pub(crate) peak: usize,
    pub(crate) unloaded: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PrefabRecord {
    pub(crate) name: Arc<str>,
    /// The oldest first if the prefab keeps age order, and in slot order if not.
    pub(crate) live: Vec<u32>,
    /// In slot order.
    pub(crate) suspended: Vec<Suspended>,
    pub(crate) free: FreeRecord,
    pub(crate) set_aside: Vec<u32>,
    pub(crate) retired: Vec<u32>,
    pub(crate) peak: usize,
    pub(crate) counters: Counters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Suspended {
    pub(crate) slot: u32,
    pub(crate) ticks_left: Option<u64>,
}

impl PrefabRecord {
    pub(super) fn suspended_slots(&self) -> impl Iterator<Item = u32> {
        self.suspended.iter().map(|suspended| suspended.slot)
    }

    /// The slots of its live objects, and then of its suspended ones.
    pub(super) fn taken_slots(&self) -> impl Iterator<Item = u32> {
        self.live.iter().copied().chain(self.suspended_slots())
    }

    pub(super) fn taken(&self) -> usize {
        self.live.len() + self.suspended.len()
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = usize> {
        let idle = self.set_aside.iter().chain(&self.retired).copied();
        self.taken_slots().chain(self.free.slots()).chain(idle).map(|slot| slot as usize)
    }

    pub(super) fn slot_count(&self) -> usize {
        self.taken() + self.free.len() + self.set_aside.len() + self.retired.len()
    }

    pub(crate) fn stats(&self) -> Stats {
        self.counters.complete(Stats {
            live: self.live.len(),
            suspended: self.suspended.len(),
            parked: self.free.len() + self.set_aside.len(),
            retired: self.retired.len(),
            peak: self.peak,
            ..Stats::default()
        })
    }
}

/// Replaces the items of `list`. It gets room for `most`, so that it need not grow next time.
fn refill<X>(list: &mut Vec<X>, most: usize, items: impl IntoIterator<Item = X>) {
    list.clear();
    list.reserve(most);
    list.extend(items);
}

impl Record {
    pub(super) fn live(&self) -> impl Iterator<Item = u32> {
        self.prefabs.iter().flat_map(|prefab| &prefab.live).copied()
    }

    pub(super) fn suspended(&self) -> impl Iterator<Item = &Suspended> {
        self.prefabs.iter().flat_map(|prefab| &prefab.suspended)
    }

    pub(crate) fn has_suspended(&self) -> bool {
        self.suspended().next().is_some()
    }

    /// The slots whose objects a checkpoint holds, in its order: the live, and then the suspended.
    pub(crate) fn object_slots(&self) -> impl Iterator<Item = u32> {
        self.live().chain(self.suspended().map(|suspended| suspended.slot))
    }

    pub(crate) fn object_count(&self) -> usize {
        self.prefabs.iter().map(PrefabRecord::taken).sum()
    }

    /// The most objects that have been live, as far as the slots that there are now can hold them.
    pub(crate) fn most_live_yet(&self) -> usize {
        self.peak.min(self.slots.count as usize)
    }

    /// Becomes the record of `ledger`, as it would be if its open queues were dropped. It takes time
    /// for the slots that have been used, and none for the others.
    pub(crate) fn take(&mut self, ledger: &Ledger) {
        let Ledger { slots, prefabs, tables, loans } = ledger;
        self.now = tables.timers.now();
        self.peak = prefabs.peak();
        refill(&mut self.unloaded, 0, slots.unloaded().iter().map(|slot| slot as u32));

        // First what each prefab has in lists of its own.
        self.prefabs.resize_with(prefabs.order().len(), PrefabRecord::default);
        for (&prefab, record) in prefabs.order().iter().zip(&mut self.prefabs) {
            let PrefabRecord { name, live, suspended, free, set_aside, retired, peak, counters } =
                record;
            let state = &prefabs[prefab];
            name.clone_from(state.name());
            let by_age = ledger.oldest_first(prefab).into_iter().flatten().map(|slot| slot as u32);
            let most_taken = state.peak().min(state.free.slot_count());
            refill(live, most_taken, by_age);
            refill(suspended, if slots.held().is_started() { most_taken } else { 0 }, []);
            state.free.record_into(free, slots);
            set_aside.clear();
            retired.clear();
            *peak = state.peak();
            *counters = state.counters;
        }
        self.slots.reserve_runs(self.prefabs.iter().map(|own| own.free.most_runs()).sum());
        slots.record_into(&mut self.slots, self.prefabs.iter().flat_map(|own| own.free.unused()));

        // Then what takes a pass over the slots.
        let place =
            |slot| prefabs.place(ledger.owner(slot)).expect("a dormant prefab has no slots");
        let most_timers =
            if tables.in_use().has(Options::DEADLINES) { self.most_live_yet() } else { 0 };
        refill(&mut self.timers, most_timers, []);
        for slot in slots.live().runs().flatten() {
            if !prefabs[ledger.owner(slot)].options().has(Options::AGE_ORDER) {
                self.prefabs[place(slot)].live.push(slot as u32);
            }
            self.timers
                .extend(tables.timers.deadline(slot).map(|deadline| (slot as u32, deadline)));
        }
        for slot in slots.held().iter() {
            let suspended = Suspended { slot: slot as u32, ticks_left: tables.timers.paused(slot) };
            self.prefabs[place(slot)].suspended.push(suspended);
        }
        for (_, slot) in loans.slots().filter(|&(_, slot)| !slots.is_above_ceiling(slot as usize)) {
            self.prefabs[place(slot as usize)].free.push(slot);
        }
        for slot in slots.above_ceiling() {
            if matches!(slots.state(slot), SlotState::SetAside | SlotState::Lent) {
                self.prefabs[place(slot)].set_aside.push(slot as u32);
            }
        }
        if prefabs.all().any(|prefab| prefabs[prefab].free.retired() > 0) {
            let is_retired = |&slot: &usize| slots.state(slot) == SlotState::Retired;
            for slot in self.slots.recorded().flatten().filter(is_retired) {
                self.prefabs[place(slot)].retired.push(slot as u32);
            }
        }
    }
}
