//! Look-ups.

use core::ops::{Index, IndexMut};

use super::Arena;
use crate::error::HandleError;
use crate::handle::{Handle, RawHandle};
use crate::slots::lookup::{borrow_disjoint, cannot_index, look_ups};
use crate::slots::others::Others;
use crate::slots::{SlotTable, cell};

/// # Look-ups
impl<T> Arena<T> {
    /// The number of live objects.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert_eq!(arena.len(), 2);
    /// ```
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.free.taken() - self.slots.held().len()
    }

    /// The object that `handle` names, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert_eq!(arena.get(a), Some(&1));
    /// ```
    #[inline]
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        cell::get(&self.cells, handle.raw)
    }

    /// The object that `handle` names, mutably, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// if let Some(number) = arena.get_mut(a) {
    ///     *number += 10;
    /// }
    /// assert_eq!(arena[a], 11);
    /// ```
    #[inline]
    #[must_use]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        cell::get_mut(&mut self.cells, handle.raw)
    }

    /// Borrows one object mutably, together with all the [`Others`].
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or the other [`HandleError`] that says why the handle is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// let (first, others) = arena.get_with_others(a)?;
    /// for (_, other) in others.iter() {
    ///     *first += other;
    /// }
    /// assert_eq!(arena[a], 3);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[inline]
    pub fn get_with_others(
        &mut self,
        handle: Handle<T>,
    ) -> Result<(&mut T, Others<'_, T>), HandleError> {
        let slot = self.slots.find(handle.raw)?;
        Ok(Others::among_cells(&self.slots, &mut self.cells, slot))
    }

    /// Borrows several objects mutably at once.
    ///
    /// Cost: O(N²), to compare the handles.
    ///
    /// # Errors
    ///
    /// [`HandleError::Repeated`] if a handle is given twice, or why one is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// let [first, second] = arena.get_disjoint_mut([a, b]).unwrap();
    /// std::mem::swap(first, second);
    /// assert_eq!(arena[a], 2);
    /// ```
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        handles: [Handle<T>; N],
    ) -> Result<[&mut T; N], HandleError> {
        let find = |handle| self.slots.find(handle);
        Ok(borrow_disjoint(&mut self.cells, handles, find)?.map(cell::value_mut))
    }

    #[inline]
    pub(crate) fn slots(&self) -> &SlotTable {
        &self.slots
    }

    #[inline]
    fn why_refused(&self, handle: RawHandle) -> HandleError {
        self.slots.why_refused(handle)
    }
}

look_ups!(Arena, example!());

/// Panics if the handle is not live, showing the handle and why it was refused.
impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        match self.get(handle) {
            Some(object) => object,
            None => cannot_index(handle.raw, self.slots.why_refused(handle.raw)),
        }
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        match cell::get_mut(&mut self.cells, handle.raw) {
            Some(value) => value,
            None => cannot_index(handle.raw, self.slots.why_refused(handle.raw)),
        }
    }
}
