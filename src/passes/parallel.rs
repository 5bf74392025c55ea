//! Passes on rayon's threads.

use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use rayon::iter::{IndexedParallelIterator, ParallelIterator};

use crate::handle::RawHandle;
use crate::passes::walk::{Cells, Walk};

/// A walk that has not begun. Rayon splits it by live objects for as long as threads want work.
pub(crate) struct ParallelWalk<'a, S: Cells> {
    pub(crate) walk: Walk<'a, S>,
}

impl<S: Cells<Item: Send, IntoIter: Send> + Send> ParallelIterator for ParallelWalk<'_, S> {
    type Item = (RawHandle, S::Item);

    fn drive_unindexed<C: UnindexedConsumer<Self::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }
}

impl<S: Cells<Item: Send, IntoIter: Send> + Send> IndexedParallelIterator for ParallelWalk<'_, S> {
    fn len(&self) -> usize {
        self.walk.len()
    }

    fn drive<C: Consumer<Self::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn with_producer<C: ProducerCallback<Self::Item>>(self, callback: C) -> C::Output {
        callback.callback(self)
    }
}

impl<'a, S: Cells<IntoIter: Send> + Send> Producer for ParallelWalk<'a, S> {
    type Item = (RawHandle, S::Item);
    type IntoIter = Walk<'a, S>;

    fn into_iter(self) -> Walk<'a, S> {
        self.walk
    }

    fn split_at(mut self, index: usize) -> (Self, Self) {
        (Self { walk: self.walk.split_front(index) }, self)
    }
}

/// The boilerplate of a public parallel iterator whose `inner` is a `ParallelWalk`, and which
/// `$method` makes from a `$source`.
macro_rules! forward_parallel {
    (
        $name:ident<$life:lifetime, T: $bound:ident> => $item:ty,
        $method:ident($source:ty),
        $map:expr
    ) => {
        impl<$life, T: $bound> rayon::iter::IntoParallelIterator for $source {
            type Item = $item;
            type Iter = $name<$life, T>;

            fn into_par_iter(self) -> Self::Iter {
                self.$method()
            }
        }

        impl<$life, T: $bound> rayon::iter::ParallelIterator for $name<$life, T> {
            type Item = $item;

            fn drive_unindexed<C>(self, consumer: C) -> C::Result
            where
                C: rayon::iter::plumbing::UnindexedConsumer<$item>,
            {
                self.inner.map($map).drive_unindexed(consumer)
            }

            fn opt_len(&self) -> Option<usize> {
                Some(self.len())
            }
        }

        impl<$life, T: $bound> rayon::iter::IndexedParallelIterator for $name<$life, T> {
            fn len(&self) -> usize {
                self.inner.len()
            }

            fn drive<C: rayon::iter::plumbing::Consumer<$item>>(self, consumer: C) -> C::Result {
                self.inner.map($map).drive(consumer)
            }

            fn with_producer<C>(self, callback: C) -> C::Output
            where
                C: rayon::iter::plumbing::ProducerCallback<$item>,
            {
                self.inner.map($map).with_producer(callback)
            }
        }

        impl<T> core::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("remaining", &self.inner.walk.len())
                    .finish()
            }
        }
    };
}

/// The parallel half of [`passes`](super::methods::passes), with the same arguments.
macro_rules! parallel_passes {
    ($Container:ident, $Cell:ty, $object:path, $object_mut:path, $example:expr) => {
        use rayon::iter::{IndexedParallelIterator, ParallelIterator};

        use crate::passes::parallel::{ParallelWalk, forward_parallel};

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
                ParIter { inner: ParallelWalk { walk: self.walk() } }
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
                ParIterMut { inner: ParallelWalk { walk: self.walk_mut() } }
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

        #[doc = concat!("Handles and objects, from [`", stringify!($Container), "::par_iter`].")]
        #[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
        #[must_use = "iterators are lazy"]
        pub struct ParIter<'a, T> {
            inner: ParallelWalk<'a, &'a [$Cell]>,
        }

        forward_parallel!(
            ParIter<'a, T: Sync> => (Handle<T>, &'a T),
            par_iter(&'a $Container<T>),
            |(handle, cell)| (handle.typed(), $object(cell))
        );

        #[doc = concat!("Handles and mutable objects, from [`", stringify!($Container), "::par_iter_mut`].")]
        #[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
        #[must_use = "iterators are lazy"]
        pub struct ParIterMut<'a, T> {
            inner: ParallelWalk<'a, &'a mut [$Cell]>,
        }

        forward_parallel!(
            ParIterMut<'a, T: Send> => (Handle<T>, &'a mut T),
            par_iter_mut(&'a mut $Container<T>),
            |(handle, cell)| (handle.typed(), $object_mut(cell))
        );
    };
}

pub(crate) use {forward_parallel, parallel_passes};
