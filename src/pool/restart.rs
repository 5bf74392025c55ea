//! Starting a pool again under another name.

use core::panic::Location;

use super::Pool;
use crate::handle::Origin;

/// # Restarting
impl<T> Pool<T> {
    /// Releases every object, and from then on plays as a new pool called `name` would, with the same
    /// prefabs and policies. Call it for a new match or a new run of a server, with a name of its own. To end a
    /// level, call [`release_all`](Self::release_all). For the pools of a multi-pool, call
    /// [`MultiPool::restart`](crate::MultiPool::restart) instead.
    ///
    /// The objects leave as in [`release_all`](Self::release_all), with their hooks and events. Each prefab
    /// then goes back to its prewarm size: its surplus is destroyed, and what it lacks is built. The clock
    /// goes back to 0. The ids and the counts stay, and a later save keeps the name. Open queues can no longer be applied.
    ///
    /// With a new name, every earlier handle is refused. **With a name that the pool has had before,
    /// handles repeat:** drop those that you kept, and `clear` each [`SideTable`](crate::SideTable)
    /// either way.
    ///
    /// Cost: O(slots + prefabs). It allocates only if some prefab is not at its prewarm size, or if it is the
    /// first call to move an object to another slot.
    ///
    /// # Panics
    ///
    /// There is no memory for a prefab's prewarm size.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut units = spawnpool::Prefab::new("unit", || 0).prewarm(8).build()?;
    /// let veteran = units.spawn(|_| {})?;
    /// units.restart("match 2");
    /// let recruit = units.spawn(|_| {})?;
    /// assert!(recruit.index() == veteran.index() && !units.contains(veteran));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn restart(&mut self, name: &str) {
        self.ledger.release_for_restart(&mut self.objects, Location::caller());
        self.ledger.restart(Origin::of_name(name));
        self.ledger.resize_as_new(&mut self.objects);
    }
}
