//! What the tables by slot have in common, so that they can be sized together.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use crate::slots::Bitset;
use crate::support::{Room, shrink_to};

/// A table with an entry for each slot.
pub(super) trait Table {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError>;
    /// Allocates nothing within what was reserved.
    fn resize(&mut self, slots: usize);
    fn shrink_to_fit(&mut self);
}

impl Table for Bitset {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        self.try_reserve(room)
    }

    fn resize(&mut self, slots: usize) {
        self.resize(slots);
    }

    fn shrink_to_fit(&mut self) {
        self.shrink_to_fit();
    }
}

impl<X: Copy + Default> Table for Vec<X> {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(self)
    }

    fn resize(&mut self, slots: usize) {
        self.resize(slots, X::default());
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(self, 0);
    }
}
