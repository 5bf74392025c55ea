//! Adding prefabs and slots to the ledger, and taking slots away.

use super::prefabs::{PrefabState, count};
use super::tables::{Options, PrefabTables};
use super::{Ledger, PrefabIndex};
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
        let Settings { name, policy, has_on_spawn, has_on_release } = settings;
        policy.check(&name)?;
        if self.position(&name).is_some() {
            return Err(PrefabError::Duplicate { prefab: name });
        }
        policy.check_prewarm(&name, 0, policy.prewarm)?;

        let tag = hash_name(self.prefabs.first().map_or(0, |first| first.tag), &name);
        let chosen =
            Options::SPAWN_HOOK.when(has_on_spawn) | Options::RELEASE_HOOK.when(has_on_release);
        let shared = Options::SHARED.when(!self.prefabs.is_empty());
        let inherited = self.tables.in_use().only(Options::EVENTS | Options::VISITED);
        let tables = PrefabTables::new(&policy, chosen | shared | inherited);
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
            Growth::PrewarmSlice | Growth::OnDemand => state.headroom().saturating_sub(usable),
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
        let end = self.slots.count_after(usable)?;
        let has_room = objects(room(end))
            && self.slots.try_reserve(room(end)).is_ok()
            && free.try_reserve(usable, room).is_ok()
            && self.tables.try_grow(options, room(end)).is_ok();
        has_room
            .then_some(end - self.slots.count())
            .ok_or(ReserveError::OutOfMemory { requested: usable })
    }

    /// Gives the next slot to an object that has just been built, for which room was reserved.
    #[inline]
    pub(crate) fn add_object(&mut self, prefab: PrefabIndex, growth: Growth) {
        let state = &mut self.prefabs[prefab.get()];
        self.tables.set_owner(self.slots.count(), prefab);
        if let Some(slot) = self.slots.push() {
            state.free.add(slot);
        }
        state.objects += 1;
        if growth == Growth::OnDemand {
            count(&mut state.counters.grown);
        }
    }

    /// Where a trim down to `keep` parked objects would end the slots.
    pub(crate) fn trimmed_count(&self, keep: usize) -> usize {
        let (mut end, live_end) = (self.slots.count(), self.slots.live_end());
        let mut surplus = self.stats().parked.saturating_sub(keep);
        while surplus > 0 && end > live_end {
            end -= 1;
            surplus -= usize::from(!self.slots.is_retired(end));
        }
        end
    }

    /// Removes the slots from `end` on, none of them live, and counts their objects as destroyed.
    /// Their owners can be read until the ledger grows or shrinks.
    pub(crate) fn truncate(&mut self, end: usize) {
        for slot in end..self.slots.count() {
            let state = &mut self.prefabs[self.tables.owner(slot).get()];
            state.objects -= 1;
            count(&mut state.counters.destroyed);
        }
        self.prefabs.iter_mut().for_each(|state| state.free.truncate(end));
        self.slots.truncate(end);
    }

    /// Gives back all spare memory.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.tables.shrink_to(self.slots.count());
        self.prefabs.iter_mut().for_each(|state| state.free.shrink_to_fit());
        self.slots.shrink_to_fit();
    }
}
