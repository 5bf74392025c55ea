//! Copies of an arena, for rollback.

use super::Arena;
use crate::unwind::{copy_around, undo_on_panic};

/// A copy has the original's capacity, and issues the same handles for the same calls.
impl<T: Clone> Clone for Arena<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Reuses this arena's memory. If a `Clone` or a `Drop` panics, this arena is left empty.
    fn clone_from(&mut self, source: &Self) {
        let capacity = self.capacity().max(source.capacity());
        let copy = |arena: &mut Self| {
            copy_around(&mut arena.cells, &source.cells, || {
                arena.slots.copy_from(&source.slots);
                arena.free.copy_from(&source.free);
                arena.reserved = 0;
            });
        };
        undo_on_panic(self, copy, |arena| {
            arena.reset();
            arena.regain(capacity);
        });
        self.regain(capacity);
    }
}
