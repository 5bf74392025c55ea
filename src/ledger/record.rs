//! The ledger as the lists of a save, and the way back. Equal states have equal records.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use super::prefab::{Counters, PrefabState};
use super::prefabs::Totals;
use super::tables::Tables;
use super::{Ledger, Options, Prefabs};
use crate::policy::{Policy, Settings};
use crate::slots::{SlotRecord, SlotState, SlotTable};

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
}

/// A time on a pool's clock, or a length of time. Deadlines saturate, so `u64::MAX` is an ordinary one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tick(pub(crate) u64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Prefab", deny_unknown_fields))]
pub(crate) struct PrefabRecord {
    #[cfg_attr(feature = "serde", serde(with = "crate::save::values::name"))]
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
    #[cfg_attr(feature = "serde", serde(default, with = "crate::save::values::saved_policy"))]
    pub(crate) policy: Option<Policy>,
    pub(super) replacements: u32,
}

impl PrefabRecord {
    pub(crate) fn taken(&self) -> usize {
        self.live.len() + self.suspended.len()
    }
}

impl Record {
    /// The record of `ledger`, as it would be if its open queues were dropped.
    pub(crate) fn of(ledger: &Ledger) -> Self {
        let Ledger { slots, prefabs, tables, .. } = ledger;
        if ledger.is_blank() {
            return Self::default();
        }
        // First what each prefab has in lists of its own.
        let own_lists = prefabs.order().iter().map(|&prefab| {
            let state = &prefabs[prefab];
            let mut live = Vec::with_capacity(state.live());
            live.extend(ledger.oldest_first(prefab).into_iter().flatten().map(|slot| slot as u32));
            PrefabRecord {
                name: state.name().clone(),
                live,
                suspended: Vec::new(),
                free: state.free.free().to_vec(),
                retired: Vec::new(),
                peak: state.peak() as u32,
                counters: state.counters,
                policy: state.policy_in_play(),
                replacements: state.replacements,
            }
        });
        let mut record = Self {
            slots: slots.to_record(),
            prefabs: own_lists.collect(),
            unloaded: slots.unloaded().iter().map(|slot| slot as u32).collect(),
            now: Tick(ledger.clock()),
            timers: Vec::with_capacity(if tables.timers.has_slots() { ledger.len() } else { 0 }),
            paused: Vec::new(),
            peak: prefabs.peak() as u32,
        };
        // Then what takes a pass over the slots.
        let place =
            |slot| prefabs.place(ledger.owner(slot)).expect("a dormant prefab has no slots");
        for slot in slots.live().words().flatten() {
            if !prefabs[ledger.owner(slot)].options().has(Options::AGE_ORDER) {
                record.prefabs[place(slot)].live.push(slot as u32);
            }
            if let Some(deadline) = tables.timers.deadline(slot) {
                record.timers.push((slot as u32, Tick(deadline)));
            }
        }
        for slot in slots.held().iter() {
            record.prefabs[place(slot)].suspended.push(slot as u32);
            record.paused.extend(tables.timers.paused(slot).map(|left| (slot as u32, Tick(left))));
        }
        for (_, slot) in ledger.lent_slots() {
            record.prefabs[place(slot as usize)].free.push(slot);
        }
        if prefabs.in_order().any(|state| state.free.retired() > 0) {
            for slot in (0..slots.count()).filter(|&slot| slots.state(slot) == SlotState::Retired) {
                record.prefabs[place(slot)].retired.push(slot as u32);
            }
        }
        record
    }

    /// The tables of a record that has passed its audit, as a checkpoint keeps them.
    pub(super) fn to_tables(&self) -> Ledger {
        // A save does not say whether a prefab kept age order. If its slots rise, it need not.
        let has_ages = |own: &PrefabRecord| {
            !own.live.is_sorted() || own.policy.is_some_and(|policy| policy.recycles())
        };
        let options = Options::SHARED.when(self.prefabs.len() > 1)
            | Options::AGE_ORDER.when(self.prefabs.iter().any(has_ages))
            | Options::DEADLINES.when(self.timers.len() + self.paused.len() > 0);
        let suspended = Vec::from_iter(self.suspended());
        let mut ledger = Ledger {
            slots: SlotTable::from_record(&self.slots, &suspended, &self.unloaded),
            tables: Tables::for_checkpoint(options, self.slots.count as usize),
            ..Ledger::new()
        };
        let Ledger { prefabs, tables, .. } = &mut ledger;
        for own in &self.prefabs {
            let settings = Settings {
                name: own.name.clone(),
                keeps_age_order: has_ages(own),
                ..Settings::default()
            };
            let mut state = PrefabState::new(settings, 0, Options::NONE);
            state.set_policy(own.policy);
            state.set_peak(own.peak as usize);
            state.replacements = own.replacements;
            state.counters = own.counters;
            state.suspended = own.suspended.len();
            state.free.reset(own.taken(), own.retired.len(), own.free.iter().copied());
            if state.options().has(Options::AGE_ORDER) {
                own.live
                    .iter()
                    .for_each(|&slot| tables.ages.push_newest(&mut state.by_age, slot as usize));
            }
            let prefab = prefabs.push(state);
            prefabs.add_to_order(prefab);
            for list in [&own.live, &own.suspended, &own.free, &own.retired] {
                list.iter().for_each(|&slot| tables.stored.set_owner(slot as usize, prefab));
            }
        }
        // The pool's peak may have counted the objects of prefabs that are gone.
        let most = self.prefabs.iter().map(|own| own.peak).fold(0, u32::saturating_add);
        prefabs.set_totals(Totals::new(self.object_count(), self.peak.min(most) as usize));
        tables.timers.reset(self.now.0);
        self.timers.iter().for_each(|&(slot, Tick(due))| tables.timers.set(slot as usize, due));
        self.paused.iter().for_each(|&(slot, Tick(left))| tables.timers.pause(slot as usize, left));
        ledger
    }

    pub(crate) fn suspended(&self) -> impl Iterator<Item = u32> {
        self.prefabs.iter().flat_map(|prefab| &prefab.suspended).copied()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.prefabs.iter().map(|prefab| &*prefab.name)
    }

    /// The slots whose objects a save holds, in its order: the live, and then the suspended.
    #[cfg(feature = "serde")]
    pub(crate) fn object_slots(&self) -> impl Iterator<Item = u32> {
        self.prefabs.iter().flat_map(|prefab| &prefab.live).copied().chain(self.suspended())
    }

    pub(crate) fn object_count(&self) -> usize {
        self.prefabs.iter().map(PrefabRecord::taken).sum()
    }

    /// Leaves out the prefabs that `prefabs` lacks, which have no objects. Their slots keep their
    /// generations, so that their handles stay stale.
    pub(super) fn drop_unknown(&mut self, prefabs: &Prefabs) {
        let is_known = |own: &PrefabRecord| prefabs.position(&own.name).is_some();
        let gone: Vec<_>;
        (self.prefabs, gone) = mem::take(&mut self.prefabs).into_iter().partition(is_known);
        let Some(heir) = self.prefabs.first_mut() else {
            self.slots.count = 0;
            return self.unloaded.clear();
        };
        for own in gone {
            heir.retired.extend(own.retired);
            self.unloaded.extend(own.free);
        }
        heir.retired.sort_unstable();
        self.unloaded.sort_unstable();
        while self.unloaded.pop_if(|last| *last + 1 == self.slots.count).is_some() {
            self.slots.count -= 1;
        }
    }
}
