//! [`Arena`], and its iterators.

/// The lines that open each example of the calls that a pool has too.
macro_rules! example {
    () => {
        " let mut numbers = spawnpool::Arena::<usize>::new();
 let [a, b] = [1, 2].map(|number| numbers.insert(number));"
    };
}

#[cfg(feature = "serde")]
mod save;

use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::convert::Infallible;
use core::iter::{self, FusedIterator};
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};

use crate::error::{HandleError, InsertAtError, ReserveError, SpawnAtError};
use crate::handle::{Handle, MAX_SLOTS, Origin, RawHandle};
use crate::passes::{Sweep, passes};
use crate::slots::cell::{self, Cell, Filled};
use crate::slots::lookup::{Others, borrow_disjoint, cannot_index, look_ups};
use crate::slots::{FreeList, SlotState, SlotTable};
use crate::support::{Room, copy_around, shrink_to, undo_on_panic};

/// Values that move in and out, behind handles that are checked: the container for things with no
/// buffers worth keeping. A [`Pool`](crate::Pool) reuses its objects instead.
///
/// | to | call |
/// |---|---|
/// | make an arena | [`new`](Self::new), or [`named`](Self::named) to refuse other arenas' handles |
/// | store a value | [`insert`](Self::insert) |
/// | take it out | [`remove`](Self::remove) |
/// | reach a value that may be gone | [`get`](Self::get), [`get_mut`](Self::get_mut) |
/// | change several at once | [`get_disjoint_mut`](Self::get_disjoint_mut), [`get_with_others`](Self::get_with_others) |
/// | update every value | [`values_mut`](Self::values_mut), [`iter_mut`](Self::iter_mut) |
/// | update every value, and drop some | [`retain`](Self::retain) |
/// | take a value out, and put it back under the same handle | [`detach`](Self::detach), [`reattach`](Self::reattach) |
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
#[doc(alias = "SlotMap")]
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
    /// Panics unless every invariant holds. It is for this crate's own tests, and takes O(slots) time.
    #[doc(hidden)]
    pub fn check_invariants(&self) {
        let Self { slots, free, cells, reserved, positions: _ } = self;
        slots.check();
        let in_state = |state| (0..slots.count()).filter(move |&slot| slots.state(slot) == state);
        let mut listed = free.free().to_vec();
        listed.sort_unstable();
        assert!(in_state(SlotState::Parked).eq(listed.into_iter().map(|slot| slot as usize)));
        assert_eq!([cells.len(), free.slot_count() + slots.unloaded().len()], [slots.count(); 2]);
        assert_eq!(in_state(SlotState::Live).count(), self.len());
        assert_eq!(in_state(SlotState::Held).count(), free.taken() - self.len());
        assert_eq!(in_state(SlotState::Retired).count(), free.retired());
        assert!(cells.capacity() - cells.len() >= *reserved);
        for (slot, cell) in cells.iter().enumerate() {
            assert!(cell.as_ref().map(|filled| filled.handle(slot)) == slots.handle_at(slot));
        }
    }
}

/// # Making an arena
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
    #[doc(alias = "with_key")]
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
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A copy has the original's capacity, and issues the same handles for the same calls.
impl<T: Clone> Clone for Arena<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Reuses this arena's memory. If a `Clone` or a `Drop` panics, this arena is left empty.
    fn clone_from(&mut self, source: &Self) {
        let capacity = self.capacity().max(source.capacity());
        let copy = |arena: &mut Self| {
            copy_around(&mut arena.cells, &source.cells, || {
                arena.slots.copy_from(&source.slots);
                arena.slots.set_max_gap(source.slots.max_gap());
                arena.free.copy_from(&source.free);
                arena.reserved = 0;
            });
        };
        undo_on_panic(self, copy, |arena| {
            arena.reset();
            arena.restore_capacity(capacity);
        });
        self.restore_capacity(capacity);
    }
}

/// # Inserting
impl<T> Arena<T> {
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
    #[doc(alias = "insert_with_key")]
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
    #[doc(alias = "try_insert_with_key")]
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

/// # Removing
impl<T> Arena<T> {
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

