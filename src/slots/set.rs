//! The slots that are in one of the rarer states.

use alloc::collections::TryReserveError;

use super::Bitset;
use crate::support::memory::Room;

/// A counted set of slots, which has no memory until it is [started](Self::start).
pub(crate) struct SlotSet {
    bits: Bitset,
    len: usize,
    /// The lowest member, or `usize::MAX`.
    first: usize,
    is_started: bool,
}

impl SlotSet {
    pub(super) const fn new() -> Self {
        Self { bits: Bitset::new(), len: 0, first: usize::MAX, is_started: false }
    }

    /// A set that is started if it has `members`, in a table of that many `slots`.
    pub(super) fn of(members: &[u32], slots: usize) -> Self {
        let mut set = Self::new();
        for &slot in members {
            set.is_started = true;
            set.bits.span(slots);
            set.insert(slot as usize);
        }
        set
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

    #[inline]
    pub(crate) fn bits(&self) -> &Bitset {
        &self.bits
    }

    pub(crate) fn first(&self) -> Option<usize> {
        (self.len > 0).then_some(self.first)
    }

    #[inline]
    pub(crate) fn has_one_below(&self, slot: usize) -> bool {
        self.first < slot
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

    /// Adds a slot that is not a member.
    #[inline]
    pub(super) fn insert(&mut self, slot: usize) {
        self.bits.insert(slot);
        self.len += 1;
        self.first = self.first.min(slot);
    }

    /// Takes out a member.
    #[inline]
    pub(super) fn remove(&mut self, slot: usize) {
        self.bits.remove(slot);
        self.len -= 1;
        if slot == self.first {
            let next = (self.len > 0).then(|| self.bits.next(slot));
            self.first = next.flatten().unwrap_or(usize::MAX);
        }
    }

    /// Removes the members from `start` on.
    pub(super) fn clear_from(&mut self, mut start: usize) {
        while let Some(slot) = self.bits.next(start) {
            self.remove(slot);
            start = slot;
        }
    }

    /// An empty set that is started if this one is.
    pub(super) fn emptied(&self) -> Self {
        Self { is_started: self.is_started, ..Self::new() }
    }

    /// Takes the members of `source`, whose table has that many `slots`. A started set stays so.
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize) {
        self.is_started |= source.is_started;
        if self.is_started {
            self.bits.span(slots);
            self.bits.clear_from(0);
            source.bits.words().for_each(|word| self.bits.insert_word(word));
            self.len = source.len;
            self.first = source.first;
        }
    }

    pub(super) fn check(&self) {
        self.bits.check();
        assert_eq!((self.iter().count(), self.iter().next()), (self.len, self.first()));
    }
}
