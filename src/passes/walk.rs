//! The walks over live slots that are behind every pass.
//!
//! Most go bit by bit, so that a hole is no branch to mispredict. Each calls a pass's closure from one
//! place and has no `fold` of its own, or the compiler would not inline a real loop body.

use core::{mem, slice};

use crate::handle::RawHandle;
use crate::slots::{Bitset, SlotTable, WORD, Word, handle_of};

/// Splits off the first `count` cells, or all if there are fewer.
#[inline]
pub(crate) fn take_front<'a, C>(cells: &mut &'a mut [C], count: usize) -> &'a mut [C] {
    let count = count.min(cells.len());
    let (front, rest) = mem::take(cells).split_at_mut(count);
    *cells = rest;
    front
}

/// A walk that can be shared among threads.
pub(crate) trait Split: ExactSizeIterator + Sized {
    /// Splits off the next `count` live slots from a walk that has as many, and has yielded none.
    fn split_front(&mut self, count: usize) -> Self;

    /// Splits the walk into at most `parts` walks, none empty, whose lengths differ by at most 1.
    #[track_caller]
    fn split(mut self, parts: usize) -> impl ExactSizeIterator<Item = Self> {
        assert!(parts > 0, "cannot split into 0 parts");
        let later_parts = (0..parts.min(self.len())).rev();
        later_parts.map(move |later| self.split_front(self.len().div_ceil(later + 1)))
    }
}

/// Yields each live slot's untyped handle and cell, in slot order.
pub(crate) struct Walk<'a, C> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// From slot 0. The walk ends where they do.
    cells: &'a [C],
    /// The live slots that are still to come in the word that it has reached.
    word: Word,
    remaining: usize,
}

impl<'a, C> Walk<'a, C> {
    /// The containers know how many slots are `live`, so the table does not count them.
    #[inline]
    pub(crate) fn new(slots: &'a SlotTable, cells: &'a [C], live: usize) -> Self {
        let word = slots.live().word_from(0);
        Self { live: slots.live(), generations: slots.generations(), cells, word, remaining: live }
    }

    /// No slot before this is still to come.
    fn start(&self) -> usize {
        self.word.base + self.word.bits.trailing_zeros() as usize
    }
}

impl<'a, C> Iterator for Walk<'a, C> {
    type Item = (RawHandle, &'a C);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.word.bits == 0 {
            self.word = self.live.word_after(self.word)?;
        }
        let slot = self.word.next()?;
        let cell = self.cells.get(slot)?;
        self.remaining = self.remaining.wrapping_sub(1);
        Some((handle_of(self.generations, slot), cell))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<C> DoubleEndedIterator for Walk<'_, C> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let slot = self.live.last_in(self.start()..self.cells.len())?;
        let cell = &self.cells[slot];
        self.cells = &self.cells[..slot];
        self.remaining -= 1;
        Some((handle_of(self.generations, slot), cell))
    }
}

impl<C> ExactSizeIterator for Walk<'_, C> {}

impl<C> Split for Walk<'_, C> {
    fn split_front(&mut self, count: usize) -> Self {
        let end = self.live.end_of(self.start(), count).min(self.cells.len());
        let front = Self { cells: &self.cells[..end], remaining: count, ..*self };
        self.word = self.live.word_from(end);
        self.remaining -= count;
        front
    }
}

impl<C> Clone for Walk<'_, C> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// [`Walk`] with mutable cells.
///
/// Many `&mut` can be out at once only if they are split off a slice. Doing that at each step would slow
/// a pool with few holes, so this one splits off a whole run of live slots at a time.
pub(crate) struct WalkMut<'a, C> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// Cells that are all live, from slot `run_start` on.
    run: slice::IterMut<'a, C>,
    run_start: usize,
    /// The cells from slot `rest_start` on.
    rest: &'a mut [C],
    rest_start: usize,
    /// The live slots of `rest` that are in the word of the last run.
    bits: u64,
    /// All the live slots of `rest`.
    remaining: usize,
}

impl<'a, C> WalkMut<'a, C> {
    #[inline]
    pub(crate) fn new(slots: &'a SlotTable, cells: &'a mut [C], live: usize) -> Self {
        Self {
            live: slots.live(),
            generations: slots.generations(),
            run: slice::IterMut::default(),
            run_start: 0,
            rest: cells,
            rest_start: 0,
            bits: 0,
            remaining: live,
        }
    }

