//! A pool's objects, and the caller's code that builds and resets them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use crate::ledger::{PrefabIndex, Store};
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

impl<T> Objects<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new(), recipes: Vec::new(), placeholder: None, runs_on_destroy: true }
    }

    /// The same recipes, with no objects.
    pub(super) fn emptied(&self) -> Self {
        Self { recipes: self.recipes.clone(), placeholder: self.placeholder, ..Self::new() }
    }

    /// Stores a prefab's recipe, and returns the one that it had. Dropping that runs the caller's code.
    pub(super) fn set_recipe(
        &mut self,
        prefab: PrefabIndex,
        recipe: Arc<Recipe<T>>,
    ) -> Option<Arc<Recipe<T>>> {
        match self.recipes.get_mut(prefab.get()) {
            Some(earlier) => Some(mem::replace(earlier, recipe)),
            None => {
                self.recipes.push(recipe);
                None
            }
        }
    }

    /// Builds an object from the `next` recipe of `prefab`, and destroys the one that was at `slot`.
    pub(super) fn rebuild(&mut self, slot: usize, prefab: PrefabIndex, next: &Recipe<T>) {
        let mut old = mem::replace(&mut self.values[slot], next.build());
        self.recipes[prefab.get()].destroy(&mut old);
    }

    #[inline]
    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    #[inline]
    pub(super) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub(super) fn push(&mut self, object: T) {
        self.values.push(object);
    }

    /// Puts a default in place of the object at `slot`, tells `commit`, and destroys that object.
    pub(super) fn unload(&mut self, slot: usize, prefab: PrefabIndex, commit: &mut dyn FnMut())
    where
        T: Default,
    {
        self.placeholder = Some(T::default);
        let mut object = mem::take(&mut self.values[slot]);
        commit();
        self.recipes[prefab.get()].destroy(&mut object);
    }

    #[inline]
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
        // Dropped last, since dropping a closure runs the caller's code too.
        let mut _replaced = Vec::new();
        copy_around(values, &source.values[..slots], || {
            copy_ledger();
            if !recipes.iter().map(Arc::as_ptr).eq(source.recipes.iter().map(Arc::as_ptr)) {
                _replaced = mem::replace(recipes, source.recipes.clone());
            }
        });
    }
}

impl<T> Store for Objects<T> {
    fn try_reserve(&mut self, room: Room) -> bool {
        room.reserve(&mut self.values).is_ok()
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.values, 0);
    }

    fn push_new(&mut self, prefab: PrefabIndex) {
        self.values.push(self.recipes[prefab.get()].build());
    }

    fn push_default(&mut self) -> bool {
        self.placeholder.map(|make| self.values.push(make())).is_some()
    }

    fn replace(
        &mut self,
        slot: usize,
        prefab: PrefabIndex,
        old_maker: Option<PrefabIndex>,
        commit: &mut dyn FnMut() -> usize,
    ) {
        let mut old = mem::replace(&mut self.values[slot], self.recipes[prefab.get()].build());
        self.swap(slot, commit());
        if let Some(maker) = old_maker {
            self.recipes[maker.get()].destroy(&mut old);
        }
    }

    #[inline(never)]
    fn swap(&mut self, a: usize, b: usize) {
        if a != b {
            self.values.swap(a, b);
        }
    }

    fn truncate(&mut self, end: usize) {
        self.values.truncate(end);
    }

    #[inline]
    fn run_on_spawn(&mut self, slot: usize, prefab: PrefabIndex) {
        self.recipes[prefab.get()].spawn(&mut self.values[slot]);
    }

    fn run_on_release(&mut self, slot: usize, prefab: PrefabIndex, cause: Cause) {
        self.recipes[prefab.get()].release(&mut self.values[slot], cause);
    }

    fn run_on_destroy(&mut self, slot: usize, prefab: PrefabIndex) {
        if self.runs_on_destroy {
            self.recipes[prefab.get()].destroy(&mut self.values[slot]);
        }
    }

    fn skip_on_destroy(&mut self) {
        self.runs_on_destroy = false;
    }
}
