//! Passes on rayon's threads.

use rayon::iter::plumbing::Producer;

/// A pass that has not begun. Rayon splits it by live objects for as long as threads want work.
pub(crate) struct Unstarted<I> {
    pub(crate) pass: I,
    pub(crate) split_front: fn(&mut I, usize) -> I,
}

impl<I: DoubleEndedIterator + ExactSizeIterator + Send> Producer for Unstarted<I> {
    type Item = I::Item;
    type IntoIter = I;

    fn into_iter(self) -> I {
        self.pass
    }

    fn split_at(mut self, index: usize) -> (Self, Self) {
        (Self { pass: (self.split_front)(&mut self.pass, index), ..self }, self)
    }
}

/// Defines `$name`, the parallel form of `$pass`, which `$method` makes from a `$source`.
macro_rules! parallel_iterator {
    ($name:ident<$life:lifetime, T: $bound:ident>: $pass:ident, $method:ident($source:ty)) => {
        #[doc = concat!("The parallel form of [`", stringify!($pass), "`].")]
        #[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
        #[must_use = "iterators are lazy"]
        pub struct $name<$life, T> {
            pass: $pass<$life, T>,
        }

        impl<$life, T: $bound> IntoParallelIterator for $source {
            type Item = <$pass<$life, T> as Iterator>::Item;
            type Iter = $name<$life, T>;

            fn into_par_iter(self) -> Self::Iter {
                self.$method()
            }
        }

        impl<$life, T: $bound> ParallelIterator for $name<$life, T> {
            type Item = <$pass<$life, T> as Iterator>::Item;

            fn drive_unindexed<C: UnindexedConsumer<Self::Item>>(self, consumer: C) -> C::Result {
                bridge(self, consumer)
            }

            fn opt_len(&self) -> Option<usize> {
                Some(self.len())
            }
        }

        impl<T: $bound> IndexedParallelIterator for $name<'_, T> {
            fn len(&self) -> usize {
                self.pass.len()
            }

            fn drive<C: Consumer<Self::Item>>(self, consumer: C) -> C::Result {
                bridge(self, consumer)
            }

            fn with_producer<C: ProducerCallback<Self::Item>>(self, callback: C) -> C::Output {
                callback.callback(Unstarted {
                    pass: self.pass,
                    split_front: |pass, count| $pass { inner: pass.inner.split_front(count) },
                })
            }
        }

        impl<T> core::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("remaining", &self.pass.len()).finish()
            }
        }
    };
}

/// The parallel half of [`passes`](super::methods::passes).
macro_rules! parallel_passes {
    ($Container:ident, $example:expr) => {
        use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer, bridge};
        use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

        use crate::passes::parallel::{Unstarted, parallel_iterator};

        /// # Parallel passes
        ///
        /// Each costs a [pass](Self::iter), shared among rayon's threads. Each is an indexed iterator over the
        /// live objects, so it can be zipped with a buffer of [`len`](Self::len) items.
        #[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
        impl<T> $Container<T> {
            /// [`iter`](Self::iter) in parallel.
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// use rayon::prelude::*;
            /// let even = numbers.par_iter().find_any(|(_, number)| *number % 2 == 0);
            /// assert_eq!(even, Some((b, &2)));
            /// ```
            pub fn par_iter(&self) -> ParIter<'_, T>
            where
                T: Sync,
            {
                ParIter { pass: self.iter() }
            }

            /// [`iter_mut`](Self::iter_mut) in parallel.
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// use rayon::prelude::*;
            /// numbers.par_iter_mut().for_each(|(handle, number)| *number = handle.index());
            /// assert_eq!(numbers[b], 1);
            /// ```
            pub fn par_iter_mut(&mut self) -> ParIterMut<'_, T>
            where
                T: Send,
            {
                ParIterMut { pass: self.iter_mut() }
            }

            /// [`values`](Self::values) in parallel.
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// use rayon::prelude::*;
            /// assert_eq!(numbers.par_values().sum::<usize>(), 3);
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
            #[doc = $example]
            /// use rayon::prelude::*;
            /// numbers.par_values_mut().for_each(|number| *number *= 10);
            /// assert_eq!(numbers[b], 20);
            /// ```
            pub fn par_values_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut T>
            where
                T: Send,
            {
                self.par_iter_mut().map(|(_, object)| object)
            }
        }

        parallel_iterator!(ParIter<'a, T: Sync>: Iter, par_iter(&'a $Container<T>));
        parallel_iterator!(ParIterMut<'a, T: Send>: IterMut, par_iter_mut(&'a mut $Container<T>));
    };
}

pub(crate) use {parallel_iterator, parallel_passes};
