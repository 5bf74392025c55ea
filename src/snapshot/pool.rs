//! Saving and restoring a pool.

use alloc::collections::TryReserveError;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::convert::identity;
use core::marker::PhantomData;
use core::mem;

use serde::{Deserialize, Deserializer, Serialize};

use super::audit::{Damage, SavedSlots, State, listed, refuse};
use super::envelope::{self, Save};
use super::scalars::Tick;
use crate::pool::Pool;
use crate::pool::stock::Counters;
use crate::slots::FreeList;
use crate::text::Quoted;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pool", deny_unknown_fields)]
pub(super) struct SavedPool<T> {
    slots: SavedSlots,
    prefabs: Vec<SavedPrefab<T>>,
    now: Tick,
    timers: Vec<(u32, Tick)>,
    peak: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Prefab", deny_unknown_fields)]
struct SavedPrefab<T> {
    name: String,
    /// The oldest first if the prefab recycles, and in slot order if not.
    live: Vec<(u32, T)>,
    free: Vec<u32>,
    retired: Vec<u32>,
    peak: u32,
    grown: u64,
    destroyed: u64,
    recycled: u64,
    rejected: u64,
}

/// A save that is known to fit a pool.
pub(super) struct Audited<T> {
    saved: SavedPool<T>,
    /// For each saved prefab, its position in the pool.
    stocks: Vec<usize>,
}

/// # Saves
///
/// The [page on saves](crate::manual::saves) has the format and the rules for a later build.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T> Pool<T> {
    /// The pool's state, for any serde format: live objects, generations, the order of reuse and of
    /// age, timers, the clock and the counts. Parked objects, policies and events are not in it.
    ///
    /// Cost: O(slots) time and memory.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let json = serde_json::to_string(&pool.snapshot())?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn snapshot(&self) -> impl Serialize
    where
        T: Serialize,
    {
        Save::new(self.saved())
    }

    /// Replaces the pool's state with a [`snapshot`](Self::snapshot), all or nothing. The same calls
    /// then give the same handles, passes, recycling and expiry as in the pool that was saved.
    ///
    /// - Prefabs are matched by name. One that the save lacks starts afresh, prewarmed.
    /// - Loaded objects run no hook, and the factories build the parked ones. A replay is therefore
    ///   exact only if each spawn sets every field that the game reads.
    /// - The objects that were here run `on_release`, if live, and then `on_destroy`.
    /// - No event is recorded, and undrained ones are dropped.
    ///
    /// Cost: O(size of the save) calls of the factory, and memory for both states at once.
    ///
    /// # Errors
    ///
    /// The save is damaged, has a later format, names a prefab that is not registered, or has more
    /// live objects than a limit allows. The pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let handle = pool.spawn(|score| *score = 7)?;
    /// let json = serde_json::to_string(&pool.snapshot())?;
    ///
    /// pool.release_all();
    /// pool.restore(&mut serde_json::Deserializer::from_str(&json))?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore<'de, D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error>
    where
        T: Deserialize<'de>,
    {
        let saved = envelope::open(deserializer, PhantomData)?;
        let audited = self.audit(saved).map_err(refuse)?;
        let restored = self.rebuilt(Some(audited)).map_err(refuse)?;
        mem::replace(self, restored).release_all();
        Ok(())
    }

    pub(super) fn saved(&self) -> SavedPool<&T> {
        let entry = |slot: usize| (slot as u32, &self.slots.cells[slot]);
        let mut prefabs: Vec<_> = (self.stocks.iter().enumerate())
            .map(|(position, stock)| {
                let Counters { grown, destroyed, recycled, rejected, .. } = stock.counters;
                SavedPrefab {
                    name: stock.prefab.name.to_string(),
                    live: self.ages.oldest_first(stock.by_age).map(entry).collect(),
                    free: stock.free.free().to_vec(),
                    retired: Vec::new(),
                    peak: self.stock_stats(position).peak as u32,
                    grown,
                    destroyed,
                    recycled,
                    rejected,
                }
            })
            .collect();

        let mut timers = Vec::new();
        for slot in 0..self.slots.count() {
            let owner = self.owners.of(slot);
            if self.slots.is_retired(slot) {
                prefabs[owner].retired.push(slot as u32);
            } else if self.slots.live().contains(slot)
                && !self.stocks[owner].prefab.policy.recycles()
            {
                prefabs[owner].live.push(entry(slot));
            }
            timers.extend(self.timers.deadline(slot).map(|deadline| (slot as u32, Tick(deadline))));
        }
        let slots = SavedSlots::of(&self.slots);
        SavedPool { slots, prefabs, now: Tick(self.now), timers, peak: self.peak as u32 }
    }