    /// Calls `keep` on each value, in slot order, and drops those for which it returns `false`.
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
        let mut sweep = Sweep::new(&self.slots);
        let mut keep =
            |handle: RawHandle, cell: &mut _| keep(handle.typed(), cell::value_mut(cell));
        while let Some(slot) = sweep.next_rejected(&self.slots, &mut self.cells, &mut keep) {
            self.remove_slot(slot);
        }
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

    #[inline]
    fn vacate(&mut self, handle: RawHandle) {
        self.slots.vacate(handle, &mut self.free);
        if self.slots.unloaded().has_one_below(handle.index()) {
            self.slots.move_to_lowest_unloaded(handle.index(), &mut self.free);
        }
    }

    fn vacate_all(&mut self) {
        // The detached slots are freed in their turn, as if they were live.
        while let Some(slot) = self.slots.held().first() {
            self.slots.unhold(slot);
        }
        self.slots.vacate_all(&mut self.free);
        if self.slots.unloaded().len() > 0 {
            self.unload_free_slots();
        }
    }

    #[inline]
    fn remove_slot(&mut self, slot: usize) -> Option<(Handle<T>, T)> {
        let filled = self.cells[slot].take()?;
        let handle = filled.handle(slot);
        self.vacate(handle);
        Some((handle.typed(), filled.value))
    }

    /// Empties an arena in which a panic has left cells and slots disagreeing.
    fn reset(&mut self) {
        self.vacate_all();
        self.cells.fill_with(|| None);
    }

    /// Takes out every value with its handle, in slot order, and keeps the memory.
    ///
    /// Dropping the iterator [clears](Self::clear) the arena. Leaking it leaves the rest there.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// assert!(arena.drain().eq([(handle, 'a')]));
    /// assert!(arena.is_empty());
    /// ```
    pub fn drain(&mut self) -> Drain<'_, T> {
        Drain { inner: Emptying::new(self) }
    }

    /// Takes out, in slot order, the values that `is_taken` chooses. It may change any of them.
    ///
    /// Those that the iterator has not reached when it is dropped stay, as do all after a panic.
    ///
    /// Cost: a [pass](Self::iter).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::from_iter(1..=4);
    /// let even = arena.extract_if(|_, number| *number % 2 == 0).map(|(_, number)| number);
    /// assert!(even.eq([2, 4]) && arena.values().eq(&[1, 3]));
    /// ```
    #[must_use = "iterators are lazy: use `retain` to drop the values"]
    pub fn extract_if(
        &mut self,
        mut is_taken: impl FnMut(Handle<T>, &mut T) -> bool,
    ) -> impl FusedIterator<Item = (Handle<T>, T)> {
        let mut sweep = Sweep::new(&self.slots);
        let mut keep =
            move |handle: RawHandle, cell: &mut _| !is_taken(handle.typed(), cell::value_mut(cell));
        iter::from_fn(move || {
            let slot = sweep.next_rejected(&self.slots, &mut self.cells, &mut keep)?;
            self.remove_slot(slot)
        })
        .fuse()
    }

    /// Turns each value into a `U`, in slot order, and keeps everything else. A handle that is
    /// [cast](Handle::cast) is as live, stale or detached in the new arena as it was in this one, and the
    /// new arena goes on to issue the handles that this one would have.
    ///
    /// If `convert` panics, the arena is dropped.
    ///
    /// Cost: O(slots), and one allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut words = spawnpool::Arena::new();
    /// let [kept, gone] = ["one", "three"].map(|word| words.insert(word));
    /// words.remove(gone);
    ///
    /// let mut lengths = words.map(|_, word| word.len());
    /// lengths.insert(7);
    /// assert_eq!([lengths.get(kept.cast()), lengths.get(gone.cast())], [Some(&3), None]);
    /// ```
    #[must_use]
    pub fn map<U>(self, mut convert: impl FnMut(Handle<T>, T) -> U) -> Arena<U> {
        let Self { slots, free, cells: old, reserved, positions } = self;
        let mut cells = Vec::with_capacity(old.capacity());
        cells.extend(old.into_iter().enumerate().map(|(slot, cell)| {
            let handle = slots.handle(slot);
            Some(Filled::new(handle, convert(handle.typed(), cell?.value)))
        }));
        Arena { slots, free, cells, reserved, positions }
    }
}

