//! [`Arena`], and its iterators.

mod capacity;
mod copy;
mod drain;

use core::convert::Infallible;

pub use self::drain::{Drain, IntoIter};
use crate::access::common_access;
use crate::cell::{Cell, Filled, value, value_mut};
use crate::handle::Handle;
use crate::slots::generation::Origin;
use crate::slots::{FreeList, Slots};
use crate::unwind::undo_on_panic;

/// Values that move in and out, behind handles that are checked: the container for things with no
/// buffers worth keeping. A [`Pool`](crate::Pool) reuses its objects instead.
///
/// # Examples
///
/// ```
/// # use spawnpool::Arena;
/// let mut towers = Arena::new();
/// let cannon = towers.insert("cannon");
/// assert_eq!(towers.remove(cannon), Some("cannon"));
///
/// let laser = towers.insert("laser"); // takes the same slot
/// assert_eq!(towers.get(cannon), None);
/// assert_eq!(towers[laser], "laser");
/// ```
pub struct Arena<T> {
    pub(crate) slots: Slots<Cell<T>>,
    pub(crate) free: FreeList,
    /// The slots that can be added without allocating.
    pub(crate) reserved: usize,
}

impl<T> Arena<T> {
    /// An empty arena with no name. Unnamed arenas accept each other's handles.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(spawnpool::Arena::<u32>::new().is_empty());
    /// ```
    #[must_use]
    pub const fn new() -> Self {
        Self::named("")
    }

    /// An empty arena that [refuses the handles](Handle#handles-from-elsewhere) of containers with
    /// other names.
    ///
    /// Cost: O(length of the name), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let (mut red, mut blue) = (Arena::named("red"), Arena::named("blue"));
    /// let scout = red.insert("scout");
    /// blue.insert("spy");
    /// assert_eq!(blue.get(scout), None);
    /// ```
    #[must_use]
    pub const fn named(name: &str) -> Self {
        Self { slots: Slots::new(Origin::of_name(name)), free: FreeList::new(), reserved: 0 }
    }

