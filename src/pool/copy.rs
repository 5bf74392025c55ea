//! Copies of a pool, for rollback.

use super::Pool;

/// A copy has everything: parked objects, policies, timers, counts and undrained events. It issues the
/// same handles for the same calls. Copying runs no hook, but each copy runs `on_destroy` when it is
/// dropped.
///
/// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
/// let confirmed = pool.clone();
/// let predicted = pool.spawn(|_| {})?;
///
/// pool.clone_from(&confirmed); // roll back, with no allocation
/// assert_eq!(pool.spawn(|_| {})?, predicted);
/// # Ok::<(), spawnpool::SpawnError>(())
/// ```
impl<T: Clone> Clone for Pool<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::without_prefabs();
        copy.clone_from(self);
        copy
    }

    /// Allocates nothing if this pool is as large as `source`, has the same prefabs, and
    /// `T::clone_from` does not allocate. A derived `Clone` does, for each field that owns memory.
    ///
    /// If a `Clone` panics, the pool keeps its own handles, but some objects hold `source`'s values.
    fn clone_from(&mut self, source: &Self) {
        self.objects.copy_from(&source.objects, source.slot_count(), || {
            self.ledger.copy_from(&source.ledger)
        });
    }
}
