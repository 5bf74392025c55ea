//! A table that is a plain array by slot.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use super::Table;
use crate::support::memory::{Room, copy_table, front, shrink_to};

#[derive(Default)]
pub(crate) struct Column<X> {
    entries: Vec<X>,
}

impl<X: Copy> Column<X> {
    /// Becomes the first `slots` entries of `source`.
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize) {
        copy_table(&mut self.entries, front(&source.entries, slots));
    }
}

impl<X: Copy + Default> Table for Column<X> {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(&mut self.entries)
    }

    fn resize(&mut self, slots: usize) {
        self.entries.resize(slots, X::default());
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.entries, 0);
    }
}

impl<X> Deref for Column<X> {
    type Target = [X];

    #[inline]
    fn deref(&self) -> &[X] {
        &self.entries
    }
}

impl<X> DerefMut for Column<X> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [X] {
        &mut self.entries
    }
}
