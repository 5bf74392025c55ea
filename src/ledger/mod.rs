//! A pool's bookkeeping. It never sees an object or runs the caller's code, so it is compiled once,
//! and every call leaves it sound.

mod capacity;
mod prefabs;
#[cfg(feature = "serde")]
pub(crate) mod record;
mod tables;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

pub(crate) use self::capacity::Growth;
pub(crate) use self::prefabs::PrefabIndex;
use self::prefabs::{PrefabState, count};
pub(crate) use self::tables::{Cursor, RawEvent};
use self::tables::{Options, SideTables};
use crate::error::{PrefabError, ReserveError};
use crate::handle::RawHandle;
use crate::memory::Room;
use crate::prefab::{Cause, Policy, WhenFull};
use crate::slots::generation::Origin;
use crate::slots::{SlotTable, WORD};
use crate::stats::Stats;

/// Each slot belongs to one prefab, and is live, on that prefab's free list, or retired. `check`
/// spells out the rest.
pub(crate) struct Ledger {
    slots: SlotTable,
    prefabs: Vec<PrefabState>,
    /// Kept only while there are several prefabs, so that a lone one counts each spawn once.
    totals: Totals,
    tables: SideTables,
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

/// An object that has just been made live. If the caller's code then fails, the spawn must be
/// aborted before anything else happens.
#[derive(Clone, Copy)]
pub(crate) struct Spawned {
    pub(crate) handle: RawHandle,
    pub(crate) runs_hook: bool,
}

/// Whether the caller's code saw the handle of a spawn that failed.
#[derive(Clone, Copy)]
pub(crate) enum Abort {
    /// It is stale for good.
    Seen,
    /// The next spawn gets it.
    Unseen,
}

/// What a spawn needs next.
pub(crate) enum Need {
    Nothing,
    /// The release of the object in this slot.
    Recycle(usize),
    /// This many more objects.
    Grow(usize),
    Refusal,
}

/// An object that has just been parked.
#[derive(Clone, Copy)]
pub(crate) struct Parked {
    pub(crate) slot: usize,
    pub(crate) prefab: PrefabIndex,
    pub(crate) runs_hook: bool,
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
            now: 0,
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { slots, prefabs, totals, tables, now } = self;
        slots.copy_from(&source.slots);
        prefabs.clone_from(&source.prefabs);
        tables.copy_from(&source.tables, source.now);
        (*totals, *now) = (source.totals, source.now);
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
        let Self { slots, prefabs, totals: _, tables, now } = self;
        let free = prefabs.iter().flat_map(|state| state.free.free());
        slots.check(free.map(|&slot| slot as usize));
        tables.check(slots, &prefabs.iter().map(|state| state.tables).collect::<Vec<_>>(), *now);
        for (prefab, state) in self.prefabs().zip(prefabs) {
            let own = || (0..slots.count()).filter(|&slot| self.owner(slot) == prefab);
            let live = own().filter(|&slot| slots.live().contains(slot)).count();
            assert_eq!((state.objects, state.free.taken()), (own().count(), live));
            assert!(state.free.free().iter().all(|&slot| self.owner(slot as usize) == prefab));
            assert!(live <= state.policy().most_live() && live <= state.counters.peak);
            assert!(state.counters.peak <= self.totals().peak);
        }
        assert_eq!(self.len(), self.stats().live);
        assert!(self.len() <= self.totals().peak);
    }
}

