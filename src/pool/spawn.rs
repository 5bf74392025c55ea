//! Making parked objects live.

use core::convert::Infallible;

use super::Pool;
use super::events::Event;
use super::prefabs::PrefabId;
use super::stock::{Stock, count};
use crate::error::SpawnError;
use crate::handle::Handle;
use crate::prefab::Cause;
use crate::unwind::undo_on_panic;

/// Makes an `init` that cannot fail into one that can.
#[inline]
fn infallible<T>(
    init: impl FnOnce(Handle<T>, &mut T),
) -> impl FnOnce(Handle<T>, &mut T) -> Result<(), Infallible> {
    |handle, object| {
        init(handle, object);
        Ok(())
    }
}

/// # Spawning
///
/// | | the first prefab | any prefab |
/// |---|---|---|
/// | one object | [`spawn`](Self::spawn) | [`spawn_from`](Self::spawn_from) |
/// | `init` sees the handle | [`spawn_with`](Self::spawn_with) | [`spawn_from_with`](Self::spawn_from_with) |
/// | `init` can fail | [`try_spawn_with`](Self::try_spawn_with) | [`try_spawn_from_with`](Self::try_spawn_from_with) |
/// | many objects | [`spawn_batch`](Self::spawn_batch) | [`spawn_batch_from`](Self::spawn_batch_from) |
impl<T> Pool<T> {
    /// Makes a parked object of the first prefab live, runs `on_spawn` and then `init` on it, and
    /// returns its handle. The most recently released object is reused first.
    ///
    /// The object keeps every field that neither of them sets. Set fields one by one, since
    /// `*object = T::new()` throws its buffers away.
    ///
    /// If `init` panics, the object is parked again, with no `on_release`.
    ///
    /// Cost: O(1), and no allocation, while an object is parked or can be recycled. A lifetime
    /// adds O(log timers). Otherwise the pool [grows](crate::Prefab::grow_by) first.
    ///
    /// # Errors
    ///
    /// The prefab is at its limit, or the pool cannot grow. No hook has run.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut paths = spawnpool::Pool::<Vec<u32>>::with_capacity(8);
    /// let handle = paths.spawn(|path| {
    ///     path.clear();
    ///     path.extend([1, 2, 3]);
    /// })?;
    /// assert_eq!(paths[handle], [1, 2, 3]);
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[inline(always)]
    pub fn spawn(&mut self, init: impl FnOnce(&mut T)) -> Result<Handle<T>, SpawnError> {
        self.spawn_with(|_, object| init(object))
    }

