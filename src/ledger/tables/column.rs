//! A side table that is a plain array by slot.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use super::Table;
use crate::memory::{Room, copy_table, shrink_to};

#[derive(Default)]
pub(super) struct Column<X>(Vec<X>);

impl<X: Copy> Column<X> {
    pub(super) fn copy_from(&mut self, source: &Self) {
        copy_table(&mut self.0, &source.0);
    }
}

impl<X: Copy + Default> Table for Column<X> {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(&mut self.0)
    }

    fn resize(&mut self, slots: usize) {
        self.0.resize(slots, X::default());
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.0, 0);
    }
}

impl<X> Deref for Column<X> {
    type Target = [X];

    #[inline(always)]
    fn deref(&self) -> &[X] {
        &self.0
    }
}

impl<X> DerefMut for Column<X> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [X] {
        &mut self.0
    }
}
