//! The one walk over live slots, and the macro that gives it a public face.

use core::mem;

use super::{Bitset, Slots, WORD, Word};
use crate::handle::{Handle, RawHandle};

/// The handle of a live slot. It cannot panic, so it costs nothing in a pass that ignores it.
#[inline]
pub(crate) fn handle_at<T>(generations: &[u32], index: usize) -> Handle<T> {
    RawHandle::new(index, generations.get(index).copied().unwrap_or_default()).typed()
}

/// A shared or a mutable slice. A walk gives up its front bit by bit, which is how it lends out
/// many `&mut` cells in safe Rust.
pub(crate) trait Cells: Default + IntoIterator {
    fn len(&self) -> usize;

    fn split(self, mid: usize) -> (Self, Self);

    /// The cell after the first `skip`, and the cells after that.
    fn split_after(self, skip: usize) -> Option<(Self::Item, Self)>;
}

impl<C> Cells for &[C] {
    #[inline]
    fn len(&self) -> usize {
        <[C]>::len(self)
    }

    #[inline]
    fn split(self, mid: usize) -> (Self, Self) {
        self.split_at(mid)
    }

    #[inline]
    fn split_after(self, skip: usize) -> Option<(Self::Item, Self)> {
        if skip < self.len() { self[skip..].split_first() } else { None }
    }
}

impl<C> Cells for &mut [C] {
    #[inline]
    fn len(&self) -> usize {
        <[C]>::len(self)
    }

    #[inline]
    fn split(self, mid: usize) -> (Self, Self) {
        self.split_at_mut(mid)
    }

    #[inline]
    fn split_after(self, skip: usize) -> Option<(Self::Item, Self)> {
        if skip < self.len() { self[skip..].split_first_mut() } else { None }
    }
}

/// Yields each live slot's untyped handle and cell, in slot order, until its cells run out.
#[derive(Clone)]
pub(crate) struct Walk<'a, S> {
    live: &'a Bitset,
    generations: &'a [u32],
    /// The slots of the current word that are still to come.
    word: Word,
    /// The cells from slot `offset` on.
    cells: S,
    offset: usize,
    remaining: usize,
}

impl<C> Slots<C> {
    #[inline]
    pub(crate) fn walk(&self) -> Walk<'_, &[C]> {
        Walk::new(&self.live, &self.generations, &self.cells, self.live_count)
    }

    #[inline]
    pub(crate) fn walk_mut(&mut self) -> Walk<'_, &mut [C]> {
        Walk::new(&self.live, &self.generations, &mut self.cells, self.live_count)
    }

    /// Shows `keep` the slots of `word` until it rejects one, and returns that one. The caller can
    /// then change the table and go on, while this loop keeps its slices in registers.
    #[inline]
    pub(crate) fn find_rejected<T>(
        &mut self,
        word: &mut Word,
        mut keep: impl FnMut(Handle<T>, &mut C) -> bool,
    ) -> Option<usize> {
        let (cells, generations) = (&mut self.cells[..], &self.generations[..]);
        word.find(|&index| !keep(handle_at(generations, index), &mut cells[index]))
    }
}

impl<'a, S: Cells> Walk<'a, S> {
    #[inline]
    fn new(live: &'a Bitset, generations: &'a [u32], cells: S, remaining: usize) -> Self {
        let word = live.next_word(0).unwrap_or(Word { base: cells.len(), bits: 0 });
        Self { live, generations, word, cells, offset: 0, remaining }
    }

    #[inline]
    fn take_cell(&mut self, index: usize) -> Option<(RawHandle, S::Item)> {
        let (cell, rest) = mem::take(&mut self.cells).split_after(index - self.offset)?;
        (self.cells, self.offset) = (rest, index + 1);
        self.remaining -= 1;
        Some((handle_at::<()>(self.generations, index).raw, cell))
    }

    /// Splits off a walk over the next `count` live slots, of which there must be as many.
    pub(crate) fn split_front(&mut self, count: usize) -> Self {
        let (word, offset) = (self.word, self.offset);
        let mut missing = count;
        while missing > self.word.bits.count_ones() as usize {
            missing -= self.word.bits.count_ones() as usize;
            self.word =
                self.live.next_word(self.word.end()).expect("`remaining` counts live slots");
        }
        self.offset = self.word.by_ref().take(missing).last().map_or(offset, |last| last + 1);
        self.remaining -= count;

        let (cells, rest) = mem::take(&mut self.cells).split(self.offset - offset);
        self.cells = rest;
        Self {
            live: self.live,
            generations: self.generations,
            word,
            cells,
            offset,
            remaining: count,
        }
    }

