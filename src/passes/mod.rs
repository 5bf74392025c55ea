//! The public passes that `Pool` and `Arena` share, and their iterators.

pub(crate) mod walk;

#[cfg(feature = "rayon")]
use rayon::iter::plumbing::Producer;

pub(crate) use self::walk::Sweep;

/// Gives `$Container` its passes. It must have `walk` and `walk_mut` over its `$Cell`s, in which
/// `$object` and `$object_mut` find the objects. `$example` makes one called `numbers` for the docs.
macro_rules! passes {
    ($Container:ident, $Cell:ty, $object:path, $object_mut:path, $example:expr) => {
        use crate::passes::{forward_clone, forward_into_iter, forward_iterator};
        use crate::passes::walk::{Split, Walk, WalkMut};

        /// # Passes
        ///
        /// A *pass* goes over the live objects in slot order. [`for_each_mut`](Self::for_each_mut) is the fastest update.
        /// To release objects on the way, use [`retain`](Self::retain). To spawn too, a pool has
        /// [`visit`](crate::Pool::visit).
        impl<T> $Container<T> {
            /// The live objects with their handles, in slot order.
            ///
            /// Cost: O(live objects), plus one read for every 4,096 slots.
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// assert!(numbers.iter().eq([(a, &1), (b, &2)]));
            /// ```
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
            #[doc = $example]
            /// for (handle, number) in numbers.iter_mut() {
            ///     *number = handle.index();
            /// }
            /// assert_eq!(numbers[a], 0);
            /// ```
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
            #[doc = $example]
            /// assert_eq!(numbers.values().max(), Some(&2));
            /// ```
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
            #[doc = $example]
            /// for number in numbers.values_mut() {
            ///     *number *= 10;
            /// }
            /// assert_eq!(numbers[b], 20);
            /// ```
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
            #[doc = $example]
            /// assert!(numbers.handles().eq([a, b]));
            /// ```
            #[doc(alias = "keys")]
            pub fn handles(&self) -> Handles<'_, T> {
                Handles { inner: self.walk() }
            }

            /// Calls `step` on each live object with its handle, in slot order.
            ///
            /// This is the fastest update. Since `step` cannot keep its reference, it can be given objects by
            /// index, and a hole between them costs next to nothing.
            ///
            /// Cost: a [pass](Self::iter).
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// numbers.for_each_mut(|_, number| *number *= 10);
            /// assert_eq!(numbers[b], 20);
            /// ```
            pub fn for_each_mut(&mut self, mut step: impl FnMut(Handle<T>, &mut T)) {
                self.walk_mut().for_each_by_index(|handle, cell| step(handle.typed(), $object_mut(cell)));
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
            #[doc = $example]
            /// assert!(numbers.split(2).all(|part| part.len() == 1));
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
            #[doc = $example]
            /// std::thread::scope(|scope| {
            ///     for chunk in numbers.split_mut(4) {
            ///         scope.spawn(|| chunk.for_each(|(_, number)| *number *= 10));
            ///     }
            /// });
            /// assert_eq!(numbers[b], 20);
            /// ```
            #[track_caller]
            pub fn split_mut(&mut self, parts: usize) -> impl ExactSizeIterator<Item = IterMut<'_, T>> {
                self.walk_mut().split(parts).map(|inner| IterMut { inner })
            }
        }

        #[doc = concat!("Handles and objects, from [`", stringify!($Container), "::iter`].")]
        #[must_use = "iterators are lazy"]
        pub struct Iter<'a, T> {
            inner: Walk<'a, $Cell>,
        }

        forward_iterator!(Iter<'a, T> => (Handle<T>, &'a T), |(handle, cell)| {
            (handle.typed(), $object(cell))
        });
        forward_clone!(Iter<'a, T>);

        #[doc = concat!("Handles and mutable objects, from [`", stringify!($Container), "::iter_mut`].")]
        #[must_use = "iterators are lazy"]
        pub struct IterMut<'a, T> {
            inner: WalkMut<'a, $Cell>,
        }

        forward_iterator!(IterMut<'a, T> => (Handle<T>, &'a mut T), |(handle, cell)| {
            (handle.typed(), $object_mut(cell))
        });

        #[doc = concat!("Objects, from [`", stringify!($Container), "::values`].")]
        #[must_use = "iterators are lazy"]
        pub struct Values<'a, T> {
            inner: Walk<'a, $Cell>,
        }

        forward_iterator!(Values<'a, T> => &'a T, |(_, cell)| $object(cell));
        forward_clone!(Values<'a, T>);

        #[doc = concat!("Mutable objects, from [`", stringify!($Container), "::values_mut`].")]
        #[must_use = "iterators are lazy"]
        pub struct ValuesMut<'a, T> {
            inner: WalkMut<'a, $Cell>,
        }

        forward_iterator!(ValuesMut<'a, T> => &'a mut T, |(_, cell)| $object_mut(cell));

        #[doc = concat!("Handles, from [`", stringify!($Container), "::handles`].")]
        #[must_use = "iterators are lazy"]
        pub struct Handles<'a, T> {
            inner: Walk<'a, $Cell>,
        }

        forward_iterator!(Handles<'a, T> => Handle<T>, |(handle, _)| handle.typed());
        forward_clone!(Handles<'a, T>);

        forward_into_iter!(<'a, T> &'a $Container<T> => Iter<'a, T>, iter);
        forward_into_iter!(<'a, T> &'a mut $Container<T> => IterMut<'a, T>, iter_mut);

        #[cfg(feature = "rayon")]
        crate::passes::parallel_passes!($Container, $example);
    };
}

pub(crate) use passes;

/// Makes `$name` an exact, fused iterator that maps each item of its field `inner`.
macro_rules! forward_iterator {
    ($name:ident<$($generic:tt),+> => $item:ty, |$from:pat_param| $map:expr) => {
        impl<$($generic),+> Iterator for $name<$($generic),+> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                let $from = self.inner.next()?;
                Some($map)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.inner.size_hint()
            }
        }

        impl<$($generic),+> DoubleEndedIterator for $name<$($generic),+> {
            fn next_back(&mut self) -> Option<$item> {
                let $from = self.inner.next_back()?;
                Some($map)
            }
        }

        impl<$($generic),+> ExactSizeIterator for $name<$($generic),+> {}

        impl<$($generic),+> core::iter::FusedIterator for $name<$($generic),+> {}

        impl<$($generic),+> core::fmt::Debug for $name<$($generic),+> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("remaining", &self.len()).finish()
            }
        }
    };
}