/// Takes the values out of an arena that it owns or borrows.
struct Emptying<A, T> {
    arena: A,
    /// No value is before `from`, or from `end` on.
    from: usize,
    end: usize,
    values: PhantomData<fn() -> T>,
}

impl<A, T> Emptying<A, T> {
    fn new(arena: A) -> Self {
        Self { arena, from: 0, end: usize::MAX, values: PhantomData }
    }
}

impl<A: BorrowMut<Arena<T>>, T> Iterator for Emptying<A, T> {
    type Item = (Handle<T>, T);

    fn next(&mut self) -> Option<Self::Item> {
        let arena = self.arena.borrow_mut();
        self.from = arena.slots.live().next(self.from)?;
        arena.remove_slot(self.from)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.arena.borrow().len();
        (len, Some(len))
    }
}

impl<A: BorrowMut<Arena<T>>, T> DoubleEndedIterator for Emptying<A, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let arena = self.arena.borrow_mut();
        self.end = arena.slots.live().last_in(self.from..self.end)?;
        arena.remove_slot(self.end)
    }
}

/// Handles and values, from [`Arena::drain`].
pub struct Drain<'a, T> {
    inner: Emptying<&'a mut Arena<T>, T>,
}

forward_iterator!(Drain<'a, T> => (Handle<T>, T), |entry| entry);

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.inner.arena.clear();
    }
}

/// Handles and values, from a loop over an [`Arena`] itself.
#[must_use = "iterators are lazy"]
pub struct IntoIter<T> {
    inner: Emptying<Arena<T>, T>,
}

forward_iterator!(IntoIter<T> => (Handle<T>, T), |entry| entry);

impl<T> IntoIterator for Arena<T> {
    type Item = (Handle<T>, T);
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter { inner: Emptying::new(self) }
    }
}

/// # Look-ups
impl<T> Arena<T> {
    /// The number of live objects.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert_eq!(arena.len(), 2);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.free.taken() - self.slots.held().len()
    }

    /// The object that `handle` names, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// assert_eq!(arena.get(a), Some(&1));
    /// ```
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        cell::get(&self.cells, handle.raw)
    }

    /// The object that `handle` names, mutably, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// if let Some(number) = arena.get_mut(a) {
    ///     *number += 10;
    /// }
    /// assert_eq!(arena[a], 11);
    /// ```
    #[must_use]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        cell::get_mut(&mut self.cells, handle.raw)
    }

    /// Borrows one object mutably, together with all the [`Others`].
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or the other [`HandleError`] that says why the handle is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// let (first, others) = arena.get_with_others(a)?;
    /// for (_, other) in others.iter() {
    ///     *first += other;
    /// }
    /// assert_eq!(arena[a], 3);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    pub fn get_with_others(
        &mut self,
        handle: Handle<T>,
    ) -> Result<(&mut T, Others<'_, T>), HandleError> {
        let slot = self.slots.find(handle.raw)?;
        Ok(Others::among_cells(&self.slots, &mut self.cells, slot))
    }

    /// Borrows several objects mutably at once.
    ///
    /// Cost: O(N²), to compare the handles.
    ///
    /// # Errors
    ///
    /// [`HandleError::Repeated`] if a handle is given twice, or why one is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut arena = spawnpool::Arena::<usize>::new();
    /// let [a, b] = [1, 2].map(|number| arena.insert(number));
    /// let [first, second] = arena.get_disjoint_mut([a, b]).unwrap();
    /// std::mem::swap(first, second);
    /// assert_eq!(arena[a], 2);
    /// ```
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        handles: [Handle<T>; N],
    ) -> Result<[&mut T; N], HandleError> {
        let find = |handle| self.slots.find(handle);
        Ok(borrow_disjoint(&mut self.cells, handles, find)?.map(cell::value_mut))
    }

    pub(crate) fn slots(&self) -> &SlotTable {
        &self.slots
    }

    fn why_refused(&self, handle: RawHandle) -> HandleError {
        self.slots.why_refused(handle)
    }
}

