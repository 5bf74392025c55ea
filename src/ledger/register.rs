//! Registering prefabs, changing their recipes and policies, and restarting with them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::Display;

use super::prefab::{PrefabState, count};
use super::size::{Growth, reserve_objects};
use super::{Awake, Caller, Ledger, Options, PrefabIndex, Sequence, Store, WaitingPools};
use crate::error::{PrefabError, ReserveError};
use crate::handle::Origin;
use crate::policy::{Cause, Policy, Settings};
use crate::slots::{SlotState, SlotTable};
use crate::support::undo_on_panic;

/// What a multi-pool adds to the name of a pool, when that next takes one.
#[derive(Clone, Default)]
pub(crate) struct Lineage {
    /// A hash of the name of the last restart, or 0 before any.
    pub(crate) seed: u32,
    pub(crate) waiting: WaitingPools,
}

/// A prefab that has room for its prewarm, and waits for the pool to store its recipe.
#[must_use = "the prefab has no objects yet"]
pub(crate) struct Registration {
    prefab: Awake,
    had_recipe: bool,
}

impl Registration {
    pub(crate) fn prefab(&self) -> PrefabIndex {
        self.prefab.index()
    }

    /// Notes that it takes the place of a dormant prefab by `replace_prefab`, and so has another recipe.
    pub(crate) fn note_replacement(&self, ledger: &mut Ledger) {
        ledger.prefabs[self.prefab].note_replacement();
    }

    pub(crate) fn prewarm(
        self,
        ledger: &mut Ledger,
        store: &mut dyn Store,
    ) -> Result<(), PrefabError> {
        let Self { prefab, had_recipe } = self;
        if had_recipe && !store.has_default() {
            ledger.rebuild_fillers_of(prefab.index(), store);
        }
        let prewarm = ledger.prefabs[prefab].policy().prewarm;
        let grown = ledger.grow(prefab, prewarm, Growth::Prewarm, store);
        grown.map_err(|reason| ledger.prefabs[prefab].no_room(reason))
    }
}

/// A prefab that has lost its objects. It is still the old prefab, so that a panic in the new factory
/// leaves its settings and its recipe agreeing.
#[must_use = "the prefab has no objects yet"]
pub(crate) struct Replacement {
    prefab: Awake,
    settings: Settings,
    kept: Vec<usize>,
}

impl Replacement {
    /// The slots that the prefab could not give up, since they are retired or lent to a queue.
    pub(crate) fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// For when the pool has the new recipe, and new objects in the slots that were kept.
    pub(crate) fn commit(self, ledger: &mut Ledger) -> Registration {
        let Self { prefab, settings, kept } = self;
        let state = &mut ledger.prefabs[prefab];
        state.set_settings(&settings);
        state.note_replacement();
        count(&mut state.counters.destroyed, kept.len());
        for slot in kept {
            ledger.tables.stored.set_maker(slot, Some(prefab.index()));
        }
        Registration { prefab, had_recipe: true }
    }
}

impl Ledger {
    /// Has this pool's registrations numbered among those of a multi-pool.
    pub(crate) fn join(&mut self, sequence: Arc<Sequence>) {
        self.prefabs.sequence = Some(sequence);
    }

    pub(crate) fn renumber(&mut self, prefab: PrefabIndex) {
        self.prefabs.renumber(prefab);
    }

    /// Adds a prefab, or puts it in place of a dormant one of its name.
    pub(crate) fn register(
        &mut self,
        settings: Settings,
        store: &mut dyn Store,
    ) -> Result<Registration, PrefabError> {
        let name = settings.name.clone();
        let policy = settings.policy;
        policy.check_rules(&name)?;
        let earlier = self.prefabs.position(&name);
        if earlier.is_some_and(|earlier| !self.prefabs.is_dormant(earlier)) {
            return Err(PrefabError::Duplicate { prefab: name });
        }
        policy.check_prewarm(&name, 0, policy.prewarm)?;

        let others = self.prefabs.all().len() - usize::from(earlier.is_some());
        let shared = Options::SHARED.when(others > 0);
        let more_tables = PrefabState::more_tables_for(&settings);
        let mut state = PrefabState::new(settings, self.prefabs.tag_for(&name), shared);
        let Self { slots, tables, .. } = self;
        if let Err(reason) = reserve_objects(
            slots,
            tables,
            &mut state,
            more_tables,
            policy.prewarm,
            Growth::Prewarm,
            store,
        ) {
            self.shrink_to_fit(store);
            return Err(state.no_room(reason));
        }

        if let Some(earlier) = earlier {
            self.tables.stored.destroy_from(self.slots.count(), store);
            self.destroy_leftovers_of(earlier, store);
        }
        let prefab = self.prefabs.put(state);
        self.tables.common = self.tables.common | shared;
        self.tables.stored.set_prefab_count(self.prefabs.all().len());
        Ok(Registration { prefab: self.add_to_order(prefab), had_recipe: earlier.is_some() })
    }

