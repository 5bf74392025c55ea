//! The operations that take one object apart from the rest.

use super::{Run, typed};
use crate::ops::Pick;
use crate::subject::Subject;

impl Run<'_> {
    pub(super) fn suspend<const A: usize>(&mut self, subject: &mut Subject<'_>, pick: Pick) {
        let bits = self.pick(A, pick);
        assert_eq!(subject.pool::<A>().suspend(typed(bits)), self.expected(A).suspend(bits));
    }

    pub(super) fn resume<const A: usize>(&mut self, subject: &mut Subject<'_>, pick: Pick) {
        let bits = self.pick(A, pick);
        let result = subject.pool::<A>().resume(typed(bits));
        assert_eq!(result, self.expected(A).resume(bits));
        self.resumed[A].extend(result.map(|()| bits));
    }

    pub(super) fn write_with_others<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        picks: [Pick; 2],
    ) {
        let [own, other] = picks.map(|pick| self.pick(A, pick));
        let result = subject.pool::<A>().get_with_others(typed(own)).map(|(probe, mut others)| {
            let seen =
                Vec::from_iter(others.iter().map(|(handle, other)| (handle.to_bits(), other.0)));
            let read = others.get(typed(other)).map(|other| other.0);
            if let Some(other) = others.get_mut(typed(other)) {
                std::mem::swap(&mut probe.0, &mut other.0);
            }
            (seen, read)
        });

        let pool = self.expected(A);
        let expected = pool.find(own).map(|own| {
            let others = pool.live().into_iter().filter(|&slot| slot != own);
            let seen =
                Vec::from_iter(others.map(|slot| (pool.handle(slot), pool.objects[slot].value)));
            let read = pool.find(other).ok().filter(|&other| other != own).map(|other| {
                let value = pool.objects[other].value;
                pool.objects[other].value = std::mem::replace(&mut pool.objects[own].value, value);
                value
            });
            (seen, read)
        });
        assert_eq!(result, expected);
    }
}
