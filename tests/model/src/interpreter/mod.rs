//! Plays operations on a real container and on the model, and compares them after each.

mod callers;
mod checksums;
mod objects;
mod queues;
mod state;
mod suspend;
mod time;
mod tuning;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use spawnpool::{Handle, MultiPool, PrefabError};

use super::expected::{Expected, Waiting, first_handle_of};
use super::ops::{Action, NAMES, Op, Pick, QueueCall, Recipe, Setup};
use super::probe::{self, Call, Hook, Probe};
use super::subject::{Owned, Save, Subject, Taken};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Pool,
    MultiPool,
}

/// The model of a whole container.
#[derive(Clone, Default)]
struct World {
    /// By archetype.
    pools: BTreeMap<usize, Expected>,
    /// What a load had for prefabs that were not registered.
    waiting: Vec<Waiting>,
    /// Registered or dormant.
    prefabs: Vec<usize>,
    /// Whether a multi-pool has its new pools record their callers.
    records_callers: bool,
    /// What a multi-pool mixes into the names of its pools.
    seed: u32,
}

impl World {
    /// The archetype and the number of each registered prefab, as a report lists them.
    fn rows(&self) -> Vec<(usize, usize)> {
        let mut unlisted =
            BTreeMap::from_iter(self.pools.iter().map(|(&a, pool)| (a, pool.prefabs.iter())));
        let turns = self.pools.iter().flat_map(|(archetype, pool)| {
            pool.prefabs.iter().map(move |&prefab| (pool.registered_at(prefab), *archetype))
        });
        let row =
            |(_, archetype)| (archetype, *unlisted.get_mut(&archetype).unwrap().next().unwrap());
        BTreeSet::from_iter(turns).into_iter().map(row).collect()
    }
}

pub struct Run<'a> {
    container: Container,
    setup: &'a Setup,
    ops: std::slice::Iter<'a, Op>,
    world: World,
    copy: Option<(Owned, World)>,
    save: Option<(Save, World)>,
    checkpoint: Option<(Taken, World)>,
    /// The objects that the checkpoint holds.
    in_checkpoint: usize,
    seen: checksums::Seen,
    /// By archetype, the restarts so far and the live handles when its outermost visit began.
    visits: BTreeMap<usize, Rc<(usize, Vec<u64>)>>,
    /// By prefab, and by whether it is that prefab's second.
    jobs: BTreeMap<(usize, bool), queues::Job>,
    depth: usize,
    /// By archetype. A restart may bring handles again, which a visit does not take for the old ones.
    restarts: [usize; 2],
    /// By archetype, the handles that were resumed since its outermost visit began.
    resumed: [Vec<u64>; 2],
    current: Option<u64>,
    next_value: u32,
}

/// Plays `ops`, and panics where the container and the model differ.
pub fn play(container: Container, setup: &Setup, ops: &[Op]) {
    Run::with(container, setup, |run, subject| run.play(subject, ops));
}

/// Checks the value that a spawn found, if the model knows it.
fn check_found(found: u32, known: Option<u32>) {
    assert_eq!(found, known.unwrap_or(found));
}

fn typed<const A: usize>(bits: u64) -> Handle<Probe<A>> {
    Handle::from_bits(bits).unwrap()
}

