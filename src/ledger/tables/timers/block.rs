//! The deadlines of 64 slots, as 16-bit keys that the compiler can compare eight at a time.

use super::bounds::{NEVER, bound_of};
use super::key::{NEAR, PAUSED, QUEUED, UNSET, key_of, least_distance};
use crate::slots::{WORD, Word};

/// The exact deadlines of a block's slots. Only those whose keys are not near need be here.
/// A paused timer has its ticks left here instead.
pub(super) type Exact = [u64; WORD];

#[derive(Clone, Copy)]
pub(super) struct Block {
    keys: [u16; WORD],
    /// No later than the block's bound, or than a deadline in the queue.
    base: u64,
}

/// What a sweep finds in a block.
pub(super) struct Due {
    /// A bit for each slot that is due.
    pub(super) bits: u64,
    /// No other deadline is earlier.
    pub(super) bound: u64,
}

impl Block {
    pub(super) const EMPTY: Self = Self { keys: [UNSET; WORD], base: 0 };

    #[inline]
    fn key(&self, slot: usize) -> u16 {
        self.keys[slot % WORD]
    }

    #[inline]
    fn key_mut(&mut self, slot: usize) -> &mut u16 {
        &mut self.keys[slot % WORD]
    }

    pub(super) fn base(&self) -> u64 {
        self.base
    }

    #[inline]
    pub(super) fn is_queued(&self, slot: usize) -> bool {
        self.key(slot) >= QUEUED
    }

    #[inline]
    pub(super) fn mark_queued(&mut self, slot: usize) {
        *self.key_mut(slot) |= QUEUED;
    }

    #[inline]
    pub(super) fn cancel(&mut self, slot: usize) {
        *self.key_mut(slot) = UNSET;
    }

    pub(super) fn pause(&mut self, slot: usize, ticks_left: u64, exact: &mut Exact) {
        *self.key_mut(slot) = PAUSED;
        exact[slot % WORD] = ticks_left;
    }

    pub(super) fn paused(&self, slot: usize, exact: &Exact) -> Option<u64> {
        (self.key(slot) == PAUSED).then_some(exact[slot % WORD])
    }

    #[inline]
    pub(super) fn deadline(&self, slot: usize, exact: &Exact) -> Option<u64> {
        match self.key(slot) & !QUEUED {
            PAUSED.. => None,
            NEAR.. => Some(exact[slot % WORD]),
            distance => Some(self.base + u64::from(distance)),
        }
    }

    /// Sets a deadline if it is a little after the base, and says whether it was.
    #[inline]
    pub(super) fn set_near(&mut self, slot: usize, deadline: u64) -> bool {
        let distance = deadline.checked_sub(self.base).filter(|&distance| distance < NEAR.into());
        distance.map(|distance| *self.key_mut(slot) = distance as u16).is_some()
    }

    /// Sets a deadline that is not before the base.
    #[inline]
    pub(super) fn set(&mut self, slot: usize, deadline: u64, exact: &mut Exact) {
        if !self.set_near(slot, deadline) {
            *self.key_mut(slot) = key_of(deadline - self.base);
            exact[slot % WORD] = deadline;
        }
    }

    /// Counts from `base`, which only deadlines in the queue may be before, or from the first of those.
    #[cold]
    pub(super) fn rebase(&mut self, base: u64, exact: &mut Exact) {
        let before = *self;
        let queued = (0..WORD).filter(|&slot| before.is_queued(slot));
        self.base = queued.filter_map(|slot| before.deadline(slot, exact)).fold(base, u64::min);
        for slot in 0..WORD {
            if let Some(deadline) = before.deadline(slot, exact) {
                self.set(slot, deadline, exact);
                *self.key_mut(slot) |= before.key(slot) & QUEUED;
            }
        }
    }

    /// Finds the deadlines up to `now`, in a block that has none queued and whose bound has come.
    #[inline]
    pub(super) fn find_due(&self, now: u64, exact: &Exact) -> Due {
        let last_key = key_of(now - self.base);
        let mut due = self.scan(last_key);
        if last_key >= NEAR {
            // Deadlines on both sides of `now` can share its key.
            for slot in (Word { base: 0, bits: due.bits }) {
                if let Some(later) = self.deadline(slot, exact).filter(|&deadline| deadline > now) {
                    due.bits ^= 1 << slot;
                    due.bound = due.bound.min(bound_of(later));
                }
            }
        }
        due
    }

    /// Finds the keys up to `last_key`. The loops have no branch, and so become vector instructions.
    #[inline]
    fn scan(&self, last_key: u16) -> Due {
        // After this shift a key that is due is positive, and the others are negative and still in
        // order. Baseline x86-64 has a vector minimum only for signed numbers.
        let shift = UNSET - last_key;
        let shifted = |key: u16| key.wrapping_add(shift) as i16;
        let lowest = self.keys.iter().map(|&key| shifted(key)).fold(i16::MAX, i16::min);
        let bound = match (lowest as u16).wrapping_sub(shift) {
            key if key >= PAUSED || lowest >= 0 => NEVER,
            key => bound_of(self.base + least_distance(key)),
        };
        let mut is_due = [0; WORD];
        for (is_due, &key) in is_due.iter_mut().zip(&self.keys) {
            *is_due = u8::from(shifted(key) >= 0);
        }
        Due { bits: pack(&is_due), bound }
    }

    pub(super) fn check(&self, bound: u64, exact: &Exact) {
        assert!(self.base <= bound);
        for slot in 0..WORD {
            if let Some(deadline) = self.deadline(slot, exact) {
                assert!(
                    self.is_queued(slot) || bound <= bound_of(deadline),
                    "the bound is too late"
                );
                assert_eq!(self.key(slot) & !QUEUED, key_of(deadline - self.base));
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
