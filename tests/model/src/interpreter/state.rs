//! The operations that replace a container's whole state.

use std::collections::BTreeMap;

use super::{Container, Run, World};
use crate::expected::{Expected, RETIRED, Waiting, Way, origin_of};
use crate::ops::{Format, NAMES, Scope};
use crate::probe::{self, Hook};
use crate::subject::{Save, Subject};

impl World {
    /// The waiting pools that a save has, and that a load takes.
    fn unclaimed(&self) -> Vec<Waiting> {
        let is_claimed =
            |waiting: &Waiting| self.pools.values().any(|pool| pool.has_claimed(waiting));
        self.waiting.iter().filter(|waiting| !is_claimed(waiting)).cloned().collect()
    }

    /// A copy is not in the middle of an `advance`, and has no queues.
    fn copy(&self) -> Self {
        let mut copy = self.clone();
        copy.pools.values_mut().for_each(Expected::void_loans);
        copy.pools.values_mut().for_each(|pool| pool.has_leftovers &= pool.has_unloaded());
        copy.pools
            .values_mut()
            .flat_map(|pool| &mut pool.objects)
            .for_each(|o| o.is_queued = false);
        copy
    }
}

/// Where the container lists each prefab.
fn places_in(subject: &Subject<'_>) -> impl Fn(&usize) -> Option<usize> + use<> {
    let rows = subject.report().rows;
    move |&prefab| rows.iter().position(|row| *row.prefab == *NAMES[prefab])
}

/// Whatever has led here, the save loads into a copy and gives the same game.
pub(super) fn check_own_save(subject: &Subject<'_>) {
    let mut copy = probe::copying_a_pool(|| subject.copy());
    assert!(copy.borrow().load(&subject.save(Format::Postcard)), "its own save was refused");
    assert_eq!(copy.borrow().checksum(), subject.checksum());
    drop(copy);
    probe::take_calls();
}