impl<'a> Run<'a> {
    pub fn with(
        container: Container,
        setup: &'a Setup,
        script: impl FnOnce(&mut Self, &mut Subject<'_>),
    ) {
        probe::reset();
        let first = setup.recipe(0).prefab::<0>(0);
        let mut owned = match container {
            Container::Pool => Owned::Single(Box::new(first.build().unwrap())),
            Container::MultiPool => {
                let mut pools = MultiPool::new();
                pools.register(first).unwrap();
                Owned::Multi(Box::new(pools))
            }
        };
        let (world, visits, ops) = (World::default(), BTreeMap::new(), [].iter());
        let mut run = Self {
            container,
            setup,
            ops,
            world,
            copy: None,
            save: None,
            checkpoint: None,
            in_checkpoint: 0,
            seen: checksums::Seen::default(),
            visits,
            jobs: BTreeMap::new(),
            depth: 0,
            restarts: [0; 2],
            resumed: Default::default(),
            current: None,
            next_value: 0,
        };
        run.expect_registered(0, setup.recipe(0));
        run.check(&mut owned.borrow(), 0);

        script(&mut run, &mut owned.borrow());

        run.check(&mut owned.borrow(), usize::MAX);
        drop(owned);
        run.world.pools.values_mut().for_each(Expected::destroy_all);
        run.check_calls();
        drop(run);
        assert_eq!((probe::alive(), probe::unfreed()), (0, 0), "objects or their textures leaked");
    }

    pub fn play(&mut self, subject: &mut Subject<'_>, ops: &'a [Op]) {
        self.ops = ops.iter();
        while self.step(subject) {}
    }

    fn step(&mut self, subject: &mut Subject<'_>) -> bool {
        let Some(&op) = self.ops.next() else { return false };
        if self.setup.no_options && op.action.turns_on_an_option() {
            return true;
        }
        self.adopt_open_slots(subject);
        let prefab = match op.action {
            Action::Register { .. } => usize::from(op.prefab) % NAMES.len(),
            _ => self.world.prefabs[usize::from(op.prefab) % self.world.prefabs.len()],
        };
        match self.archetype_of(prefab) {
            0 => self.apply::<0>(subject, prefab, op),
            _ => self.apply::<1>(subject, prefab, op),
        }
        self.check(subject, 8);
        true
    }

    fn apply<const A: usize>(&mut self, subject: &mut Subject<'_>, prefab: usize, op: Op) {
        match op.action {
            Action::Spawn(call, naming) => self.spawn::<A>(subject, prefab, call, naming),
            Action::SpawnBatch(count, naming) => {
                self.spawn_batch::<A>(subject, prefab, count.get(), naming)
            }
            Action::Release { pick, erased } => self.release::<A>(subject, pick, erased),
            Action::Churn { count, stride } => {
                self.churn::<A>(subject, prefab, count.get().min(20), stride)
            }
            Action::Write { pick, by_index } => self.write::<A>(subject, pick, by_index),
            Action::WriteBoth(first, second) => self.write_both::<A>(subject, [first, second]),
            Action::WriteWithOthers(own, other) => {
                self.write_with_others::<A>(subject, [own, other])
            }
            Action::Suspend(pick) => self.suspend::<A>(subject, pick),
            Action::Resume(pick) => self.resume::<A>(subject, pick),
            Action::WriteAll(pass) => self.write_all::<A>(subject, prefab, pass),
            Action::Retain { one_in } => self.retain::<A>(subject, one_in),
            Action::ReleaseAll(scope) => self.release_all::<A>(subject, scope),
            Action::ReleaseAllOf => self.release_all_of::<A>(subject, prefab),
            Action::Prewarm(count, naming) => {
                self.prewarm::<A>(subject, prefab, count.get(), naming)
            }
            Action::Trim(keep, scope) => self.trim::<A>(subject, keep.get(), scope),
            Action::Register { lazily, recipe } => self.register::<A>(
                subject,
                prefab,
                lazily,
                recipe.unwrap_or(self.setup.recipe(prefab)),
            ),
            Action::Restart(name, scope) => {
                self.restart::<A>(subject, crate::ops::restart_name(name), scope)
            }
            Action::Shrink(scope) => self.shrink::<A>(subject, scope),
            Action::Unload(scope) => self.unload::<A>(subject, prefab, scope),
            Action::ReplacePrefab { recipe, fault } => {
                self.replace_prefab::<A>(subject, prefab, recipe, fault)
            }
            Action::WriteParked => self.write_parked::<A>(subject, prefab),
            Action::RecordCallers(scope) => self.record_callers::<A>(subject, scope),
            Action::Refill(scope) => self.refill::<A>(subject, scope),
            Action::SetPolicy { recipe, is_bad, scope } => {
                self.set_policy::<A>(subject, prefab, recipe.policy(), is_bad, scope)
            }
            Action::SpawnEvicting { ranks, protects_one_in } => {
                self.spawn_evicting::<A>(subject, prefab, ranks, protects_one_in)
            }
            Action::AdvanceWith(ticks, scope, count) => {
                self.advance_with::<A>(subject, ticks.get(), scope, count.get())
            }
            Action::MakeRoom => self.make_room::<A>(subject, prefab),
            Action::StopEvents => {
                subject.pool::<A>().stop_recording_events();
                self.expected(A).is_recording = false;
            }
            Action::SpawnAt(place) => self.spawn_at::<A>(subject, prefab, place),
            Action::Queue { is_second, call } => {
                self.use_queue::<A>(subject, prefab, is_second, call)
            }
            Action::FillQueue { spawns, pick } => {
                self.use_queue::<A>(subject, prefab, false, QueueCall::Fill { spawns, pick })
            }
            Action::Checkpoint { over_the_last } => self.take_checkpoint(subject, over_the_last),
            Action::Rewind => self.rewind(subject),
            Action::LoadCheckpoint(format) => self.load_checkpoint(subject, format),
            Action::UseForeignId => Self::use_foreign_id::<A>(subject),
            Action::ExpireAfter(pick, ticks) => {
                self.set_expiry::<A>(subject, pick, Some(ticks.get()))
            }
            Action::ExpireAll { spread } => self.expire_all::<A>(subject, spread),
            Action::CancelExpiry(pick) => self.set_expiry::<A>(subject, pick, None),
            Action::Advance(ticks, scope) => self.advance::<A>(subject, ticks.get(), scope),
            Action::ReserveTimers => subject.pool::<A>().reserve_timers().unwrap(),
            Action::RecordEvents(capacity) => {
                subject.pool::<A>().record_events(capacity.get()).unwrap();
                self.expected(A).is_recording = true;
            }
            Action::DrainEvents(count) => self.drain_events::<A>(subject, count.get()),
            Action::Visit(count) => self.visit::<A>(subject, count.get()),
            Action::Copy { over_the_last } => self.copy(subject, over_the_last),
            Action::RollBack => self.roll_back(subject),
            Action::Save(format) => self.save = Some((subject.save(format), self.world.clone())),
            Action::Load => self.load(subject),
            Action::Age { only, uses } => self.age(subject, A, only, uses),
        }
    }

    fn adopt_open_slots(&mut self, subject: &Subject<'_>) {
        for pool in self.world.pools.values_mut() {
            if pool.slots_are_open || pool.has_unloaded() {
                subject.state_of(pool).inspect(|state| pool.adopt(state));
            }
            pool.slots_are_open = pool.has_unloaded();
        }
    }

    fn archetype_of(&self, prefab: usize) -> usize {
        if self.container == Container::Pool { 0 } else { prefab % 2 }
    }

    fn expected(&mut self, archetype: usize) -> &mut Expected {
        self.world.pools.get_mut(&archetype).unwrap()
    }

    fn fresh_value(&mut self) -> u32 {
        self.next_value += 1;
        self.next_value
    }

    fn pick(&self, archetype: usize, pick: Pick) -> u64 {
        let pool = &self.world.pools[&archetype];
        let nth = |list: &[u64], n: u8| list.iter().rev().cycle().nth(n.into()).copied();
        let bits = match pick {
            Pick::Live(n) => {
                nth(&pool.live().into_iter().map(|slot| pool.handle(slot)).collect::<Vec<_>>(), n)
            }
            Pick::Suspended(n) => nth(
                &Vec::from_iter(pool.suspended.keys().map(|&slot| pool.suspended_handle(slot))),
                n,
            ),
            Pick::Current => self.current.or(pool.issued.last().copied()),
            Pick::Issued(n) => nth(&pool.issued, n),
            Pick::Nudged(n, slots, steps) => nth(&pool.issued, n).map(|bits| {
                bits.wrapping_add_signed(i64::from(slots % 3) + (i64::from(steps % 4) << 32))
            }),
            Pick::Foreign => Some(first_handle_of("another pool")),
            Pick::Forged(bits) => Some(bits),
        };
        bits.and_then(Handle::<()>::from_bits).unwrap_or_default().to_bits()
    }

    fn expect_registered(&mut self, prefab: usize, recipe: Recipe) {
        let archetype = self.archetype_of(prefab);
        let is_new = !self.world.pools.contains_key(&archetype);
        let pool = self.world.pools.entry(archetype).or_default();
        pool.records_callers |= is_new && self.world.records_callers;
        pool.seed = self.world.seed;
        pool.waiting.clone_from(&self.world.waiting);
        pool.register(prefab, recipe);
        if !self.world.prefabs.contains(&prefab) {
            self.world.prefabs.push(prefab);
        }
    }

    fn register<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        prefab: usize,
        lazily: bool,
        recipe: Recipe,
    ) {
        let make = |_: &str| recipe.prefab::<A>(prefab);
        let result = match subject {
            Subject::Multi(pools) if lazily => pools.get_or_register(NAMES[prefab], make),
            Subject::Multi(pools) => pools.register(make("")),
            Subject::Single(_) if lazily => subject.pool().get_or_register(NAMES[prefab], make),
            Subject::Single(_) => subject.pool().register(make("")),
        };
        if !self.world.rows().contains(&(A, prefab)) {
            self.expect_registered(prefab, recipe);
        } else if !lazily {
            return assert_eq!(
                result,
                Err(PrefabError::Duplicate { prefab: NAMES[prefab].into() })
            );
        }
        assert_eq!(subject.pool().name_of(result.unwrap()), Ok(NAMES[prefab]));
    }

