//! The tables that a pool keeps for its options. Each is empty until an option needs it.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::BitOr;

use super::ages::AgeLinks;
use super::callers::Callers;
use super::events::Events;
use super::stored::{Moved, StoredObjects};
use super::timers::Timers;
use super::visits::Visits;
use crate::support::{Room, Table, copy_table, front};

/// A set in one word, so that a prefab with no options tests for all of them at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Options {
    bits: u16,
}

impl Options {
    pub(super) const NONE: Self = Self { bits: 0 };
    const ALL: Self = Self { bits: u16::MAX };
    pub(super) const SPAWN_HOOK: Self = Self { bits: 1 };
    pub(super) const RELEASE_HOOK: Self = Self { bits: 2 };
    pub(super) const AGE_ORDER: Self = Self { bits: 4 };
    /// Each spawn gets a deadline.
    pub(super) const LIFETIME: Self = Self { bits: 8 };
    /// An object may have a deadline. This and the next three are common to a pool's prefabs.
    pub(super) const DEADLINES: Self = Self { bits: 16 };
    /// The pool has other prefabs.
    pub(super) const SHARED: Self = Self { bits: 32 };
    pub(super) const EVENTS: Self = Self { bits: 64 };
    /// A visit may be running. The first spawn to find that none is takes this away.
    pub(super) const VISITED: Self = Self { bits: 128 };
    /// Some hook must tell original objects from copies. It concerns no spawn or release, so no prefab has it.
    pub(super) const ORIGINALS: Self = Self { bits: 256 };
    /// Age order was asked for, and so stays whatever the policy.
    pub(super) const ALWAYS_AGE_ORDER: Self = Self { bits: 512 };
    /// A slot may be unloaded, and so a release may move its object. No prefab has it.
    pub(super) const UNLOADED: Self = Self::FILLERS.with(Self::NUMBERS);
    const FILLERS: Self = Self { bits: 1024 };
    /// `spawn_at` or a queue has had to find a slot in its free list. No prefab has it either.
    pub(super) const POSITIONS: Self = Self { bits: 2048 };
    /// The lines that spawn and release are recorded.
    pub(super) const CALLERS: Self = Self { bits: 4096 };
    /// Objects may move between slots. No prefab has it.
    pub(super) const NUMBERS: Self = Self { bits: 8192 };

    /// Whether any of `options` is in the set.
    pub(super) fn has(self, options: Self) -> bool {
        self.bits & options.bits != 0
    }

    pub(super) const fn with(self, options: Self) -> Self {
        Self { bits: self.bits | options.bits }
    }

    pub(super) const fn without(self, options: Self) -> Self {
        Self { bits: self.bits & !options.bits }
    }

    pub(super) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Options {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits }
    }
}

/// Each table guards its own contents. This guards their lengths, which only change together.
///
/// Whatever concerns them all names every field, so a new table does not compile until it is sized
/// and copied.
#[derive(Default)]
pub(super) struct Tables {
    /// The options that any prefab was registered with or has needed a table for. Their tables have
    /// `span` entries, and the others have none.
    in_use: Options,
    /// The options that every prefab has, whatever its own are.
    pub(super) common: Options,
    /// At least the number of stored objects.
    span: usize,
    pub(super) stored: StoredObjects,
    pub(super) ages: AgeLinks,
    pub(super) timers: Timers,
    pub(super) visits: Visits,
    /// For a parked slot, where in its free list it may be. For a lent one, the place of its loan.
    ///
    /// One table serves both, since no slot is both. What a loan leaves behind is only a wrong guess, and
    /// a free list checks each guess before it uses it.
    pub(super) positions: Vec<u32>,
    pub(super) callers: Callers,
    pub(super) events: Events,
}

impl Tables {
    pub(super) fn new() -> Self {
        // A visit promises not to allocate, so its table is always there.
        Self { in_use: Options::VISITED, ..Self::default() }
    }