    /// Splits the walk into at most `parts` walks, none empty, whose lengths differ by at most 1.
    #[track_caller]
    pub(crate) fn split(mut self, parts: usize) -> impl ExactSizeIterator<Item = Self> {
        assert!(parts > 0, "cannot split into 0 parts");
        (0..parts.min(self.remaining))
            .rev()
            .map(move |later| self.split_front(self.remaining.div_ceil(later + 1)))
    }
}

impl<S: Cells> Iterator for Walk<'_, S> {
    type Item = (RawHandle, S::Item);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.word.bits == 0 {
            self.word = self.live.next_word(self.word.end())?;
        }
        let index = self.word.next()?;
        self.take_cell(index)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }

    #[inline]
    fn fold<A, F: FnMut(A, Self::Item) -> A>(mut self, mut total: A, mut step: F) -> A {
        loop {
            let word = self.word;
            if word.is_full() && self.remaining >= WORD {
                let (_, cells) = mem::take(&mut self.cells).split(word.base - self.offset);
                let (run, rest) = cells.split(WORD);
                (self.cells, self.offset) = (rest, word.end());
                self.remaining -= WORD;
                for (index, cell) in (word.base..word.end()).zip(run) {
                    total = step(total, (handle_at::<()>(self.generations, index).raw, cell));
                }
            } else {
                for index in word {
                    let Some(item) = self.take_cell(index) else { return total };
                    total = step(total, item);
                }
            }
            let Some(next) = self.live.next_word(word.end()) else { return total };
            self.word = next;
        }
    }
}

/// Defines a public iterator that maps each step of a [`Walk`] over `$cells` to an `$item`.
macro_rules! walk_iterator {
    (
        $(#[$doc:meta])*
        $name:ident over $cells:ty => $item:ty, |$handle:pat_param, $cell:pat_param| $map:expr
        $(, $clone:ident)?
    ) => {
        $(#[$doc])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, T>(pub(crate) $crate::slots::iter::Walk<'a, $cells>);

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map(|($handle, $cell)| $map)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            #[inline]
            fn fold<A, F: FnMut(A, $item) -> A>(self, init: A, mut step: F) -> A {
                self.0.fold(init, |total, ($handle, $cell)| step(total, $map))
            }
        }

        $crate::slots::iter::exact_size_traits!($name<'_, T>);

        $(impl<T> $clone for $name<'_, T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        })?
    };
}

/// Implements what every public iterator has beside `Iterator`.
macro_rules! exact_size_traits {
    ($name:ident<$($lifetime:lifetime,)? T>) => {
        impl<T> ExactSizeIterator for $name<$($lifetime,)? T> {}

        impl<T> core::iter::FusedIterator for $name<$($lifetime,)? T> {}

        impl<T> core::fmt::Debug for $name<$($lifetime,)? T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("remaining", &self.len()).finish()
            }
        }
    };
}

/// Defines the borrowing iterators of `$container`, whose cells are `$cell`s, and lets a reference
/// to it be looped over. `$shared` and `$unique` reach the `T` in a live cell.
macro_rules! container_iterators {
    ($container:ident, $cell:ty, $shared:path, $unique:path) => {
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Handles and objects, from [`", stringify!($container), "::iter`].")]
            Iter over &'a [$cell] => (Handle<T>, &'a T),
            |handle, cell| (handle.typed(), $shared(cell)), Clone
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Handles and mutable objects, from [`", stringify!($container), "::iter_mut`].")]
            IterMut over &'a mut [$cell] => (Handle<T>, &'a mut T),
            |handle, cell| (handle.typed(), $unique(cell))
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Objects, from [`", stringify!($container), "::values`].")]
            Values over &'a [$cell] => &'a T, |_, cell| $shared(cell), Clone
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Mutable objects, from [`", stringify!($container), "::values_mut`].")]
            ValuesMut over &'a mut [$cell] => &'a mut T, |_, cell| $unique(cell)
        }
        $crate::slots::iter::walk_iterator! {
            #[doc = concat!("Handles, from [`", stringify!($container), "::handles`].")]
            Handles over &'a [$cell] => Handle<T>, |handle, _| handle.typed(), Clone
        }

        impl<'a, T> IntoIterator for &'a $container<T> {
            type Item = (Handle<T>, &'a T);
            type IntoIter = Iter<'a, T>;

            fn into_iter(self) -> Iter<'a, T> {
                self.iter()
            }
        }

        impl<'a, T> IntoIterator for &'a mut $container<T> {
            type Item = (Handle<T>, &'a mut T);
            type IntoIter = IterMut<'a, T>;

            fn into_iter(self) -> IterMut<'a, T> {
                self.iter_mut()
            }
        }
    };
}

pub(crate) use {container_iterators, exact_size_traits, walk_iterator};
