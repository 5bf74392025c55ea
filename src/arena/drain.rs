//! Iterators that take the values out of an arena.

use core::borrow::BorrowMut;
use core::iter::{self, FusedIterator};
use core::marker::PhantomData;

use super::Arena;
use crate::handle::{Handle, RawHandle};
use crate::passes::Sweep;
use crate::passes::forward::forward_iterator;
use crate::slots::cell;

impl<T> Arena<T> {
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
