//! The macros that give the walk over live slots its public faces.

/// Defines a public iterator that maps each step of a `Walk` over `$cells` to an `$item`.
macro_rules! walk_iterator {
    (
        $(#[$doc:meta])*
        $name:ident over $cells:ty => $item:ty, |$handle:pat_param, $cell:pat_param| $map:expr
        $(, $clone:ident)?
    ) => {
        $(#[$doc])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, T>(pub(crate) $crate::slots::walk::Walk<'a, $cells>);

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map(|($handle, $cell)| $map)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            #[inline]
            fn fold<A, F: FnMut(A, $item) -> A>(self, init: A, mut step: F) -> A {
                self.0.fold(init, |total, ($handle, $cell)| step(total, $map))
            }
        }

        $crate::slots::iter::exact_size_traits!($name<'_, T>);

        $(impl<T> $clone for $name<'_, T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        })?
    };
}

/// Implements what every public iterator has beside `Iterator`.
macro_rules! exact_size_traits {
    ($name:ident<$($lifetime:lifetime,)? T>) => {
        impl<T> ExactSizeIterator for $name<$($lifetime,)? T> {}

        impl<T> core::iter::FusedIterator for $name<$($lifetime,)? T> {}

        impl<T> core::fmt::Debug for $name<$($lifetime,)? T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("remaining", &self.len()).finish()
            }
        }
    };
}

/// Defines the borrowing iterators of `$container`, whose cells are `$cell`s, and lets a reference
/// to it be looped over. `$shared` and `$unique` reach the `T` in a live cell.
macro_rules! container_iterators {
    ($container:ident, $cell:ty, $shared:path, $unique:path) => {
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Handles and objects, from [`", stringify!($container), "::iter`].")]
            Iter over &'a [$cell] => (Handle<T>, &'a T),
            |handle, cell| (handle.typed(), $shared(cell)), Clone
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Handles and mutable objects, from [`", stringify!($container), "::iter_mut`].")]
            IterMut over &'a mut [$cell] => (Handle<T>, &'a mut T),
            |handle, cell| (handle.typed(), $unique(cell))
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Objects, from [`", stringify!($container), "::values`].")]
            Values over &'a [$cell] => &'a T, |_, cell| $shared(cell), Clone
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Mutable objects, from [`", stringify!($container), "::values_mut`].")]
            ValuesMut over &'a mut [$cell] => &'a mut T, |_, cell| $unique(cell)
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Handles, from [`", stringify!($container), "::handles`].")]
            Handles over &'a [$cell] => Handle<T>, |handle, _| handle.typed(), Clone
        }

        impl<'a, T> IntoIterator for &'a $container<T> {
            type Item = (Handle<T>, &'a T);
            type IntoIter = Iter<'a, T>;

            fn into_iter(self) -> Iter<'a, T> {
                self.iter()
            }
        }

        impl<'a, T> IntoIterator for &'a mut $container<T> {
            type Item = (Handle<T>, &'a mut T);
            type IntoIter = IterMut<'a, T>;

            fn into_iter(self) -> IterMut<'a, T> {
                self.iter_mut()
            }
        }
    };
}

pub(crate) use {container_iterators, exact_size_traits, walk_iterator};
