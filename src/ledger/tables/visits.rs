//! What a pool knows of the visits that are running on it.

use alloc::collections::TryReserveError;
use alloc::sync::Arc;

use super::Table;
use crate::slots::Bitset;
use crate::support::memory::Room;

pub(crate) struct Visits {
    /// Each running visit holds a clone, so that none has to say when it ends. A depth counter
    /// would go wrong when the visitor panics, or swaps the pool for another.
    token: Arc<()>,
    /// Since the outermost visit began.
    spawned_during_visit: Bitset,
}

/// One running visit.
pub(crate) struct Cursor {
    token: Arc<()>,
    from: usize,
}

impl Default for Visits {
    fn default() -> Self {
        Self { token: Arc::new(()), spawned_during_visit: Bitset::new() }
    }
}

impl Visits {
    #[inline]
    fn is_running(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    pub(crate) fn begin(&mut self) -> Cursor {
        if !self.is_running() {
            self.spawned_during_visit.clear_from(0);
        }
        Cursor { token: self.token.clone(), from: 0 }
    }

    /// Returns whether a visit is still running.
    #[inline(never)]
    pub(crate) fn note_spawn(&mut self, slot: usize) -> bool {
        self.spawned_during_visit.insert(slot);
        self.is_running()
    }

    #[inline]
    pub(crate) fn next(&self, cursor: &mut Cursor, live: &Bitset) -> Option<usize> {
        if !Arc::ptr_eq(&cursor.token, &self.token) {
            return None;
        }
        loop {
            let slot = live.next(cursor.from)?;
            cursor.from = slot + 1;
            if !self.spawned_during_visit.contains(slot) {
                return Some(slot);
            }
        }
    }

    /// Ends the running visits, since the objects that they began with are being replaced.
    pub(super) fn end_all(&mut self, slots: usize) {
        if self.is_running() {
            self.token = Arc::new(());
        }
        self.resize(slots);
    }
}

impl Table for Visits {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        self.spawned_during_visit.try_reserve(room)
    }

    fn resize(&mut self, slots: usize) {
        self.spawned_during_visit.resize(slots);
    }

    fn shrink_to_fit(&mut self) {
        self.spawned_during_visit.shrink_to_fit();
    }
}
