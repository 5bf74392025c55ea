//! A pool's objects, and the caller's code that builds and resets them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use crate::ledger::{PrefabIndex, Store};
use crate::policy::Cause;
use crate::prefab::Recipe;
use crate::support::{Room, copy_around, shrink_to};

pub(super) struct Objects<T> {
    /// A valid object for each slot, whatever its state, and then any that are left over.
    values: Vec<T>,
    /// One for each prefab. Copies of the pool share them, since closures cannot be cloned.
    recipes: Vec<Arc<Recipe<T>>>,
    /// `T::default`, once a reusing prefab or an `unload` has shown that there is one.
    pub(super) default: Option<fn() -> T>,
}

impl<T> Objects<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new(), recipes: Vec::new(), default: None }
    }

    /// The same recipes, with no objects.
    pub(super) fn emptied(&self) -> Self {
        Self { recipes: self.recipes.clone(), default: self.default, ..Self::new() }
    }

    /// Stores a prefab's recipe, and returns the one that it had. Dropping that runs the caller's code.
    pub(super) fn set_recipe(
        &mut self,
        prefab: PrefabIndex,
        recipe: Arc<Recipe<T>>,
    ) -> Option<Arc<Recipe<T>>> {
        self.default = self.default.or(recipe.default());
        match self.recipes.get_mut(prefab.get()) {
            Some(earlier) => Some(mem::replace(earlier, recipe)),
            None => {
                self.recipes.push(recipe);
                None
            }
        }
    }

    /// Gives a prefab a new recipe, and new objects from it in `slots`. Returns what they replace. If the
    /// factory panics, nothing has changed.
    pub(super) fn rebuild(
        &mut self,
        prefab: PrefabIndex,
        recipe: Arc<Recipe<T>>,
        slots: &[usize],
    ) -> (Vec<T>, Arc<Recipe<T>>) {
        let mut objects: Vec<T> = slots.iter().map(|_| recipe.build()).collect();
        for (&slot, object) in slots.iter().zip(&mut objects) {
            mem::swap(&mut self.values[slot], object);
        }
        (objects, self.set_recipe(prefab, recipe).expect("the prefab is registered"))
    }

    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    pub(super) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub(super) fn push(&mut self, object: T) {
        self.values.push(object);
    }

    #[inline]
    pub(super) fn with_recipes(&mut self) -> (&[Arc<Recipe<T>>], &mut [T]) {
        (&self.recipes, &mut self.values)
    }

    /// Copies the first `slots` objects of `source`. `copy_ledger` runs between the `Clone`s and the
    /// `Drop`s, so a panic in either finds objects and ledger agreeing.
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize, copy_ledger: impl FnOnce())
    where
        T: Clone,
    {
        let Self { values, recipes, default } = self;
        *default = default.or(source.default);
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

    fn len(&self) -> usize {
        self.values.len()
    }

    fn push_new(&mut self, prefab: PrefabIndex, count: usize) {
        let recipe = &self.recipes[prefab.get()];
        (0..count).for_each(|_| self.values.push(recipe.build()));
    }

    fn has_default(&self) -> bool {
        self.default.is_some()
    }

    fn put_default(&mut self, slot: usize) {
        let Some(default) = self.default else { return };
        match self.values.get_mut(slot) {
            Some(object) => *object = default(),
            None => self.values.push(default()),
        }
    }

    fn replace(
        &mut self,
        slot: usize,
        prefab: PrefabIndex,
        old_maker: Option<PrefabIndex>,
        commit: &mut dyn FnMut(),
    ) {
        let mut old = mem::replace(&mut self.values[slot], self.recipes[prefab.get()].build());
        commit();
        if let Some(maker) = old_maker {
            self.recipes[maker.get()].destroy(&mut old);
        }
    }

    #[inline(never)]
    fn swap(&mut self, a: usize, b: usize) {
        self.values.swap(a, b);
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

    fn drop_unkept(&mut self, slot: usize, prefab: PrefabIndex) {
        self.recipes[prefab.get()].drop_unkept(&mut self.values[slot]);
    }

    fn run_on_destroy(&mut self, slot: usize, prefab: PrefabIndex) {
        self.recipes[prefab.get()].destroy(&mut self.values[slot]);
    }
}
