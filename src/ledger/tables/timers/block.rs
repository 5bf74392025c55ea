//! The deadlines of 64 slots, as 16-bit distances that the compiler can compare many at a time.

use super::bounds::{NEVER, bound_of};
use crate::slots::WORD;

/// The deadline is this far from the base or further, and is in the table of exact ones.
pub(super) const FAR: i16 = i16::MAX - 2;
/// The slot has no deadline.
pub(super) const UNSET: i16 = i16::MAX - 1;
/// The deadline has come and is in the table of exact ones, and the slot waits in the queue.
pub(super) const QUEUED: i16 = i16::MAX;

/// The exact deadlines of a block's slots. Only those of `FAR` and `QUEUED` slots mean anything.
pub(super) type Exact = [u64; WORD];

#[derive(Clone, Copy)]
pub(super) struct Block {
    /// Each slot's deadline less `base`, or a marker. Signed, since baseline x86-64 has a vector
    /// minimum only for those.
    offsets: [i16; WORD],
    /// No later than the block's bound.
    base: u64,
}

impl Block {
    pub(super) const EMPTY: Self = Self { offsets: [UNSET; WORD], base: 0 };

    #[inline(always)]
    pub(super) fn is(&self, slot: usize, marker: i16) -> bool {
        self.offsets[slot % WORD] == marker
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, slot: usize, marker: i16) {
        self.offsets[slot % WORD] = marker;
    }

    #[inline(always)]
    fn offset_of(&self, deadline: u64) -> Option<i16> {
        let offset = deadline.checked_sub(self.base)?;
        (offset < FAR as u64).then_some(offset as i16)
    }

    #[inline]
    pub(super) fn deadline(&self, slot: usize, exact: &Exact) -> Option<u64> {
        match self.offsets[slot % WORD] {
            UNSET => None,
            FAR | QUEUED => Some(exact[slot % WORD]),
            offset => Some(self.base + offset as u64),
        }
    }

    /// Sets a deadline if it is a little after the base, and says whether it was.
    #[inline(always)]
    pub(super) fn set_near(&mut self, slot: usize, deadline: u64) -> bool {
        self.offset_of(deadline).map(|offset| self.mark(slot, offset)).is_some()
    }

    /// Sets a deadline that is not before the base.
    pub(super) fn set(&mut self, slot: usize, deadline: u64, exact: &mut Exact) {
        if !self.set_near(slot, deadline) {
            self.mark(slot, FAR);
            exact[slot % WORD] = deadline;
        }
    }

    pub(super) fn base(&self) -> u64 {
        self.base
    }

    /// Counts from `base`, which no deadline outside the queue is before.
    pub(super) fn rebase(&mut self, base: u64, exact: &mut Exact) {
        let before = core::mem::replace(self, Self { base, ..*self });
        for slot in (0..WORD).filter(|&slot| !before.is(slot, QUEUED)) {
            if let Some(deadline) = before.deadline(slot, exact) {
                self.set(slot, deadline, exact);
            }
        }
    }

    /// Marks as `QUEUED` the slots that end at `deadline`, before which none does. Returns them as
    /// bits, with the bound of the rest.
    #[inline]
    pub(super) fn take_due(&mut self, deadline: u64, exact: &Exact) -> (u64, u64) {
        let Some(due) = self.offset_of(deadline) else {
            return self.take_far(deadline, exact);
        };
        // These loops have no branch, and so become vector instructions.
        let mut is_due = [0_u8; WORD];
        for (is_due, offset) in is_due.iter_mut().zip(&mut self.offsets) {
            *is_due = u8::from(*offset == due);
            // `QUEUED` has every bit that an offset can have.
            *offset |= if *offset == due { QUEUED } else { 0 };
        }
        let bound = match self.offsets.iter().copied().fold(QUEUED, i16::min) {
            UNSET | QUEUED => NEVER,
            FAR => self.take_far(deadline, exact).1,
            offset => bound_of(self.base + offset as u64),
        };
        (pack(&is_due), bound)
    }

    /// [`take_due`](Self::take_due), in a block that has no near deadline.
    #[inline(never)]
    fn take_far(&mut self, deadline: u64, exact: &Exact) -> (u64, u64) {
        let (mut bits, mut bound) = (0, NEVER);
        for (slot, (offset, &own)) in self.offsets.iter_mut().zip(exact).enumerate() {
            if *offset == FAR && own == deadline {
                (*offset, bits) = (QUEUED, bits + (1 << slot));
            }
            bound = bound.min(if *offset == FAR { bound_of(own) } else { NEVER });
        }
        (bits, bound)
    }

    pub(super) fn check(&self, bound: u64, exact: &Exact) {
        assert!(self.base <= bound);
        for slot in (0..WORD).filter(|&slot| !self.is(slot, QUEUED)) {
            if let Some(deadline) = self.deadline(slot, exact) {
                assert!(bound <= bound_of(deadline), "a deadline is before its bound");
                assert_eq!(self.is(slot, FAR), self.offset_of(deadline).is_none());
            }
        }
    }
}

/// A bit for each byte, which is 0 or 1.
#[inline]
fn pack(bytes: &[u8; WORD]) -> u64 {
    /// Moves the low bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    bytes.chunks_exact(8).rev().fold(0, |bits, eight| {
        let eight = u64::from_le_bytes(eight.try_into().unwrap_or_default());
        (bits << 8) + (eight.wrapping_mul(GATHER) >> 56)
    })
}
