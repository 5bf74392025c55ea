//! Parallel passes. `Arena` has the same, by the same names.

use rayon::iter::{IndexedParallelIterator, ParallelIterator};

use super::Pool;
use crate::handle::Handle;
use crate::parallel::{ParallelWalk, forward_parallel};

/// # Parallel passes
///
/// Each costs a [pass](Self::iter), shared among rayon's threads. Each is an indexed iterator over the
/// live objects, so it can be zipped with a buffer of [`len`](Self::len) items.
#[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
impl<T> Pool<T> {
    /// [`iter`](Self::iter) in parallel.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// use rayon::prelude::*;
    /// let even = pool.par_iter().find_any(|(_, number)| *number % 2 == 0);
    /// assert_eq!(even, Some((b, &2)));
    /// ```
    pub fn par_iter(&self) -> ParIter<'_, T>
    where
        T: Sync,
    {
        ParIter { inner: ParallelWalk { walk: self.walk() } }
    }

    /// [`iter_mut`](Self::iter_mut) in parallel.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// use rayon::prelude::*;
    /// pool.par_iter_mut().for_each(|(handle, number)| *number = handle.index());
    /// assert_eq!(pool[b], 1);
    /// ```
    pub fn par_iter_mut(&mut self) -> ParIterMut<'_, T>
    where
        T: Send,
    {
        ParIterMut { inner: ParallelWalk { walk: self.walk_mut() } }
    }

    /// [`values`](Self::values) in parallel.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// use rayon::prelude::*;
    /// assert_eq!(pool.par_values().sum::<usize>(), 3);
    /// ```
    pub fn par_values(&self) -> impl IndexedParallelIterator<Item = &T>
    where
        T: Sync,
    {
        self.par_iter().map(|(_, object)| object)
    }

    /// [`values_mut`](Self::values_mut) in parallel.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// use rayon::prelude::*;
    /// pool.par_values_mut().for_each(|number| *number *= 10);
    /// assert_eq!(pool[b], 20);
    /// ```
    pub fn par_values_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut T>
    where
        T: Send,
    {
        self.par_iter_mut().map(|(_, object)| object)
    }
}

/// Handles and objects, from [`Pool::par_iter`].
#[must_use = "iterators are lazy"]
pub struct ParIter<'a, T> {
    inner: ParallelWalk<'a, &'a [T]>,
}

forward_parallel!(
    ParIter<'a, T: Sync> => (Handle<T>, &'a T),
    par_iter(&'a Pool<T>),
    |(handle, object)| (handle.typed(), object)
);

/// Handles and mutable objects, from [`Pool::par_iter_mut`].
#[must_use = "iterators are lazy"]
pub struct ParIterMut<'a, T> {
    inner: ParallelWalk<'a, &'a mut [T]>,
}

forward_parallel!(
    ParIterMut<'a, T: Send> => (Handle<T>, &'a mut T),
    par_iter_mut(&'a mut Pool<T>),
    |(handle, object)| (handle.typed(), object)
);
