//! The walk over live slots that is behind every iterator.

use core::{mem, slice};

use super::bitset::Stretch;
use super::{Bitset, SlotTable, Word};
use crate::handle::RawHandle;

/// The handle of a live slot. It cannot panic, so it costs nothing in a pass that ignores it.
#[inline(always)]
pub(crate) fn handle_of(generations: &[u32], slot: usize) -> RawHandle {
    RawHandle::new(slot, generations.get(slot).copied().unwrap_or_default())
}

/// The iterator of a shared or a mutable slice.
pub(crate) trait Cells: Default + DoubleEndedIterator + ExactSizeIterator {
    /// Splits off the first `count` cells, or all if there are fewer.
    fn take_front(&mut self, count: usize) -> Self;
}

impl<C> Cells for slice::Iter<'_, C> {
    #[inline(always)]
    fn take_front(&mut self, count: usize) -> Self {
        let (front, rest) = self.as_slice().split_at(count.min(self.len()));
        *self = rest.iter();
        front.iter()
    }
}

impl<C> Cells for slice::IterMut<'_, C> {
    #[inline(always)]
    fn take_front(&mut self, count: usize) -> Self {
        let cells = mem::take(self).into_slice();
        let (front, rest) = cells.split_at_mut(count.min(cells.len()));
        *self = rest.iter_mut();
        front.iter_mut()
    }
}

/// Yields each live slot's untyped handle and cell, in slot order, until its cells run out.
///
/// It takes long runs of live slots as plain slices, and words with many holes bit by bit.
#[derive(Clone)]
pub(crate) struct Walk<'a, S> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// Cells that are all live, from slot `run_start` on. They come first.
    run: S,
    run_start: usize,
    /// The live slots among the first of `rest`, if they are taken bit by bit.
    word: Word,
    /// The cells from slot `rest_start` on.
    rest: S,
    rest_start: usize,
    remaining: usize,
}

impl<'a, S: Cells> Walk<'a, S> {
    /// The containers know how many slots are `live`, so the table does not count them.
    #[inline]
    pub(crate) fn new(slots: &'a SlotTable, cells: S, live: usize) -> Self {
        Self {
            live: slots.live(),
            generations: slots.generations(),
            run: S::default(),
            run_start: 0,
            word: Word::EMPTY,
            rest: cells,
            rest_start: 0,
            remaining: live,
        }
    }

    #[inline(always)]
    fn item(&mut self, slot: usize, cell: S::Item) -> (RawHandle, S::Item) {
        self.remaining = self.remaining.wrapping_sub(1);
        (handle_of(self.generations, slot), cell)
    }

    #[inline(always)]
    fn next_of_run(&mut self) -> Option<(RawHandle, S::Item)> {
        let cell = self.run.next()?;
        self.run_start = self.run_start.wrapping_add(1);
        Some(self.item(self.run_start.wrapping_sub(1), cell))
    }

    /// Gives up the front of `rest`, which is how many `&mut` can be out at once in safe Rust.
    #[inline(always)]
    fn skip_to(&mut self, slot: usize) -> Option<(RawHandle, S::Item)> {
        let cell = self.rest.nth(slot - self.rest_start)?;
        self.rest_start = slot + 1;
        Some(self.item(slot, cell))
    }

    /// Refills `run` or `word`, both of which are spent.
    #[inline(always)]
    fn refill(&mut self) -> Option<()> {
        if self.rest.len() == 0 {
            return None;
        }
        match self.live.stretch_from(self.rest_start)? {
            Stretch::Scattered(word) => self.word = word,
            Stretch::Run(run) => {
                self.rest.take_front(run.start - self.rest_start);
                self.run = self.rest.take_front(run.end - run.start);
                (self.run_start, self.rest_start) = (run.start, run.end);
            }
        }
        Some(())
    }

    /// Splits off the next `count` live slots from a walk that has as many, and has yielded none.
    pub(crate) fn split_front(&mut self, count: usize) -> Self {
        let (rest_start, end) = (self.rest_start, self.live.end_of(self.rest_start, count));
        let rest = self.rest.take_front(end - rest_start);
        (self.rest_start, self.remaining) = (end, self.remaining - count);
        Self { run: S::default(), rest, rest_start, remaining: count, ..*self }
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

impl<S: Cells> Iterator for Walk<'_, S> {
    type Item = (RawHandle, S::Item);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = self.next_of_run() {
                return Some(item);
            }
            if let Some(slot) = self.word.next() {
                return self.skip_to(slot);
            }
            self.refill()?;
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }

    #[inline]
    fn fold<A, F: FnMut(A, Self::Item) -> A>(mut self, mut total: A, mut step: F) -> A {
        loop {
            for (position, cell) in mem::take(&mut self.run).enumerate() {
                total = step(total, self.item(self.run_start + position, cell));
            }
            for slot in mem::replace(&mut self.word, Word::EMPTY) {
                let Some(item) = self.skip_to(slot) else { return total };
                total = step(total, item);
            }
            if self.refill().is_none() {
                return total;
            }
        }
    }
}

impl<S: Cells> ExactSizeIterator for Walk<'_, S> {}
