//! An arena's passes.

use super::Arena;
use crate::passes::methods::passes;
use crate::slots::cell::{self, Cell};

passes!(Arena, Cell<T>, cell::value, cell::value_mut, example!());

impl<T> Arena<T> {
    #[inline]
    fn walk(&self) -> Walk<'_, Cell<T>> {
        Walk::new(&self.slots, &self.cells, self.len())
    }

    #[inline]
    pub(super) fn walk_mut(&mut self) -> WalkMut<'_, Cell<T>> {
        let live = self.len();
        WalkMut::new(&self.slots, &mut self.cells, live)
    }
}