    fn visit<const A: usize>(&mut self, subject: &mut Subject<'_>, mut ops: usize) {
        if self.depth == 3 {
            return;
        }
        let (outermost, pool) = (!self.visits.contains_key(&A), &self.world.pools[&A]);
        if outermost {
            self.resumed[A].clear();
        }
        let handles = pool.live().into_iter().map(|slot| pool.handle(slot));
        let live = || Rc::new((self.restarts[A], handles.collect()));
        let began_with = self.visits.entry(A).or_insert_with(live).clone();
        let (restarts, handles) = &*began_with;
        let mut waiting = handles.iter().copied();
        let is_running =
            |run: &Self| run.visits.get(&A).is_some_and(|list| Rc::ptr_eq(list, &began_with));
        let mut next_due = |run: &Self| {
            waiting.find(|&handle| {
                is_running(run)
                    && run.restarts[A] == *restarts
                    && !run.resumed[A].contains(&handle)
                    && run.world.pools[&A].find(handle).is_ok()
            })
        };

        self.depth += 1;
        subject.visit::<A>(|subject, handle| {
            assert_eq!(Some(handle), next_due(self));
            self.current = Some(handle);
            if ops > 0 {
                ops -= 1;
                self.step(subject);
            }
        });
        assert_eq!(next_due(self), None, "the visit ended early");
        (self.depth, self.current) = (self.depth - 1, None);
        if outermost && is_running(self) {
            self.visits.remove(&A);
        }
    }

