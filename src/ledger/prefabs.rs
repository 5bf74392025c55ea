//! What the ledger keeps for each prefab.

use alloc::sync::Arc;

use super::tables::{Options, PrefabTables};
use crate::handle::RawHandle;
use crate::prefab::Policy;
use crate::slots::{FreeList, SlotTable};
use crate::stats::Stats;

/// A prefab's place in its pool's order of registration. A pool always has a first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PrefabIndex(u32);

impl PrefabIndex {
    pub(crate) const FIRST: Self = Self(0);

    /// Memory runs out long before 2³² prefabs, each of which allocates.
    pub(crate) fn new(position: usize) -> Self {
        Self(position as u32)
    }

    #[inline(always)]
    pub(crate) fn get(self) -> usize {
        self.0 as usize
    }
}

/// The statistics that cannot be derived.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counters {
    pub(crate) peak: usize,
    pub(crate) grown: u64,
    pub(crate) destroyed: u64,
    pub(crate) recycled: u64,
    pub(crate) rejected: u64,
}

/// Adds one to a counter, which a save may have set to anything.
#[inline]
pub(super) fn count(counter: &mut u64) {
    *counter = counter.saturating_add(1);
}

/// A prefab's settings and its share of the slots.
pub(super) struct PrefabState {
    pub(super) name: Arc<str>,
    /// A hash of the pool's name and the prefab's, by which a foreign `PrefabId` is told.
    pub(super) tag: u32,
    policy: Policy,
    /// At most the lower of the peak and the limit, so that a spawn below it need test neither.
    safe_count: usize,
    /// The last spawn to raise the peak, which may yet be aborted.
    peak_raised_by: RawHandle,
    pub(super) free: FreeList,
    /// None of its objects that were set aside is in a lower slot. It only saves searching.
    pub(super) spare_from: usize,
    /// Its objects: live, parked and retired.
    pub(super) objects: usize,
    pub(super) counters: Counters,
    pub(super) tables: PrefabTables,
}

impl PrefabState {
    pub(super) fn new(name: Arc<str>, tag: u32, policy: Policy, tables: PrefabTables) -> Self {
        let (free, counters) = (FreeList::new(), Counters::default());
        Self {
            name,
            tag,
            policy,
            safe_count: 0,
            peak_raised_by: RawHandle::NULL,
            free,
            spare_from: 0,
            objects: 0,
            counters,
            tables,
        }
    }

    pub(super) fn policy(&self) -> Policy {
        self.policy
    }

    /// The tables that `policy` needs must be ready, and its limit must hold.
    pub(super) fn set_policy(&mut self, policy: Policy) {
        (self.policy, self.safe_count) = (policy, 0);
        self.tables.follow(&policy);
    }

    /// The parked objects that, with the live ones, make up its prewarm size.
    pub(super) fn parked_to_keep(&self) -> usize {
        self.policy.prewarm.saturating_sub(self.free.taken())
    }

    #[inline(always)]
    pub(super) fn options(&self) -> Options {
        self.tables.options()
    }

    /// Makes the next free slot live, if there is one and the limit allows it.
    #[inline(always)]
    pub(super) fn spawn(&mut self, slots: &mut SlotTable) -> Option<RawHandle> {
        let slot = self.free.peek()?;
        if self.free.taken() >= self.safe_count && !self.pass_safe_count(slots.handle(slot)) {
            return None;
        }
        self.free.pop_known();
        Some(slots.occupy(slot))
    }

    #[inline(always)]
    fn pass_safe_count(&mut self, handle: RawHandle) -> bool {
        if self.is_full() {
            return false;
        }
        self.safe_count = self.free.taken() + 1;
        if self.safe_count > self.counters.peak {
            (self.counters.peak, self.peak_raised_by) = (self.safe_count, handle);
        }
        true
    }

    /// Takes a spawn that failed out of the peak.
    pub(super) fn uncount(&mut self, handle: RawHandle) {
        if core::mem::replace(&mut self.peak_raised_by, RawHandle::NULL) == handle {
            (self.counters.peak, self.safe_count) = (self.counters.peak - 1, 0);
        }
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.free.taken() >= self.policy.most_live()
    }

    /// The objects that may yet be spawned.
    #[inline]
    pub(super) fn below_limit(&self) -> usize {
        self.policy.most_live() - self.free.taken()
    }

    /// The objects that it may still build. A save can bring more than its limit, if some are parked.
    pub(super) fn headroom(&self) -> usize {
        self.policy.most_live().saturating_sub(self.free.usable())
    }

    pub(super) fn stats(&self) -> Stats {
        let Counters { peak, grown, destroyed, recycled, rejected } = self.counters;
        let (live, usable) = (self.free.taken(), self.free.usable());
        let (parked, retired) = (usable - live, self.objects - usable);
        let built = destroyed.saturating_add(self.objects as u64);
        Stats { live, parked, peak, retired, built, grown, destroyed, recycled, rejected }
    }
}

impl Clone for PrefabState {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.name.clone(), self.tag, self.policy, self.tables);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self {
            name,
            tag,
            policy,
            safe_count,
            peak_raised_by,
            free,
            spare_from,
            objects,
            counters,
            tables,
        } = self;
        name.clone_from(&source.name);
        free.copy_from(&source.free);
        (*tag, *policy, *safe_count) = (source.tag, source.policy, source.safe_count);
        (*peak_raised_by, *spare_from) = (source.peak_raised_by, source.spare_from);
        (*objects, *counters, *tables) = (source.objects, source.counters, source.tables);
    }
}
