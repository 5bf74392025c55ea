//! Spawning at the handles that another pool has issued.

use core::panic::Location;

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
    /// Handles may come in any order. The two pools may have different prewarm sizes, and may have
    /// registered their prefabs in different orders.
    ///
    /// - The spawn always gets an object of `prefab`. If the slot holds another prefab's parked object,
    ///   that object moves to another slot. If `prefab` has no parked object to trade for it, it is
    ///   destroyed and replaced.
    /// - If the slot is past the end, the pool fills the gap with objects of its first prefab.
    /// - A prefab that is at its limit recycles or refuses, as in any spawn.
    ///
    /// A handle from a pool of another name is refused only about half of the time. Otherwise the pool
    /// takes it for a much later use of its slot, and then refuses that slot's real handles as stale.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// Cost: amortized O(1), and O(gap) for a slot past the end. It needs 4 bytes a slot, or 12
    /// with several prefabs. Once it has allocated those, it allocates nothing while the slot exists and `prefab` has an
    /// object parked.
    ///
    /// # Errors
    ///
    /// [`SpawnAtError::Occupied`] if the slot's object is live or suspended, [`SpawnAtError::Stale`] if the handle came
    /// too late, or another [`SpawnAtError`]. Nothing has changed, not even a count, and no hook
    /// has run.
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
    #[track_caller]
    pub fn spawn_at(
        &mut self,
        handle: Handle<T>,
        prefab: PrefabId<T>,
        init: impl FnOnce(&mut T),
    ) -> Result<(), SpawnAtError<Handle<T>>> {
        let caller = Location::caller();
        let index = prefab.find(self.ledger.prefabs()).ok_or(SpawnAtError::ForeignId)?;
        let Self { ledger, objects } = self;
        let spawned = match ledger.try_spawn_at(index, handle.raw, caller) {
            Some(spawned) => spawned,
            None => {
                ledger.spawn_at(index, handle.raw, objects, caller).map_err(SpawnAtError::typed)?
            }
        };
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
    /// // A client that is prewarmed to the server's `slot_count` has no need to skip any.
    /// let mut client = spawnpool::Pool::<u32>::with_capacity(500);
    /// client.set_max_gap(0);
    /// ```
    pub fn set_max_gap(&mut self, slots: usize) {
        self.ledger.set_max_gap(slots);
    }
}
