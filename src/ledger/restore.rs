//! Taking on another state: that of a pool in a copy, and that of a checkpoint in a rewind or a load.

use core::panic::Location;

use super::image::Image;
use super::loans::Loans;
use super::prefab::PrefabState;
use super::prefabs::Totals;
use super::tables::{Events, Moved, RawEvent};
use super::{Ledger, Options, PrefabIndex, Store};
use crate::error::{LoadError, ReserveError};
use crate::prefab::Cause;
use crate::slots::SlotTable;
use crate::slots::generation::Origin;
use crate::support::memory::Room;

/// Copies.
impl Ledger {
    /// The first step of a copy. It destroys the objects that were built here and that `source` lacks.
    pub(crate) fn give_way_to(&mut self, source: &Self, store: &mut dyn Store) -> Moved {
        self.tables.stock.give_way_to(&source.tables.stock, source.slots.count(), store)
    }

    /// The second step. Objects that are left over past the last slot are not copied.
    pub(crate) fn copy_from(&mut self, source: &Self, moved: &Moved) {
        self.seed = source.seed;
        self.slots.set_max_gap(source.slots.max_gap());
        self.prefabs.copy_from(&source.prefabs);
        self.tables.copy_settings(&source.tables, source.slots.count(), moved);
        self.copy_tables(source);
    }

    /// The one way in which copies, checkpoints, rewinds and loads get their tables by slot. The
    /// prefabs must have the free lists of `source` already.
    pub(crate) fn copy_tables(&mut self, source: &Self) {
        self.slots.copy_from(&source.slots);
        self.tables.copy_state(&source.tables, source.slots.count());
        self.loans.void();
        source.give_back_in_copy(&mut self.slots, &mut self.prefabs);
    }
}

/// Rewinds and loads. The image must fit.
impl Ledger {
    /// Builds, past the last slot, whatever `image` needs and the pool lacks. A rewind to it can then
    /// neither fail nor run the caller's code. A refusal changes nothing that can be seen.
    pub(crate) fn stock_up(
        &mut self,
        image: &Image,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        self.reserve_for(image, store)?;
        for &theirs in image.ledger().prefabs.order() {
            for _ in 0..self.missing_objects(image, theirs) {
                self.push_object(Some(image.namesake_in(&self.prefabs, theirs)), store);
            }
        }
        let missing = self.tables.stock.len()..image.ledger().slots.count();
        if !missing.is_empty() {
            let stand_in = self.stand_in(image, store);
            missing.for_each(|_| self.push_object(stand_in, store));
        }
        Ok(())
    }

    /// Takes on an image that it has stocked up for. The prefabs that the image lacks become dormant.
    pub(crate) fn rewind(&mut self, image: &Image, store: &mut dyn Store) {
        if self.tables.common.has(Options::EVENTS) {
            let past = image.ledger();
            announce_going(&self.slots, &past.slots, &mut self.tables.events);
            announce_coming(past, &self.slots, &mut self.tables.events);
        }
        self.restore(image, store);
    }

    /// A new ledger with this one's prefabs, in the state of `image`. The prefabs that are registered
    /// here and not there start afresh.
    ///
    /// `store` is empty at first. `push_saved` is to push the checkpoint's next objects, in slot order.
    pub(crate) fn loaded<S: Store>(
        &self,
        image: &Image,
        seed: u32,
        store: &mut S,
        mut push_saved: impl FnMut(&mut S),
    ) -> Result<Self, LoadError> {
        let mut ledger = Self {
            slots: self.slots.emptied(),
            prefabs: self.prefabs.emptied(),
            tables: self.tables.emptied(),
            loans: Loans::default(),
            seed,
            releases_on_drop: true,
        };
        ledger.reserve_for(image, store)?;
        let past = image.ledger();
        let stand_in = self.stand_in(image, store);
        for slot in 0..past.slots.count() {
            let is_unloaded = past.slots.unloaded().contains(slot);
            let owner = || Some(image.namesake_in(&self.prefabs, past.owner(slot)));
            let maker = if is_unloaded { stand_in } else { owner() };
            if past.slots.holder(slot).is_some() {
                push_saved(store);
                ledger.tables.stock.set_maker(slot, maker);
            } else {
                ledger.push_object(maker, store);
            }
        }
        ledger.finish_load(image, self, store)?;
        Ok(ledger)
    }

