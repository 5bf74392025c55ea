//! Parallel passes. `Arena` has the same, by the same names.

use rayon::iter::ParallelIterator;

use super::Pool;
use crate::handle::Handle;
use crate::parallel::in_parallel;

/// # Parallel passes
///
/// Each costs a [pass](Self::iter), shared among rayon's threads. Collecting one keeps slot order.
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
    pub fn par_iter(&self) -> impl ParallelIterator<Item = (Handle<T>, &T)>
    where
        T: Sync,
    {
        in_parallel(self.walk()).map(|(handle, object)| (handle.typed(), object))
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
    pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = (Handle<T>, &mut T)>
    where
        T: Send,
    {
        in_parallel(self.walk_mut()).map(|(handle, object)| (handle.typed(), object))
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
    pub fn par_values(&self) -> impl ParallelIterator<Item = &T>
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
    pub fn par_values_mut(&mut self) -> impl ParallelIterator<Item = &mut T>
    where
        T: Send,
    {
        self.par_iter_mut().map(|(_, object)| object)
    }
}
