//! Making an arena: a new one, a copy, or one from a save.

#[cfg(feature = "serde")]
use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use super::Arena;
#[cfg(doc)]
use crate::handle::Handle;
use crate::slots::generation::Origin;
use crate::slots::{FreeList, SlotTable};
use crate::support::unwind::{copy_around, undo_on_panic};
#[cfg(feature = "serde")]
use crate::{slots::SlotRecord, slots::SlotState, support::memory::Room};

/// # Making an arena
impl<T> Arena<T> {
    /// An empty arena with no name. Unnamed arenas accept each other's handles.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(spawnpool::Arena::<u32>::new().is_empty());
    /// ```
    #[must_use]
    pub const fn new() -> Self {
        Self::named("")
    }

    /// An empty arena that [refuses the handles](Handle#handles-from-elsewhere) of containers with
    /// other names.
    ///
    /// Cost: O(length of the name), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let (mut red, mut blue) = (Arena::named("red"), Arena::named("blue"));
    /// let scout = red.insert("scout");
    /// blue.insert("spy");
    /// assert_eq!(blue.get(scout), None);
    /// ```
    #[must_use]
    #[doc(alias = "with_key")]
    pub const fn named(name: &str) -> Self {
        let slots = SlotTable::new(Origin::of_name(name));
        Self { slots, free: FreeList::new(), cells: Vec::new(), reserved: 0, positions: Vec::new() }
    }

    /// An empty arena with no name, and room for `capacity` values.
    ///
    /// Cost: one allocation for each of its tables.
    ///
    /// # Panics
    ///
    /// Where [`try_reserve`](Self::try_reserve) would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Arena::<u32>::with_capacity(100).capacity(), 100);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut arena = Self::new();
        arena.reserve(capacity);
        arena
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A copy has the original's capacity, and issues the same handles for the same calls.
impl<T: Clone> Clone for Arena<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Reuses this arena's memory. If a `Clone` or a `Drop` panics, this arena is left empty.
    fn clone_from(&mut self, source: &Self) {
        let capacity = self.capacity().max(source.capacity());
        let copy = |arena: &mut Self| {
            copy_around(&mut arena.cells, &source.cells, || {
                arena.slots.copy_from(&source.slots);
                arena.free.copy_from(&source.free);
                arena.reserved = 0;
            });
        };
        undo_on_panic(self, copy, |arena| {
            arena.reset();
            arena.regain(capacity);
        });
        self.regain(capacity);
    }
}

/// An arena as plain data. Each of its slots is in one of the lists.
#[cfg(feature = "serde")]
pub(crate) struct ArenaRecord<V> {
    pub(crate) slots: SlotRecord,
    pub(crate) live: Vec<(u32, V)>,
    pub(crate) free: Vec<u32>,
    pub(crate) retired: Vec<u32>,
    pub(crate) unloaded: Vec<u32>,
    pub(crate) detached: Vec<u32>,
}

#[cfg(feature = "serde")]
impl<T> Arena<T> {
    pub(crate) fn record(&self) -> ArenaRecord<&T> {
        let mut slots = SlotRecord::default();
        self.slots.record_into(&mut slots);
        let count = slots.count;
        let in_state =
            |state| (0..count).filter(move |&slot| self.slots.state(slot as usize) == state);
        ArenaRecord {
            slots,
            live: self.iter().map(|(handle, value)| (handle.index() as u32, value)).collect(),
            free: self.free.free().to_vec(),
            retired: in_state(SlotState::Retired).collect(),
            unloaded: in_state(SlotState::Unloaded).collect(),
            detached: in_state(SlotState::Held).collect(),
        }
    }

    /// The arena of a record that has been audited.
    pub(crate) fn of_record(record: ArenaRecord<T>) -> Result<Self, TryReserveError> {
        let ArenaRecord { slots, live, free, retired, unloaded, detached } = record;
        let count = slots.count as usize;
        let mut arena = Self::new();
        arena.cells.try_reserve_exact(count)?;
        arena.cells.resize_with(count, || None);
        if !detached.is_empty() {
            arena.slots.start_holding()?;
        }
        if !unloaded.is_empty() {
            arena.slots.start_unloading()?;
        }
        arena.slots.try_reserve_for(&slots)?;
        arena.free.try_reserve(Room::exactly(count))?;
        arena.free.reset(live.len() + detached.len(), retired.len(), free);
        let live_slots = live.iter().map(|&(slot, _)| slot);
        arena.slots.restore(&slots, live_slots, detached.into_iter(), &unloaded);
        for (slot, value) in live {
            arena.fill(arena.slots.handle(slot as usize), value);
        }
        Ok(arena)
    }
}
