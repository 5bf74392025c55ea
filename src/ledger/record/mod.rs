//! The ledger as plain data, and the way back. Equal states have equal records.

mod fit;
mod restore;

use alloc::sync::Arc;
use alloc::vec::Vec;

pub(crate) use self::fit::Way;
pub(crate) use super::prefab::Counters;
use super::{Ledger, Options};
use crate::handle::RawHandle;
use crate::prefab::Policy;
use crate::report::Stats;
use crate::slots::{SlotRecord, SlotState};

/// A pool with no prefab has the default. Its fields, in this order, are those of save format 4.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Ledger", deny_unknown_fields))]
pub(crate) struct Record {
    pub(crate) slots: SlotRecord,
    /// The registered ones, in their order.
    pub(crate) prefabs: Vec<PrefabRecord>,
    pub(crate) unloaded: Vec<u32>,
    pub(crate) now: Tick,
    /// Live slots and their deadlines, by slot.
    pub(crate) timers: Vec<(u32, Tick)>,
    /// Suspended slots and the ticks that their timers have left, by slot.
    pub(crate) paused: Vec<(u32, Tick)>,
    pub(crate) peak: u32,
    /// It was read from formats 1 to 3, which leave a pool's policies as they are.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) lacks_policies: Uncompared,
}

/// A time on a pool's clock, or a length of time. Deadlines saturate, so `u64::MAX` is an ordinary one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tick(pub(crate) u64);

/// A fact about where a record came from, which is no part of its state.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Uncompared(pub(crate) bool);

impl PartialEq for Uncompared {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Prefab", deny_unknown_fields))]
pub(crate) struct PrefabRecord {
    pub(crate) name: Arc<str>,
    /// The oldest first if the prefab keeps age order, and in slot order if not.
    pub(crate) live: Vec<u32>,
    /// In slot order.
    pub(crate) suspended: Vec<u32>,
    /// The next to be used first.
    pub(crate) free: Vec<u32>,
    pub(crate) retired: Vec<u32>,
    pub(crate) peak: u32,
    pub(crate) counters: Counters,
    /// The one that was set in play, if any was.
    #[cfg_attr(feature = "serde", serde(default, with = "crate::save::policy"))]
    pub(crate) policy: Option<Policy>,
    pub(crate) replacements: u32,
}

impl PrefabRecord {
    pub(crate) fn taken(&self) -> usize {
        self.live.len() + self.suspended.len()
    }

    fn slots(&self) -> impl Iterator<Item = u32> {
        self.live.iter().chain(&self.suspended).chain(&self.free).chain(&self.retired).copied()
    }

    fn slot_count(&self) -> usize {
        self.taken() + self.free.len() + self.retired.len()
    }

