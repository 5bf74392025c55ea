//! The record of spawns and releases, by which a renderer or a sound system follows a pool.

use core::fmt;
use core::iter::FusedIterator;

use super::Pool;
use crate::error::ReserveError;
use crate::handle::Handle;
use crate::ledger::RawEvent;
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
