//! Spawning and releasing.

use core::convert::Infallible;
use core::mem::needs_drop;
use core::panic::Location;

use super::Pool;
use super::prefabs::PrefabId;
use crate::error::{HandleError, PrefabError, SpawnError};
use crate::handle::{Handle, RawHandle};
use crate::ledger::{Abort, Caller, Ledger, PrefabIndex, Spawned, Store};
use crate::passes::Sweep;
use crate::policy::Cause;
use crate::slots::WORD;
use crate::support::{finally, undo_on_panic};

/// Makes an `init` that cannot fail into one that can.
#[inline]
pub(crate) fn infallible<T>(
    init: impl FnOnce(Handle<T>, &mut T),
) -> impl FnOnce(Handle<T>, &mut T) -> Result<(), Infallible> {
    |handle, object| {
        init(handle, object);
        Ok(())
    }
}

/// # Spawning
///
/// | to spawn | from the first prefab | from any prefab |
/// |---|---|---|
/// | one object | [`spawn`](Self::spawn) | [`spawn_from`](Self::spawn_from) |
/// | one whose `init` needs its handle | [`spawn_with`](Self::spawn_with) | [`spawn_from_with`](Self::spawn_from_with) |
/// | one whose `init` can fail | [`try_spawn_with`](Self::try_spawn_with) | [`try_spawn_from_with`](Self::try_spawn_from_with) |
/// | many objects | [`spawn_batch`](Self::spawn_batch) | [`spawn_batch_from`](Self::spawn_batch_from) |
/// | at the limit, in place of an object that you choose | | [`spawn_evicting`](Self::spawn_evicting) |
/// | under a handle that a server issued | | [`spawn_at`](Self::spawn_at) |
/// | from a worker thread | | [`Queue::spawn`](crate::Queue::spawn) |
/// | by a name from a file | | [`MultiPool::spawn_named`](crate::MultiPool::spawn_named) |
impl<T> Pool<T> {
    /// Makes a parked object of the first prefab live, runs `on_spawn` and then `init` on it, and
    /// returns its handle. The most recently released object is reused first.
    ///
    /// Under [`Prefab::reusing`](crate::Prefab::reusing) the object starts clean, and `init` sets what is
    /// particular to this spawn.
    ///
    /// If `init` panics, the object is parked again, with no `on_release`.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// Cost: O(1), and no allocation, while an object is parked or can be recycled. Otherwise the
    /// pool [grows](crate::Prefab::grow_by) first.
    ///
    /// # Errors
    ///
    /// [`SpawnError::Full`] at the limit, or [`SpawnError::NoRoom`]. No hook has run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, Reuse};
    /// let mut paths = Prefab::reusing("path", |old: &mut Vec<u32>| old.reuse(8)).build()?;
    /// let handle = paths.spawn(|path| path.extend([1, 2, 3]))?;
    /// assert_eq!(paths[handle], [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "Get", alias = "insert", alias = "acquire")]
    pub fn spawn(&mut self, init: impl FnOnce(&mut T)) -> Result<Handle<T>, SpawnError> {
        self.spawn_with(|_, object| init(object))
    }

