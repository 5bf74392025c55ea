//! The slot table under every container: cells, their generations, and which of them are live.

mod bitset;
mod free_list;
pub(crate) mod generation;
pub(crate) mod iter;
mod sweep;
pub(crate) mod walk;

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

pub(crate) use self::bitset::{Bitset, WORD, Word};
pub(crate) use self::free_list::FreeList;
use self::generation::Origin;

use crate::error::{HandleError, ReserveError};
use crate::handle::{Handle, RawHandle};
use crate::unwind::undo_on_panic;

/// Index `u32::MAX` is the null handle's, and the one before it would be slotmap's null key.
pub(crate) const MAX_SLOTS: usize = u32::MAX as usize - 1;

/// Makes room for `total` items in all, and no more.
pub(crate) fn reserve_total<X>(items: &mut Vec<X>, total: usize) -> Result<(), TryReserveError> {
    items.try_reserve_exact(total.saturating_sub(items.len()))
}

/// A pool's cell is its `T`, and an arena's is an `Option`. Free lists are the containers' own,
/// since a pool has one for each prefab.
///
/// ```text
/// cells        | A | b | C | d |             capitals are live
/// generations  | 3 | 2 | 1 | 0 | 4 | 2 |     odd while live; they outlast trimmed cells
/// live         | 1 | 0 | 1 | 0 |
/// ```
pub(crate) struct Slots<C> {
    pub(crate) cells: Vec<C>,
    generations: Vec<u32>,
    live: Bitset,

    origin: Origin,
}

impl<C> Slots<C> {
    pub(crate) const fn new(origin: Origin) -> Self {
        Self { cells: Vec::new(), generations: Vec::new(), live: Bitset::new(), origin }
    }

    /// A table whose every odd generation has a cell.
    #[cfg(any(test, feature = "serde"))]
    pub(crate) fn from_parts(origin: Origin, generations: Vec<u32>, cells: Vec<C>) -> Self {
        let mut slots = Self { cells, generations, ..Self::new(origin) };
        slots.live.resize(slots.count());
        for index in (0..slots.cells.len()).filter(|&index| slots.generations[index] % 2 == 1) {
            slots.live.insert(index);
        }
        slots
    }

    #[cfg(feature = "serde")]
    pub(crate) fn generations(&self) -> (Origin, &[u32]) {
        (self.origin, &self.generations)
    }

