//! How a table that has been shrunk gets play out of its high slots.
//!
//! The vacant slots from the ceiling on are *spare*: they are on no free list. Whenever a slot from
//! there on would join a list, the lowest spare one joins in its place, and the ceiling moves just
//! past that. Play so packs itself into the low slots, and the next shrink can cut off the rest.

use super::SlotTable;

pub(super) const NO_CEILING: usize = usize::MAX;

impl SlotTable {
    #[inline]
    pub(crate) fn ceiling(&self) -> Option<usize> {
        (self.ceiling != NO_CEILING).then_some(self.ceiling)
    }

    #[inline(always)]
    pub(crate) fn is_above_ceiling(&self, slot: usize) -> bool {
        slot >= self.ceiling
    }

    /// One at or past the last slot is none.
    pub(crate) fn set_ceiling(&mut self, ceiling: Option<usize>) {
        self.ceiling = ceiling.filter(|&ceiling| ceiling < self.count).unwrap_or(NO_CEILING);
    }

    /// The spare slots from `from` on, the lowest first.
    pub(crate) fn spare(&self, from: usize) -> impl DoubleEndedIterator<Item = usize> + use<'_> {
        (from.max(self.ceiling)..self.count).filter(|&slot| self.is_vacant(slot))
    }

    /// Moves the ceiling past the lowest spare slot, which there must be, and returns that slot.
    #[cold]
    pub(crate) fn raise_ceiling(&mut self) -> usize {
        let lowest = self
            .spare(self.live.run_end(self.ceiling, usize::MAX))
            .next()
            .expect("a slot is spare");
        self.set_ceiling(Some(lowest + 1));
        lowest
    }
}
