//! The walk over live slots that is behind every iterator.

use core::mem;

use crate::handle::RawHandle;
use crate::slots::{Bitset, SlotTable, WORD, Word};

/// The handle of a live slot. It cannot panic, so it costs nothing in a pass that ignores it.
#[inline]
pub(crate) fn handle_of(generations: &[u32], slot: usize) -> RawHandle {
    RawHandle::new(slot, generations.get(slot).copied().unwrap_or_default())
}

/// A shared or a mutable slice.
pub(crate) trait Cells:
    Default + IntoIterator<IntoIter: Default + DoubleEndedIterator + ExactSizeIterator>
{
    /// Splits off the first `count` cells, or all if there are fewer.
    fn take_front(&mut self, count: usize) -> Self;

    fn count(&self) -> usize;
}

impl<C> Cells for &[C] {
    #[inline]
    fn take_front(&mut self, count: usize) -> Self {
        let (front, rest) = self.split_at(count.min(self.len()));
        *self = rest;
        front
    }

    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

impl<C> Cells for &mut [C] {
    #[inline]
    fn take_front(&mut self, count: usize) -> Self {
        let count = count.min(self.len());
        let (front, rest) = mem::take(self).split_at_mut(count);
        *self = rest;
        front
    }

    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

/// Yields each live slot's untyped handle and cell, in slot order, until its cells run out.
///
/// It hands out each run of live slots as a slice, which is how many `&mut` can be out at once in
/// safe Rust, and keeps a step as short as a slice's.
pub(crate) struct Walk<'a, S: Cells> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// Cells that are all live, from slot `run_start` on.
    run: S::IntoIter,
    run_start: usize,
    /// The cells from slot `rest_start` on.
    rest: S,
    rest_start: usize,
    /// The live slots of `rest` that are in the word of the last run.
    bits: u64,
    /// All the live slots of `rest`.
    remaining: usize,
}

impl<'a, S: Cells> Walk<'a, S> {
    /// The containers know how many slots are `live`, so the table does not count them.
    #[inline]
    pub(crate) fn new(slots: &'a SlotTable, cells: S, live: usize) -> Self {
        Self {
            live: slots.live(),
            generations: slots.generations(),
            run: S::IntoIter::default(),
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
        self.rest.take_front(slots.start - self.rest_start);
        self.run = self.rest.take_front(slots.end - slots.start).into_iter();
        self.run_start = slots.start;
        self.rest_start = slots.end;
        self.remaining = self.remaining.wrapping_sub(self.run.len());
        (self.run.len() > 0).then_some(())
    }

    /// Splits off the next `count` live slots from a walk that has as many, and has yielded none.
    pub(crate) fn split_front(&mut self, count: usize) -> Self {
        let rest_start = self.rest_start;
        self.rest_start = self.live.end_of(rest_start, count);
        self.remaining -= count;
        let rest = self.rest.take_front(self.rest_start - rest_start);
        Self { run: S::IntoIter::default(), rest, rest_start, remaining: count, ..*self }
    }

    /// Splits the walk into at most `parts` walks, none empty, whose lengths differ by at most 1.
    #[track_caller]
    pub(crate) fn split(mut self, parts: usize) -> impl ExactSizeIterator<Item = Self> {
        assert!(parts > 0, "cannot split into 0 parts");
        (0..parts.min(self.remaining))
            .rev()
            .map(move |later| self.split_front(self.remaining.div_ceil(later + 1)))
    }
}

impl<C> Walk<'_, &mut [C]> {
    /// Goes over a whole walk bit by bit, so that no hole is a branch to mispredict.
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

/// It has no `fold` of its own. The default calls its closure from one place, and so inlines it.
impl<S: Cells> Iterator for Walk<'_, S> {
    type Item = (RawHandle, S::Item);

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
impl<S: Cells> DoubleEndedIterator for Walk<'_, S> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let mut rest = mem::take(&mut self.rest);
        let Some(slot) = self.live.last_in(self.rest_start..self.rest_start + rest.count()) else {
            let cell = self.run.next_back()?;
            return Some((handle_of(self.generations, self.run_start + self.run.len()), cell));
        };
        self.rest = rest.take_front(slot - self.rest_start);
        self.remaining -= 1;
        Some((handle_of(self.generations, slot), rest.into_iter().next()?))
    }
}

impl<S: Cells> ExactSizeIterator for Walk<'_, S> {}

impl<C> Clone for Walk<'_, &[C]> {
    fn clone(&self) -> Self {
        Self { run: self.run.clone(), ..*self }
    }
}
