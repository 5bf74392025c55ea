//! An arena that follows another's handles.

use super::Arena;
use crate::error::{InsertAtError, ReserveError, SpawnAtError};
use crate::handle::{Handle, RawHandle};
use crate::slots::generation::Origin;
use crate::support::memory::Room;

/// # Mirrors
///
/// The [page on networking](crate::manual::networking) shows how a client uses these.
impl<T> Arena<T> {
    /// Stores `value` under a handle that another arena of the same name issued. Handles may come in
    /// any order, under the rules of [`Pool::spawn_at`](crate::Pool::spawn_at).
    ///
    /// Cost: amortized O(1), and O(gap) for a slot past the end. The first call allocates four
    /// bytes for each slot of the capacity.
    ///
    /// # Errors
    ///
    /// An [`InsertAtError`], which hands the value back. Its reason is [`SpawnAtError::Occupied`],
    /// [`SpawnAtError::Stale`], or another [`SpawnAtError`] that says what is wrong with the
    /// handle. The arena is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let (mut server, mut client) = (Arena::named("units"), Arena::named("units"));
    /// let [hidden, seen] = ["spy", "scout"].map(|unit| server.insert(unit));
    /// client.insert_at(seen, "scout")?;
    /// assert_eq!((client.get(hidden), client[seen]), (None, "scout"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn insert_at(&mut self, handle: Handle<T>, value: T) -> Result<(), InsertAtError<T>> {
        if let Err(reason) = self.make_next(handle.raw) {
            return Err(InsertAtError { reason: reason.typed(), value });
        }
        self.insert(value);
        Ok(())
    }

    /// Drops every value, and from then on issues and accepts handles as a new arena
    /// [named](Self::named) `name` would. It keeps the memory. An arena that is loaded from a later
    /// save issues the new name's handles too.
    ///
    /// With a new name, every earlier handle is refused. **With a name that the arena has had before,
    /// handles repeat:** drop those that you kept, and `clear` each [`SideTable`](crate::SideTable)
    /// either way.
    ///
    /// Cost: O(slots), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let mut units = Arena::named("level 1");
    /// let veteran = units.insert("veteran");
    /// units.restart("level 2");
    /// assert_eq!(units.insert("recruit"), Arena::named("level 2").insert("recruit"));
    /// assert!(!units.contains(veteran));
    /// ```
    pub fn restart(&mut self, name: &str) {
        self.clear();
        self.slots.restart(Origin::of_name(name));
        (0..self.slots.count()).for_each(|slot| self.slots.set_unloaded(slot, false));
        self.free.reset(0, 0, 0..self.slots.count() as u32);
    }

    /// Sets how many slots [`insert_at`](Self::insert_at) may add before the one that it is asked
    /// for. The default is 65,536. A copy carries it, and a save does not.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let third = Arena::from_iter(0..3).handles().last().unwrap();
    /// let mut client = Arena::new();
    /// client.set_max_gap(1);
    /// assert!(client.insert_at(third, 2).is_err());
    /// ```
    pub fn set_max_gap(&mut self, slots: usize) {
        self.slots.set_max_gap(slots);
    }

    /// Makes `handle` the one that the next insert issues.
    fn make_next(&mut self, handle: RawHandle) -> Result<(), SpawnAtError<RawHandle>> {
        self.slots.admit(handle, self.slots.count())?;
        let slot = handle.index();
        self.reserve_through(slot).map_err(SpawnAtError::NoRoom)?;
        if self.slots.unloaded().contains(slot) {
            self.slots.set_unloaded(slot, false);
            self.free.add(slot);
        }
        self.add_slots_until(|arena| arena.slots.count() > slot);
        self.free.raise(slot, &mut self.positions);
        self.slots.skip_to(handle);
        Ok(())
    }

    fn reserve_through(&mut self, slot: usize) -> Result<(), ReserveError> {
        self.try_reserve(self.usable() - self.free.taken() + self.slots.usable_through(slot))?;
        let slots = self.cells.capacity();
        let refused = |_| ReserveError::OutOfMemory { requested: slots };
        Room::exactly(slots).reserve(&mut self.positions).map_err(refused)?;
        self.positions.resize(self.slots.count().max(slot + 1), 0);
        Ok(())
    }
}