/// Makes `$name` `Clone` whatever its parameters are, which a derive would not.
macro_rules! forward_clone {
    ($name:ident<$($generic:tt),+>) => {
        impl<$($generic),+> Clone for $name<$($generic),+> {
            fn clone(&self) -> Self {
                Self { inner: self.inner.clone() }
            }
        }
    };
}

/// Lets a `for` loop take `$source`, by its `$method`.
macro_rules! forward_into_iter {
    (<$($generic:tt),+> $source:ty => $iterator:ty, $method:ident) => {
        impl<$($generic),+> IntoIterator for $source {
            type Item = <$iterator as Iterator>::Item;
            type IntoIter = $iterator;

            fn into_iter(self) -> $iterator {
                self.$method()
            }
        }
    };
}

pub(crate) use {forward_clone, forward_into_iter, forward_iterator};

/// A pass that has not begun. Rayon splits it by live objects for as long as threads want work.
#[cfg(feature = "rayon")]
pub(crate) struct SplittablePass<I> {
    pub(crate) pass: I,
    pub(crate) split_front: fn(&mut I, usize) -> I,
}

#[cfg(feature = "rayon")]
impl<I: DoubleEndedIterator + ExactSizeIterator + Send> Producer for SplittablePass<I> {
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
#[cfg(feature = "rayon")]
macro_rules! parallel_iterator {
    ($name:ident<$life:lifetime, T: $bound:ident>: $pass:ident, $method:ident($source:ty)) => {
        #[doc = concat!("The parallel form of [`", stringify!($pass), "`].")]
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
                callback.callback(SplittablePass {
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

/// The parallel half of [`passes`].
#[cfg(feature = "rayon")]
macro_rules! parallel_passes {
    ($Container:ident, $example:expr) => {
        use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer, bridge};
        use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

        use crate::passes::{SplittablePass, parallel_iterator};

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

#[cfg(feature = "rayon")]
pub(crate) use {parallel_iterator, parallel_passes};
