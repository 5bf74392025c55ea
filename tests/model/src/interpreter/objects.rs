//! The operations on objects.

use spawnpool::{
    Cause, Event, Handle, HandleError, Prefab, PrefabError, SpawnAtError, SpawnError,
    SpawnNamedError,
};

use super::{Run, check_found, typed};
use crate::ops::{MAX_GAP, NAMES, Naming, Pass, Pick, Place, Scope, SpawnCall, from_both_ends};
use crate::probe::Probe;
use crate::subject::Subject;

impl Run<'_> {
    /// Whether to use the calls that take no `PrefabId`.
    fn by_default(&mut self, archetype: usize, prefab: usize, naming: Naming) -> bool {
        naming == Naming::Implied && self.expected(archetype).prefabs.first() == Some(&prefab)
    }

    pub(super) fn spawn<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        call: SpawnCall,
        naming: Naming,
    ) {
        let (value, by_default) = (self.fresh_value(), self.by_default(A, prefab, naming));
        let (mut seen, mut found) = (None, None);
        let mut init = |handle: Option<Handle<Probe<A>>>, probe: &mut Probe<A>| {
            probe.of(prefab);
            (seen, found) = (handle, Some(std::mem::replace(&mut probe.0, value)));
        };
        let outcome = if call == SpawnCall::Fails { Err("no") } else { Ok(()) };
        let widen = |error| match error {
            SpawnError::Full { prefab, limit } => SpawnError::Full { prefab, limit },
            other => panic!("{other}"),
        };

        let id = subject.pool::<A>().prefab(NAMES[prefab]).unwrap();
        let result = match (call, by_default, &mut *subject) {
            (SpawnCall::Plain, false, Subject::Multi(pools)) => {
                pools.spawn(id, |p| init(None, p)).map_err(widen)
            }
            (SpawnCall::Named, _, Subject::Multi(pools)) => {
                match pools.spawn_named(NAMES[prefab], |p| init(None, p.downcast_mut().unwrap())) {
                    Ok(any) => Ok(any.downcast().unwrap()),
                    Err(SpawnNamedError::Refused(error)) => Err(widen(error)),
                    Err(other) => panic!("{other}"),
                }
            }
            (SpawnCall::Plain, false, _) | (SpawnCall::Named, ..) => {
                subject.pool().spawn_from(id, |p| init(None, p)).map_err(widen)
            }
            (SpawnCall::Plain, true, _) => subject.pool().spawn(|p| init(None, p)).map_err(widen),
            (SpawnCall::WithHandle, false, _) => {
                subject.pool().spawn_from_with(id, |h, p| init(Some(h), p)).map_err(widen)
            }
            (SpawnCall::WithHandle, true, _) => {
                subject.pool().spawn_with(|h, p| init(Some(h), p)).map_err(widen)
            }
            _ => {
                let fallible = |handle, probe: &mut Probe<A>| {
                    init(Some(handle), probe);
                    outcome
                };
                if by_default {
                    subject.pool().try_spawn_with(fallible)
                } else {
                    subject.pool().try_spawn_from_with(id, fallible)
                }
            }
        };

        let chosen = seen.or(result.as_ref().ok().copied());
        self.expected(A).chosen.extend(chosen.map(Handle::index));
        let Some((handle, old_value)) = self.expected(A).spawn(prefab, value, outcome.is_ok())
        else {
            let limit = self.expected(A).policy(prefab).limit.unwrap();
            return assert_eq!(
                (result, found),
                (Err(SpawnError::Full { prefab: NAMES[prefab].into(), limit }), None)
            );
        };
        assert_eq!(result, outcome.map(|()| typed(handle)).map_err(SpawnError::Init));
        let sees_handle = !matches!(call, SpawnCall::Plain | SpawnCall::Named);
        assert_eq!(seen, sees_handle.then(|| typed(handle)));
        check_found(found.unwrap(), old_value);
    }

    pub(super) fn spawn_batch<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        count: usize,
        naming: Naming,
    ) {
        let by_default = self.by_default(A, prefab, naming);
        self.expected(A).wake(prefab);
        // Keeps a run small enough for the model to follow.
        let count = if self.expected(A).objects.len() > 400 { count % 8 } else { count };
        let values: Vec<u32> = (0..count).map(|_| self.fresh_value()).collect();
        let (mut items, mut seen) = (values.iter(), Vec::new());
        let init = |handle: Handle<Probe<A>>, probe: &mut Probe<A>, &value| {
            seen.push((handle.to_bits(), std::mem::replace(&mut probe.0, value)));
        };
        let pool = subject.pool::<A>();
        let made = if by_default {
            pool.spawn_batch(&mut items, init)
        } else {
            pool.spawn_batch_from(pool.prefab(NAMES[prefab]).unwrap(), &mut items, init).unwrap()
        };

        self.expected(A).chosen.extend(seen.iter().map(|&(bits, _)| bits as u32 as usize));
        let expected: Vec<_> =
            values.iter().map_while(|&value| self.expected(A).spawn(prefab, value, true)).collect();
        assert_eq!([made, seen.len(), count - items.len()], [expected.len(); 3]);
        for ((handle, found), (expected, known)) in seen.into_iter().zip(expected) {
            assert_eq!(handle, expected);
            check_found(found, known);
        }
    }

    pub(super) fn spawn_at<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        place: Place,
    ) {
        let (value, model) = (self.fresh_value(), &self.world.pools[&A]);
        let bits = match place
            .made_up(model.objects.len(), |slot| model.steps.get(slot).copied().unwrap_or(0))
        {
            Ok((slot, steps)) => u64::from(model.origin.wrapping_add(steps)) << 32 | slot as u64,
            Err(pick) => self.pick(A, pick),
        };
        let (pool, mut found) = (subject.pool::<A>(), 0);
        pool.set_max_gap(MAX_GAP);
        let result = pool.spawn_at(typed(bits), pool.prefab(NAMES[prefab]).unwrap(), |probe| {
            (found, probe.0) = (probe.of(prefab), value);
        });
        match (result, self.expected(A).spawn_at(prefab, bits, value)) {
            (Ok(()), Ok(known)) => check_found(found, known),
            (Err(SpawnAtError::Occupied { holder }), expected) => {
                assert_eq!(expected, Err(SpawnAtError::Occupied { holder: holder.to_bits() }));
            }
            (result, expected) => assert_eq!(format!("{result:?}"), format!("{expected:?}")),
        }
    }

    pub(super) fn release<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        pick: Pick,
        erased: bool,
    ) {
        let bits = self.pick(A, pick);
        let result = match subject {
            Subject::Multi(pools) if erased => pools.release_any(typed::<A>(bits).into()),
            Subject::Multi(pools) => pools.release(typed::<A>(bits)),
            Subject::Single(pool) => pool.release(typed(bits)),
        };
        assert_eq!(result, self.expected(A).release_handle(bits));
    }

    pub(super) fn churn<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        count: usize,
        stride: u8,
    ) {
        for turn in 0..count as u8 {
            self.release::<A>(subject, Pick::Live(turn.wrapping_mul(stride)), false);
        }
        for _ in 0..=count {
            self.spawn::<A>(subject, prefab, SpawnCall::Plain, Naming::Implied);
        }
    }

    pub(super) fn write<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        pick: Pick,
        by_index: bool,
    ) {
        let (bits, value) = (self.pick(A, pick), self.fresh_value());
        let (handle, slot) = (typed::<A>(bits), self.expected(A).find(bits).ok());
        let probe = match subject {
            Subject::Multi(pools) => {
                assert_eq!(
                    [pools.contains(handle), pools.contains_any(handle.into())],
                    [slot.is_some(); 2]
                );
                let read = pools.get_any(handle.into()).map(|any| any.downcast_ref().unwrap());
                assert_eq!(read, pools.get(handle));
                if by_index && slot.is_some() {
                    assert_eq!(pools.resolve(bits).unwrap_or(handle.into()), handle.into());
                    Some(&mut pools[handle])
                } else if value % 2 == 0 {
                    pools.get_any_mut(handle.into()).map(|any| any.downcast_mut().unwrap())
                } else {
                    pools.get_mut(handle)
                }
            }
            Subject::Single(_) if by_index && slot.is_some() => Some(&mut subject.pool()[handle]),
            Subject::Single(_) => subject.pool().get_mut(handle),
        };
        let found = probe.map(|probe| std::mem::replace(&mut probe.0, value));
        assert_eq!(
            found,
            slot.map(|slot| std::mem::replace(&mut self.expected(A).objects[slot].value, value))
        );
    }

    pub(super) fn write_both<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        picks: [Pick; 2],
    ) {
        let [a, b] = picks.map(|pick| self.pick(A, pick));
        let result =
            subject.pool::<A>().get_disjoint_mut([typed(a), typed(b)]).map(|[a, b]| a.0 ^= b.0);

        let pool = self.expected(A);
        let expected = pool.find(a).and_then(|a| {
            let b = pool.find(b)?;
            if a == b {
                return Err(HandleError::Repeated);
            }
            pool.objects[a].value ^= pool.objects[b].value;
            Ok(())
        });
        assert_eq!(result, expected);
    }

    pub(super) fn write_all<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        pass: Pass,
    ) {
        let pool = subject.pool::<A>();
        let id = pool.prefab(NAMES[prefab]).unwrap();
        let mut seen = Vec::new();
        let mut bump = |(handle, probe): (Handle<Probe<A>>, &mut Probe<A>)| {
            seen.push(handle.to_bits());
            probe.0 ^= 1;
        };
        match pass {
            Pass::ForEach => pool.iter_mut().for_each(bump),
            Pass::ForEachMut => pool.for_each_mut(|handle, probe| bump((handle, probe))),
            Pass::HandlesAndValues => {
                pool.handles().collect::<Vec<_>>().into_iter().zip(pool.values_mut()).for_each(bump)
            }
            Pass::Slices => {
                let handles: Vec<_> =
                    (0..pool.slot_count()).map(|slot| pool.handle_at(slot)).collect();
                let runs: Vec<_> =
                    pool.slices().map(|(first, run)| first..first + run.len()).collect();
                assert!(
                    runs.iter().all(|run| !run.is_empty())
                        && runs.is_sorted_by(|a, b| a.end < b.start)
                );
                let mut runs = runs.into_iter();
                for (first, run) in pool.slices_mut() {
                    assert_eq!(runs.next(), Some(first..first + run.len()));
                    handles[first..].iter().flatten().copied().zip(run).for_each(&mut bump);
                }
                assert_eq!((runs.next(), handles.iter().flatten().count()), (None, pool.len()));
            }
            Pass::BothEnds { from_back } => {
                assert!(pool.handles().eq(from_both_ends(pool.handles(), from_back)));
                pool.split_mut(1 + usize::from(from_back % 3))
                    .flat_map(|chunk| from_both_ends(chunk, from_back))
                    .for_each(bump)
            }
            Pass::OnePrefab => pool.iter_mut_of(id).unwrap().for_each(bump),
            Pass::ChunksByForEach { parts } => pool
                .split_mut(1 + usize::from(parts % 64))
                .for_each(|chunk| chunk.for_each(&mut bump)),
            Pass::ChunksByNext { parts } => {
                for mut chunk in pool.split_mut(1 + usize::from(parts % 64)) {
                    while chunk.next().map(&mut bump).is_some() {}
                }
            }
        }

        let expected = self.expected(A);
        let mut slots = expected.live();
        if pass == Pass::OnePrefab {
            slots.retain(|&slot| expected.objects[slot].prefab == prefab);
            assert!(
                pool.iter_of(id)
                    .unwrap()
                    .map(|(handle, _)| handle.index())
                    .eq(slots.iter().copied())
            );
        }
        slots.iter().for_each(|&slot| expected.objects[slot].value ^= 1);
        assert_eq!(seen, slots.iter().map(|&slot| expected.handle(slot)).collect::<Vec<_>>());
    }

    pub(super) fn retain<const A: usize>(&mut self, subject: &mut Subject<'_>, one_in: u8) {
        let keeps = |value: u32| value % (u32::from(one_in % 100) + 1) != 0;
        let mut seen = Vec::new();
        subject.pool::<A>().retain(|handle, probe| {
            seen.push(handle.to_bits());
            keeps(probe.0)
        });

        let expected = self.expected(A);
        assert_eq!(
            seen,
            expected.live().into_iter().map(|slot| expected.handle(slot)).collect::<Vec<_>>()
        );
        for slot in expected.live() {
            if !keeps(expected.objects[slot].value) {
                expected.release(slot, Cause::Released);
            }
        }
    }

    pub(super) fn release_all<const A: usize>(&mut self, subject: &mut Subject<'_>, scope: Scope) {
        if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.release_all();
            self.world.pools.values_mut().for_each(|pool| pool.release_all(None));
        } else {
            subject.pool::<A>().release_all();
            self.expected(A).release_all(None);
        }
    }

    pub(super) fn release_all_of<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
    ) {
        let pool = subject.pool::<A>();
        pool.release_all_of(pool.prefab(NAMES[prefab]).unwrap()).unwrap();
        self.expected(A).release_all(Some(prefab));
    }

    pub(super) fn prewarm<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        count: usize,
        naming: Naming,
    ) {
        let (pool, count) = (subject.pool::<A>(), count % 70);
        let result = if self.by_default(A, prefab, naming) {
            pool.prewarm(count)
        } else {
            pool.prewarm_of(pool.prefab(NAMES[prefab]).unwrap(), count)
        };
        assert_eq!(result.is_ok(), self.expected(A).prewarm(prefab, count));
    }

    pub(super) fn trim<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        keep: usize,
        scope: Scope,
    ) {
        if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.trim(keep);
            self.world.pools.values_mut().for_each(|pool| pool.trim(keep));
        } else {
            subject.pool::<A>().trim(keep);
            self.expected(A).trim(keep);
        }
    }

    pub(super) fn use_foreign_id<const A: usize>(subject: &mut Subject<'_>) {
        let mut other = Prefab::new("another pool", || Probe::<A>::from(0)).build().unwrap();
        let same_name = other.register(Prefab::new(NAMES[2], || Probe::from(0))).unwrap();
        let pool = subject.pool::<A>();
        for id in [other.prefab("another pool").unwrap(), same_name] {
            assert_eq!(pool.spawn_from(id, |_| {}), Err(SpawnError::ForeignId));
            assert_eq!(pool.spawn_batch_from(id, 0..1, |_, _, _| {}), Err(SpawnError::ForeignId));
            assert_eq!(pool.prewarm_of(id, 1), Err(PrefabError::ForeignId));
            assert_eq!(pool.release_all_of(id), Err(PrefabError::ForeignId));
        }
    }

    pub(super) fn drain_events<const A: usize>(&mut self, subject: &mut Subject<'_>, count: usize) {
        let actual: Vec<_> = subject.pool::<A>().drain_events().take(count * 4).collect();
        let expected =
            std::iter::from_fn(|| self.expected(A).events.pop_front()).map(|(bits, cause)| {
                let handle = typed(bits);
                cause.map_or(Event::Spawned { handle }, |cause| Event::Released { handle, cause })
            });
        assert_eq!(actual, expected.take(count * 4).collect::<Vec<_>>());
    }
}