    /// An empty arena with no name, and room for `capacity` values.
    ///
    /// Cost: one allocation for each of its tables.
    ///
    /// # Panics
    ///
    /// Where [`try_reserve`](Self::try_reserve) would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Arena::<u32>::with_capacity(100).capacity(), 100);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut arena = Self::new();
        arena.reserve(capacity);
        arena
    }

    /// Stores `value` and returns its handle.
    ///
    /// Cost: O(1), amortized if the arena has to grow.
    ///
    /// # Panics
    ///
    /// The arena is full and [cannot grow](Self::try_reserve).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// assert_eq!(arena[handle], 'a');
    /// ```
    #[inline]
    pub fn insert(&mut self, value: T) -> Handle<T> {
        self.insert_with(|_| value)
    }

    /// Stores a value that needs to know its own handle.
    ///
    /// Cost and panics: as [`insert`](Self::insert).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert_with(|handle| handle.to_bits());
    /// assert_eq!(arena[handle], handle.to_bits());
    /// ```
    #[inline]
    pub fn insert_with(&mut self, make: impl FnOnce(Handle<T>) -> T) -> Handle<T> {
        let Ok(handle) = self.try_insert_with(|handle| Ok::<T, Infallible>(make(handle)));
        handle
    }

    /// Stores a value whose making can fail.
    ///
    /// Cost and panics: as [`insert`](Self::insert).
    ///
    /// # Errors
    ///
    /// Whatever `make` returns. If it fails or panics, the handle that it saw is stale for good.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::<u32>::new();
    /// assert!(arena.try_insert_with(|_| "twelve".parse()).is_err());
    /// assert!(arena.is_empty());
    /// ```
    #[inline(always)]
    pub fn try_insert_with<E>(
        &mut self,
        make: impl FnOnce(Handle<T>) -> Result<T, E>,
    ) -> Result<Handle<T>, E> {
        let index = self.free.pop().unwrap_or_else(|| self.take_new_slot());
        let handle = self.slots.occupy(index);
        let give_back = move |arena: &mut Self| arena.abandon(index);
        let value =
            undo_on_panic(self, |_| make(handle), give_back).inspect_err(|_| give_back(self))?;
        // The cell is `None`. Forgetting it saves reading it to find that out.
        core::mem::forget(self.slots.cells[index].replace(Filled::new(handle.raw, value)));
        Ok(handle)
    }

    #[cold]
    #[inline(never)]
    fn abandon(&mut self, index: usize) {
        self.slots.vacate(index, &mut self.free);
    }

    /// Takes out the value that `handle` names, or returns `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// assert_eq!([arena.remove(handle), arena.remove(handle)], [Some('a'), None]);
    /// ```
    #[inline]
    pub fn remove(&mut self, handle: Handle<T>) -> Option<T> {
        let filled =
            self.slots.cells.get_mut(handle.index())?.take_if(|cell| cell.is(handle.raw))?;
        self.slots.vacate_handle(handle.raw, &mut self.free);
        Some(filled.value)
    }

    #[inline]
    fn remove_at(&mut self, index: usize) -> Option<T> {
        self.slots.vacate(index, &mut self.free);
        self.slots.cells[index].take().map(|filled| filled.value)
    }

    /// Shows `keep` each value once, in slot order, and drops those for which it returns `false`.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::from_iter(1..=4);
    /// arena.retain(|_, number| *number % 2 == 0);
    /// assert!(arena.values().eq(&[2, 4]));
    /// ```
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut T) -> bool) {
        let mut sweep = self.slots.sweep();
        let mut keep = |handle, cell: &mut Cell<T>| keep(handle, value_mut(cell));
        while let Some(index) = self.slots.next_rejected(&mut sweep, &mut keep) {
            self.remove_at(index);
        }
    }

    /// Drops every value, and keeps the memory. Every handle goes stale.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// arena.clear();
    /// arena.insert('b');
    /// assert_eq!(arena.get(handle), None);
    /// ```
    pub fn clear(&mut self) {
        let empty_cells =
            |arena: &mut Self| arena.slots.walk_mut(arena.len()).for_each(|(_, cell)| *cell = None);
        // A `Drop` that panics leaves cells half emptied, so the job is finished all the same.
        undo_on_panic(self, empty_cells, Self::reset);
        self.slots.vacate_all(&mut self.free);
    }

    #[inline]
    fn live_count(&self) -> usize {
        self.free.taken()
    }

    #[inline]
    fn look_up(&self, handle: Handle<T>) -> Option<&T> {
        let filled = self.slots.cells.get(handle.index())?.as_ref()?;
        filled.is(handle.raw).then_some(&filled.value)
    }

    #[inline]
    fn look_up_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        let filled = self.slots.cells.get_mut(handle.index())?.as_mut()?;
        filled.is(handle.raw).then_some(&mut filled.value)
    }

    /// Empties an arena in which a panic has left cells and slots disagreeing.
    fn reset(&mut self) {
        self.slots.vacate_all(&mut self.free);
        self.slots.cells.fill_with(|| None);
    }
}

common_access!(
    Arena<Cell<T>>,
    value,
    value_mut,
    "arena",
    "# Examples\n\n```\nlet mut arena = spawnpool::Arena::<usize>::new();
let [a, b] = [1, 2].map(|number| arena.insert(number));\n"
);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Extend<T> for Arena<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        // Size hints can be wrong, and doubling makes growth cheap without them.
        for value in values {
            self.insert(value);
        }
    }
}

impl<T> FromIterator<T> for Arena<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut arena = Self::new();
        arena.extend(values);
        arena
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    #[test]
    fn a_slot_retires_after_its_last_use() {
        let origin = Origin::new(u32::MAX / 2 + 1); // retires as the generation wraps to 0
        let slots = Slots::from_parts(origin, vec![origin.retired().wrapping_sub(4)], vec![None]);
        let mut arena = Arena { slots, free: FreeList::from_parts(0, &[0]), reserved: 0 };

        let handles = [(); 3].map(|()| {
            let handle = arena.insert(());
            arena.remove(handle);
            handle
        });

        assert_eq!(handles.map(Handle::index), [0, 0, 1]);
        assert_ne!(handles[0], handles[1]);
        arena.insert(());
        assert!(handles.iter().all(|&handle| !handle.is_null() && !arena.contains(handle)));
    }
}
