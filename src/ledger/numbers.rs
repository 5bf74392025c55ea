//! Which stored object is which, so that a rewind can overwrite each with its own past.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

use crate::support::{Room, Table, copy_table, front, shrink_to};

/// Above every slot.
const FIRST_NEW_NUMBER: u64 = 1 << 32;

/// An object is known by its prefab and its number. The number goes wherever the value goes: to another
/// slot, into a checkpoint or a copy, and back. No two objects of one prefab in one pool have the same, so a
/// rewind that overwrites the object of the same number never leaves two copies of one.
///
/// Objects of different pools or times may share a number, which does no harm. So until objects first move,
/// each one's number is its slot, and no table is needed. Numbers are no part of a pool's state.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    by_slot: Vec<u64>,
    /// The number of the next object to be built. It is `None` while every number is its slot.
    next: Option<u64>,
}

impl Numbers {
    pub(super) fn of(&self, slot: usize) -> u64 {
        self.by_slot.get(slot).copied().unwrap_or(slot as u64)
    }

    /// Whether some number may be other than its slot.
    pub(super) fn have_moved(&self) -> bool {
        self.next.is_some()
    }

    /// Whether the first `slots` numbers are those of `other`, if that is quick to tell.
    pub(super) fn are_surely_those_of(&self, other: &Self, slots: usize) -> bool {
        match (self.have_moved(), other.have_moved()) {
            (false, false) => true,
            (true, true) => front(&self.by_slot, slots) == front(&other.by_slot, slots),
            _ => false,
        }
    }

    #[inline]
    pub(super) fn note_built(&mut self, slots: Range<usize>) {
        let Some(next) = &mut self.next else { return };
        for number in &mut self.by_slot[slots] {
            *number = *next;
            *next += 1;
        }
    }

    /// The table must be in use.
    pub(super) fn swap(&mut self, a: usize, b: usize) {
        self.next.get_or_insert(FIRST_NEW_NUMBER);
        self.by_slot.swap(a, b);
    }

    /// Keeps the objects that are built from now on from having any number of `other`.
    pub(super) fn catch_up(&mut self, other: &Self) {
        self.next = self.next.max(other.next);
    }

    /// Gives a slot the number that it has in `other`, with which this has [caught up](Self::catch_up).
    pub(super) fn adopt(&mut self, slot: usize, other: &Self) {
        self.by_slot[slot] = other.of(slot);
    }

    /// Becomes the first `slots` numbers of `source`.
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize) {
        let needed = if source.have_moved() { slots } else { 0 };
        copy_table(&mut self.by_slot, front(&source.by_slot, needed));
        self.next = source.next;
    }
}

impl Table for Numbers {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(&mut self.by_slot)
    }

    fn resize(&mut self, slots: usize) {
        self.by_slot.truncate(slots);
        self.by_slot.extend(self.by_slot.len() as u64..slots as u64);
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.by_slot, 0);
    }
}
