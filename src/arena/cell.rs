//! What an arena keeps in a slot.

use core::num::NonZeroU32;

use crate::handle::RawHandle;

/// `Some` exactly while the slot is live.
pub(crate) type Cell<T> = Option<Filled<T>>;

/// A value and a copy of its slot's generation. The copy doubles as the `Option`'s tag, and lets a
/// look-up touch one cache line and not two.
pub(crate) struct Filled<T> {
    generation: NonZeroU32,
    pub(super) value: T,
}

impl<T> Filled<T> {
    #[inline]
    pub(crate) fn new(handle: RawHandle, value: T) -> Self {
        Self { generation: NonZeroU32::MIN | handle.generation(), value }
    }

    #[inline]
    pub(super) fn is(&self, handle: RawHandle) -> bool {
        self.generation.get() == handle.generation()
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

const FILLED: &str = "a live slot holds a value";

#[inline]
pub(super) fn value<T>(cell: &Cell<T>) -> &T {
    &cell.as_ref().expect(FILLED).value
}

#[inline]
pub(super) fn value_mut<T>(cell: &mut Cell<T>) -> &mut T {
    &mut cell.as_mut().expect(FILLED).value
}
