//! The lines that a pool records. `tests/suite/callers.rs` checks that each is the right one.

use spawnpool::{HandleError, Pool};

use super::{Run, typed};
use crate::expected::Expected;
use crate::ops::Scope;
use crate::probe::Probe;
use crate::subject::Subject;

impl Run<'_> {
    pub(super) fn record_callers<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        scope: Scope,
    ) {
        if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.record_callers().unwrap();
            self.world.records_callers = true;
            self.world.pools.values_mut().for_each(|pool| pool.records_callers = true);
        } else {
            subject.pool::<A>().record_callers().unwrap();
            self.expected(A).records_callers = true;
        }
    }
}

/// Checks which of the last `handles` have a line, and that each line is the interpreter's.
pub(super) fn check_lines<const A: usize>(
    pool: &Pool<Probe<A>>,
    expected: &Expected,
    handles: usize,
) {
    let lines = &expected.lines;
    for &bits in expected.issued.iter().rev().take(handles) {
        let handle = typed(bits);
        let is_spawned = matches!(expected.find(bits), Ok(_) | Err(HandleError::Suspended));
        let recorded = [pool.spawned_at(handle), pool.released_at(handle)];
        assert_eq!(
            recorded.map(|line| line.is_some()),
            [
                is_spawned && lines.spawned.contains(&bits),
                lines.released.get(&handle.index()) == Some(&bits)
            ]
        );
        assert!(recorded.iter().flatten().all(|line| line.file().contains("interpreter")));
    }
    let known =
        expected.game().objects.into_iter().filter(|own| lines.spawned.contains(&own.handle));
    assert_eq!(pool.report().lines.iter().map(|line| line.live).sum::<usize>(), known.count());
}
