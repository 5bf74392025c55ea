//! How long an object stays in play: its deadline, its age, and suspending it.

use core::iter::FusedIterator;
use core::panic::Location;

use super::Pool;
use super::prefabs::PrefabId;
use crate::error::{HandleError, PrefabError, ReserveError, SpawnError};
use crate::handle::Handle;
use crate::ledger::{Ledger, PrefabIndex, Refusal};
use crate::policy::Cause;
use crate::support::finally;

/// # Time
///
/// A *tick* is whatever you pass to [`advance`](Self::advance): a frame, a microsecond or an audio
/// sample. There is a [recipe](crate::manual::recipes#time-in-seconds-a-pause-and-menus-that-go-on) for seconds.
/// The clock and all deadlines saturate at `u64::MAX`.
impl<T> Pool<T> {
    /// The ticks that the pool has advanced since it was made or [restarted](Self::restart).
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::default();
    /// pool.advance(16, |_, _| {});
    /// assert_eq!(pool.now(), 16);
    /// ```
    #[must_use]
    pub fn now(&self) -> u64 {
        self.ledger.timers().now()
    }

    /// Moves the clock on, and releases every object whose deadline it reaches or has passed.
    ///
    /// `on_expire` sees each one just before its release: the earliest deadline first, and equal
    /// deadlines in slot order. If it panics, that object stays live and is due in the next call.
    ///
    /// Cost: no allocation, and O(1) if no deadline has come, not even a cancelled one. Otherwise one
    /// short scan for every 4,096 slots, and O(1) for each object that expires. If their deadlines
    /// differ, they are also sorted. One call in some hundreds or thousands makes a quick pass over all
    /// timers, as does a step that is far longer or shorter than the ones before.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut notes = spawnpool::Prefab::new("note", || 0).lifetime(500).build()?;
    /// notes.spawn(|_| {})?;
    ///
    /// let mut misses = 0;
    /// notes.advance(499, |_, _| misses += 1);
    /// assert_eq!(misses, 0);
    /// notes.advance(1, |_, _| misses += 1);
    /// assert_eq!(misses, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(Handle<T>, &mut T)) {
        let caller = Location::caller();
        if self.ledger.advance(ticks) == 0 {
            return;
        }
        if !self.ledger.can_expire_in_bulk() {
            while let Some(handle) = self.ledger.next_due() {
                on_expire(handle.typed(), &mut self.objects.values_mut()[handle.index()]);
                self.ledger.release_slot(handle.index(), Cause::Expired, &mut self.objects, caller);
            }
            return;
        }
        // `on_expire` cannot see the pool, and no hook runs, so nothing can tell that the releases
        // come after all of its calls.
        let objects = self.objects.values_mut();
        let show_each = |(ledger, shown): &mut (&mut Ledger, usize)| {
            for slot in ledger.timers().due().iter().map(|&slot| slot as usize) {
                // With no way to panic, the loop vanishes if `on_expire` does nothing.
                if let Some(object) = objects.get_mut(slot) {
                    on_expire(ledger.slots().handle(slot).typed(), object);
                }
                *shown += 1;
            }
        };
        let release_shown =
            |(ledger, shown): &mut (&mut Ledger, usize)| ledger.expire_in_bulk(*shown, caller);
        finally(&mut (&mut self.ledger, 0), show_each, release_shown);
    }

    /// [`advance`](Self::advance), for an `on_expire` that needs the whole pool: to spawn an explosion,
    /// say. `on_expire` gets the pool, and the handle of an object that is due but still live.
    ///
    /// - When `on_expire` returns, the pool releases that object as [expired](Cause::Expired).
    /// - To keep the object, give it a new deadline, cancel its deadline or suspend it.
    /// - If `on_expire` does one of those things to another object that is due in this call, or releases
    ///   it, then that object does not expire now.
    /// - An object that `on_expire` makes due waits for the next call. So this call always ends.
    /// - If `on_expire` replaces the pool's state, as by a `load`, the call ends there.
    ///
    /// Cost: the same as `advance`, and the order is the same too.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut effects = Prefab::new("shell", || "shell").lifetime(60).build()?;
    /// let explosion = effects.register(Prefab::new("explosion", || "explosion").lifetime(10))?;
    /// effects.spawn(|_| {})?;
    ///
    /// effects.advance_with(60, |effects, handle| {
    ///     if effects[handle] == "shell" {
    ///         effects.spawn_from(explosion, |_| {}).unwrap();
    ///     }
    /// });
    /// assert!(effects.values().eq(&["explosion"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance_with(&mut self, ticks: u64, mut on_expire: impl FnMut(&mut Self, Handle<T>)) {
        let caller = Location::caller();
        for _ in 0..self.ledger.advance(ticks) {
            let Some(handle) = self.ledger.next_due() else { return };
            on_expire(self, handle.typed());
            self.ledger.expire(handle, &mut self.objects, caller);
        }
    }

    /// Makes an object expire `ticks` from now, in place of any deadline that it had.
    ///
    /// Cost: O(1). In a pool with no [`lifetime`](crate::Prefab::lifetime), the first call
    /// allocates the timer table, unless [`reserve_timers`](Self::reserve_timers) has.
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or why else the handle is not live.
    ///
    /// # Panics
    ///
    /// The allocator refuses the timer table.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1);
    /// let corpse = pool.spawn(|_| {})?;
    /// pool.expire_after(corpse, 60)?;
    /// pool.advance(60, |_, _| {});
    /// assert!(!pool.contains(corpse));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn expire_after(&mut self, handle: Handle<T>, ticks: u64) -> Result<(), HandleError> {
        let slot = self.ledger.find(handle.raw)?;
        if let Err(error) = self.ledger.expire_after(slot, ticks) {
            no_timer_table(error);
        }
        Ok(())
    }

    /// Takes away an object's deadline, if it has one, so that it lives until it is released.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or why else the handle is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut loot = spawnpool::Prefab::new("loot", || 0).lifetime(600).build()?;
    /// let sword = loot.spawn(|_| {})?;
    /// loot.cancel_expiry(sword)?;
    /// assert_eq!(loot.ticks_left(sword), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cancel_expiry(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.ledger.cancel_expiry(handle.raw)
    }

    /// The ticks until an object expires, or `None` if it has no deadline or is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Prefab::new("spark", || 0).lifetime(30).build()?;
    /// let spark = sparks.spawn(|_| {})?;
    /// sparks.advance(10, |_, _| {});
    /// assert_eq!(sparks.ticks_left(spark), Some(20));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn ticks_left(&self, handle: Handle<T>) -> Option<u64> {
        self.ledger.timers().ticks_left(self.ledger.find(handle.raw).ok()?)
    }

    /// Builds the timer table now, so that [`expire_after`](Self::expire_after) never has to. From
    /// then on it grows with the pool.
    ///
    /// Cost: O(slots) and about 14 bytes a slot, the first time.
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`].
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1000);
    /// pool.reserve_timers()?;
    /// # Ok::<(), spawnpool::ReserveError>(())
    /// ```
    pub fn reserve_timers(&mut self) -> Result<(), ReserveError> {
        self.ledger.reserve_timers()
    }
}

