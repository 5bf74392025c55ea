//! Adding prefabs, changing their policies, and building their objects.

use alloc::vec::Vec;

use super::prefab::{PrefabState, count};
use super::tables::Tables;
use super::{Caller, Ledger, Options, PrefabIndex, Store};
use crate::error::{PrefabError, ReserveError};
use crate::memory::Room;
use crate::prefab::{Cause, Policy, Settings};
use crate::slots::SlotTable;
use crate::slots::generation::Origin;
use crate::unwind::undo_on_panic;

/// Why objects are built.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Growth {
    /// To a size that is known, for which exactly enough is reserved.
    Prewarm,
    /// By a slice of a prewarm, after which more may come.
    PrewarmSlice,
    /// Because a spawn found none parked.
    OnDemand,
}

/// A prefab that has room for its prewarm, and waits for the pool to store its recipe.
#[must_use = "the prefab has no objects yet"]
pub(crate) struct Registration {
    prefab: PrefabIndex,
    to_build: usize,
    /// Unloaded slots that still hold objects of an earlier recipe of this name.
    outdated: Vec<u32>,
}

impl Registration {
    pub(crate) fn prefab(&self) -> PrefabIndex {
        self.prefab
    }

    pub(crate) fn prewarm(self, ledger: &mut Ledger, store: &mut dyn Store) {
        ledger.rebuild_outdated(self.prefab, self.outdated, store);
        ledger.build(self.prefab, self.to_build, Growth::Prewarm, store);
    }
}

/// Makes room for `usable` more objects of `prefab`, which need not be in the ledger yet. Returns the
/// number to build, which includes those that only fill retired slots.
fn reserve_objects(
    slots: &mut SlotTable,
    tables: &mut Tables,
    prefab: &mut PrefabState,
    usable: usize,
    growth: Growth,
    store: &mut dyn Store,
) -> Result<usize, ReserveError> {
    let most_extra = match growth {
        Growth::Prewarm => 0,
        _ => prefab.headroom().checked_sub(usable).unwrap_or(usize::MAX),
    };
    let room = |items| Room::amortized(items, most_extra);
    // Growth fills the unloaded slots first.
    let holes = slots.unloaded().len().min(usable);
    let too_many = |_| ReserveError::TooManySlots { requested: usable };
    let end = slots.count_after(usable - holes).map_err(too_many)?;
    let to_build = holes + end - slots.count();

    // The objects are the likeliest to be refused, so they come first. The tables come last, so that
    // a refusal puts none of them to use.
    let has_room = store.try_reserve(room(end))
        && slots.try_reserve(room(end)).is_ok()
        && prefab.free.try_reserve(room(prefab.free.slot_count() + to_build)).is_ok()
        && prefab.free.try_reserve_run().is_ok()
        && tables.try_grow(prefab.options(), room(end)).is_ok();
    if has_room { Ok(to_build) } else { Err(ReserveError::OutOfMemory { requested: usable }) }
}

/// Prefabs.
impl Ledger {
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

        let (tag, inherited) = self.prefabs.inheritance(&name);
        // The first spawn or release to find that it has no need of these turns them off.
        let running = Options::VISITED | Options::SHRUNK.when(self.slots.ceiling().is_some());
        let recording = self.tables.in_use().only(Options::CALLERS);
        let mut state = PrefabState::new(settings, tag, inherited | running | recording);
        let no_room = |reason| PrefabError::NoRoom { prefab: name.clone(), reason };
        let Self { slots, tables, .. } = self;
        let reserved =
            reserve_objects(slots, tables, &mut state, policy.prewarm, Growth::Prewarm, store);
        let to_build = reserved.inspect_err(|_| self.shrink_to_fit(store)).map_err(no_room)?;

