//! Look-ups. `Arena` has the same, by the same names.

use core::fmt;
use core::ops::{Index, IndexMut};

use super::Pool;
use crate::error::HandleError;
use crate::handle::Handle;
use crate::lookup::borrow_disjoint;
use crate::others::Others;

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

    /// Whether no object is live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert!(!pool.is_empty());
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
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert!(pool.contains(a));
    /// ```
    #[inline]
    #[must_use]
    #[doc(alias = "contains_key")]
    pub fn contains(&self, handle: Handle<T>) -> bool {
        self.ledger.slots().contains(handle.raw)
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
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// pool.release(a)?;
    /// assert_eq!(pool.try_get(a), Err(spawnpool::HandleError::Stale));
    /// assert_eq!(pool.try_get(b)?, &2);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[inline]
    pub fn try_get(&self, handle: Handle<T>) -> Result<&T, HandleError> {
        self.get(handle).ok_or_else(|| self.ledger.why_refused(handle.raw))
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

    /// The number of slots, live or not. Every live handle's [index](Handle::index) is below it, so it
    /// is the length for an array of your own by slot.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!(pool.slot_count(), 2);
    /// ```
    #[inline]
    #[must_use]
    pub fn slot_count(&self) -> usize {
        self.ledger.slots().count()
    }

    /// The handle of the object in slot `index`, or `None` if none is live there.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!([pool.handle_at(1), pool.handle_at(2)], [Some(b), None]);
    /// ```
    #[inline]
    #[must_use]
    pub fn handle_at(&self, index: usize) -> Option<Handle<T>> {
        self.ledger.slots().handle_at(index).map(|handle| handle.typed())
    }
}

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

/// Shows the live objects, by handle.
impl<T: fmt::Debug> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