    /// Takes on an image whose objects are stored, as the successor of `earlier`.
    fn finish_load(
        &mut self,
        image: &Image,
        earlier: &Self,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        if self.tables.common.has(Options::EVENTS) {
            let none = SlotTable::new(Origin::new(0));
            announce_going(&earlier.slots, &none, &mut self.tables.events);
            announce_coming(image.ledger(), &none, &mut self.tables.events);
        }
        self.restore(image, store);
        let is_own_order = earlier.prefabs.may_have_had(self.prefabs.order());
        for &prefab in earlier.prefabs.order() {
            self.wake(prefab, store).map_err(LoadError::NoRoom)?;
        }
        if !is_own_order {
            self.prefabs.follow_order_of(&earlier.prefabs);
        }
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.at(place).index();
            let limit = self.prefabs[prefab].policy().most_live();
            self.recycle_down_to(prefab, limit, store, Location::caller());
        }
        // That was no line of the caller's.
        self.tables.callers.clear();
        Ok(())
    }

    /// The prefab whose objects hold unloaded slots if no default is to be had: the one that has the
    /// most slots, and so is the likeliest to grow into them.
    fn stand_in(&self, image: &Image, store: &dyn Store) -> Option<PrefabIndex> {
        let past = &image.ledger().prefabs;
        let largest = past.order().iter().max_by_key(|&&theirs| past[theirs].free.slot_count());
        let own = largest.map(|&theirs| image.namesake_in(&self.prefabs, theirs));
        (!store.has_default()).then(|| own.unwrap_or(self.prefabs.first()))
    }

    /// The objects of the image's prefab `theirs` that the pool has yet to store.
    fn missing_objects(&self, image: &Image, theirs: PrefabIndex) -> usize {
        let stored = self.tables.stock.count_of(image.namesake_in(&self.prefabs, theirs));
        image.ledger().prefabs[theirs].free.slot_count().saturating_sub(stored)
    }

    fn reserve_for(&mut self, image: &Image, store: &mut dyn Store) -> Result<(), LoadError> {
        let past = image.ledger();
        let mut missing = 0;
        let mut options = Options::DEADLINES.when(past.tables.timers.has_slots())
            | Options::UNLOADED.when(past.slots.unloaded().len() > 0);
        let mut lists_have_room = true;
        for &theirs in past.prefabs.order() {
            let state = &past.prefabs[theirs];
            missing += self.missing_objects(image, theirs);
            options = options
                | state.policy_in_play().as_ref().map_or(Options::NONE, PrefabState::options_of);
            let own = image.namesake_in(&self.prefabs, theirs);
            let room = Room::exactly(state.free.slot_count());
            lists_have_room &= self.prefabs[own].free.try_reserve(room).is_ok();
        }
        let stored = Room::exactly(past.slots.count().max(self.tables.stock.len() + missing));
        let has_room = lists_have_room
            && store.try_reserve(stored)
            && self.slots.try_reserve_for(&past.slots).is_ok()
            && self.tables.try_grow(options, stored).is_ok();
        let refused = ReserveError::OutOfMemory { requested: stored.needed() };
        if has_room { Ok(()) } else { Err(LoadError::NoRoom(refused)) }
    }

    /// Stores one more object: one of `maker`, or else a default.
    fn push_object(&mut self, maker: Option<PrefabIndex>, store: &mut dyn Store) {
        let slot = self.tables.stock.len();
        match maker {
            Some(maker) => store.push_new(maker, 1),
            None => store.put_default(slot),
        }
        self.tables.stock.set_maker(slot, maker);
    }

    /// The part of a rewind or a load that cannot fail.
    fn restore(&mut self, image: &Image, store: &mut dyn Store) {
        let past = image.ledger();
        self.copy_tables(past);
        self.tables.callers.clear();
        self.prefabs.take_order(&past.prefabs);
        if !self.has_objects_in_place(image) {
            self.put_objects_in_place(image, store);
        }
        let mut lacks_ages = false;
        for &theirs in past.prefabs.order() {
            let own = image.namesake_in(&self.prefabs, theirs);
            let state = &mut self.prefabs[own];
            state.take_state(&past.prefabs[theirs], image.policy_for(state, &past.prefabs[theirs]));
            lacks_ages |=
                state.options().has(Options::AGE_ORDER) && past.oldest_first(theirs).is_none();
        }
        for prefab in self.prefabs.all() {
            if self.prefabs.is_dormant(prefab) {
                let (state, unused) = (&mut self.prefabs[prefab], PrefabState::default());
                state.take_state(&unused, image.policy_for(state, &unused));
            }
        }
        self.prefabs.set_totals(Totals::new(past.prefabs.taken(), past.prefabs.peak()));
        if lacks_ages {
            self.age_by_slot(past);
        }
    }

    /// Whether each slot stores an object of the prefab that it has in `image`, as in ordinary play.
    fn has_objects_in_place(&self, image: &Image) -> bool {
        let past = image.ledger();
        let has_same_index = |&theirs: &_| image.namesake_in(&self.prefabs, theirs) == theirs;
        past.prefabs.order().iter().all(has_same_index)
            && self.tables.stock.is_sorted_as(&past.tables.stock, &past.slots)
    }

    /// The slower way, for when the prefabs or their slots have changed.
    #[cold]
    fn put_objects_in_place(&mut self, image: &Image, store: &mut dyn Store) {
        let past = image.ledger();
        self.prefabs.iter_mut().for_each(|state| state.free.reset(0, 0, []));
        for slot in (0..past.slots.count()).filter(|&slot| !past.slots.unloaded().contains(slot)) {
            let owner = image.namesake_in(&self.prefabs, past.owner(slot));
            self.prefabs[owner].free.add(slot);
        }
        self.sort_objects(store);
    }

    /// Gives an age order to the prefabs that keep one here, and had none in `past`.
    fn age_by_slot(&mut self, past: &Self) {
        for slot in self.slots.live().runs().flatten() {
            let state = &mut self.prefabs[self.tables.stock.owner(slot)];
            let had_ages = past.prefabs[past.owner(slot)].options().has(Options::AGE_ORDER);
            if state.options().has(Options::AGE_ORDER) && !had_ages {
                self.tables.ages.push_newest(&mut state.by_age, slot);
            }
        }
    }
}

