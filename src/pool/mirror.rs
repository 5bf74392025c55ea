//! Keeping something else in step with a pool: events for a renderer, and a server's handles for a client.

use core::fmt;
use core::iter::FusedIterator;
use core::panic::Location;

use super::Pool;
use super::prefabs::PrefabId;
use super::spawn::infallible;
use crate::error::{ReserveError, SpawnAtError};
use crate::handle::{Handle, Origin};
use crate::ledger::{Abort, RawEvent};
use crate::policy::Cause;
use crate::support::equal_by;

/// Something that happened in a pool, from [`Pool::drain_events`].
///
/// You read events after they happened, so the object of a `Spawned` event may be gone already. In that
/// case its `Released` event follows in the same drain.
///
/// With the `serde` feature it can be sent, whatever `T` is. In JSON it is
/// `{"released": {"handle": "3v17", "cause": "expired"}}`.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound = "", rename_all = "snake_case"))]
pub enum Event<T> {
    /// An object became live.
    Spawned {
        /// Its handle.
        handle: Handle<T>,
    },
    /// An object was parked.
    Released {
        /// The handle that it had.
        handle: Handle<T>,
        /// Why it was released.
        cause: Cause,
    },
}

impl<T> Event<T> {
    fn parts(&self) -> (Handle<T>, Option<Cause>) {
        match *self {
            Self::Spawned { handle } => (handle, None),
            Self::Released { handle, cause } => (handle, Some(cause)),
        }
    }
}

equal_by!(Event, Self::parts);

impl<T> fmt::Debug for Event<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spawned { handle } => f.debug_struct("Spawned").field("handle", handle).finish(),
            Self::Released { handle, cause } => {
                f.debug_struct("Released").field("handle", handle).field("cause", cause).finish()
            }
        }
    }
}

/// # Events
impl<T> Pool<T> {
    /// Records an [`Event`] for every spawn and release from now on, with room for `capacity` of
    /// them between drains. A spawn that recycles makes two.
    ///
    /// No event is ever dropped. Past `capacity` the queue allocates, as a `Vec` would, so one that
    /// is never drained grows without bound. [`shrink`](Self::shrink) takes it back to `capacity`.
    ///
    /// Cost: one allocation, of 12 bytes an event.
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`]. The pool is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(100);
    /// pool.record_events(200)?; // enough to replace every object in one frame
    /// # Ok::<(), spawnpool::ReserveError>(())
    /// ```
    pub fn record_events(&mut self, capacity: usize) -> Result<(), ReserveError> {
        self.ledger.record_events(capacity)
    }

    /// Records no more events, and gives back the queue's unused memory. Those that were recorded
    /// can still be taken.
    ///
    /// Cost: O(prefabs + undrained events).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.record_events(16)?;
    /// pool.stop_recording_events();
    /// pool.spawn(|_| {})?;
    /// assert_eq!(pool.next_event(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stop_recording_events(&mut self) {
        self.ledger.stop_events();
    }

    /// Takes the recorded events, the oldest first. Those that you do not take stay for next time.
    /// There are none until [`record_events`](Self::record_events) is called.
    ///
    /// Cost: O(1) for each event, and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Event, Pool};
    /// let mut pool = Pool::<u32>::with_capacity(8);
    /// pool.record_events(16)?;
    /// let handle = pool.spawn(|_| {})?;
    /// assert!(pool.drain_events().eq([Event::Spawned { handle }]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use = "events stay recorded until they are taken"]
    pub fn drain_events(&mut self) -> impl FusedIterator<Item = Event<T>> {
        core::iter::from_fn(|| self.next_event()).fuse()
    }

    /// Takes the oldest recorded event. Unlike [`drain_events`](Self::drain_events), it leaves the
    /// pool free to be read between one event and the next.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Event, Pool, SideTable};
    /// let (mut monsters, mut sprites) = (Pool::<char>::with_capacity(8), SideTable::new());
    /// monsters.record_events(16)?;
    /// let rat = monsters.spawn(|glyph| *glyph = 'r')?;
    ///
    /// while let Some(event) = monsters.next_event() {
    ///     match event {
    ///         Event::Spawned { handle } => sprites.extend(monsters.get(handle).map(|&c| (handle, c))),
    ///         Event::Released { handle, .. } => _ = sprites.remove(handle),
    ///     }
    /// }
    /// assert_eq!(sprites[rat], 'r');
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next_event(&mut self) -> Option<Event<T>> {
        let RawEvent { handle, cause } = self.ledger.next_event()?;
        let handle = handle.typed();
        Some(cause.map_or(Event::Spawned { handle }, |cause| Event::Released { handle, cause }))
    }
}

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
