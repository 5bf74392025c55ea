//! The walk over live slots that is behind every iterator.

use core::mem;

use super::{Bitset, Slots, WORD, Word};
use crate::handle::{Handle, RawHandle};

/// The handle of a live slot. It cannot panic, so it costs nothing in a pass that ignores it.
#[inline]
pub(crate) fn handle_at<T>(generations: &[u32], index: usize) -> Handle<T> {
    RawHandle::new(index, generations.get(index).copied().unwrap_or_default()).typed()
}

/// A shared or a mutable slice.
pub(crate) trait Cells: Default + IntoIterator {
    fn split(self, mid: usize) -> (Self, Self);

    /// Lends out the cell of slot `index`, where the slice starts at slot `offset`.
    fn lend(&mut self, offset: &mut usize, index: usize) -> Option<Self::Item>;
}

impl<C> Cells for &[C] {
    #[inline]
    fn split(self, mid: usize) -> (Self, Self) {
        self.split_at(mid)
    }

    #[inline]
    fn lend(&mut self, offset: &mut usize, index: usize) -> Option<Self::Item> {
        self.get(index - *offset)
    }
}

impl<C> Cells for &mut [C] {
    #[inline]
    fn split(self, mid: usize) -> (Self, Self) {
        self.split_at_mut(mid)
    }

    /// Gives up the slice's front, which is how many `&mut` can be out at once in safe Rust.
    #[inline]
    fn lend(&mut self, offset: &mut usize, index: usize) -> Option<Self::Item> {
        let (cells, skip) = (mem::take(self), index - *offset);
        if skip >= cells.len() {
            return None;
        }
        let (cell, rest) = cells[skip..].split_first_mut()?;
        (*self, *offset) = (rest, index + 1);
        Some(cell)
    }
}

/// Yields each live slot's untyped handle and cell, in slot order, until its cells run out.
#[derive(Clone)]
pub(crate) struct Walk<'a, S> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// What is left of the current word.
    word: Word,
    /// The cells from slot `offset` on.
    cells: S,
    offset: usize,
    remaining: usize,
}

impl<C> Slots<C> {
    /// The containers know how many slots are `live`, so the table does not count them.
    #[inline]
    pub(crate) fn walk(&self, live: usize) -> Walk<'_, &[C]> {
        Walk::new(&self.live, &self.generations, &self.cells, live)
    }

    #[inline]
    pub(crate) fn walk_mut(&mut self, live: usize) -> Walk<'_, &mut [C]> {
        Walk::new(&self.live, &self.generations, &mut self.cells, live)
    }
}

impl<'a, S: Cells> Walk<'a, S> {
    #[inline]
    fn new(live: &'a Bitset, generations: &'a [u32], cells: S, remaining: usize) -> Self {
        Self { live, generations, word: live.first_word(), cells, offset: 0, remaining }
    }

    #[inline]
    fn item(&mut self, index: usize, cell: S::Item) -> (RawHandle, S::Item) {
        self.remaining -= 1;
        (handle_at::<()>(self.generations, index).raw, cell)
    }

    #[inline]
    fn lend(&mut self, index: usize) -> Option<(RawHandle, S::Item)> {
        let cell = self.cells.lend(&mut self.offset, index)?;
        Some(self.item(index, cell))
    }

    /// Takes the run of full words that the current word begins, if there is one.
    #[inline]
    fn take_run(&mut self) -> Option<(usize, S)> {
        if !self.word.is_full() || self.remaining < WORD {
            return None;
        }
        // A chunk from `split` may end inside the run.
        let len = self.live.run_len(self.word).min(self.remaining - self.remaining % WORD);
        let (first, skip) = (self.word.base, self.word.base - self.offset);
        let (run, rest) = mem::take(&mut self.cells).split(skip).1.split(len);
        (self.cells, self.offset, self.word) = (rest, first + len, Word::spent(first + len));
        Some((first, run))
    }

    /// Splits off the next `count` live slots from a walk that has as many, and has yielded none.
    pub(crate) fn split_front(&mut self, count: usize) -> Self {
        let (word, offset) = (self.word, self.offset);
        let mut missing = count;
        while missing > self.word.bits.count_ones() as usize {
            missing -= self.word.bits.count_ones() as usize;
            self.word = self.live.word_after(self.word).expect("`remaining` counts live slots");
        }
        self.offset = self.word.by_ref().take(missing).last().map_or(offset, |last| last + 1);
        self.remaining -= count;

        let (cells, rest) = mem::take(&mut self.cells).split(self.offset - offset);
        self.cells = rest;
        Self { word, cells, offset, remaining: count, ..*self }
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

    // Runs are left to `fold`. With them this grows too large to be inlined through an adapter such
    // as `map`, and a `for` loop then takes twice as long.
    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.word.bits == 0 {
            self.word = self.live.word_after(self.word)?;
        }
        let index = self.word.next()?;
        self.lend(index)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }

    #[inline]
    fn fold<A, F: FnMut(A, Self::Item) -> A>(mut self, mut total: A, mut step: F) -> A {
        loop {
            if let Some((first, run)) = self.take_run() {
                for (position, cell) in run.into_iter().enumerate() {
                    total = step(total, self.item(first + position, cell));
                }
            }
            for index in self.word {
                let Some(item) = self.lend(index) else { return total };
                total = step(total, item);
            }
            let Some(word) = self.live.word_after(self.word) else { return total };
            self.word = word;
        }
    }
}
