//! The slots that are ready for use, the most recently freed first.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::WORD;
use crate::support::{Room, shrink_to};

/// A stack that grows downward, in a buffer with one entry for each slot of an arena or a prefab.
///
/// ```text
///           0                 lent_or_retired   top             entries.len()
/// entries:  | lent, retired   | taken           | next ... last |
///             never read                          the stack
/// ```
///
/// A push therefore always has room, a new slot joins the bottom of the stack in O(1), and the
/// number of slots that are *taken*, which is to say live or held, needs no counter of its own.
#[derive(Default)]
pub(crate) struct FreeList {
    entries: Vec<u32>,
    top: usize,
    lent_or_retired: usize,
    retired: usize,
}

/// Counts.
impl FreeList {
    pub(crate) const fn new() -> Self {
        Self { entries: Vec::new(), top: 0, lent_or_retired: 0, retired: 0 }
    }

    /// The free slots, in the order in which they will be taken.
    #[inline]
    pub(crate) fn free(&self) -> &[u32] {
        &self.entries[self.top..]
    }

    /// The number of slots, in any state.
    pub(crate) fn slot_count(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn taken(&self) -> usize {
        self.top - self.lent_or_retired
    }

    pub(crate) fn retired(&self) -> usize {
        self.retired
    }

    pub(crate) fn lent(&self) -> usize {
        self.lent_or_retired - self.retired
    }

    /// The number of slots that are taken or free.
    pub(crate) fn usable(&self) -> usize {
        self.entries.len() - self.lent_or_retired
    }
}

/// The top of the stack.
impl FreeList {
    pub(crate) fn peek(&self) -> Option<usize> {
        if self.top < self.entries.len() { Some(self.entries[self.top] as usize) } else { None }
    }

    /// Takes the slot that `peek` has shown.
    pub(crate) fn pop_known(&mut self) {
        self.top += 1;
    }

    pub(crate) fn pop(&mut self) -> Option<usize> {
        let slot = self.peek()?;
        self.pop_known();
        Some(slot)
    }

    /// Takes back a slot that was taken, or another in its place.
    pub(super) fn push(&mut self, slot: usize) {
        self.top -= 1;
        self.entries[self.top] = slot as u32;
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
    pub(crate) fn pop_run(&mut self, count: usize) -> Range<usize> {
        let first = self.entries[self.top] as usize;
        self.top += count;
        first..first + count
    }

    /// Takes back the `count` slots from `first`, so that the lowest is popped next.
    pub(super) fn push_run(&mut self, first: usize, count: usize) {
        self.top -= count;
        for (entry, slot) in self.entries[self.top..][..count].iter_mut().zip(first..) {
            *entry = slot as u32;
        }
    }

    /// Counts a taken slot as retired.
    pub(super) fn retire(&mut self) {
        self.lent_or_retired += 1;
        self.retired += 1;
    }

    /// Counts a taken slot as lent.
    pub(super) fn lend(&mut self) {
        self.lent_or_retired += 1;
    }

    /// Pushes a slot that was lent.
    pub(super) fn take_back(&mut self, slot: usize) {
        self.lent_or_retired -= 1;
        self.push(slot);
    }
}

/// The middle and the bottom of the stack. `positions` has a guess, by slot, of where in `entries`
/// each one is.
impl FreeList {
    /// The number of free slots that come before `slot`, which must be one.
    ///
    /// Pushes do not keep `positions` up, so that they cost nothing more. A wrong guess means that
    /// the slot was pushed since, and so were all above it. Going on to twice its depth then keeps
    /// the searches amortized O(1) a push.
    pub(crate) fn depth_of(&self, slot: usize, positions: &mut [u32]) -> usize {
        self.guess_depth(slot, positions).unwrap_or_else(|| {
            let depth =
                self.free().iter().position(|&own| own as usize == slot).expect("it is free");
            self.note_positions(2 * depth, positions);
            depth
        })
    }

    /// The depth of any slot, if it is in this list and its guess is right.
    #[inline]
    pub(crate) fn guess_depth(&self, slot: usize, positions: &[u32]) -> Option<usize> {
        let position = *positions.get(slot)? as usize;
        position
            .checked_sub(self.top)
            .filter(|_| self.entries.get(position) == Some(&(slot as u32)))
    }

    /// Makes the guesses right for the top `count` slots.
    pub(crate) fn note_positions(&self, count: usize, positions: &mut [u32]) {
        for (&slot, position) in self.free().iter().zip(self.top..).take(count) {
            positions[slot as usize] = position as u32;
        }
    }

