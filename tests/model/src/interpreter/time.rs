//! The operations on deadlines and the clock.

use std::cmp::Reverse;

use spawnpool::{AnyHandle, Cause, Handle};

use super::{Run, typed};
use crate::ops::{NAMES, Pick, Scope};
use crate::probe::Probe;
use crate::subject::Subject;

fn archetype_and_bits(any: AnyHandle) -> (usize, u64) {
    match any.downcast::<Probe<0>>() {
        Some(handle) => (0, handle.to_bits()),
        None => (1, any.downcast::<Probe<1>>().unwrap().to_bits()),
    }
}

impl Run<'_> {
    pub(super) fn set_expiry<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        pick: Pick,
        ticks: Option<u64>,
    ) {
        let (bits, pool) = (self.pick(A, pick), subject.pool::<A>());
        let result = match ticks {
            Some(ticks) => pool.expire_after(typed(bits), ticks),
            None => pool.cancel_expiry(typed(bits)),
        };
        let expected = self.expected(A);
        let deadline = ticks.map(|ticks| expected.now.saturating_add(ticks));
        assert_eq!(
            result,
            expected.find(bits).map(|slot| expected.objects[slot].set_deadline(deadline))
        );
    }

    pub(super) fn expire_all<const A: usize>(&mut self, subject: &mut Subject<'_>, spread: u8) {
        for slot in self.expected(A).live() {
            let handle = self.expected(A).handle(slot);
            self.set_expiry::<A>(
                subject,
                Pick::Forged(handle),
                Some(slot as u64 * u64::from(spread) % 13),
            );
        }
    }

    pub(super) fn advance<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        ticks: u64,
        scope: Scope,
    ) {
        let mut seen = Vec::new();
        let everywhere = if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.advance(ticks, |handle, object| {
                seen.push(match handle.downcast::<Probe<0>>() {
                    Some(handle) => {
                        (0, handle.to_bits(), object.downcast_ref::<Probe<0>>().unwrap().0)
                    }
                    None => (
                        1,
                        handle.downcast::<Probe<1>>().unwrap().to_bits(),
                        object.downcast_ref::<Probe<1>>().unwrap().0,
                    ),
                });
            });
            true
        } else {
            subject
                .pool::<A>()
                .advance(ticks, |handle, probe| seen.push((A, handle.to_bits(), probe.0)));
            false
        };

        let due = self.move_clocks((!everywhere).then_some(A), ticks);
        let expire = |(archetype, handle)| {
            let pool = self.world.pools.get_mut(&archetype).unwrap();
            let slot = pool.find(handle).unwrap();
            let value = pool.objects[slot].value;
            pool.release(slot, Cause::Expired);
            (archetype, handle, value)
        };
        assert_eq!(seen, due.into_iter().map(expire).collect::<Vec<_>>());
    }

    /// Moves the clock of one pool or all, and returns what is then due, in order.
    fn move_clocks(&mut self, only: Option<usize>, ticks: u64) -> Vec<(usize, u64)> {
        let mut due = Vec::new();
        let pools = self.world.pools.iter_mut();
        for (&archetype, pool) in pools.filter(|(own, _)| only.is_none_or(|only| only == **own)) {
            pool.now = pool.now.saturating_add(ticks);
            for slot in 0..pool.objects.len() {
                let (handle, object) = (pool.handle(slot), &mut pool.objects[slot]);
                if let Some(overdue) = object.deadline.and_then(|at| pool.now.checked_sub(at)) {
                    object.is_queued = true;
                    due.push((Reverse(overdue), slot, NAMES[object.prefab], archetype, handle));
                }
            }
        }
        due.sort_unstable();
        due.into_iter().map(|(.., archetype, handle)| (archetype, handle)).collect()
    }

    /// The slot of an object that is still waiting to expire.
    fn queued(&self, (archetype, handle): (usize, u64)) -> Option<usize> {
        let pool = self.world.pools.get(&archetype)?;
        pool.find(handle).ok().filter(|&slot| pool.objects[slot].is_queued)
    }

    pub(super) fn advance_with<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        ticks: u64,
        scope: Scope,
        mut ops: usize,
    ) {
        if self.depth == 3 {
            return;
        }
        let everywhere = matches!((&*subject, scope), (Subject::Multi(_), Scope::AllPools));
        let mut due = self.move_clocks((!everywhere).then_some(A), ticks).into_iter();
        let mut shown = None;
        // The model releases what was shown when it learns that the closure has returned.
        let mut next_due = |run: &mut Self| {
            if let Some((slot, (archetype, _))) =
                shown.and_then(|shown| run.queued(shown)).zip(shown)
            {
                run.expected(archetype).release(slot, Cause::Expired);
            }
            shown = due.find(|&candidate| run.queued(candidate).is_some());
            shown
        };
        // A closure that has only one pool of a multi-pool plays nothing, since operations need all.
        let mut on_expire = |subject: Option<&mut Subject<'_>>, expiring: (usize, u64)| {
            assert_eq!(Some(expiring), next_due(self));
            self.check_calls();
            if let Some(subject) = subject.filter(|_| ops > 0) {
                (ops, self.current, self.depth) = (ops - 1, Some(expiring.1), self.depth + 1);
                self.step(subject);
                (self.current, self.depth) = (None, self.depth - 1);
            }
        };
        match subject {
            Subject::Multi(pools) if everywhere => pools.advance_with(ticks, |pools, any| {
                on_expire(Some(&mut Subject::Multi(pools)), archetype_and_bits(any));
            }),
            Subject::Multi(_) => {
                subject.pool().advance_with(ticks, |_, handle: Handle<Probe<A>>| {
                    on_expire(None, (A, handle.to_bits()));
                })
            }
            Subject::Single(pool) => pool.advance_with(ticks, |pool, handle| {
                on_expire(Some(&mut Subject::Single(pool)), (0, handle.to_bits()));
            }),
        }
        assert_eq!(next_due(self), None, "the call ended early");
    }
}