    pub(crate) fn stats(&self) -> Stats {
        self.counters.complete(Stats {
            live: self.live.len(),
            suspended: self.suspended.len(),
            parked: self.free.len(),
            retired: self.retired.len(),
            peak: self.peak as usize,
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
    fn live(&self) -> impl Iterator<Item = u32> {
        self.prefabs.iter().flat_map(|prefab| &prefab.live).copied()
    }

    pub(crate) fn suspended(&self) -> impl Iterator<Item = u32> {
        self.prefabs.iter().flat_map(|prefab| &prefab.suspended).copied()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.prefabs.iter().map(|prefab| &*prefab.name)
    }

    /// The handle of a slot that is live or suspended.
    fn holder(&self, slot: u32) -> RawHandle {
        let generation = self.slots.origin.wrapping_add(self.slots.steps[slot as usize]);
        // A suspended slot is one past its handle.
        RawHandle::new(slot as usize, generation.wrapping_sub(1 - generation % 2))
    }

    /// Whether `handle` is that of a live or a suspended object.
    fn holds(&self, handle: RawHandle) -> bool {
        let slot = handle.index() as u32;
        let is_suspended = |own: &PrefabRecord| own.suspended.binary_search(&slot).is_ok();
        slot < self.slots.count
            && self.holder(slot) == handle
            && (self.slots.steps[slot as usize] % 2 == 1 || self.prefabs.iter().any(is_suspended))
    }

    /// The slots whose objects a checkpoint holds, in its order: the live, and then the suspended.
    pub(crate) fn object_slots(&self) -> impl Iterator<Item = u32> {
        self.live().chain(self.suspended())
    }

    /// The positions among those slots, that of the lowest slot first.
    pub(crate) fn objects_by_slot(&self) -> Vec<usize> {
        let mut order: Vec<_> = self.object_slots().zip(0..).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, position)| position).collect()
    }

    pub(crate) fn object_count(&self) -> usize {
        self.prefabs.iter().map(PrefabRecord::taken).sum()
    }

    /// The most objects that have been live, as far as the slots that there are now can hold them.
    pub(crate) fn most_live_yet(&self) -> usize {
        self.peak.min(self.slots.count) as usize
    }

    /// Becomes the record of `ledger`, as it would be if its open queues were dropped.
    pub(crate) fn take(&mut self, ledger: &Ledger) {
        let Ledger { slots, prefabs, tables, loans: _, seed: _ } = ledger;
        if prefabs.order().is_empty() {
            return *self = Self::default();
        }
        self.lacks_policies = Uncompared(false);
        slots.record_into(&mut self.slots);
        refill(&mut self.unloaded, 0, slots.unloaded().iter().map(|slot| slot as u32));
        self.now = Tick(tables.timers.now());
        self.peak = prefabs.peak() as u32;
        let if_held = |most| if slots.held().is_started() { most } else { 0 };

        // First what each prefab has in lists of its own.
        self.prefabs.resize_with(prefabs.order().len(), PrefabRecord::default);
        for (&prefab, record) in prefabs.order().iter().zip(&mut self.prefabs) {
            let state = &prefabs[prefab];
            let by_age = ledger.oldest_first(prefab).into_iter().flatten().map(|slot| slot as u32);
            let most_taken = state.peak().min(state.free.slot_count());
            record.name.clone_from(state.name());
            refill(&mut record.live, most_taken, by_age);
            refill(&mut record.suspended, if_held(most_taken), []);
            refill(&mut record.free, state.free.slot_count(), state.free.free().iter().copied());
            record.retired.clear();
            record.peak = state.peak() as u32;
            record.counters = state.counters;
            record.policy = state.policy_in_play();
            record.replacements = state.replacements;
        }

        // Then what takes a pass over the slots.
        let place =
            |slot| prefabs.place(ledger.owner(slot)).expect("a dormant prefab has no slots");
        let most_timers =
            if tables.in_use().has(Options::DEADLINES) { self.most_live_yet() } else { 0 };
        refill(&mut self.timers, most_timers, []);
        refill(&mut self.paused, if_held(most_timers), []);
        for slot in slots.live().runs().flatten() {
            if !prefabs[ledger.owner(slot)].options().has(Options::AGE_ORDER) {
                self.prefabs[place(slot)].live.push(slot as u32);
            }
            self.timers.extend(tables.timers.deadline(slot).map(|due| (slot as u32, Tick(due))));
        }
        for slot in slots.held().iter() {
            self.prefabs[place(slot)].suspended.push(slot as u32);
            self.paused.extend(tables.timers.paused(slot).map(|left| (slot as u32, Tick(left))));
        }
        for (_, slot) in ledger.lent_slots() {
            self.prefabs[place(slot as usize)].free.push(slot);
        }
        if prefabs.all().any(|prefab| prefabs[prefab].free.retired() > 0) {
            for slot in (0..slots.count()).filter(|&slot| slots.state(slot) == SlotState::Retired) {
                self.prefabs[place(slot)].retired.push(slot as u32);
            }
        }
    }
}
