//! Age order, and choosing what to recycle.

use core::iter::FusedIterator;
use core::panic::Location;

use super::Pool;
use crate::error::{PrefabError, SpawnError};
use crate::handle::Handle;
use crate::ledger::{PrefabIndex, Refusal};
use crate::prefab::Cause;
use crate::prefab::PrefabId;

/// # Age and priority
impl<T> Pool<T> {
    /// A prefab's live objects in the order of their spawns. Reverse it for the newest first.
    ///
    /// Cost: O(1) for each object.
    ///
    /// # Errors
    ///
    /// [`PrefabError::NoAgeOrder`] unless the prefab recycles or was built with
    /// [`keep_age_order`](crate::Prefab::keep_age_order), or [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut smoke = Prefab::new("puff", || 0).limit(4, WhenFull::RecycleOldest).build()?;
    /// smoke.spawn_batch(1..=6, |_, puff, n| *puff = n);
    /// let drawn = smoke.oldest_first(smoke.prefab("puff")?)?.map(|(_, puff)| *puff);
    /// assert!(drawn.eq([3, 4, 5, 6]));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn oldest_first(
        &self,
        prefab: PrefabId<T>,
    ) -> Result<
        impl DoubleEndedIterator<Item = (Handle<T>, &T)> + ExactSizeIterator + FusedIterator + Clone,
        PrefabError,
    > {
        let index = self.index_of(prefab)?;
        let unordered =
            || PrefabError::NoAgeOrder { prefab: self.ledger.prefabs()[index].name().clone() };
        Ok(self.ledger.oldest_first(index).ok_or_else(unordered)?.map(|slot| self.entry(slot)))
    }

    /// Recycles now what the next spawn of `prefab` would, and shows it to `on_recycle` first. Returns
    /// whether the limit then allows a spawn.
    ///
    /// It does nothing below the limit, or if the prefab rejects. If `on_recycle` panics, the object
    /// stays live.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut gems = Prefab::reusing("gem", |_| 0).limit(2, WhenFull::RecycleOldest).build()?;
    /// let gem = gems.prefab("gem")?;
    /// let mut banked = 0;
    /// for value in [5, 20, 100] {
    ///     gems.make_room(gem, |_, oldest| banked += *oldest)?;
    ///     gems.spawn(|new| *new = value)?;
    /// }
    /// assert_eq!(banked, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn make_room(
        &mut self,
        prefab: PrefabId<T>,
        on_recycle: impl FnOnce(Handle<T>, &mut T),
    ) -> Result<bool, PrefabError> {
        let caller = Location::caller();
        let index = self.index_of(prefab)?;
        if let Some(slot) = self.ledger.prefabs()[index].next_to_recycle() {
            on_recycle(self.ledger.slots().handle(slot).typed(), &mut self.stored_mut()[slot]);
            self.ledger.release_slot(slot, Cause::Recycled, &mut self.objects, caller);
        }
        Ok(!self.ledger.prefabs()[index].is_full())
    }

    /// [`spawn_from`](Self::spawn_from), except that at the prefab's limit it recycles the object that
    /// `rank` puts lowest, whatever the overflow rule.
    ///
    /// `rank` sees each live object of the prefab, and protects one by returning `None`. If the lowest
    /// ranks are equal, the oldest of those objects goes. A prefab that keeps no
    /// [age order](Self::oldest_first) takes the one in the lowest slot instead. The release has the
    /// cause [`Cause::Recycled`].
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// Cost: a spawn. At the limit, also O(the prefab's live objects) with age order, and a
    /// [pass](Self::iter) without.
    ///
    /// # Errors
    ///
    /// [`SpawnError::Full`] if every object is protected or suspended, [`SpawnError::NoRoom`] or
    /// [`SpawnError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut voices = Prefab::new("voice", || ("", None)).limit(3, WhenFull::Reject).build()?;
    /// let voice = voices.prefab("voice")?;
    /// for sound in [("music", None), ("step", Some(1)), ("shot", Some(5)), ("alarm", Some(9))] {
    ///     voices.spawn_evicting(voice, |_, &(_, priority)| priority, |new| *new = sound)?;
    /// }
    /// assert!(voices.values().map(|(name, _)| *name).eq(["music", "alarm", "shot"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn spawn_evicting<K: Ord>(
        &mut self,
        prefab: PrefabId<T>,
        mut rank: impl FnMut(Handle<T>, &T) -> Option<K>,
        init: impl FnOnce(&mut T),
    ) -> Result<Handle<T>, SpawnError> {
        let caller = Location::caller();
        let index = prefab.find(self.ledger.prefabs()).ok_or(SpawnError::ForeignId)?;
        let prefabs = self.ledger.prefabs();
        if let Some(awake) = prefabs.awake(index).filter(|_| prefabs[index].is_full()) {
            let ranked = self.live_slots(index).filter_map(|slot| {
                let (handle, object) = self.entry(slot);
                Some((rank(handle, object)?, slot))
            });
            let Some(slot) = ranked.min_by(|(a, _), (b, _)| a.cmp(b)).map(|(_, slot)| slot) else {
                self.ledger.count_rejections(awake, 1);
                return Err(Refusal::Full.explain(&self.ledger, index));
            };
            self.ledger.release_slot(slot, Cause::Recycled, &mut self.objects, caller);
        }
        self.spawn_from(prefab, init)
    }

    /// A prefab's live slots: the oldest first if it keeps age order, and the lowest first if not.
    fn live_slots(&self, prefab: PrefabIndex) -> impl Iterator<Item = usize> {
        let by_age = self.ledger.oldest_first(prefab);
        let by_slot = by_age.is_none().then(|| self.ledger.live_of(prefab));
        by_age.into_iter().flatten().chain(by_slot.into_iter().flatten())
    }

    #[inline]
    pub(super) fn entry(&self, slot: usize) -> (Handle<T>, &T) {
        (self.ledger.slots().handle(slot).typed(), &self.stored()[slot])
    }
}
