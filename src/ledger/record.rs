//! The ledger as plain data. Equal states have equal records.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

pub(crate) use super::prefabs::Counters;
use super::{Ledger, Options, PrefabIndex};
use crate::slots::record::{SlotRecord, between};
use crate::stats::Stats;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) slots: SlotRecord,
    pub(crate) prefabs: Vec<PrefabRecord>,
    pub(crate) now: u64,
    /// By slot.
    pub(crate) timers: Vec<(u32, u64)>,
    pub(crate) peak: usize,
    pub(crate) unloaded: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PrefabRecord {
    pub(crate) name: Arc<str>,
    /// The oldest first if the prefab keeps age order, and in slot order if not.
    pub(crate) live: Vec<u32>,
    /// The free list is these and then `unused`.
    pub(crate) free: Vec<u32>,
    pub(crate) unused: Range<u32>,
    pub(crate) set_aside: Vec<u32>,
    pub(crate) retired: Vec<u32>,
    pub(crate) counters: Counters,
}

impl Record {
    /// The live slots, in the order in which a checkpoint holds their objects.
    pub(crate) fn live(&self) -> impl Iterator<Item = u32> {
        self.prefabs.iter().flat_map(|prefab| &prefab.live).copied()
    }

    pub(crate) fn live_count(&self) -> usize {
        self.prefabs.iter().map(|prefab| prefab.live.len()).sum()
    }

    /// Whether a save needs format 2.
    #[cfg(feature = "serde")]
    pub(crate) fn has_spare_slots(&self) -> bool {
        self.slots.ceiling.is_some() || !self.unloaded.is_empty()
    }
}

impl PrefabRecord {
    #[cfg(feature = "serde")]
    pub(crate) fn parked(&self) -> impl Iterator<Item = u32> {
        self.free.iter().copied().chain(self.unused.clone()).chain(self.set_aside.iter().copied())
    }

    /// Its slots, but for the last `kept` of the unused ones.
    pub(super) fn slots(&self, kept: usize) -> impl Iterator<Item = usize> {
        let listed = [&self.live, &self.free, &self.set_aside, &self.retired].into_iter().flatten();
        listed
            .copied()
            .chain(self.unused.start..self.unused.end - kept as u32)
            .map(|slot| slot as usize)
    }

    pub(super) fn objects(&self) -> usize {
        let Stats { live, parked, retired, .. } = self.stats();
        live + parked + retired
    }

    pub(crate) fn stats(&self) -> Stats {
        let parked = self.free.len() + self.unused.len() + self.set_aside.len();
        self.counters.stats(self.live.len(), parked, self.retired.len())
    }

    /// Fills a slot record's list of what it skips.
    pub(crate) fn list_unused(prefabs: &[Self], skipped: &mut Vec<Range<u32>>) {
        refill(
            skipped,
            prefabs.len(),
            prefabs.iter().map(|own| own.unused.clone()).filter(|run| !run.is_empty()),
        );
        skipped.sort_unstable_by_key(|run| run.start);
    }
}

/// Replaces the items of `list`. It gets room for `most`, so that it need not grow next time.
fn refill<X>(list: &mut Vec<X>, most: usize, items: impl Iterator<Item = X>) {
    list.clear();
    list.reserve(most);
    list.extend(items);
}

impl Ledger {
    /// Whether a save needs format 2.
    #[cfg(feature = "serde")]
    pub(crate) fn has_spare_slots(&self) -> bool {
        self.slots.ceiling().is_some() || self.tables.unloaded().count() > 0
    }

    /// The most objects that have been live, as far as the slots that there are now can hold them.
    pub(crate) fn most_live_yet(&self) -> usize {
        self.totals().peak.min(self.slots.count())
    }

    /// Takes time for the slots that have been used, and none for the others.
    pub(crate) fn record_into(&self, record: &mut Record) {
        let Record { slots, prefabs, now, timers, peak, unloaded } = record;
        (*now, *peak) = (self.now, self.totals().peak);
        prefabs.resize_with(self.prefabs.len(), PrefabRecord::default);
        self.prefabs()
            .zip(prefabs.iter_mut())
            .for_each(|(index, own)| self.record_lists(index, own));
        PrefabRecord::list_unused(prefabs, &mut slots.skipped);
        self.slots.record_into(slots);

        let has_timers = self.tables.in_use().has(Options::DEADLINES);
        refill(timers, if has_timers { self.most_live_yet() } else { 0 }, [].into_iter());
        for slot in self.slots.live().runs().flatten() {
            let owner = self.owner(slot).get();
            if !self.prefabs[owner].options().has(Options::AGE_ORDER) {
                prefabs[owner].live.push(slot as u32);
            }
            timers.extend(self.deadline(slot).map(|deadline| (slot as u32, deadline)));
        }
        for slot in self.slots.spare(0).filter(|&slot| self.is_parked(slot)) {
            prefabs[self.owner(slot).get()].set_aside.push(slot as u32);
        }
        if self.stats().retired > 0 {
            let used = between(&slots.skipped, self.slots.count()).flatten();
            for slot in used.filter(|&slot| self.slots.is_retired(slot)) {
                prefabs[self.owner(slot).get()].retired.push(slot as u32);
            }
        }
        refill(unloaded, 0, self.tables.unloaded().iter().map(|slot| slot as u32));

        // Last, so that until here a record's place is its prefab's.
        let mut states = self.prefabs.iter();
        prefabs.retain(|_| states.next().is_some_and(|state| !state.is_dormant));
    }

    /// Records what a prefab has in lists, and empties what takes a pass over the slots.
    fn record_lists(&self, index: PrefabIndex, record: &mut PrefabRecord) {
        let PrefabRecord { name, live, free, unused, set_aside, retired, counters } = record;
        let state = &self.prefabs[index.get()];
        name.clone_from(&state.name);
        // Lent slots are recorded at the bottom of the list, where a recall puts them.
        *unused = if state.lent == 0 { state.unused(&self.slots) } else { 0..0 };
        *counters = state.counters;
        let used = state.free.usable() + state.lent - unused.len();
        let by_age = self.oldest_first(index).into_iter().flatten();
        refill(live, state.counters.peak.min(state.objects), by_age.map(|slot| slot as u32));
        let listed = state.free.free();
        refill(free, used, listed[..listed.len() - unused.len()].iter().copied());
        free.extend(self.lent(index));
        set_aside.clear();
        retired.clear();
    }
}
