//! The look-ups and passes that [`Arena`](crate::Arena) and [`Pool`](crate::Pool) have in common.
//!
//! They are written once, so that their names, rules and docs cannot drift apart, and as inherent
//! methods, so that users import no trait.

/// Implements the common methods for `$container`, which keeps `$cell`s in its `slots` field and
/// has the private methods `live_count`, `look_up` and `look_up_mut`.
///
/// `$shared` and `$unique` reach the `T` in a live cell. `$example` is the opening of each example,
/// and leaves a container `$variable` in which handles `a` and `b` name the numbers 1 and 2.
macro_rules! common_access {
    ($container:ident<$cell:ty>, $shared:path, $unique:path, $variable:literal, $example:literal) => {
        $crate::slots::iter::container_iterators!($container, $cell, $shared, $unique);

        /// # Look-ups and passes
        impl<T> $container<T> {
            /// The number of live objects.
            ///
            /// Cost: O(1).
            ///
            #[doc = concat!($example, "assert_eq!(", $variable, ".len(), 2);\n```")]
            #[inline]
            #[must_use]
            pub fn len(&self) -> usize {
                self.live_count()
            }

            /// Whether no object is live.
            ///
            /// Cost: O(1).
            ///
            #[doc = concat!($example, "assert!(!", $variable, ".is_empty());\n```")]
            #[inline]
            #[must_use]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Whether `handle` names a live object.
            ///
            /// Cost: O(1).
            ///
            #[doc = concat!($example, "assert!(", $variable, ".contains(a));\n```")]
            #[inline]
            #[must_use]
            pub fn contains(&self, handle: Handle<T>) -> bool {
                self.slots.contains(handle.raw)
            }

            /// The object that `handle` names, or `None` if it is not live.
            ///
            /// Cost: O(1).
            ///
            #[doc = concat!($example, "assert_eq!(", $variable, ".get(a), Some(&1));\n```")]
            #[inline]
            #[must_use]
            pub fn get(&self, handle: Handle<T>) -> Option<&T> {
                self.look_up(handle)
            }

            /// The object that `handle` names, mutably, or `None` if it is not live.
            ///
            /// Cost: O(1).
            ///
            #[doc = concat!($example, "if let Some(number) = ", $variable, ".get_mut(a) {")]
            ///     *number += 10;
            /// }
            #[doc = concat!("assert_eq!(", $variable, "[a], 11);\n```")]
            #[inline]
            #[must_use]
            pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
                self.look_up_mut(handle)
            }

            /// Borrows several objects mutably at once.
            ///
            /// Cost: O(N²), to compare the handles.
            ///
            /// # Errors
            ///
            /// A handle is not live, or is given twice.
            ///
            #[doc = concat!($example, "let [first, second] = ", $variable, ".get_disjoint_mut([a, b]).unwrap();")]
            /// std::mem::swap(first, second);
            #[doc = concat!("assert_eq!(", $variable, "[a], 2);\n```")]
            pub fn get_disjoint_mut<const N: usize>(
                &mut self,
                handles: [Handle<T>; N],
            ) -> Result<[&mut T; N], $crate::HandleError> {
                Ok(self.slots.get_disjoint_mut(handles)?.map($unique))
            }

            /// The live objects with their handles, in slot order.
            ///
            /// Cost of any pass: O(live objects), plus one read for every 4,096 slots.
            ///
            #[doc = concat!($example, "assert!(", $variable, ".iter().eq([(a, &1), (b, &2)]));\n```")]
            #[inline]
            pub fn iter(&self) -> Iter<'_, T> {
                Iter(self.slots.walk(self.len()))
            }

            /// The live objects, mutably, with their handles, in slot order.
            ///
            /// Cost: a [pass](Self::iter).
            ///
            #[doc = concat!($example, "for (handle, number) in ", $variable, ".iter_mut() {")]
            ///     *number = handle.index();
            /// }
            #[doc = concat!("assert_eq!(", $variable, "[a], 0);\n```")]
            #[inline]
            pub fn iter_mut(&mut self) -> IterMut<'_, T> {
                IterMut(self.slots.walk_mut(self.len()))
            }

            /// The live objects, in slot order.
            ///
            /// Cost: a [pass](Self::iter).
            ///
            #[doc = concat!($example, "assert_eq!(", $variable, ".values().max(), Some(&2));\n```")]
            #[inline]
            pub fn values(&self) -> Values<'_, T> {
                Values(self.slots.walk(self.len()))
            }

            /// The live objects, mutably, in slot order.
            ///
            /// Cost: a [pass](Self::iter).
            ///
            #[doc = concat!($example, $variable, ".values_mut().for_each(|number| *number *= 10);")]
            #[doc = concat!("assert_eq!(", $variable, "[b], 20);\n```")]
            #[inline]
            pub fn values_mut(&mut self) -> ValuesMut<'_, T> {
                ValuesMut(self.slots.walk_mut(self.len()))
            }

            /// The handles of the live objects, in slot order.
            ///
            /// Cost: a [pass](Self::iter).
            ///
            #[doc = concat!($example, "assert!(", $variable, ".handles().eq([a, b]));\n```")]
            #[inline]
            pub fn handles(&self) -> Handles<'_, T> {
                Handles(self.slots.walk(self.len()))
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
            #[doc = concat!($example, "assert!(", $variable, ".split(2).all(|part| part.len() == 1));\n```")]
            #[track_caller]
            pub fn split(&self, parts: usize) -> impl ExactSizeIterator<Item = Iter<'_, T>> {
                self.slots.walk(self.len()).split(parts).map(Iter)
            }

            /// Splits [`iter_mut`](Self::iter_mut) into `parts` disjoint chunks for a job system.
            ///
            /// The chunks come in slot order, and their numbers of live objects differ by at most
            /// one. None is empty, so there are fewer chunks if there are fewer objects.
            ///
            /// Cost: O(parts + live objects) at most, and no allocation.
            ///
            /// # Panics
            ///
            /// `parts` is 0.
            ///
            #[doc = concat!($example, "std::thread::scope(|scope| {")]
            #[doc = concat!("    for chunk in ", $variable, ".split_mut(4) {")]
            ///         scope.spawn(|| chunk.for_each(|(_, number)| *number *= 10));
            ///     }
            /// });
            #[doc = concat!("assert_eq!(", $variable, "[b], 20);\n```")]
            #[track_caller]
            pub fn split_mut(&mut self, parts: usize) -> impl ExactSizeIterator<Item = IterMut<'_, T>> {
                self.slots.walk_mut(self.len()).split(parts).map(IterMut)
            }
        }

        #[cfg(feature = "rayon")]
        $crate::parallel::parallel_passes!($container, $shared, $unique, $variable, $example);

        /// Panics if the handle is not live, showing the handle and why it was refused.
        impl<T> core::ops::Index<Handle<T>> for $container<T> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, handle: Handle<T>) -> &T {
                match self.get(handle) {
                    Some(object) => object,
                    None => $crate::slots::cannot_index(handle.raw, self.slots.why_refused(handle.raw)),
                }
            }
        }

        impl<T> core::ops::IndexMut<Handle<T>> for $container<T> {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
                if self.get(handle).is_none() {
                    $crate::slots::cannot_index(handle.raw, self.slots.why_refused(handle.raw));
                }
                $unique(&mut self.slots.cells[handle.index()])
            }
        }

        /// Shows the live objects, by handle.
        impl<T: core::fmt::Debug> core::fmt::Debug for $container<T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_map().entries(self).finish()
            }
        }
    };
}

pub(crate) use common_access;
