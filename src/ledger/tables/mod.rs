//! The side tables: what a pool keeps for its options. Each is empty until an option needs it.
//!
//! Whatever concerns them all names every field, so a new table does not compile until it is sized,
//! copied and checked.

mod ages;
mod column;
mod events;
mod options;
mod timers;
mod unloaded;
mod visits;

use alloc::collections::TryReserveError;

pub(crate) use self::ages::ByAge;
use self::ages::{AgeLinks, AgeOrder};
use self::column::Column;
use self::events::Events;
pub(crate) use self::events::RawEvent;
pub(crate) use self::options::Options;
use self::timers::Timers;
use self::unloaded::Unloaded;
pub(crate) use self::visits::Cursor;
use self::visits::Visits;
use super::PrefabIndex;
use crate::handle::RawHandle;
use crate::memory::Room;
use crate::prefab::{Cause, Policy};
use crate::slots::{Bitset, SlotTable};

/// A side table with an entry for each slot.
trait Table {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError>;
    /// Allocates nothing within what was reserved.
    fn resize(&mut self, slots: usize);
    fn shrink_to_fit(&mut self);
}

/// One prefab's part of the side tables.
#[derive(Clone, Copy)]
pub(super) struct PrefabTables {
    options: Options,
    lifetime: u64,
    by_age: AgeOrder,
}

impl PrefabTables {
    /// `chosen` has the options that a policy cannot express.
    pub(super) fn new(policy: &Policy, chosen: Options) -> Self {
        let mut tables = Self { options: chosen, lifetime: 0, by_age: AgeOrder::EMPTY };
        tables.follow(policy);
        tables
    }

    /// Takes on the options of `policy`. If it needs age order, the live objects must be in it.
    pub(super) fn follow(&mut self, policy: &Policy) {
        self.turn_off(Options::LIFETIME | Options::AGE_ORDER);
        self.turn_on((Options::LIFETIME | Options::DEADLINES).when(policy.lifetime.is_some()));
        self.lifetime = policy.lifetime.unwrap_or(0);
        if policy.recycles() || self.options.has(Options::ALWAYS_AGE_ORDER) {
            self.turn_on(Options::AGE_ORDER);
        } else {
            self.by_age = AgeOrder::EMPTY;
        }
    }

    #[inline(always)]
    pub(super) fn options(&self) -> Options {
        self.options
    }

    #[inline(always)]
    pub(super) fn needs_spawns(&self) -> bool {
        self.options
            .has(Options::AGE_ORDER | Options::LIFETIME | Options::VISITED | Options::EVENTS)
    }

    #[inline(always)]
    pub(super) fn needs_releases(&self) -> bool {
        self.options.has(Options::AGE_ORDER | Options::DEADLINES | Options::EVENTS)
    }

    #[inline]
    pub(super) fn turn_on(&mut self, options: Options) {
        self.options = self.options | options;
    }

    pub(super) fn turn_off(&mut self, options: Options) {
        self.options = self.options.without(options);
    }

    #[inline]
    pub(super) fn oldest(&self) -> Option<usize> {
        self.by_age.oldest()
    }

    /// The same options, with no objects.
    pub(super) fn emptied(self) -> Self {
        Self { by_age: AgeOrder::EMPTY, ..self }
    }
}

pub(super) struct SideTables {
    /// The options whose tables have `span` entries. The others have none.
    in_use: Options,
    /// At least the number of slots.
    span: usize,
    owners: Column<PrefabIndex>,
    ages: AgeLinks,
    timers: Timers,
    visits: Visits,
    unloaded: Unloaded,
    /// Where in its free list each slot may be.
    positions: Column<u32>,
    events: Events,
}

impl SideTables {
    pub(super) fn new() -> Self {
        Self {
            in_use: Options::VISITED,
            span: 0,
            owners: Column::default(),
            ages: AgeLinks::default(),
            timers: Timers::default(),
            visits: Visits::default(),
            unloaded: Unloaded::new(),
            positions: Column::default(),
            events: Events::default(),
        }
    }

    /// Each table by slot, with the option that needs it.
    fn tables(&mut self) -> [(Options, &mut dyn Table); 6] {
        let Self {
            in_use: _,
            span: _,
            owners,
            ages,
            timers,
            visits,
            unloaded,
            positions,
            events: _,
        } = self;
        [
            (Options::SHARED, owners),
            (Options::AGE_ORDER, ages.table()),
            (Options::DEADLINES, timers),
            (Options::VISITED, visits),
            (Options::UNLOADED, unloaded),
            (Options::MIRROR, positions),
        ]
    }

    pub(super) fn copy_from(&mut self, source: &Self, now: u64) {
        let Self { in_use, span, owners, ages, timers, visits, unloaded, positions, events } = self;
        (*in_use, *span) = (source.in_use, source.span);
        owners.copy_from(&source.owners);
        ages.copy_from(&source.ages);
        timers.copy_from(&source.timers, now);
        visits.restart(source.span);
        unloaded.copy_from(&source.unloaded);
        positions.copy_from(&source.positions);
        events.copy_from(&source.events);
    }

