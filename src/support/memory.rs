//! Reserving memory and giving it back, in ways that cannot abort.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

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

    #[inline]
    pub(crate) fn reserve<X>(self, table: &mut Vec<X>) -> Result<(), TryReserveError> {
        if table.capacity() >= self.needed {
            return Ok(());
        }
        table.try_reserve_exact(self.wanted - table.len())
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
pub(crate) fn copy_table<X: Copy>(table: &mut Vec<X>, source: &[X]) {
    table.clear();
    table.extend_from_slice(source);
}

/// The first `len` items of `table`, or all if it has fewer.
pub(crate) fn front<X>(table: &[X], len: usize) -> &[X] {
    &table[..len.min(table.len())]
}
