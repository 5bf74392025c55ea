//! Objects that are out of play, and keep their handles.

use super::{Caller, Ledger, Options, Store};
use crate::error::HandleError;
use crate::handle::RawHandle;
use crate::prefab::Cause;

impl Ledger {
    #[track_caller]
    pub(crate) fn suspend(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        let slot = self.find(handle)?;
        self.slots.prepare_to_hold();
        self.slots.hold(slot);
        let state = &mut self.prefabs[self.tables.stock.owner(slot)];
        state.suspended += 1;
        // Out of the age order, it cannot be recycled.
        if state.options().has(Options::AGE_ORDER) {
            self.tables.ages.unlink(&mut state.by_age, slot);
        }
        if let Some(ticks_left) = self.tables.timers.ticks_left(slot) {
            self.tables.timers.pause(slot, ticks_left);
        }
        Ok(())
    }

    pub(crate) fn resume(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        if !self.slots.is_held(handle) {
            return Err(self.find(handle).err().unwrap_or(HandleError::Live));
        }
        self.resume_slot(handle.index());
        Ok(())
    }

    pub(super) fn resume_slot(&mut self, slot: usize) {
        self.slots.unhold(slot);
        let state = &mut self.prefabs[self.tables.stock.owner(slot)];
        state.suspended -= 1;
        if state.options().has(Options::AGE_ORDER) {
            self.tables.ages.push_newest(&mut state.by_age, slot);
        }
        if let Some(ticks_left) = self.tables.timers.paused(slot) {
            self.tables.timers.set_after(slot, ticks_left);
        }
        if self.tables.common.has(Options::VISITED) {
            self.tables.visits.note_spawn(slot);
        }
    }

    /// Releases the object of a handle that is not live, if it is suspended.
    #[cold]
    #[inline(never)]
    pub(crate) fn release_suspended(
        &mut self,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<(), HandleError> {
        if !self.slots.is_held(handle) {
            return Err(self.why_refused(handle));
        }
        self.resume_slot(handle.index());
        self.release_slot(handle.index(), Cause::Released, store, caller);
        Ok(())
    }
}
