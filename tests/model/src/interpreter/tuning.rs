//! The operations that change a pool's size or its rules in play.

use spawnpool::{Policy, PrefabError, SpawnError};

use super::{Run, check_found, typed};
use crate::expected::Expected;
use crate::ops::{NAMES, Recipe, Scope};
use crate::probe::Probe;
use crate::subject::Subject;

impl Run<'_> {
    pub(super) fn shrink<const A: usize>(&mut self, subject: &mut Subject<'_>, scope: Scope) {
        let is_all = matches!((&*subject, scope), (Subject::Multi(_), Scope::AllPools));
        match subject {
            Subject::Multi(pools) if is_all => pools.shrink(),
            _ => subject.pool::<A>().shrink(),
        }
        for (_, pool) in self.world.pools.iter_mut().filter(|(own, _)| is_all || **own == A) {
            pool.shrink(subject.state_of(pool).as_ref());
        }
    }

    pub(super) fn refill<const A: usize>(&mut self, subject: &mut Subject<'_>, scope: Scope) {
        if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.refill().unwrap();
            self.world.pools.values_mut().for_each(Expected::refill);
        } else {
            subject.pool::<A>().refill().unwrap();
            self.expected(A).refill();
        }
    }

    pub(super) fn unload<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        scope: Scope,
    ) {
        if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.unload::<Probe<A>>(NAMES[prefab]).unwrap();
        } else {
            let pool = subject.pool::<A>();
            pool.unload(pool.prefab(NAMES[prefab]).unwrap()).unwrap();
        }
        self.expected(A).unload(prefab);
    }

    pub(super) fn replace_prefab<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        recipe: Recipe,
        fault: u8,
    ) {
        let pool = subject.pool::<A>();
        let id = pool.prefab(NAMES[prefab]).unwrap();
        let name = NAMES[prefab].into();
        let other = (prefab + 1) % NAMES.len();
        let (new, expected) = match fault % 8 {
            6 => (
                recipe.prefab(other),
                Err(PrefabError::Misnamed { prefab: name, actual: NAMES[other].into() }),
            ),
            7 => (recipe.prefab(prefab).grow_by(0), Err(PrefabError::ZeroBatch { prefab: name })),
            _ => (recipe.prefab(prefab), Ok(())),
        };
        assert_eq!(pool.replace_prefab(id, new), expected);
        if expected.is_ok() {
            let state = subject.state_of(self.expected(A)).unwrap();
            self.expected(A).replace(prefab, recipe, &state);
        }
    }

    pub(super) fn write_parked<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
    ) {
        let pool = subject.pool::<A>();
        let value = self.fresh_value();
        let write = |probe: &mut Probe<A>| (probe.of(prefab), probe.0 = value).0;
        let found = Vec::from_iter(
            pool.parked_mut(pool.prefab(NAMES[prefab]).unwrap()).unwrap().map(write),
        );

        let expected = self.expected(A);
        let slots = expected.parked_or_lent(prefab);
        assert_eq!(slots.len(), found.len());
        for (slot, found) in slots.into_iter().zip(found) {
            let object = &mut expected.objects[slot];
            check_found(found, object.is_known.then_some(object.value));
            (object.value, object.is_known) = (value, true);
        }
    }

    pub(super) fn set_policy<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        mut policy: Policy,
        is_bad: u8,
        scope: Scope,
    ) {
        let is_bad = is_bad % 8 == 7;
        if is_bad {
            policy.grow_by = 0;
        }
        let id = subject.pool::<A>().prefab(NAMES[prefab]).unwrap();
        let result = match (&mut *subject, scope) {
            (Subject::Multi(pools), Scope::AllPools) => pools.set_policy(NAMES[prefab], policy),
            _ => subject.pool().set_policy(id, policy),
        };
        let expected = if is_bad {
            Err(PrefabError::ZeroBatch { prefab: NAMES[prefab].into() })
        } else {
            self.expected(A).set_policy(prefab, policy)
        };
        assert_eq!(result, expected);
    }

    pub(super) fn make_room<const A: usize>(&mut self, subject: &mut Subject<'_>, prefab: usize) {
        let pool = subject.pool::<A>();
        let mut shown = None;
        let show = |handle, probe: &mut Probe<A>| shown = Some((handle, probe.of(prefab)));
        let result = pool.make_room(pool.prefab(NAMES[prefab]).unwrap(), show);

        let expected = self.expected(A);
        let recycles = expected.is_full(prefab) && !expected.refuses(prefab);
        let oldest = recycles.then(|| expected.oldest_first(prefab).unwrap()[0]);
        let entry = |slot| (typed(expected.handle(slot)), expected.objects[slot].value);
        assert_eq!(shown, oldest.map(entry));
        oldest.into_iter().for_each(|slot| expected.recycle(slot));
        assert_eq!(result, Ok(expected.policy(prefab).limit != Some(expected.taken(prefab))));
    }

    pub(super) fn spawn_evicting<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        ranks: u8,
        protects_one_in: u8,
    ) {
        let rank = |value: u32| {
            (value % (1 + u32::from(protects_one_in % 4)) != 0)
                .then_some(value % (1 + u32::from(ranks % 4)))
        };
        let (pool, value) = (subject.pool::<A>(), self.fresh_value());
        let id = pool.prefab(NAMES[prefab]).unwrap();
        let result =
            pool.spawn_evicting(id, |_, probe| rank(probe.of(prefab)), |new| new.0 = value);

        let expected = self.expected(A);
        expected.chosen.extend(result.as_ref().map(|handle| handle.index()));
        if expected.is_full(prefab) {
            let slots = expected.oldest_first(prefab).unwrap_or_else(|| expected.live());
            let own = slots.into_iter().filter(|&slot| expected.objects[slot].prefab == prefab);
            let ranked = own.filter_map(|slot| Some((rank(expected.objects[slot].value)?, slot)));
            let Some((_, lowest)) = ranked.min_by_key(|&(rank, _)| rank) else {
                expected.reject(prefab);
                return assert!(matches!(result, Err(SpawnError::Full { .. })));
            };
            expected.recycle(lowest);
        }
        // A dormant prefab may wake to a limit of 0.
        let full = SpawnError::Full { prefab: NAMES[prefab].into(), limit: 0 };
        assert_eq!(result, expected.spawn(prefab, value, true).map(|new| typed(new.0)).ok_or(full));
    }
}
