//! The live objects as runs of slots.

use core::iter::FusedIterator;
use core::mem;

use super::Pool;
use crate::slots::walk::Cells;

/// # Slices
///
/// A `Pool<()>` gives handles, limits and lifetimes to arrays of your own. Size them by
/// [`slot_count`](Self::slot_count), and use each run of slots as a range of those arrays.
impl<T> Pool<T> {
    /// Each unbroken run of live objects, with the slot of its first, in slot order. No run is
    /// empty, and no two touch.
    ///
    /// Cost: O(runs), plus one read for every 64 live objects and every 4,096 slots.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u8>::with_capacity(4);
    /// pool.spawn_batch(1..=4, |_, object, number| *object = number);
    /// pool.retain(|_, number| *number != 2);
    ///
    /// let mut buffer = vec![0; pool.slot_count()];
    /// for (first, run) in pool.slices() {
    ///     buffer[first..][..run.len()].copy_from_slice(run);
    /// }
    /// assert_eq!(buffer, [1, 0, 3, 4]);
    /// ```
    #[inline]
    pub fn slices(&self) -> impl FusedIterator<Item = (usize, &[T])> + Clone {
        let objects = self.objects.values();
        self.ledger.slots().live().runs().map(move |run| (run.start, &objects[run]))
    }

    /// [`slices`](Self::slices), mutably, at the same cost.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u8>::with_capacity(4);
    /// pool.spawn_batch(0..3, |_, _, _| {});
    /// pool.slices_mut().for_each(|(_, run)| run.fill(7));
    /// assert!(pool.values().eq(&[7, 7, 7]));
    /// ```
    #[inline]
    pub fn slices_mut(&mut self) -> impl FusedIterator<Item = (usize, &mut [T])> {
        let mut rest = self.objects.values_mut();
        let mut rest_start = 0;
        self.ledger.slots().live().runs().map(move |run| {
            rest.take_front(run.start - mem::replace(&mut rest_start, run.end));
            (run.start, rest.take_front(run.len()))
        })
    }
}
