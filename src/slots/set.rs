//! The slots that are in one of the rarer states.

use alloc::collections::TryReserveError;

use super::Bitset;
use crate::memory::Room;

/// A counted set of slots, which has no memory until it is [started](Self::start).
pub(crate) struct SlotSet {
    bits: Bitset,
    len: usize,
    is_started: bool,
}

impl SlotSet {
    pub(super) const fn new() -> Self {
        Self { bits: Bitset::new(), len: 0, is_started: false }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_started(&self) -> bool {
        self.is_started
    }

    #[inline]
    pub(crate) fn contains(&self, slot: usize) -> bool {
        self.bits.contains(slot)
    }

    /// The members, the lowest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.bits.runs().flatten()
    }

    pub(crate) fn first(&self) -> Option<usize> {
        if self.len == 0 { None } else { self.bits.next(0) }
    }

    /// The last member before `end`.
    pub(crate) fn last_before(&self, end: usize) -> Option<usize> {
        if self.len == 0 { None } else { self.bits.last_in(0..end) }
    }

    /// Makes the set span `slots` slots, and from then on follow its table's size.
    pub(super) fn start(&mut self, slots: usize) -> Result<(), TryReserveError> {
        self.bits.try_span(Room::exactly(slots))?;
        self.is_started = true;
        Ok(())
    }

    pub(super) fn try_grow(&mut self, room: Room) -> Result<(), TryReserveError> {
        if self.is_started { self.bits.try_span(room) } else { Ok(()) }
    }

    /// Gives back the memory past `slots` slots, where it has no member.
    pub(super) fn shrink_to(&mut self, slots: usize) {
        self.bits.resize(if self.is_started { slots } else { 0 });
        self.bits.shrink_to_fit();
    }

    #[inline]
    pub(super) fn set(&mut self, slot: usize, is_member: bool) {
        self.len += usize::from(is_member);
        self.len -= usize::from(self.contains(slot));
        self.bits.set(slot, is_member);
    }

    pub(super) fn clear(&mut self) {
        if self.len > 0 {
            self.bits.clear_from(0);
            self.len = 0;
        }
    }

    /// An empty set that is started if this one is.
    pub(super) fn emptied(&self) -> Self {
        Self { is_started: self.is_started, ..Self::new() }
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.bits.copy_from(&source.bits);
        self.len = source.len;
        self.is_started = source.is_started;
    }

    pub(super) fn check(&self) {
        self.bits.check();
        assert_eq!(self.iter().count(), self.len);
    }
}
