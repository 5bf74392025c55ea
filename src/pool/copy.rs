//! Copies of a pool, for rollback.

use super::Pool;

/// A copy has everything: parked objects, timers, counts and undrained events. It issues the same
/// handles for the same calls. Copying runs no hook, though each copy runs `on_destroy` when dropped.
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
        let mut copy = self.blank();
        copy.clone_from(self);
        copy
    }

    /// Allocates nothing if this pool is as large as `source`, has the same prefabs, and
    /// `T::clone_from` does not allocate. A derived `Clone` does, for each field that owns memory.
    ///
    /// If a `Clone` panics, the pool keeps its own handles, but some objects hold `source`'s values.
    fn clone_from(&mut self, source: &Self) {
        let mut replaced_prefabs = None;
        let Self { slots, stocks, peak, now, uses, owners, ages, timers, events, visits, fast } =
            self;
        slots.copy_from(&source.slots, || {
            replaced_prefabs = stocks.copy_from(&source.stocks);
            (*peak, *now, *uses, *fast) = (source.peak, source.now, source.uses, source.fast);
            owners.0.clone_from(&source.owners.0);
            ages.0.clone_from(&source.ages.0);
            timers.copy_from(&source.timers);
            visits.restart(source.slots.count());
            *events = source.events.as_ref().map(|source| {
                let mut queue = events.take().unwrap_or_default();
                queue.clear();
                queue.reserve_exact(source.capacity());
                queue.extend(source);
                queue
            });
        });
        self.choose_paths();
    }
}
