//! Putting values in an arena.

use core::convert::Infallible;

use super::Arena;
use crate::handle::{Handle, RawHandle};
use crate::slots::cell::Filled;
use crate::support::unwind::undo_on_panic;

/// # Inserting
impl<T> Arena<T> {
    /// Stores `value` and returns its handle.
    ///
    /// Cost: O(1), amortized if the arena has to grow.
    ///
    /// # Panics
    ///
    /// The arena is full and [cannot grow](Self::try_reserve).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// assert_eq!(arena[handle], 'a');
    /// ```
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Handle<T> {
        let handle = match self.free.pop() {
            Some(slot) => self.slots.occupy(slot),
            None => match self.push_live_slot() {
                Some(handle) => {
                    self.cells.push(Some(Filled::new(handle, value)));
                    return handle.typed();
                }
                None => self.grow_and_occupy(),
            },
        };
        self.fill(handle, value)
    }

    /// Stores a value that needs to know its own handle.
    ///
    /// Cost and panics: as [`insert`](Self::insert).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert_with(|handle| handle.to_bits());
    /// assert_eq!(arena[handle], handle.to_bits());
    /// ```
    #[inline(always)]
    #[doc(alias = "insert_with_key")]
    pub fn insert_with(&mut self, make: impl FnOnce(Handle<T>) -> T) -> Handle<T> {
        let Ok(handle) = self.try_insert_with(|handle| Ok::<T, Infallible>(make(handle)));
        handle
    }

    /// Stores a value whose making can fail.
    ///
    /// Cost and panics: as [`insert`](Self::insert).
    ///
    /// # Errors
    ///
    /// Whatever `make` returns. If it fails or panics, the handle that it saw is stale for good.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::<u32>::new();
    /// assert!(arena.try_insert_with(|_| "twelve".parse()).is_err());
    /// assert!(arena.is_empty());
    /// ```
    #[inline(always)]
    #[doc(alias = "try_insert_with_key")]
    pub fn try_insert_with<E>(
        &mut self,
        make: impl FnOnce(Handle<T>) -> Result<T, E>,
    ) -> Result<Handle<T>, E> {
        let handle = self.occupy_next_slot();
        let abort = move |arena: &mut Self| arena.abort_insert(handle);
        let value =
            undo_on_panic(self, |_| make(handle.typed()), abort).inspect_err(|_| abort(self))?;
        Ok(self.fill(handle, value))
    }

    #[inline]
    pub(super) fn fill(&mut self, handle: RawHandle, value: T) -> Handle<T> {
        // The cell is `None`. Forgetting it saves reading it to find that out.
        core::mem::forget(self.cells[handle.index()].replace(Filled::new(handle, value)));
        handle.typed()
    }

    #[cold]
    #[inline(never)]
    fn abort_insert(&mut self, handle: RawHandle) {
        self.slots.vacate(handle, &mut self.free);
    }
}

impl<T> Extend<T> for Arena<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        // Size hints can be wrong, and doubling makes growth cheap without them.
        for value in values {
            self.insert(value);
        }
    }
}

impl<T> FromIterator<T> for Arena<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut arena = Self::new();
        arena.extend(values);
        arena
    }
}
