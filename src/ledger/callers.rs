//! The lines of the program that spawned and released a pool's objects.

use alloc::collections::{BTreeMap, TryReserveError};
use alloc::vec::Vec;
use core::panic::Location;

use super::{Ledger, Options};
use crate::error::ReserveError;
use crate::handle::RawHandle;
use crate::policy::Cause;
use crate::report::ReportLine;
use crate::slots::lookup::cannot_index;
use crate::support::{Printable, Room, Table, copy_table, shrink_to};

/// Where the program called this crate. It is an argument of every method that spawns or releases,
/// since `#[track_caller]` stops without a word at a closure, or at a function that lacks it.
pub(crate) type Caller = &'static Location<'static>;

#[derive(Clone, Copy)]
struct Release {
    caller: Caller,
    cause: Cause,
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
    lines: Vec<Lines>,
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

    fn release_of(&self, handle: RawHandle) -> Option<Release> {
        let release = self.lines.get(handle.index())?.release?;
        (release.generation == handle.generation()).then_some(release)
    }

    pub(super) fn clear(&mut self) {
        self.lines.fill(Lines::default());
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        copy_table(&mut self.lines, &source.lines);
    }
}

impl Table for Callers {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(&mut self.lines)
    }

    /// It never gets shorter, since a stale handle can outlast its slot.
    fn resize(&mut self, slots: usize) {
        self.lines.resize(slots.max(self.lines.len()), Lines::default());
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.lines, 0);
    }
}

impl Ledger {
    pub(crate) fn record_callers(&mut self) -> Result<(), ReserveError> {
        self.use_tables(Options::CALLERS)
    }

    pub(crate) fn spawned_at(&self, handle: RawHandle) -> Option<Caller> {
        self.tables.callers.spawn_of(handle.index()).filter(|_| self.slots.holds(handle))
    }

    pub(crate) fn released_at(&self, handle: RawHandle) -> Option<Caller> {
        self.tables.callers.release_of(handle).map(|release| release.caller)
    }

    /// How many of the live and suspended objects each line has spawned.
    pub(crate) fn report_lines(&self) -> impl Iterator<Item = ReportLine> {
        let mut counts = BTreeMap::new();
        if self.tables.in_use().has(Options::CALLERS) {
            for slot in self.slots.taken_words().flatten() {
                if let Some(caller) = self.tables.callers.spawn_of(slot) {
                    let spawner = (self.owner(slot), caller.file(), caller.line());
                    *counts.entry(spawner).or_default() += 1;
                }
            }
        }
        counts.into_iter().map(|((prefab, file, line), live)| ReportLine {
            live,
            prefab: self.prefabs[prefab].name().clone(),
            file: file.into(),
            line,
        })
    }

    /// Panics for a handle that is not live, and says who released it if that is known.
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(crate) fn cannot_index(&self, handle: RawHandle) -> ! {
        let error = self.why_refused(handle);
        let Some(release) = self.tables.callers.release_of(handle) else {
            cannot_index(handle, error)
        };
        let cause = match release.cause {
            Cause::Released => "released",
            Cause::Expired => "expired",
            Cause::Recycled => "recycled",
        };
        let file = Printable(release.caller.file());
        let line = release.caller.line();
        cannot_index(handle, format_args!("{error}, released at {file}:{line} ({cause})"))
    }
}