        let outdated = earlier.map_or_else(Vec::new, |old| self.destroy_leftovers_of(old, store));
        let prefab = self.prefabs.put(state);
        self.enroll(prefab);
        Ok(Registration { prefab, to_build, outdated })
    }

    /// Registers a prefab again if it is dormant, with the settings that it had.
    #[inline]
    pub(crate) fn wake(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        if self.prefabs.is_dormant(prefab) {
            let prewarm = self.prefabs[prefab].policy().prewarm;
            let to_build = self.reserve(prefab, prewarm, Growth::Prewarm, store)?;
            self.enroll(prefab);
            self.build(prefab, to_build, Growth::Prewarm, store);
        }
        Ok(())
    }

    /// Puts a prefab at the end of the order. The first one starts the pool: its name and its clock.
    fn enroll(&mut self, prefab: PrefabIndex) {
        if self.prefabs.order().is_empty() {
            self.tables.timers.reset(&self.slots, 0);
            // Only a save that was made by hand has slots and no prefab.
            if self.slots.generations().is_empty() {
                self.slots.restart(Origin::of_name(self.prefabs[prefab].name()));
            }
        }
        self.prefabs.enroll(prefab);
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
        self.use_tables(PrefabState::options_of(&policy))
            .map_err(|reason| PrefabError::NoRoom { prefab: name, reason })?;

        let state = &mut self.prefabs[prefab];
        if policy.recycles() && !state.options().has(Options::AGE_ORDER) {
            state.turn_on(Options::AGE_ORDER);
            for slot in self.slots.live().runs().flatten() {
                if self.tables.stock.owner(slot) == prefab {
                    self.tables.ages.push_newest(&mut state.by_age, slot);
                }
            }
        }
        let recycle_surplus = |ledger: &mut Self| {
            for _ in limit..live {
                let Some(oldest) = ledger.prefabs[prefab].by_age.oldest() else { break };
                ledger.release_slot(oldest, Cause::Recycled, store, caller);
            }
        };
        // If `on_release` panics the old policy stays, and so must the options that go with it.
        let old_policy = *state.policy();
        undo_on_panic(self, recycle_surplus, |ledger| {
            ledger.prefabs[prefab].set_policy(old_policy)
        });
        self.prefabs[prefab].set_policy(policy);
        Ok(())
    }

    /// Puts the tables of `options` to use.
    #[cold]
    pub(super) fn use_tables(&mut self, options: Options) -> Result<(), ReserveError> {
        let requested = self.tables.stock.len();
        self.tables.try_grow(options, Room::exactly(requested)).map_err(|_| {
            self.tables.shrink_to_fit();
            ReserveError::OutOfMemory { requested }
        })
    }
}

/// Objects.
impl Ledger {
    pub(crate) fn prewarm(
        &mut self,
        prefab: PrefabIndex,
        count: usize,
        store: &mut dyn Store,
    ) -> Result<(), PrefabError> {
        let name = self.prefabs[prefab].name().clone();
        let no_room = |reason| PrefabError::NoRoom { prefab: name.clone(), reason };
        self.wake(prefab, store).map_err(no_room)?;
        self.end_abandoned_loans();
        let state = &self.prefabs[prefab];
        state.policy().check_prewarm(&name, state.free.usable(), count)?;
        self.grow(prefab, count, Growth::PrewarmSlice, store).map_err(no_room)
    }

