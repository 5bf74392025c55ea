//! Passes during which the pool may change.

use alloc::collections::TryReserveError;
use alloc::sync::Arc;

use super::Pool;
use crate::handle::Handle;
use crate::slots::Bitset;

/// What a pool knows of the visits that are running on it.
pub(super) struct Visits {
    /// Each running visit holds a clone. A depth counter would go wrong when the closure panics, or
    /// swaps the pool for another.
    token: Arc<()>,
    /// The slots spawned into since the outermost visit began.
    newborn: Bitset,
}

/// One running visit.
pub(crate) struct Cursor {
    token: Arc<()>,
    from: usize,
}

impl Visits {
    pub(super) fn new() -> Self {
        Self { token: Arc::new(()), newborn: Bitset::new() }
    }

    #[inline]
    pub(super) fn is_running(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    #[inline]
    pub(super) fn note_spawn(&mut self, index: usize) {
        if self.is_running() {
            self.newborn.insert(index);
        }
    }

    pub(super) fn fit(&mut self, slots: usize, room: usize) -> Result<(), TryReserveError> {
        self.newborn.try_reserve(room)?;
        self.newborn.resize(slots);
        Ok(())
    }

    pub(super) fn cut(&mut self, end: usize) {
        self.newborn.resize(end);
        self.newborn.shrink_to_fit();
    }

    /// Ends the running visits, since the objects that they began with are being replaced.
    pub(super) fn restart(&mut self, slots: usize) {
        if self.is_running() {
            self.token = Arc::new(());
        }
        self.newborn.resize(slots);
    }
}

impl<T> Pool<T> {
    /// Calls `visitor` with the whole pool and the handle of each live object, in slot order.
    ///
    /// The visitor may read other objects, release any and spawn more, and each change takes effect
    /// at once. Objects released before their turn are not visited. Nor are objects spawned during
    /// the pass, even in a reused slot.
    ///
    /// - A nested visit follows the same rules, and skips whatever was spawned since the outermost
    ///   one began.
    /// - A panic ends the visit, and keeps the changes made so far.
    /// - Replacing the pool, by assignment, `clone_from` or `restore`, ends the visit.
    ///
    /// Cost: a [pass](Self::iter), and no allocation. [`retain`](Self::retain) is faster, where
    /// each object decides only its own fate.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut slimes = spawnpool::Pool::<u32>::with_capacity(8);
    /// slimes.spawn(|size| *size = 4)?;
    ///
    /// slimes.visit(|slimes, slime| {
    ///     let half = slimes[slime] / 2;
    ///     slimes.release(slime).unwrap();
    ///     slimes.spawn_batch(0..2, |_, size, _| *size = half);
    /// });
    /// assert!(slimes.values().eq(&[2, 2]));
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    pub fn visit(&mut self, mut visitor: impl FnMut(&mut Self, Handle<T>)) {
        let mut cursor = self.begin_visit();
        while let Some(handle) = self.next_to_visit(&mut cursor) {
            visitor(self, handle);
        }
        self.end_visit(cursor);
    }

    pub(crate) fn begin_visit(&mut self) -> Cursor {
        if !self.visits.is_running() {
            self.visits.newborn.clear_from(0);
        }
        let cursor = Cursor { token: self.visits.token.clone(), from: 0 };
        self.choose_paths();
        cursor
    }

    #[inline]
    pub(crate) fn next_to_visit(&self, cursor: &mut Cursor) -> Option<Handle<T>> {
        if !Arc::ptr_eq(&cursor.token, &self.visits.token) {
            return None;
        }
        loop {
            let index = self.slots.live().next(cursor.from)?;
            cursor.from = index + 1;
            if !self.visits.newborn.contains(index) {
                return Some(self.slots.handle(index));
            }
        }
    }

    pub(crate) fn end_visit(&mut self, cursor: Cursor) {
        drop(cursor);
        self.choose_paths();
    }
}
