//! Spawns and releases that jobs have recorded.

use core::panic::Location;

use super::Pool;
use super::spawn::infallible;
use crate::error::{PrefabError, QueueError};
use crate::handle::Handle;
use crate::ledger::{Abort, Caller, Repaid, Share};
use crate::queue::{Command, Queue};
use crate::unwind::undo_on_panic;

/// # Queues
///
/// [`Queue`] has an example, and the result of each thing that can go wrong.
impl<T> Pool<T> {
    /// Gives each queue its share of handles, in order. One that is open already is emptied first.
    ///
    /// Each handle of a share reserves a parked object, which does not count toward a limit. These
    /// objects are built in addition to the prewarm size, by the first call and by the first call after
    /// a [`shrink`](Self::shrink). So a prefab with `prewarm(n).limit(n, ..)` has `n` slots plus the
    /// shares of all its open queues.
    ///
    /// Cost: O(shares + queues²). The first call allocates four bytes a slot. Later ones allocate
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
        queues.iter().try_for_each(|queue| self.index_of(queue.prefab()).map(drop))?;
        queues.iter_mut().for_each(Queue::reset);
        self.ledger.end_abandoned_loans();
        for queue in queues {
            let prefab = self.index_of(queue.prefab())?;
            self.ledger
                .lend(prefab, queue.share_mut(), &mut self.objects)
                .map_err(|reason| self.ledger.prefabs()[prefab].no_room(reason))?;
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
        let is_foreign = |share: &Share| share.is_open() && !self.ledger.loans().has(share);
        if queues.iter().map(Queue::share).any(is_foreign) {
            return Err(QueueError::Foreign);
        }
        let open = queues.iter_mut().filter(|queue| queue.share().is_open());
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
        let repaid = self.ledger.repay(queue.share_mut());
        let play = |(pool, queue): &mut (&mut Self, &mut Queue<T, M>)| {
            let mut rejected = 0;
            while let Some(command) = queue.next_command() {
                rejected += usize::from(!pool.play_command(&repaid, command, init, caller));
            }
            rejected
        };
        // The spawns that are left keep their slots, for when the queue is applied again.
        let keep_promises = |(pool, queue): &mut (&mut Self, &mut Queue<T, M>)| {
            repaid.lend_again(&mut pool.ledger, queue.share(), queue.promised());
        };
        let rejected = undo_on_panic(&mut (&mut *self, &mut *queue), play, keep_promises);
        let overdrawn = queue.take_overdrawn();
        repaid.close(&mut self.ledger, queue.share_mut(), overdrawn);
        overdrawn.saturating_add(rejected)
    }

    /// Returns `false` for a spawn that is rejected.
    fn play_command<M>(
        &mut self,
        repaid: &Repaid,
        command: Command<M>,
        init: &mut impl FnMut(Handle<T>, &mut T, M),
        caller: Caller,
    ) -> bool {
        match command {
            Command::Release(handle) => _ = self.release_for(handle, caller),
            Command::Spawn(handle, message) => {
                let Some(spawned) =
                    repaid.spawn(&mut self.ledger, handle, &mut self.objects, caller)
                else {
                    return false;
                };
                let init = infallible(|handle, object| init(handle, object, message));
                let Ok(_) = self.finish_spawn(repaid.prefab(), spawned, Abort::Seen, init);
            }
        }
        true
    }
}
