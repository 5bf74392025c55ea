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

    /// Gives a prefab another policy. A copy of the pool carries it, and a save does not.
    ///
    /// - A limit below the live count recycles the oldest objects at once, if `policy` recycles.
    /// - If the prefab kept no age order until now, its live objects age in slot order.
    /// - A new lifetime applies to new spawns.
    /// - Nothing is built or destroyed: [`refill`](Self::refill) and [`shrink`](Self::shrink) go
    ///   to the new prewarm size.
    ///
    /// Cost: O(1), and a release for each object that is recycled. The first use of age order or of
    /// a lifetime is O(slots), and allocates its table.
    ///
    /// # Errors
    ///
    /// As [`Prefab::build`](crate::Prefab::build), or [`PrefabError::LimitBelowLive`] if `policy`
    /// rejects, or [`PrefabError::ForeignId`]. Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut decals = Prefab::new("decal", || 0).limit(8, WhenFull::RecycleOldest).build()?;
    /// decals.spawn_batch(0..8, |_, decal, n| *decal = n);
    ///
    /// let decal = decals.prefab("decal")?;
    /// let mut low_detail = decals.policy_of(decal)?;
    /// low_detail.limit = Some(2);
    /// decals.set_policy(decal, low_detail)?;
    /// assert!(decals.values().eq(&[6, 7]));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[track_caller]
    pub fn set_policy(&mut self, prefab: PrefabId<T>, policy: Policy) -> Result<(), PrefabError> {
        let caller = Location::caller();
        self.ledger.set_policy(self.index_of(prefab)?, policy, &mut self.objects, caller)
    }
}
