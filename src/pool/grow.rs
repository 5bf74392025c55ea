//! Building objects, and destroying them.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use super::Pool;
use super::age::Link;
use super::prefabs::PrefabId;
use super::stock::count;
use crate::error::{PrefabError, ReserveError, SpawnError};
use crate::slots::reserve_total;

/// Turns the slots needed into the slots to reserve.
type Rounding = fn(usize) -> usize;

/// Keeps the cost of many small growths linear.
fn amortized(slots: usize) -> usize {
    slots.checked_next_power_of_two().unwrap_or(slots)
}

/// Gives a table an entry for each of `slots` slots, and room for `room`.
pub(super) fn fit_table<X: Clone>(
    table: &mut Vec<X>,
    slots: usize,
    room: usize,
    blank: X,
) -> Result<(), TryReserveError> {
    reserve_total(table, room)?;
    table.resize(slots, blank);
    Ok(())
}

/// # Size
impl<T> Pool<T> {
    /// Builds exactly `count` more objects of the first prefab. Call it in slices behind a loading
    /// screen: the handles are the same as if they had been built at once.
    ///
    /// Cost: O(count) calls of the factory, amortized.
    ///
    /// # Errors
    ///
    /// The objects would pass the limit, or there is no room for them. None has been built.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::default();
    /// for _frame in 0..10 {
    ///     pool.prewarm(100)?;
    /// }
    /// assert_eq!(pool.stats().parked, 1000);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prewarm(&mut self, count: usize) -> Result<(), PrefabError> {
        self.prewarm_stock(0, count, amortized)
    }

    /// [`prewarm`](Self::prewarm) for any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// As `prewarm`, or `prefab` is from another pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// enemies.prewarm_of(orc, 20)?;
    /// assert_eq!(enemies.stats_of(orc)?.parked, 20);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prewarm_of(&mut self, prefab: PrefabId<T>, count: usize) -> Result<(), PrefabError> {
        self.prewarm_stock(self.stock_of(prefab)?, count, amortized)
    }

    pub(crate) fn prewarm_stock(
        &mut self,
        stock: usize,
        count: usize,
        round: Rounding,
    ) -> Result<(), PrefabError> {
        let end = self.reserve_prewarm(stock, count, round)?;
        self.build_until(stock, end);
        Ok(())
    }

    /// Carries out a prewarm that `reserve_prewarm` has made room for.
    pub(super) fn build_until(&mut self, stock: usize, end: usize) {
        while self.slots.count() < end {
            self.build_one(stock);
        }
    }

    /// Does all of a prewarm that can be refused, and returns the slots that it will end with.
    pub(super) fn reserve_prewarm(
        &mut self,
        stock: usize,
        count: usize,
        round: Rounding,
    ) -> Result<usize, PrefabError> {
        let prefab = &self.stocks[stock].prefab;
        let (usable, limit) = (self.stocks[stock].free.usable(), prefab.policy.most_live());
        if prefab.policy.limit.is_some() && count > limit.saturating_sub(usable) {
            let (prefab, prewarm) = (prefab.name.clone(), usable.saturating_add(count));
            return Err(PrefabError::PrewarmAboveLimit { prefab, prewarm, limit });
        }
        self.make_room(stock, count, round)
            .map_err(|reason| self.stocks[stock].prefab.no_room(reason))
    }

    /// Builds a batch for a prefab that is below its limit and has nothing parked.
    #[cold]
    pub(super) fn grow<E>(&mut self, stock: usize) -> Result<(), SpawnError<E>> {
        let policy = self.stocks[stock].prefab.policy;
        let batch = policy.grow_by.min(policy.most_live() - self.stocks[stock].free.usable());
        let end = self.make_room(stock, batch, amortized).map_err(|reason| {
            count(&mut self.stocks[stock].counters.rejected);
            SpawnError::NoRoom { prefab: self.stocks[stock].prefab.name.clone(), reason }
        })?;
        while self.slots.count() < end {
            self.build_one(stock);
            count(&mut self.stocks[stock].counters.grown);
        }
        Ok(())
    }

    /// Reserves everything that `usable` more objects need, and returns the slots they end with.
    fn make_room(
        &mut self,
        stock: usize,
        usable: usize,
        round: Rounding,
    ) -> Result<usize, ReserveError> {
        let end = self.slots.count_after(usable)?;
        self.slots
            .try_reserve(round(end))
            .and_then(|()| self.stocks[stock].free.try_reserve(usable, round))
            .and_then(|()| self.fit_tables(end, round(end)))
            .map_err(|_| ReserveError::OutOfMemory { requested: usable })?;
        Ok(end)
    }

    pub(crate) fn fit_tables(&mut self, slots: usize, room: usize) -> Result<(), TryReserveError> {
        if self.uses.owners {
            fit_table(&mut self.owners.0, slots, room, 0)?;
        }
        if self.uses.ages {
            fit_table(&mut self.ages.0, slots, room, Link::default())?;
        }
        if self.uses.timers {
            self.timers.fit(slots, room)?;
        }
        self.visits.fit(slots, room)
    }

    /// The pool is whole before and after, so the factory may panic.
    #[inline]
    fn build_one(&mut self, stock: usize) {
        let object = (self.stocks[stock].prefab.factory)();
        self.owners.set(self.slots.count(), stock);
        self.slots.push(object, &mut self.stocks[stock].free);
        self.stocks[stock].slots += 1;
    }

    /// Destroys parked objects from the last slot down, until only `keep` are parked or it comes to
    /// a live one, and gives back their memory. `keep` counts all prefabs together.
    ///
    /// Objects never move, so a live one holds on to the slots before it. Four bytes a slot remain:
    /// generations are kept, so that stale handles stay stale.
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::with_capacity(1000);
    /// pool.trim(10);
    /// assert_eq!((pool.stats().parked, pool.stats().destroyed), (10, 990));
    /// ```
    pub fn trim(&mut self, keep: usize) {
        let (mut end, live_end) = (self.slots.count(), self.slots.live_end());
        let mut surplus = self.stats().parked.saturating_sub(keep);
        while surplus > 0 && end > live_end {
            end -= 1;
            surplus -= usize::from(!self.slots.is_retired(end));
            let stock = &mut self.stocks[self.owners.of(end)];
            stock.slots -= 1;
            count(&mut stock.counters.destroyed);
        }
        if end == self.slots.count() {
            return;
        }
        self.stocks.iter_mut().for_each(|stock| stock.free.cut(end));

        for (mut object, index) in self.slots.cut(end).zip(end..) {
            self.stocks[self.owners.of(index)].run_on_destroy(&mut object);
        }

        self.slots.shrink_to_fit();
        cut_table(&mut self.owners.0, end);
        cut_table(&mut self.ages.0, end);
        self.timers.cut(end);
        self.visits.cut(end);
        self.choose_paths();
    }
}

pub(super) fn cut_table<X>(table: &mut Vec<X>, end: usize) {
    table.truncate(end);
    table.shrink_to_fit();
}
