//! A pool's bookkeeping. It never sees an object or runs the caller's code, so it is compiled once,
//! and every call leaves it sound.

mod capacity;
mod loans;
mod mirror;
mod policy;
mod prefabs;
pub(crate) mod record;
mod restore;
mod shrink;
mod spawn;
mod tables;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

pub(crate) use self::capacity::Growth;
use self::loans::Loan;
pub(crate) use self::loans::{Borrower, LoanIndex};
pub(crate) use self::prefabs::PrefabIndex;
use self::prefabs::PrefabState;
pub(crate) use self::shrink::Swap;
pub(crate) use self::spawn::{Abort, Need, Parked, Spawned};
pub(crate) use self::tables::{ByAge, Cursor, RawEvent};
use self::tables::{Options, SideTables};
use crate::error::{PrefabError, ReserveError};
use crate::handle::RawHandle;
use crate::prefab::Policy;
use crate::slots::generation::Origin;
use crate::slots::{SlotTable, unused_end};
use crate::stats::Stats;

/// Each slot is unloaded, or belongs to one prefab. Then it is live, on that prefab's free list, lent
/// to a queue, set aside above the ceiling, or retired. `check` spells out the rest.
pub(crate) struct Ledger {
    slots: SlotTable,
    prefabs: Vec<PrefabState>,
    /// Kept only while there are several prefabs, so that a lone one counts each spawn once.
    totals: Totals,
    tables: SideTables,
    loans: Vec<Loan>,
    /// The objects that the pool stores: one for each slot, and then any that are left over.
    stored: usize,
    now: u64,
}

#[derive(Clone, Copy)]
struct Totals {
    live: usize,
    peak: usize,
    /// The last spawn to raise the peak, which may yet be aborted.
    peak_raised_by: RawHandle,
}

impl Totals {
    const NONE: Self = Self { live: 0, peak: 0, peak_raised_by: RawHandle::NULL };

    #[inline(always)]
    fn count(&mut self, handle: RawHandle) {
        self.live += 1;
        if self.live > self.peak {
            (self.peak, self.peak_raised_by) = (self.live, handle);
        }
    }

    fn uncount(&mut self, handle: RawHandle) {
        self.live -= 1;
        self.peak -= usize::from(mem::replace(&mut self.peak_raised_by, RawHandle::NULL) == handle);
    }
}

/// What it knows.
impl Ledger {
    /// A ledger that waits for its first prefab, whose name this is.
    pub(crate) fn new(name: &str) -> Self {
        Self {
            slots: SlotTable::new(Origin::of_name(name)),
            prefabs: Vec::new(),
            totals: Totals::NONE,
            tables: SideTables::new(),
            loans: Vec::new(),
            stored: 0,
            now: 0,
        }
    }

    /// Objects that are left over past the last slot are not copied.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { slots, prefabs, totals, tables, loans: _, stored, now } = self;
        slots.copy_from(&source.slots);
        prefabs.clone_from(&source.prefabs);
        tables.copy_from(&source.tables, source.now);
        (*totals, *stored, *now) = (source.totals, source.slots.count(), source.now);
        self.void_loans();
        self.recall_loans_of(source);
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &SlotTable {
        &self.slots
    }

    #[inline]
    fn totals(&self) -> Totals {
        match &self.prefabs[..] {
            [only] => Totals { live: only.free.taken(), peak: only.counters.peak, ..Totals::NONE },
            _ => self.totals,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.totals().live
    }

    pub(crate) fn prefabs(&self) -> impl ExactSizeIterator<Item = PrefabIndex> + Clone + use<> {
        (0..self.prefabs.len()).map(PrefabIndex::new)
    }

    #[inline]
    pub(crate) fn owner(&self, slot: usize) -> PrefabIndex {
        self.tables.owner(slot)
    }

    pub(crate) fn stored(&self) -> usize {
        self.stored
    }

    /// The prefab whose factory made the object that is stored at `slot`, if one did.
    #[inline]
    pub(crate) fn maker(&self, slot: usize) -> Option<PrefabIndex> {
        (slot < self.stored && !self.tables.unloaded().is_placeholder(slot))
            .then(|| self.owner(slot))
    }

    /// A prefab's live slots, if it keeps age order.
    pub(crate) fn oldest_first(&self, prefab: PrefabIndex) -> Option<ByAge<'_>> {
        let state = &self.prefabs[prefab.get()];
        let by_age = || self.tables.oldest_first(&state.tables, state.free.taken());
        state.options().has(Options::AGE_ORDER).then(by_age)
    }

