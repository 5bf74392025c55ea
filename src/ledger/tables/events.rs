//! The queue of spawns and releases.

use alloc::collections::{TryReserveError, VecDeque};

use crate::handle::RawHandle;
use crate::prefab::Cause;

/// A handle, and the cause if it was released.
pub(crate) type RawEvent = (RawHandle, Option<Cause>);

#[derive(Default)]
pub(crate) struct Events {
    queue: VecDeque<RawEvent>,
}

impl Events {
    pub(super) fn try_reserve(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        self.queue.try_reserve_exact(capacity.saturating_sub(self.queue.len()))
    }

    #[inline(never)]
    pub(super) fn push(&mut self, handle: RawHandle, cause: Option<Cause>) {
        self.queue.push_back((handle, cause));
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<RawEvent> {
        self.queue.pop_front()
    }

    pub(super) fn forget_last(&mut self) {
        self.queue.pop_back();
    }

    /// Has no events, and the room that `source` has.
    pub(super) fn reset_as(&mut self, source: &Self) {
        self.queue.clear();
        self.queue.reserve_exact(source.queue.capacity());
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.reset_as(source);
        self.queue.extend(&source.queue);
    }
}
