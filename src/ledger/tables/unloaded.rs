//! Slots that belong to no prefab, and the stand-ins that hold their places.

use alloc::collections::TryReserveError;

use super::Table;
use crate::memory::Room;
use crate::slots::Bitset;

pub(crate) struct Unloaded {
    /// Vacant, and on no list. Growth fills these before it adds slots.
    slots: Bitset,
    count: usize,
    /// Where the object is a default that no factory made. An unloaded slot can hold a real object
    /// too: one that waits to be destroyed, or that a load had to build for want of a default.
    placeholders: Bitset,
}

impl Unloaded {
    pub(super) fn new() -> Self {
        Self { slots: Bitset::new(), count: 0, placeholders: Bitset::new() }
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn contains(&self, slot: usize) -> bool {
        self.slots.contains(slot)
    }

    /// The lowest unloaded slot, which there must be.
    pub(crate) fn first(&self) -> usize {
        self.slots.next(0).expect("a slot is unloaded")
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        self.slots.runs().flatten()
    }

    pub(crate) fn set(&mut self, slot: usize, is_unloaded: bool) {
        self.count = self.count + usize::from(is_unloaded) - usize::from(self.contains(slot));
        self.slots.set(slot, is_unloaded);
    }

    pub(super) fn clear_slots(&mut self) {
        self.slots.clear_from(0);
        self.count = 0;
    }

    #[inline]
    pub(crate) fn is_placeholder(&self, slot: usize) -> bool {
        self.placeholders.contains(slot)
    }

    pub(crate) fn set_placeholder(&mut self, slot: usize, is_placeholder: bool) {
        self.placeholders.set(slot, is_placeholder);
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        let Self { slots, count, placeholders } = self;
        slots.copy_from(&source.slots);
        placeholders.copy_from(&source.placeholders);
        *count = source.count;
    }
}

impl Table for Unloaded {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        self.slots.try_reserve(room)?;
        self.placeholders.try_reserve(room)
    }

    fn resize(&mut self, slots: usize) {
        self.slots.resize(slots);
        self.placeholders.resize(slots);
    }

    fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.placeholders.shrink_to_fit();
    }
}