#[cold]
fn no_timer_table(error: ReserveError) -> ! {
    panic!("cannot build the timer table: {error}")
}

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

    pub(super) fn entry(&self, slot: usize) -> (Handle<T>, &T) {
        (self.ledger.slots().handle(slot).typed(), &self.stored()[slot])
    }
}

/// # Suspending
///
/// A *suspended* object is out of play, but keeps its fields, its slot and its handle. Use it for a
/// paused room, a unit inside a transport, or a deleted object that undo may bring back.
///
/// | | a suspended object |
/// |---|---|
/// | look-ups, `len`, passes, `retain` | is absent; calls that return a [`HandleError`] say [`Suspended`](HandleError::Suspended) |
/// | its timer | stops, and goes on from where it was when the object resumes |
/// | its prefab's limit and `peak` | counts toward both, and is never recycled or evicted |
/// | `release`, `release_all`, `release_all_of`, `restart`, a queue's `release` | is released, with the usual hook and event |
/// | `shrink`, `trim`, `unload` | stays, as a live object does |
/// | copies, checkpoints and saves | is kept whole, and is still suspended afterward |
/// | `spawn_at` | keeps its slot: the call fails with [`Occupied`](crate::SpawnAtError::Occupied) |
impl<T> Pool<T> {
    /// Takes a live object out of play until it is resumed or released. It runs no hook and records
    /// no event.
    ///
    /// Cost: O(1). The first call allocates one bit for each slot.
    ///
    /// # Errors
    ///
    /// [`HandleError::Suspended`] if it already is, or another [`HandleError`] if the handle is not
    /// live.
    ///
    /// # Panics
    ///
    /// The allocator refuses the memory for the first call.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut shields = spawnpool::Prefab::new("shield", || 0).lifetime(10).build()?;
    /// let shield = shields.spawn(|_| {})?;
    ///
    /// shields.suspend(shield)?;
    /// shields.advance(1000, |_, _| {});
    /// assert!(shields.is_empty());
    ///
    /// shields.resume(shield)?;
    /// assert_eq!(shields.ticks_left(shield), Some(10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "pause", alias = "detach")]
    #[track_caller]
    pub fn suspend(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.ledger.suspend(handle.raw)
    }

    /// Makes a suspended object live again, under the same handle. It runs no hook and records no
    /// event.
    ///
    /// The object becomes its prefab's newest, so it is the last to be recycled. A
    /// [`visit`](Self::visit) that is running skips it, as it skips a new spawn.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// [`HandleError::Live`] if the object is not suspended, or another [`HandleError`] if the handle
    /// names no object.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut units = spawnpool::Pool::<u32>::with_capacity(8);
    /// let passenger = units.spawn(|health| *health = 70)?;
    /// units.suspend(passenger)?;
    /// units.resume(passenger)?;
    /// assert_eq!(units[passenger], 70);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "reattach")]
    pub fn resume(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.ledger.resume(handle.raw)
    }

    /// The suspended objects with their handles, in slot order. Use it to find one whose handle was lost.
    ///
    /// Cost: O(suspended objects), plus one read for every 4,096 slots.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let passenger = pool.spawn(|health| *health = 50)?;
    /// pool.suspend(passenger)?;
    /// assert!(pool.suspended().eq([(passenger, &50)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn suspended(&self) -> impl FusedIterator<Item = (Handle<T>, &T)> + Clone {
        self.slots().held_handles().map(|handle| (handle.typed(), &self.stored()[handle.index()]))
    }
}
