//! Look-ups. `Pool` has the same, by the same names.

use core::fmt;
use core::ops::{Index, IndexMut};

use super::Arena;
use crate::cell;
use crate::error::HandleError;
use crate::handle::Handle;
use crate::lookup::{borrow_disjoint, cannot_index};
use crate::others::Others;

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

    /// Whether no object is live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert!(!arena.is_empty());
    /// ```
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `handle` names a live object.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert!(arena.contains(a));
    /// ```
    #[inline]
    #[must_use]
    #[doc(alias = "contains_key")]
    pub fn contains(&self, handle: Handle<T>) -> bool {
        self.slots.contains(handle.raw)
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

    /// [`get`](Self::get), but it says why a handle is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`] if the object is gone, or the other [`HandleError`] that applies.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// arena.remove(a);
    /// assert_eq!(arena.try_get(a), Err(spawnpool::HandleError::Stale));
    /// assert_eq!(arena.try_get(b)?, &2);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[inline]
    pub fn try_get(&self, handle: Handle<T>) -> Result<&T, HandleError> {
        self.get(handle).ok_or_else(|| self.slots.why_refused(handle.raw))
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

    /// The number of slots, live or not. Every live handle's [index](Handle::index) is below it, so it
    /// is the length for an array of your own by slot.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert_eq!(arena.slot_count(), 2);
    /// ```
    #[inline]
    #[must_use]
    pub fn slot_count(&self) -> usize {
        self.slots.count()
    }

    /// The handle of the object in slot `index`, or `None` if none is live there.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert_eq!([arena.handle_at(1), arena.handle_at(2)], [Some(b), None]);
    /// ```
    #[inline]
    #[must_use]
    pub fn handle_at(&self, index: usize) -> Option<Handle<T>> {
        self.slots.handle_at(index).map(|handle| handle.typed())
    }
}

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

/// Shows the live objects, by handle.
impl<T: fmt::Debug> fmt::Debug for Arena<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
