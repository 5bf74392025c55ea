//! The slots that are ready for use, the most recently freed first.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

use super::WORD;
use crate::memory::{Room, shrink_to};

/// A stack that grows downward, in a buffer with one entry for each slot that it was given.
///
/// ```text
///            0         retired          top              entries.len()
/// entries:   | unused  | one per taken  | next ... last  |
/// ```
///
/// A push therefore always has room, a new slot joins the bottom of the stack in O(1), and the
/// number of live slots needs no counter of its own.
pub(crate) struct FreeList {
    entries: Vec<u32>,
    top: usize,
    retired: usize,
}

impl FreeList {
    pub(crate) const fn new() -> Self {
        Self { entries: Vec::new(), top: 0, retired: 0 }
    }

    /// A list that yields `free` in order, with `taken` further slots in use.
    #[cfg(feature = "serde")]
    pub(crate) fn from_parts(taken: usize, free: &[u32]) -> Self {
        let entries = core::iter::repeat_n(0, taken).chain(free.iter().copied()).collect();
        Self { entries, top: taken, retired: 0 }
    }

    /// The free slots, in the order in which they will be taken.
    #[inline]
    pub(crate) fn free(&self) -> &[u32] {
        &self.entries[self.top..]
    }

    /// The number of slots in use.
    #[inline(always)]
    pub(crate) fn taken(&self) -> usize {
        self.top - self.retired
    }

    /// The number of slots that are in use or free, and so not retired.
    pub(crate) fn usable(&self) -> usize {
        self.taken() + self.free().len()
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<usize> {
        if self.top < self.entries.len() { Some(self.entries[self.top] as usize) } else { None }
    }

    /// Takes the slot that `peek` has shown.
    #[inline(always)]
    pub(crate) fn pop_known(&mut self) {
        self.top += 1;
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<usize> {
        let slot = self.peek()?;
        self.pop_known();
        Some(slot)
    }

    /// The next slot, if it begins a word whose other slots follow it in order.
    #[inline]
    pub(crate) fn next_word(&self) -> Option<usize> {
        let next @ &[first, ..] = self.free().first_chunk::<WORD>()?;
        // With no early exit, this compiles to a few vector comparisons.
        let strays = || (0..WORD).fold(0, |any, n| any | (next[n] ^ (first + n as u32)));
        (first as usize % WORD == 0 && strays() == 0).then_some(first as usize)
    }

    /// Pops `count` slots, which must be in rising order with no gap.
    #[inline]
    pub(crate) fn pop_run(&mut self, count: usize) -> Range<usize> {
        let first = self.entries[self.top] as usize;
        self.top += count;
        first..first + count
    }

    /// Takes back a slot that was popped.
    #[inline(always)]
    pub(crate) fn push(&mut self, index: usize) {
        self.top -= 1;
        self.entries[self.top] = index as u32;
    }

    /// Takes back the `count` slots from `first`, so that the lowest is popped next.
    #[inline]
    pub(crate) fn push_run(&mut self, first: usize, count: usize) {
        self.top -= count;
        for (entry, index) in self.entries[self.top..][..count].iter_mut().zip(first..) {
            *entry = index as u32;
        }
    }

    /// Notes that a slot that was popped will never come back.
    #[inline]
    pub(crate) fn retire(&mut self) {
        self.retired += 1;
    }

    /// Adds a new slot, to be taken after all the others.
    #[inline]
    pub(crate) fn add(&mut self, index: usize) {
        self.entries.push(index as u32);
    }

    /// Adds a new slot that is taken at once, to a list with no free one.
    #[inline]
    pub(crate) fn add_taken(&mut self) {
        self.entries.push(0);
        self.top += 1;
    }

    /// Makes room for `additional` new slots. `room` is given the entries that there would be.
    pub(crate) fn try_reserve(
        &mut self,
        additional: usize,
        room: impl FnOnce(usize) -> Room,
    ) -> Result<(), TryReserveError> {
        room(self.entries.len() + additional).reserve(&mut self.entries)
    }

    /// Forgets the free slots from `end` on.
    pub(crate) fn truncate(&mut self, end: usize) {
        let (unused, top, mut position) = (self.retired, self.top, 0);
        self.entries.retain(|&slot| {
            position += 1;
            if position <= top { position > unused } else { (slot as usize) < end }
        });
        (self.top, self.retired) = (top - unused, 0);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.entries, 0);
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        // What lies before the top is never read, so only its length is copied.
        self.entries.reserve_exact(source.entries.len().saturating_sub(self.entries.len()));
        self.entries.resize(source.top, 0);
        self.entries.extend_from_slice(source.free());
        (self.top, self.retired) = (source.top, source.retired);
    }
}
