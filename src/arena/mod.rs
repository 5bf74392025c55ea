//! [`Arena`], and its iterators.

mod access;
mod capacity;
mod copy;
mod detach;
mod drain;
mod iter;
mod mirror;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "serde")]
mod save;

use alloc::vec::Vec;
use core::convert::Infallible;

pub use self::drain::{Drain, IntoIter};
pub use self::iter::{Handles, Iter, IterMut, Values, ValuesMut};
#[cfg(feature = "rayon")]
#[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
pub use self::parallel::{ParIter, ParIterMut};
use crate::cell::{self, Cell, Filled};
use crate::handle::{Handle, RawHandle};
use crate::slots::generation::Origin;
use crate::slots::{FreeList, SlotState, SlotTable};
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
    slots: SlotTable,
    free: FreeList,
    /// One for each slot.
    cells: Vec<Cell<T>>,
    /// The slots that can be added without allocating.
    reserved: usize,
    /// Where in `free` each slot may be. It is empty until `insert_at` needs it.
    positions: Vec<u32>,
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
        let slots = SlotTable::new(Origin::of_name(name));
        Self { slots, free: FreeList::new(), cells: Vec::new(), reserved: 0, positions: Vec::new() }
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
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Handle<T> {
        let handle = match self.free.pop() {
            Some(slot) => self.slots.occupy(slot),
            None => match self.push_live_slot() {
                Some(handle) => {
                    self.cells.push(Some(Filled::new(handle, value)));
                    return handle.typed();
                }
                None => self.grow_and_occupy(),
            },
        };
        self.fill(handle, value)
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
    #[inline(always)]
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
        let handle = self.occupy_next_slot();
        let abort = move |arena: &mut Self| arena.abort_insert(handle);
        let value =
            undo_on_panic(self, |_| make(handle.typed()), abort).inspect_err(|_| abort(self))?;
        Ok(self.fill(handle, value))
    }

    #[inline]
    fn fill(&mut self, handle: RawHandle, value: T) -> Handle<T> {
        // The cell is `None`. Forgetting it saves reading it to find that out.
        core::mem::forget(self.cells[handle.index()].replace(Filled::new(handle, value)));
        handle.typed()
    }

    #[cold]
    #[inline(never)]
    fn abort_insert(&mut self, handle: RawHandle) {
        self.slots.vacate(handle, &mut self.free);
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
        let value = cell::take(&mut self.cells, handle.raw)?;
        self.vacate(handle.raw);
        Some(value)
    }

    #[inline]
    fn vacate(&mut self, handle: RawHandle) {
        self.slots.vacate(handle, &mut self.free);
        if self.slots.is_above_ceiling(handle.index()) {
            self.lower(handle.index());
        }
    }

    fn vacate_all(&mut self) {
        // The detached slots are freed in their turn, as if they were live.
        let mut held_end = self.slots.count();
        while let Some(last) = self.slots.held().last_before(held_end) {
            self.slots.unhold(last);
            held_end = last;
        }
        let mut end = self.slots.count();
        while self.slots.ceiling().is_some() {
            let Some(last) = self.slots.live().previous(end) else { return };
            self.vacate(self.slots.handle(last));
            end = last;
        }
        self.slots.vacate_all(&mut self.free);
    }

    #[inline]
    fn remove_slot(&mut self, slot: usize) -> Option<(Handle<T>, T)> {
        let filled = self.cells[slot].take()?;
        let handle = filled.handle(slot);
        self.vacate(handle);
        Some((handle.typed(), filled.value))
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
        self.extract_if(|handle, value| !keep(handle, value)).for_each(drop);
    }

    /// Drops every value, and keeps the memory. Every handle goes stale, the detached ones too.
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
        let empty_cells = |arena: &mut Self| arena.walk_mut().for_each(|(_, cell)| *cell = None);
        // A `Drop` that panics leaves cells half emptied, so the job is finished all the same.
        undo_on_panic(self, empty_cells, Self::reset);
        self.vacate_all();
    }

    /// Empties an arena in which a panic has left cells and slots disagreeing.
    fn reset(&mut self) {
        self.vacate_all();
        self.cells.fill_with(|| None);
    }

    /// Panics unless every invariant holds. It is for this crate's own tests, and takes O(slots) time.
    #[doc(hidden)]
    pub fn check_invariants(&self) {
        let Self { slots, free, cells, reserved, positions: _ } = self;
        slots.check();
        free.check(slots);
        let in_state = |state| (0..slots.count()).filter(move |&slot| slots.state(slot) == state);
        for (list, state) in
            [(free.free(), SlotState::Parked), (free.set_aside(), SlotState::SetAside)]
        {
            let mut listed = list.to_vec();
            listed.sort_unstable();
            assert!(in_state(state).eq(listed.into_iter().map(|slot| slot as usize)), "{state:?}");
        }
        assert_eq!([cells.len(), free.slot_count()], [slots.count(); 2]);
        assert_eq!(in_state(SlotState::Live).count(), self.len());
        assert_eq!(in_state(SlotState::Held).count(), free.taken() - self.len());
        assert_eq!(in_state(SlotState::Retired).count(), free.retired());
        assert!(cells.capacity() - cells.len() >= *reserved);
        for (slot, cell) in cells.iter().enumerate() {
            assert!(cell.as_ref().map(|filled| filled.handle(slot)) == slots.handle_at(slot));
        }
    }
}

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