    /// Cuts the next run off `rest`. It ends with its word at the latest.
    #[inline]
    fn next_run(&mut self) -> Option<()> {
        let mut word = Word { base: self.rest_start - self.rest_start % WORD, bits: self.bits };
        if word.bits == 0 {
            word = self.live.word_at_or_after(self.rest_start);
        }
        let slots = word.take_run()?;
        self.bits = word.bits;
        take_front(&mut self.rest, slots.start - self.rest_start);
        self.run = take_front(&mut self.rest, slots.end - slots.start).iter_mut();
        self.run_start = slots.start;
        self.rest_start = slots.end;
        self.remaining = self.remaining.wrapping_sub(self.run.len());
        (self.run.len() > 0).then_some(())
    }

    /// Goes over a whole walk bit by bit, which it can since `step` cannot keep its reference.
    #[inline]
    pub(crate) fn for_each_by_index(self, mut step: impl FnMut(RawHandle, &mut C)) {
        let mut word = self.live.word_at_or_after(0);
        loop {
            let cells = &mut self.rest[word.base..];
            for offset in (Word { base: 0, ..word }) {
                step(handle_of(self.generations, word.base + offset), &mut cells[offset]);
            }
            let Some(next) = self.live.word_after(word) else { return };
            word = next;
        }
    }
}

impl<'a, C> Iterator for WalkMut<'a, C> {
    type Item = (RawHandle, &'a mut C);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(cell) = self.run.next() {
                // Counted, since the length of a slice iterator costs a division.
                let slot = self.run_start;
                self.run_start = slot.wrapping_add(1);
                return Some((handle_of(self.generations, slot), cell));
            }
            self.next_run()?;
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.run.len() + self.remaining;
        (len, Some(len))
    }
}

/// It keeps no state of its own: it cuts cells off the end of `rest`, which stops `next` there.
impl<C> DoubleEndedIterator for WalkMut<'_, C> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let mut rest = mem::take(&mut self.rest);
        let Some(slot) = self.live.last_in(self.rest_start..self.rest_start + rest.len()) else {
            let cell = self.run.next_back()?;
            return Some((handle_of(self.generations, self.run_start + self.run.len()), cell));
        };
        self.rest = take_front(&mut rest, slot - self.rest_start);
        self.remaining -= 1;
        Some((handle_of(self.generations, slot), rest.first_mut()?))
    }
}

impl<C> ExactSizeIterator for WalkMut<'_, C> {}

impl<C> Split for WalkMut<'_, C> {
    fn split_front(&mut self, count: usize) -> Self {
        let rest_start = self.rest_start;
        self.rest_start = self.live.end_of(rest_start, count);
        self.remaining -= count;
        let rest = take_front(&mut self.rest, self.rest_start - rest_start);
        Self { run: slice::IterMut::default(), rest, rest_start, remaining: count, ..*self }
    }
}

/// The walk behind `retain`, which lets go of the table whenever a slot is rejected.
pub(crate) struct Sweep {
    /// The live slots that are still to come in the word that it has reached.
    word: Word,
}

impl Sweep {
    #[inline]
    pub(crate) fn new(slots: &SlotTable) -> Self {
        Self { word: slots.live().word_from(0) }
    }

    /// Shows `keep` live slots until it rejects one, and returns that one. The caller may vacate it
    /// and go on, while these loops keep their slices in registers.
    // A `&mut F` that was passed as an `FnMut` itself would be called through code that is not inlined.
    #[inline]
    pub(crate) fn next_rejected<C>(
        &mut self,
        slots: &SlotTable,
        cells: &mut [C],
        keep: &mut impl FnMut(RawHandle, &mut C) -> bool,
    ) -> Option<usize> {
        let generations = slots.generations();
        let mut word = self.word;
        loop {
            let cells = &mut cells[word.base..];
            let mut offsets = Word { base: 0, ..word };
            while let Some(offset) = offsets.next() {
                let slot = word.base + offset;
                if !keep(handle_of(generations, slot), &mut cells[offset]) {
                    self.word = Word { bits: offsets.bits, ..word };
                    return Some(slot);
                }
            }
            word = slots.live().word_after(word)?;
        }
    }
}
