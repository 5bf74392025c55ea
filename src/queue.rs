//! [`Queue`]: what one job asks of a pool, and the calls by which the pool answers.

use alloc::collections::VecDeque;
use core::fmt;
use core::panic::Location;

use crate::error::{PrefabError, QueueError};
use crate::handle::{Handle, MAX_SLOTS, RawHandle};
use crate::ledger::{Abort, ApplyingQueue, Caller, Share};
use crate::pool::Pool;
use crate::pool::prefabs::PrefabId;
use crate::pool::spawn::infallible;
use crate::support::undo_on_panic;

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
/// | an open queue is dropped or opened again, as after a panic in its job | what it recorded is discarded; its slots come back, and its handles never become live; opening it again counts its spawns as rejected |
/// | the pool spawns, releases, advances, trims, shrinks or unloads while queues are open | the shares are not touched |
/// | `spawn_at` asks for a slot of a share | it gets the slot, and the queue's spawn there is rejected |
/// | it is copied or saved | the copy is as if the queues had been dropped, so it lacks their commands |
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
/// # Jobs that spawn without a share
///
/// A queue can spawn only its share in a frame. If a job's bursts have no bound and it does not need the new
/// handles, give each job a `Vec` of messages instead. Spawn them in the order of the jobs, and the result is
/// still the same on any number of threads.
///
/// ```
/// let mut shells = spawnpool::Pool::<u32>::with_capacity(64);
/// shells.spawn_batch([2, 40], |_, shards, count| *shards = count);
/// let mut outboxes = [Vec::new(), Vec::new()]; // kept from frame to frame
///
/// std::thread::scope(|scope| {
///     for (chunk, outbox) in shells.split(2).zip(&mut outboxes) {
///         scope.spawn(|| chunk.for_each(|(_, &shards)| outbox.extend(0..shards)));
///     }
/// });
/// for outbox in &mut outboxes {
///     shells.spawn_batch(outbox.drain(..), |_, shard, message| *shard = message);
/// }
/// assert_eq!(shells.len(), 44);
/// ```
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

