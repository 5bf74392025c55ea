//! A pool's bookkeeping. It never sees an object, so it is compiled once.
//!
//! The ledger has four parts, each of which guards its own state. Its methods are the operations
//! that span them, and each is whole: it leaves the ledger sound, and calls on the [`Store`] for
//! whatever the objects need.

mod ages;
mod callers;
pub(crate) mod copy;
mod drop;
mod events;
mod mirror;
mod moves;
mod numbers;
mod play;
mod prefab;
mod prefabs;
mod queues;
pub(crate) mod record;
mod register;
mod size;
mod stored;
mod tables;
mod timers;
mod visits;
mod waiting;

use alloc::vec;
use alloc::vec::Vec;

pub(crate) use self::ages::ByAge;
pub(crate) use self::callers::Caller;
pub(crate) use self::drop::LastReleases;
pub(crate) use self::events::RawEvent;
pub(crate) use self::play::{Abort, Refusal, Spawned};
#[cfg(feature = "serde")]
pub(crate) use self::prefab::PrefabState;
pub(crate) use self::prefabs::{Awake, PrefabIndex, Prefabs, Sequence};
use self::queues::Loans;
pub(crate) use self::queues::{ApplyingQueue, Share};
pub(crate) use self::register::Lineage;
use self::tables::{Options, Tables};
use self::timers::Timers;
pub(crate) use self::visits::Visit;
pub(crate) use self::waiting::WaitingPools;
use crate::error::HandleError;
use crate::handle::{Origin, RawHandle};
use crate::policy::Cause;
use crate::report::Stats;
use crate::slots::{SlotState, SlotTable};
use crate::support::Room;

/// A pool's objects, with their type forgotten. It is all the code that an archetype adds to what is
/// off the hot paths.
///
/// A factory, a hook or a `Drop` may panic, so the ledger is sound whenever it runs one.
pub(crate) trait Store {
    /// Says whether it could.
    fn try_reserve(&mut self, room: Room) -> bool;
    fn shrink_to_fit(&mut self);
    fn len(&self) -> usize;

    /// Builds `count` objects at the end.
    fn push_new(&mut self, prefab: PrefabIndex, count: usize);
    /// Whether it knows how to make a `T::default()`.
    fn has_default(&self) -> bool;
    /// Puts a default at `slot`, which may be the next new one, if it knows how.
    fn put_default(&mut self, slot: usize);
    /// Builds an object in place of the one at `slot`, and lets `commit` note that. Only then does it
    /// destroy the old one, with the `on_destroy` of `old_maker`.
    fn replace(
        &mut self,
        slot: usize,
        prefab: PrefabIndex,
        old_maker: Option<PrefabIndex>,
        commit: &mut dyn FnMut(),
    );
    fn swap(&mut self, a: usize, b: usize);
    /// Drops the objects from `end` on.
    fn truncate(&mut self, end: usize);
    fn run_on_spawn(&mut self, slot: usize, prefab: PrefabIndex);
    fn run_on_release(&mut self, slot: usize, prefab: PrefabIndex, cause: Cause);
    /// For an object that is parked with no `on_release`: after a panic in its spawn, or by a rewind.
    fn drop_unkept(&mut self, slot: usize, prefab: PrefabIndex);

    fn run_on_destroy(&mut self, slot: usize, prefab: PrefabIndex);
}

pub(crate) struct Ledger {
    slots: SlotTable,
    prefabs: Prefabs,
    tables: Tables,
    loans: Loans,
    lineage: Lineage,
    last_releases: LastReleases,
}

impl Ledger {
    /// A ledger that waits for its first prefab, whose name it will take.
    pub(crate) fn new() -> Self {
        let slots = SlotTable::new(Origin::new(0));
        Self {
            slots,
            prefabs: Prefabs::default(),
            tables: Tables::new(),
            loans: Loans::default(),
            lineage: Lineage::default(),
            last_releases: LastReleases::Originals,
        }
    }

    pub(crate) fn slots(&self) -> &SlotTable {
        &self.slots
    }

    pub(crate) fn prefabs(&self) -> &Prefabs {
        &self.prefabs
    }

    pub(crate) fn timers(&self) -> &Timers {
        &self.tables.timers
    }

    /// The time as a save has it. A pool with no prefab has none yet: its first one starts the clock.
    pub(crate) fn clock(&self) -> u64 {
        if self.prefabs.order().is_empty() { 0 } else { self.tables.timers.now() }
    }

    /// Whether it has no prefab, and has never had a slot. It then has no name yet either.
    fn is_blank(&self) -> bool {
        self.prefabs.order().is_empty() && self.slots.generations().is_empty()
    }

    /// The number of live objects.
    pub(crate) fn len(&self) -> usize {
        self.prefabs.taken() - self.slots.held().len()
    }

    /// The prefab of a slot that has one.
    pub(crate) fn owner(&self, slot: usize) -> PrefabIndex {
        self.tables.stored.owner(slot)
    }

    /// Whether the object in `slot` was built here, and has hooks that a copy would not get.
    pub(crate) fn is_original(&self, slot: usize) -> bool {
        self.tables.stored.maker_of_original(slot).is_some()
    }

    /// Whether a release can make some prefab's object let go of what it holds.
    pub(crate) fn cleans_at_release(&self) -> bool {
        self.tables.in_use().has(Options::RELEASE_HOOK)
    }

