//! The slots that are ready for use, the most recently freed first.

mod heap;
mod unused;

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

pub(crate) use self::unused::FreeRecord;
use self::unused::UnusedRuns;
use super::{SlotTable, WORD};
use crate::memory::{Room, shrink_to};

/// A stack that grows downward, in a buffer with one entry for each slot of an arena or a prefab.
///
/// ```text
///           0           set_aside             idle      top             entries.len()
/// entries:  | set aside | retired, withdrawn  | taken   | next ... last |
///             a heap      never read                      the stack
/// ```
///
/// A push therefore always has room, a new slot joins the bottom of the stack in O(1), and the
/// number of slots in use needs no counter of its own.
///
/// A slot goes from one part to another by way of *taken*: to lend one, `pop` it and `withdraw` it.
/// Outside a shrink, the *withdrawn* slots are those that are lent.
pub(crate) struct FreeList {
    entries: Vec<u32>,
    top: usize,
    idle: usize,
    set_aside: usize,
    retired: usize,
    unused: UnusedRuns,
}

/// How many slots of a list are not on its stack.
#[derive(Clone, Copy)]
pub(crate) struct OffStack<'a> {
    pub(crate) taken: usize,
    pub(crate) retired: usize,
    /// In rising order.
    pub(crate) set_aside: &'a [u32],
}

/// Counts.
impl FreeList {
    pub(crate) const fn new() -> Self {
        let unused = UnusedRuns::new();
        Self { entries: Vec::new(), top: 0, idle: 0, set_aside: 0, retired: 0, unused }
    }

    /// The free slots, in the order in which they will be taken.
    #[inline]
    pub(crate) fn free(&self) -> &[u32] {
        &self.entries[self.top..]
    }

    /// The slots that are set aside. The lowest is first.
    #[inline]
    pub(crate) fn set_aside(&self) -> &[u32] {
        &self.entries[..self.set_aside]
    }

    /// The number of slots, in any state.
    pub(crate) fn slot_count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn taken(&self) -> usize {
        self.top - self.idle
    }

    pub(crate) fn retired(&self) -> usize {
        self.retired
    }

    pub(crate) fn withdrawn(&self) -> usize {
        self.idle - self.set_aside - self.retired
    }

    /// The number of slots that are taken, free or set aside.
    pub(crate) fn usable(&self) -> usize {
        self.entries.len() - self.idle + self.set_aside
    }
}

/// The top of the stack.
impl FreeList {
    #[inline]
    pub(crate) fn peek(&self) -> Option<usize> {
        if self.top < self.entries.len() { Some(self.entries[self.top] as usize) } else { None }
    }

