//! Building objects.

use super::prefab::PrefabState;
use super::tables::Tables;
use super::{Awake, Ledger, Options, PrefabIndex, Store};
use crate::error::{PrefabError, ReserveError};
use crate::slots::SlotTable;
use crate::support::memory::Room;
use crate::support::unwind::finally;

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
    #[inline]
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
    #[inline]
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
    #[cold]
    pub(super) fn use_tables(&mut self, options: Options) -> Result<(), ReserveError> {
        let requested = self.tables.stock.len();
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
        for leftover in self.slots.count()..end.min(self.tables.stock.len()) {
            self.build_at(prefab, leftover, growth, store);
        }
        let missing = end.saturating_sub(self.tables.stock.len());
        let park_built = |(ledger, store): &mut (&mut Self, &mut dyn Store)| {
            let built = store.len() - ledger.tables.stock.len();
            ledger.tables.stock.push(prefab.index(), built);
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
        if self.tables.stock.maker(slot) == Some(prefab.index()) {
            return self.park_at(prefab, slot, growth);
        }
        let old_maker = self.tables.stock.maker_of_original(slot);
        store.replace(slot, prefab.index(), old_maker, &mut || {
            self.add_object(prefab, slot, growth)
        });
    }

    /// Parks the object that was built in `slot`, in place of another.
    pub(super) fn add_object(&mut self, prefab: Awake, slot: usize, growth: Growth) {
        self.tables.stock.set_maker(slot, Some(prefab.index()));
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
            let grown = &mut self.prefabs[prefab].counters.grown;
            *grown = grown.saturating_add(objects as u64);
        }
    }
}
