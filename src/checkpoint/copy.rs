//! Copies of a multi-pool, for rollback.

use super::members::{CloneArchetypes, Members};
use crate::error::ArchetypeError;
use crate::multi::MultiPool;
use crate::multi::directory::Entry;
#[cfg(doc)]
use crate::multi::tuples::Skip;

/// # Copies
///
/// A multi-pool is not `Clone`, since its archetypes need not be. These calls take a tuple that
/// names every archetype instead, and may name some that are not registered yet.
impl MultiPool {
    /// A copy of every pool that is not [skipped](Skip), as [`Pool::clone`](crate::Pool::clone)
    /// makes it.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots).
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a registered type, or
    /// [`ArchetypeError::Repeated`] if it names one twice.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let copy = pools.try_clone::<(u32,)>()?;
    /// assert_eq!(copy[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_clone<A: CloneArchetypes>(&self) -> Result<Self, ArchetypeError> {
        let mut copy = Self::new();
        copy.try_clone_from::<A>(self)?;
        Ok(copy)
    }

    /// Makes every pool that is not [skipped](Skip) a copy of `source`'s, as
    /// [`Pool::clone_from`](crate::Pool::clone_from) does. Prefabs that `source` lacks are
    /// unregistered. Skipped pools stay as they are. The only hook is `on_destroy`, for the objects that were
    /// built here and that `source` has no copy of.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots), and no allocation where `Pool::clone_from` has none.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a type of either multi-pool, or
    /// [`ArchetypeError::Repeated`] if it names one twice. Nothing has been copied.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// type State = (u32,);
    /// let confirmed = pools.try_clone::<State>()?;
    /// pools.release(handle)?;
    ///
    /// pools.try_clone_from::<State>(&confirmed)?;
    /// assert!(pools.contains(handle));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_clone_from<A: CloneArchetypes>(
        &mut self,
        source: &Self,
    ) -> Result<(), ArchetypeError> {
        let members = Members::of_copy::<A>();
        members.check_cover(source)?;
        members.check_cover(self)?;
        let mut is_same_order = true;
        members.for_each(|member| {
            let [own, theirs] = [&*self, source].map(|pools| {
                pools.directory.get(member.archetype).into_iter().flat_map(Entry::registrations)
            });
            is_same_order &= member.copier.is_none() || own.eq(theirs);
        });
        members.for_each_copier(|copier| (copier.copy_pool)(self, source));
        self.copy_settings(source);
        if !is_same_order {
            self.move_to_end(|archetype| !members.includes(archetype));
        }
        Ok(())
    }
}
