//! The traits of a type whose parameter is only a marker. Deriving them would demand them of it too.

/// Makes `$name<T>` `Copy` and `Eq`, by what the function `$key` gives.
macro_rules! equal_by {
    ($name:ident, $key:expr) => {
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                $key(self) == $key(other)
            }
        }

        impl<T> Eq for $name<T> {}
    };
}

/// Makes `$name<T>` `Ord` and `Hash`, by what the function `$key` gives.
macro_rules! ordered_by {
    ($name:ident, $key:expr) => {
        impl<T> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                $key(self).cmp(&$key(other))
            }
        }

        impl<T> core::hash::Hash for $name<T> {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                $key(self).hash(state);
            }
        }
    };
}

pub(crate) use {equal_by, ordered_by};
