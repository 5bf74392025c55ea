//! What happens in every frame: spawns, releases, suspending, expiry, visits and events.

use super::ages::AgeOrder;
use super::prefab::{PrefabState, count};
use super::tables::Tables;
use super::{Awake, Caller, Ledger, Options, PrefabIndex, Store, Visit};
use crate::error::{HandleError, ReserveError, SpawnError};
use crate::handle::RawHandle;
use crate::policy::Cause;
use crate::slots::{WORD, Word};

/// An object that has just been made live. If `on_spawn` or `init` then fails, the spawn is
/// [aborted](Ledger::abort_spawn).
#[derive(Clone, Copy)]
#[must_use = "the object has yet to be set up"]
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

/// Why a spawn was refused. It is small and has no drop code, to keep spawns short.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    Full,
    NoRoom(ReserveError),
}

impl Refusal {
    #[cold]
    #[inline(never)]
    pub(crate) fn explain<E>(self, ledger: &Ledger, prefab: PrefabIndex) -> SpawnError<E> {
        let state = &ledger.prefabs[prefab];
        let prefab = state.name().clone();
        match self {
            Self::Full => SpawnError::Full { prefab, limit: state.policy().most_live() },
            Self::NoRoom(reason) => SpawnError::NoRoom { prefab, reason },
        }
    }
}

/// The options that give a spawn more to do than its age order, and those that give a release more
/// to do once the object is parked.
const FOLLOWS_SPAWNS: Options = Options::LIFETIME.with(ANNOUNCES_SPAWNS);
const ANNOUNCES_SPAWNS: Options = Options::VISITED.with(Options::EVENTS).with(Options::CALLERS);
const FOLLOWS_RELEASES: Options =
    Options::EVENTS.with(Options::RELEASE_HOOK).with(Options::CALLERS);

/// Enters a newly live object in the tables that its prefab uses.
#[inline(always)]
fn track(
    tables: &mut Tables,
    prefab: &mut PrefabState,
    options: Options,
    handle: RawHandle,
    caller: Caller,
) {
    if options.has(Options::AGE_ORDER) {
        tables.ages.push_newest(&mut prefab.by_age, handle.index());
    }
    if options.has(FOLLOWS_SPAWNS) {
        follow_spawn(tables, prefab, handle, caller);
    }
}

// Out of line, so that archetypes share it and a spawn with no options keeps its registers.
#[inline(never)]
fn follow_spawn(tables: &mut Tables, prefab: &PrefabState, handle: RawHandle, caller: Caller) {
    if let Some(lifetime) = prefab.policy().lifetime {
        tables.timers.set_after(handle.index(), lifetime);
    }
    if tables.common.has(ANNOUNCES_SPAWNS) {
        announce_spawn(tables, handle, caller);
    }
}

#[inline(never)]
fn announce_spawn(tables: &mut Tables, handle: RawHandle, caller: Caller) {
    if tables.common.has(Options::VISITED) && !tables.visits.note_spawn(handle.index()) {
        tables.common = tables.common.without(Options::VISITED);
    }
    if tables.common.has(Options::EVENTS) {
        tables.events.push(handle, None);
    }
    if tables.common.has(Options::CALLERS) {
        tables.callers.note_spawn(handle.index(), caller);
    }
}

/// Takes an object out of the age order and the timers.
#[inline(always)]
fn untrack(tables: &mut Tables, prefab: &mut PrefabState, options: Options, slot: usize) {
    if options.has(Options::AGE_ORDER) {
        tables.ages.unlink(&mut prefab.by_age, slot);
    }
    if options.has(Options::DEADLINES) {
        tables.timers.cancel(slot);
    }
}

#[inline(never)]
fn announce_release(tables: &mut Tables, handle: RawHandle, cause: Cause, caller: Caller) {
    if tables.common.has(Options::EVENTS) {
        tables.events.push(handle, Some(cause));
    }
    if tables.common.has(Options::CALLERS) {
        tables.callers.note_release(handle, cause, caller);
    }
}

