//! [`SideTable`], and its iterators.

mod follow;
#[cfg(feature = "serde")]
mod save;

use alloc::vec::{self, Vec};
use core::iter::Enumerate;
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};
use core::{fmt, mem, slice};

use crate::error::HandleError;
use crate::handle::{Handle, RawHandle, is_older};
use crate::passes::{forward_clone, forward_into_iter, forward_iterator};
use crate::slots::cell::{self, Cell, Filled};
use crate::slots::lookup::borrow_disjoint;

/// A `V` for each handle of one container: a component, a sprite, a physics body.
///
/// It is an array by slot, and each entry remembers its generation. The table is not told of a
/// release, so an entry stays until you remove it or a newer handle takes its slot. Only the handle
/// that it was inserted with finds it.
///
/// When a newer handle takes a slot, the older value is dropped. To lose none, insert and remove in the
/// order of the events, as [this recipe](crate::manual::recipes#a-renderer-follows-a-pool) does, or
/// first remove the entry that [`handle_at`](Self::handle_at) finds.
///
/// A rewind, a load, a `clone_from` or a restart can issue that handle again, or bring back an older one, which the
/// entry's slot then refuses. So remove each entry at its `Released` [event](crate::Event), or
/// [`clear`](Self::clear) the table and fill it again, or copy it along with its container.
/// [`follow`](Self::follow) needs none of these.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Arena, SideTable};
/// let (mut enemies, mut sprites) = (Arena::new(), SideTable::new());
/// let orc = enemies.insert("orc");
/// sprites.insert(orc, "orc.png")?;
///
/// enemies.remove(orc);
/// let rat = enemies.insert("rat"); // takes the same slot
/// assert_eq!(sprites.get(rat), None);
/// sprites.insert(rat, "rat.png")?;
/// assert_eq!(sprites.get(orc), None);
/// # Ok::<(), &str>(())
/// ```
#[doc(alias = "SecondaryMap")]
pub struct SideTable<T, V> {
    cells: Vec<Cell<V>>,
    /// The cells that are `Some`.
    len: usize,
    archetype: PhantomData<fn() -> T>,
}

impl<T, V> SideTable<T, V> {
    /// An empty table.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(spawnpool::SideTable::<char, u32>::new().is_empty());
    /// ```
    #[must_use]
    pub const fn new() -> Self {
        Self { cells: Vec::new(), len: 0, archetype: PhantomData }
    }

    /// An empty table with room for the handles of the first `slots` slots.
    ///
    /// Cost: one allocation.
    ///
    /// # Panics
    ///
    /// Where `Vec::with_capacity` does.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::SideTable::<char, u32>::with_capacity(64).capacity(), 64);
    /// ```
    #[must_use]
    pub fn with_capacity(slots: usize) -> Self {
        Self { cells: Vec::with_capacity(slots), ..Self::new() }
    }

