//! A pool's objects, and the caller's code that builds and resets them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use crate::ledger::{Parked, PrefabIndex};
use crate::memory::{Room, shrink_to};
use crate::prefab::{Cause, Recipe};
use crate::unwind::copy_around;

pub(super) struct Objects<T> {
    /// A valid object for each slot: live, parked, or left in a retired one.
    values: Vec<T>,
    /// One for each prefab. Copies of the pool share them, since closures cannot be cloned.
    recipes: Vec<Arc<Recipe<T>>>,
    runs_on_destroy: bool,
}

/// What can be done to objects without knowing their type. It is all the code that an archetype
/// adds to whatever is off the hot paths.
pub(super) trait UntypedObjects {
    fn try_reserve(&mut self, room: Room) -> bool;
    fn shrink_to_fit(&mut self);
    /// Builds the object of the next slot.
    fn build(&mut self, prefab: PrefabIndex);
    /// Runs `on_release`.
    fn release(&mut self, slot: usize, prefab: PrefabIndex, cause: Cause);
    /// Runs `on_destroy`.
    fn destroy(&mut self, slot: usize, prefab: PrefabIndex);
    /// Drops the objects from slot `end` on.
    fn truncate(&mut self, end: usize);
    /// Keeps `on_destroy` from running again.
    fn skip_on_destroy(&mut self);
}

/// Finishes a release. The hook comes last, so that a panic in it finds the release complete.
#[inline(always)]
pub(super) fn park(objects: &mut (impl UntypedObjects + ?Sized), parked: Parked, cause: Cause) {
    if parked.runs_hook {
        objects.release(parked.slot, parked.prefab, cause);
    }
}

impl<T> Objects<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new(), recipes: Vec::new(), runs_on_destroy: true }
    }

    /// The same recipes, with no objects.
    #[cfg(feature = "serde")]
    pub(super) fn emptied(&self) -> Self {
        Self { recipes: self.recipes.clone(), ..Self::new() }
    }

    pub(super) fn add_recipe(&mut self, recipe: Arc<Recipe<T>>) {
        self.recipes.push(recipe);
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    #[inline(always)]
    pub(super) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    #[cfg(feature = "serde")]
    pub(super) fn push(&mut self, object: T) {
        self.values.push(object);
    }

    #[inline]
    pub(super) fn run_on_spawn(&mut self, prefab: PrefabIndex, slot: usize) {
        self.recipes[prefab.get()].spawn(&mut self.values[slot]);
    }

    #[inline(always)]
    pub(super) fn with_recipe(&mut self, prefab: PrefabIndex) -> (&Recipe<T>, &mut [T]) {
        (&self.recipes[prefab.get()], &mut self.values)
    }

    /// Becomes a copy of `source`, reusing memory. `copy_ledger` runs between the `Clone`s and the
    /// `Drop`s, so a panic in either finds objects and ledger agreeing.
    pub(super) fn copy_from(&mut self, source: &Self, copy_ledger: impl FnOnce())
    where
        T: Clone,
    {
        let Self { values, recipes, runs_on_destroy: _ } = self;
        let mut _replaced = Vec::new();
        copy_around(values, &source.values, || {
            copy_ledger();
            if !recipes.iter().map(Arc::as_ptr).eq(source.recipes.iter().map(Arc::as_ptr)) {
                _replaced = mem::replace(recipes, source.recipes.clone());
            }
        });
    }
}

impl<T> UntypedObjects for Objects<T> {
    fn try_reserve(&mut self, room: Room) -> bool {
        room.reserve(&mut self.values).is_ok()
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.values, 0);
    }

    fn build(&mut self, prefab: PrefabIndex) {
        self.values.push(self.recipes[prefab.get()].build());
    }

    #[inline(never)]
    fn release(&mut self, slot: usize, prefab: PrefabIndex, cause: Cause) {
        self.recipes[prefab.get()].release(&mut self.values[slot], cause);
    }

    fn destroy(&mut self, slot: usize, prefab: PrefabIndex) {
        if self.runs_on_destroy {
            self.recipes[prefab.get()].destroy(&mut self.values[slot]);
        }
    }

    fn truncate(&mut self, end: usize) {
        self.values.truncate(end);
    }

    fn skip_on_destroy(&mut self) {
        self.runs_on_destroy = false;
    }
}