    /// The slot of a stored object that is out of play, and of a prefab that cleans at release.
    pub(crate) fn find_clean_object(&self) -> Option<usize> {
        let parked = self.prefabs.in_order().filter_map(|state| state.free.peek());
        let leftovers = self.slots.count()..self.tables.stored.len();
        let cleans = |prefab| self.prefabs[prefab].options().has(Options::RELEASE_HOOK);
        let mut candidates = parked.chain(self.slots.lent().first()).chain(leftovers);
        candidates.find(|&slot| self.tables.stored.maker(slot).is_some_and(cleans))
    }

    /// The slot of a live handle.
    #[inline]
    pub(crate) fn find(&self, handle: RawHandle) -> Result<usize, HandleError> {
        if self.slots.contains(handle) { Ok(handle.index()) } else { Err(self.why_refused(handle)) }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn why_refused(&self, handle: RawHandle) -> HandleError {
        match self.slots.why_refused(handle) {
            // The slot stays lent until something notices that its queue was dropped.
            HandleError::Pending if self.is_abandoned(handle.index()) => HandleError::Stale,
            HandleError::Detached => HandleError::Suspended,
            error => error,
        }
    }

    /// A prefab's live slots, the lowest first.
    pub(crate) fn live_of(&self, prefab: PrefabIndex) -> impl DoubleEndedIterator<Item = usize> {
        self.slots.live().words().flat_map(move |word| self.tables.stored.owned_by(prefab, word))
    }

    /// A prefab's live slots, if it keeps age order.
    pub(crate) fn oldest_first(&self, prefab: PrefabIndex) -> Option<ByAge<'_>> {
        let state = &self.prefabs[prefab];
        let by_age = || self.tables.ages.oldest_first(state.by_age, state.live());
        state.options().has(Options::AGE_ORDER).then(by_age)
    }

    /// A prefab's live slots by age, unless that is their rising order. A save cannot tell a prefab
    /// whose slots rise with age from one that keeps no ages, so nothing else may.
    pub(crate) fn ages_unless_rising(&self, prefab: PrefabIndex) -> Option<ByAge<'_>> {
        self.oldest_first(prefab).filter(|slots| !slots.clone().is_sorted())
    }

    /// Panics unless every invariant holds, in a pool that has `stored` objects.
    pub(crate) fn check(&self, stored: usize) {
        self.slots.check();
        self.tables.check();
        assert!(stored == self.tables.stored.len() && stored >= self.slots.count());
        assert_eq!(self.len(), self.prefabs.stats().live);
        assert!(self.prefabs.taken() <= self.prefabs.peak());

        let mut listings = vec![None; self.slots.count()];
        let mut list = |slot: usize, listing: (SlotState, PrefabIndex)| {
            assert!(listings[slot].replace(listing).is_none(), "slot {slot} is listed twice");
        };
        for prefab in self.prefabs.all() {
            let free = &self.prefabs[prefab].free;
            free.free().iter().for_each(|&slot| list(slot as usize, (SlotState::Parked, prefab)));
            self.oldest_first(prefab)
                .into_iter()
                .flatten()
                .for_each(|slot| list(slot, (SlotState::Live, prefab)));
        }
        for (prefab, slot) in self.lent_slots() {
            list(slot as usize, (SlotState::Lent, prefab));
        }

        let mut states = Vec::from_iter(self.prefabs.all().map(|_| Vec::new()));
        for (slot, listing) in listings.into_iter().enumerate() {
            let state = self.slots.state(slot);
            let prefab = self.owner(slot);
            let options = self.prefabs[prefab].options() | self.tables.common;
            let is_listed = match state {
                SlotState::Live => options.has(Options::AGE_ORDER),
                SlotState::Parked | SlotState::Lent => true,
                SlotState::Held | SlotState::Unloaded | SlotState::Retired | SlotState::Absent => {
                    false
                }
            };
            assert_eq!(listing, is_listed.then_some((state, prefab)), "the listing of slot {slot}");
            if self.tables.timers.deadline(slot).is_some() {
                assert!(
                    state == SlotState::Live && options.has(Options::DEADLINES),
                    "timer {slot}"
                );
            }
            if self.tables.timers.paused(slot).is_some() {
                assert!(
                    state == SlotState::Held && options.has(Options::DEADLINES),
                    "timer {slot}"
                );
            }
            if state != SlotState::Unloaded {
                assert_eq!(self.tables.stored.maker(slot), Some(prefab), "a filler is in use");
                states[prefab.get()].push(state);
            }
        }
        self.prefabs.all().zip(states).for_each(|(prefab, own)| self.check_prefab(prefab, &own));
    }

    /// Checks a prefab whose slots are in `states`.
    fn check_prefab(&self, prefab: PrefabIndex, states: &[SlotState]) {
        let own = &self.prefabs[prefab];
        let count = |state| states.iter().filter(|&&other| other == state).count();
        let live = count(SlotState::Live);
        let taken = live + own.suspended;
        assert_eq!(own.suspended, count(SlotState::Held));
        assert_eq!(
            [own.free.slot_count(), own.free.taken(), own.free.lent(), own.free.retired()],
            [states.len(), taken, count(SlotState::Lent), count(SlotState::Retired)]
        );
        assert!(taken <= own.policy().most_live() && taken <= own.peak());
        assert!(own.peak() <= self.prefabs.peak());
        assert!(!self.prefabs.is_dormant(prefab) || own.stats() == Stats::default());

        let options = own.options() | self.tables.common;
        assert_eq!(options.has(Options::SHARED), self.prefabs.all().count() > 1);
        let keeps_ages = own.policy().recycles() || options.has(Options::ALWAYS_AGE_ORDER);
        assert_eq!(options.has(Options::AGE_ORDER), keeps_ages);
        self.tables.ages.check(own.by_age, if keeps_ages { live } else { 0 });
    }
}
