//! The distance from a block's base to a deadline, in 15 bits.
//!
//! A key below `NEAR` is the distance itself. A larger one is rounded down as a float is, so keys
//! keep the order of their deadlines on a clock of any scale.

const NEAR_BITS: u32 = 14;
const FRACTION_BITS: u32 = 9;

pub(super) const NEAR: u16 = 1 << NEAR_BITS;
/// The key of a slot that has no deadline. It is above all others.
pub(super) const UNSET: u16 = i16::MAX as u16;
/// The key of a suspended object's timer. No distance has it, so no sweep finds it due.
pub(super) const PAUSED: u16 = UNSET - 1;
/// The bit that is added to a key while its slot waits in the queue.
pub(super) const QUEUED: u16 = 1 << 15;

#[inline]
pub(super) fn key_of(distance: u64) -> u16 {
    if distance < NEAR.into() {
        return distance as u16;
    }
    let exponent = distance.ilog2();
    let fraction = (distance >> (exponent - FRACTION_BITS)) as u32 % (1 << FRACTION_BITS);
    let key = u32::from(NEAR) + ((exponent - NEAR_BITS) << FRACTION_BITS) + fraction;
    // Distances from about 2⁴⁶ on share the last key.
    key.min(u32::from(PAUSED) - 1) as u16
}

/// The shortest distance that has `key`.
#[inline]
pub(super) fn least_distance(key: u16) -> u64 {
    let Some(far) = key.checked_sub(NEAR) else { return key.into() };
    let exponent = NEAR_BITS + u32::from(far >> FRACTION_BITS);
    let mantissa = (1 << FRACTION_BITS) + u64::from(far) % (1 << FRACTION_BITS);
    mantissa << (exponent - FRACTION_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_begins_where_the_one_before_it_ends() {
        for key in 1..PAUSED {
            let first = least_distance(key);
            assert_eq!([key_of(first - 1), key_of(first)], [key - 1, key]);
        }
        assert_eq!(key_of(u64::MAX), PAUSED - 1);
    }
}