    /// A prefab's live slots: the oldest first if it keeps age order, and the lowest first if not.
    pub(crate) fn live_slots(&self, prefab: PrefabIndex) -> impl Iterator<Item = usize> {
        let by_age = self.oldest_first(prefab);
        let by_slot = by_age.is_none().then(|| self.slots.live().runs().flatten());
        let by_slot = by_slot.into_iter().flatten().filter(move |&slot| self.owner(slot) == prefab);
        by_age.into_iter().flatten().chain(by_slot)
    }

    pub(crate) fn name(&self, prefab: PrefabIndex) -> &Arc<str> {
        &self.prefabs[prefab.get()].name
    }

    pub(crate) fn policy(&self, prefab: PrefabIndex) -> Policy {
        self.prefabs[prefab.get()].policy()
    }

    #[inline(always)]
    pub(crate) fn tag(&self, prefab: PrefabIndex) -> Option<u32> {
        self.prefabs.get(prefab.get()).map(|state| state.tag)
    }

    pub(crate) fn position(&self, name: &str) -> Option<PrefabIndex> {
        self.prefabs.iter().position(|state| *state.name == *name).map(PrefabIndex::new)
    }

    pub(crate) fn find_prefab(&self, name: &str) -> Result<PrefabIndex, PrefabError> {
        self.position(name).ok_or_else(|| PrefabError::Unknown {
            prefab: name.into(),
            known: self.prefabs.iter().map(|state| state.name.clone()).collect(),
        })
    }

    pub(crate) fn stats_of(&self, prefab: PrefabIndex) -> Stats {
        self.prefabs[prefab.get()].stats()
    }

    pub(crate) fn stats(&self) -> Stats {
        Stats::sum(self.prefabs.iter().map(PrefabState::stats), self.totals().peak)
    }

    /// Panics unless every invariant holds. It takes O(slots × prefabs) time, and allocates.
    pub(crate) fn check(&self) {
        let Self { slots, prefabs, totals: _, tables, loans: _, stored, now: _ } = self;
        let free = prefabs.iter().flat_map(|state| state.free.free()).copied();
        let lent = self.prefabs().flat_map(|prefab| self.lent(prefab));
        let free = free.chain(lent).map(|slot| slot as usize);
        slots.check(
            free.chain(tables.unloaded().iter().filter(|&slot| !slots.is_above_ceiling(slot))),
        );
        tables.check(slots, &prefabs.iter().map(|state| state.tables).collect::<Vec<_>>());
        assert!(*stored >= slots.count());
        for (prefab, state) in self.prefabs().zip(prefabs) {
            let is_own =
                |&slot: &usize| self.owner(slot) == prefab && !tables.unloaded().contains(slot);
            let own = || (0..slots.count()).filter(is_own);
            assert_eq!(slots.spare(0).filter(is_own).count(), state.free.set_aside());
            assert_eq!(
                slots.spare(state.spare_from).filter(is_own).count(),
                state.free.set_aside()
            );
            assert_eq!(
                state.unused(slots),
                unused_end(state.free.free(), 0..0, |slot| slots.is_unused(slot))
            );
            assert!(!state.is_dormant || state.stats() == Stats::default());
            let live = own().filter(|&slot| slots.live().contains(slot)).count();
            assert_eq!((state.objects, state.free.taken()), (own().count(), live));
            assert!(state.free.free().iter().all(|&slot| self.owner(slot as usize) == prefab));
            assert_eq!(
                self.lent(prefab).filter(|&slot| is_own(&(slot as usize))).count(),
                state.lent
            );
            assert!(live <= state.policy().most_live() && live <= state.counters.peak);
            assert!(state.counters.peak <= self.totals().peak);
        }
        assert_eq!(self.len(), self.stats().live);
        assert!(self.len() <= self.totals().peak);
    }
}