    /// Puts `slot` in place of the free one at `depth`, and returns that one.
    #[inline]
    pub(crate) fn replace(&mut self, depth: usize, slot: usize, positions: &mut [u32]) -> usize {
        let position = self.top + depth;
        positions[slot] = position as u32;
        core::mem::replace(&mut self.entries[position], slot as u32) as usize
    }

    /// Makes the free `slot` trade places with the top one.
    pub(crate) fn move_to_top(&mut self, slot: usize, positions: &mut [u32]) {
        self.move_to_top_from(self.depth_of(slot, positions), positions);
    }

    #[inline]
    pub(crate) fn move_to_top_from(&mut self, depth: usize, positions: &mut [u32]) {
        let slot = self.replace(depth, self.entries[self.top] as usize, positions);
        self.entries[self.top] = slot as u32;
    }

    /// Gives up the free `slot`. The bottom one takes its place.
    pub(crate) fn remove(&mut self, slot: usize, positions: &mut [u32]) {
        let depth = self.depth_of(slot, positions);
        let bottom = self.entries.len() - 1;
        self.replace(depth, self.entries[bottom] as usize, positions);
        self.entries.truncate(bottom);
    }

    /// Moves the top `count` slots to the bottom.
    pub(crate) fn move_top_to_bottom(&mut self, count: usize) {
        self.entries[self.top..].rotate_left(count);
    }

    /// Orders the slots below the top `keep`, so that the lowest is at the bottom.
    pub(crate) fn sort_below(&mut self, keep: usize) {
        if let Some(bottom) = self.entries[self.top..].get_mut(keep..) {
            bottom.sort_unstable_by_key(|&slot| Reverse(slot));
        }
    }

    pub(crate) fn sort_by_key(&mut self, key: impl Fn(&u32) -> u64) {
        self.entries[self.top..].sort_unstable_by_key(key);
    }

    /// Gives up the bottom slot, if there are more than `keep`.
    pub(crate) fn pop_below(&mut self, keep: usize) -> Option<usize> {
        let has_more = self.free().len() > keep;
        self.entries.pop_if(|_| has_more).map(|slot| slot as usize)
    }
}

/// More slots, and fewer.
impl FreeList {
    /// Makes room for `total` slots.
    pub(crate) fn try_reserve(&mut self, total: Room) -> Result<(), TryReserveError> {
        total.reserve(&mut self.entries)
    }

    /// Adds a new slot, to be taken after all the others.
    pub(crate) fn add(&mut self, slot: usize) {
        self.entries.push(slot as u32);
    }

    pub(super) fn add_all(&mut self, slots: Range<usize>) {
        self.entries.extend(slots.start as u32..slots.end as u32);
    }

    /// Adds a new slot that is taken at once, to a list with no free one.
    #[inline]
    pub(crate) fn add_taken(&mut self) {
        self.entries.push(0);
        self.top += 1;
    }

    /// Adds a slot that is retired already. It needs an entry for when a restart revives it.
    #[cold]
    pub(super) fn add_retired(&mut self) {
        self.entries.insert(self.top, 0);
        self.top += 1;
        self.retire();
    }

    /// Gives up the slots from `end` on, of which `retired` are retired and the others free.
    pub(crate) fn cut_off(&mut self, end: usize, retired: usize) {
        self.entries.drain(..retired);
        self.top -= retired;
        self.lent_or_retired -= retired;
        self.retired -= retired;
        self.retain(|slot| slot < end);
    }

    /// Gives up the free slots that `is_kept` refuses.
    pub(crate) fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut unread = 0..self.top;
        self.entries.retain(|&slot| unread.next().is_some() || is_kept(slot as usize));
    }

    /// Gives back the memory past room for `slots`.
    pub(crate) fn shrink_to(&mut self, slots: usize) {
        shrink_to(&mut self.entries, slots);
    }

    /// Starts over with these slots, and none lent.
    pub(crate) fn reset(
        &mut self,
        taken: usize,
        retired: usize,
        free: impl IntoIterator<Item = u32>,
    ) {
        self.top = taken + retired;
        self.lent_or_retired = retired;
        self.retired = retired;
        self.entries.resize(self.top, 0);
        self.entries.extend(free);
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { entries, top, lent_or_retired, retired } = self;
        // Nothing reads the entries above the top.
        entries.resize(source.entries.len(), 0);
        entries[source.top..].copy_from_slice(source.free());
        *top = source.top;
        *lent_or_retired = source.lent_or_retired;
        *retired = source.retired;
    }
}