look_ups!(Arena, example!());

/// Panics if the handle is not live, showing the handle and why it was refused.
impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        match self.get(handle) {
            Some(object) => object,
            None => cannot_index(handle.raw, self.slots.why_refused(handle.raw)),
        }
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        match cell::get_mut(&mut self.cells, handle.raw) {
            Some(value) => value,
            None => cannot_index(handle.raw, self.slots.why_refused(handle.raw)),
        }
    }
}

passes!(Arena, Cell<T>, cell::value, cell::value_mut, example!());

impl<T> Arena<T> {
    fn walk(&self) -> Walk<'_, Cell<T>> {
        Walk::new(&self.slots, &self.cells, self.len())
    }

    fn walk_mut(&mut self) -> WalkMut<'_, Cell<T>> {
        let live = self.len();
        WalkMut::new(&self.slots, &mut self.cells, live)
    }
}

/// # Detaching
///
/// A *detached* handle has no value in the arena, but keeps its slot, so that it can be live again.
/// Use it for undo, or to hand a value the arena that it came from.
///
/// | | a detached handle |
/// |---|---|
/// | look-ups, `len`, passes, `remove` | is absent; calls that return a [`HandleError`] say [`Detached`](HandleError::Detached) |
/// | `retain`, `extract_if`, `shrink`, `shrink_to_fit` | stays detached |
/// | `clear`, `drain`, `restart` | is forgotten |
/// | copies and saves | is still detached afterward; its value is yours to copy or save |
/// | `insert_at` | keeps its slot: the call fails with [`Occupied`](crate::SpawnAtError::Occupied) |
///
/// End each one with [`reattach`](Self::reattach) or [`forget`](Self::forget), or its slot stays
/// out of use.
impl<T> Arena<T> {
    /// Takes out the value that `handle` names, and keeps its slot for it. Returns `None` if the
    /// handle is not live.
    ///
    /// Cost: O(1). The first call allocates one bit for each slot.
    ///
    /// # Panics
    ///
    /// The allocator refuses the memory for the first call.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut scene = spawnpool::Arena::new();
    /// let lamp = scene.insert("lamp");
    ///
    /// let deleted = scene.detach(lamp).unwrap();
    /// assert!(scene.is_empty());
    ///
    /// scene.reattach(lamp, deleted)?; // undo
    /// assert_eq!(scene[lamp], "lamp");
    /// # Ok::<(), &str>(())
    /// ```
    #[doc(alias = "take_reserve")]
    #[track_caller]
    pub fn detach(&mut self, handle: Handle<T>) -> Option<T> {
        if !self.contains(handle) {
            return None;
        }
        self.slots.prepare_to_hold();
        self.slots.hold(handle.index());
        cell::take(&mut self.cells, handle.raw)
    }

    /// Makes a detached handle live, with `value`. Handles may come back in any order.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// Hands `value` back if the handle is not detached.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.reserve_handle();
    /// assert_eq!([arena.reattach(handle, 'a'), arena.reattach(handle, 'b')], [Ok(()), Err('b')]);
    /// ```
    #[doc(alias = "put_back")]
    pub fn reattach(&mut self, handle: Handle<T>, value: T) -> Result<(), T> {
        if !self.slots.is_held(handle.raw) {
            return Err(value);
        }
        self.slots.unhold(handle.index());
        self.fill(handle.raw, value);
        Ok(())
    }

    /// Gives up a detached handle. It goes stale, and its slot is free again.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// [`HandleError::Live`] if the handle has a value, or another [`HandleError`] if it names
    /// nothing.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let handle = arena.insert('a');
    /// arena.detach(handle);
    /// arena.forget(handle)?;
    /// assert_eq!(arena.reattach(handle, 'a'), Err('a'));
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    pub fn forget(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        if !self.slots.is_held(handle.raw) {
            return Err(self.slots.find(handle.raw).err().unwrap_or(HandleError::Live));
        }
        self.slots.unhold(handle.index());
        self.vacate(handle.raw);
        Ok(())
    }

