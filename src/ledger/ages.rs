//! The order in which a recycling prefab's live objects were spawned.
//!
//! It is a doubly linked list threaded through the slots, so a release from the middle is O(1) and
//! the oldest is always at hand.

use alloc::vec::Vec;

use crate::support::{Table, copy_table, front};

/// No slot has this index, so looking up its link finds nothing.
const NONE: u32 = u32::MAX;

/// The two ends of one prefab's list.
#[derive(Clone, Copy)]
pub(super) struct AgeOrder {
    oldest: u32,
    newest: u32,
}

impl Default for AgeOrder {
    fn default() -> Self {
        Self { oldest: NONE, newest: NONE }
    }
}

impl AgeOrder {
    pub(super) fn oldest(self) -> Option<usize> {
        (self.oldest != NONE).then_some(self.oldest as usize)
    }
}

/// A slot's neighbours. It means nothing unless the slot is in a list.
#[derive(Clone, Copy, Default)]
struct Link {
    older: u32,
    newer: u32,
}

/// The links of all of a pool's lists, by slot.
#[derive(Default)]
pub(super) struct AgeLinks {
    links: Vec<Link>,
}

impl AgeLinks {
    pub(super) fn table(&mut self) -> &mut dyn Table {
        &mut self.links
    }

    pub(super) fn copy_from(&mut self, source: &Self, slots: usize) {
        copy_table(&mut self.links, front(&source.links, slots));
    }

    pub(super) fn push_newest(&mut self, order: &mut AgeOrder, index: usize) {
        self.links[index] = Link { older: order.newest, newer: NONE };
        match self.links.get_mut(order.newest as usize) {
            Some(link) => link.newer = index as u32,
            None => order.oldest = index as u32,
        }
        order.newest = index as u32;
    }

    pub(super) fn unlink(&mut self, order: &mut AgeOrder, index: usize) {
        let Link { older, newer } = self.links[index];
        match self.links.get_mut(older as usize) {
            Some(link) => link.newer = newer,
            None => order.oldest = newer,
        }
        match self.links.get_mut(newer as usize) {
            Some(link) => link.older = older,
            None => order.newest = older,
        }
    }

    /// The list, which has `len` slots.
    pub(super) fn oldest_first(&self, ends: AgeOrder, len: usize) -> ByAge<'_> {
        ByAge { links: &self.links, ends, len }
    }

    /// Panics unless the links of the list agree in both directions.
    pub(super) fn check(&self, order: AgeOrder, len: usize) {
        let newest = self.oldest_first(order, len).fold(NONE, |older, index| {
            assert_eq!(self.links[index].older, older, "age link of slot {index}");
            index as u32
        });
        assert_eq!(newest, order.newest);
        assert!(self.links.get(newest as usize).map_or(order.oldest, |link| link.newer) == NONE);
    }
}

/// The slots of one list.
#[derive(Clone)]
pub(crate) struct ByAge<'a> {
    links: &'a [Link],
    ends: AgeOrder,
    len: usize,
}

impl Iterator for ByAge<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        let slot = self.ends.oldest as usize;
        self.ends.oldest = self.links[slot].newer;
        Some(slot)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl DoubleEndedIterator for ByAge<'_> {
    fn next_back(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        let slot = self.ends.newest as usize;
        self.ends.newest = self.links[slot].older;
        Some(slot)
    }
}

impl ExactSizeIterator for ByAge<'_> {}

impl core::iter::FusedIterator for ByAge<'_> {}
