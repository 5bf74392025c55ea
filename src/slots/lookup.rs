//! What the containers' look-ups share: disjoint borrows, and [`Others`].

use core::fmt::{self, Display};
use core::iter::FusedIterator;

use super::SlotTable;
use super::cell::{self, Cell};
use crate::error::HandleError;
use crate::handle::{Handle, RawHandle};

/// Borrows the cells of several handles, each of which `find` must accept.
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

/// Every live object of a pool or an arena, except the one that came with it from
/// [`get_with_others`](crate::Pool::get_with_others).
///
/// # Examples
///
/// ```
/// let mut units = spawnpool::Arena::new();
/// let [healer, knight] = [30, 50].map(|health| units.insert(health));
///
/// let (own_health, mut others) = units.get_with_others(healer)?;
/// if let Some(health) = others.get_mut(knight) {
///     *own_health -= 10;
///     *health += 10;
/// }
/// assert_eq!([units[healer], units[knight]], [20, 60]);
/// # Ok::<(), spawnpool::HandleError>(())
/// ```
pub struct Others<'a, T> {
    slots: &'a SlotTable,
    storage: Storage<'a, T>,
}

enum Storage<'a, T> {
    Pool(Around<'a, T>),
    Arena(Around<'a, Cell<T>>),
}

/// A slice with one item taken out.
struct Around<'a, X> {
    before: &'a mut [X],
    after: &'a mut [X],
}

impl<'a, X> Around<'a, X> {
    fn split(items: &'a mut [X], slot: usize) -> (&'a mut X, Self) {
        let (before, rest) = items.split_at_mut(slot);
        let (item, after) = rest.split_first_mut().expect("the slot is live");
        (item, Self { before, after })
    }

    fn get(&self, slot: usize) -> Option<&X> {
        match slot.checked_sub(self.before.len() + 1) {
            Some(later) => self.after.get(later),
            None => self.before.get(slot),
        }
    }

    fn get_mut(&mut self, slot: usize) -> Option<&mut X> {
        match slot.checked_sub(self.before.len() + 1) {
            Some(later) => self.after.get_mut(later),
            None => self.before.get_mut(slot),
        }
    }
}

impl<'a, T> Others<'a, T> {
    /// The object that `handle` names, or `None` if it is not live or is the borrowed one.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut units = spawnpool::Arena::new();
    /// let [healer, knight] = [30, 50].map(|health| units.insert(health));
    /// let (_, others) = units.get_with_others(healer)?;
    /// assert_eq!([others.get(healer), others.get(knight)], [None, Some(&50)]);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        if self.slots.contains(handle.raw) { self.in_live_slot(handle.index()) } else { None }
    }

    /// The object that `handle` names, mutably, or `None` if it is not live or is the borrowed one.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut units = spawnpool::Arena::new();
    /// let [healer, knight] = [30, 50].map(|health| units.insert(health));
    /// let (_, mut others) = units.get_with_others(healer)?;
    /// assert_eq!(others.get_mut(knight), Some(&mut 50));
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[must_use]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        if !self.slots.contains(handle.raw) {
            return None;
        }
        match &mut self.storage {
            Storage::Pool(objects) => objects.get_mut(handle.index()),
            Storage::Arena(cells) => cells.get_mut(handle.index()).map(cell::value_mut),
        }
    }

    /// The other objects with their handles, in slot order.
    ///
    /// Cost: a [pass](crate::Pool::iter). Doing that for each object takes quadratic time, so among
    /// many objects, find the neighbours in a grid and [`get`](Self::get) them.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut units = spawnpool::Arena::new();
    /// let [healer, knight] = [30, 50].map(|health| units.insert(health));
    /// let (_, others) = units.get_with_others(healer)?;
    /// assert!(others.iter().eq([(knight, &50)]));
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn iter(&self) -> impl FusedIterator<Item = (Handle<T>, &T)> + Clone {
        let live = self.slots.live().runs().flatten();
        live.filter_map(|slot| Some((self.slots.handle(slot).typed(), self.in_live_slot(slot)?)))
    }

    pub(crate) fn among_objects(
        slots: &'a SlotTable,
        objects: &'a mut [T],
        slot: usize,
    ) -> (&'a mut T, Self) {
        let (object, around) = Around::split(objects, slot);
        (object, Self { slots, storage: Storage::Pool(around) })
    }

    pub(crate) fn among_cells(
        slots: &'a SlotTable,
        cells: &'a mut [Cell<T>],
        slot: usize,
    ) -> (&'a mut T, Self) {
        let (cell, around) = Around::split(cells, slot);
        (cell::value_mut(cell), Self { slots, storage: Storage::Arena(around) })
    }

    fn in_live_slot(&self, slot: usize) -> Option<&T> {
        match &self.storage {
            Storage::Pool(objects) => objects.get(slot),
            Storage::Arena(cells) => cells.get(slot).map(cell::value),
        }
    }
}

/// Shows the objects, by handle.
impl<T: fmt::Debug> fmt::Debug for Others<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
