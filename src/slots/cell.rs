//! What an arena or a side table keeps in a slot.

use core::num::NonZeroU32;

use crate::handle::RawHandle;

/// `Some` exactly while the slot is in use.
pub(crate) type Cell<T> = Option<Filled<T>>;

/// A value and its handle's generation. The generation doubles as the `Option`'s tag, and lets a
/// look-up touch one cache line and not two.
pub(crate) struct Filled<T> {
    generation: NonZeroU32,
    pub(crate) value: T,
}

impl<T> Filled<T> {
    #[inline]
    pub(crate) fn new(handle: RawHandle, value: T) -> Self {
        Self { generation: NonZeroU32::MIN | handle.generation(), value }
    }

    #[inline]
    fn is(&self, handle: RawHandle) -> bool {
        self.generation.get() == handle.generation()
    }

    /// Its handle, if it is in slot `index`.
    #[inline]
    pub(crate) fn handle(&self, index: usize) -> RawHandle {
        RawHandle::new(index, self.generation.get())
    }
}

impl<T: Clone> Clone for Filled<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self { generation: self.generation, value: self.value.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.generation = source.generation;
        self.value.clone_from(&source.value);
    }
}

#[inline]
pub(crate) fn get<T>(cells: &[Cell<T>], handle: RawHandle) -> Option<&T> {
    let filled = cells.get(handle.index())?.as_ref()?;
    filled.is(handle).then_some(&filled.value)
}

#[inline]
pub(crate) fn get_mut<T>(cells: &mut [Cell<T>], handle: RawHandle) -> Option<&mut T> {
    let filled = cells.get_mut(handle.index())?.as_mut()?;
    filled.is(handle).then_some(&mut filled.value)
}

#[inline]
pub(crate) fn take<T>(cells: &mut [Cell<T>], handle: RawHandle) -> Option<T> {
    Some(cells.get_mut(handle.index())?.take_if(|filled| filled.is(handle))?.value)
}

const FILLED: &str = "a live slot holds a value";

#[inline]
pub(crate) fn value<T>(cell: &Cell<T>) -> &T {
    &cell.as_ref().expect(FILLED).value
}

#[inline]
pub(crate) fn value_mut<T>(cell: &mut Cell<T>) -> &mut T {
    &mut cell.as_mut().expect(FILLED).value
}
