//! Taking values out of an arena.

use super::Arena;
use crate::handle::{Handle, RawHandle};
use crate::passes::Sweep;
use crate::slots::cell;
use crate::support::unwind::undo_on_panic;

/// # Removing
impl<T> Arena<T> {
    /// Takes out the value that `handle` names, or returns `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// assert_eq!([arena.remove(handle), arena.remove(handle)], [Some('a'), None]);
    /// ```
    #[inline]
    pub fn remove(&mut self, handle: Handle<T>) -> Option<T> {
        let value = cell::take(&mut self.cells, handle.raw)?;
        self.vacate(handle.raw);
        Some(value)
    }

    /// Calls `keep` on each value, in slot order, and drops those for which it returns `false`.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::from_iter(1..=4);
    /// arena.retain(|_, number| *number % 2 == 0);
    /// assert!(arena.values().eq(&[2, 4]));
    /// ```
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut T) -> bool) {
        let mut sweep = Sweep::new(&self.slots);
        let mut keep =
            |handle: RawHandle, cell: &mut _| keep(handle.typed(), cell::value_mut(cell));
        while let Some(slot) = sweep.next_rejected(&self.slots, &mut self.cells, &mut keep) {
            self.remove_slot(slot);
        }
    }

    /// Drops every value, and keeps the memory. Every handle goes stale, the detached ones too.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// arena.clear();
    /// arena.insert('b');
    /// assert_eq!(arena.get(handle), None);
    /// ```
    pub fn clear(&mut self) {
        let empty_cells = |arena: &mut Self| arena.walk_mut().for_each(|(_, cell)| *cell = None);
        // A `Drop` that panics leaves cells half emptied, so the job is finished all the same.
        undo_on_panic(self, empty_cells, Self::reset);
        self.vacate_all();
    }

    #[inline]
    pub(super) fn vacate(&mut self, handle: RawHandle) {
        self.slots.vacate(handle, &mut self.free);
        if self.slots.unloaded().has_one_below(handle.index()) {
            self.slots.lower(handle.index(), &mut self.free);
        }
    }

    fn vacate_all(&mut self) {
        // The detached slots are freed in their turn, as if they were live.
        while let Some(slot) = self.slots.held().first() {
            self.slots.unhold(slot);
        }
        self.slots.vacate_all(&mut self.free);
        if self.slots.unloaded().len() > 0 {
            self.unload_free_slots();
        }
    }

    #[inline]
    pub(super) fn remove_slot(&mut self, slot: usize) -> Option<(Handle<T>, T)> {
        let filled = self.cells[slot].take()?;
        let handle = filled.handle(slot);
        self.vacate(handle);
        Some((handle.typed(), filled.value))
    }

    /// Empties an arena in which a panic has left cells and slots disagreeing.
    pub(super) fn reset(&mut self) {
        self.vacate_all();
        self.cells.fill_with(|| None);
    }
}