    /// The table allocates nothing for a handle whose [index](Handle::index) is below this.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::SideTable::<char, u32>::new().capacity(), 0);
    /// ```
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.cells.capacity()
    }

    /// Makes room for the handles of `additional` more slots, past the highest that it has had an
    /// entry for.
    ///
    /// Cost: O(slots) if the table has to grow.
    ///
    /// # Panics
    ///
    /// Where `Vec::reserve` does.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<char>::with_capacity(500);
    /// let mut sprites = spawnpool::SideTable::<char, u32>::new();
    /// sprites.reserve(pool.slot_count());
    /// assert!(sprites.capacity() >= 500);
    /// ```
    pub fn reserve(&mut self, additional: usize) {
        self.cells.reserve(additional);
    }

    /// Gives back the memory after the last entry.
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut table = spawnpool::SideTable::<char, u32>::with_capacity(64);
    /// table.shrink_to_fit();
    /// assert_eq!(table.capacity(), 0);
    /// ```
    pub fn shrink_to_fit(&mut self) {
        self.cells.truncate(self.used_cells().len());
        self.cells.shrink_to_fit();
    }

    /// The number of entries.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// assert_eq!(spawnpool::SideTable::from_iter([(orc, 50)]).len(), 1);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no entry.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(spawnpool::SideTable::<char, u32>::new().is_empty());
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether `handle` has an entry.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// assert!(spawnpool::SideTable::from_iter([(orc, 50)]).contains(orc));
    /// ```
    #[must_use]
    pub fn contains(&self, handle: Handle<T>) -> bool {
        self.get(handle).is_some()
    }

    /// The handle that has an entry in slot `index`, if one has.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Arena::new();
    /// let orc = enemies.insert("orc");
    /// let mut sprites = spawnpool::SideTable::from_iter([(orc, "orc.png")]);
    /// enemies.remove(orc);
    /// let rat = enemies.insert("rat");
    ///
    /// // Inserting the rat would drop the orc's sprite.
    /// let displaced = sprites.handle_at(rat.index()).and_then(|old| sprites.remove(old));
    /// assert_eq!(displaced, Some("orc.png"));
    /// ```
    #[must_use]
    pub fn handle_at(&self, index: usize) -> Option<Handle<T>> {
        Some(self.cells.get(index)?.as_ref()?.handle(index).typed())
    }

    /// The value of `handle`, if it has one.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// assert_eq!(spawnpool::SideTable::from_iter([(orc, 50)]).get(orc), Some(&50));
    /// ```
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&V> {
        cell::get(&self.cells, handle.raw)
    }

    /// The value of `handle`, mutably, if it has one.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// assert_eq!(health.get_mut(orc), Some(&mut 50));
    /// ```
    #[must_use]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut V> {
        cell::get_mut(&mut self.cells, handle.raw)
    }

    /// Borrows the values of several handles mutably at once.
    ///
    /// Cost: O(N²), to compare the handles.
    ///
    /// # Errors
    ///
    /// [`HandleError::Repeated`] if a handle is given twice, [`HandleError::Null`], or
    /// [`HandleError::Stale`] for any other handle that has no entry.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut nodes = spawnpool::Arena::new();
    /// # let [parent, child] = ["row", "cell"].map(|node| nodes.insert(node));
    /// let mut widths = spawnpool::SideTable::from_iter([(parent, 100), (child, 0)]);
    /// let [outer, inner] = widths.get_disjoint_mut([parent, child])?;
    /// *inner = *outer / 2;
    /// assert_eq!(widths[child], 50);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        handles: [Handle<T>; N],
    ) -> Result<[&mut V; N], HandleError> {
        if let Some(missing) = handles.iter().find(|&&handle| !self.contains(handle)) {
            return Err(if missing.is_null() { HandleError::Null } else { HandleError::Stale });
        }
        let cells = borrow_disjoint(&mut self.cells, handles, |handle| Ok(handle.index()))?;
        Ok(cells.map(cell::value_mut))
    }

    /// Gives `handle` a value, and returns the one that the same handle had. An older handle's entry
    /// in the slot is dropped. A vacant slot takes any handle.
    ///
    /// Cost: O(1), amortized over the slots. The table grows to the handle's slot, so check a
    /// handle from outside the program against its container first.
    ///
    /// # Errors
    ///
    /// Hands `value` back if the handle is null, a newer one holds the slot, or the allocator
    /// refuses to grow the table.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, Handle, SideTable};
    /// let (orc, mut health) = (Arena::new().insert("orc"), SideTable::new());
    /// assert_eq!(health.insert(orc, 50), Ok(None));
    /// assert_eq!(health.insert(orc, 40), Ok(Some(50)));
    /// assert_eq!(health.insert(Handle::NULL, 30), Err(30));
    /// ```
    pub fn insert(&mut self, handle: Handle<T>, value: V) -> Result<Option<V>, V> {
        if let Some(old) = self.get_mut(handle) {
            return Ok(Some(mem::replace(old, value)));
        }
        if !self.make_room(handle.raw) {
            return Err(value);
        }
        self.fill(handle.raw, value);
        Ok(None)
    }

    /// The value of `handle`, which `make` supplies if it has none. Returns `None`, without calling
    /// `make`, where [`insert`](Self::insert) would refuse.
    ///
    /// Cost: as `insert`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, SideTable};
    /// let (orc, mut hits) = (Arena::new().insert("orc"), SideTable::new());
    /// if let Some(count) = hits.get_or_insert_with(orc, || 0) {
    ///     *count += 1;
    /// }
    /// assert_eq!(hits[orc], 1);
    /// ```
    pub fn get_or_insert_with(
        &mut self,
        handle: Handle<T>,
        make: impl FnOnce() -> V,
    ) -> Option<&mut V> {
        if !self.contains(handle) && self.make_room(handle.raw) {
            self.fill(handle.raw, make());
        }
        self.get_mut(handle)
    }

    /// Takes out the value of `handle`, if it has one.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// assert_eq!([health.remove(orc), health.remove(orc)], [Some(50), None]);
    /// ```
    pub fn remove(&mut self, handle: Handle<T>) -> Option<V> {
        let value = cell::take(&mut self.cells, handle.raw)?;
        self.len -= 1;
        Some(value)
    }

    /// Calls `keep` on each entry, in slot order, and drops those for which it returns `false`.
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Arena::new();
    /// # let orc = enemies.insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// enemies.remove(orc);
    /// health.retain(|handle, _| enemies.contains(handle));
    /// assert!(health.is_empty());
    /// ```
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut V) -> bool) {
        for (index, cell) in self.cells.iter_mut().enumerate() {
            let gone = cell.take_if(|entry| !keep(entry.handle(index).typed(), &mut entry.value));
            self.len -= usize::from(gone.is_some());
        }
    }

    /// Drops every entry, and keeps the memory. Every slot then takes any handle.
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// health.clear();
    /// assert_eq!(health.get(orc), None);
    /// ```
    pub fn clear(&mut self) {
        self.len = 0;
        self.cells.clear();
    }

    /// Grows to the slot of a handle that has no entry, and says whether the handle may take it.
    fn make_room(&mut self, handle: RawHandle) -> bool {
        let index = handle.index();
        match self.cells.get(index) {
            Some(Some(held)) => is_older(held.handle(index).generation(), handle.generation()),
            Some(None) => true,
            None if handle.is_null() => false,
            None => {
                let has_room = self.cells.try_reserve(index + 1 - self.cells.len()).is_ok();
                if has_room {
                    self.cells.resize_with(index + 1, || None);
                }
                has_room
            }
        }
    }

    fn fill(&mut self, handle: RawHandle, value: V) {
        let older = self.cells[handle.index()].replace(Filled::new(handle, value));
        self.len += usize::from(older.is_none());
    }

    /// The cells up to the last entry.
    fn used_cells(&self) -> &[Cell<V>] {
        &self.cells[..self.cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1)]
    }
}

