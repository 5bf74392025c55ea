//! A pool's passes.

use core::convert::identity;
use core::iter::FusedIterator;
use core::mem;

use super::Pool;
use crate::passes::methods::passes;
use crate::passes::walk::take_front;

passes!(Pool, T, identity, identity, example!());

impl<T> Pool<T> {
    /// Calls `visitor` with the whole pool and the handle of each live object, in slot order.
    ///
    /// The visitor may read other objects, release any and spawn more, and each change takes effect
    /// at once. The visit skips an object that is released or suspended before its turn. It also skips
    /// an object that is spawned or resumed during the visit, even in a reused slot.
    ///
    /// - A nested visit follows the same rules, and skips whatever was spawned since the outermost
    ///   one began.
    /// - A panic ends the visit, and keeps the changes made so far.
    /// - Replacing the pool, by assignment, `clone_from` or `restore`, ends the visit.
    ///
    /// Cost: a [pass](Self::iter), and no allocation. [`retain`](Self::retain) is faster, where
    /// each object decides only its own fate.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut slimes = spawnpool::Pool::<u32>::with_capacity(8);
    /// slimes.spawn(|size| *size = 4)?;
    ///
    /// slimes.visit(|slimes, slime| {
    ///     let half = slimes[slime] / 2;
    ///     slimes.release(slime).unwrap();
    ///     slimes.spawn_batch(0..2, |_, size, _| *size = half);
    /// });
    /// assert!(slimes.values().eq(&[2, 2]));
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    pub fn visit(&mut self, mut visitor: impl FnMut(&mut Self, Handle<T>)) {
        let (visit, mut ahead) = self.ledger.begin_visit();
        while let Some(slot) = self.ledger.next_to_visit(&visit, &mut ahead) {
            if let Some(handle) = self.handle_at(slot) {
                visitor(self, handle);
            }
        }
    }

    #[inline]
    fn walk(&self) -> Walk<'_, T> {
        Walk::new(self.ledger.slots(), self.objects.values(), self.len())
    }

    #[inline]
    fn walk_mut(&mut self) -> WalkMut<'_, T> {
        let live = self.len();
        WalkMut::new(self.ledger.slots(), self.objects.values_mut(), live)
    }
}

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
            take_front(&mut rest, run.start - mem::replace(&mut rest_start, run.end));
            (run.start, take_front(&mut rest, run.len()))
        })
    }
}
