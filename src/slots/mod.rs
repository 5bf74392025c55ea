//! The slot table under every container: generations, and which slots are live.

mod bitset;
mod ceiling;
mod free_list;
pub(crate) mod generation;
mod mirror;
pub(crate) mod record;
mod sweep;
pub(crate) mod walk;

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

pub(crate) use self::bitset::{Bitset, WORD, Word};
use self::ceiling::NO_CEILING;
pub(crate) use self::free_list::{FreeList, unused_end};
use self::generation::{LIFESPAN, Origin};
pub(crate) use self::sweep::Sweep;
use crate::error::{HandleError, ReserveError};
use crate::handle::{Handle, RawHandle};
use crate::memory::{Room, copy_table, shrink_to};

/// Index `u32::MAX` is the null handle's, and the one before it would be slotmap's null key.
pub(crate) const MAX_SLOTS: usize = u32::MAX as usize - 1;

/// The container keeps an object or a cell for each slot, and the free lists, since a pool has one
/// for each prefab.
///
/// ```text
///                              count
/// generations  | 3 | 2 | 1 | 0 | 4 | 2 |     odd while live; they outlast truncated slots
/// live         | 1 | 0 | 1 | 0 |
/// ```
pub(crate) struct SlotTable {
    generations: Vec<u32>,
    live: Bitset,
    count: usize,
    /// Below `count`, or `NO_CEILING`.
    ceiling: usize,
    origin: Origin,
    /// The most slots that a handle from elsewhere may skip.
    max_gap: usize,
}

impl SlotTable {
    pub(crate) const fn new(origin: Origin) -> Self {
        let max_gap = mirror::DEFAULT_MAX_GAP;
        Self {
            generations: Vec::new(),
            live: Bitset::new(),
            count: 0,
            ceiling: NO_CEILING,
            origin,
            max_gap,
        }
    }

    /// The same settings, with no slots.
    pub(crate) fn emptied(&self, origin: Origin) -> Self {
        Self { max_gap: self.max_gap, ..Self::new(origin) }
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn live(&self) -> &Bitset {
        &self.live
    }

    #[inline]
    pub(crate) fn generations(&self) -> &[u32] {
        &self.generations
    }

    #[inline]
    pub(crate) fn is_retired(&self, slot: usize) -> bool {
        self.generations.get(slot) == Some(&self.origin.retired())
    }

    /// Whether a slot is neither live nor retired.
    pub(crate) fn is_vacant(&self, slot: usize) -> bool {
        self.generations[slot] % 2 == 0 && !self.is_retired(slot)
    }

    /// The handle of a live slot.
    #[inline]
    pub(crate) fn handle(&self, slot: usize) -> RawHandle {
        walk::handle_of(&self.generations, slot)
    }

    /// The handle of any slot, if it is live.
    #[inline]
    pub(crate) fn handle_at(&self, slot: usize) -> Option<RawHandle> {
        let &generation = self.generations.get(slot)?;
        (generation % 2 == 1).then(|| RawHandle::new(slot, generation))
    }

    #[inline]
    pub(crate) fn contains(&self, handle: RawHandle) -> bool {
        self.generations.get(handle.index()) == Some(&handle.generation())
    }

    /// The slot of a live handle.
    #[inline]
    pub(crate) fn find(&self, handle: RawHandle) -> Result<usize, HandleError> {
        if self.contains(handle) { Ok(handle.index()) } else { Err(self.why_refused(handle)) }
    }

    #[cold]
    pub(crate) fn why_refused(&self, handle: RawHandle) -> HandleError {
        let steps = |generation| self.origin.steps_to(generation);
        match self.generations.get(handle.index()) {
            Some(&current) if steps(handle.generation()) < steps(current) => HandleError::Stale,
            _ if handle.is_null() => HandleError::Null,
            _ => HandleError::Foreign,
        }
    }

    pub(crate) fn get_disjoint_mut<'a, C, T, const N: usize>(
        &self,
        cells: &'a mut [C],
        handles: [Handle<T>; N],
    ) -> Result<[&'a mut C; N], HandleError> {
        for handle in handles {
            self.find(handle.raw)?;
        }
        cells.get_disjoint_mut(handles.map(Handle::index)).map_err(|_| HandleError::Repeated)
    }

    /// Makes live a slot that was popped from its free list.
    #[inline(always)]
    pub(crate) fn occupy(&mut self, slot: usize) -> RawHandle {
        let generation = &mut self.generations[slot];
        // Making an even generation odd adds one to it.
        let handle = RawHandle::new(slot, *generation);
        *generation = handle.generation();
        self.live.insert(slot);
        handle
    }

    /// The handles that vacant slots will have once they are occupied.
    #[inline(always)]
    pub(crate) fn next_handles(&self, slots: Range<usize>) -> impl Iterator<Item = RawHandle> {
        self.generations[slots.clone()]
            .iter()
            .zip(slots)
            .map(|(&even, slot)| RawHandle::new(slot, even))
    }

    /// Makes live some slots at the start of a word, which were popped from their free list.
    #[inline]
    pub(crate) fn occupy_run(&mut self, slots: Range<usize>) {
        self.generations[slots.clone()].iter_mut().for_each(|generation| *generation += 1);
        if !slots.is_empty() {
            self.live
                .insert_word(Word { base: slots.start, bits: u64::MAX >> (WORD - slots.len()) });
        }
    }