impl<T, V> Default for SideTable<T, V> {
    fn default() -> Self {
        Self::new()
    }
}

/// A copy has the original's capacity.
impl<T, V: Clone> Clone for SideTable<T, V> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Reuses this table's memory. If a `Clone` or a `Drop` panics, this table is left empty.
    fn clone_from(&mut self, source: &Self) {
        let mut cells = mem::take(self).cells;
        cells.reserve_exact(source.capacity().saturating_sub(cells.len()));
        cells.clone_from(&source.cells);
        self.cells = cells;
        self.len = source.len;
    }
}

impl<T, V: PartialEq> PartialEq for SideTable<T, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl<T, V: Eq> Eq for SideTable<T, V> {}

impl<T, V: fmt::Debug> fmt::Debug for SideTable<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

#[cold]
#[track_caller]
fn no_entry(handle: RawHandle) -> ! {
    panic!("cannot index with Handle({handle}): the side table has no entry for it")
}

/// Panics if the handle has no entry.
impl<T, V> Index<Handle<T>> for SideTable<T, V> {
    type Output = V;

    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &V {
        let Some(value) = self.get(handle) else { no_entry(handle.raw) };
        value
    }
}

impl<T, V> IndexMut<Handle<T>> for SideTable<T, V> {
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut V {
        let Some(value) = self.get_mut(handle) else { no_entry(handle.raw) };
        value
    }
}