    /// Registers a prefab again if it is dormant, with the settings that it had.
    #[inline]
    pub(crate) fn wake(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Result<Awake, ReserveError> {
        if let Some(awake) = self.prefabs.awake(prefab) {
            return Ok(awake);
        }
        let prewarm = self.prefabs[prefab].policy().prewarm;
        // First, so that a refusal leaves it dormant.
        self.reserve(prefab, prewarm, Growth::Prewarm, store)?;
        let awake = self.add_to_order(prefab);
        self.grow(awake, prewarm, Growth::Prewarm, store).map(|()| awake)
    }

    /// Puts a prefab at the end of the order. The first one starts the pool's clock.
    fn add_to_order(&mut self, prefab: PrefabIndex) -> Awake {
        self.name_after(prefab);
        if self.prefabs.order().is_empty() {
            self.tables.timers.reset(0);
        }
        self.prefabs.add_to_order(prefab)
    }

    /// Names the pool after `prefab`, if it has no name yet.
    pub(super) fn name_after(&mut self, prefab: PrefabIndex) {
        if !self.is_blank() {
            return;
        }
        let name = self.prefabs[prefab].name();
        let origin = Origin::in_multi_pool(self.lineage.seed, name);
        match self.lineage.waiting.find(name, origin) {
            Some(saved) => self.slots.copy_from(&SlotTable::from_record(saved, &[], &[])),
            None => self.slots.restart(origin),
        }
    }

    /// Releases and destroys a prefab's objects, once it knows that `settings` are good and have room.
    pub(crate) fn replace(
        &mut self,
        prefab: Awake,
        settings: Settings,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Replacement, PrefabError> {
        let index = prefab.index();
        settings.policy.check(&settings.name)?;
        let more = settings.policy.prewarm.saturating_sub(self.prefabs[prefab].free.usable());
        self.use_tables(
            PrefabState::options_for(&settings) | PrefabState::more_tables_for(&settings),
        )
        .and_then(|()| self.start_unloading())
        .and_then(|()| self.reserve(index, more, Growth::Prewarm, store))
        .map_err(|reason| self.prefabs[prefab].no_room(reason))?;

        self.release_all(Some(index), store, caller);
        self.end_abandoned_loans();
        self.destroy_parked(index, 0, store);
        // Cutting off a slot saves building an object only to fill it. The prewarm adds it again.
        self.cut_off(self.slots.end_without(&[SlotState::Unloaded]), store);
        self.destroy_leftovers_of(index, store);
        let is_kept = |&slot: &usize| self.tables.stored.maker(slot) == Some(index);
        let kept = (0..self.slots.count()).filter(is_kept).collect();
        Ok(Replacement { prefab, settings, kept })
    }

    /// Drops the destroyed objects of a prefab's earlier recipe, and the assets that they hold. A slot
    /// cannot be empty, so with no default the only way is to build a leftover in each.
    fn rebuild_fillers_of(&mut self, prefab: PrefabIndex, store: &mut dyn Store) {
        let stored = &mut self.tables.stored;
        for slot in self.slots.unloaded().iter() {
            if stored.owner(slot) == prefab {
                store.replace(slot, prefab, None, &mut || stored.set_maker(slot, Some(prefab)));
            }
        }
    }

    /// Recycles a prefab's oldest objects until it has no more than `limit`, or none that is live.
    pub(super) fn recycle_down_to(
        &mut self,
        prefab: PrefabIndex,
        limit: usize,
        store: &mut dyn Store,
        caller: Caller,
    ) {
        for _ in limit..self.prefabs[prefab].free.taken() {
            let Some(oldest) = self.prefabs[prefab].by_age.oldest() else { break };
            self.release_slot(oldest, Cause::Recycled, store, caller);
        }
    }

    pub(crate) fn set_policy(
        &mut self,
        prefab: PrefabIndex,
        policy: Policy,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<(), PrefabError> {
        let name = self.prefabs[prefab].name().clone();
        let live = self.prefabs[prefab].free.taken();
        let limit = policy.most_live();
        policy.check(&name)?;
        let unrecyclable = if policy.recycles() { self.prefabs[prefab].suspended } else { live };
        if unrecyclable > limit {
            return Err(PrefabError::LimitBelowLive { prefab: name, live, limit });
        }
        let starts_ages =
            policy.recycles() && !self.prefabs[prefab].options().has(Options::AGE_ORDER);
        if starts_ages && self.prefabs[prefab].live() > 1 {
            return Err(PrefabError::NoAgeOrder { prefab: name });
        }
        self.use_tables(PrefabState::options_of(&policy))
            .and_then(|()| self.wake(prefab, store))
            .map_err(|reason| PrefabError::NoRoom { prefab: name, reason })?;

        if starts_ages {
            self.prefabs[prefab].turn_on(Options::AGE_ORDER);
            let only = self.live_of(prefab).next();
            if let Some(slot) = only {
                self.tables.ages.push_newest(&mut self.prefabs[prefab].by_age, slot);
            }
        }
        let recycle_surplus =
            |ledger: &mut Self| ledger.recycle_down_to(prefab, limit, store, caller);
        // If `on_release` panics the old policy stays, and so must the options that go with it.
        let old_policy = self.prefabs[prefab].policy_in_play();
        undo_on_panic(self, recycle_surplus, |ledger| {
            ledger.prefabs[prefab].set_policy(old_policy)
        });
        self.prefabs[prefab].set_policy(Some(policy));
        Ok(())
    }

    pub(crate) fn set_lineage(&mut self, lineage: Lineage) {
        self.lineage = lineage;
    }

    pub(crate) fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// Releases everything, and forgets the lines that were recorded before.
    pub(crate) fn release_for_restart(&mut self, store: &mut dyn Store, caller: Caller) {
        self.tables.callers.clear();
        self.release_all(None, store, caller);
    }

    /// Makes every slot as new under `origin`. None may be live or suspended.
    pub(crate) fn rename(&mut self, origin: Origin) {
        // Handles that are issued again must not inherit the lines of their namesakes.
        if origin.first() == self.slots.origin() {
            self.tables.callers.clear();
        }
        self.loans.end_all();
        self.slots.restart(origin);
        self.prefabs.restart();
        self.list_parked_from(0);
    }

    /// The origin that its seed and its first prefab give.
    pub(crate) fn seeded_origin(&self) -> Origin {
        Origin::in_multi_pool(self.lineage.seed, self.prefabs[self.prefabs.first()].name())
    }

    /// Renames it for a restart, which also starts its clock again.
    pub(crate) fn restart(&mut self, origin: Origin) {
        self.rename(origin);
        self.tables.timers.reset(0);
    }

    /// Gives each prefab of a pool that was just restarted the slots that it has in a new pool.
    #[track_caller]
    pub(crate) fn resize_as_new(&mut self, store: &mut dyn Store) {
        if self.has_surplus() || self.slots.unloaded().len() > 0 {
            self.shrink(store);
            if self.has_surplus() || self.slots.unloaded().len() > 0 {
                cannot_restart("the allocator refused the memory");
            }
            // This forgets the slots that were cut off, which a new pool never had.
            self.slots.restart(Origin::new(self.slots.origin()));
        }
        self.refill(store).unwrap_or_else(|error| cannot_restart(error));
        let places = (0..self.slots.count()).map(|slot| self.prefabs.place(self.owner(slot)));
        if !places.is_sorted() {
            self.use_tables(Options::NUMBERS).unwrap_or_else(|error| cannot_restart(error));
            self.list_as_new();
            self.sort_objects(store);
        }
        self.list_as_new();
    }

    fn list_as_new(&mut self) {
        let mut start = 0;
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.at(place);
            let end = start + self.prefabs[prefab].policy().prewarm as u32;
            self.prefabs[prefab].free.reset(0, 0, start..end);
            start = end;
        }
    }
}

#[track_caller]
fn cannot_restart(reason: impl Display) -> ! {
    panic!("cannot restart the pool: {reason}")
}
