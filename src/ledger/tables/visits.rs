//! What a pool knows of the visits that are running on it.

use alloc::sync::Arc;

use super::Table;
use crate::handle::RawHandle;
use crate::slots::{Bitset, SlotTable, Word};

#[derive(Default)]
pub(crate) struct Visits {
    /// Each running visit holds a clone, so that none has to say when it ends. A depth counter
    /// would go wrong when the visitor panics, or swaps the pool for another.
    token: Arc<()>,
    /// Since the outermost visit began.
    spawned_during_visit: Bitset,
    /// Whether that has any member.
    has_spawns: bool,
}

/// One running visit.
pub(crate) struct Cursor {
    token: Arc<()>,
    /// The rest of the present word, as it was when the visit came to it.
    ahead: Word,
}

impl Visits {
    #[inline]
    fn is_running(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    pub(crate) fn begin(&mut self, slots: &SlotTable) -> Cursor {
        if !self.is_running() {
            self.spawned_during_visit.clear_from(0);
            self.has_spawns = false;
        }
        Cursor { token: self.token.clone(), ahead: slots.live().word_at_or_after(0) }
    }

    /// Returns whether a visit is still running.
    #[inline(never)]
    pub(crate) fn note_spawn(&mut self, slot: usize) -> bool {
        self.spawned_during_visit.insert(slot);
        self.has_spawns = true;
        self.is_running()
    }

    #[inline]
    pub(crate) fn next(&self, cursor: &mut Cursor, slots: &SlotTable) -> Option<RawHandle> {
        if !Arc::ptr_eq(&cursor.token, &self.token) {
            return None;
        }
        loop {
            if cursor.ahead.bits == 0 {
                cursor.ahead = slots.live().word_at_or_after(cursor.ahead.end());
            }
            // Cut to a handle's width, so that the visitor's look-up can share this one's checks.
            let slot = cursor.ahead.next()? as u32 as usize;
            if self.has_spawns && self.spawned_during_visit.contains(slot) {
                continue;
            }
            if let Some(handle) = slots.handle_at(slot) {
                return Some(handle);
            }
        }
    }

    /// Ends the running visits, since the objects that they began with are being replaced.
    pub(super) fn end_all(&mut self, slots: usize) {
        if self.is_running() {
            self.token = Arc::new(());
        }
        self.spawned_during_visit.resize(slots);
    }

    pub(super) fn table(&mut self) -> &mut dyn Table {
        &mut self.spawned_during_visit
    }
}