    /// [`spawn`](Self::spawn), at the same cost, for an object that needs to know its own handle.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// # Errors
    ///
    /// [`SpawnError::Full`] or [`SpawnError::NoRoom`], as in `spawn`.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut bodies = spawnpool::Pool::<u64>::with_capacity(8);
    /// let handle = bodies.spawn_with(|handle, user_data| *user_data = handle.to_bits())?;
    /// assert_eq!(bodies[handle], handle.to_bits());
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "insert_with_key")]
    pub fn spawn_with(
        &mut self,
        init: impl FnOnce(Handle<T>, &mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.try_spawn_with(infallible(init))
    }

    /// [`spawn_with`](Self::spawn_with), at the same cost, for an `init` that can fail.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// # Errors
    ///
    /// As `spawn`, or [`SpawnError::Init`]. Then the object is parked again, `on_release` has run,
    /// and the handle that `init` saw is stale for good. No event is recorded for it. An object
    /// that was recycled to make room stays released.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Pool, SpawnError};
    /// let mut scores = Pool::<u32>::with_capacity(8);
    /// let result = scores.try_spawn_with(|_, score| "many".parse().map(|n| *score = n));
    /// assert!(matches!(result, Err(SpawnError::Init(_))));
    /// assert!(scores.is_empty());
    /// ```
    ///
    /// # A factory that can fail
    ///
    /// A factory cannot return an error. Let `Prefab::new` build an empty object, and do the part that can fail in
    /// `try_spawn_with`. What succeeded stays with the object for its next use. To replace an object that has broken,
    /// overwrite it in `on_spawn`: the old one is dropped there, with no `on_destroy`.
    ///
    /// ```
    /// use spawnpool::{Prefab, SpawnError};
    ///
    /// let mut channels_left = 1_u32;
    /// let mut open_if_needed = |_, channel: &mut Option<u32>| {
    ///     if channel.is_none() {
    ///         channels_left = channels_left.checked_sub(1).ok_or("no channel is left")?;
    ///         *channel = Some(channels_left);
    ///     }
    ///     Ok(())
    /// };
    ///
    /// let mut voices = Prefab::new("voice", || None).prewarm(8).build()?;
    /// let voice = voices.try_spawn_with(&mut open_if_needed)?;
    /// assert_eq!(voices.try_spawn_with(&mut open_if_needed), Err(SpawnError::Init("no channel is left")));
    /// voices.release(voice)?;
    /// assert!(voices.try_spawn_with(&mut open_if_needed).is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "try_insert_with_key")]
    pub fn try_spawn_with<E>(
        &mut self,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
    ) -> Result<Handle<T>, SpawnError<E>> {
        self.spawn_in(self.ledger.prefabs().first(), init, Location::caller())
    }

    /// Spawns an object for each item, until the items end or a spawn is refused, and returns how
    /// many it spawned.
    ///
    /// If the prefab reaches a limit that rejects, the batch stops and leaves the remaining items in
    /// the iterator. That counts as one rejection, unless the iterator's size hint says that it is
    /// empty. If the prefab recycles, the batch goes on, and may recycle its own earlier objects.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// Cost: at most a [`spawn`](Self::spawn) for each object, with the same handles. Free slots in
    /// rising order, as after a prewarm or [`release_all`](Self::release_all), are taken 64 at a time.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut shards = Prefab::new("shard", || 0).limit(5, WhenFull::Reject).build()?;
    /// let made = shards.spawn_batch(0..8, |_, angle, n| *angle = n * 45);
    /// assert_eq!(made, 5);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[track_caller]
    pub fn spawn_batch<I: IntoIterator>(
        &mut self,
        items: I,
        init: impl FnMut(Handle<T>, &mut T, I::Item),
    ) -> usize {
        let caller = Location::caller();
        self.spawn_batch_in(self.ledger.prefabs().first(), items.into_iter(), init, caller)
    }

    /// [`spawn`](Self::spawn) from any prefab, at the same cost.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// # Errors
    ///
    /// As `spawn`, or [`SpawnError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// let handle = enemies.spawn_from(orc, |_| {})?;
    /// assert_eq!(enemies[handle], 50);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn spawn_from(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(&mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.spawn_from_with(prefab, |_, object| init(object))
    }

    /// [`spawn_with`](Self::spawn_with) from any prefab, at the same cost.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// # Errors
    ///
    /// As `spawn`, or [`SpawnError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 0))?;
    /// enemies.spawn_from_with(orc, |handle, id| *id = handle.to_bits())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn spawn_from_with(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(Handle<T>, &mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.try_spawn_from_with(prefab, infallible(init))
    }

    /// [`try_spawn_with`](Self::try_spawn_with) from any prefab, at the same cost.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// # Errors
    ///
    /// As `try_spawn_with`, or [`SpawnError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::<u32>::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 0))?;
    /// enemies.try_spawn_from_with(orc, |_, health| "50".parse().map(|n| *health = n))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn try_spawn_from_with<E>(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
    ) -> Result<Handle<T>, SpawnError<E>> {
        let caller = Location::caller();
        match prefab.find(self.ledger.prefabs()) {
            Some(index) => self.spawn_in(index, init, caller),
            None => Err(SpawnError::ForeignId),
        }
    }

    /// [`spawn_batch`](Self::spawn_batch) from any prefab, at the same cost.
    ///
    /// See also the [other ways to spawn](crate::Pool#spawning).
    ///
    /// # Errors
    ///
    /// [`SpawnError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 0))?;
    /// assert_eq!(enemies.spawn_batch_from(orc, [40, 60], |_, health, n| *health = n)?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn spawn_batch_from<I: IntoIterator>(
        &mut self,
        prefab: PrefabId<T>,
        items: I,
        init: impl FnMut(Handle<T>, &mut T, I::Item),
    ) -> Result<usize, SpawnError> {
        let caller = Location::caller();
        let index = prefab.find(self.ledger.prefabs()).ok_or(SpawnError::ForeignId)?;
        Ok(self.spawn_batch_in(index, items.into_iter(), init, caller))
    }

    fn spawn_batch_in<I: Iterator>(
        &mut self,
        prefab: PrefabIndex,
        mut items: I,
        mut init: impl FnMut(Handle<T>, &mut T, I::Item),
        caller: Caller,
    ) -> usize {
        let Ok(awake) = self.ledger.wake(prefab, &mut self.objects) else { return 0 };
        let mut spawned = 0;
        while !self.ledger.prefabs()[prefab].refuses() {
            if let Some(first) = self.ledger.free_word(prefab) {
                let count = self.spawn_word(prefab, first, &mut items, &mut init, caller);
                spawned += count;
                if count < WORD {
                    return spawned;
                }
                continue;
            }
            let Some(item) = items.next() else { return spawned };
            let init = infallible(|handle, object| init(handle, object, item));
            if self.spawn_in(prefab, init, caller).is_err() {
                return spawned;
            }
            spawned += 1;
        }
        let (_, most_left) = items.size_hint();
        if most_left != Some(0) {
            self.ledger.count_rejections(awake, 1);
        }
        spawned
    }

    /// Spawns into the word of slots from `first` until the items end, and returns how many it
    /// took. The caller's code cannot see the pool, so the ledger is told once, afterward.
    ///
    /// That must also happen if the caller's code panics. So `Progress` says how many spawns are done, and
    /// whether `init` has seen the next handle, which must then go stale as in a single spawn.
    #[inline(always)]
    fn spawn_word<I: Iterator>(
        &mut self,
        prefab: PrefabIndex,
        first: usize,
        items: &mut I,
        init: &mut impl FnMut(Handle<T>, &mut T, I::Item),
        caller: Caller,
    ) -> usize {
        struct Progress<'a> {
            ledger: &'a mut Ledger,
            done: usize,
            is_in_init: bool,
        }
        let (recipes, objects) = self.objects.with_recipes();
        let recipe = &*recipes[prefab.get()];
        let fill = |progress: &mut Progress<'_>| {
            let handles = progress.ledger.slots().next_handles(first..first + WORD);
            for (object, handle) in objects[first..first + WORD].iter_mut().zip(handles) {
                let Some(item) = items.next() else { break };
                recipe.spawn(object);
                progress.is_in_init = true;
                undo_on_panic(
                    object,
                    |object| init(handle.typed(), object, item),
                    |object| recipe.drop_unkept(object),
                );
                progress.is_in_init = false;
                progress.done += 1;
            }
        };
        // By value, the closure is small enough to inline, and the progress stays in registers.
        let commit = move |progress: &mut Progress<'_>| {
            progress.ledger.spawn_word(prefab, progress.done, progress.is_in_init, caller);
        };
        let mut progress = Progress { ledger: &mut self.ledger, done: 0, is_in_init: false };
        finally(&mut progress, fill, commit);
        progress.done
    }

    /// Each `init` makes a copy of its own, so always inlining a spawn adds no code.
    #[inline(always)]
    fn spawn_in<E>(
        &mut self,
        prefab: PrefabIndex,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
        caller: Caller,
    ) -> Result<Handle<T>, SpawnError<E>> {
        let spawned = match self.ledger.try_spawn(prefab, caller) {
            Some(spawned) => spawned,
            None => match self.ledger.spawn(prefab, &mut self.objects, caller) {
                Ok(spawned) => spawned,
                Err(refusal) => return Err(refusal.explain(&self.ledger, prefab)),
            },
        };
        self.finish_spawn(prefab, spawned, Abort::Unseen, init).map_err(SpawnError::Init)
    }

    /// Runs the caller's code on an object that the ledger has made live, and aborts if it fails.
    #[inline(always)]
    pub(crate) fn finish_spawn<E>(
        &mut self,
        prefab: PrefabIndex,
        Spawned { handle, runs_hook }: Spawned,
        before_init: Abort,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
    ) -> Result<Handle<T>, E> {
        let Self { ledger, objects } = self;
        let abort = |how| move |ledger: &mut Ledger| ledger.abort_spawn(handle, how);
        let (recipes, values) = objects.with_recipes();
        let object = &mut values[handle.index()];
        if runs_hook {
            let hook = |_: &mut _| recipes[prefab.get()].spawn(object);
            undo_on_panic(ledger, hook, abort(before_init));
        }
        let drop_unkept = |object: &mut T| {
            if needs_drop::<T>() {
                recipes[prefab.get()].drop_unkept(object);
            }
        };
        let init =
            |_: &mut _| undo_on_panic(object, |object| init(handle.typed(), object), drop_unkept);
        if let Err(error) = undo_on_panic(ledger, init, abort(Abort::Seen)) {
            ledger.abort_spawn(handle, Abort::Seen);
            objects.run_on_release(handle.index(), prefab, Cause::Released);
            return Err(error);
        }
        Ok(handle.typed())
    }
}

