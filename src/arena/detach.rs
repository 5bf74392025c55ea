//! Handles whose values are away.

use core::iter::FusedIterator;

use super::Arena;
use crate::error::HandleError;
use crate::handle::{Handle, RawHandle};
use crate::slots::cell;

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
