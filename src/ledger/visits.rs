//! What a pool knows of the visits that are running on it.

use alloc::sync::Arc;

use crate::slots::{Bitset, SlotTable, Word};
use crate::support::Table;

#[derive(Default)]
pub(super) struct Visits {
    /// Each running visit holds a clone, so that none has to say when it ends. A depth counter
    /// would go wrong when the visitor panics, or swaps the pool for another.
    token: Arc<()>,
    /// Since the outermost visit began.
    spawned_during_visit: Bitset,
    /// The token's address while that has no member, and otherwise 0. A step then needs one test.
    undisturbed: usize,
}

/// One running visit.
pub(crate) struct Visit {
    token: Arc<()>,
}

impl Visit {
    fn address(&self) -> usize {
        Arc::as_ptr(&self.token).addr()
    }
}

impl Visits {
    fn is_running(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    /// Also returns the first word of slots. It is apart, so that it can stay in registers.
    pub(super) fn begin(&mut self, slots: &SlotTable) -> (Visit, Word) {
        if !self.is_running() {
            self.spawned_during_visit.clear_from(0);
            self.undisturbed = Arc::as_ptr(&self.token).addr();
        }
        (Visit { token: self.token.clone() }, slots.live().word_at_or_after(0))
    }

    /// Returns whether a visit is still running.
    #[inline(never)]
    pub(super) fn note_spawn(&mut self, slot: usize) -> bool {
        self.spawned_during_visit.insert(slot);
        self.undisturbed = 0;
        self.is_running()
    }

    /// The next slot that `visit` may show, if it is still live.
    #[inline]
    pub(super) fn next(&self, visit: &Visit, ahead: &mut Word, slots: &SlotTable) -> Option<usize> {
        loop {
            if ahead.bits == 0 {
                *ahead = slots.live().word_at_or_after(ahead.end());
            }
            // Cut to a handle's width, so that the visitor's look-up can share the caller's checks.
            let slot = ahead.next()? as u32 as usize;
            if self.undisturbed == visit.address() {
                return Some(slot);
            }
            if !Arc::ptr_eq(&visit.token, &self.token) {
                return None;
            }
            if !self.spawned_during_visit.contains(slot) {
                return Some(slot);
            }
        }
    }

    /// Ends the running visits, since the objects that they began with are being replaced.
    pub(super) fn end_all(&mut self) {
        if self.is_running() {
            self.token = Arc::new(());
            self.undisturbed = 0;
        }
    }

    pub(super) fn table(&mut self) -> &mut dyn Table {
        &mut self.spawned_during_visit
    }
}
