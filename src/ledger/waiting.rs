//! The generations that a save had for prefabs which are not registered yet.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Ledger;
use super::record::{PrefabRecord, Record};
use crate::handle::Origin;
use crate::slots::SlotRecord;

/// As a saved prefab's count of replacements, it says that the prefab was still waiting when it was saved.
const NEVER_REGISTERED: u32 = u32::MAX;

/// The pools of a save that no pool of the multi-pool took, as their generations and their prefabs' names.
/// A pool whose first prefab has one of those names goes on from there, so that old handles stay stale.
///
/// A pool that does so leaves the list as it is. So the multi-pool, its pools and its checkpoints can share
/// one, and a pool that a rewind has emptied finds the same generations again.
#[derive(Clone, Default)]
pub(crate) struct WaitingPools(Option<Arc<Vec<Record>>>);

impl WaitingPools {
    fn records(&self) -> &[Record] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    /// Adds an audited pool that has no objects.
    pub(crate) fn add(&mut self, pool: Record) {
        if pool.slots.steps.is_empty() {
            return;
        }
        let name_only = |PrefabRecord { name, .. }| PrefabRecord {
            name,
            replacements: NEVER_REGISTERED,
            ..PrefabRecord::default()
        };
        let waiting = Record {
            slots: SlotRecord { count: 0, ..pool.slots },
            prefabs: pool.prefabs.into_iter().map(name_only).collect(),
            ..Record::default()
        };
        Arc::make_mut(self.0.get_or_insert_default()).push(waiting);
    }

    /// The generations for a pool whose first prefab is called `name`, and so would start at `origin`.
    pub(super) fn find(&self, name: &str, origin: Origin) -> Option<&SlotRecord> {
        let has_name = |record: &Record| record.prefabs.iter().any(|own| *own.name == *name);
        let waits = |record: &&Record| has_name(record) || record.has_only(origin.first());
        self.records().iter().find(waits).map(|record| &record.slots)
    }

    /// Those that none of `pools` has registered a prefab of.
    pub(crate) fn unclaimed<'a>(
        &self,
        pools: impl Iterator<Item = &'a Ledger> + Clone,
    ) -> impl Iterator<Item = &Record> {
        let is_claimed = |record: &Record, pool: &Ledger| {
            record.prefabs.iter().any(|own| pool.prefabs.registered(&own.name).is_some())
                || !pool.is_blank() && record.has_only(pool.slots.origin())
        };
        self.records().iter().filter(move |own| !pools.clone().any(|pool| is_claimed(own, pool)))
    }
}

impl Record {
    /// Whether it was saved as one of the [`WaitingPools`].
    #[cfg(feature = "serde")]
    pub(crate) fn is_waiting(&self) -> bool {
        let is_name_only = |own: &PrefabRecord| own.replacements == NEVER_REGISTERED;
        self.slots.count == 0
            && !self.slots.steps.is_empty()
            && self.prefabs.iter().all(is_name_only)
    }

    /// Whether it was saved with no names, and with this origin, which is all that is left of the first.
    fn has_only(&self, origin: u32) -> bool {
        self.prefabs.is_empty() && self.slots.origin == origin
    }
}
