//! Passes. `Arena` has the same, by the same names.

use super::Pool;
use crate::forward::forward_iterator;
use crate::handle::Handle;
use crate::slots::walk::Walk;

/// # Passes
///
/// A *pass* goes over the live objects in slot order. `for_each` is a little faster than a `for` loop.
/// To release objects on the way, use [`retain`](Self::retain). To spawn too, use [`visit`](Self::visit).
impl<T> Pool<T> {
    /// The live objects with their handles, in slot order.
    ///
    /// Cost: O(live objects), plus one read for every 4,096 slots. Every pass costs the same.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert!(pool.iter().eq([(a, &1), (b, &2)]));
    /// ```
    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter { inner: self.walk() }
    }

    /// The live objects, mutably, with their handles, in slot order.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// for (handle, number) in pool.iter_mut() {
    ///     *number = handle.index();
    /// }
    /// assert_eq!(pool[a], 0);
    /// ```
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut { inner: self.walk_mut() }
    }

    /// The live objects, in slot order.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!(pool.values().max(), Some(&2));
    /// ```
    #[inline]
    pub fn values(&self) -> Values<'_, T> {
        Values { inner: self.walk() }
    }

    /// The live objects, mutably, in slot order.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// for number in pool.values_mut() {
    ///     *number *= 10;
    /// }
    /// assert_eq!(pool[b], 20);
    /// ```
    #[inline]
    pub fn values_mut(&mut self) -> ValuesMut<'_, T> {
        ValuesMut { inner: self.walk_mut() }
    }

    /// The handles of the live objects, in slot order.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert!(pool.handles().eq([a, b]));
    /// ```
    #[inline]
    #[doc(alias = "keys")]
    pub fn handles(&self) -> Handles<'_, T> {
        Handles { inner: self.walk() }
    }

    /// Splits [`iter`](Self::iter) into `parts` pieces for a job system, as
    /// [`split_mut`](Self::split_mut) does.
    ///
    /// Cost: O(parts + live objects) at most, and no allocation.
    ///
    /// # Panics
    ///
    /// `parts` is 0.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert!(pool.split(2).all(|part| part.len() == 1));
    /// ```
    #[track_caller]
    pub fn split(&self, parts: usize) -> impl ExactSizeIterator<Item = Iter<'_, T>> {
        self.walk().split(parts).map(|inner| Iter { inner })
    }

    /// Splits [`iter_mut`](Self::iter_mut) into `parts` disjoint chunks for a job system.
    ///
    /// The chunks come in slot order, and their numbers of live objects differ by at most one. None
    /// is empty, so there are fewer chunks if there are fewer objects.
    ///
    /// Cost: O(parts + live objects) at most, and no allocation.
    ///
    /// # Panics
    ///
    /// `parts` is 0.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// std::thread::scope(|scope| {
    ///     for chunk in pool.split_mut(4) {
    ///         scope.spawn(|| chunk.for_each(|(_, number)| *number *= 10));
    ///     }
    /// });
    /// assert_eq!(pool[b], 20);
    /// ```
    #[track_caller]
    pub fn split_mut(&mut self, parts: usize) -> impl ExactSizeIterator<Item = IterMut<'_, T>> {
        self.walk_mut().split(parts).map(|inner| IterMut { inner })
    }

    #[inline]
    pub(super) fn walk(&self) -> Walk<'_, &[T]> {
        Walk::new(self.ledger.slots(), self.objects.values(), self.len())
    }

    #[inline]
    pub(super) fn walk_mut(&mut self) -> Walk<'_, &mut [T]> {
        let live = self.len();
        Walk::new(self.ledger.slots(), self.objects.values_mut(), live)
    }
}

/// Handles and objects, from [`Pool::iter`].
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T> {
    inner: Walk<'a, &'a [T]>,
}

forward_iterator!(Iter<'a, T> => (Handle<T>, &'a T), |(handle, object)| (handle.typed(), object));

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone() }
    }
}

/// Handles and mutable objects, from [`Pool::iter_mut`].
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T> {
    inner: Walk<'a, &'a mut [T]>,
}

forward_iterator!(IterMut<'a, T> => (Handle<T>, &'a mut T), |(handle, object)| (handle.typed(), object));

/// Objects, from [`Pool::values`].
#[must_use = "iterators are lazy"]
pub struct Values<'a, T> {
    inner: Walk<'a, &'a [T]>,
}

forward_iterator!(Values<'a, T> => &'a T, |(_, object)| object);

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone() }
    }
}

/// Mutable objects, from [`Pool::values_mut`].
#[must_use = "iterators are lazy"]
pub struct ValuesMut<'a, T> {
    inner: Walk<'a, &'a mut [T]>,
}

forward_iterator!(ValuesMut<'a, T> => &'a mut T, |(_, object)| object);

/// Handles, from [`Pool::handles`].
#[must_use = "iterators are lazy"]
pub struct Handles<'a, T> {
    inner: Walk<'a, &'a [T]>,
}

forward_iterator!(Handles<'a, T> => Handle<T>, |(handle, _)| handle.typed());

impl<T> Clone for Handles<'_, T> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone() }
    }
}

impl<'a, T> IntoIterator for &'a Pool<T> {
    type Item = (Handle<T>, &'a T);
    type IntoIter = Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Pool<T> {
    type Item = (Handle<T>, &'a mut T);
    type IntoIter = IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, T> {
        self.iter_mut()
    }
}