    /// The detached handles, in slot order. Use it to find one that was lost.
    ///
    /// Cost: O(detached handles), plus one read for every 4,096 slots.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::new();
    /// let door = arena.insert("door");
    /// arena.detach(door);
    /// assert!(arena.detached().eq([door]));
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn detached(&self) -> impl FusedIterator<Item = Handle<T>> + Clone {
        self.slots.held_handles().map(RawHandle::typed)
    }

    /// A new handle that starts detached, so that you can build values that name each other.
    ///
    /// Cost: as [`insert`](Self::insert), and as [`detach`](Self::detach).
    ///
    /// # Panics
    ///
    /// Where either of those would.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, Handle};
    /// struct Portal { exit: Handle<Portal> }
    ///
    /// let mut portals = Arena::new();
    /// let blue = portals.reserve_handle();
    /// let orange = portals.insert(Portal { exit: blue });
    /// assert!(portals.reattach(blue, Portal { exit: orange }).is_ok());
    /// assert_eq!(portals[portals[blue].exit].exit, blue);
    /// ```
    #[must_use = "its slot stays out of use until the handle is reattached or forgotten"]
    #[track_caller]
    pub fn reserve_handle(&mut self) -> Handle<T> {
        self.slots.prepare_to_hold();
        let handle = self.occupy_next_slot();
        self.slots.hold(handle.index());
        handle.typed()
    }
}

/// The room past `count` slots that doubles an arena, as far as handles can name them.
fn to_double(count: usize, reserved: usize) -> usize {
    (count + 2 * reserved).min(MAX_SLOTS - count)
}

