//! Making an arena: a new one, or a copy.

use alloc::vec::Vec;

use super::Arena;
#[cfg(doc)]
use crate::handle::Handle;
use crate::slots::generation::Origin;
use crate::slots::{FreeList, SlotTable};
use crate::support::unwind::{copy_around, undo_on_panic};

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
                arena.slots.set_max_gap(source.slots.max_gap());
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
