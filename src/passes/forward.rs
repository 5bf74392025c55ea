//! The boilerplate of a public iterator that wraps a private one.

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

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.inner.size_hint()
            }
        }

        impl<$($generic),+> DoubleEndedIterator for $name<$($generic),+> {
            #[inline]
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

            #[inline]
            fn into_iter(self) -> $iterator {
                self.$method()
            }
        }
    };
}

pub(crate) use {forward_clone, forward_into_iter, forward_iterator};
