//! What the ledger keeps for each prefab.

use alloc::sync::Arc;
use core::ops::Range;

use super::record::PrefabRecord;
use super::tables::{Options, PrefabTables};
use crate::handle::RawHandle;
use crate::prefab::Policy;
use crate::slots::record::widen;
use crate::slots::{FreeList, SlotTable, unused_end};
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counters {
    pub(crate) peak: usize,
    pub(crate) grown: u64,
    pub(crate) destroyed: u64,
    pub(crate) recycled: u64,
    pub(crate) rejected: u64,
}

impl Counters {
    pub(crate) fn stats(self, live: usize, parked: usize, retired: usize) -> Stats {
        let Self { peak, grown, destroyed, recycled, rejected } = self;
        let built = destroyed.saturating_add((live + parked + retired) as u64);
        Stats { live, parked, peak, retired, built, grown, destroyed, recycled, rejected }
    }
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
    /// Its parked objects that queues hold. They are not among the list's usable slots.
    pub(super) lent: usize,
    /// None of its objects that were set aside is in a lower slot. It only saves searching.
    pub(super) spare_from: usize,
    /// Those of these slots that are still unused are the bottom of `free`. It only saves searching.
    unused: Range<u32>,
    /// A rewind went back to before its registration. It has no objects, and is in no checkpoint.
    pub(super) is_dormant: bool,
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
            lent: 0,
            spare_from: 0,
            unused: 0..0,
            is_dormant: false,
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
        let (live, usable) = (self.free.taken(), self.free.usable() + self.lent);
        self.counters.stats(live, usable - live, self.objects - usable)
    }

    /// Adds a slot to the bottom of the free list.
    #[inline]
    pub(super) fn add_free(&mut self, slot: usize, slots: &SlotTable) {
        self.free.add(slot);
        let (is_unused, slot) = (slots.is_unused(slot), slot as u32);
        let start = if self.unused.end == slot { self.unused.start } else { slot };
        self.unused = if is_unused { start..slot + 1 } else { 0..0 };
    }

    /// Takes the next free slot off the list, and skips its next handle, which it returns. A slot
    /// with only that use left retires instead.
    pub(super) fn lend(&mut self, slots: &mut SlotTable) -> Option<RawHandle> {
        loop {
            let slot = self.free.pop()?;
            let handle = slots.skip_next(slot);
            self.free.retire();
            if self.unused.contains(&(slot as u32)) {
                self.unused = self.unused(slots);
            }
            if !slots.is_retired(slot) {
                self.lent += 1;
                return Some(handle);
            }
        }
    }

    /// Puts lent slots back on top of the list, in their order.
    pub(super) fn take_back(&mut self, lent: &[u32]) {
        self.lent -= lent.len();
        lent.iter().rev().for_each(|&slot| self.free.reinstate(slot as usize));
    }

    /// The same, at the bottom.
    pub(super) fn take_back_last(&mut self, lent: &[u32], slots: &SlotTable) {
        if !lent.is_empty() {
            self.take_back(lent);
            self.rearrange_free(slots, |free| free.sink(lent.len()));
        }
    }

    /// [`FreeList::replace`].
    pub(super) fn replace_free(
        &mut self,
        depth: usize,
        slot: usize,
        positions: &mut [u32],
    ) -> usize {
        let below = (self.free.free().len() - depth - 1) as u32;
        self.unused.start = self.unused.start.max(self.unused.end.saturating_sub(below));
        self.free.replace(depth, slot, positions)
    }

    /// Changes the free list in any other way than at its top or by `add_free`.
    pub(super) fn rearrange_free(&mut self, slots: &SlotTable, change: impl FnOnce(&mut FreeList)) {
        change(&mut self.free);
        self.unused = unused_end(self.free.free(), 0..0, |slot| slots.is_unused(slot));
    }

    /// The slots at the bottom of the free list that were never used, and follow each other.
    pub(super) fn unused(&self, slots: &SlotTable) -> Range<u32> {
        let known = &slots.generations()[widen(&self.unused)];
        let used = known.partition_point(|&generation| generation != slots.origin()) as u32;
        unused_end(self.free.free(), self.unused.start + used..self.unused.end, |slot| {
            slots.is_unused(slot)
        })
    }

    /// Takes on a record, but for its part in the side tables. The last `kept` of its unused slots
    /// are in place already.
    pub(super) fn restore(&mut self, record: &PrefabRecord, kept: usize) {
        let PrefabRecord { name: _, live, free, unused, set_aside, retired: _, counters } = record;
        self.free.restore(live.len(), set_aside.len(), free, unused.clone(), kept);
        (self.objects, self.counters, self.unused) =
            (record.objects(), *counters, unused.end - kept as u32..unused.end);
        (self.safe_count, self.peak_raised_by, self.spare_from) = (0, RawHandle::NULL, 0);
        (self.tables, self.lent) = (self.tables.emptied(), 0);
    }

    /// Takes back the generations of the unused slots that `restore` did not keep.
    pub(super) fn restore_unused(&mut self, record: &PrefabRecord, slots: &mut SlotTable) {
        slots.mark_unused(record.unused.start..self.unused.start);
        self.unused = record.unused.clone();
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
            lent,
            spare_from,
            unused,
            is_dormant,
            objects,
            counters,
            tables,
        } = self;
        name.clone_from(&source.name);
        (*unused, *is_dormant) = (source.unused.clone(), source.is_dormant);
        free.copy_from(&source.free);
        *lent = source.lent;
        (*tag, *policy, *safe_count) = (source.tag, source.policy, source.safe_count);
        (*peak_raised_by, *spare_from) = (source.peak_raised_by, source.spare_from);
        (*objects, *counters, *tables) = (source.objects, source.counters, source.tables);
    }
}