    /// The tables of `options`, for a checkpoint of that many `slots`.
    pub(super) fn for_checkpoint(options: Options, slots: usize) -> Self {
        let mut tables = Self::default();
        tables.needed_by(options).for_each(|table| table.resize(slots));
        tables
    }

    /// Each table by slot that one of `options` needs.
    fn needed_by(&mut self, options: Options) -> impl Iterator<Item = &mut dyn Table> {
        let Self {
            in_use: _,
            common: _,
            span: _,
            stored,
            ages,
            timers,
            visits,
            positions,
            callers,
            events: _,
        } = self;
        let [owners, fillers, originals, numbers] = stored.tables();
        let all: [(Options, &mut dyn Table); 9] = [
            (Options::NUMBERS, numbers),
            (Options::ORIGINALS, originals),
            (Options::SHARED, owners),
            (Options::FILLERS, fillers),
            (Options::AGE_ORDER, ages.table()),
            (Options::DEADLINES, timers),
            (Options::VISITED, visits.table()),
            (Options::POSITIONS, positions),
            (Options::CALLERS, callers),
        ];
        all.into_iter().filter_map(move |(option, table)| options.has(option).then_some(table))
    }

    pub(super) fn in_use(&self) -> Options {
        self.in_use
    }

    /// Puts the tables of `options` to use too, and makes them all span `room`. A refusal changes
    /// nothing but unused capacity.
    pub(super) fn try_grow(&mut self, options: Options, room: Room) -> Result<(), TryReserveError> {
        if room.needed() <= self.span && self.in_use | options == self.in_use {
            return Ok(());
        }
        let room = if room.needed() < self.span { Room::exactly(self.span) } else { room };
        let in_use = self.in_use | options;
        self.needed_by(in_use).try_for_each(|table| table.try_reserve(room))?;
        self.in_use = in_use;
        self.common.bits |= in_use.bits & (Options::DEADLINES | Options::CALLERS).bits;
        self.resize(room.needed());
        Ok(())
    }

    fn resize(&mut self, span: usize) {
        self.span = span;
        self.needed_by(self.in_use).for_each(|table| table.resize(span));
    }

    /// Gives back all memory but that of the stored objects and of the events.
    pub(super) fn shrink_to_fit(&mut self) {
        self.resize(self.stored.len());
        // A refusal may have left room in a table that is not in use.
        self.needed_by(Options::ALL).for_each(Table::shrink_to_fit);
    }

    /// Copies the tables that are a pool's state, for its first `slots` slots.
    pub(super) fn copy_state(&mut self, source: &Self, slots: usize) {
        self.ages.copy_from(&source.ages, slots);
        self.timers.copy_from(&source.timers, slots);
        self.visits.end_all();
        // A checkpoint puts no option to use, so its tables stay as short as they are.
        if self.in_use.has(Options::AGE_ORDER) {
            self.ages.table().resize(self.span);
        }
        if self.in_use.has(Options::DEADLINES) {
            self.timers.resize(self.span);
        }
    }

    /// Copies all that [`copy_state`](Self::copy_state) does not, which must follow.
    pub(super) fn copy_settings(&mut self, source: &Self, slots: usize, moved: &Moved) {
        let Self {
            in_use,
            common,
            span,
            stored,
            ages: _,
            timers: _,
            visits: _,
            positions,
            callers,
            events,
        } = self;
        *in_use = source.in_use;
        *common = source.common;
        *span = source.span;
        stored.copy_from(&source.stored, slots, moved);
        copy_table(positions, front(&source.positions, source.span));
        callers.copy_from(&source.callers);
        events.copy_from(&source.events);
        self.resize(self.span);
    }

    /// The same tables in use, with no slots, and the same unread events.
    pub(super) fn emptied(&self) -> Self {
        let mut tables = Self {
            in_use: self.in_use,
            common: self.common,
            stored: self.stored.emptied(),
            ..Self::default()
        };
        tables.events.copy_from(&self.events);
        tables
    }

    pub(super) fn check(&self) {
        assert!(self.span >= self.stored.len());
        self.stored.check();
        self.timers.check();
    }
}
