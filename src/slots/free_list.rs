//! The slots that are ready for use, the most recently freed first.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use super::reserve_total;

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
    #[inline]
    pub(crate) fn taken(&self) -> usize {
        self.top - self.retired
    }

    /// The number of slots that are in use or free, and so not retired.
    pub(crate) fn usable(&self) -> usize {
        self.taken() + self.free().len()
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<usize> {
        let index = *self.entries.get(self.top)?;
        self.top += 1;
        Some(index as usize)
    }

    /// Takes back a slot that was popped.
    #[inline]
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

    /// Makes room for `additional` new slots, with the total rounded up by `round`.
    pub(crate) fn try_reserve(
        &mut self,
        additional: usize,
        round: fn(usize) -> usize,
    ) -> Result<(), TryReserveError> {
        let total = round(self.entries.len() + additional);
        reserve_total(&mut self.entries, total)
    }

    /// Forgets the free slots from `end` on, and gives their memory back.
    pub(crate) fn cut(&mut self, end: usize) {
        let kept: Vec<u32> = self.free().iter().copied().filter(|&i| (i as usize) < end).collect();
        *self = Self::from_parts(self.taken(), &kept);
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        // What lies before the top is never read, so only its length is copied.
        self.entries.reserve_exact(source.entries.len().saturating_sub(self.entries.len()));
        self.entries.resize(source.top, 0);
        self.entries.extend_from_slice(source.free());
        (self.top, self.retired) = (source.top, source.retired);
    }
}
