//! Making room in an arena, and giving it back.

use super::Arena;
use crate::error::ReserveError;
use crate::handle::MAX_SLOTS;
use crate::handle::RawHandle;
use crate::support::memory::{Room, shrink_to};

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
    pub(super) fn usable(&self) -> usize {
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
    pub(super) fn unload_free_slots(&mut self) {
        while let Some(slot) = self.free.pop_below(0) {
            self.slots.set_unloaded(slot, true);
        }
    }

    /// Adds a live slot to an arena with none free, if a push will do. The caller pushes its cell.
    #[inline]
    pub(super) fn push_live_slot(&mut self) -> Option<RawHandle> {
        if self.reserved == 0 || self.slots.unloaded().len() > 0 {
            return None;
        }
        let handle = self.slots.push_live()?;
        self.reserved -= 1;
        self.free.add_taken();
        Some(handle)
    }

    /// Makes the next slot live, with an empty cell.
    #[inline]
    pub(super) fn occupy_next_slot(&mut self) -> RawHandle {
        if let Some(slot) = self.free.pop() {
            return self.slots.occupy(slot);
        }
        let Some(handle) = self.push_live_slot() else { return self.grow_and_occupy() };
        self.cells.push(None);
        handle
    }

    #[cold]
    #[inline(never)]
    pub(super) fn grow_and_occupy(&mut self) -> RawHandle {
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
    pub(super) fn add_slots_until(&mut self, is_enough: impl Fn(&Self) -> bool) {
        while !is_enough(self) {
            self.reserved -= usize::from(!self.slots.is_worn_out(self.slots.count()));
            self.cells.push(None);
            self.slots.extend(1, &mut self.free);
        }
    }

    /// Gets back to `capacity` after a copy. Extra room is optional, so a refusal is no error.
    pub(super) fn regain(&mut self, capacity: usize) {
        let _ = self.reserve_slots(capacity.saturating_sub(self.usable()));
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
