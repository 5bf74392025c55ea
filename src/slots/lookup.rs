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

/// Gives `$Container` the look-ups that follow from its `len`, `get`, `slots` and `why_refused`.
/// `$example` makes one called `numbers` for the docs.
macro_rules! look_ups {
    ($Container:ident, $example:expr) => {
        impl<T> $Container<T> {
            /// Whether no object is live.
            ///
            /// Cost: O(1).
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// assert!(!numbers.is_empty());
            /// ```
            #[inline]
            #[must_use]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Whether `handle` names a live object.
            ///
            /// Cost: O(1).
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// assert!(numbers.contains(a));
            /// ```
            #[inline]
            #[must_use]
            #[doc(alias = "contains_key")]
            pub fn contains(&self, handle: Handle<T>) -> bool {
                self.slots().contains(handle.raw)
            }

            /// [`get`](Self::get), but it says why a handle is not live.
            ///
            /// Cost: O(1).
            ///
            /// # Errors
            ///
            /// [`HandleError::Stale`] if the object is gone, or the other [`HandleError`] that applies.
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// numbers.retain(|handle, _| handle != a);
            /// assert_eq!(numbers.try_get(a), Err(spawnpool::HandleError::Stale));
            /// assert_eq!(numbers.try_get(b)?, &2);
            /// # Ok::<(), spawnpool::HandleError>(())
            /// ```
            #[inline]
            pub fn try_get(&self, handle: Handle<T>) -> Result<&T, HandleError> {
                self.get(handle).ok_or_else(|| self.why_refused(handle.raw))
            }

            /// The number of slots, live or not. Every live handle's [index](Handle::index) is below it, so it
            /// is the length for an array of your own by slot.
            ///
            /// Cost: O(1).
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// assert_eq!(numbers.slot_count(), 2);
            /// ```
            #[inline]
            #[must_use]
            pub fn slot_count(&self) -> usize {
                self.slots().count()
            }

            /// The handle of the object in slot `index`, or `None` if none is live there.
            ///
            /// Cost: O(1).
            ///
            /// # Examples
            ///
            /// ```
            #[doc = $example]
            /// assert_eq!([numbers.handle_at(1), numbers.handle_at(2)], [Some(b), None]);
            /// ```
            #[inline]
            #[must_use]
            pub fn handle_at(&self, index: usize) -> Option<Handle<T>> {
                self.slots().handle_at(index).map(|handle| handle.typed())
            }
        }

        /// Shows the live objects, by handle.
        impl<T: core::fmt::Debug> core::fmt::Debug for $Container<T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_map().entries(self).finish()
            }
        }
    };
}

pub(crate) use look_ups;