/// # Panics
///
/// At an entry that [`insert`](SideTable::insert) refuses, with the cause. The earlier entries are in
/// the table. If an entry may be refused, call `insert`, which hands it back.
impl<T, V> Extend<(Handle<T>, V)> for SideTable<T, V> {
    #[track_caller]
    fn extend<I: IntoIterator<Item = (Handle<T>, V)>>(&mut self, entries: I) {
        for (handle, value) in entries {
            if self.insert(handle, value).is_err() {
                let cause = match self.cells.get(handle.index()) {
                    Some(_) => "a newer handle has its slot (after a restart, clear the table)",
                    None if handle.is_null() => "it is null",
                    None => "the allocator refused the memory",
                };
                panic!("cannot add {handle:?} to the side table: {cause}");
            }
        }
    }
}

/// # Panics
///
/// As `extend` does.
impl<T, V> FromIterator<(Handle<T>, V)> for SideTable<T, V> {
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = (Handle<T>, V)>>(entries: I) -> Self {
        let mut table = Self::new();
        table.extend(entries);
        table
    }
}

/// # Passes
///
/// Each goes in slot order, and costs O(slots).
impl<T, V> SideTable<T, V> {
    /// The entries.
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// assert!(spawnpool::SideTable::from_iter([(orc, 50)]).iter().eq([(orc, &50)]));
    /// ```
    pub fn iter(&self) -> Iter<'_, T, V> {
        Iter { inner: Entries::new(self.cells.iter(), self.len) }
    }

    /// The entries, with mutable values.
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// health.iter_mut().for_each(|(_, points)| *points += 1);
    /// assert_eq!(health[orc], 51);
    /// ```
    pub fn iter_mut(&mut self) -> IterMut<'_, T, V> {
        IterMut { inner: Entries::new(self.cells.iter_mut(), self.len) }
    }

    /// The handles that have an entry.
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// assert!(spawnpool::SideTable::from_iter([(orc, 50)]).handles().eq([orc]));
    /// ```
    pub fn handles(&self) -> Handles<'_, T, V> {
        Handles { inner: self.iter() }
    }

    /// The values.
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// assert!(spawnpool::SideTable::from_iter([(orc, 50)]).values().eq(&[50]));
    /// ```
    pub fn values(&self) -> Values<'_, T, V> {
        Values { inner: self.iter() }
    }

    /// The values, mutably.
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// health.values_mut().for_each(|points| *points += 1);
    /// assert_eq!(health[orc], 51);
    /// ```
    pub fn values_mut(&mut self) -> ValuesMut<'_, T, V> {
        ValuesMut { inner: self.iter_mut() }
    }

    /// Takes out every entry, and keeps the memory. Dropping the iterator drops the rest.
    ///
    /// # Examples
    ///
    /// ```
    /// # let orc = spawnpool::Arena::new().insert("orc");
    /// let mut health = spawnpool::SideTable::from_iter([(orc, 50)]);
    /// assert!(health.drain().eq([(orc, 50)]));
    /// assert!(health.is_empty());
    /// ```
    pub fn drain(&mut self) -> Drain<'_, T, V> {
        Drain { inner: Entries::new(self.cells.drain(..), mem::take(&mut self.len)) }
    }
}

/// The cells that are filled, with their slots.
struct Entries<I, T> {
    cells: Enumerate<I>,
    remaining: usize,
    archetype: PhantomData<fn() -> T>,
}

