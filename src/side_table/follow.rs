//! Keeping a side table as a copy of a container's objects, and reporting what has changed.

use core::ops::Range;

use super::SideTable;
use crate::handle::{Handle, RawHandle};

impl<T, V: Clone + PartialEq> SideTable<T, V> {
    /// Becomes a copy of `source`, and calls `on_change(handle, old, new)` for each entry that this
    /// changes. `old` is `None` for an object that came, and `new` is `None` for one that went.
    ///
    /// `source` is a pool, an arena, a checkpoint's `iter`, or any other pass in slot order. Filter the
    /// pass to follow what one player sees, as the [page on networking](crate::manual::networking) does.
    ///
    /// - The calls come in slot order. Where a slot has another handle now, newer or older, the one that
    ///   went is reported first. So it can follow a pool through rewinds and restarts.
    /// - A handle that was issued again counts as the same object.
    /// - A suspended object is in no pass, so it counts as gone.
    /// - A value that is unequal to itself, such as a NaN, changes every time.
    ///
    /// Cost: O(slots), with a comparison for each object and a `clone` or a `clone_from` for each
    /// change. It allocates only to grow, or where those do.
    ///
    /// # Panics
    ///
    /// At a handle that is null or out of order, or if there is no memory to grow to its slot. After
    /// any panic, also one in `on_change`, the next call catches up.
    ///
    /// # Examples
    ///
    /// ```
    /// let (mut health, mut shown) = (spawnpool::Arena::new(), spawnpool::SideTable::new());
    /// let [orc, rat] = [50, 5].map(|points| health.insert(points));
    /// shown.follow(&health, |_, old, _| assert_eq!(old, None));
    ///
    /// health[orc] = 49;
    /// health.remove(rat);
    /// let mut changes = Vec::new();
    /// shown.follow(&health, |handle, old, new| changes.push((handle, old.copied(), new.copied())));
    /// assert_eq!(changes, [(orc, Some(50), Some(49)), (rat, Some(5), None)]);
    /// ```
    #[doc(alias = "diff", alias = "delta")]
    pub fn follow<'a>(
        &mut self,
        source: impl IntoIterator<Item = (Handle<T>, &'a V)>,
        mut on_change: impl FnMut(Handle<T>, Option<&V>, Option<&V>),
    ) where
        V: 'a,
    {
        // A pool's pass is faster in `fold` than in a `for` loop.
        let end = source.into_iter().fold(0, |next, (handle, new)| {
            let slot = handle.index();
            if slot != next {
                if slot < next || handle.is_null() {
                    cannot_follow(handle.raw, "it is null or out of order");
                }
                self.report_gone(next..slot, &mut on_change);
            }
            match self.get_mut(handle) {
                Some(old) if old == new => {}
                Some(old) => {
                    on_change(handle, Some(old), Some(new));
                    old.clone_from(new);
                }
                None => self.report_new(handle, new, &mut on_change),
            }
            slot + 1
        });
        self.report_gone(end..self.cells.len(), &mut on_change);
    }

    /// Reports and adds an object that has no entry, after the one that has its slot.
    #[inline(never)]
    fn report_new(
        &mut self,
        handle: Handle<T>,
        new: &V,
        on_change: &mut impl FnMut(Handle<T>, Option<&V>, Option<&V>),
    ) {
        self.report_gone(handle.index()..handle.index() + 1, on_change);
        if !self.make_room(handle.raw) {
            cannot_follow(handle.raw, "the allocator refused the memory");
        }
        // First, so that a panic in `clone` does not have it reported twice.
        let copy = new.clone();
        on_change(handle, None, Some(new));
        self.fill(handle.raw, copy);
    }

    /// Reports and removes the entries in `slots`.
    fn report_gone(
        &mut self,
        slots: Range<usize>,
        on_change: &mut impl FnMut(Handle<T>, Option<&V>, Option<&V>),
    ) {
        for slot in slots.start..slots.end.min(self.cells.len()) {
            if let Some(handle) = self.handle_at(slot) {
                on_change(handle, self.get(handle), None);
                self.remove(handle);
            }
        }
    }
}

#[cold]
fn cannot_follow(handle: RawHandle, cause: &str) -> ! {
    panic!("cannot follow Handle({handle}): {cause}")
}
