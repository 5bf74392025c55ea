//! Passes on rayon's threads.

use rayon::iter::ParallelIterator;

use crate::handle::RawHandle;
use crate::slots::walk::{Cells, Walk};

/// Hands a walk to rayon, which halves it by live objects for as long as threads want work.
pub(crate) fn in_parallel<S>(
    walk: Walk<'_, S>,
) -> impl ParallelIterator<Item = (RawHandle, S::Item)>
where
    S: Cells<Item: Send, IntoIter: Send> + Send,
{
    rayon::iter::split(walk, |mut walk| match walk.len() / 2 {
        0 => (walk, None),
        half => (walk.split_front(half), Some(walk)),
    })
    .flatten_iter()
}
