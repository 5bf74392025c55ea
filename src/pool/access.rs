//! Look-ups.

use core::ops::{Index, IndexMut};

use super::Pool;
use crate::error::HandleError;
use crate::handle::{Handle, RawHandle};
use crate::slots::SlotTable;
use crate::slots::lookup::{borrow_disjoint, look_ups};
use crate::slots::others::Others;

/// # Look-ups
impl<T> Pool<T> {
    /// The number of live objects.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!(pool.len(), 2);
    /// ```
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.ledger.len()
    }

    /// The object that `handle` names, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!(pool.get(a), Some(&1));
    /// ```
    #[inline]
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        if self.contains(handle) { self.objects.values().get(handle.index()) } else { None }
    }

    /// The object that `handle` names, mutably, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// if let Some(number) = pool.get_mut(a) {
    ///     *number += 10;
    /// }
    /// assert_eq!(pool[a], 11);
    /// ```
    #[inline]
    #[must_use]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        if self.contains(handle) { self.objects.values_mut().get_mut(handle.index()) } else { None }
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
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// let (first, others) = pool.get_with_others(a)?;
    /// for (_, other) in others.iter() {
    ///     *first += other;
    /// }
    /// assert_eq!(pool[a], 3);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[inline]
    pub fn get_with_others(
        &mut self,
        handle: Handle<T>,
    ) -> Result<(&mut T, Others<'_, T>), HandleError> {
        let slot = self.ledger.find(handle.raw)?;
        Ok(Others::among_objects(self.ledger.slots(), self.objects.values_mut(), slot))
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
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// let [first, second] = pool.get_disjoint_mut([a, b]).unwrap();
    /// std::mem::swap(first, second);
    /// assert_eq!(pool[a], 2);
    /// ```
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        handles: [Handle<T>; N],
    ) -> Result<[&mut T; N], HandleError> {
        let find = |handle| self.ledger.find(handle);
        borrow_disjoint(self.objects.values_mut(), handles, find)
    }

    #[inline]
    pub(crate) fn slots(&self) -> &SlotTable {
        self.ledger.slots()
    }

    #[inline]
    fn why_refused(&self, handle: RawHandle) -> HandleError {
        self.ledger.why_refused(handle)
    }
}

look_ups!(Pool, example!());

/// Panics if the handle is not live, showing the handle and why it was refused. After
/// [`record_callers`](Pool::record_callers), it also shows the line that released the object.
impl<T> Index<Handle<T>> for Pool<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        match self.get(handle) {
            Some(object) => object,
            None => self.ledger.cannot_index(handle.raw),
        }
    }
}

impl<T> IndexMut<Handle<T>> for Pool<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        if !self.contains(handle) {
            self.ledger.cannot_index(handle.raw);
        }
        &mut self.objects.values_mut()[handle.index()]
    }
}
