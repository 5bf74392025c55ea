//! What the ledger keeps for each prefab.

use alloc::sync::Arc;

use super::tables::{Options, PrefabTables};
use crate::prefab::Policy;
use crate::slots::FreeList;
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
    /// The policy's limit, in the form that every spawn compares with.
    most_live: usize,
    pub(super) free: FreeList,
    /// Its objects: live, parked and retired.
    pub(super) objects: usize,
    pub(super) counters: Counters,
    pub(super) tables: PrefabTables,
}

impl PrefabState {
    pub(super) fn new(name: Arc<str>, tag: u32, policy: Policy, tables: PrefabTables) -> Self {
        let (most_live, free, counters) =
            (policy.most_live(), FreeList::new(), Counters::default());
        Self { name, tag, policy, most_live, free, objects: 0, counters, tables }
    }

    pub(super) fn policy(&self) -> Policy {
        self.policy
    }

    #[inline(always)]
    pub(super) fn options(&self) -> Options {
        self.tables.options()
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.free.taken() >= self.most_live
    }

    /// The objects that may yet be spawned.
    #[inline]
    pub(super) fn below_limit(&self) -> usize {
        self.most_live - self.free.taken()
    }

    /// The objects that it may still build. A save can bring more than its limit, if some are parked.
    pub(super) fn headroom(&self) -> usize {
        self.most_live.saturating_sub(self.free.usable())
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
        let Self { name, tag, policy, most_live, free, objects, counters, tables } = self;
        name.clone_from(&source.name);
        free.copy_from(&source.free);
        (*tag, *policy, *most_live) = (source.tag, source.policy, source.most_live);
        (*objects, *counters, *tables) = (source.objects, source.counters, source.tables);
    }
}