    fn check_calls(&mut self) {
        let container = self.container;
        let all = probe::take_calls();
        for (&archetype, pool) in &mut self.world.pools {
            let is_own =
                |&(_, prefab, _): &Call| container == Container::Pool || prefab % 2 == archetype;
            let is_in_play = |(hook, ..): &Call| matches!(hook, Hook::Spawn | Hook::Release(_));
            let (actual, mut lives): (Vec<_>, Vec<_>) =
                all.iter().copied().filter(is_own).partition(is_in_play);
            let (expected, mut expected_lives): (Vec<_>, Vec<_>) =
                pool.calls.drain(..).partition(is_in_play);
            // The model does not follow which objects are copies, and so get no hook at their end.
            if std::mem::take(&mut pool.has_dropped_copies) {
                let mut all_releases = expected.iter();
                assert!(actual.iter().all(|call| all_releases.any(|other| other == call)));
                pool.had_leftovers = true;
            } else {
                assert_eq!(actual, expected);
            }
            if pool.may_have_copies {
                lives.retain(|&(hook, ..)| hook == Hook::Factory);
                expected_lives.retain(|&(hook, ..)| hook == Hook::Factory);
            }

            // Objects may be built and destroyed in any order.
            if !std::mem::replace(&mut pool.had_leftovers, pool.has_leftovers) {
                let key = |&(hook, prefab, _): &Call| (hook == Hook::Factory, prefab);
                lives.sort_by_key(key);
                expected_lives.sort_by_key(key);
                assert_eq!(lives, expected_lives);
            }
        }
    }

