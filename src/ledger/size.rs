//! Building objects, and giving them back.

use super::prefab::{PrefabState, count};
use super::tables::Tables;
use super::{Awake, Ledger, Options, PrefabIndex, Store};
use crate::error::{PrefabError, ReserveError};
use crate::slots::{SlotState, SlotTable};
use crate::support::{Room, finally};

/// A batch may be this large, or double its prefab. A policy can come from a stranger's save.
const LARGEST_FIRST_BATCH: usize = 1 << 16;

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

/// Makes room for `usable` more objects of `prefab`, which need not be in the ledger yet. Returns the
/// number to build, which includes those that only fill retired slots.
pub(super) fn reserve_objects(
    slots: &mut SlotTable,
    tables: &mut Tables,
    prefab: &mut PrefabState,
    more_tables: Options,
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
        && tables.try_grow(prefab.options() | more_tables, room(end)).is_ok();
    if has_room { Ok(to_build) } else { Err(ReserveError::OutOfMemory { requested: usable }) }
}

impl Ledger {
    pub(crate) fn prewarm(
        &mut self,
        prefab: PrefabIndex,
        count: usize,
        store: &mut dyn Store,
    ) -> Result<(), PrefabError> {
        let name = self.prefabs[prefab].name().clone();
        let no_room = |reason| PrefabError::NoRoom { prefab: name.clone(), reason };
        let prefab = self.wake(prefab, store).map_err(no_room)?;
        self.end_abandoned_loans();
        let state = &self.prefabs[prefab];
        state.policy().check_prewarm(&name, state.free.usable(), count)?;
        self.grow(prefab, count, Growth::PrewarmSlice, store).map_err(no_room)
    }

    /// Builds each registered prefab up to its prewarm size.
    pub(crate) fn refill(&mut self, store: &mut dyn Store) -> Result<(), PrefabError> {
        self.end_abandoned_loans();
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.at(place);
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
    pub(super) fn ensure_parked(
        &mut self,
        prefab: Awake,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        if self.find_parked(prefab) {
            return Ok(());
        }
        let state = &self.prefabs[prefab];
        let most = LARGEST_FIRST_BATCH.max(state.free.slot_count());
        let batch = state.policy().grow_by.min(most).min(state.headroom()).max(1);
        self.grow(prefab, batch, Growth::OnDemand, store)
    }

    /// Whether the prefab has a free slot, once dropped queues have given theirs back.
    pub(super) fn find_parked(&mut self, prefab: Awake) -> bool {
        if self.prefabs[prefab].free.peek().is_none() {
            self.end_abandoned_loans();
        }
        self.prefabs[prefab].free.peek().is_some()
    }

    /// Gives a prefab `usable` more parked objects. The ledger is sound after each, so the factory may
    /// panic.
    pub(super) fn grow(
        &mut self,
        prefab: Awake,
        usable: usize,
        growth: Growth,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let count = self.reserve(prefab.index(), usable, growth, store)?;
        let holes = count.min(self.slots.unloaded().len());
        for _ in 0..holes {
            let lowest = self.slots.unloaded().first().expect("there are that many");
            self.build_at(prefab, lowest, growth, store);
        }
        self.build_to(prefab, self.slots.count() + count - holes, growth, store);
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
            Options::NONE,
            usable,
            growth,
            store,
        )
        .inspect_err(|_| self.shrink_to_fit(store))
    }

    /// Puts the tables of `options` to use.
    pub(super) fn use_tables(&mut self, options: Options) -> Result<(), ReserveError> {
        let requested = self.tables.stored.len();
        self.tables.try_grow(options, Room::exactly(requested)).map_err(|_| {
            self.tables.shrink_to_fit();
            ReserveError::OutOfMemory { requested }
        })
    }

    /// Gives a prefab an object in each new slot before `end`.
    pub(super) fn build_to(
        &mut self,
        prefab: Awake,
        end: usize,
        growth: Growth,
        store: &mut dyn Store,
    ) {
        for leftover in self.slots.count()..end.min(self.tables.stored.len()) {
            self.build_at(prefab, leftover, growth, store);
        }
        let missing = end.saturating_sub(self.tables.stored.len());
        let park_built = |(ledger, store): &mut (&mut Self, &mut dyn Store)| {
            let built = store.len() - ledger.tables.stored.len();
            ledger.tables.stored.push(prefab.index(), built);
            ledger.add_slots(prefab, built, growth);
        };
        finally(
            &mut (self, store),
            |(_, store)| store.push_new(prefab.index(), missing),
            park_built,
        );
    }