enum Command<M> {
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
    /// `spawns` is more than a pool has slots, or the allocator refuses the room.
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
    #[track_caller]
    pub fn new(prefab: PrefabId<T>, spawns: usize, releases: usize) -> Self {
        assert!(spawns <= MAX_SLOTS, "a share of {spawns} is more than a pool's {MAX_SLOTS} slots");
        let mut commands = VecDeque::new();
        let room = commands.try_reserve_exact(spawns.saturating_add(releases));
        let Ok(share) = room.and_then(|()| Share::new(spawns)) else {
            panic!("there is no memory for a queue of {spawns} spawns and {releases} releases");
        };
        Self { prefab, share, commands, most_releases: releases, releases: 0, overdrawn: 0 }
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
    /// have no bound can [do without a share](Self#jobs-that-spawn-without-a-share).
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

    /// The handles of the spawns that have yet to be played.
    fn promised(&self) -> impl Iterator<Item = RawHandle> {
        self.commands.iter().filter_map(|command| match *command {
            Command::Spawn(handle, _) => Some(handle),
            Command::Release(_) => None,
        })
    }

    /// Leaves it as a new queue is. To its pool, one that was open has been dropped.
    fn reset(&mut self) {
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

/// # Queues
///
/// [`Queue`] has an example, and the result of each thing that can go wrong.
impl<T> Pool<T> {
    /// Gives each queue its share of handles, in order. One that is open already is emptied first, and
    /// its spawns are counted in [`Stats::rejected`](crate::Stats::rejected).
    ///
    /// Each handle of a share reserves a parked object, which does not count toward a limit. These
    /// objects are built in addition to the prewarm size, by the first call and by the first call after
    /// a [`shrink`](Self::shrink). So a prefab with `prewarm(n).limit(n, ..)` has `n` slots plus the
    /// shares of all its open queues.
    ///
    /// Cost: O(shares + queues). The first call allocates four bytes a slot. Later ones allocate
    /// nothing while the prefab stays within its prewarm size, unless a queue is still open.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`] if a queue's prefab is from another pool. Then nothing has
    /// changed. [`PrefabError::NoRoom`] if there is no room for a share. Then that queue may be
    /// open with a smaller share, and those after it are closed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let mut queues = [spawnpool::Queue::new(pool.prefab("default")?, 1, 0)];
    /// pool.open_queues(&mut queues)?;
    /// assert!(queues[0].spawn(()).is_ok() && queues[0].spawn(()).is_err());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn open_queues<M>(&mut self, queues: &mut [Queue<T, M>]) -> Result<(), PrefabError> {
        queues.iter().try_for_each(|queue| self.index_of(queue.prefab).map(drop))?;
        for queue in &mut *queues {
            let discarded = queue.promised().count().saturating_add(queue.overdrawn);
            self.ledger_mut().reject_unapplied(&queue.share, discarded);
            queue.reset();
        }
        self.ledger_mut().end_abandoned_loans();
        for queue in queues {
            let prefab = self.index_of(queue.prefab)?;
            let (ledger, store) = self.parts();
            let lent = ledger.lend(prefab, &mut queue.share, store);
            lent.map_err(|reason| ledger.prefabs()[prefab].no_room(reason))?;
        }
        Ok(())
    }

    /// Plays the open queues one after another, each in the order in which it was recorded, and
    /// closes them. Returns the number of spawns that were rejected, at a limit or because a share was
    /// used up. [`Stats::rejected`](crate::Stats::rejected) counts them too.
    ///
    /// `init` gets each new object after `on_spawn`, with its message. If either panics, that one
    /// spawn is undone and its handle never becomes live. Calling this again plays the rest.
    ///
    /// Cost: O(shares), and amortized O(1) for each spawn and release. No allocation.
    ///
    /// # Errors
    ///
    /// [`QueueError::Foreign`] if a queue was opened by another pool, or before this one was
    /// rewound, loaded, restarted or copied over. Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, Queue, WhenFull};
    /// let mut bosses = Prefab::new("boss", || 0).limit(1, WhenFull::Reject).build()?;
    /// let mut queues = [Queue::new(bosses.prefab("boss")?, 2, 0)];
    /// bosses.open_queues(&mut queues)?;
    /// let (first, second) = (queues[0].spawn(500)?, queues[0].spawn(900)?);
    ///
    /// let rejected = bosses.apply_queues(&mut queues, |_, boss, health| *boss = health)?;
    /// assert_eq!((rejected, bosses.get(first), bosses.get(second)), (1, Some(&500), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn apply_queues<M>(
        &mut self,
        queues: &mut [Queue<T, M>],
        mut init: impl FnMut(Handle<T>, &mut T, M),
    ) -> Result<usize, QueueError> {
        let caller = Location::caller();
        let is_foreign = |share: &Share| share.is_open() && !self.ledger().has_opened(share);
        if queues.iter().map(|queue| &queue.share).any(is_foreign) {
            return Err(QueueError::Foreign);
        }
        let open = queues.iter_mut().filter(|queue| queue.share.is_open());
        Ok(open
            .map(|queue| self.apply_queue(queue, &mut init, caller))
            .fold(0, usize::saturating_add))
    }

    /// Returns the number of spawns that were rejected.
    fn apply_queue<M>(
        &mut self,
        queue: &mut Queue<T, M>,
        init: &mut impl FnMut(Handle<T>, &mut T, M),
        caller: Caller,
    ) -> usize {
        let applying = self.ledger_mut().begin_applying(&mut queue.share);
        let play = |(pool, queue): &mut (&mut Self, &mut Queue<T, M>)| {
            let mut rejected = 0;
            while let Some(command) = queue.commands.pop_front() {
                rejected += usize::from(!pool.play_command(&applying, command, init, caller));
            }
            rejected
        };
        // The spawns that are left keep their slots, for when the queue is applied again.
        let keep_promises = |(pool, queue): &mut (&mut Self, &mut Queue<T, M>)| {
            applying.lend_again(pool.ledger_mut(), &queue.share, queue.promised());
        };
        let rejected = undo_on_panic(&mut (&mut *self, &mut *queue), play, keep_promises);
        let overdrawn = core::mem::take(&mut queue.overdrawn);
        applying.close(self.ledger_mut(), &mut queue.share, overdrawn);
        overdrawn.saturating_add(rejected)
    }

    /// Returns `false` for a spawn that is rejected.
    fn play_command<M>(
        &mut self,
        applying: &ApplyingQueue,
        command: Command<M>,
        init: &mut impl FnMut(Handle<T>, &mut T, M),
        caller: Caller,
    ) -> bool {
        match command {
            Command::Release(handle) => _ = self.release_for(handle, caller),
            Command::Spawn(handle, message) => {
                let (ledger, store) = self.parts();
                let Some(spawned) = applying.spawn(ledger, handle, store, caller) else {
                    return false;
                };
                let init = infallible(|handle, object| init(handle, object, message));
                let Ok(_) = self.finish_spawn(applying.prefab(), spawned, Abort::Seen, init);
            }
        }
        true
    }
}
