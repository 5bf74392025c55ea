//! The walk over live slots that is behind every iterator.

use core::mem;
use core::ops::Range;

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

    /// Lends the cell of `slot`, where the cells begin at slot `start`. Slots must rise.
    fn lend(&mut self, start: &mut usize, slot: usize) -> Option<Self::Item>;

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
    fn lend(&mut self, start: &mut usize, slot: usize) -> Option<Self::Item> {
        self.get(slot - *start)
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

    /// Gives up the slice's front, which is how many `&mut` can be out at once in safe Rust.
    #[inline]
    fn lend(&mut self, start: &mut usize, slot: usize) -> Option<Self::Item> {
        let cells = mem::take(self);
        let skip = slot - *start;
        if skip >= cells.len() {
            return None;
        }
        let (cell, rest) = cells[skip..].split_first_mut()?;
        *self = rest;
        *start = slot + 1;
        Some(cell)
    }

    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

/// Yields each live slot's untyped handle and cell, in slot order, until its cells run out.
///
/// Skipping to the next set bit takes twice as long as a step through a slice, but a slice ends in
/// a mispredicted branch. So it takes a dense word run by run, and any other bit by bit.
pub(crate) struct Walk<'a, S: Cells> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// Cells that are all live, from slot `run_start` on. It is empty unless `word` is.
    run: S::IntoIter,
    run_start: usize,
    /// The live slots among the first of `rest`, if they are taken bit by bit. The search for more
    /// goes on from its end.
    word: Word,
    /// The cells from slot `rest_start` on.
    rest: S,
    rest_start: usize,
    remaining: usize,
}

/// The next values of a walk's fields.
struct Found<S: Cells> {
    run: S::IntoIter,
    run_start: usize,
    word: Word,
    rest: S,
    rest_start: usize,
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
            word: Word::spent(0),
            rest: cells,
            rest_start: 0,
            remaining: live,
        }
    }

    #[inline]
    fn item(&mut self, slot: usize, cell: S::Item) -> (RawHandle, S::Item) {
        self.remaining = self.remaining.wrapping_sub(1);
        (handle_of(self.generations, slot), cell)
    }

    #[inline]
    fn next_of_run(&mut self) -> Option<(RawHandle, S::Item)> {
        let cell = self.run.next()?;
        self.run_start = self.run_start.wrapping_add(1);
        Some(self.item(self.run_start.wrapping_sub(1), cell))
    }

    #[inline]
    fn skip_to(&mut self, slot: usize) -> Option<(RawHandle, S::Item)> {
        let cell = self.rest.lend(&mut self.rest_start, slot)?;
        Some(self.item(slot, cell))
    }

    /// Splits off the cells of `slots`, or as many of them as the walk has.
    #[inline]
    fn take_cells(&mut self, slots: Range<usize>) -> S::IntoIter {
        self.rest.take_front(slots.start - self.rest_start);
        self.rest_start = slots.end;
        self.rest.take_front(slots.len()).into_iter()
    }

    /// Refills `run` or `word`, both of which are spent.
    #[inline]
    fn refill(&mut self) -> Option<()> {
        if let Some(word) = self.live.scattered_after(self.word) {
            self.word = word;
        } else {
            let rest = mem::take(&mut self.rest);
            let found = Self::search(self.live, self.word.end(), rest, self.rest_start)?;
            self.run = found.run;
            self.run_start = found.run_start;
            self.word = found.word;
            self.rest = found.rest;
            self.rest_start = found.rest_start;
        }
        Some(())
    }

    /// Finds the next run or word from slot `from` on.
    ///
    /// With this inline, `next` would be too large to inline through an adapter such as `map`. It
    /// takes no `self`, so that the walk can live in registers.
    #[cold]
    #[inline(never)]
    fn search(live: &Bitset, from: usize, mut rest: S, rest_start: usize) -> Option<Found<S>> {
        let word = live.next_word(from)?;
        if !word.is_dense() {
            return Some(Found {
                run: S::IntoIter::default(),
                run_start: 0,
                word,
                rest,
                rest_start,
            });
        }
        let slots = live.first_run(word);
        rest.take_front(slots.start - rest_start);
        let run = rest.take_front(slots.len()).into_iter();
        let word = Word::spent(slots.end);
        (run.len() > 0).then_some(Found {
            run,
            run_start: slots.start,
            word,
            rest,
            rest_start: slots.end,
        })
    }

    /// Splits off the next `count` live slots from a walk that has as many, and has yielded none.
    pub(crate) fn split_front(&mut self, count: usize) -> Self {
        let rest_start = self.rest_start;
        let end = self.live.end_of(rest_start, count);
        let rest = self.rest.take_front(end - rest_start);
        self.rest_start = end;
        self.remaining -= count;
        let word = mem::replace(&mut self.word, Word::spent(end));
        Self { run: S::IntoIter::default(), word, rest, rest_start, remaining: count, ..*self }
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
        let mut word = self.live.first_word();
        loop {
            for slot in word {
                step(handle_of(self.generations, slot), &mut self.rest[slot]);
            }
            let Some(next) = self.live.word_after(word) else { return };
            word = next;
        }
    }
}

impl<S: Cells> Iterator for Walk<'_, S> {
    type Item = (RawHandle, S::Item);

    #[inline]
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
        let mut word = self.word;
        loop {
            // With no test in it, this loop can be vectorised.
            for (position, cell) in mem::take(&mut self.run).enumerate() {
                total = step(total, self.item(self.run_start + position, cell));
            }
            if word.is_dense() {
                // A slice for each run would mispredict more, since the compiler unrolls its loop.
                let first = word.base + word.bits.trailing_zeros() as usize;
                let mut ahead = word.bits >> (first % WORD);
                for (position, cell) in self.take_cells(first..word.end()).enumerate() {
                    if ahead & 1 != 0 {
                        total = step(total, self.item(first + position, cell));
                    }
                    ahead >>= 1;
                }
                word.bits = 0;
            }
            loop {
                for slot in word {
                    let Some(item) = self.skip_to(slot) else { return total };
                    total = step(total, item);
                }
                if let Some(next) = self.live.scattered_after(word) {
                    word = next;
                    continue;
                }
                let Some(next) = self.live.next_word(word.end()) else { return total };
                word = next;
                if word.is_dense() {
                    break;
                }
            }
            // The cells of a walk that was split end before the words do.
            if word.base >= self.rest_start + self.rest.count() {
                return total;
            }
            if word.is_full() {
                let end = word.base + self.live.run_len(word);
                self.run_start = word.base;
                self.run = self.take_cells(word.base..end);
                word = Word::spent(end);
            }
        }
    }
}

/// It keeps no state of its own: it cuts cells off the end of `rest`, which stops `next` there.
impl<S: Cells> DoubleEndedIterator for Walk<'_, S> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let mut rest = mem::take(&mut self.rest);
        // Not `rest_start`, since a shared `rest` keeps the cells that it has lent.
        let front = self.word.first().unwrap_or(self.word.end());
        let last = self.live.last_in(front..self.rest_start + rest.count());
        let (slot, cell) = match last {
            Some(slot) => {
                self.rest = rest.take_front(slot - self.rest_start);
                (slot, rest.into_iter().next()?)
            }
            None => {
                let cell = self.run.next_back()?;
                (self.run_start + self.run.len(), cell)
            }
        };
        Some(self.item(slot, cell))
    }
}

impl<S: Cells> ExactSizeIterator for Walk<'_, S> {}

impl<C> Clone for Walk<'_, &[C]> {
    fn clone(&self) -> Self {
        Self { run: self.run.clone(), ..*self }
    }
}
