//! Deadlines, in a heap from which any slot's can be removed.
//!
//! Nothing is left behind to be skipped later, so memory is bounded by the slots under any churn.
//! Timers are ordered by deadline and then by slot, which does not depend on the heap's shape.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use super::grow::{cut_table, fit_table};
use crate::slots::reserve_total;

/// The position of a slot that has no timer. No heap is that long.
const UNSET: u32 = u32::MAX;

/// Four children share a cache line or two, and halve the depth of a binary heap.
const CHILDREN: usize = 4;

/// Packed, to take 12 bytes and not 16.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Timer {
    deadline: u64,
    slot: u32,
}

impl Timer {
    /// One number, so that timers compare with no branch to mispredict.
    #[inline]
    fn rank(self) -> u128 {
        (u128::from(self.deadline) << 32) + u128::from(self.slot)
    }
}

#[derive(Default)]
pub(crate) struct Timers {
    /// No timer is earlier than its parent.
    heap: Vec<Timer>,
    /// By slot: `heap[positions[slot]].slot == slot`, or `UNSET`.
    positions: Vec<u32>,
}

impl Timers {
    /// Spans `slots` slots, with room for a timer on each of `room`.
    pub(super) fn fit(&mut self, slots: usize, room: usize) -> Result<(), TryReserveError> {
        reserve_total(&mut self.heap, room)?;
        fit_table(&mut self.positions, slots, room, UNSET)
    }

    /// Gives back the memory of the slots from `end` on, none of which has a timer.
    pub(super) fn cut(&mut self, end: usize) {
        cut_table(&mut self.positions, end);
        self.heap.shrink_to(end);
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.positions.clone_from(&source.positions);
        self.heap.clear();
        self.heap.reserve_exact(source.positions.len());
        self.heap.extend_from_slice(&source.heap);
    }

    #[inline]
    fn position(&self, slot: usize) -> Option<usize> {
        self.positions
            .get(slot)
            .filter(|&&position| position != UNSET)
            .map(|&position| position as usize)
    }

    #[inline]
    pub(crate) fn deadline(&self, slot: usize) -> Option<u64> {
        self.position(slot).map(|position| self.heap[position].deadline)
    }

    /// The slot and the deadline of the earliest timer.
    #[inline]
    pub(super) fn earliest(&self) -> Option<(usize, u64)> {
        self.heap.first().map(|timer| (timer.slot as usize, timer.deadline))
    }

    pub(crate) fn set(&mut self, slot: usize, deadline: u64) {
        let timer = Timer { deadline, slot: slot as u32 };
        let position = self.position(slot).unwrap_or_else(|| {
            self.heap.push(timer);
            self.heap.len() - 1
        });
        self.settle(position, timer);
    }

    #[inline]
    pub(super) fn cancel(&mut self, slot: usize) {
        if let Some(position) = self.position(slot) {
            self.positions[slot] = UNSET;
            self.heap.swap_remove(position);
            if let Some(&moved) = self.heap.get(position) {
                self.settle(position, moved);
            }
        }
    }

    /// Puts `timer` where it belongs, starting from the hole at `position`.
    fn settle(&mut self, mut position: usize, timer: Timer) {
        let start = position;
        while let Some(parent) = self.later_parent(position, timer) {
            self.place(position, self.heap[parent]);
            position = parent;
        }
        if position == start {
            while let Some(child) = self.earlier_child(position, timer) {
                self.place(position, self.heap[child]);
                position = child;
            }
        }
        self.place(position, timer);
    }

    #[inline]
    fn later_parent(&self, position: usize, timer: Timer) -> Option<usize> {
        let parent = position.checked_sub(1)? / CHILDREN;
        (self.heap[parent].rank() > timer.rank()).then_some(parent)
    }

    #[inline]
    fn earlier_child(&self, position: usize, timer: Timer) -> Option<usize> {
        let first = position * CHILDREN + 1;
        let children = self.heap.get(first..)?;
        let earliest = match children.first_chunk::<CHILDREN>() {
            // The usual case: a knock-out round that compiles with no branch.
            Some(all) => {
                let earlier =
                    |a: usize, b: usize| a + (b - a) * usize::from(all[b].rank() < all[a].rank());
                earlier(earlier(0, 1), earlier(2, 3))
            }
            None => (0..children.len()).min_by_key(|&child| children[child].rank())?,
        };
        let child = first + earliest;
        (self.heap[child].rank() < timer.rank()).then_some(child)
    }

    #[inline]
    fn place(&mut self, position: usize, timer: Timer) {
        self.heap[position] = timer;
        self.positions[timer.slot as usize] = position as u32;
    }
}
