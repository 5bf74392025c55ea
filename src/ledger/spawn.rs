//! The ledger's part in a spawn and in a release.

use super::prefabs::count;
use super::{Ledger, Options, PrefabIndex, Swap};
use crate::handle::RawHandle;
use crate::prefab::{Cause, WhenFull};
use crate::slots::WORD;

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
    /// The prewarm that a dormant prefab has yet to get.
    Wake,
    /// The return of what dropped queues held.
    Reclaim,
    /// The return of an object that was set aside.
    Recall,
    /// This many more objects.
    Grow(usize),
    Refusal,
}

/// An object that has just been parked.
#[derive(Clone, Copy)]
pub(crate) struct Parked {
    /// From the slot that it was live in, to the one that it is parked in.
    pub(crate) swap: Swap,
    pub(crate) prefab: PrefabIndex,
    /// Whether it has moved, or has a hook to run.
    pub(crate) needs_object: bool,
}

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
        Parked { swap: Swap { from: slot, to: slot }, prefab, needs_object: true }
    }

    #[inline]
    pub(crate) fn need(&self, prefab: PrefabIndex) -> Need {
        let state = &self.prefabs[prefab.get()];
        if state.is_dormant {
            Need::Wake
        } else if state.is_full() {
            match state.policy().when_full {
                WhenFull::Reject => Need::Refusal,
                WhenFull::RecycleOldest => {
                    state.tables.oldest().map_or(Need::Refusal, Need::Recycle)
                }
            }
        } else {
            self.need_slot(prefab)
        }
    }

    /// What it takes to have a slot on the prefab's free list, whatever its limit.
    #[inline]
    pub(crate) fn need_slot(&self, prefab: PrefabIndex) -> Need {
        let state = &self.prefabs[prefab.get()];
        if state.free.peek().is_some() {
            Need::Nothing
        } else if self.has_abandoned_loans() {
            Need::Reclaim
        } else if state.free.set_aside() > 0 {
            Need::Recall
        } else {
            Need::Grow(state.policy().grow_by.min(state.headroom()).max(1))
        }
    }

    pub(crate) fn is_full(&self, prefab: PrefabIndex) -> bool {
        self.prefabs[prefab.get()].is_full()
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
            return Parked { swap: Swap { from: slot, to: slot }, prefab, needs_object: false };
        }
        if options.has(Options::SHARED) {
            self.totals.live -= 1;
        }
        self.tables.note_release(&mut state.tables, handle, cause);
        let to = if options.has(Options::SHRUNK) { self.lower_released(slot) } else { slot };
        let needs_object = options.has(Options::RELEASE_HOOK | Options::SHRUNK);
        Parked { swap: Swap { from: slot, to }, prefab, needs_object }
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
            && !state.options().has(Options::SHARED | Options::RELEASE_HOOK | Options::SHRUNK);
        if is_bare {
            self.slots.vacate_all(&mut state.free);
        }
        is_bare
    }
}
