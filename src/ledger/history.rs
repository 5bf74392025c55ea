//! What a pool records of its spawns and releases: events, and the lines of the program that made them.

use alloc::collections::{TryReserveError, VecDeque};
use alloc::vec::Vec;
use core::mem;
use core::panic::Location;

use super::tables::{Column, Table};
use crate::handle::RawHandle;
use crate::policy::Cause;
use crate::support::{Room, shrink_to};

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
    pub(super) fn try_reserve(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        self.queue.try_reserve_exact(capacity.saturating_sub(self.queue.len()))?;
        self.capacity = capacity;
        Ok(())
    }

    /// Gives back the room beyond what was asked for, and what the events need.
    pub(super) fn shrink(&mut self) {
        if self.queue.capacity() > self.capacity.max(self.queue.len()) {
            let mut events = Vec::from(mem::take(&mut self.queue));
            shrink_to(&mut events, self.capacity);
            self.queue = events.into();
        }
    }

    pub(super) fn stop(&mut self) {
        self.capacity = 0;
        self.shrink();
    }

    pub(super) fn push(&mut self, handle: RawHandle, cause: Option<Cause>) {
        self.queue.push_back(RawEvent { handle, cause });
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<RawEvent> {
        self.queue.pop_front()
    }

    pub(super) fn forget_last(&mut self) {
        self.queue.pop_back();
    }

    pub(super) fn len(&self) -> usize {
        self.queue.len()
    }

    /// The events after the first `count`.
    pub(super) fn after(&mut self, count: usize) -> &mut [RawEvent] {
        &mut self.queue.make_contiguous()[count..]
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.capacity = source.capacity;
        self.queue.clear();
        self.queue.reserve_exact(source.queue.capacity());
        self.queue.extend(&source.queue);
    }
}

/// Where the program called this crate. It is an argument of every method that spawns or releases,
/// since `#[track_caller]` stops without a word at a closure, or at a function that lacks it.
pub(crate) type Caller = &'static Location<'static>;

#[derive(Clone, Copy)]
pub(super) struct Release {
    pub(super) caller: Caller,
    pub(super) cause: Cause,
    /// Its handle's, so that the slot's other handles are not given this line.
    generation: u32,
}

/// A slot's last spawn and its last release.
#[derive(Clone, Copy, Default)]
struct Lines {
    spawn: Option<Caller>,
    release: Option<Release>,
}

#[derive(Default)]
pub(super) struct Callers {
    lines: Column<Lines>,
}

impl Callers {
    pub(super) fn note_spawn(&mut self, slot: usize, caller: Caller) {
        self.lines[slot].spawn = Some(caller);
    }

    pub(super) fn note_release(&mut self, handle: RawHandle, cause: Cause, caller: Caller) {
        let release = Release { caller, cause, generation: handle.generation() };
        self.lines[handle.index()].release = Some(release);
    }

    /// For a slot that is live or held.
    pub(super) fn spawn_of(&self, slot: usize) -> Option<Caller> {
        self.lines.get(slot)?.spawn
    }

    pub(super) fn release_of(&self, handle: RawHandle) -> Option<Release> {
        let release = self.lines.get(handle.index())?.release?;
        (release.generation == handle.generation()).then_some(release)
    }

    pub(super) fn clear(&mut self) {
        self.lines.fill(Lines::default());
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.lines.copy_from(&source.lines, source.lines.len());
    }
}

impl Table for Callers {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        self.lines.try_reserve(room)
    }

    /// It never gets shorter, since a stale handle can outlast its slot.
    fn resize(&mut self, slots: usize) {
        self.lines.resize(slots.max(self.lines.len()));
    }

    fn shrink_to_fit(&mut self) {
        self.lines.shrink_to_fit();
    }
}
