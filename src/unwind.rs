//! Putting things right when the caller's code panics.

/// Runs `work`, and `undo` only if `work` panics. Costs nothing when it does not.
#[inline(always)]
pub(crate) fn undo_on_panic<S, R>(
    state: &mut S,
    work: impl FnOnce(&mut S) -> R,
    undo: impl FnMut(&mut S),
) -> R {
    struct Guard<'a, S, F: FnMut(&mut S)>(&'a mut S, F);

    impl<S, F: FnMut(&mut S)> Drop for Guard<'_, S, F> {
        #[inline(always)]
        fn drop(&mut self) {
            (self.1)(self.0);
        }
    }

    let guard = Guard(state, undo);
    let result = work(guard.0);
    core::mem::forget(guard);
    result
}
