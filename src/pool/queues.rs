//! Spawns and releases that jobs have recorded.

use super::Pool;
use super::spawn::infallible;
use crate::error::{PrefabError, QueueError};
use crate::handle::Handle;
use crate::ledger::Abort;
use crate::queue::{Command, Queue};

/// # Queues
///
/// [`Queue`] has an example, and the result of each thing that can go wrong.
impl<T> Pool<T> {
    /// Gives each queue its share of handles, in order. One that is open already is emptied first.
    ///
    /// A share is parked objects, so it does not count toward a limit. Shares come on top of the
    /// prewarm size: the first call builds them, and so does the first after a
    /// [`shrink`](Self::shrink).
    ///
    /// Cost: O(shares + queues²). The first call allocates four bytes a slot. Later ones allocate
    /// nothing while the prefab stays within its prewarm size, unless a queue is still open.
    ///
    /// # Errors
    ///
    /// A queue's prefab is not this pool's, and nothing has changed. Or there is no room for a share:
    /// that queue may be open with a smaller one, and those after it are closed.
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
            self.untyped().lend(prefab, queue.share()).map_err(|reason| PrefabError::NoRoom {
                prefab: self.ledger.name(prefab).clone(),
                reason,
            })?;
        }
        Ok(())
    }

    /// Plays the open queues one after another, each in the order in which it was recorded, and
    /// closes them. Returns the number of spawns that were rejected.
    ///
    /// `init` gets each new object after `on_spawn`, with its message. If either panics, that one
    /// spawn is undone and its handle never becomes live. Calling this again plays the rest.
    ///
    /// Cost: O(shares), and amortized O(1) for each spawn and release. No allocation.
    ///
    /// # Errors
    ///
    /// A queue was opened by another pool, or before this one was rewound, loaded or copied over.
    /// Nothing has changed.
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
    pub fn apply_queues<M>(
        &mut self,
        queues: &mut [Queue<T, M>],
        mut init: impl FnMut(Handle<T>, &mut T, M),
    ) -> Result<usize, QueueError> {
        for share in queues.iter_mut().map(Queue::share) {
            if share.loan.is_some_and(|loan| !self.ledger.has_loan(loan, &share.borrower)) {
                return Err(QueueError::Foreign);
            }
        }
        Ok(queues.iter_mut().map(|queue| self.apply_queue(queue, &mut init)).sum())
    }

    fn apply_queue<M>(
        &mut self,
        queue: &mut Queue<T, M>,
        init: &mut impl FnMut(Handle<T>, &mut T, M),
    ) -> usize {
        let (Some(loan), Some(prefab)) = (queue.share().loan, self.find_index(queue.prefab()))
        else {
            return 0;
        };
        self.ledger.repay(loan, queue.share().handles.drain(..));
        let mut rejected = 0;
        while let Some(command) = queue.next_command() {
            match command {
                Command::Release(handle) => _ = self.release(handle.typed()),
                Command::Spawn(handle, message) => {
                    match self.untyped().spawn_lent(prefab, handle) {
                        Some(spawned) => {
                            let init = infallible(|handle, object| init(handle, object, message));
                            let Ok(_) = self.finish_spawn(prefab, spawned, Abort::Seen, init);
                        }
                        None => rejected += 1,
                    }
                }
            }
        }
        self.ledger.end_loan(loan);
        queue.share().loan = None;
        rejected
    }
}
