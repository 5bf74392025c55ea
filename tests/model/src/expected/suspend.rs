//! What suspending and resuming should do.

use spawnpool::{Cause, HandleError};

use super::Expected;

impl Expected {
    pub fn is_suspended(&self, slot: usize) -> bool {
        self.suspended.contains_key(&slot)
    }

    /// The handle of a suspended slot.
    pub fn suspended_handle(&self, slot: usize) -> u64 {
        self.handle(slot).wrapping_sub(1 << 32)
    }

    pub(super) fn suspended_slot(&self, handle: u64) -> Option<usize> {
        self.suspended.keys().copied().find(|&slot| self.suspended_handle(slot) == handle)
    }

    pub(super) fn suspended_of(&self, prefab: usize) -> impl Iterator<Item = usize> {
        self.suspended.keys().copied().filter(move |&slot| self.objects[slot].prefab == prefab)
    }

    /// The objects that count toward a prefab's limit.
    pub fn taken(&self, prefab: usize) -> usize {
        self.states[&prefab].oldest_first.len() + self.suspended_of(prefab).count()
    }

    pub fn suspend(&mut self, handle: u64) -> Result<(), HandleError> {
        let slot = self.find(handle)?;
        let ticks_left = self.objects[slot].deadline.map(|at| at.saturating_sub(self.now));
        self.suspended.insert(slot, ticks_left);
        self.steps[slot] += 1;
        self.objects[slot].set_deadline(None);
        self.state(self.objects[slot].prefab).oldest_first.retain(|&other| other != slot);
        Ok(())
    }

    pub fn resume(&mut self, handle: u64) -> Result<(), HandleError> {
        let Some(slot) = self.suspended_slot(handle) else {
            return self.find(handle).and(Err(HandleError::Live));
        };
        let ticks_left = self.suspended.remove(&slot).unwrap();
        self.steps[slot] -= 1;
        self.objects[slot].set_deadline(ticks_left.map(|ticks| self.now.saturating_add(ticks)));
        self.state(self.objects[slot].prefab).oldest_first.push(slot);
        Ok(())
    }

    /// Releases the object in a slot that is live or suspended.
    pub(super) fn release_spawned(&mut self, slot: usize) {
        if self.is_suspended(slot) {
            self.resume(self.suspended_handle(slot)).unwrap();
        }
        self.release(slot, Cause::Released);
    }

    pub fn release_handle(&mut self, handle: u64) -> Result<(), HandleError> {
        let slot = self.suspended_slot(handle).map_or_else(|| self.find(handle), Ok)?;
        self.release_spawned(slot);
        Ok(())
    }
}