    /// The same tables in use, with no slots.
    pub(super) fn emptied(&self) -> Self {
        let mut tables = Self { in_use: self.in_use, ..Self::new() };
        tables.events.reset_as(&self.events);
        tables
    }

    /// Forgets the live objects, whose slots are `live`, and the unloaded slots. It ends any visit
    /// and `advance`, and drops the events. What is known of the stored objects stays.
    pub(super) fn clear(&mut self, live: &Bitset) {
        let Self {
            in_use: _,
            span,
            owners: _,
            ages: _,
            timers,
            visits,
            unloaded,
            positions: _,
            events,
        } = self;
        timers.clear(live);
        visits.restart(*span);
        unloaded.clear_slots();
        events.clear();
    }

    /// Enters a newly live object in the tables that its prefab uses.
    #[inline(always)]
    pub(super) fn note_spawn(&mut self, prefab: &mut PrefabTables, handle: RawHandle, now: u64) {
        if prefab.needs_spawns() {
            self.insert(prefab, handle, now);
        }
    }

    /// Out of line, so that archetypes share it and a spawn's own code stays in registers.
    #[inline(never)]
    fn insert(&mut self, prefab: &mut PrefabTables, handle: RawHandle, now: u64) {
        let (options, slot) = (prefab.options, handle.index());
        if options.has(Options::AGE_ORDER) {
            self.ages.push_newest(&mut prefab.by_age, slot);
        }
        if options.has(Options::LIFETIME) {
            self.timers.set(slot, now.saturating_add(prefab.lifetime), now);
        }
        if options.has(Options::VISITED) && !self.visits.note_spawn(slot) {
            prefab.turn_off(Options::VISITED);
        }
        if options.has(Options::EVENTS) {
            self.events.push(handle, None);
        }
    }

    /// Takes a live object out of the tables that its prefab uses.
    #[inline(always)]
    pub(super) fn note_release(
        &mut self,
        prefab: &mut PrefabTables,
        handle: RawHandle,
        cause: Cause,
    ) {
        if prefab.needs_releases() {
            self.remove(prefab, handle, Some(cause));
        }
    }

    /// With no cause, it undoes the last `note_spawn`.
    #[inline(never)]
    pub(super) fn remove(
        &mut self,
        prefab: &mut PrefabTables,
        handle: RawHandle,
        cause: Option<Cause>,
    ) {
        let (options, slot) = (prefab.options, handle.index());
        if options.has(Options::AGE_ORDER) {
            self.ages.unlink(&mut prefab.by_age, slot);
        }
        if options.has(Options::DEADLINES) {
            self.timers.cancel(slot);
        }
        if options.has(Options::EVENTS) {
            match cause {
                Some(_) => self.events.push(handle, cause),
                None => self.events.forget_last(),
            }
        }
    }

    /// Panics unless the tables agree with `slots`, and with the part of each prefab.
    pub(super) fn check(&self, slots: &SlotTable, prefabs: &[PrefabTables]) {
        let Self {
            in_use,
            span,
            owners,
            ages,
            timers,
            visits: _,
            unloaded,
            positions: _,
            events: _,
        } = self;
        assert!(*span >= slots.count());
        assert_eq!(owners.len(), if in_use.has(Options::SHARED) { *span } else { 0 });
        timers.check();
        assert_eq!(
            unloaded.iter().filter(|&slot| slot < slots.count() && slots.is_vacant(slot)).count(),
            unloaded.count()
        );
        assert!(
            (0..slots.count())
                .all(|slot| unloaded.contains(slot) || !unloaded.is_placeholder(slot))
        );
        for slot in (0..*span).filter(|&slot| timers.deadline(slot).is_some()) {
            let is_timed = prefabs[self.owner(slot).get()].options.has(Options::DEADLINES);
            assert!(is_timed && slots.live().contains(slot), "timer of slot {slot}");
        }
        for (index, prefab) in prefabs.iter().enumerate() {
            assert_eq!(prefab.options.has(Options::SHARED), prefabs.len() > 1);
            assert_eq!(prefab.options.has(Options::EVENTS), in_use.has(Options::EVENTS));
            assert!(prefab.options.has(Options::SHRUNK) || slots.ceiling().is_none());
            let own =
                |&slot: &usize| slots.live().contains(slot) && self.owner(slot).get() == index;
            let ordered =
                (0..slots.count()).filter(own).filter(|_| prefab.options.has(Options::AGE_ORDER));
            let len = ordered.clone().count();
            ages.check(prefab.by_age, len);
            let mut listed: alloc::vec::Vec<_> = self.oldest_first(prefab, len).collect();
            listed.sort_unstable();
            assert!(ordered.eq(listed), "age order");
        }
    }
}

/// Their sizes.
impl SideTables {
    pub(super) fn in_use(&self) -> Options {
        self.in_use
    }

