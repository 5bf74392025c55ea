//! Prefabs that change with the scene.

use core::panic::Location;

use super::Pool;
use crate::error::PrefabError;
use crate::prefab::{Prefab, PrefabId};
use crate::slots::SlotState;

/// # Changing scenes
impl<T> Pool<T> {
    /// Gives a prefab a new factory, new hooks and a new policy, as when the next level has its own
    /// kind of crate. `prefab` must have the same name. It does three things:
    ///
    /// 1. It releases the old objects and destroys them, with the old hooks. Their handles go stale.
    /// 2. It prewarms the new prefab, in the slots that this frees.
    /// 3. It drops the old closures, and the assets that they hold, unless a copy of the pool still
    ///    shares them.
    ///
    /// The id stays valid, the counts go on, and an open queue spawns the new objects. Checkpoints
    /// hold no prefabs, so a rewind does not bring the old one back.
    ///
    /// If an old hook panics, the old prefab stays, with fewer objects. If the new factory panics,
    /// the pool has one prefab or the other, and fewer objects.
    ///
    /// Cost: O(slots), and a call of the factory for each object of the prewarm. A slot cannot be
    /// empty, so each further slot that is freed before another prefab's also gets a new object. The
    /// prefab grows into those later, or [`shrink`](Self::shrink) removes them.
    ///
    /// # Errors
    ///
    /// [`PrefabError::Misnamed`], [`PrefabError::ForeignId`], or an error of [`Prefab::build`].
    /// Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut props = Prefab::new("crate", || "wooden").prewarm(8).build()?;
    /// let id = props.prefab("crate")?;
    /// let old = props.spawn_from(id, |_| {})?;
    ///
    /// props.replace_prefab(id, Prefab::new("crate", || "steel").prewarm(8))?;
    /// let new = props.spawn_from(id, |_| {})?;
    /// assert_eq!((props.get(old), props[new], props.slot_count()), (None, "steel", 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn replace_prefab(
        &mut self,
        id: PrefabId<T>,
        prefab: Prefab<T>,
    ) -> Result<(), PrefabError> {
        let caller = Location::caller();
        let index = self.index_of(id)?;
        let prefab = Prefab::made_for(self.name_of(id)?, |_| prefab)?;
        if self.ledger.prefabs().is_dormant(index) {
            return self.register(prefab).map(drop);
        }
        let Self { ledger, objects } = self;
        let (settings, recipe) = prefab.into_parts();
        let replacement = ledger.replace(index, settings, objects, caller)?;
        replacement.rebuild_kept(ledger, &mut |slot| objects.rebuild(slot, index, &recipe));
        let _old_recipe = objects.set_recipe(index, recipe);
        replacement.prewarm(ledger, objects)
    }

    /// A prefab's parked objects, in slot order: those that [`Stats::parked`](crate::Stats::parked)
    /// counts. Use it to create or free their resources with a context that no hook can hold.
    ///
    /// Cost: O(slots).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// let mut meshes = spawnpool::Prefab::new("mesh", || None).prewarm(3).build()?;
    /// let mut gpu_buffers = 0..;
    /// for buffer in meshes.parked_mut(meshes.prefab("mesh")?)? {
    ///     *buffer = gpu_buffers.next();
    /// }
    /// let mesh = meshes.spawn(|_| {})?;
    /// assert_eq!(meshes[mesh], Some(0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parked_mut(
        &mut self,
        id: PrefabId<T>,
    ) -> Result<impl Iterator<Item = &mut T>, PrefabError> {
        let prefab = self.index_of(id)?;
        let Self { ledger, objects } = self;
        let is_parked = move |slot| {
            let state = ledger.slots().state(slot);
            (state.is_waiting() || state == SlotState::Lent) && ledger.owner(slot) == prefab
        };
        let slots = objects.values_mut().iter_mut().enumerate();
        Ok(slots.filter_map(move |(slot, object)| is_parked(slot).then_some(object)))
    }
}
