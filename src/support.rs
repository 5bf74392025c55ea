//! Helpers that know nothing of pools.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::fmt::{self, Write};

/// The items that a table needs room for, and the room to take if it has to move.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    needed: usize,
    wanted: usize,
}

impl Room {
    pub(crate) fn exactly(items: usize) -> Self {
        Self { needed: items, wanted: items }
    }

    /// Rounded up to a power of two, so that many small growths cost linear time, but by no more
    /// than `most_extra`.
    pub(crate) fn amortized(items: usize, most_extra: usize) -> Self {
        let rounded = items.checked_next_power_of_two().unwrap_or(items);
        Self { needed: items, wanted: rounded.min(items.saturating_add(most_extra)) }
    }

    pub(crate) fn needed(self) -> usize {
        self.needed
    }

    /// The room of a table whose length is `length(items)`.
    pub(crate) fn map(self, length: impl Fn(usize) -> usize) -> Self {
        Self { needed: length(self.needed), wanted: length(self.wanted) }
    }

    pub(crate) fn reserve<X>(self, table: &mut Vec<X>) -> Result<(), TryReserveError> {
        if table.capacity() >= self.needed {
            return Ok(());
        }
        table.try_reserve_exact(self.wanted - table.len())
    }
}

/// A table with an entry for each slot.
pub(crate) trait Table {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError>;
    /// Allocates nothing within what was reserved.
    fn resize(&mut self, slots: usize);
    fn shrink_to_fit(&mut self);
}

impl<X: Copy + Default> Table for Vec<X> {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(self)
    }

    fn resize(&mut self, slots: usize) {
        self.resize(slots, X::default());
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(self, 0);
    }
}

/// Gives back the capacity beyond `capacity`, unless the allocator refuses the smaller buffer.
/// `Vec::shrink_to` would abort then.
pub(crate) fn shrink_to<X>(table: &mut Vec<X>, capacity: usize) {
    let capacity = capacity.max(table.len());
    let mut smaller = Vec::new();
    if capacity < table.capacity() && smaller.try_reserve_exact(capacity).is_ok() {
        smaller.append(table);
        core::mem::swap(table, &mut smaller);
    }
}

/// Makes `table` equal to `source`. A new table takes no more memory than that needs, and one that
/// follows a growing source doubles.
#[inline]
pub(crate) fn copy_table<X: Copy>(table: &mut Vec<X>, source: &[X]) {
    table.clear();
    // In a small pool most tables have one entry or none, and a call of `memcpy` would cost the most.
    match *source {
        [] => {}
        [only] if table.capacity() > 0 => table.push(only),
        _ => table.extend_from_slice(source),
    }
}

/// The first `len` items of `table`, or all if it has fewer.
pub(crate) fn front<X>(table: &[X], len: usize) -> &[X] {
    &table[..len.min(table.len())]
}

/// Runs `work`, and `undo` only if `work` panics. Costs nothing when it does not.
// Always inlined, so that a large `init` keeps its captures in registers.
#[inline(always)]
pub(crate) fn undo_on_panic<S, R>(
    state: &mut S,
    work: impl FnOnce(&mut S) -> R,
    undo: impl FnMut(&mut S),
) -> R {
    struct Guard<'a, S, F: FnMut(&mut S)> {
        state: &'a mut S,
        undo: F,
    }

    impl<S, F: FnMut(&mut S)> Drop for Guard<'_, S, F> {
        #[inline]
        fn drop(&mut self) {
            (self.undo)(self.state);
        }
    }

    let guard = Guard { state, undo };
    let result = work(guard.state);
    core::mem::forget(guard);
    result
}

/// Runs `work`, and then `finish` whether or not `work` panics.
#[inline(always)]
pub(crate) fn finally<S>(state: &mut S, work: impl FnOnce(&mut S), finish: impl Fn(&mut S) + Copy) {
    undo_on_panic(state, work, finish);
    finish(state);
}

/// Makes `cells` a copy of `source`, and runs `between` after the `Clone`s and before the `Drop`s of
/// any surplus. A panic before it leaves the old length, and one after it the new.
pub(crate) fn copy_around<C: Clone>(cells: &mut Vec<C>, source: &[C], between: impl FnOnce()) {
    let len = cells.len();
    let (shared, extra) = source.split_at(len.min(source.len()));
    cells[..shared.len()].clone_from_slice(shared);
    undo_on_panic(cells, |cells| cells.extend_from_slice(extra), |cells| cells.truncate(len));
    between();
    cells.truncate(source.len());
}

/// Escapes control characters, which could break a table or steer a terminal. Unlike `{:?}`, it
/// leaves combining marks alone, and so every script.
pub(crate) struct Printable<'a>(pub(crate) &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(name) = self;
        name.chars().try_for_each(|c| {
            if c.is_control() { c.escape_debug().fmt(f) } else { f.write_char(c) }
        })
    }
}

/// [`Printable`], in quotes.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(name) = self;
        write!(f, "\"{}\"", Printable(name))
    }
}

/// Makes `$name<T>` `Copy` and `Eq`, by what the function `$key` gives.
macro_rules! equal_by {
    ($name:ident, $key:expr) => {
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                $key(self) == $key(other)
            }
        }

        impl<T> Eq for $name<T> {}
    };
}

/// Makes `$name<T>` `Ord` and `Hash`, by what the function `$key` gives.
macro_rules! ordered_by {
    ($name:ident, $key:expr) => {
        impl<T> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                $key(self).cmp(&$key(other))
            }
        }

        impl<T> core::hash::Hash for $name<T> {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                $key(self).hash(state);
            }
        }
    };
}

pub(crate) use {equal_by, ordered_by};
