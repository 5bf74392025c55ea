//! Taking a handle that was issued beforehand: by another container, or to a queue.

use super::generation::LIFESPAN;
use super::{MAX_SLOTS, SlotTable};
use crate::error::SpawnAtError;
use crate::handle::RawHandle;

pub(super) const DEFAULT_MAX_GAP: usize = 1 << 16;

impl SlotTable {
    pub(crate) fn set_max_gap(&mut self, slots: usize) {
        self.max_gap = slots;
    }

    /// Checks that `handle` may be made live.
    pub(crate) fn admit(&self, handle: RawHandle) -> Result<(), SpawnAtError<RawHandle>> {
        let (slot, steps) = (handle.index(), self.origin.steps_to(handle.generation()));
        let current = self.generations.get(slot).map_or(0, |&own| self.origin.steps_to(own));
        let (gap, max_gap) = (slot.saturating_sub(self.count), self.max_gap);
        Err(if handle.is_null() {
            SpawnAtError::Null
        } else if steps > LIFESPAN || slot >= MAX_SLOTS {
            SpawnAtError::Foreign
        } else if current == LIFESPAN {
            SpawnAtError::Retired
        } else if steps < current {
            SpawnAtError::Stale
        } else if let Some(holder) = self.handle_at(slot) {
            SpawnAtError::Occupied { holder }
        } else if gap > max_gap {
            SpawnAtError::TooFar { gap, max_gap }
        } else {
            return Ok(());
        })
    }

    /// Moves a vacant slot on by one use, and returns the handle that this leaves out.
    pub(crate) fn skip_next(&mut self, slot: usize) -> RawHandle {
        let handle = self.handle(slot);
        self.generations[slot] = handle.generation().wrapping_add(1);
        handle
    }

    /// Whether the slot of a skipped handle has not been used since.
    pub(crate) fn was_last_skipped(&self, handle: RawHandle) -> bool {
        self.generations[handle.index()] == handle.generation().wrapping_add(1)
    }

    /// Makes `handle`, which was admitted or last skipped, the next that its slot issues.
    pub(crate) fn skip_to(&mut self, handle: RawHandle) {
        self.generations[handle.index()] = handle.generation() - 1;
    }
}