    /// Takes the slot that `peek` has shown.
    #[inline]
    pub(crate) fn pop_known(&mut self) {
        self.top += 1;
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<usize> {
        let slot = self.peek()?;
        self.pop_known();
        Some(slot)
    }

    /// Takes back a slot that was taken, or another in its place.
    #[inline]
    pub(crate) fn push(&mut self, slot: usize) {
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
    #[inline]
    pub(crate) fn pop_run(&mut self, count: usize) -> Range<usize> {
        let first = self.entries[self.top] as usize;
        self.top += count;
        first..first + count
    }

    /// Takes back the `count` slots from `first`, so that the lowest is popped next.
    #[inline]
    pub(crate) fn push_run(&mut self, first: usize, count: usize) {
        self.top -= count;
        for (entry, slot) in self.entries[self.top..][..count].iter_mut().zip(first..) {
            *entry = slot as u32;
        }
    }
}

/// From taken to idle, and back.
impl FreeList {
    #[inline]
    pub(crate) fn retire(&mut self) {
        self.idle += 1;
        self.retired += 1;
    }

    /// Withdraws the slot that was just popped.
    pub(crate) fn withdraw(&mut self) {
        // A queue may hand it back with its first generation, so it could pass for one of a run.
        self.unused.forget(self.top - 1);
        self.idle += 1;
    }

    /// Withdraws every slot that is set aside, and with `and_free` those on the stack too.
    pub(crate) fn withdraw_set_aside(&mut self, and_free: bool) {
        self.set_aside = 0;
        if and_free {
            self.idle += self.free().len();
            self.top = self.entries.len();
            self.unused.clear();
        }
    }

    pub(crate) fn take_withdrawn(&mut self) {
        self.idle -= 1;
    }

    pub(crate) fn put_aside(&mut self, slot: usize) {
        self.idle += 1;
        self.set_aside += 1;
        heap::insert_last(&mut self.entries[..self.set_aside], slot as u32);
    }

    /// Takes the lowest slot that is set aside, which there must be.
    pub(crate) fn take_set_aside(&mut self) -> usize {
        let lowest = self.set_aside()[0];
        self.idle -= 1;
        self.set_aside -= 1;
        let last = self.entries[self.set_aside];
        heap::replace_lowest(&mut self.entries[..self.set_aside], last);
        lowest as usize
    }

    /// Notes that `slot` is set aside in place of the lowest that was.
    pub(crate) fn trade_set_aside(&mut self, slot: usize) {
        heap::replace_lowest(&mut self.entries[..self.set_aside], slot as u32);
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
        let position = self.top + depth;
        positions[slot] = position as u32;
        self.unused.forget(position);
        core::mem::replace(&mut self.entries[position], slot as u32) as usize
    }

    /// Makes the free `slot` trade places with the top one.
    pub(crate) fn raise(&mut self, slot: usize, positions: &mut [u32]) {
        let depth = self.depth_of(slot, positions);
        let top = self.replace(0, slot, positions);
        self.replace(depth, top, positions);
    }

    /// Gives up the free `slot`. The bottom one takes its place.
    pub(crate) fn remove(&mut self, slot: usize, positions: &mut [u32]) {
        let depth = self.depth_of(slot, positions);
        let bottom = self.entries.len() - 1;
        self.replace(depth, self.entries[bottom] as usize, positions);
        self.entries.truncate(bottom);
        self.unused.truncate(bottom);
    }

    /// Moves the top `count` slots, which have been used, to the bottom.
    pub(crate) fn sink(&mut self, count: usize) {
        self.entries[self.top..].rotate_left(count);
        self.unused.move_stack(self.top + count, self.top);
    }

    pub(crate) fn reverse(&mut self) {
        self.entries[self.top..].reverse();
        self.unused.clear();
    }
}

/// More slots, and fewer.
impl FreeList {
    /// Makes room for `total` slots.
    pub(crate) fn try_reserve(&mut self, total: Room) -> Result<(), TryReserveError> {
        total.reserve(&mut self.entries)
    }

    /// Makes room to note one more run of [unused](Self::add_unused) slots.
    pub(crate) fn try_reserve_run(&mut self) -> Result<(), TryReserveError> {
        self.unused.try_reserve_one(self.top)
    }

    /// Adds a new slot, to be taken after all the others.
    #[inline]
    pub(crate) fn add(&mut self, slot: usize) {
        self.entries.push(slot as u32);
    }

    /// [`add`](Self::add) for a slot that has never been used, which a record can then skip.
    #[inline]
    pub(crate) fn add_unused(&mut self, slot: usize) {
        self.unused.note(self.entries.len(), slot as u32);
        self.add(slot);
    }

    /// Adds a new slot that is taken at once, to a list with no free one.
    #[inline]
    pub(crate) fn add_taken(&mut self) {
        self.entries.push(0);
        self.top += 1;
    }

    /// Adds a slot that is retired already. It needs an entry for when a restart revives it.
    #[cold]
    pub(crate) fn add_retired(&mut self) {
        self.entries.insert(self.top, 0);
        self.unused.move_stack(self.top, self.top + 1);
        self.top += 1;
        self.retire();
    }

    /// Gives up `retired` retired slots, and the free and set aside ones that `is_kept` refuses.
    pub(crate) fn retain(&mut self, retired: usize, is_kept: impl Fn(usize) -> bool) {
        let unread = self.set_aside..self.top;
        let mut set_aside = 0;
        let mut positions = 0..;
        self.entries.retain(|&slot| {
            let position = positions.next().unwrap_or_default();
            if unread.contains(&position) {
                return position >= unread.start + retired;
            }
            let keeps = is_kept(slot as usize);
            set_aside += usize::from(keeps && position < unread.start);
            keeps
        });
        let idle_lost = self.set_aside - set_aside + retired;
        self.top -= idle_lost;
        self.idle -= idle_lost;
        self.set_aside = set_aside;
        self.retired -= retired;
        // A sorted list is a heap.
        self.entries[..set_aside].sort_unstable();
        self.unused.clear();
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.entries, 0);
    }
}

/// The whole list at once.
impl FreeList {
    /// Makes every slot free. They are `slots`, of which there must be as many.
    pub(crate) fn refill(&mut self, slots: impl Iterator<Item = usize>) {
        self.entries.iter_mut().zip(slots).for_each(|(entry, slot)| *entry = slot as u32);
        self.top = 0;
        self.idle = 0;
        self.set_aside = 0;
        self.retired = 0;
        self.unused.clear();
    }