/// # Releasing
impl<T> Pool<T> {
    /// Takes a live or suspended object out of play. Its handle goes stale, `on_release` runs, and the
    /// object is parked for its prefab's next spawn.
    ///
    /// Cost: O(1), and no allocation.
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`] if the object was released already, or another [`HandleError`] if the
    /// handle never named one here. No hook has run.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1);
    /// let handle = pool.spawn(|_| {})?;
    /// assert!(pool.release(handle).is_ok());
    /// assert!(pool.release(handle).is_err());
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "remove", alias = "despawn")]
    pub fn release(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        self.release_for(handle.raw, Location::caller())
    }

    #[inline(always)]
    pub(crate) fn release_for(
        &mut self,
        handle: RawHandle,
        caller: Caller,
    ) -> Result<(), HandleError> {
        if !self.ledger.slots().contains(handle) {
            return self.ledger.release_checked(handle, &mut self.objects, caller);
        }
        self.ledger.release(handle, Cause::Released, &mut self.objects, caller);
        Ok(())
    }

    /// Releases every live or suspended object. It goes from the last slot down, so that the next
    /// spawns fill the pool from the front.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object. A pool with one prefab and no
    /// `on_release` or events releases 64 at a time, unless it is reusing and `T` has something to drop. While an object is
    /// suspended, it is O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.spawn_batch(0..8, |_, _, _| {});
    /// pool.release_all();
    /// assert_eq!(pool.stats().parked, 8);
    /// ```
    #[track_caller]
    #[doc(alias = "clear")]
    pub fn release_all(&mut self) {
        let caller = Location::caller();
        self.ledger.release_all(None, &mut self.objects, caller);
    }

