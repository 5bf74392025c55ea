//! Iterators that take the values out of an arena.

use super::Arena;
use crate::handle::Handle;
use crate::slots::iter::exact_size_traits;

impl<T> Arena<T> {
    /// Takes out every value with its handle, in slot order, and keeps the memory.
    ///
    /// Dropping the iterator drops the values that are left. Leaking it leaves them in the arena.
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
        Drain { arena: self, from: 0 }
    }

    fn remove_next(&mut self, from: &mut usize) -> Option<(Handle<T>, T)> {
        *from = self.slots.live().next(*from)?;
        Some((self.slots.handle(*from), self.remove_at(*from)?))
    }
}

/// Handles and values, from [`Arena::drain`].
pub struct Drain<'a, T> {
    arena: &'a mut Arena<T>,
    from: usize,
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.arena.clear();
    }
}

/// Handles and values, from a loop over an [`Arena`] itself.
#[must_use = "iterators are lazy"]
pub struct IntoIter<T> {
    arena: Arena<T>,
    from: usize,
}

impl<T> IntoIterator for Arena<T> {
    type Item = (Handle<T>, T);
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter { arena: self, from: 0 }
    }
}

macro_rules! emptying_iterator {
    ($($name:tt)*) => {
        impl<T> Iterator for $($name)* {
            type Item = (Handle<T>, T);

            fn next(&mut self) -> Option<Self::Item> {
                self.arena.remove_next(&mut self.from)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.arena.len(), Some(self.arena.len()))
            }
        }

        exact_size_traits!($($name)*);
    };
}

emptying_iterator!(Drain<'_, T>);
emptying_iterator!(IntoIter<T>);