    /// Gives a prefab an object in `slot`, which is unloaded or the next new one, and stores one already.
    /// A leftover is reused, if it is the prefab's own.
    fn build_at(&mut self, prefab: Awake, slot: usize, growth: Growth, store: &mut dyn Store) {
        if self.tables.stored.maker(slot) == Some(prefab.index()) {
            return self.park_at(prefab, slot, growth);
        }
        let old_maker = self.tables.stored.maker_of_original(slot);
        store.replace(slot, prefab.index(), old_maker, &mut || {
            self.add_object(prefab, slot, growth)
        });
    }

    /// Parks the object that was built in `slot`, in place of another.
    pub(super) fn add_object(&mut self, prefab: Awake, slot: usize, growth: Growth) {
        self.tables.stored.set_maker(slot, Some(prefab.index()));
        self.park_at(prefab, slot, growth);
    }

    fn park_at(&mut self, prefab: Awake, slot: usize, growth: Growth) {
        if slot == self.slots.count() {
            return self.add_slots(prefab, 1, growth);
        }
        self.slots.set_unloaded(slot, false);
        self.prefabs[prefab].free.add(slot);
        self.count_growth(prefab, 1, growth);
    }

    fn add_slots(&mut self, prefab: Awake, count: usize, growth: Growth) {
        self.slots.extend(count, &mut self.prefabs[prefab].free);
        self.count_growth(prefab, count, growth);
    }

    fn count_growth(&mut self, prefab: Awake, objects: usize, growth: Growth) {
        if growth == Growth::OnDemand {
            count(&mut self.prefabs[prefab].counters.grown, objects);
        }
    }
}

/// Fewer objects, and fewer slots.
impl Ledger {
    /// Cuts off slots until only `keep` objects are parked, or it comes to one that is claimed.
    pub(crate) fn trim(&mut self, keep: usize, store: &mut dyn Store) {
        self.end_abandoned_loans();
        let mut surplus = self.prefabs.stats().parked.saturating_sub(keep);
        let mut end = self.slots.count();
        while let Some(state) = end.checked_sub(1).map(|last| self.slots.state(last)) {
            if state.is_claimed() || surplus == 0 && state != SlotState::Unloaded {
                break;
            }
            surplus -= usize::from(state == SlotState::Parked);
            end -= 1;
        }
        if end < self.slots.count() {
            self.cut_off(end, store);
            self.shrink_to_fit(store);
        }
    }

    /// Takes each prefab down to its prewarm size.
    pub(crate) fn shrink(&mut self, store: &mut dyn Store) {
        self.end_abandoned_loans();
        let last = self.slots.count().checked_sub(1).map(|last| self.slots.state(last));
        let can_get_shorter = match last {
            Some(SlotState::Parked) => self.slots.unloaded().len() > 0,
            last => last.is_some_and(|state| !state.is_claimed()),
        };
        let has_work = can_get_shorter || self.has_surplus();
        let end = if has_work { self.compact(store) } else { self.slots.count() };
        self.cut_off(end, store);
        // What is left lies below a claimed slot. If the allocator refuses, it stays parked.
        if self.has_surplus() && self.start_unloading().is_ok() {
            for prefab in self.prefabs.all() {
                self.destroy_parked(prefab, self.prefabs[prefab].parked_to_keep(), store);
            }
        }
        self.shrink_to_fit(store);
        self.tables.events.shrink();
    }

    pub(super) fn has_surplus(&self) -> bool {
        let mut states = self.prefabs.all().map(|prefab| &self.prefabs[prefab]);
        states.any(|state| state.free.free().len() > state.parked_to_keep())
    }