    pub(super) fn audit(&self, saved: SavedPool<T>) -> Result<Audited<T>, Damage> {
        let mut stocks = Vec::new();
        for SavedPrefab { name, live, peak, .. } in &saved.prefabs {
            let stock = self
                .prefab(name)
                .and_then(|id| self.stock_of(id))
                .map_err(|error| error.to_string())?;
            let name = Quoted(name);
            if stocks.contains(&stock) {
                return Err(format!("prefab {name} is listed twice"));
            }
            let (live, limit) = (live.len(), self.stocks[stock].prefab.policy.most_live());
            if live > limit {
                return Err(format!(
                    "prefab {name} has {live} live objects, above its limit of {limit}"
                ));
            }
            if live > *peak as usize || *peak > saved.peak {
                return Err(format!(
                    "counts disagree: prefab {name} has {live} live objects and a peak of {peak}, \
                     and its pool has a peak of {}",
                    saved.peak
                ));
            }
            stocks.push(stock);
        }

        let lists = saved
            .prefabs
            .iter()
            .flat_map(|prefab| listed(&prefab.live, &prefab.free, &prefab.retired));
        saved.slots.audit(lists)?;

        let live: usize = saved.prefabs.iter().map(|prefab| prefab.live.len()).sum();
        if live > saved.peak as usize {
            return Err(format!(
                "counts disagree: {live} live objects, but a peak of {}",
                saved.peak
            ));
        }
        let mut timed = vec![false; saved.slots.count()];
        for &(slot, _) in &saved.timers {
            if saved.slots.state(slot)? != State::Live {
                return Err(format!("slot {slot} has a timer, but is not live"));
            }
            if mem::replace(&mut timed[slot as usize], true) {
                return Err(format!("slot {slot} has two timers"));
            }
        }
        Ok(Audited { saved, stocks })
    }

    /// A new pool with this one's prefabs and the saved state. Only a lack of memory can fail.
    pub(super) fn rebuilt(&self, audited: Option<Audited<T>>) -> Result<Self, Damage> {
        let mut pool = self.blank();
        let mut loaded = Vec::new();
        if let Some(Audited { saved, stocks }) = audited {
            pool.fill(saved, &stocks).map_err(|error| error.to_string())?;
            loaded = stocks;
        }
        for stock in (0..pool.stocks.len()).filter(|stock| !loaded.contains(stock)) {
            let prewarm = pool.stocks[stock].prefab.policy.prewarm;
            pool.prewarm_stock(stock, prewarm, identity).map_err(|error| error.to_string())?;
        }
        pool.choose_paths();
        Ok(pool)
    }

    /// Fills a blank pool. Its cells come last, so it is safe to drop if a factory panics.
    fn fill(&mut self, saved: SavedPool<T>, stocks: &[usize]) -> Result<(), TryReserveError> {
        let count = saved.slots.count();
        let mut cells = Vec::new();
        cells.try_reserve_exact(count)?;
        self.uses.timers |= !saved.timers.is_empty();
        self.fit_tables(count, count)?;
        (self.now, self.peak) = (saved.now.0, saved.peak as usize);
        for (slot, Tick(deadline)) in saved.timers {
            self.timers.set(slot as usize, deadline);
        }

        let mut objects = Vec::new();
        for (prefab, &position) in saved.prefabs.into_iter().zip(stocks) {
            let SavedPrefab {
                live, free, retired, peak, grown, destroyed, recycled, rejected, ..
            } = prefab;
            let stock = &mut self.stocks[position];
            stock.free = FreeList::from_parts(live.len(), &free);
            stock.slots = live.len() + free.len() + retired.len();
            stock.counters = Counters { peak: peak as usize, grown, destroyed, recycled, rejected };
            for (slot, state) in listed(&live, &free, &retired) {
                self.owners.set(slot as usize, position);
                if state == State::Live && stock.prefab.policy.recycles() {
                    self.ages.push_newest(&mut stock.by_age, slot as usize);
                }
            }
            objects.extend(live);
        }

        self.stocks.recount();

        objects.sort_unstable_by_key(|&(slot, _)| slot);
        let mut objects = objects.into_iter().peekable();
        cells.extend((0..count).map(
            |slot| match objects.next_if(|&(live, _)| live as usize == slot) {
                Some((_, object)) => object,
                None => (self.stocks[self.owners.of(slot)].prefab.factory)(),
            },
        ));
        self.slots = saved.slots.into_slots(cells);
        Ok(())
    }
}