    /// Builds each registered prefab up to its prewarm size.
    pub(crate) fn refill(&mut self, store: &mut dyn Store) -> Result<(), PrefabError> {
        self.end_abandoned_loans();
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.order()[place];
            let state = &self.prefabs[prefab];
            let objects = state.free.slot_count() - state.free.retired();
            let missing = state.policy().prewarm.saturating_sub(objects);
            if missing > 0 {
                self.grow(prefab, missing, Growth::Prewarm, store)
                    .map_err(|reason| self.prefabs[prefab].no_room(reason))?;
            }
        }
        Ok(())
    }

    /// Gets a slot onto the prefab's free list if it has none, whatever its limit.
    #[inline]
    pub(super) fn ensure_parked(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        if self.find_parked(prefab, store) {
            return Ok(());
        }
        let state = &self.prefabs[prefab];
        let batch = state.policy().grow_by.min(state.headroom()).max(1);
        self.grow(prefab, batch, Growth::OnDemand, store)
    }

    /// [`ensure_parked`](Self::ensure_parked), as far as that builds nothing. Says whether it did.
    #[inline]
    pub(super) fn find_parked(&mut self, prefab: PrefabIndex, store: &mut dyn Store) -> bool {
        if self.prefabs[prefab].free.peek().is_none() {
            self.end_abandoned_loans();
        }
        let free = &mut self.prefabs[prefab].free;
        if free.peek().is_none() && !free.set_aside().is_empty() {
            let lowest = free.take_set_aside();
            let slot = self.lower(lowest);
            store.swap(lowest, slot);
            self.prefabs[prefab].free.push(slot);
        }
        self.prefabs[prefab].free.peek().is_some()
    }

    /// Gives a prefab `usable` more parked objects.
    pub(super) fn grow(
        &mut self,
        prefab: PrefabIndex,
        usable: usize,
        growth: Growth,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let to_build = self.reserve(prefab, usable, growth, store)?;
        self.build(prefab, to_build, growth, store);
        Ok(())
    }

    /// [`reserve_objects`] for a prefab of the ledger. A refusal keeps no memory.
    pub(super) fn reserve(
        &mut self,
        prefab: PrefabIndex,
        usable: usize,
        growth: Growth,
        store: &mut dyn Store,
    ) -> Result<usize, ReserveError> {
        reserve_objects(
            &mut self.slots,
            &mut self.tables,
            &mut self.prefabs[prefab],
            usable,
            growth,
            store,
        )
        .inspect_err(|_| self.shrink_to_fit(store))
    }

    /// Drops the objects of an earlier recipe that are still in unloaded `slots`. A slot cannot be
    /// empty, so the only way to do that is to build another, which stays as a leftover.
    pub(super) fn rebuild_outdated(
        &mut self,
        prefab: PrefabIndex,
        slots: Vec<u32>,
        store: &mut dyn Store,
    ) {
        for slot in slots.into_iter().map(|slot| slot as usize) {
            store.replace(slot, prefab, None, &mut || {
                self.tables.stock.set_maker(slot, Some(prefab));
                slot
            });
        }
    }

    /// The ledger is sound after each object, so the factory may panic.
    fn build(&mut self, prefab: PrefabIndex, count: usize, growth: Growth, store: &mut dyn Store) {
        for _ in 0..count {
            let slot = self.slots.unloaded().first().unwrap_or(self.slots.count());
            self.build_at(prefab, slot, growth, store);
        }
    }

    /// Gives a prefab an object in `slot`, which is unloaded or the next new one. It reuses a
    /// leftover that it finds there, if that is the prefab's own.
    pub(super) fn build_at(
        &mut self,
        prefab: PrefabIndex,
        slot: usize,
        growth: Growth,
        store: &mut dyn Store,
    ) {
        let old_maker = self.tables.stock.maker(slot);
        if slot == self.tables.stock.len() {
            store.push_new(prefab);
        } else if old_maker != Some(prefab) {
            let commit = &mut || self.add_object(prefab, slot, growth);
            return store.replace(slot, prefab, old_maker, commit);
        }
        store.swap(slot, self.add_object(prefab, slot, growth));
    }

    /// Parks the object that was built in `slot`. Returns the slot that it must move to.
    #[inline]
    pub(super) fn add_object(&mut self, prefab: PrefabIndex, slot: usize, growth: Growth) -> usize {
        self.tables.stock.set_maker(slot, Some(prefab));
        self.slots.set_unloaded(slot, false);
        if growth == Growth::OnDemand {
            count(&mut self.prefabs[prefab].counters.grown);
        }
        if slot == self.slots.count() && self.slots.push().is_none() {
            self.prefabs[prefab].free.add_retired();
            return slot;
        }
        let slot = self.lower(slot);
        let free = &mut self.prefabs[prefab].free;
        if self.slots.is_unused(slot) {
            free.add_unused(slot)
        } else {
            free.add(slot)
        }
        slot
    }
}
