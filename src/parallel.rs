//! Passes on rayon's threads.

use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use rayon::iter::{IndexedParallelIterator, ParallelIterator};

use crate::handle::RawHandle;
use crate::slots::walk::{Cells, Walk};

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

pub(crate) use forward_parallel;
