//! The ledger's part in a spawn at a given handle.

use super::{Ledger, Options, PrefabIndex, Swap};
use crate::error::ReserveError;
use crate::handle::RawHandle;

impl Ledger {
    pub(crate) fn set_max_gap(&mut self, slots: usize) {
        self.slots.set_max_gap(slots);
    }

    #[inline]
    pub(crate) fn reserve_positions(&mut self) -> Result<(), ReserveError> {
        self.ensure_tables(Options::MIRROR)
    }

    /// Makes `handle` the next that `prefab` issues. The handle was admitted, its slot exists, and
    /// the prefab has a free slot, whose object changes places with the one in the handle's.
    pub(crate) fn make_next(&mut self, prefab: PrefabIndex, handle: RawHandle) -> Swap {
        let (slot, owner) = (handle.index(), self.owner(handle.index()));
        if self.slots.is_above_ceiling(slot) {
            self.lift_ceiling();
        }
        let is_listed = self.is_parked(slot);
        let positions = self.tables.positions();
        let depth = is_listed.then(|| self.prefabs[owner.get()].free.depth_of(slot, positions));
        let top = self.prefabs[prefab.get()].replace_free(0, slot, positions);
        if let Some(depth) = depth {
            self.prefabs[owner.get()].replace_free(depth, top, positions);
        }
        self.tables.swap_parked(top, slot);
        self.slots.skip_to(handle);
        Swap { from: top, to: if is_listed && owner == prefab { top } else { slot } }
    }

    /// Another pool chooses a mirror's slots, so steering them is of no use.
    fn lift_ceiling(&mut self) {
        for slot in self.slots.spare(0).rev().filter(|&slot| !self.tables.unloaded().contains(slot))
        {
            self.prefabs[self.tables.owner(slot).get()].free.recall(slot);
        }
        self.slots.set_ceiling(None);
    }
}