/// Spawns.
impl Ledger {
    /// Makes the prefab's next free slot live, if it has one and is below its limit.
    // A debug build calls it instead, so that optimizing this crate alone speeds it up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_spawn(&mut self, prefab: PrefabIndex, caller: Caller) -> Option<Spawned> {
        let (state, totals) = self.prefabs.with_totals(prefab);
        let handle = state.spawn(&mut self.slots)?;
        let options = state.options() | self.tables.common;
        if options == Options::NONE {
            return Some(Spawned { handle, runs_hook: false });
        }
        if options.has(Options::SHARED) {
            totals.note_spawns(1, handle);
        }
        track(&mut self.tables, state, options, handle, caller);
        Some(Spawned { handle, runs_hook: options.has(Options::SPAWN_HOOK) })
    }

    /// [`try_spawn`](Self::try_spawn), after whatever it takes to have a slot. It counts a refusal.
    #[cold]
    #[inline(never)]
    pub(crate) fn spawn(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Spawned, Refusal> {
        // A full ring comes here at every spawn, so recycling is inlined and the rest is not.
        self.recycle_if_full(prefab, store, caller);
        loop {
            match self.try_spawn(prefab, caller) {
                Some(spawned) => return Ok(spawned),
                None => self.grow_for_spawn(prefab, store)?,
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_for_spawn(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Result<(), Refusal> {
        let prefab = self.wake(prefab, store).map_err(Refusal::NoRoom)?;
        let grown = match self.prefabs[prefab].is_full() {
            true => Err(Refusal::Full),
            false => self.ensure_parked(prefab, store).map_err(Refusal::NoRoom),
        };
        grown.inspect_err(|_| self.count_rejections(prefab, 1))
    }

    #[inline(always)]
    pub(super) fn recycle_if_full(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        if let Some(oldest) = self.prefabs[prefab].next_to_recycle() {
            count(&mut self.prefabs[prefab].counters.recycled, 1);
            self.release(self.slots.handle(oldest), Cause::Recycled, store, caller);
        }
    }

    pub(crate) fn count_rejections(&mut self, prefab: Awake, spawns: usize) {
        count(&mut self.prefabs[prefab].counters.rejected, spawns);
    }

    /// The first slot of the prefab's next `WORD` spawns, if they would fill one word in order.
    #[inline]
    pub(crate) fn free_word(&self, prefab: PrefabIndex) -> Option<usize> {
        let state = &self.prefabs[prefab];
        state.free.next_word().filter(|_| state.policy().most_live() - state.free.taken() >= WORD)
    }

    /// Spawns into the first `count` slots of a [`free_word`](Self::free_word), whose objects are
    /// set up already. If `then_abort`, the next one's handle was seen too, and is made stale.
    pub(crate) fn spawn_word(
        &mut self,
        prefab: PrefabIndex,
        count: usize,
        then_abort: bool,
        caller: Caller,
    ) {
        let (state, totals) = self.prefabs.with_totals(prefab);
        let slots = state.free.pop_run(count);
        self.slots.occupy_run(slots.clone());
        state.set_peak(state.peak().max(state.free.taken()));
        let options = state.options() | self.tables.common;
        if options.has(Options::SHARED) {
            totals.note_spawns(count, RawHandle::NULL);
        }
        if options.has(FOLLOWS_SPAWNS | Options::AGE_ORDER) {
            slots.for_each(|slot| {
                track(&mut self.tables, state, options, self.slots.handle(slot), caller)
            });
        }
        if let Some(spawned) = then_abort.then(|| self.try_spawn(prefab, caller)).flatten() {
            self.abort_spawn(spawned.handle, Abort::Seen);
        }
    }

    /// Takes back the last spawn, which leaves no event and no mark on the counts.
    #[cold]
    #[inline(never)]
    pub(crate) fn abort_spawn(&mut self, handle: RawHandle, abort: Abort) {
        let slot = handle.index();
        let (state, totals) = self.prefabs.with_totals(self.tables.stored.owner(slot));
        state.note_abort(handle);
        let options = state.options() | self.tables.common;
        if options.has(Options::SHARED) {
            totals.note_abort(handle);
        }
        untrack(&mut self.tables, state, options, slot);
        if options.has(Options::EVENTS) {
            self.tables.events.forget_last();
        }
        match abort {
            Abort::Seen => {
                self.slots.vacate(handle, &mut state.free);
                if let Some(spawner) = self.tables.callers.spawn_of(slot) {
                    self.tables.callers.note_release(handle, Cause::Released, spawner);
                }
            }
            Abort::Unseen => self.slots.unoccupy(slot, &mut state.free),
        }
    }
}

/// Releases.
impl Ledger {
    /// Parks a live object. The hook comes last, so that a panic in it finds the release complete.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn release(
        &mut self,
        handle: RawHandle,
        cause: Cause,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        let prefab = self.owner(handle.index());
        let (state, totals) = self.prefabs.with_totals(prefab);
        self.slots.vacate(handle, &mut state.free);
        let options = state.options() | self.tables.common;
        if options != Options::NONE {
            totals.note_releases(usize::from(options.has(Options::SHARED)));
            untrack(&mut self.tables, state, options, handle.index());
        }
        if options.has(FOLLOWS_RELEASES) || self.slots.unloaded().has_one_below(handle.index()) {
            self.follow_release(handle, cause, store, caller);
        }
    }

    #[inline(never)]
    fn follow_release(
        &mut self,
        handle: RawHandle,
        cause: Cause,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        let prefab = self.owner(handle.index());
        let options = self.prefabs[prefab].options();
        if self.tables.common.has(Options::EVENTS | Options::CALLERS) {
            announce_release(&mut self.tables, handle, cause, caller);
        }
        let slot = self.move_to_lowest_unloaded(prefab, handle.index(), store);
        if options.has(Options::RELEASE_HOOK) {
            store.run_on_release(slot, prefab, cause);
        }
    }

    /// [`release`](Self::release) by slot, and out of line, so that no archetype has a copy.
    #[inline(never)]
    pub(crate) fn release_slot(
        &mut self,
        slot: usize,
        cause: Cause,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        if cause == Cause::Recycled {
            count(&mut self.prefabs[self.tables.stored.owner(slot)].counters.recycled, 1);
        }
        self.release(self.slots.handle(slot), cause, store, caller);
    }

    /// Releases the objects of one prefab or of all, from the last slot down.
    pub(crate) fn release_all(
        &mut self,
        only: Option<PrefabIndex>,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        let only_prefab = &mut self.prefabs[PrefabIndex::ZERO];
        let options = only_prefab.options() | self.tables.common;
        let has_rare_slots = self.slots.unloaded().len() + self.slots.held().len() > 0;
        if options.has(FOLLOWS_RELEASES | Options::SHARED) || has_rare_slots {
            let is_chosen =
                |ledger: &Self, slot| only.is_none_or(|prefab| prefab == ledger.owner(slot));
            return self.release_each(is_chosen, store, caller);
        }
        only_prefab.by_age = AgeOrder::default();
        self.slots.live().words().for_each(|word| self.tables.timers.cancel_word(word));
        self.slots.vacate_all(&mut only_prefab.free);
    }

    /// Releases the chosen objects, live or suspended, from the last slot down.
    pub(super) fn release_each(
        &mut self,
        is_chosen: impl Fn(&Self, usize) -> bool,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        let mut end = self.slots.count();
        while let Some(word) = self.slots.last_taken_word(end) {
            end = word.base;
            for slot in word.rev() {
                if is_chosen(self, slot) {
                    // One at a time, so that a panic in a hook leaves the rest suspended.
                    if self.slots.held().contains(slot) {
                        self.resume_slot(slot);
                    }
                    self.release_slot(slot, Cause::Released, store, caller);
                }
            }
        }
    }
}

/// Time, visits and events.
impl Ledger {
    /// Moves the clock on, and returns the number of objects that are then due.
    pub(crate) fn advance(&mut self, ticks: u64) -> usize {
        self.tables.timers.advance(ticks)
    }

    /// The first object that is due. It stays so until it is released or its deadline is changed.
    #[inline]
    pub(crate) fn next_due(&mut self) -> Option<RawHandle> {
        self.tables.timers.next_due().map(|slot| self.slots.handle(slot))
    }

    /// Whether releases leave the objects alone: they run no hook, and move none to an unloaded slot.
    pub(crate) fn can_expire_in_bulk(&self) -> bool {
        !self.cleans_at_release() && self.slots.unloaded().len() == 0
    }

    /// Releases the first `count` objects that the last advance found due, [if it
    /// can](Self::can_expire_in_bulk). A table at a time, the loops keep their arrays in registers.
    #[inline(never)]
    pub(crate) fn expire_in_bulk(&mut self, count: usize, caller: Caller) {
        let Self { slots, prefabs, tables, .. } = self;
        let due = tables.timers.due()[..count].iter().map(|&slot| slot as usize);
        if tables.common.has(Options::EVENTS) {
            due.clone()
                .for_each(|slot| tables.events.push(slots.handle(slot), Some(Cause::Expired)));
        }
        if tables.common.has(Options::CALLERS) {
            for slot in due.clone() {
                tables.callers.note_release(slots.handle(slot), Cause::Expired, caller);
            }
        }
        for slot in due {
            let state = &mut prefabs[tables.stored.owner(slot)];
            slots.vacate_slot(slot, &mut state.free);
            if state.options().has(Options::AGE_ORDER) {
                tables.ages.unlink(&mut state.by_age, slot);
            }
        }
        tables.timers.cancel_due(count);
        if tables.common.has(Options::SHARED) {
            let (_, totals) = prefabs.with_totals(PrefabIndex::ZERO);
            totals.note_releases(count);
        }
    }

    /// Releases an object if it is still live and still due.
    pub(crate) fn expire(&mut self, handle: RawHandle, store: &mut dyn Store, caller: Caller) {
        if self.slots.contains(handle) && self.tables.timers.is_queued(handle.index()) {
            self.release_slot(handle.index(), Cause::Expired, store, caller);
        }
    }

    #[inline]
    pub(crate) fn reserve_timers(&mut self) -> Result<(), ReserveError> {
        self.use_tables(Options::DEADLINES)
    }

    /// Gives a live slot a deadline.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn expire_after(&mut self, slot: usize, ticks: u64) -> Result<(), ReserveError> {
        if self.tables.timers.set_near(slot, ticks) { Ok(()) } else { self.expire_far(slot, ticks) }
    }

    #[inline(never)]
    fn expire_far(&mut self, slot: usize, ticks: u64) -> Result<(), ReserveError> {
        self.reserve_timers()?;
        self.tables.timers.set(slot, self.tables.timers.now().saturating_add(ticks));
        Ok(())
    }

    pub(crate) fn cancel_expiry(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        self.find(handle).map(|slot| self.tables.timers.cancel(slot))
    }

    /// The visit lasts until it is dropped.
    pub(crate) fn begin_visit(&mut self) -> (Visit, Word) {
        self.tables.common = self.tables.common | Options::VISITED;
        self.tables.visits.begin(&self.slots)
    }

    #[inline]
    pub(crate) fn next_to_visit(&self, visit: &Visit, ahead: &mut Word) -> Option<usize> {
        self.tables.visits.next(visit, ahead, &self.slots)
    }

    #[track_caller]
    pub(crate) fn suspend(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        let slot = self.find(handle)?;
        self.slots.prepare_to_hold();
        self.slots.hold(slot);
        let state = &mut self.prefabs[self.tables.stored.owner(slot)];
        state.suspended += 1;
        // Out of the age order, it cannot be recycled.
        if state.options().has(Options::AGE_ORDER) {
            self.tables.ages.unlink(&mut state.by_age, slot);
        }
        if let Some(ticks_left) = self.tables.timers.ticks_left(slot) {
            self.tables.timers.pause(slot, ticks_left);
        }
        Ok(())
    }

    pub(crate) fn resume(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        if !self.slots.is_held(handle) {
            return Err(self.find(handle).err().unwrap_or(HandleError::Live));
        }
        self.resume_slot(handle.index());
        Ok(())
    }

    fn resume_slot(&mut self, slot: usize) {
        self.slots.unhold(slot);
        let state = &mut self.prefabs[self.tables.stored.owner(slot)];
        state.suspended -= 1;
        if state.options().has(Options::AGE_ORDER) {
            self.tables.ages.push_newest(&mut state.by_age, slot);
        }
        if let Some(ticks_left) = self.tables.timers.paused(slot) {
            self.tables.timers.set_after(slot, ticks_left);
        }
        if self.tables.common.has(Options::VISITED) {
            self.tables.visits.note_spawn(slot);
        }
    }

    /// Releases a live or suspended object, or says why there is none.
    #[cold]
    #[inline(never)]
    pub(crate) fn release_checked(
        &mut self,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<(), HandleError> {
        if self.slots.is_held(handle) {
            self.resume_slot(handle.index());
        }
        self.release_slot(self.find(handle)?, Cause::Released, store, caller);
        Ok(())
    }
}