/// Records the release of each object of `before` that is not in `after`.
fn announce_going(before: &SlotTable, after: &SlotTable, events: &mut Events) {
    before.for_each_missing_from(after, |handle| events.push(handle, Some(Cause::Released)));
}

/// Records the spawn of each object of `after` that is not in `before`, in the order of a save.
fn announce_coming(after: &Ledger, before: &SlotTable, events: &mut Events) {
    let earlier = events.len();
    after.slots.for_each_missing_from(before, |handle| events.push(handle, None));
    let spawns = events.after(earlier);
    let list_of = |event: &RawEvent| {
        let is_suspended = !after.slots.contains(event.handle);
        (is_suspended, after.prefabs.place(after.owner(event.handle.index())))
    };
    spawns.sort_unstable_by_key(|event| (list_of(event), event.handle.index()));
    for list in spawns.chunk_by_mut(|a, b| list_of(a) == list_of(b)) {
        let first = list[0].handle;
        let by_age = after.oldest_first(after.owner(first.index()));
        let handles = by_age.filter(|_| after.slots.contains(first)).into_iter().flatten();
        let coming = handles.map(|slot| after.slots.handle(slot)).filter(|&own| !before.holds(own));
        list.iter_mut().zip(coming).for_each(|(event, handle)| event.handle = handle);
    }
}