impl<I: Iterator, T> Entries<I, T> {
    fn new(cells: I, remaining: usize) -> Self {
        Self { cells: cells.enumerate(), remaining, archetype: PhantomData }
    }
}

impl<I: Iterator<Item: IntoIterator>, T> Iterator for Entries<I, T> {
    type Item = (usize, <I::Item as IntoIterator>::Item);

    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.cells.find_map(|(index, cell)| Some((index, cell.into_iter().next()?)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<I, T> DoubleEndedIterator for Entries<I, T>
where
    I: DoubleEndedIterator<Item: IntoIterator> + ExactSizeIterator,
{
    fn next_back(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.cells.by_ref().rev().find_map(|(index, cell)| Some((index, cell.into_iter().next()?)))
    }
}

impl<I: Iterator<Item: IntoIterator>, T> ExactSizeIterator for Entries<I, T> {}

/// Handles and values, from [`SideTable::iter`].
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T, V> {
    inner: Entries<slice::Iter<'a, Cell<V>>, T>,
}

forward_iterator!(Iter<'a, T, V> => (Handle<T>, &'a V), |(index, entry)| {
    (entry.handle(index).typed(), &entry.value)
});

impl<T, V> Clone for Iter<'_, T, V> {
    fn clone(&self) -> Self {
        Self { inner: Entries { cells: self.inner.cells.clone(), ..self.inner } }
    }
}

/// Handles and mutable values, from [`SideTable::iter_mut`].
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T, V> {
    inner: Entries<slice::IterMut<'a, Cell<V>>, T>,
}

forward_iterator!(IterMut<'a, T, V> => (Handle<T>, &'a mut V), |(index, entry)| {
    (entry.handle(index).typed(), &mut entry.value)
});

/// Handles, from [`SideTable::handles`].
#[must_use = "iterators are lazy"]
pub struct Handles<'a, T, V> {
    inner: Iter<'a, T, V>,
}

forward_iterator!(Handles<'a, T, V> => Handle<T>, |(handle, _)| handle);
forward_clone!(Handles<'a, T, V>);

/// Values, from [`SideTable::values`].
#[must_use = "iterators are lazy"]
pub struct Values<'a, T, V> {
    inner: Iter<'a, T, V>,
}

forward_iterator!(Values<'a, T, V> => &'a V, |(_, value)| value);
forward_clone!(Values<'a, T, V>);

/// Mutable values, from [`SideTable::values_mut`].
#[must_use = "iterators are lazy"]
pub struct ValuesMut<'a, T, V> {
    inner: IterMut<'a, T, V>,
}

forward_iterator!(ValuesMut<'a, T, V> => &'a mut V, |(_, value)| value);

/// Handles and values, from [`SideTable::drain`].
pub struct Drain<'a, T, V> {
    inner: Entries<vec::Drain<'a, Cell<V>>, T>,
}

forward_iterator!(Drain<'a, T, V> => (Handle<T>, V), |(index, entry)| {
    (entry.handle(index).typed(), entry.value)
});

/// Handles and values, from a loop over a [`SideTable`] itself.
#[must_use = "iterators are lazy"]
pub struct IntoIter<T, V> {
    inner: Entries<vec::IntoIter<Cell<V>>, T>,
}

forward_iterator!(IntoIter<T, V> => (Handle<T>, V), |(index, entry)| {
    (entry.handle(index).typed(), entry.value)
});

forward_into_iter!(<'a, T, V> &'a SideTable<T, V> => Iter<'a, T, V>, iter);
forward_into_iter!(<'a, T, V> &'a mut SideTable<T, V> => IterMut<'a, T, V>, iter_mut);

impl<T, V> IntoIterator for SideTable<T, V> {
    type Item = (Handle<T>, V);
    type IntoIter = IntoIter<T, V>;

    fn into_iter(self) -> IntoIter<T, V> {
        IntoIter { inner: Entries::new(self.cells.into_iter(), self.len) }
    }
}