    /// Finds the runs of unused slots again, after a change that lost track of them.
    pub(crate) fn find_unused(&mut self, slots: &SlotTable) {
        self.unused.clear();
        for (position, &slot) in self.entries.iter().enumerate().skip(self.top) {
            if slots.is_unused(slot as usize) {
                self.unused.note(position, slot);
            }
        }
    }

    /// Loses track of the runs, for when the slots' origin changes.
    pub(crate) fn forget_unused(&mut self) {
        self.unused.clear();
    }

    /// Records the stack, and takes no time for its runs of unused slots.
    pub(crate) fn record_into(&self, record: &mut FreeRecord, slots: &SlotTable) {
        self.unused.record_into(&self.entries, self.top, record, slots);
    }

    /// Makes room to [`restore`](Self::restore) a record, with `total` slots in all.
    pub(crate) fn try_reserve_for(
        &mut self,
        record: &FreeRecord,
        total: usize,
    ) -> Result<(), TryReserveError> {
        self.try_reserve(Room::exactly(total))?;
        self.unused.try_reserve_for(record)
    }

    /// Takes on a record. The parts of its unused runs that are still in place cost nothing. The
    /// other parts get their first generation back, and `rewritten` is told of them.
    pub(crate) fn restore(
        &mut self,
        record: &FreeRecord,
        others: OffStack<'_>,
        slots: &mut SlotTable,
        rewritten: impl FnMut(Range<u32>),
    ) {
        self.set_aside = others.set_aside.len();
        self.retired = others.retired;
        self.idle = self.set_aside + self.retired;
        self.top = self.idle + others.taken;
        self.entries.resize(self.top + record.len(), 0);
        self.entries[..self.set_aside].copy_from_slice(others.set_aside);
        self.unused.restore(&mut self.entries, self.top, record, slots, rewritten);
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { entries, top, idle, set_aside, retired, unused } = self;
        // A list that is large enough has promised not to allocate.
        unused.copy_from(&source.unused, entries.capacity() < source.entries.len());
        entries.reserve_exact(source.entries.len().saturating_sub(entries.len()));
        entries.resize(source.top, 0);
        entries[..source.set_aside].copy_from_slice(source.set_aside());
        entries.extend_from_slice(source.free());
        *top = source.top;
        *idle = source.idle;
        *set_aside = source.set_aside;
        *retired = source.retired;
    }

    /// Panics unless the heap is in order, and a record would be true.
    pub(crate) fn check(&self, slots: &SlotTable) {
        heap::check(self.set_aside());
        let mut record = FreeRecord::default();
        self.record_into(&mut record, slots);
        assert!(record.slots().eq(self.free().iter().copied()), "a run of unused slots has moved");
        assert!(record.unused().flatten().all(|slot| slots.is_unused(slot as usize)));
    }
}