    /// [`spawn`](Self::spawn), at the same cost, for an object that needs to know its own handle.
    ///
    /// # Errors
    ///
    /// As `spawn`.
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
    pub fn spawn_with(
        &mut self,
        init: impl FnOnce(Handle<T>, &mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.spawn_in(0, infallible(init))
    }

    /// [`spawn_with`](Self::spawn_with), at the same cost, for an `init` that can fail.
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
    #[inline(always)]
    pub fn try_spawn_with<E>(
        &mut self,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
    ) -> Result<Handle<T>, SpawnError<E>> {
        self.spawn_in(0, init)
    }

    /// Spawns an object for each item, until the items end or a spawn is refused, and returns how
    /// many it spawned.
    ///
    /// At a limit that rejects, it stops without taking another item, and counts one rejection
    /// unless the iterator's size hint says that it is empty. A prefab that recycles never stops,
    /// and may recycle objects of the same batch.
    ///
    /// Cost: a [`spawn`](Self::spawn) for each object.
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
    pub fn spawn_batch<I: IntoIterator>(
        &mut self,
        items: I,
        init: impl FnMut(Handle<T>, &mut T, I::Item),
    ) -> usize {
        self.spawn_batch_in(0, items.into_iter(), init)
    }

    /// [`spawn`](Self::spawn) from any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// As `spawn`, or `prefab` is from another pool.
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
    pub fn spawn_from(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(&mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.spawn_from_with(prefab, |_, object| init(object))
    }

    /// [`spawn_with`](Self::spawn_with) from any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// As `spawn`, or `prefab` is from another pool.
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
    pub fn spawn_from_with(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(Handle<T>, &mut T),
    ) -> Result<Handle<T>, SpawnError> {
        self.try_spawn_from_with(prefab, infallible(init))
    }

    /// [`try_spawn_with`](Self::try_spawn_with) from any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// As `try_spawn_with`, or `prefab` is from another pool.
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
    pub fn try_spawn_from_with<E>(
        &mut self,
        prefab: PrefabId<T>,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
    ) -> Result<Handle<T>, SpawnError<E>> {
        match self.find_stock(prefab) {
            Some(stock) => self.spawn_in(stock, init),
            None => Err(SpawnError::ForeignId),
        }
    }

    /// [`spawn_batch`](Self::spawn_batch) from any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// `prefab` is from another pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 0))?;
    /// assert_eq!(enemies.spawn_batch_from(orc, [40, 60], |_, health, n| *health = n)?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn_batch_from<I: IntoIterator>(
        &mut self,
        prefab: PrefabId<T>,
        items: I,
        init: impl FnMut(Handle<T>, &mut T, I::Item),
    ) -> Result<usize, SpawnError> {
        let stock = self.find_stock(prefab).ok_or(SpawnError::ForeignId)?;
        Ok(self.spawn_batch_in(stock, items.into_iter(), init))
    }

    fn spawn_batch_in<I: Iterator>(
        &mut self,
        stock: usize,
        mut items: I,
        mut init: impl FnMut(Handle<T>, &mut T, I::Item),
    ) -> usize {
        let mut spawned = 0;
        while !self.would_reject(stock) {
            let Some(item) = items.next() else { return spawned };
            if self
                .spawn_in(stock, infallible(|handle, object| init(handle, object, item)))
                .is_err()
            {
                return spawned;
            }
            spawned += 1;
        }
        if items.size_hint().1 != Some(0) {
            count(&mut self.stocks[stock].counters.rejected);
        }
        spawned
    }

    #[inline]
    fn is_full(&self, stock: usize) -> bool {
        self.stocks[stock].free.taken() >= self.stocks[stock].prefab.policy.most_live()
    }

    #[inline]
    fn would_reject(&self, stock: usize) -> bool {
        self.is_full(stock) && self.stocks[stock].by_age.oldest().is_none()
    }

    /// Every spawn. What a bare pool does not need is in `take_parked` and `enrol`, out of line.
    ///
    /// Each `init` makes a copy of its own, so always inlining it adds no code.
    #[inline(always)]
    fn spawn_in<E>(
        &mut self,
        stock: usize,
        init: impl FnOnce(Handle<T>, &mut T) -> Result<(), E>,
    ) -> Result<Handle<T>, SpawnError<E>> {
        let fast = self.fast.spawn;
        let ready = if fast { self.stocks.first.free.pop() } else { None };
        let index = match ready {
            Some(index) => index,
            None => self.take_parked(stock)?,
        };
        let handle = self.slots.occupy(index);

        let park = move |pool: &mut Self| pool.abandon(stock, index);
        if let Err(error) =
            undo_on_panic(self, |pool| init(handle, &mut pool.slots.cells[index]), park)
        {
            park(self);
            self.stocks[stock].run_on_release(&mut self.slots.cells[index], Cause::Released);
            return Err(SpawnError::Init(error));
        }

        if !fast {
            self.enrol(stock, handle);
        } else if self.stocks.first.free.taken() > self.peak {
            self.peak += 1;
        }
        Ok(handle)
    }

    /// Out of line, so that guarding `init` costs a spawn nothing.
    #[cold]
    #[inline(never)]
    fn abandon(&mut self, stock: usize, index: usize) {
        self.stocks.give_back(stock, &mut self.slots, index);
    }

    /// Recycles or grows as needed, runs `on_spawn`, and pops the slot.
    #[inline(never)]
    fn take_parked<E>(&mut self, stock: usize) -> Result<usize, SpawnError<E>> {
        if self.is_full(stock) {
            self.recycle_oldest(stock)?;
        }
        loop {
            let Stock { free, prefab, .. } = &mut self.stocks[stock];
            if let Some(&index) = free.free().first() {
                // The slot is still on the list here, so a panic in the hook cannot lose it.
                if let Some(hook) = &prefab.on_spawn {
                    hook(&mut self.slots.cells[index as usize]);
                }
                self.stocks.take(stock);
                return Ok(index as usize);
            }
            self.grow(stock)?;
        }
    }

    fn recycle_oldest<E>(&mut self, stock: usize) -> Result<(), SpawnError<E>> {
        let Stock { by_age, counters, prefab, .. } = &mut self.stocks[stock];
        let Some(oldest) = by_age.oldest() else {
            count(&mut counters.rejected);
            return Err(SpawnError::Full {
                prefab: prefab.name.clone(),
                limit: prefab.policy.most_live(),
            });
        };
        count(&mut counters.recycled);
        self.release_at(oldest, Cause::Recycled);
        Ok(())
    }

    /// Enters a newly live object in whichever optional books the pool keeps.
    #[inline(never)]
    fn enrol(&mut self, stock: usize, handle: Handle<T>) {
        self.peak = self.peak.max(self.len());
        let Stock { by_age, counters, free, prefab, .. } = &mut self.stocks[stock];
        counters.peak = counters.peak.max(free.taken());
        if prefab.policy.recycles() {
            self.ages.push_newest(by_age, handle.index());
        }
        if let Some(lifetime) = prefab.policy.lifetime {
            self.timers.set(handle.index(), self.now.saturating_add(lifetime));
        }
        self.visits.note_spawn(handle.index());
        self.record(Event::Spawned { handle });
    }
}
