//! Passes during which the pool may change.

use super::Pool;
use crate::handle::Handle;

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
        let mut cursor = self.ledger.begin_visit();
        while let Some(handle) = self.ledger.next_to_visit(&mut cursor) {
            visitor(self, handle.typed());
        }
    }
}
