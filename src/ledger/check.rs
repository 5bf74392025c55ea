//! The ledger's invariants, spelled out.

use alloc::vec;
use alloc::vec::Vec;

use super::{Ledger, Options, PrefabIndex};
use crate::report::Stats;
use crate::slots::SlotState;

impl Ledger {
    /// Panics unless every invariant holds, in a pool that has `stored` objects.
    pub(crate) fn check(&self, stored: usize) {
        self.slots.check();
        self.tables.check();
        assert!(stored == self.tables.stock.len() && stored >= self.slots.count());
        assert_eq!(self.len(), self.prefabs.stats().live);
        assert!(self.prefabs.taken() <= self.prefabs.peak());

        let mut listings = vec![None; self.slots.count()];
        let mut list = |slot: usize, listing: (SlotState, PrefabIndex)| {
            assert!(listings[slot].replace(listing).is_none(), "slot {slot} is listed twice");
        };
        for prefab in self.prefabs.all() {
            let free = &self.prefabs[prefab].free;
            free.free().iter().for_each(|&slot| list(slot as usize, (SlotState::Parked, prefab)));
            self.oldest_first(prefab)
                .into_iter()
                .flatten()
                .for_each(|slot| list(slot, (SlotState::Live, prefab)));
        }
        for (prefab, slot) in self.lent_slots() {
            list(slot as usize, (SlotState::Lent, prefab));
        }

        let mut states = Vec::from_iter(self.prefabs.all().map(|_| Vec::new()));
        for (slot, listing) in listings.into_iter().enumerate() {
            let state = self.slots.state(slot);
            let prefab = self.owner(slot);
            let options = self.prefabs[prefab].options() | self.tables.common;
            let is_listed = match state {
                SlotState::Live => options.has(Options::AGE_ORDER),
                SlotState::Parked | SlotState::Lent => true,
                SlotState::Held | SlotState::Unloaded | SlotState::Retired | SlotState::Absent => {
                    false
                }
            };
            assert_eq!(listing, is_listed.then_some((state, prefab)), "the listing of slot {slot}");
            if self.tables.timers.deadline(slot).is_some() {
                assert!(
                    state == SlotState::Live && options.has(Options::DEADLINES),
                    "timer {slot}"
                );
            }
            if self.tables.timers.paused(slot).is_some() {
                assert!(
                    state == SlotState::Held && options.has(Options::DEADLINES),
                    "timer {slot}"
                );
            }
            if state != SlotState::Unloaded {
                assert_eq!(self.tables.stock.maker(slot), Some(prefab), "a filler is in use");
                states[prefab.get()].push(state);
            }
        }
        self.prefabs.all().zip(states).for_each(|(prefab, own)| self.check_prefab(prefab, &own));
    }

    /// Checks a prefab whose slots are in `states`.
    fn check_prefab(&self, prefab: PrefabIndex, states: &[SlotState]) {
        let own = &self.prefabs[prefab];
        let count = |state| states.iter().filter(|&&other| other == state).count();
        let live = count(SlotState::Live);
        let taken = live + own.suspended;
        assert_eq!(own.suspended, count(SlotState::Held));
        assert_eq!(
            [own.free.slot_count(), own.free.taken(), own.free.lent(), own.free.retired()],
            [states.len(), taken, count(SlotState::Lent), count(SlotState::Retired)]
        );
        assert!(taken <= own.policy().most_live() && taken <= own.peak());
        assert!(own.peak() <= self.prefabs.peak());
        assert!(!self.prefabs.is_dormant(prefab) || own.stats() == Stats::default());

        let options = own.options() | self.tables.common;
        assert_eq!(options.has(Options::SHARED), self.prefabs.all().count() > 1);
        let keeps_ages = own.policy().recycles() || options.has(Options::ALWAYS_AGE_ORDER);
        assert_eq!(options.has(Options::AGE_ORDER), keeps_ages);
        self.tables.ages.check(own.by_age, if keeps_ages { live } else { 0 });
    }
}
