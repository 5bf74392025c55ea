//! The queue of spawns and releases.

use alloc::collections::{TryReserveError, VecDeque};
use alloc::vec::Vec;
use core::mem;

use crate::handle::RawHandle;
use crate::prefab::Cause;
use crate::support::memory::shrink_to;

#[derive(Clone, Copy)]
pub(crate) struct RawEvent {
    pub(crate) handle: RawHandle,
    /// `None` for a spawn.
    pub(crate) cause: Option<Cause>,
}

#[derive(Default)]
pub(crate) struct Events {
    queue: VecDeque<RawEvent>,
    /// The room that was last asked for.
    capacity: usize,
}

impl Events {
    pub(crate) fn try_reserve(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        self.queue.try_reserve_exact(capacity.saturating_sub(self.queue.len()))?;
        self.capacity = capacity;
        Ok(())
    }

    /// Gives back the room beyond what was asked for, and what the events need.
    pub(crate) fn shrink(&mut self) {
        if self.queue.capacity() > self.capacity.max(self.queue.len()) {
            let mut events = Vec::from(mem::take(&mut self.queue));
            shrink_to(&mut events, self.capacity);
            self.queue = events.into();
        }
    }

    pub(crate) fn stop(&mut self) {
        self.capacity = 0;
        self.shrink();
    }

    #[inline]
    pub(crate) fn push(&mut self, handle: RawHandle, cause: Option<Cause>) {
        self.queue.push_back(RawEvent { handle, cause });
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<RawEvent> {
        self.queue.pop_front()
    }

    pub(crate) fn forget_last(&mut self) {
        self.queue.pop_back();
    }

    pub(crate) fn len(&self) -> usize {
        self.queue.len()
    }

    /// The events after the first `count`.
    pub(crate) fn after(&mut self, count: usize) -> &mut [RawEvent] {
        &mut self.queue.make_contiguous()[count..]
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.capacity = source.capacity;
        self.queue.clear();
        self.queue.reserve_exact(source.queue.capacity());
        self.queue.extend(&source.queue);
    }
}
