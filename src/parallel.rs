//! Passes on rayon's threads.

use rayon::iter::ParallelIterator;

use crate::handle::RawHandle;
use crate::slots::walk::{Cells, Walk};

/// Hands a walk to rayon, which halves it by live objects for as long as threads want work.
pub(crate) fn in_parallel<S>(
    walk: Walk<'_, S>,
) -> impl ParallelIterator<Item = (RawHandle, S::Item)>
where
    S: Cells<Item: Send> + Send,
{
    rayon::iter::split(walk, |mut walk| match walk.size_hint().0 / 2 {
        0 => (walk, None),
        half => (walk.split_front(half), Some(walk)),
    })
    .flatten_iter()
}

/// The parallel half of [`common_access`](crate::access::common_access), with its arguments.
macro_rules! parallel_passes {
    ($container:ident, $shared:path, $unique:path, $variable:literal, $example:literal) => {
        use rayon::iter::ParallelIterator;
        use $crate::parallel::in_parallel;

        /// # Parallel passes
        ///
        /// Each costs a [pass](Self::iter), shared among rayon's threads. Collecting one keeps slot
        /// order.
        #[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
        impl<T> $container<T> {
            /// [`iter`](Self::iter) in parallel.
            ///
            #[doc = concat!($example, "use rayon::prelude::*;")]
            #[doc = concat!("let even = ", $variable, ".par_iter().find_any(|(_, number)| *number % 2 == 0);")]
            /// assert_eq!(even, Some((b, &2)));
            /// ```
            pub fn par_iter(&self) -> impl ParallelIterator<Item = (Handle<T>, &T)>
            where
                T: Sync,
            {
                in_parallel(self.slots.walk(self.len())).map(|(handle, cell)| (handle.typed(), $shared(cell)))
            }

            /// [`iter_mut`](Self::iter_mut) in parallel.
            ///
            #[doc = concat!($example, "use rayon::prelude::*;")]
            #[doc = concat!($variable, ".par_iter_mut().for_each(|(handle, number)| *number = handle.index());")]
            #[doc = concat!("assert_eq!(", $variable, "[b], 1);\n```")]
            pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = (Handle<T>, &mut T)>
            where
                T: Send,
            {
                in_parallel(self.slots.walk_mut(self.len())).map(|(handle, cell)| (handle.typed(), $unique(cell)))
            }

            /// [`values`](Self::values) in parallel.
            ///
            #[doc = concat!($example, "use rayon::prelude::*;")]
            #[doc = concat!("assert_eq!(", $variable, ".par_values().sum::<usize>(), 3);\n```")]
            pub fn par_values(&self) -> impl ParallelIterator<Item = &T>
            where
                T: Sync,
            {
                self.par_iter().map(|(_, object)| object)
            }

            /// [`values_mut`](Self::values_mut) in parallel.
            ///
            #[doc = concat!($example, "use rayon::prelude::*;")]
            #[doc = concat!($variable, ".par_values_mut().for_each(|number| *number *= 10);")]
            #[doc = concat!("assert_eq!(", $variable, "[b], 20);\n```")]
            pub fn par_values_mut(&mut self) -> impl ParallelIterator<Item = &mut T>
            where
                T: Send,
            {
                self.par_iter_mut().map(|(_, object)| object)
            }
        }
    };
}

pub(crate) use parallel_passes;
