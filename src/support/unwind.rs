//! Putting things right when the caller's code panics.

use alloc::vec::Vec;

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
