//! A pool's objects, and the caller's code that builds and resets them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use crate::ledger::{Parked, PrefabIndex, Swap};
use crate::memory::{Room, shrink_to};
use crate::prefab::{Cause, Recipe};
use crate::unwind::copy_around;

pub(super) struct Objects<T> {
    /// A valid object for each slot, whatever its state, and then any that are left over.
    values: Vec<T>,
    /// One for each prefab. Copies of the pool share them, since closures cannot be cloned.
    recipes: Vec<Arc<Recipe<T>>>,
    /// Makes what holds an unloaded slot. It is known from the first `unload` on.
    placeholder: Option<fn() -> T>,
    runs_on_destroy: bool,
}

/// What can be done to objects without knowing their type. It is all the code that an archetype
/// adds to whatever is off the hot paths.
pub(super) trait UntypedObjects {
    fn try_reserve(&mut self, room: Room) -> bool;
    fn shrink_to_fit(&mut self);
    /// Builds an object at `slot`, which may be the next new one, and tells `commit`. The object that
    /// was there runs the `on_destroy` of its `maker`.
    fn build(
        &mut self,
        prefab: PrefabIndex,
        slot: usize,
        maker: Option<PrefabIndex>,
        commit: &mut dyn FnMut() -> Swap,
    );
    fn swap(&mut self, swap: Swap);
    fn run_on_spawn(&mut self, prefab: PrefabIndex, slot: usize);
    /// Moves an object that was just released, and runs `on_release`.
    fn release(&mut self, swap: Swap, prefab: PrefabIndex, cause: Cause);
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
    if parked.needs_object {
        objects.release(parked.swap, parked.prefab, cause);
    }
}

impl<T> Objects<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new(), recipes: Vec::new(), placeholder: None, runs_on_destroy: true }
    }

    /// The same recipes, with no objects.
    pub(super) fn emptied(&self) -> Self {
        Self { recipes: self.recipes.clone(), placeholder: self.placeholder, ..Self::new() }
    }

    /// A dormant prefab that is registered again keeps the recipe that made its objects.
    pub(super) fn add_recipe(&mut self, prefab: PrefabIndex, recipe: Arc<Recipe<T>>) {
        if prefab.get() == self.recipes.len() {
            self.recipes.push(recipe);
        }
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    #[inline(always)]
    pub(super) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub(super) fn push(&mut self, object: T) {
        self.values.push(object);
    }

    /// Returns the maker, for the ledger to store.
    pub(super) fn push_new(&mut self, prefab: PrefabIndex) -> Option<PrefabIndex> {
        self.values.push(self.recipes[prefab.get()].build());
        Some(prefab)
    }

    /// Pushes a placeholder if it knows how to make one, and an object of `prefab` if not.
    pub(super) fn push_stand_in(&mut self, prefab: PrefabIndex) -> Option<PrefabIndex> {
        let Some(make) = self.placeholder else { return self.push_new(prefab) };
        self.values.push(make());
        None
    }

    /// Puts a default in place of the object at `slot`, tells `commit`, and destroys that object.
    pub(super) fn unload(&mut self, slot: usize, prefab: PrefabIndex, commit: impl FnOnce())
    where
        T: Default,
    {
        self.placeholder = Some(T::default);
        let mut object = mem::take(&mut self.values[slot]);
        commit();
        self.recipes[prefab.get()].destroy(&mut object);
    }

    #[inline(always)]
    pub(super) fn with_recipe(&mut self, prefab: PrefabIndex) -> (&Recipe<T>, &mut [T]) {
        (&self.recipes[prefab.get()], &mut self.values)
    }

    /// Copies the first `slots` objects of `source`. `copy_ledger` runs between the `Clone`s and the
    /// `Drop`s, so a panic in either finds objects and ledger agreeing.
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize, copy_ledger: impl FnOnce())
    where
        T: Clone,
    {
        let Self { values, recipes, placeholder, runs_on_destroy: _ } = self;
        *placeholder = placeholder.or(source.placeholder);
        let mut _replaced = Vec::new();
        copy_around(values, &source.values[..slots], || {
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

    fn build(
        &mut self,
        prefab: PrefabIndex,
        slot: usize,
        maker: Option<PrefabIndex>,
        commit: &mut dyn FnMut() -> Swap,
    ) {
        let object = self.recipes[prefab.get()].build();
        let Some(place) = self.values.get_mut(slot) else {
            self.values.push(object);
            return self.swap(commit());
        };
        let mut old = mem::replace(place, object);
        self.swap(commit());
        if let Some(maker) = maker {
            self.recipes[maker.get()].destroy(&mut old);
        }
    }

    #[inline(never)]
    fn swap(&mut self, Swap { from, to }: Swap) {
        if from != to {
            self.values.swap(from, to);
        }
    }

    #[inline]
    fn run_on_spawn(&mut self, prefab: PrefabIndex, slot: usize) {
        self.recipes[prefab.get()].spawn(&mut self.values[slot]);
    }

    #[inline(never)]
    fn release(&mut self, swap: Swap, prefab: PrefabIndex, cause: Cause) {
        if swap.from != swap.to {
            self.swap(swap);
        }
        self.recipes[prefab.get()].release(&mut self.values[swap.to], cause);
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
