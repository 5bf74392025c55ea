//! The events that a pool records of its spawns and releases, and of what a rewind or a load changes.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;

use super::{Ledger, Options};
use crate::error::ReserveError;
use crate::handle::RawHandle;
use crate::policy::Cause;
use crate::slots::SlotTable;
use crate::support::shrink_to;

#[derive(Clone, Copy)]
pub(crate) struct RawEvent {
    pub(crate) handle: RawHandle,
    /// `None` for a spawn.
    pub(crate) cause: Option<Cause>,
}

#[derive(Default)]
pub(super) struct Events {
    queue: VecDeque<RawEvent>,
    /// The room that was last asked for.
    capacity: usize,
}

impl Events {
    /// Gives back the room beyond what was asked for, and what the events need.
    pub(super) fn shrink(&mut self) {
        if self.queue.capacity() > self.capacity.max(self.queue.len()) {
            let mut events = Vec::from(mem::take(&mut self.queue));
            shrink_to(&mut events, self.capacity);
            self.queue = events.into();
        }
    }

    pub(super) fn push(&mut self, handle: RawHandle, cause: Option<Cause>) {
        self.queue.push_back(RawEvent { handle, cause });
    }

    pub(super) fn forget_last(&mut self) {
        self.queue.pop_back();
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.capacity = source.capacity;
        self.queue.clear();
        self.queue.reserve_exact(source.queue.capacity());
        self.queue.extend(&source.queue);
    }
}

impl Ledger {
    pub(crate) fn record_events(&mut self, capacity: usize) -> Result<(), ReserveError> {
        let refused = |_| ReserveError::OutOfMemory { requested: capacity };
        let events = &mut self.tables.events;
        let more = capacity.saturating_sub(events.queue.len());
        events.queue.try_reserve_exact(more).map_err(refused)?;
        events.capacity = capacity;
        self.tables.common = self.tables.common | Options::EVENTS;
        Ok(())
    }

    pub(crate) fn stop_events(&mut self) {
        self.tables.events.capacity = 0;
        self.tables.events.shrink();
        self.tables.common = self.tables.common.without(Options::EVENTS);
    }

    #[inline]
    pub(crate) fn next_event(&mut self) -> Option<RawEvent> {
        self.tables.events.queue.pop_front()
    }
}

/// Records the release of each object of `before` that is not in `after`.
pub(super) fn announce_going(before: &SlotTable, after: &SlotTable, events: &mut Events) {
    before.for_each_missing_from(after, |handle| events.push(handle, Some(Cause::Released)));
}

/// Records the spawn of each object of `after` that is not in `before`, in the order of a save.
pub(super) fn announce_coming(after: &Ledger, before: &SlotTable, events: &mut Events) {
    let earlier = events.queue.len();
    after.slots.for_each_missing_from(before, |handle| events.push(handle, None));
    let spawns = &mut events.queue.make_contiguous()[earlier..];
    let list_of = |event: &RawEvent| {
        let is_suspended = !after.slots.contains(event.handle);
        (is_suspended, after.prefabs.place(after.owner(event.handle.index())))
    };
    spawns.sort_unstable_by_key(|event| (list_of(event), event.handle.index()));
    for list in spawns.chunk_by_mut(|a, b| list_of(a) == list_of(b)) {
        let first = list[0].handle;
        let by_age = after.oldest_first(after.owner(first.index()));
        let handles = by_age.filter(|_| after.slots.contains(first)).into_iter().flatten();
        let coming = handles.map(|slot| after.slots.handle(slot)).filter(|&own| !before.holds(own));
        list.iter_mut().zip(coming).for_each(|(event, handle)| event.handle = handle);
    }
}