/// Spawns and releases.
impl Ledger {
    /// Makes the prefab's next free slot live, if it has one and is below its limit. If not,
    /// [`need`](Self::need) says what to do.
    // A debug build calls it instead, so that optimizing this crate alone speeds it up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn spawn(&mut self, prefab: PrefabIndex) -> Option<Spawned> {
        let state = &mut self.prefabs[prefab.get()];
        let handle = state.spawn(&mut self.slots)?;
        let options = state.options();
        if options == Options::NONE {
            return Some(Spawned { handle, runs_hook: false });
        }
        if options.has(Options::SHARED) {
            self.totals.count(handle);
        }
        self.tables.note_spawn(&mut state.tables, handle, self.now);
        Some(Spawned { handle, runs_hook: options.has(Options::SPAWN_HOOK) })
    }

    /// The first slot of the prefab's next `WORD` spawns, if they would fill one word in order.
    #[inline]
    pub(crate) fn free_word(&self, prefab: PrefabIndex) -> Option<usize> {
        let state = &self.prefabs[prefab.get()];
        state.free.next_word().filter(|_| state.below_limit() >= WORD)
    }

    /// Spawns into the first `count` slots of a [`free_word`](Self::free_word). If `then_abort`, the
    /// next one's handle was seen too, and is made stale.
    pub(crate) fn commit_word(&mut self, prefab: PrefabIndex, count: usize, then_abort: bool) {
        let state = &mut self.prefabs[prefab.get()];
        let (slots, options) = (state.free.pop_run(count), state.options());
        self.slots.occupy_run(slots.clone());
        state.counters.peak = state.counters.peak.max(state.free.taken());
        if options.has(Options::SHARED) {
            self.totals.live += count;
            self.totals.peak = self.totals.peak.max(self.totals.live);
        }
        if state.tables.needs_spawns() {
            for slot in slots {
                self.tables.note_spawn(&mut state.tables, self.slots.handle(slot), self.now);
            }
        }
        if let Some(spawned) = then_abort.then(|| self.spawn(prefab)).flatten() {
            self.abort_spawn(spawned.handle, Abort::Seen);
        }
    }

    /// Takes back the last spawn, which leaves no event and no mark on the counts.
    #[cold]
    #[inline(never)]
    pub(crate) fn abort_spawn(&mut self, handle: RawHandle, abort: Abort) -> Parked {
        let (slot, prefab) = (handle.index(), self.owner(handle.index()));
        let state = &mut self.prefabs[prefab.get()];
        state.uncount(handle);
        if state.options().has(Options::SHARED) {
            self.totals.uncount(handle);
        }
        self.tables.remove(&mut state.tables, handle, None);
        match abort {
            Abort::Seen => self.slots.vacate(handle, &mut state.free),
            Abort::Unseen => self.slots.unoccupy(slot, &mut state.free),
        }
        Parked { slot, prefab, runs_hook: state.options().has(Options::RELEASE_HOOK) }
    }

    #[inline]
    pub(crate) fn need(&self, prefab: PrefabIndex) -> Need {
        let state = &self.prefabs[prefab.get()];
        if state.is_full() {
            match state.policy().when_full {
                WhenFull::Reject => Need::Refusal,
                WhenFull::RecycleOldest => {
                    state.tables.oldest().map_or(Need::Refusal, Need::Recycle)
                }
            }
        } else if state.free.free().is_empty() {
            Need::Grow(state.policy().grow_by.min(state.headroom()))
        } else {
            Need::Nothing
        }
    }

    pub(crate) fn count_rejection(&mut self, prefab: PrefabIndex) {
        count(&mut self.prefabs[prefab.get()].counters.rejected);
    }

    /// Parks a live object.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn release(&mut self, handle: RawHandle, cause: Cause) -> Parked {
        let (slot, prefab) = (handle.index(), self.tables.owner(handle.index()));
        let state = &mut self.prefabs[prefab.get()];
        self.slots.vacate(handle, &mut state.free);
        let options = state.options();
        if options == Options::NONE {
            return Parked { slot, prefab, runs_hook: false };
        }
        if options.has(Options::SHARED) {
            self.totals.live -= 1;
        }
        self.tables.note_release(&mut state.tables, handle, cause);
        Parked { slot, prefab, runs_hook: options.has(Options::RELEASE_HOOK) }
    }

    /// [`release`](Self::release) by slot, and out of line, so that no archetype has a copy.
    #[inline(never)]
    pub(crate) fn release_slot(&mut self, slot: usize, cause: Cause) -> Parked {
        let parked = self.release(self.slots.handle(slot), cause);
        if cause == Cause::Recycled {
            count(&mut self.prefabs[parked.prefab.get()].counters.recycled);
        }
        parked
    }

    /// Releases every object a word at a time, unless an option needs to see each. Says whether it
    /// did.
    pub(crate) fn release_all_at_once(&mut self) -> bool {
        let state = &mut self.prefabs[0];
        let is_bare = !state.tables.needs_releases()
            && !state.options().has(Options::SHARED | Options::RELEASE_HOOK);
        if is_bare {
            self.slots.vacate_all(&mut state.free);
        }
        is_bare
    }
}

/// Time, visits and events.
impl Ledger {
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// Moves the clock on, and queues what is then due.
    pub(crate) fn advance(&mut self, ticks: u64) {
        self.now = self.now.saturating_add(ticks);
        self.tables.queue_due(self.now);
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

    #[inline]
    pub(crate) fn reserve_timers(&mut self) -> Result<(), ReserveError> {
        if self.tables.in_use().has(Options::DEADLINES) { Ok(()) } else { self.build_timers() }
    }

    #[cold]
    fn build_timers(&mut self) -> Result<(), ReserveError> {
        let requested = self.slots.count();
        let built = self.tables.try_grow(Options::DEADLINES, Room::exactly(requested));
        built
            .map_err(|_| ReserveError::OutOfMemory { requested })
            .inspect_err(|_| self.shrink_to_fit())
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
        (0..2).for_each(|_| ledger.add_object(prefab, Growth::Prewarm));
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
