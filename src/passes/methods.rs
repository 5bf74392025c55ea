//! The passes that `Pool` and `Arena` share, with their iterators.

/// Gives `$Container` its passes. It must have `walk` and `walk_mut` over its `$Cell`s, in which
/// `$object` and `$object_mut` find the objects. `$example` makes one called `numbers` for the docs.
macro_rules! passes {
    ($Container:ident, $Cell:ty, $object:path, $object_mut:path, $example:expr) => {
        use crate::handle::Handle;
        use crate::passes::forward::{forward_clone, forward_into_iter, forward_iterator};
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
            #[doc = $example]
            /// for (handle, number) in numbers.iter_mut() {
            ///     *number = handle.index();
            /// }
            /// assert_eq!(numbers[a], 0);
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
            #[doc = $example]
            /// assert_eq!(numbers.values().max(), Some(&2));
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
            #[doc = $example]
            /// for number in numbers.values_mut() {
            ///     *number *= 10;
            /// }
            /// assert_eq!(numbers[b], 20);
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
            #[doc = $example]
            /// assert!(numbers.handles().eq([a, b]));
            /// ```
            #[inline]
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
            #[inline]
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
        crate::passes::parallel::parallel_passes!($Container, $example);
    };
}

pub(crate) use passes;
