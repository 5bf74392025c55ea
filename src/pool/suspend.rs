//! Taking objects out of play, and bringing them back.

use core::iter::FusedIterator;

use super::Pool;
use crate::error::HandleError;
use crate::handle::Handle;

/// # Suspending
///
/// A *suspended* object is out of play, but keeps its fields, its slot and its handle. Use it for a
/// paused room, a unit inside a transport, or a deleted object that undo may bring back.
///
/// | | a suspended object |
/// |---|---|
/// | look-ups, `len`, passes, `retain` | is absent; calls that return a [`HandleError`] say [`Suspended`](HandleError::Suspended) |
/// | its timer | stops, and goes on from where it was when the object resumes |
/// | its prefab's limit and `peak` | counts toward both, and is never recycled or evicted |
/// | `release`, `release_all`, `release_all_of`, `restart`, a queue's `release` | is released, with the usual hook and event |
/// | `shrink`, `trim`, `unload` | stays, as a live object does |
/// | copies, checkpoints and saves | is kept whole, and is still suspended afterward |
/// | `spawn_at` | keeps its slot: the call fails with [`Occupied`](crate::SpawnAtError::Occupied) |
impl<T> Pool<T> {
    /// Takes a live object out of play until it is resumed or released. It runs no hook and records
    /// no event.
    ///
    /// Cost: O(1). The first call allocates one bit for each slot.
    ///
    /// # Errors
    ///
    /// [`HandleError::Suspended`] if it already is, or another [`HandleError`] if the handle is not
    /// live.
    ///
    /// # Panics
    ///
    /// The allocator refuses the memory for the first call.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut shields = spawnpool::Prefab::new("shield", || 0).lifetime(10).build()?;
    /// let shield = shields.spawn(|_| {})?;
    ///
    /// shields.suspend(shield)?;
    /// shields.advance(1000, |_, _| {});
    /// assert!(shields.is_empty());
    ///
    /// shields.resume(shield)?;
    /// assert_eq!(shields.ticks_left(shield), Some(10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "pause", alias = "detach")]
    #[track_caller]
    pub fn suspend(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.ledger.suspend(handle.raw)
    }

    /// Makes a suspended object live again, under the same handle. It runs no hook and records no
    /// event.
    ///
    /// The object becomes its prefab's newest, so it is the last to be recycled. A
    /// [`visit`](Self::visit) that is running skips it, as it skips a new spawn.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// [`HandleError::Live`] if the object is not suspended, or another [`HandleError`] if the handle
    /// names no object.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut units = spawnpool::Pool::<u32>::with_capacity(8);
    /// let passenger = units.spawn(|health| *health = 70)?;
    /// units.suspend(passenger)?;
    /// units.resume(passenger)?;
    /// assert_eq!(units[passenger], 70);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "reattach")]
    pub fn resume(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.ledger.resume(handle.raw)
    }

    /// The suspended objects with their handles, in slot order. Use it to find one whose handle was lost.
    ///
    /// Cost: O(suspended objects), plus one read for every 4,096 slots.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let passenger = pool.spawn(|health| *health = 50)?;
    /// pool.suspend(passenger)?;
    /// assert!(pool.suspended().eq([(passenger, &50)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn suspended(&self) -> impl FusedIterator<Item = (Handle<T>, &T)> + Clone {
        self.slots().held_handles().map(|handle| (handle.typed(), &self.stored()[handle.index()]))
    }
}