    /// Compares everything that can be seen, and tries the last `handles` that were issued.
    pub fn check(&mut self, subject: &mut Subject<'_>, handles: usize) {
        self.check_calls();
        let worlds = [Some(&self.world), self.copy.as_ref().map(|(_, world)| world)];
        let objects = worlds
            .into_iter()
            .flatten()
            .flat_map(|world| world.pools.values())
            .map(|pool| pool.objects.len());
        let least = objects.sum::<usize>() + self.in_checkpoint;
        let has_leftovers = self.world.pools.values().any(|pool| pool.has_leftovers);
        assert!(probe::alive() == least || has_leftovers && probe::alive() > least);

        let rows = subject.report().rows;
        assert_eq!(rows.len(), self.world.rows().len());
        for (row, (archetype, prefab)) in rows.iter().zip(self.world.rows()) {
            let pool = &self.world.pools[&archetype];
            assert_eq!(
                (&*row.prefab, row.policy, row.stats),
                (NAMES[prefab], pool.policy(prefab), pool.stats(Some(prefab)))
            );
        }
        if let Subject::Multi(pools) = subject {
            assert!(rows.iter().all(|row| pools.policy_of(&row.prefab) == Ok(row.policy)));
            assert_eq!(pools.len(), rows.iter().map(|row| row.stats.live).sum::<usize>());
            assert_eq!(pools.pool::<Probe<1>>().is_some(), self.world.pools.contains_key(&1));
        }
        for (archetype, expected) in &self.world.pools {
            match archetype {
                0 => check_pool::<0>(subject, expected, handles),
                _ => check_pool::<1>(subject, expected, handles),
            }
        }
        self.check_checksum(subject);
        self.check_past(subject);
        state::check_own_save(subject);
    }
}

fn check_pool<const A: usize>(subject: &mut Subject<'_>, expected: &Expected, handles: usize) {
    let pool = subject.pool::<A>();
    pool.check_invariants();
    callers::check_lines(pool, expected, handles);
    let live = expected.live();
    assert_eq!(
        (pool.len(), pool.now(), pool.stats()),
        (live.len(), expected.now, expected.stats(None))
    );

    assert_eq!(pool.slot_count(), expected.objects.len());
    let mut actual = pool.iter();
    for (before, &slot) in live.iter().enumerate() {
        assert_eq!(actual.len(), live.len() - before);
        let ((handle, probe), object) = (actual.next().unwrap(), &expected.objects[slot]);
        assert_eq!((handle.to_bits(), probe.0), (expected.handle(slot), object.value));
        assert_eq!(
            pool.ticks_left(handle),
            object.deadline.map(|at| at.saturating_sub(expected.now))
        );
        assert_eq!(pool.name_of(pool.prefab_of(handle).unwrap()), Ok(NAMES[object.prefab]));
    }
    assert!(actual.next().is_none());
    let suspended = expected
        .suspended
        .keys()
        .map(|&slot| (expected.suspended_handle(slot), expected.objects[slot].value));
    assert!(pool.suspended().map(|(handle, probe)| (handle.to_bits(), probe.0)).eq(suspended));

    assert!(pool.prefabs().map(|(_, name)| name).eq(expected.prefabs.iter().map(|&n| NAMES[n])));
    for &prefab in &expected.known {
        let id = pool.prefab(NAMES[prefab]).unwrap();
        assert_eq!(pool.policy_of(id), Ok(expected.policy(prefab)));
        let slots = pool.oldest_first(id).ok().map(|order| order.map(|(handle, _)| handle.index()));
        assert_eq!(slots.clone().map(Vec::from_iter), expected.oldest_first(prefab));
        let newest_first = slots.into_iter().flatten().rev();
        assert!(newest_first.eq(expected.oldest_first(prefab).into_iter().flatten().rev()));
    }

    for &bits in expected.issued.iter().rev().take(handles) {
        let value = expected.find(bits).map(|slot| expected.objects[slot].value);
        assert_eq!(pool.try_get(typed(bits)).map(|probe| probe.0), value);
        assert_eq!(pool.get(typed(bits)).map(|probe| probe.0), value.ok());
        assert_eq!(pool.prefab_of(typed(bits)).is_some(), value.is_ok());
    }
}