/// Time, visits and events.
impl Ledger {
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// Moves the clock on, and queues what is then due. Returns the length of the queue.
    pub(crate) fn advance(&mut self, ticks: u64) -> usize {
        self.now = self.now.saturating_add(ticks);
        self.tables.queue_due(self.now);
        self.tables.timers().queue_len()
    }

    /// The first object in the queue. It leaves when it is released or its deadline is changed.
    #[inline]
    pub(crate) fn next_due(&mut self) -> Option<RawHandle> {
        self.tables.next_due().map(|slot| self.slots.handle(slot))
    }

    #[inline]
    pub(crate) fn deadline(&self, slot: usize) -> Option<u64> {
        self.tables.timers().deadline(slot)
    }

    /// Whether an object is live and still in the queue.
    #[inline]
    pub(crate) fn is_due(&self, handle: RawHandle) -> bool {
        self.slots.contains(handle) && self.tables.timers().is_queued(handle.index())
    }

    #[inline]
    pub(crate) fn reserve_timers(&mut self) -> Result<(), ReserveError> {
        self.ensure_tables(Options::DEADLINES)
    }

    /// Gives a live slot a deadline.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn expire_after(&mut self, slot: usize, ticks: u64) -> Result<(), ReserveError> {
        self.reserve_timers()?;
        let prefab = &mut self.prefabs[self.tables.owner(slot).get()].tables;
        self.tables.set_deadline(prefab, slot, self.now.saturating_add(ticks), self.now);
        Ok(())
    }

    #[inline]
    pub(crate) fn cancel_expiry(&mut self, slot: usize) {
        self.tables.cancel_deadline(slot);
    }

    /// The visit lasts until the cursor is dropped.
    pub(crate) fn begin_visit(&mut self) -> Cursor {
        self.tables.begin_visit(self.prefabs.iter_mut().map(|state| &mut state.tables))
    }

    #[inline]
    pub(crate) fn next_to_visit(&self, cursor: &mut Cursor) -> Option<RawHandle> {
        self.tables.next_to_visit(cursor, self.slots.live()).map(|slot| self.slots.handle(slot))
    }

    pub(crate) fn record_events(&mut self, capacity: usize) -> Result<(), ReserveError> {
        let prefabs = self.prefabs.iter_mut().map(|state| &mut state.tables);
        let refused = |_| ReserveError::OutOfMemory { requested: capacity };
        self.tables.record_events(prefabs, capacity).map_err(refused)
    }

    pub(crate) fn stop_events(&mut self) {
        self.tables.stop_events(self.prefabs.iter_mut().map(|state| &mut state.tables));
    }

    #[inline]
    pub(crate) fn next_event(&mut self) -> Option<RawEvent> {
        self.tables.next_event()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ledger() -> Ledger {
        let mut ledger = Ledger::new("a");
        let (settings, _) = crate::Prefab::new("a", || ()).prewarm(2).into_parts();
        let (prefab, _) = ledger.register(settings, &mut |_| true).unwrap();
        (0..2).for_each(|slot| _ = ledger.add_object(prefab, slot, Growth::Prewarm));
        ledger
    }

    /// No result shows an option wrongly left on, only the benchmarks.
    #[test]
    fn a_visit_that_has_ended_costs_one_spawn_its_test() {
        let mut ledger = ledger();
        drop(ledger.begin_visit());
        assert_eq!(ledger.prefabs[0].options(), Options::VISITED);
        ledger.spawn(PrefabIndex::FIRST);
        assert_eq!(ledger.prefabs[0].options(), Options::NONE);
        ledger.check();
    }

    #[test]
    #[should_panic = "the free lists differ"]
    fn the_check_finds_a_lost_slot() {
        let mut ledger = ledger();
        ledger.prefabs[0].free.pop();
        ledger.check();
    }
}
