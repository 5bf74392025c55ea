//! Sixty-four 16-bit keys, which the compiler can compare eight at a time.

use crate::slots::{WORD, bits_where};

/// How far a deadline is from the timers' base, on their scale, or else one of the values below.
pub(super) type Key = i16;

/// The deadline is too far off for a key.
pub(super) const FAR: Key = Key::MAX - 2;
/// The timer is a suspended object's.
pub(super) const PAUSED: Key = Key::MAX - 1;
pub(super) const UNSET: Key = Key::MAX;
/// The bit that is added to a key while its slot waits in the queue. It makes the key negative.
pub(super) const QUEUED: Key = Key::MIN;

/// A bit for each key up to `last`, and the lowest of the other keys. None may be queued.
///
/// The loops have no branch, and so become vector instructions.
#[inline]
pub(super) fn scan(keys: &[Key; WORD], last: Key) -> (u64, Key) {
    // This wraps the later keys round to be the lowest, so that one plain minimum finds them.
    let shift = Key::MAX - last;
    let lowest = keys.iter().map(|key| key.wrapping_add(shift)).fold(-1, Key::min);
    let next = (i32::from(lowest as u16) - i32::from(shift)).min(UNSET.into());
    (bits_where(|slot| keys[slot] <= last), next as Key)
}

/// A key counts units of `1 << shift` ticks from `base`.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    pub(super) base: u64,
    pub(super) shift: u32,
}

impl Scale {
    #[inline]
    pub(super) fn key_of(self, deadline: u64) -> Key {
        (deadline.saturating_sub(self.base) >> self.shift).min(FAR as u64) as Key
    }

    /// The last time whose key is not `FAR`.
    #[inline]
    pub(super) fn horizon(self) -> u64 {
        let span = (u128::from(FAR as u64) << self.shift) - 1;
        self.base.saturating_add(span.try_into().unwrap_or(u64::MAX))
    }

    /// The deadline of a key, if the key alone tells it. Key 0 is also that of any earlier time.
    #[inline]
    pub(super) fn deadline_of(self, key: Key) -> Option<u64> {
        (self.shift == 0 && (1..FAR).contains(&key)).then(|| self.base + key as u64)
    }

    /// Whether a block has a timer whose key does not tell its deadline.
    #[inline]
    pub(super) fn needs_exact(self, keys: &[Key; WORD]) -> bool {
        let told = if self.shift == 0 { 1..FAR } else { 0..0 };
        // With no early exit, this compiles to a few vector comparisons.
        keys.iter().fold(false, |any, key| any | ((*key != UNSET) & !told.contains(key)))
    }
}