    /// The number of slots that have a cell.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(crate) fn live(&self) -> &Bitset {
        &self.live
    }

    #[inline]
    pub(crate) fn is_retired(&self, index: usize) -> bool {
        self.generations.get(index) == Some(&self.origin.retired())
    }

    /// The handle of a live slot.
    #[inline]
    pub(crate) fn handle<T>(&self, index: usize) -> Handle<T> {
        walk::handle_at(&self.generations, index)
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

    pub(crate) fn get_disjoint_mut<T, const N: usize>(
        &mut self,
        handles: [Handle<T>; N],
    ) -> Result<[&mut C; N], HandleError> {
        for handle in handles {
            self.find(handle.raw)?;
        }
        self.cells.get_disjoint_mut(handles.map(Handle::index)).map_err(|_| HandleError::Repeated)
    }

    /// Makes live a slot that was popped from its free list.
    #[inline]
    pub(crate) fn occupy<T>(&mut self, index: usize) -> Handle<T> {
        // An even generation cannot overflow.
        let generation = self.generations[index] + 1;
        self.generations[index] = generation;
        self.live.insert(index);

        RawHandle::new(index, generation).typed()
    }

    /// Makes a live slot's handle stale, and returns the slot to `free` unless it is worn out.
    #[inline]
    pub(crate) fn vacate(&mut self, index: usize, free: &mut FreeList) {
        self.vacate_handle(RawHandle::new(index, self.generations[index]), free);
    }

    /// The same for a slot whose handle is at hand, which saves reading its generation.
    #[inline]
    pub(crate) fn vacate_handle(&mut self, handle: RawHandle, free: &mut FreeList) {
        let (index, generation) = (handle.index(), handle.generation().wrapping_add(1));
        self.generations[index] = generation;
        self.live.remove(index);

        if generation == self.origin.retired() { free.retire() } else { free.push(index) }
    }

    /// Vacates every live slot, the highest first, so that `free` hands them out lowest first.
    pub(crate) fn vacate_all(&mut self, free: &mut FreeList) {
        let last_use = self.origin.retired().wrapping_sub(1);
        // With no early exit, this compiles to a few vector comparisons.
        let wears_out = |word: &[u32]| word.iter().fold(false, |any, &one| any | (one == last_use));
        let mut end = self.count();
        while let Some(word) = self.live.previous_word(end) {
            end = word.base;
            if word.is_full() && !wears_out(&self.generations[word.base..word.end()]) {
                for generation in &mut self.generations[word.base..word.end()] {
                    *generation = generation.wrapping_add(1);
                }
                self.live.remove_word(word);

                free.push_run(word.base, WORD);
            } else {
                word.rev().for_each(|index| self.vacate(index, free));
            }
        }
    }

    /// The number of cells once `usable` more slots are added. A retired slot that was trimmed
    /// takes a cell again on the way, but is not usable.
    pub(crate) fn count_after(&self, usable: usize) -> Result<usize, ReserveError> {
        let (mut end, mut missing) = (self.count(), usable);
        while missing > 0 && end < self.generations.len() {
            missing -= usize::from(!self.is_retired(end));
            end += 1;
        }
        end.checked_add(missing)
            .filter(|&total| total <= MAX_SLOTS)
            .ok_or(ReserveError::TooManySlots { requested: usable })
    }

    pub(crate) fn try_reserve(&mut self, total: usize) -> Result<(), TryReserveError> {
        reserve_total(&mut self.cells, total)?;
        reserve_total(&mut self.generations, total)?;
        self.live.try_reserve(total)
    }

    /// Gives the next slot a cell and adds it to `free`, unless it turns out to be retired.
    #[inline]
    pub(crate) fn push(&mut self, cell: C, free: &mut FreeList) {
        let index = self.count();
        self.cells.push(cell);
        if index == self.generations.len() {
            self.generations.push(self.origin.first());
        }
        if index % WORD == 0 {
            self.live.resize(self.count());
        }
        if !self.is_retired(index) {
            free.add(index);
        }
    }

    /// One past the last live slot.
    pub(crate) fn live_end(&self) -> usize {
        let last = self.live.previous_word(self.count()).and_then(|mut word| word.next_back());
        last.map_or(0, |index| index + 1)
    }

    /// Removes the cells from `end` on, none of them live. Their generations stay, or their old
    /// handles would come back.
    pub(crate) fn cut(&mut self, end: usize) -> alloc::vec::Drain<'_, C> {
        self.live.resize(end);
        self.cells.drain(end..)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.cells.shrink_to_fit();
        self.generations.shrink_to_fit();
        self.live.shrink_to_fit();
    }

    /// Becomes a copy of `source`, reusing memory. `copy_books` copies the container's own state.
    ///
    /// It runs between the `Clone`s and the `Drop`s, so a panic in either finds the table and the
    /// container agreeing: both as they were, or both as `source` is.
    pub(crate) fn copy_from(&mut self, source: &Self, copy_books: impl FnOnce())
    where
        C: Clone,
    {
        let count = self.count();
        let (shared, extra) = source.cells.split_at(count.min(source.count()));
        self.cells[..shared.len()].clone_from_slice(shared);
        undo_on_panic(
            &mut self.cells,
            |cells| cells.extend_from_slice(extra),
            |cells| cells.truncate(count),
        );

        self.generations.clone_from(&source.generations);
        self.live.copy_from(&source.live);
        self.origin = source.origin;
        copy_books();

        self.cells.truncate(source.count());
    }
}

#[cold]
#[track_caller]
pub(crate) fn cannot_index(handle: RawHandle, error: HandleError) -> ! {
    panic!("cannot index with Handle({handle}): {error}")
}
