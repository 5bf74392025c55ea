//! Working out a pool's size before play.

use alloc::vec::Vec;
use core::ops::Range;

/// The most spans that are alive at once: the size that a pool needs for objects whose lives are
/// known beforehand.
///
/// Spans are half-open, so one that ends at `t` makes room for one that starts at `t`. They may
/// come in any order. Empty and reversed spans count for nothing.
///
/// Add a margin to the result: a pool of exactly this size overflows at the first long frame.
///
/// Cost: O(n log n) time and O(n) memory.
///
/// # Examples
///
/// ```
/// // Ten spawns a second that live ten seconds, in milliseconds.
/// let lives = (0..600).map(|n| n * 100..n * 100 + 10_000);
/// assert_eq!(spawnpool::peak_overlap(lives), 100);
/// ```
#[must_use]
pub fn peak_overlap<K: Ord + Copy>(spans: impl IntoIterator<Item = Range<K>>) -> usize {
    let (mut starts, mut ends): (Vec<K>, Vec<K>) = spans
        .into_iter()
        .filter(|span| !span.is_empty())
        .map(|span| (span.start, span.end))
        .unzip();
    starts.sort_unstable();
    ends.sort_unstable();

    // Each span takes over the object of one that has ended if it can, and needs a new one if not.
    let mut ends = ends.into_iter().peekable();
    starts.into_iter().filter(|start| ends.next_if(|end| end <= start).is_none()).count()
}