impl Run<'_> {
    pub(super) fn copy(&mut self, subject: &Subject<'_>, reuse: bool) {
        // A copy has built nothing, so no hook runs when it is copied over or dropped.
        if let (Some((copy, world)), true) = (&mut self.copy, reuse) {
            probe::copying_a_pool(|| copy.borrow().copy_from(subject));
            *world = self.world.copy();
        } else {
            self.copy = Some((probe::copying_a_pool(|| subject.copy()), self.world.copy()));
        }
    }

    pub(super) fn roll_back(&mut self, subject: &mut Subject<'_>) {
        if let Some((copy, world)) = &mut self.copy {
            probe::copying_a_pool(|| subject.copy_from(&copy.borrow()));
            // The probes check that these free each texture once.
            assert!(probe::take_calls().iter().all(|&(hook, ..)| hook == Hook::Destroy));
            self.world = world.copy();
            self.world.pools.values_mut().for_each(|pool| pool.may_have_copies = true);
            self.visits.clear();
        }
    }

    pub(super) fn load(&mut self, subject: &mut Subject<'_>) {
        if let Some((save, saved)) = self.save.clone() {
            self.restore(subject, &save, &saved);
        }
    }

    fn restore(&mut self, subject: &mut Subject<'_>, save: &Save, saved: &World) {
        let was_accepted = subject.load(save);
        self.replace_state(subject, was_accepted, saved, Way::Restore);
    }

    /// Checks whether a state was accepted, and has each pool of the model take it on if so.
    fn replace_state(
        &mut self,
        subject: &Subject<'_>,
        was_accepted: bool,
        saved: &World,
        way: Way,
    ) {
        let fits = |(archetype, saved): (&usize, &Expected)| {
            saved.prefabs.is_empty()
                || self
                    .world
                    .pools
                    .get(archetype)
                    .unwrap_or(&Expected::default())
                    .can_take(saved, way)
        };
        assert_eq!(was_accepted, saved.pools.iter().all(fits));
        let place = places_in(subject);
        if was_accepted {
            let is_taken = |archetype: &usize, saved: &Expected| {
                let pool = self.world.pools.get(archetype);
                way == Way::Rewind
                    || self.container == Container::Pool
                    || pool.is_some_and(|pool| pool.takes(saved, way))
            };
            let (taken, left): (BTreeMap<_, _>, BTreeMap<_, _>) =
                saved.pools.iter().partition(|(archetype, saved)| is_taken(archetype, saved));
            self.world.waiting =
                if way == Way::Rewind { saved.waiting.clone() } else { saved.unclaimed() };
            self.world.waiting.extend(left.into_values().filter_map(Waiting::of));
            self.world.seed = saved.seed;
            for (archetype, pool) in &mut self.world.pools {
                pool.seed = saved.seed;
                pool.waiting.clone_from(&self.world.waiting);
                let saved_pool = taken.get(archetype).copied();
                *pool = match way {
                    Way::Rewind => pool.rewound(saved_pool),
                    Way::Load | Way::Restore => pool.restored(saved_pool, &place),
                };
            }
            self.adopt_order(subject);
            self.visits.clear();
        }
    }

    /// A checkpoint may be of a pool with another past, whose prefabs only have to match by name.
    fn adopt_order(&mut self, subject: &Subject<'_>) {
        let place = places_in(subject);
        self.world.pools.values_mut().for_each(|pool| pool.prefabs.sort_by_key(&place));
        for prefab in subject
            .report()
            .rows
            .iter()
            .filter_map(|row| NAMES.iter().position(|name| **name == *row.prefab))
        {
            self.expected(self.archetype_of(prefab)).renumber(prefab);
        }
    }

    pub(super) fn take_checkpoint(&mut self, subject: &Subject<'_>, reuse: bool) {
        let others = probe::alive() - self.in_checkpoint;
        if let (Some((taken, world)), true) = (&mut self.checkpoint, reuse) {
            subject.checkpoint_into(taken);
            assert_eq!(*taken, subject.checkpoint());
            world.clone_from(&self.world);
        } else {
            self.checkpoint = Some((subject.checkpoint(), self.world.clone()));
        }
        self.in_checkpoint = probe::alive() - others;
    }

    pub(super) fn rewind(&mut self, subject: &mut Subject<'_>) {
        let Some((taken, saved)) = self.checkpoint.clone() else { return };
        let was_accepted = subject.rewind(&taken);
        self.replace_state(subject, was_accepted, &saved, Way::Rewind);

        // A checkpoint lists objects by age or by slot as their policy has it, and prefabs in order.
        let layout = |world: &World| {
            let each = world.pools.values().flat_map(|pool| {
                pool.prefabs.iter().map(|&prefab| (prefab, pool.oldest_first(prefab).is_some()))
            });
            Vec::from_iter(each)
        };
        if was_accepted && layout(&self.world) == layout(&saved) {
            assert_eq!(subject.checkpoint(), taken);
        }
    }

    pub(super) fn load_checkpoint(&mut self, subject: &mut Subject<'_>, format: Option<Format>) {
        let Some((taken, saved)) = self.checkpoint.clone() else { return };
        let taken = format.map_or_else(|| taken.clone(), |format| taken.through(format));
        let was_accepted = subject.load_checkpoint(taken);
        self.replace_state(subject, was_accepted, &saved, Way::Load);
    }

    pub(super) fn restart<const A: usize>(
        &mut self,
        subject: &mut Subject<'_>,
        name: &str,
        scope: Scope,
    ) {
        if let (Subject::Multi(pools), Scope::AllPools) = (&mut *subject, scope) {
            pools.restart(name);
            self.world.waiting.clear();
            self.world.seed = subject.to_json()["state"][1].as_u64().unwrap() as u32;
            self.world.pools.values_mut().for_each(|pool| pool.restart_under_seed(self.world.seed));
            self.restarts = self.restarts.map(|restarts| restarts + 1);
        } else {
            subject.pool::<A>().restart(name);
            self.expected(A).restart(origin_of(0, name));
            self.restarts[A] += 1;
        }
    }

    pub(super) fn age(
        &mut self,
        subject: &mut Subject<'_>,
        archetype: usize,
        only: Option<u8>,
        uses: u8,
    ) {
        if self.expected(archetype).prefabs.is_empty() {
            return;
        }
        let mut aged = self.world.clone();
        let pool = aged.pools.get_mut(&archetype).unwrap();
        let slots = pool.steps.len();
        for slot in
            (0..slots).filter(|&slot| only.is_none_or(|only| usize::from(only) % slots == slot))
        {
            let steps = RETIRED - 2 * (1 + u32::from(uses % 3)) + pool.steps[slot] % 2;
            if steps > pool.steps[slot] {
                pool.steps[slot] = steps;
                if steps % 2 == 1 {
                    pool.issue(slot);
                } else if pool.is_suspended(slot) {
                    pool.note_issued(pool.suspended_handle(slot));
                }
            }
        }
        let mut save = subject.to_json();
        subject.state_in(&mut save, &pool.known).unwrap()[0]["slots"]["steps"] =
            pool.steps.clone().into();
        self.restore(subject, &Save::json(&save), &aged);
    }

    /// Loads a save that may be anything. If it is accepted, the model starts over from the state
    /// that the container then claims to have, and holds it to that.
    pub fn load_untrusted(&mut self, subject: &mut Subject<'_>, save: &Save) -> bool {
        let accepted = subject.load(save);
        if accepted {
            let mut claimed = subject.to_json();
            if let Subject::Multi(_) = subject {
                self.world.seed = claimed["state"][1].as_u64().unwrap() as u32;
                let after_the_tuple = &claimed["state"][3].as_array().unwrap()[2..];
                self.world.waiting = after_the_tuple.iter().map(Waiting::read).collect();
            }
            for pool in self.world.pools.values_mut() {
                pool.seed = self.world.seed;
                pool.waiting.clone_from(&self.world.waiting);
                *pool = pool.read(subject.state_in(&mut claimed, &pool.known).as_deref());
            }
            subject.pool::<0>().drain_events().for_each(drop);
            if self.world.pools.contains_key(&1) {
                subject.pool::<1>().drain_events().for_each(drop);
            }
            self.adopt_order(subject);
            probe::take_calls();
        }
        self.check(subject, usize::MAX);
        accepted
    }
}
