//! Passes over a side table.

use alloc::vec;
use core::iter::Enumerate;
use core::marker::PhantomData;
use core::{mem, slice};

use super::SideTable;
use crate::handle::Handle;
use crate::passes::forward::{forward_clone, forward_into_iter, forward_iterator};
use crate::slots::cell::Cell;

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
