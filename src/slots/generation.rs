//! Where a slot's generation starts, and where it ends.
//!
//! ```text
//! origin      +1     +2       +3     ...   +2³¹−1     +2³¹
//! never used  live   parked   live         last use   retired
//! ```
//!
//! The sums wrap. Any two generations of a slot's handles are less than 2³¹ apart, which is what
//! a side table needs in order to tell the newer one.

/// The steps from a slot's first generation to its last: two for each of its 2³⁰ uses.
pub(crate) const LIFESPAN: u32 = 1 << 31;

/// Whether a slot had generation `first` before it had `second`.
#[inline]
pub(crate) fn is_older(first: u32, second: u32) -> bool {
    first.wrapping_sub(second) >= LIFESPAN
}

/// The even generation at which every slot of a table starts.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// Kept instead of the start, since every release compares with it.
    retired: u32,
}

impl Origin {
    pub(crate) const fn new(first: u32) -> Self {
        Self { retired: (first & !1).wrapping_add(LIFESPAN) }
    }

    pub(crate) const fn of_name(name: &str) -> Self {
        Self::new(hash_name(0, name))
    }

    #[inline]
    pub(crate) const fn first(self) -> u32 {
        self.retired.wrapping_sub(LIFESPAN)
    }

    #[inline]
    pub(crate) const fn retired(self) -> u32 {
        self.retired
    }

    /// The spawns and releases that it takes to reach `generation`.
    #[inline]
    pub(crate) const fn steps_to(self, generation: u32) -> u32 {
        generation.wrapping_sub(self.first())
    }
}

/// 64-bit FNV-1a, then a multiplication that spreads the last byte over the high half.
///
/// Handles and checksums depend on it, so it must give the same result in every release and on every platform.
pub(crate) const fn long_hash_name(seed: u32, name: &str) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325 ^ seed as u64;
    let mut bytes = name.as_bytes();
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub(crate) const fn hash_name(seed: u32, name: &str) -> u32 {
    (long_hash_name(seed, name) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lifespan_is_the_same_when_generations_wrap() {
        for first in [0, 2, LIFESPAN - 2, LIFESPAN, u32::MAX - 1] {
            let origin = Origin::new(first);
            assert_eq!(origin.first(), first);
            assert_eq!(origin.steps_to(first + 1), 1);
            assert_eq!(origin.steps_to(origin.retired()), 2 << 30);
        }
    }

    #[test]
    fn every_bit_of_the_seed_changes_the_hash() {
        assert!((0..32).all(|bit| hash_name(1 << bit, "orc") != hash_name(0, "orc")));
    }

    #[test]
    fn a_slot_never_starts_live() {
        assert_eq!(Origin::new(u32::MAX).first(), u32::MAX - 1);
    }
}
