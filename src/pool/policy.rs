//! Changing a prefab's numbers in play.

use core::panic::Location;

use super::Pool;
use crate::error::PrefabError;
use crate::prefab::Policy;
use crate::prefab::PrefabId;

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
    /// **A policy is not part of a checkpoint or a save, so a [`rewind`](Self::rewind) does not undo
    /// this call.** In a game that rolls back, keep the policy with each checkpoint, and set it again
    /// before you rewind. A copy of the pool does have its policies.
    ///
    /// - If `policy` recycles and its limit is below the live count, the oldest objects go at once.
    /// - If the prefab did not know the ages of its objects until now, it takes lower slots to be older.
    /// - A new lifetime applies to new spawns.
    /// - Nothing is built or destroyed: [`refill`](Self::refill) and [`shrink`](Self::shrink) go
    ///   to the new prewarm size.
    ///
    /// Cost: O(1), and a release for each object that is recycled. The first use of age order or of
    /// a lifetime is O(slots), and allocates its table.
    ///
    /// # Errors
    ///
    /// [`PrefabError::LimitBelowLive`] if the prefab has more objects than the new limit allows and
    /// cannot recycle them, [`PrefabError::ForeignId`], or an error of
    /// [`Prefab::build`](crate::Prefab::build). Nothing has changed.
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
    /// let high_detail = decals.policy_of(decal)?;
    /// let mut low_detail = high_detail;
    /// low_detail.limit = Some(2);
    /// decals.set_policy(decal, low_detail)?;
    /// assert!(decals.values().eq(&[6, 7]));
    ///
    /// // The limit of 2 is still in force, so the pool cannot go back to 8 objects.
    /// assert!(decals.rewind(&before).is_err());
    /// decals.set_policy(decal, high_detail)?;
    /// assert!(decals.rewind(&before).is_ok());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[track_caller]
    pub fn set_policy(&mut self, prefab: PrefabId<T>, policy: Policy) -> Result<(), PrefabError> {
        let caller = Location::caller();
        self.ledger.set_policy(self.index_of(prefab)?, policy, &mut self.objects, caller)
    }
}