    /// Puts the tables of `options` to use too, and makes them all span `room`. A refusal changes
    /// nothing but spare capacity.
    pub(super) fn try_grow(&mut self, options: Options, room: Room) -> Result<(), TryReserveError> {
        let room = if room.needed() < self.span { Room::exactly(self.span) } else { room };
        let in_use = self.in_use | options;
        for (_, table) in self.tables().into_iter().filter(|(need, _)| in_use.has(*need)) {
            table.try_reserve(room)?;
        }
        self.in_use = in_use;
        self.resize(room.needed());
        Ok(())
    }

    fn resize(&mut self, span: usize) {
        let in_use = self.in_use;
        self.span = span;
        for (_, table) in self.tables().into_iter().filter(|(need, _)| in_use.has(*need)) {
            table.resize(span);
        }
    }

    /// Gives back all memory but that of `slots` slots.
    pub(super) fn shrink_to(&mut self, slots: usize) {
        self.resize(slots);
        self.tables().into_iter().for_each(|(_, table)| table.shrink_to_fit());
    }
}

/// What one table does outside a spawn or a release.
impl SideTables {
    #[inline(always)]
    pub(super) fn owner(&self, slot: usize) -> PrefabIndex {
        if slot < self.owners.len() { self.owners[slot] } else { PrefabIndex::FIRST }
    }

    pub(super) fn set_owner(&mut self, slot: usize, prefab: PrefabIndex) {
        if let Some(owner) = self.owners.get_mut(slot) {
            *owner = prefab;
        }
    }

    /// Trades what is known of the objects of two vacant slots.
    pub(super) fn swap_parked(&mut self, a: usize, b: usize) {
        let facts = |slot| {
            (self.owner(slot), self.unloaded.contains(slot), self.unloaded.is_placeholder(slot))
        };
        for (slot, (owner, is_unloaded, is_placeholder)) in [(a, facts(b)), (b, facts(a))] {
            self.set_owner(slot, owner);
            self.unloaded.set(slot, is_unloaded);
            self.unloaded.set_placeholder(slot, is_placeholder);
        }
    }

    #[inline]
    pub(super) fn unloaded(&self) -> &Unloaded {
        &self.unloaded
    }

    pub(super) fn positions(&mut self) -> &mut [u32] {
        &mut self.positions
    }

    /// A set that spans the slots, for use while no visit is running.
    pub(super) fn scratch(&mut self) -> &mut Bitset {
        self.visits.scratch()
    }

    pub(super) fn unloaded_mut(&mut self) -> &mut Unloaded {
        &mut self.unloaded
    }

    pub(super) fn oldest_first(&self, prefab: &PrefabTables, live: usize) -> ByAge<'_> {
        self.ages.oldest_first(prefab.by_age, live)
    }

    pub(super) fn push_newest(&mut self, prefab: &mut PrefabTables, slot: usize) {
        self.ages.push_newest(&mut prefab.by_age, slot);
    }

    #[inline]
    pub(super) fn timers(&self) -> &Timers {
        &self.timers
    }

    /// The timers must be in use.
    #[inline(always)]
    pub(super) fn set_deadline(
        &mut self,
        prefab: &mut PrefabTables,
        slot: usize,
        deadline: u64,
        now: u64,
    ) {
        prefab.turn_on(Options::DEADLINES);
        self.timers.set(slot, deadline, now);
    }

    #[inline]
    pub(super) fn cancel_deadline(&mut self, slot: usize) {
        self.timers.cancel(slot);
    }

    #[inline]
    pub(super) fn queue_due(&mut self, now: u64) {
        self.timers.queue_due(now);
    }

    #[inline]
    pub(super) fn next_due(&mut self) -> Option<usize> {
        self.timers.next_due()
    }

    pub(super) fn begin_visit<'a>(
        &mut self,
        prefabs: impl Iterator<Item = &'a mut PrefabTables>,
    ) -> Cursor {
        prefabs.for_each(|prefab| prefab.turn_on(Options::VISITED));
        self.visits.begin()
    }

    #[inline]
    pub(super) fn next_to_visit(&self, cursor: &mut Cursor, live: &Bitset) -> Option<usize> {
        self.visits.next(cursor, live)
    }

    pub(super) fn record_events<'a>(
        &mut self,
        prefabs: impl Iterator<Item = &'a mut PrefabTables>,
        capacity: usize,
    ) -> Result<(), TryReserveError> {
        self.events.try_reserve(capacity)?;
        self.in_use = self.in_use | Options::EVENTS;
        prefabs.for_each(|prefab| prefab.turn_on(Options::EVENTS));
        Ok(())
    }

    pub(super) fn stop_events<'a>(&mut self, prefabs: impl Iterator<Item = &'a mut PrefabTables>) {
        self.events.stop();
        self.in_use = self.in_use.without(Options::EVENTS);
        prefabs.for_each(|prefab| prefab.turn_off(Options::EVENTS));
    }

    pub(super) fn shrink_events(&mut self) {
        self.events.shrink();
    }

    #[inline]
    pub(super) fn next_event(&mut self) -> Option<RawEvent> {
        self.events.pop()
    }
}
