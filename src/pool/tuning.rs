//! Changing a prefab in play: its recipe, or its policy.

use alloc::vec::Vec;
use core::panic::Location;

use super::Pool;
use crate::error::PrefabError;
use crate::prefab::{Policy, Prefab, PrefabId};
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
    /// hold no closures, so [`rewind`](Self::rewind) refuses one from before this call: `load` it instead.
    ///
    /// If an old hook or the new factory panics, the pool has one prefab or the other, with fewer
    /// objects and none of the other's.
    ///
    /// Cost: O(slots), and a call of the factory for each object of the prewarm. A slot cannot be
    /// empty, so under [`Prefab::new`] each further slot that is freed below another prefab's also gets a
    /// new object. The prefab grows into those later, or [`shrink`](Self::shrink) removes them.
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
        let Some(awake) = self.ledger.prefabs().awake(index) else {
            return self.add_prefab(prefab, true).map(drop);
        };
        let Self { ledger, objects } = self;
        let (settings, recipe) = prefab.into_parts();
        let replacement = ledger.replace(awake, settings, objects, caller)?;
        let (mut old_objects, old_recipe) = objects.rebuild(index, recipe, replacement.kept());
        let is_original =
            Vec::from_iter(replacement.kept().iter().map(|&slot| ledger.is_original(slot)));
        let registration = replacement.commit(ledger);
        for (object, _) in
            old_objects.iter_mut().zip(is_original).filter(|&(_, is_original)| is_original)
        {
            old_recipe.destroy(object);
        }
        registration.prewarm(ledger, objects)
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
            matches!(state, SlotState::Parked | SlotState::Lent) && ledger.owner(slot) == prefab
        };
        let slots = objects.values_mut().iter_mut().enumerate();
        Ok(slots.filter_map(move |(slot, object)| is_parked(slot).then_some(object)))
    }
}

/// # Live tuning
impl<T> Pool<T> {
    /// A prefab's sizes, overflow rule and lifetime, as they are now.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// let sparks = spawnpool::Prefab::new("spark", || 0).lifetime(30).build()?;
    /// assert_eq!(sparks.policy_of(sparks.prefab("spark")?)?.lifetime, Some(30));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn policy_of(&self, prefab: PrefabId<T>) -> Result<Policy, PrefabError> {
        Ok(*self.ledger.prefabs()[self.index_of(prefab)?].policy())
    }

    /// Gives a prefab another policy.
    ///
    /// What you set here is state: a checkpoint or a save carries it, and a rewind or a load brings it
    /// back. If none had been set, those bring back the policy that the prefab is registered with.
    ///
    /// - If `policy` recycles and its limit is below the live count, the oldest objects go at once.
    /// - A prefab that may start to recycle in play needs [`keep_age_order`](Prefab::keep_age_order).
    /// - A new lifetime applies to new spawns.
    /// - Nothing is built or destroyed: [`refill`](Self::refill) and [`shrink`](Self::shrink) go
    ///   to the new prewarm size.
    /// - A prefab that a [rewind](Self::rewind) took back is first registered again, with its registered
    ///   prewarm. The pool is then the same as one that never mispredicted.
    ///
    /// Cost: O(1), and a release for each object that is recycled. The first use of age order or of
    /// a lifetime is O(slots), and allocates its table.
    ///
    /// # Errors
    ///
    /// [`PrefabError::LimitBelowLive`] if the prefab has more objects than the new limit allows and
    /// cannot recycle them. [`PrefabError::NoAgeOrder`] if `policy` recycles, more than one object is
    /// live, and their ages were not kept. [`PrefabError::ForeignId`], or an error of [`Prefab::build`].
    /// Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut decals = Prefab::new("decal", || 0).limit(8, WhenFull::RecycleOldest).build()?;
    /// decals.spawn_batch(0..8, |_, decal, n| *decal = n);
    ///
    /// let decal = decals.prefab("decal")?;
    /// let before = decals.checkpoint();
    /// let mut low_detail = decals.policy_of(decal)?;
    /// low_detail.limit = Some(2);
    /// decals.set_policy(decal, low_detail)?;
    /// assert!(decals.values().eq(&[6, 7]));
    ///
    /// decals.rewind(&before)?;
    /// assert_eq!((decals.len(), decals.policy_of(decal)?.limit), (8, Some(8)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn set_policy(&mut self, prefab: PrefabId<T>, policy: Policy) -> Result<(), PrefabError> {
        let caller = Location::caller();
        self.ledger.set_policy(self.index_of(prefab)?, policy, &mut self.objects, caller)
    }
}
