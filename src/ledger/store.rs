//! What the ledger asks of a pool's objects.

use super::PrefabIndex;
use crate::memory::Room;
use crate::prefab::Cause;

/// A pool's objects, with their type forgotten. It is all the code that an archetype adds to what is
/// off the hot paths.
///
/// A factory, a hook or a `Drop` may panic, so the ledger is sound whenever it runs one.
pub(crate) trait Store {
    /// Says whether it could.
    fn try_reserve(&mut self, room: Room) -> bool;
    fn shrink_to_fit(&mut self);
    /// Builds an object at the end.
    fn push_new(&mut self, prefab: PrefabIndex);
    /// Pushes a default, if an `unload` has shown how to make one. Says whether it did.
    fn push_default(&mut self) -> bool;
    /// Builds an object in place of the one at `slot`, and lets `commit` note that. Only then does it
    /// destroy the old one, with the `on_destroy` of `old_maker`.
    ///
    /// `commit` returns the slot to move the new object to.
    fn replace(
        &mut self,
        slot: usize,
        prefab: PrefabIndex,
        old_maker: Option<PrefabIndex>,
        commit: &mut dyn FnMut() -> usize,
    );
    fn swap(&mut self, a: usize, b: usize);
    /// Drops the objects from `end` on.
    fn truncate(&mut self, end: usize);
    fn run_on_spawn(&mut self, slot: usize, prefab: PrefabIndex);
    fn run_on_release(&mut self, slot: usize, prefab: PrefabIndex, cause: Cause);
    fn run_on_destroy(&mut self, slot: usize, prefab: PrefabIndex);
    /// Keeps `on_destroy` from running again.
    fn skip_on_destroy(&mut self);
}
