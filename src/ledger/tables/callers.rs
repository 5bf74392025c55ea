//! The lines of the program that spawned and released the objects.

use alloc::collections::TryReserveError;
use core::panic::Location;

use super::Table;
use super::column::Column;
use crate::handle::RawHandle;
use crate::prefab::Cause;
use crate::support::memory::Room;

/// Where the program called this crate. It is an argument of every method that spawns or releases,
/// since `#[track_caller]` stops without a word at a closure, or at a function that lacks it.
pub(crate) type Caller = &'static Location<'static>;

#[derive(Clone, Copy)]
pub(crate) struct Release {
    pub(crate) caller: Caller,
    pub(crate) cause: Cause,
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
pub(crate) struct Callers {
    lines: Column<Lines>,
}

impl Callers {
    pub(crate) fn note_spawn(&mut self, slot: usize, caller: Caller) {
        self.lines[slot].spawn = Some(caller);
    }

    pub(crate) fn note_release(&mut self, handle: RawHandle, cause: Cause, caller: Caller) {
        let release = Release { caller, cause, generation: handle.generation() };
        self.lines[handle.index()].release = Some(release);
    }

    /// For a slot that is live or held.
    pub(crate) fn spawn_of(&self, slot: usize) -> Option<Caller> {
        self.lines.get(slot)?.spawn
    }

    pub(crate) fn release_of(&self, handle: RawHandle) -> Option<Release> {
        let release = self.lines.get(handle.index())?.release?;
        (release.generation == handle.generation()).then_some(release)
    }

    pub(crate) fn clear(&mut self) {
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