    /// Moves the parked objects that each prefab should keep into the lowest vacant slots, and lists
    /// the others after them. Returns one past the last slot that has to stay, which is every slot if the
    /// allocator refuses what a move needs.
    fn compact(&mut self, store: &mut dyn Store) -> usize {
        self.prefabs.iter_mut().for_each(|state| state.free.retain(|_| false));
        let mut kept_end = 0;
        for slot in 0..self.slots.count() {
            let prefab = self.owner(slot);
            let state = &self.prefabs[prefab];
            if self.slots.state(slot) == SlotState::Parked
                && state.free.free().len() < state.parked_to_keep()
            {
                let is_vacant = |&low: &usize| {
                    matches!(self.slots.state(low), SlotState::Parked | SlotState::Unloaded)
                };
                let lowest = (kept_end..slot).find(is_vacant).unwrap_or(slot);
                if lowest != slot && self.use_tables(Options::NUMBERS).is_err() {
                    self.list_parked_from(kept_end);
                    return self.slots.count();
                }
                self.swap_vacant(slot, lowest, store);
                self.prefabs[prefab].free.add(lowest);
                kept_end = lowest + 1;
            }
        }
        self.list_parked_from(kept_end);
        kept_end.max(self.slots.claimed_end())
    }

    /// Adds the parked slots from `first` on, which are on no list, to those of their prefabs.
    pub(super) fn list_parked_from(&mut self, first: usize) {
        for slot in first..self.slots.count() {
            if self.slots.state(slot) == SlotState::Parked {
                self.prefabs[self.tables.stored.owner(slot)].free.add(slot);
            }
        }
    }

    /// Cuts off the slots from `end` on, none of them claimed, and destroys all that is stored there.
    pub(super) fn cut_off(&mut self, end: usize, store: &mut dyn Store) {
        let Self { slots, prefabs, tables: Tables { stored, .. }, .. } = self;
        let cut = end..slots.count();
        for slot in cut.clone().filter(|&slot| slots.state(slot) != SlotState::Unloaded) {
            count(&mut prefabs[stored.owner(slot)].counters.destroyed, 1);
        }
        for prefab in prefabs.all().filter(|_| !cut.is_empty()) {
            let free = &mut prefabs[prefab].free;
            let is_own_retired =
                |&slot: &usize| slots.is_worn_out(slot) && stored.owner(slot) == prefab;
            free.cut_off(end, cut.clone().filter(is_own_retired).take(free.retired()).count());
        }
        slots.truncate(end);
        stored.destroy_from(end, store);
    }

    /// Destroys every object of a prefab that is not live, suspended, retired or lent.
    pub(crate) fn unload(
        &mut self,
        prefab: PrefabIndex,
        store: &mut dyn Store,
    ) -> Result<(), PrefabError> {
        self.start_unloading().map_err(|reason| self.prefabs[prefab].no_room(reason))?;
        self.end_abandoned_loans();
        self.destroy_leftovers_of(prefab, store);
        self.destroy_parked(prefab, 0, store);
        Ok(())
    }

    pub(super) fn start_unloading(&mut self) -> Result<(), ReserveError> {
        let requested = self.slots.count();
        self.slots.start_unloading().map_err(|_| ReserveError::OutOfMemory { requested })?;
        self.use_tables(Options::UNLOADED)
    }

    /// Destroys a prefab's parked objects but for the next `keep`, and unloads their slots.
    pub(super) fn destroy_parked(
        &mut self,
        prefab: PrefabIndex,
        keep: usize,
        store: &mut dyn Store,
    ) {
        let state = &mut self.prefabs[prefab];
        state.free.sort_below(keep);
        while let Some(slot) = state.free.pop_below(keep) {
            self.slots.set_unloaded(slot, true);
            count(&mut state.counters.destroyed, 1);
            self.tables.stored.destroy(slot, store);
        }
    }

    pub(super) fn destroy_leftovers_of(&mut self, prefab: PrefabIndex, store: &mut dyn Store) {
        let stored = &mut self.tables.stored;
        for slot in self.slots.unloaded().iter().chain(self.slots.count()..stored.len()) {
            if stored.owner(slot) == prefab {
                stored.destroy(slot, store);
            }
        }
    }

    /// Gives back all unused memory but that of the events.
    pub(super) fn shrink_to_fit(&mut self, store: &mut dyn Store) {
        store.shrink_to_fit();
        self.tables.shrink_to_fit();
        self.prefabs.iter_mut().for_each(|state| state.free.shrink_to(0));
        self.slots.shrink_to_fit();
    }
}