    /// Undoes `occupy`, if nobody has seen the handle.
    pub(crate) fn unoccupy(&mut self, slot: usize, free: &mut FreeList) {
        self.generations[slot] -= 1;
        self.live.remove(slot);
        free.push(slot);
    }

    /// Makes a live handle stale, and returns its slot to `free` unless it is worn out.
    #[inline(always)]
    pub(crate) fn vacate(&mut self, handle: RawHandle, free: &mut FreeList) {
        let (slot, generation) = (handle.index(), handle.generation().wrapping_add(1));
        self.generations[slot] = generation;
        self.live.remove(slot);
        if generation == self.origin.retired() { free.retire() } else { free.push(slot) }
    }

    /// Vacates every live slot, the highest first, so that `free` hands them out lowest first.
    /// There must be no ceiling.
    pub(crate) fn vacate_all(&mut self, free: &mut FreeList) {
        let last_use = self.origin.retired().wrapping_sub(1);
        // With no early exit, this compiles to a few vector comparisons.
        let wears_out = |word: &[u32]| word.iter().fold(false, |any, &one| any | (one == last_use));
        let mut end = self.count;
        while let Some(word) = self.live.previous_word(end) {
            end = word.base;
            if word.is_full() && !wears_out(&self.generations[word.base..word.end()]) {
                for generation in &mut self.generations[word.base..word.end()] {
                    *generation = generation.wrapping_add(1);
                }
                self.live.remove_word(word);
                free.push_run(word.base, WORD);
            } else {
                word.rev().for_each(|slot| self.vacate(self.handle(slot), free));
            }
        }
    }

    /// The count once `usable` more slots are added. A retired slot that was truncated comes back
    /// on the way, but is not usable.
    pub(crate) fn count_after(&self, usable: usize) -> Result<usize, ReserveError> {
        let (mut end, mut missing) = (self.count, usable);
        while missing > 0 && end < self.generations.len() {
            missing -= usize::from(!self.is_retired(end));
            end += 1;
        }
        end.checked_add(missing)
            .filter(|&total| total <= MAX_SLOTS)
            .ok_or(ReserveError::TooManySlots { requested: usable })
    }

    pub(crate) fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(&mut self.generations)?;
        self.live.try_reserve(room)
    }

    /// Adds a slot, and returns it unless it turns out to be retired.
    #[inline]
    pub(crate) fn push(&mut self) -> Option<usize> {
        let slot = self.count;
        self.count += 1;
        if slot % WORD == 0 {
            self.live.resize(self.count);
        }
        if slot == self.generations.len() {
            self.generations.push(self.origin.first());
        } else if self.is_retired(slot) {
            return None;
        }
        Some(slot)
    }

    /// Adds a slot that never existed and makes it live, if that needs no new word and skips no truncated slot.
    #[inline(always)]
    pub(crate) fn push_live(&mut self) -> Option<RawHandle> {
        let slot = self.count;
        if slot != self.generations.len() || slot % WORD == 0 {
            return None;
        }
        let handle = RawHandle::new(slot, self.origin.first());
        self.count += 1;
        self.generations.push(handle.generation());
        self.live.insert(slot);
        Some(handle)
    }

    /// One past the last live slot.
    pub(crate) fn live_end(&self) -> usize {
        self.live.previous(self.count).map_or(0, |last| last + 1)
    }

    /// Removes the slots from `end` on, none of them live. Their generations stay, or their old
    /// handles would come back.
    pub(crate) fn truncate(&mut self, end: usize) {
        self.count = end;
        self.live.resize(end);
        self.set_ceiling(self.ceiling());
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.generations, 0);
        self.live.shrink_to_fit();
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { generations, live, count, ceiling, origin, max_gap } = self;
        *max_gap = source.max_gap;
        copy_table(generations, &source.generations);
        live.copy_from(&source.live);
        (*count, *ceiling, *origin) = (source.count, source.ceiling, source.origin);
    }

    /// Panics unless the table is sound, and `free` lists each vacant slot below the ceiling once.
    pub(crate) fn check(&self, free: impl Iterator<Item = usize>) {
        self.live.check();
        let mut free: Vec<usize> = free.collect();
        free.sort_unstable();
        assert!(self.ceiling().is_none_or(|ceiling| ceiling < self.count));
        let vacant = (0..self.count.min(self.ceiling)).filter(|&slot| self.is_vacant(slot));
        assert!(vacant.eq(free), "the free lists differ from the vacant slots");
        for (slot, &generation) in self.generations.iter().enumerate() {
            assert_eq!(self.live.contains(slot), generation % 2 == 1, "live bit of slot {slot}");
            assert!(self.origin.steps_to(generation) <= LIFESPAN, "slot {slot} is past retirement");
        }
        assert_eq!(self.live.next(self.count), None, "a truncated slot is live");
    }
}

#[cold]
#[track_caller]
pub(crate) fn cannot_index(handle: RawHandle, error: HandleError) -> ! {
    panic!("cannot index with Handle({handle}): {error}")
}