/// # Capacity
impl<T> Arena<T> {
    /// The number of values that the arena can hold without allocating. A detached handle counts as
    /// one.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Arena::<u32>::new().capacity(), 0);
    /// ```
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.usable() + self.reserved
    }

    /// Makes room for at least `additional` more values.
    ///
    /// Cost: O(slots) if the arena has to grow, which at least doubles it.
    ///
    /// # Panics
    ///
    /// Where [`try_reserve`](Self::try_reserve) would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::from_iter([1, 2]);
    /// arena.reserve(10);
    /// assert!(arena.capacity() >= 12);
    /// ```
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        if let Err(error) = self.try_reserve(additional) {
            panic!("cannot grow the arena: {error}");
        }
    }

    /// Makes room for at least `additional` more values, or says why it cannot.
    ///
    /// Cost: O(slots) if the arena has to grow, which at least doubles it.
    ///
    /// # Errors
    ///
    /// [`ReserveError::TooManySlots`] or [`ReserveError::OutOfMemory`]. The values are unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::<u32>::new();
    /// assert!(arena.try_reserve(10).is_ok());
    /// assert!(arena.try_reserve(usize::MAX).is_err());
    /// ```
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), ReserveError> {
        if additional <= self.capacity() - self.free.taken() {
            return Ok(());
        }
        let doubled = to_double(self.slots.count(), self.reserved);
        let missing = additional - (self.usable() - self.free.taken());
        self.reserve_slots(missing.max(doubled)).map_err(|error| match error {
            ReserveError::TooManySlots { .. } => {
                ReserveError::TooManySlots { requested: additional }
            }
            ReserveError::OutOfMemory { .. } => ReserveError::OutOfMemory { requested: additional },
        })
    }

    /// The slots that have a value, or could be given one.
    fn usable(&self) -> usize {
        self.free.usable() + self.slots.unloaded().len()
    }

    fn reserve_slots(&mut self, usable: usize) -> Result<(), ReserveError> {
        let room = Room::exactly(self.slots.count_after(usable)?);
        room.reserve(&mut self.cells)
            .and_then(|()| self.slots.try_reserve(room))
            .and_then(|()| self.free.try_reserve(room))
            .map_err(|_| ReserveError::OutOfMemory { requested: usable })?;
        self.reserved = usable;
        Ok(())
    }

    /// Gives back the memory after the last live value, but for four bytes a slot: generations are
    /// kept, so that stale handles stay stale. If the arena stays in use, prefer [`shrink`](Self::shrink).
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::with_capacity(100);
    /// arena.insert('a');
    /// arena.shrink_to_fit();
    /// assert_eq!(arena.capacity(), 1);
    /// ```
    pub fn shrink_to_fit(&mut self) {
        let end = self.slots.claimed_end();
        let retired = (end..self.slots.count()).filter(|&slot| self.slots.is_worn_out(slot));
        if end < self.slots.count() {
            self.free.cut_off(end, retired.count());
        }
        self.cells.truncate(end);
        self.slots.truncate(end);
        self.reserved = 0;
        shrink_to(&mut self.cells, 0);
        self.positions.truncate(end);
        shrink_to(&mut self.positions, 0);
        self.free.shrink_to(end);
        self.slots.shrink_to_fit();
    }

    /// Does what [`shrink_to_fit`](Self::shrink_to_fit) does, and also steers later inserts into the
    /// lowest slots.
    ///
    /// An insert reuses the slot that was freed last, so after a spike an arena goes on using its
    /// highest slots, and cannot shrink. After this call each high slot drops out of use when its
    /// value is removed, and a later call gives it back. No handle changes.
    ///
    /// Cost: O(slots), or O(1) if there is nothing to do. Slots that it cannot cut off yet take one more
    /// bit each.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut arena = spawnpool::Arena::from_iter(0..1000);
    /// arena.retain(|_, number| *number == 999);
    /// arena.shrink(); // the last slot is still live
    ///
    /// arena.clear();
    /// arena.insert(0);
    /// arena.shrink();
    /// assert_eq!(arena.capacity(), 1);
    /// ```
    pub fn shrink(&mut self) {
        self.shrink_to_fit();
        // If the allocator refuses, the free slots simply stay on their list.
        if self.free.peek().is_some() && self.slots.start_unloading().is_ok() {
            self.unload_free_slots();
        }
    }

    /// Takes every slot off the free list, so that inserts take the lowest first.
    fn unload_free_slots(&mut self) {
        while let Some(slot) = self.free.pop_below(0) {
            self.slots.set_unloaded(slot, true);
        }
    }

    /// Adds a live slot to an arena with none free, if a push will do. The caller pushes its cell.
    #[inline]
    fn push_live_slot(&mut self) -> Option<RawHandle> {
        if self.reserved == 0 || self.slots.unloaded().len() > 0 {
            return None;
        }
        let handle = self.slots.push_live()?;
        self.reserved -= 1;
        self.free.add_taken();
        Some(handle)
    }

    /// Makes the next slot live, with an empty cell.
    fn occupy_next_slot(&mut self) -> RawHandle {
        if let Some(slot) = self.free.pop() {
            return self.slots.occupy(slot);
        }
        let Some(handle) = self.push_live_slot() else { return self.grow_and_occupy() };
        self.cells.push(None);
        handle
    }

    #[cold]
    #[inline(never)]
    fn grow_and_occupy(&mut self) -> RawHandle {
        if let Some(slot) = self.slots.unloaded().first() {
            self.slots.set_unloaded(slot, false);
            self.free.add_taken();
            return self.slots.occupy(slot);
        }
        self.reserve(1);
        self.add_slots_until(|arena| arena.free.peek().is_some());
        self.occupy_next_slot()
    }

    /// Adds free slots, for which it must have room.
    fn add_slots_until(&mut self, is_enough: impl Fn(&Self) -> bool) {
        while !is_enough(self) {
            self.reserved -= usize::from(!self.slots.is_worn_out(self.slots.count()));
            self.cells.push(None);
            self.slots.extend(1, &mut self.free);
        }
    }

    /// Gets back to `capacity` after a copy. Extra room is optional, so a refusal is no error.
    fn restore_capacity(&mut self, capacity: usize) {
        let _ = self.reserve_slots(capacity.saturating_sub(self.usable()));
    }
}

