//! A pool that follows another's handles.

use super::Pool;
use super::prefabs::PrefabId;
use super::spawn::infallible;
use crate::error::SpawnAtError;
use crate::handle::Handle;
use crate::ledger::Abort;

/// # Mirrors
///
/// The [page on networking](crate::manual::networking) shows how a client uses these.
impl<T> Pool<T> {
    /// [`spawn_from`](Self::spawn_from) at a handle that another pool of the same name issued.
    ///
    /// Handles may come in any order, whatever this pool's prewarm sizes and order of prefabs. The
    /// spawn gets an object of `prefab`, whichever was parked in the slot. For a slot past the end,
    /// the pool first grows to it with objects of `prefab`. At its limit, a prefab that recycles
    /// does so as in any spawn.
    ///
    /// A handle from a differently named pool is refused about half of the time. If not, it is taken
    /// for a late use of its slot, and the slot then refuses the right handles as stale.
    ///
    /// Cost: amortized O(1), and O(gap) for a slot past the end. The first call allocates four
    /// bytes a slot. After that it allocates nothing while the slot exists and `prefab` has an
    /// object parked.
    ///
    /// # Errors
    ///
    /// A [`SpawnAtError`]. Nothing has changed, not even a count, and no hook has run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut server = Prefab::new("unit", || "").build()?;
    /// let mut client = Prefab::new("unit", || "").prewarm(8).build()?;
    /// let hidden = server.spawn(|unit| *unit = "spy")?;
    /// let seen = server.spawn(|unit| *unit = "scout")?;
    ///
    /// client.spawn_at(seen, client.prefab("unit")?, |unit| *unit = "scout")?;
    /// assert_eq!((client.get(hidden), client[seen]), (None, "scout"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn_at(
        &mut self,
        handle: Handle<T>,
        prefab: PrefabId<T>,
        init: impl FnOnce(&mut T),
    ) -> Result<(), SpawnAtError<Handle<T>>> {
        let index = self.find_index(prefab).ok_or(SpawnAtError::ForeignId)?;
        let spawned = self.untyped().spawn_at(index, handle.raw).map_err(SpawnAtError::typed)?;
        let init = infallible(|_, object| init(object));
        let Ok(_) = self.finish_spawn(index, spawned, Abort::Unseen, init);
        Ok(())
    }

    /// Sets how many slots [`spawn_at`](Self::spawn_at) may add before the one that it is asked for,
    /// and so how many objects one damaged handle can make it build. The default is 65,536. A copy
    /// carries it, and a load leaves it as it is.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// // A client that is prewarmed to the server's size has no need to skip any.
    /// let mut client = spawnpool::Pool::<u32>::with_capacity(500);
    /// client.set_max_gap(0);
    /// ```
    pub fn set_max_gap(&mut self, slots: usize) {
        self.ledger.set_max_gap(slots);
    }
}
