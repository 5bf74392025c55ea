//! What the containers' look-ups share.

use core::fmt::Display;

use crate::error::HandleError;
use crate::handle::{Handle, RawHandle};

/// Borrows the cells of several handles, each of which `find` must accept.
#[inline]
pub(crate) fn borrow_disjoint<C, T, const N: usize>(
    cells: &mut [C],
    handles: [Handle<T>; N],
    find: impl Fn(RawHandle) -> Result<usize, HandleError>,
) -> Result<[&mut C; N], HandleError> {
    for handle in handles {
        find(handle.raw)?;
    }
    cells.get_disjoint_mut(handles.map(Handle::index)).map_err(|_| HandleError::Repeated)
}

#[cold]
#[track_caller]
pub(crate) fn cannot_index(handle: RawHandle, error: impl Display) -> ! {
    panic!("cannot index with Handle({handle}): {error}")
}