    /// [`release_all`](Self::release_all) for the objects of one prefab.
    ///
    /// Cost: a [pass](Self::iter) over all prefabs, and a release for each of its objects.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let ghost = enemies.register(spawnpool::Prefab::new("ghost", || 5))?;
    /// enemies.spawn_from(ghost, |_| {})?;
    /// enemies.release_all_of(ghost)?;
    /// assert!(enemies.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn release_all_of(&mut self, prefab: PrefabId<T>) -> Result<(), PrefabError> {
        let caller = Location::caller();
        let prefab = self.index_of(prefab)?;
        self.ledger.release_all(Some(prefab), &mut self.objects, caller);
        Ok(())
    }

    /// Calls `keep` on each live object, in slot order. If it returns `false`, the object is released
    /// before the next one is seen.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object that goes.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut fuses = spawnpool::Pool::<u32>::with_capacity(8);
    /// fuses.spawn_batch([1, 5], |_, frames, n| *frames = n);
    /// fuses.retain(|_, frames| {
    ///     *frames -= 1;
    ///     *frames > 0
    /// });
    /// assert!(fuses.values().eq(&[4]));
    /// ```
    #[inline]
    #[track_caller]
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut T) -> bool) {
        let caller = Location::caller();
        let mut sweep = Sweep::new(self.ledger.slots());
        let mut keep = |handle: RawHandle, object: &mut T| keep(handle.typed(), object);
        while let Some(slot) =
            sweep.next_rejected(self.ledger.slots(), self.objects.values_mut(), &mut keep)
        {
            self.ledger.release_slot(slot, Cause::Released, &mut self.objects, caller);
        }
    }
}