/// # Mirrors
///
/// The [page on networking](crate::manual::networking) shows how a client uses these.
impl<T> Arena<T> {
    /// Stores `value` under a handle that another arena of the same name issued. Handles may come in
    /// any order, under the rules of [`Pool::spawn_at`](crate::Pool::spawn_at).
    ///
    /// Cost: amortized O(1), and O(gap) for a slot past the end. The first call allocates four
    /// bytes for each slot of the capacity.
    ///
    /// # Errors
    ///
    /// An [`InsertAtError`], which hands the value back. Its reason is [`SpawnAtError::Occupied`],
    /// [`SpawnAtError::Stale`], or another [`SpawnAtError`] that says what is wrong with the
    /// handle. The arena is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let (mut server, mut client) = (Arena::named("units"), Arena::named("units"));
    /// let [hidden, seen] = ["spy", "scout"].map(|unit| server.insert(unit));
    /// client.insert_at(seen, "scout")?;
    /// assert_eq!((client.get(hidden), client[seen]), (None, "scout"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn insert_at(&mut self, handle: Handle<T>, value: T) -> Result<(), InsertAtError<T>> {
        if !self.slots.try_make_next(handle.raw, &mut self.free, &mut self.positions) {
            if let Err(reason) = self.make_next(handle.raw) {
                return Err(InsertAtError { reason: reason.typed(), value });
            }
        }
        self.insert(value);
        Ok(())
    }

    /// Drops every value, and from then on issues and accepts handles as a new arena
    /// [named](Self::named) `name` would. It keeps the memory. An arena that is loaded from a later
    /// save issues the new name's handles too.
    ///
    /// With a new name, every earlier handle is refused. **With a name that the arena has had before,
    /// handles repeat:** drop those that you kept, and `clear` each [`SideTable`](crate::SideTable)
    /// either way.
    ///
    /// Cost: O(slots), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let mut units = Arena::named("level 1");
    /// let veteran = units.insert("veteran");
    /// units.restart("match 2");
    /// assert_eq!(units.insert("recruit"), Arena::named("match 2").insert("recruit"));
    /// assert!(!units.contains(veteran));
    /// ```
    pub fn restart(&mut self, name: &str) {
        self.clear();
        self.slots.restart(Origin::of_name(name));
        (0..self.slots.count()).for_each(|slot| self.slots.set_unloaded(slot, false));
        self.free.reset(0, 0, 0..self.slots.count() as u32);
    }

    /// Sets how many slots [`insert_at`](Self::insert_at) may add before the one that it is asked
    /// for. The default is 65,536. A copy carries it, and a save does not.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let third = Arena::from_iter(0..3).handles().last().unwrap();
    /// let mut client = Arena::new();
    /// client.set_max_gap(1);
    /// assert!(client.insert_at(third, 2).is_err());
    /// ```
    pub fn set_max_gap(&mut self, slots: usize) {
        self.slots.set_max_gap(slots);
    }

    /// Makes `handle` the one that the next insert issues.
    #[inline(never)]
    fn make_next(&mut self, handle: RawHandle) -> Result<(), SpawnAtError<RawHandle>> {
        self.slots.admit(handle, self.slots.count())?;
        let slot = handle.index();
        self.reserve_through(slot).map_err(SpawnAtError::NoRoom)?;
        if self.slots.unloaded().contains(slot) {
            self.slots.set_unloaded(slot, false);
            self.free.add(slot);
        }
        self.add_slots_until(|arena| arena.slots.count() > slot);
        self.free.move_to_top(slot, &mut self.positions);
        self.slots.skip_to(handle);
        Ok(())
    }

    fn reserve_through(&mut self, slot: usize) -> Result<(), ReserveError> {
        self.try_reserve(self.usable() - self.free.taken() + self.slots.usable_through(slot))?;
        let slots = self.cells.capacity();
        let refused = |_| ReserveError::OutOfMemory { requested: slots };
        Room::exactly(slots).reserve(&mut self.positions).map_err(refused)?;
        self.positions.resize(self.slots.count().max(slot + 1), 0);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubling_stops_at_the_last_slot() {
        assert_eq!([to_double(10, 2), to_double(MAX_SLOTS - 5, 0)], [14, 5]);
    }
}
