//! The slots that are ready for use, the most recently freed first.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

use super::WORD;
use crate::memory::{Room, shrink_to};

/// A stack that grows downward, in a buffer with one entry for each slot that it was given.
///
/// ```text
///            0                      idle             top              entries.len()
/// entries:   | retired, lent, aside | one per taken  | next ... last  |
/// ```
///
/// A push therefore always has room, a new slot joins the bottom of the stack in O(1), and the
/// number of live slots needs no counter of its own. What lies before the top is never read.
pub(crate) struct FreeList {
    entries: Vec<u32>,
    top: usize,
    idle: usize,
    /// Those of `idle` that stand for spare slots, and can be recalled.
    set_aside: usize,
}

impl FreeList {
    pub(crate) const fn new() -> Self {
        Self { entries: Vec::new(), top: 0, idle: 0, set_aside: 0 }
    }

    /// Becomes a list that yields `free` and then `unused`, with `taken` further slots in use and
    /// `set_aside` set aside. The last `kept` slots of `unused` are at the bottom already.
    pub(crate) fn restore(
        &mut self,
        taken: usize,
        set_aside: usize,
        free: &[u32],
        unused: Range<u32>,
        kept: usize,
    ) {
        let listed = free.len() + unused.len();
        let needed = set_aside + taken + listed;
        let kept = if self.entries.len() < needed { 0 } else { kept };
        if kept == 0 {
            self.entries.resize(needed, 0);
        }
        (self.top, self.set_aside) = (self.entries.len() - listed, set_aside);
        self.idle = self.top - taken;
        let (front, back) = self.entries[self.top..][..listed - kept].split_at_mut(free.len());
        front.copy_from_slice(free);
        back.iter_mut().zip(unused).for_each(|(entry, slot)| *entry = slot);
    }

    /// The number of free slots that come before `slot`, which must be one.
    ///
    /// `positions` has a guess by slot. Pushes do not keep it up, so that they cost nothing more.
    /// A wrong guess means that the slot was pushed since, and so were all above it. Going on to
    /// twice its depth then keeps the searches amortized O(1) a push.
    pub(crate) fn depth_of(&self, slot: usize, positions: &mut [u32]) -> usize {
        let guess = (positions[slot] as usize).wrapping_sub(self.top);
        if self.free().get(guess) == Some(&(slot as u32)) {
            return guess;
        }
        let depth = self.free().iter().position(|&own| own as usize == slot).expect("it is free");
        for (&own, position) in self.free().iter().zip(self.top..).take(2 * depth) {
            positions[own as usize] = position as u32;
        }
        depth
    }

    /// Puts `slot` in place of the free one at `depth`, and returns that one.
    pub(crate) fn replace(&mut self, depth: usize, slot: usize, positions: &mut [u32]) -> usize {
        positions[slot] = (self.top + depth) as u32;
        core::mem::replace(&mut self.entries[self.top + depth], slot as u32) as usize
    }

    /// The free slots, in the order in which they will be taken.
    #[inline]
    pub(crate) fn free(&self) -> &[u32] {
        &self.entries[self.top..]
    }

    /// The number of slots in use.
    #[inline(always)]
    pub(crate) fn taken(&self) -> usize {
        self.top - self.idle
    }

    #[inline]
    pub(crate) fn set_aside(&self) -> usize {
        self.set_aside
    }

    /// The number of slots that are in use, free or set aside, and so not retired.
    pub(crate) fn usable(&self) -> usize {
        self.entries.len() - self.idle + self.set_aside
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

    /// Takes back a slot that was popped, or another in its place.
    #[inline(always)]
    pub(crate) fn push(&mut self, slot: usize) {
        self.top -= 1;
        self.entries[self.top] = slot as u32;
    }

    /// Takes back the `count` slots from `first`, so that the lowest is popped next.
    #[inline]
    pub(crate) fn push_run(&mut self, first: usize, count: usize) {
        self.top -= count;
        for (entry, slot) in self.entries[self.top..][..count].iter_mut().zip(first..) {
            *entry = slot as u32;
        }
    }

    /// Notes that a slot that was popped is not in use, and will not be pushed.
    #[inline]
    pub(crate) fn retire(&mut self) {
        self.idle += 1;
    }

    /// Adds a new slot, to be taken after all the others.
    #[inline]
    pub(crate) fn add(&mut self, slot: usize) {
        self.entries.push(slot as u32);
    }

    /// Adds a new slot that is taken at once, to a list with no free one.
    #[inline]
    pub(crate) fn add_taken(&mut self) {
        self.entries.push(0);
        self.top += 1;
    }

    pub(crate) fn set_all_aside(&mut self) {
        let count = self.free().len();
        (self.top, self.idle) = (self.entries.len(), self.idle + count);
        self.set_aside += count;
    }

    /// Pushes `slot` in place of one that was set aside.
    pub(crate) fn recall(&mut self, slot: usize) {
        self.set_aside -= 1;
        self.reinstate(slot);
    }

    /// Undoes a `pop` and a `retire`.
    pub(crate) fn reinstate(&mut self, slot: usize) {
        self.idle -= 1;
        self.push(slot);
    }

    /// Moves the top `count` slots to the bottom.
    pub(crate) fn sink(&mut self, count: usize) {
        self.entries[self.top..].rotate_left(count);
    }

    /// Gives up `count` of the slots that were set aside.
    pub(crate) fn forget(&mut self, count: usize) {
        self.set_aside -= count;
    }

    pub(crate) fn reverse(&mut self) {
        self.entries[self.top..].reverse();
    }

    /// Makes room for `additional` new slots. `room` is given the entries that there would be.
    pub(crate) fn try_reserve(
        &mut self,
        additional: usize,
        room: impl FnOnce(usize) -> Room,
    ) -> Result<(), TryReserveError> {
        room(self.entries.len() + additional).reserve(&mut self.entries)
    }

    /// Makes room to be [restored](Self::restore) with `usable` slots.
    pub(crate) fn try_reserve_total(&mut self, usable: usize) -> Result<(), TryReserveError> {
        Room::exactly(usable).reserve(&mut self.entries)
    }

    /// Forgets the free slots from `end` on, and the entries that nothing needs.
    pub(crate) fn truncate(&mut self, end: usize) {
        let (unneeded, top, mut position) = (self.idle - self.set_aside, self.top, 0);
        self.entries.retain(|&slot| {
            position += 1;
            if position <= top { position > unneeded } else { (slot as usize) < end }
        });
        (self.top, self.idle) = (top - unneeded, self.set_aside);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.entries, 0);
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { entries, top, idle, set_aside } = self;
        entries.reserve_exact(source.entries.len().saturating_sub(entries.len()));
        entries.resize(source.top, 0);
        entries.extend_from_slice(source.free());
        (*top, *idle, *set_aside) = (source.top, source.idle, source.set_aside);
    }
}

/// The longest end of `free` whose slots are unused and in rising order with no gap. `known` is an
/// end of it that is so.
pub(crate) fn unused_end(
    free: &[u32],
    known: Range<u32>,
    is_unused: impl Fn(usize) -> bool,
) -> Range<u32> {
    let Some(&last) = free.last() else { return 0..0 };
    let further =
        free[..free.len() - known.len()].iter().rev().zip((0..last + 1 - known.len() as u32).rev());
    let further = further.take_while(|&(&slot, next)| slot == next && is_unused(slot as usize));
    match (known.len() + further.count()) as u32 {
        0 => 0..0,
        len => last + 1 - len..last + 1,
    }
}
