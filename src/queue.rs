//! [`Queue`]: what one job asks of a pool.

use alloc::collections::VecDeque;
use core::fmt;

use crate::error::QueueError;
use crate::handle::{Handle, RawHandle};
use crate::ledger::Share;
use crate::prefab::PrefabId;

/// The spawns and releases of one job, recorded with no lock, no allocation and no borrow of the pool.
///
/// Each frame, [`Pool::open_queues`] gives every queue a *share* of handles, jobs record into them on
/// any thread, and [`Pool::apply_queues`] plays them in order. A spawn is recorded as a message `M`,
/// from which `init` later sets up a reused object. Keep the number of *jobs* fixed, and the handles
/// and the state are the same on any number of threads.
///
/// | if | then |
/// |---|---|
/// | the share is used up | [`spawn`](Self::spawn) fails, and the spawn is counted as rejected when the queue is applied |
/// | the prefab is at its limit when the spawn is applied | it recycles or rejects, as for any spawn; a rejected handle never becomes live |
/// | two jobs release one object | the second release does nothing |
/// | an open queue is dropped or opened again, as after a panic in its job | what it recorded is discarded; its slots come back, and its handles never become live |
/// | the pool spawns, releases, advances, trims, shrinks or unloads while queues are open | the shares are not touched |
/// | `spawn_at` asks for a slot of a share | it gets the slot, and the queue's spawn there is rejected |
/// | it is copied or saved | the copy is as if the queues had been dropped |
/// | it is rewound, loaded, restarted or copied over | the queues can no longer be applied |
///
/// # Examples
///
/// ```
/// use spawnpool::{Handle, Prefab, Queue};
///
/// #[derive(Default)]
/// struct Slime { size: u32, twin: Handle<Slime> }
///
/// let mut slimes = Prefab::new("slime", Slime::default).prewarm(64).build()?;
/// slimes.spawn_batch([8, 4], |_, slime, size| slime.size = size);
/// let id = slimes.prefab("slime")?;
/// let mut queues = [(); 2].map(|()| Queue::new(id, 8, 0));
///
/// slimes.open_queues(&mut queues)?;
/// std::thread::scope(|scope| {
///     for (chunk, queue) in slimes.split_mut(2).zip(&mut queues) {
///         scope.spawn(|| {
///             for (_, slime) in chunk {
///                 slime.size /= 2;
///                 slime.twin = queue.spawn(slime.size).unwrap_or_default();
///             }
///         });
///     }
/// });
/// slimes.apply_queues(&mut queues, |_, twin, size| *twin = Slime { size, twin: Handle::NULL })?;
///
/// assert!(slimes.values().take(2).all(|slime| slimes[slime.twin].size == slime.size));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`Pool::open_queues`]: crate::Pool::open_queues
/// [`Pool::apply_queues`]: crate::Pool::apply_queues
// Neighbours in a slice are written by different threads, so they must not share a cache line.
#[repr(align(128))]
pub struct Queue<T, M> {
    prefab: PrefabId<T>,
    share: Share,
    commands: VecDeque<Command<M>>,
    most_releases: usize,
    releases: usize,
    /// The spawns that found the share used up.
    overdrawn: usize,
}

pub(crate) enum Command<M> {
    Spawn(RawHandle, M),
    Release(RawHandle),
}

impl<T, M> Queue<T, M> {
    /// A closed queue for up to `spawns` objects of `prefab` a frame, and `releases` of any prefab in
    /// its pool. A job that spawns several prefabs has a queue for each.
    ///
    /// Cost: it allocates all the room that it will use.
    ///
    /// # Panics
    ///
    /// As `Vec::with_capacity`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Pool, Queue};
    /// let pool = Pool::<String>::with_capacity(100);
    /// let queue: Queue<String, char> = Queue::new(pool.prefab("default")?, 16, 32);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[must_use]
    pub fn new(prefab: PrefabId<T>, spawns: usize, releases: usize) -> Self {
        Self {
            prefab,
            share: Share::new(spawns),
            commands: VecDeque::with_capacity(spawns.saturating_add(releases)),
            most_releases: releases,
            releases: 0,
            overdrawn: 0,
        }
    }

    /// Records a spawn, and returns the handle that the object will have. Until the queue is
    /// applied, the pool refuses that handle as [`Pending`](crate::HandleError::Pending).
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`QueueError::Closed`] or [`QueueError::ShareUsedUp`]. The message is dropped. A job whose bursts
    /// have no bound can [do without a share](crate::manual::recipes#jobs-that-spawn-without-a-share).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// # let mut queues = [spawnpool::Queue::new(pool.prefab("default")?, 1, 1)];
    /// pool.open_queues(&mut queues)?;
    /// let handle = queues[0].spawn(7)?;
    /// pool.apply_queues(&mut queues, |_, new, number| *new = number)?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn spawn(&mut self, message: M) -> Result<Handle<T>, QueueError> {
        if !self.share.is_open() {
            return Err(QueueError::Closed);
        }
        let Some(handle) = self.share.next_handle() else {
            self.overdrawn = self.overdrawn.saturating_add(1);
            return Err(QueueError::ShareUsedUp { spawns: self.share.size() });
        };
        self.commands.push_back(Command::Spawn(handle, message));
        Ok(handle.typed())
    }

    /// Records a release. It does nothing if the handle is not live by its turn.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`QueueError::Closed`] or [`QueueError::TooManyReleases`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// # let mut queues = [spawnpool::Queue::new(pool.prefab("default")?, 1, 1)];
    /// let handle = pool.spawn(|_| {})?;
    /// pool.open_queues(&mut queues)?;
    /// queues[0].release(handle)?;
    /// pool.apply_queues(&mut queues, |_, _, ()| {})?;
    /// assert!(pool.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn release(&mut self, handle: Handle<T>) -> Result<(), QueueError> {
        if !self.share.is_open() {
            return Err(QueueError::Closed);
        }
        if self.releases == self.most_releases {
            return Err(QueueError::TooManyReleases { releases: self.most_releases });
        }
        self.releases += 1;
        self.commands.push_back(Command::Release(handle.raw));
        Ok(())
    }

    pub(crate) fn prefab(&self) -> PrefabId<T> {
        self.prefab
    }

    pub(crate) fn share(&self) -> &Share {
        &self.share
    }

    pub(crate) fn share_mut(&mut self) -> &mut Share {
        &mut self.share
    }

    /// The handles of the spawns that have yet to be played.
    pub(crate) fn promised(&self) -> impl Iterator<Item = RawHandle> {
        self.commands.iter().filter_map(|command| match *command {
            Command::Spawn(handle, _) => Some(handle),
            Command::Release(_) => None,
        })
    }

    pub(crate) fn take_overdrawn(&mut self) -> usize {
        core::mem::take(&mut self.overdrawn)
    }

    pub(crate) fn next_command(&mut self) -> Option<Command<M>> {
        self.commands.pop_front()
    }

    /// Leaves it as a new queue is. To its pool, one that was open has been dropped.
    pub(crate) fn reset(&mut self) {
        self.share.reset();
        self.releases = 0;
        self.overdrawn = 0;
        self.commands.clear();
    }
}

impl<T, M> fmt::Debug for Queue<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("is_open", &self.share.is_open())
            .field("recorded", &self.commands.len())
            .field("spawns_left", &self.share.handles_left())
            .finish_non_exhaustive()
    }
}
