//! Adding prefabs and slots to the ledger.

use super::prefabs::{PrefabState, count};
use super::tables::{Options, PrefabTables};
use super::{Ledger, PrefabIndex, Swap};
use crate::error::{PrefabError, ReserveError};
use crate::memory::Room;
use crate::prefab::Settings;
use crate::slots::FreeList;
use crate::slots::generation::hash_name;

/// Why objects are built.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Growth {
    /// To a size that is known, for which exactly enough is reserved.
    Prewarm,
    /// By a slice of a prewarm, after which more may come.
    PrewarmSlice,
    /// Because a spawn found none parked.
    OnDemand,
}

/// Makes room for the objects themselves, and says whether it could. They are the likeliest to be
/// refused, so they are asked first.
pub(crate) type ReserveObjects<'a> = &'a mut dyn FnMut(Room) -> bool;

impl Ledger {
    /// Adds a prefab with room for its prewarm. Returns it, and the number of objects to build.
    pub(crate) fn register(
        &mut self,
        settings: Settings,
        objects: ReserveObjects<'_>,
    ) -> Result<(PrefabIndex, usize), PrefabError> {
        let Settings { name, policy, has_on_spawn, has_on_release, keeps_age_order } = settings;
        policy.check_rules(&name)?;
        if self.position(&name).is_some() {
            return Err(PrefabError::Duplicate { prefab: name });
        }
        policy.check_prewarm(&name, 0, policy.prewarm)?;

        let tag = hash_name(self.prefabs.first().map_or(0, |first| first.tag), &name);
        let chosen = Options::SPAWN_HOOK.when(has_on_spawn)
            | Options::RELEASE_HOOK.when(has_on_release)
            | Options::ALWAYS_AGE_ORDER.when(keeps_age_order);
        let shared = Options::SHARED.when(!self.prefabs.is_empty());
        let inherited = self.tables.in_use().only(Options::EVENTS | Options::VISITED);
        let shrunk = Options::SHRUNK.when(self.slots.ceiling().is_some());
        let tables = PrefabTables::new(&policy, chosen | shared | inherited | shrunk);
        let mut state = PrefabState::new(name, tag, policy, tables);
        let room = Room::exactly;
        let reserved =
            self.reserve_for(&mut state.free, tables.options(), policy.prewarm, &room, objects);
        let count = reserved
            .map_err(|reason| PrefabError::NoRoom { prefab: state.name.clone(), reason })?;

        self.totals = self.totals();
        self.prefabs.push(state);
        self.prefabs[0].tables.turn_on(shared);
        Ok((PrefabIndex::new(self.prefabs.len() - 1), count))
    }

    /// Refuses `count` more objects if they would pass the prefab's limit.
    pub(crate) fn check_prewarm(
        &self,
        prefab: PrefabIndex,
        count: usize,
    ) -> Result<(), PrefabError> {
        let state = &self.prefabs[prefab.get()];
        state.policy().check_prewarm(&state.name, state.free.usable(), count)
    }

    /// Makes room for `usable` more objects of a prefab. Returns the number to build, which
    /// includes those that only fill retired slots.
    pub(crate) fn reserve(
        &mut self,
        prefab: PrefabIndex,
        usable: usize,
        growth: Growth,
        objects: ReserveObjects<'_>,
    ) -> Result<usize, ReserveError> {
        let state = &mut self.prefabs[prefab.get()];
        let most_spare = match growth {
            Growth::Prewarm => 0,
            Growth::PrewarmSlice | Growth::OnDemand => {
                state.headroom().checked_sub(usable).unwrap_or(usize::MAX)
            }
        };
        let mut free = core::mem::replace(&mut state.free, FreeList::new());
        let room = |items| Room::amortized(items, most_spare);
        let reserved = self.reserve_for(&mut free, Options::NONE, usable, &room, objects);
        self.prefabs[prefab.get()].free = free;
        reserved
    }

    /// The side tables come last, so that a refusal leaves those of `options` unused.
    fn reserve_for(
        &mut self,
        free: &mut FreeList,
        options: Options,
        usable: usize,
        room: &dyn Fn(usize) -> Room,
        objects: ReserveObjects<'_>,
    ) -> Result<usize, ReserveError> {
        let holes = self.tables.unloaded().count().min(usable);
        let too_many = |_| ReserveError::TooManySlots { requested: usable };
        let end = self.slots.count_after(usable - holes).map_err(too_many)?;
        let has_room = objects(room(end))
            && self.slots.try_reserve(room(end)).is_ok()
            && free.try_reserve(usable, room).is_ok()
            && self.tables.try_grow(options, room(end)).is_ok();
        has_room
            .then_some(holes + end - self.slots.count())
            .ok_or(ReserveError::OutOfMemory { requested: usable })
    }

    /// Makes room for a prefab to fill every slot up to `last`.
    pub(crate) fn reserve_through(
        &mut self,
        prefab: PrefabIndex,
        last: usize,
        objects: ReserveObjects<'_>,
    ) -> Result<(), ReserveError> {
        let usable =
            (self.slots.count()..=last).filter(|&slot| !self.slots.is_retired(slot)).count();
        // Growth counts on filling the unloaded slots first.
        let holes = self.tables.unloaded().count();
        self.reserve(prefab, holes + usable, Growth::OnDemand, objects).map(drop)
    }

    #[inline]
    pub(super) fn ensure_tables(&mut self, option: Options) -> Result<(), ReserveError> {
        if self.tables.in_use().has(option) { Ok(()) } else { self.use_tables(option) }
    }

    /// Puts the tables of `options` to use.
    #[cold]
    pub(super) fn use_tables(&mut self, options: Options) -> Result<(), ReserveError> {
        let requested = self.stored;
        self.tables.try_grow(options, Room::exactly(requested)).map_err(|_| {
            self.shrink_to_fit();
            ReserveError::OutOfMemory { requested }
        })
    }

    /// The slot that growth fills next: the lowest unloaded one, or a new one.
    #[inline]
    pub(crate) fn next_to_fill(&self) -> usize {
        let unloaded = self.tables.unloaded();
        if unloaded.count() == 0 { self.slots.count() } else { unloaded.first() }
    }

    /// Gives a prefab the object at `slot`, which is unloaded or the next new one. Room was reserved.
    #[inline]
    pub(crate) fn add_object(&mut self, prefab: PrefabIndex, slot: usize, growth: Growth) -> Swap {
        self.tables.set_owner(slot, prefab);
        self.tables.unloaded_mut().set(slot, false);
        self.tables.unloaded_mut().set_placeholder(slot, false);
        self.stored = self.stored.max(slot + 1);
        let is_usable = slot < self.slots.count() || self.slots.push().is_some();
        let swap = if is_usable { self.lower(slot) } else { Swap { from: slot, to: slot } };

        let state = &mut self.prefabs[prefab.get()];
        if is_usable {
            state.add_free(swap.to, &self.slots);
        }
        state.objects += 1;
        if growth == Growth::OnDemand {
            count(&mut state.counters.grown);
        }
        swap
    }
}
