//! A handle as a double, for scripts.
//!
//! ```text
//!          bit 52 .. 32   31 .. 22       21   20 .. 0
//! written  index          generation     0    generation
//! read too generation .................. 1    index
//! ```
//!
//! The generation is written with its bits reversed, and without the one that is always set. So
//! rounding changes it by far more than its slot has been used, and cannot reach a neighbour.

use super::{Handle, RawHandle};

const INDEX_BITS: u32 = 21;
/// Set in the numbers of releases before 0.4, where it is the generation's lowest bit.
const MARK: u64 = 1 << INDEX_BITS;

impl<T> Handle<T> {
    /// Packs the handle for a script whose numbers are doubles: a whole number from 1 to below 2⁵³.
    ///
    /// Returns `None` for a slot from 2²¹ (2,097,152) up, and for [`NULL`](Self::NULL).
    ///
    /// In the first 23,000 slots it has at most 14 digits, which is all that LuaJIT's `tostring` keeps.
    /// Beyond those, write it with `string.format("%.0f", handle)`: a rounded number is refused, as a
    /// handle from another container is.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, Handle};
    /// let handle = Arena::new().insert('a');
    /// let text = handle.to_f64().unwrap().to_string();
    /// assert_eq!(Handle::from_f64(text.parse().unwrap()), Some(handle));
    /// ```
    #[inline]
    #[must_use]
    pub fn to_f64(self) -> Option<f64> {
        let index = self.index() as u64;
        let reversed = u64::from((self.generation() - 1).reverse_bits());
        let number = (index << 32) + reversed / MARK * 2 * MARK + reversed % MARK;
        // JavaScript takes 0 for false, so the handle that it would be is written in the other form.
        (index < MARK).then_some(if number == 0 { MARK } else { number } as f64)
    }

    /// Unpacks [`to_f64`](Self::to_f64), of this release or an earlier one. Returns `None` for any
    /// number that none of them gives, such as 0, a fraction or NaN.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Handle::<u32>::from_f64(0.5), None);
    /// ```
    #[inline]
    #[must_use]
    pub fn from_f64(number: f64) -> Option<Self> {
        let whole = number as u64;
        let (index, generation) = if whole & MARK == 0 {
            let reversed = whole % (1 << 32) / (2 * MARK) * MARK + whole % MARK;
            (whole >> 32, (reversed as u32).reverse_bits())
        } else {
            (whole % MARK, (whole >> INDEX_BITS) as u32)
        };
        let is_handle = whole as f64 == number && (1..1 << f64::MANTISSA_DIGITS).contains(&whole);
        is_handle.then(|| RawHandle::new(index as usize, generation).typed())
    }
}
