//! The operations on a job's queue, which stays open across any others.

use std::any::Any;

use spawnpool::{Queue, QueueError};

use super::{Run, check_found, typed};
use crate::expected::{RETIRED, slots_in};
use crate::ops::{NAMES, Pick, QueueCall};
use crate::probe::Probe;
use crate::subject::Subject;

const RELEASES: usize = 2;

enum Command {
    Spawn(u64, u32),
    Release(u64),
}

/// A real queue, and what it should hold.
pub(super) struct Job {
    queue: Box<dyn Any>,
    prefab: usize,
    share: usize,
    opening: Option<u32>,
    handles: Vec<u64>,
    commands: Vec<Command>,
    overdrawn: usize,
}

impl Job {
    fn queue<const A: usize>(&mut self) -> &mut Queue<Probe<A>, u32> {
        self.queue.downcast_mut().unwrap()
    }
}

impl Run<'_> {
    pub(super) fn use_queue<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        is_second: bool,
        call: QueueCall,
    ) {
        let id = subject.pool::<A>().prefab(NAMES[prefab]).unwrap();
        let mut job = self.jobs.remove(&(prefab, is_second)).unwrap_or_else(|| {
            let share = self.fresh_value() as usize % 6;
            let queue = Box::new(Queue::<_, u32>::new(id, share, RELEASES));
            Job {
                queue,
                prefab,
                share,
                opening: None,
                handles: Vec::new(),
                commands: Vec::new(),
                overdrawn: 0,
            }
        });
        match call {
            QueueCall::Open => self.open::<A>(subject, &mut job),
            QueueCall::Spawn => self.record_spawn::<A>(&mut job),
            QueueCall::Release(pick) => self.record_release::<A>(&mut job, pick),
            QueueCall::Apply => self.apply_queue::<A>(subject, &mut job),
            QueueCall::Fill { spawns, pick } => {
                self.apply_queue::<A>(subject, &mut job);
                self.open::<A>(subject, &mut job);
                self.record_spawn::<A>(&mut job);
                self.record_release::<A>(&mut job, pick);
                (0..spawns % 5).for_each(|_| self.record_spawn::<A>(&mut job));
            }
            QueueCall::Drop => {
                return job.opening.into_iter().for_each(|n| self.expected(A).abandon(n));
            }
        }
        self.jobs.insert((prefab, is_second), job);
    }

    fn open<const A: usize>(&mut self, subject: &mut Subject<'_>, job: &mut Job) {
        let (pool, opening) = (subject.pool::<A>(), self.fresh_value());
        if job.opening.is_some_and(|last| self.expected(A).has_loan(last)) {
            let recorded = job.commands.iter().filter(|one| matches!(one, Command::Spawn(..)));
            (0..recorded.count() + job.overdrawn).for_each(|_| self.expected(A).reject(job.prefab));
        }
        // A copy can bring back a pool that lacks the prefab, or has it in another place.
        if pool.open_queues(std::slice::from_mut(job.queue::<A>())).is_err() {
            let id = pool.prefab(NAMES[job.prefab]).unwrap();
            job.queue = Box::new(Queue::<_, u32>::new(id, job.share, RELEASES));
            pool.open_queues(std::slice::from_mut(job.queue::<A>())).unwrap();
        }
        let expected = self.expected(A);
        job.opening.replace(opening).inspect(|&last| expected.abandon(last));
        expected.end_abandoned_loans();
        if expected.slots_are_open {
            // A save lists the lent slots last, and shows each as used once more.
            let state = subject.state_of(expected).unwrap();
            let steps = slots_in(&state["slots"]["steps"]);
            let was_lent = |&slot: &usize| {
                steps[slot] != expected.steps.get(slot).map_or(0, |&own| own as usize)
            };
            let retired = (0..steps.len()).filter(|&slot| steps[slot] == RETIRED as usize);
            let free =
                state["prefabs"].as_array().unwrap().iter().flat_map(|own| slots_in(&own["free"]));
            expected.chosen = retired.chain(free).filter(was_lent).collect();
        }
        job.overdrawn = 0;
        (job.handles, job.commands) = (expected.lend(opening, job.prefab, job.share), Vec::new());
    }

    fn record_spawn<const A: usize>(&mut self, job: &mut Job) {
        let value = self.fresh_value();
        let expected = match job.opening {
            None => Err(QueueError::Closed),
            Some(_) if job.handles.is_empty() => {
                job.overdrawn += 1;
                Err(QueueError::ShareUsedUp { spawns: job.share })
            }
            Some(opening) => {
                let handle = job.handles.remove(0);
                job.commands.push(Command::Spawn(handle, value));
                if self.expected(A).has_loan(opening) {
                    self.expected(A).note_issued(handle);
                }
                Ok(typed(handle))
            }
        };
        assert_eq!(job.queue::<A>().spawn(value), expected);
    }

    fn record_release<const A: usize>(&mut self, job: &mut Job, pick: Pick) {
        let bits = self.pick(A, pick);
        let releases = job.commands.iter().filter(|one| matches!(one, Command::Release(_))).count();
        let expected = match job.opening {
            None => Err(QueueError::Closed),
            Some(_) if releases == RELEASES => Err(QueueError::TooManyReleases { releases }),
            Some(_) => Ok(()),
        };
        job.commands.extend(expected.map(|()| Command::Release(bits)));
        assert_eq!(job.queue::<A>().release(typed(bits)), expected);
    }

    fn apply_queue<const A: usize>(&mut self, subject: &mut Subject<'_>, job: &mut Job) {
        let (prefab, mut seen) = (job.prefab, Vec::new());
        let queues = std::slice::from_mut(job.queue::<A>());
        let result = subject.pool::<A>().apply_queues(queues, |handle, probe, value| {
            seen.push((handle.to_bits(), probe.of(prefab)));
            probe.0 = value;
        });
        let Some(opening) = job.opening else { return assert_eq!((result, seen), (Ok(0), vec![])) };
        if !self.expected(A).has_loan(opening) {
            return assert_eq!((result, seen), (Err(QueueError::Foreign), vec![]));
        }

        self.expected(A).repay(opening, &job.handles);
        let (mut spawned, mut rejected) = (Vec::new(), job.overdrawn);
        for command in job.commands.drain(..) {
            let pool = self.expected(A);
            match command {
                Command::Release(bits) => _ = pool.release_handle(bits),
                Command::Spawn(bits, value) => match pool.spawn_lent(prefab, bits, value) {
                    Some(found) => spawned.push((bits, found)),
                    None => rejected += 1,
                },
            }
        }
        (0..job.overdrawn).for_each(|_| self.expected(A).reject(prefab));
        self.expected(A).end_loan(opening);
        job.opening = None;
        assert_eq!((result, seen.len()), (Ok(rejected), spawned.len()));
        for ((handle, found), (expected, known)) in seen.into_iter().zip(spawned) {
            assert_eq!(handle, expected);
            check_found(found, known);
        }
    }
}
