//! Expiry across pools, in one order.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::mem;
use core::panic::Location;

use super::MultiPool;
use super::directory::{Directory, Entry};
use crate::handle::AnyHandle;
use crate::ledger::Ledger;
use crate::policy::Cause;

/// # Time
impl MultiPool {
    /// [`Pool::advance`](crate::Pool::advance) on every pool at once. Each has a clock of its own.
    ///
    /// `on_expire` sees the longest overdue object first, whichever pool it is in. Ties go to the
    /// lower slot, and then to the prefab whose name sorts first.
    ///
    /// Cost: O(archetypes), and for each object that expires O(pools that have something due).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32).lifetime(60))?;
    /// pools.spawn(coin, |_| {})?;
    ///
    /// let mut lost = 0;
    /// pools.advance(60, |_, object| lost += object.downcast_ref::<u32>().unwrap_or(&0));
    /// assert_eq!(lost, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(AnyHandle, &mut dyn Any)) {
        let caller = Location::caller();
        let Self { directory, due, .. } = self;
        due.move_clocks(ticks, directory);
        while let Some((first, handle)) = due.first(directory) {
            let entry = directory.get_mut(handle.archetype).expect("it was just listed");
            on_expire(handle, entry.pool.object_mut(handle.raw));
            let (ledger, store) = entry.pool.parts();
            ledger.release_slot(handle.raw.index(), Cause::Expired, store, caller);
            due.update(first, Some(ledger));
        }
    }

    /// [`Pool::advance_with`](crate::Pool::advance_with) on every pool at once, in the order and at
    /// the cost of [`advance`](Self::advance).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// let mut pools = MultiPool::new();
    /// let shell = pools.register(Prefab::new("shell", || 40_u32).lifetime(60))?;
    /// let blast = pools.register(Prefab::new("blast", || 0.0_f32))?;
    /// pools.spawn(shell, |_| {})?;
    ///
    /// pools.advance_with(60, |pools, expired| {
    ///     if let Some(shell) = expired.downcast::<u32>() {
    ///         let charge = pools[shell] as f32;
    ///         pools.spawn(blast, |radius| *radius = charge.sqrt()).unwrap();
    ///     }
    /// });
    /// assert_eq!(pools.pool::<f32>().map(|blasts| blasts.len()), Some(pools.len()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn advance_with(&mut self, ticks: u64, mut on_expire: impl FnMut(&mut Self, AnyHandle)) {
        let caller = Location::caller();
        // Taken out, since `on_expire` may advance too.
        let mut due = mem::take(&mut self.due);
        for _ in 0..due.move_clocks(ticks, &mut self.directory) {
            let Some((first, handle)) = due.first_by_now(&mut self.directory) else { break };
            on_expire(self, handle);
            if let Some(entry) = self.directory.get_mut(handle.archetype) {
                let (ledger, store) = entry.pool.parts();
                ledger.expire(handle.raw, store, caller);
                due.update(first, Some(ledger));
            }
        }
        if due.0.capacity() > self.due.0.capacity() {
            self.due = due;
        }
    }
}

/// The object that expires next in one pool.
#[derive(Clone, Copy, PartialEq)]
struct Due {
    handle: AnyHandle,
    /// It is lower for the longer overdue, and then for the lower slot.
    rank: u128,
}

impl Due {
    #[inline(always)]
    fn of(archetype: TypeId, ledger: &mut Ledger) -> Option<Self> {
        let raw = ledger.next_due()?;
        let overdue = ledger.timers().now() - ledger.timers().deadline(raw.index())?;
        let rank = (u128::from(u64::MAX - overdue) << 64) + raw.index() as u128;
        Some(Self { handle: AnyHandle { raw, archetype }, rank })
    }
}

/// An entry for each pool that has something due. It is kept for its room, so that no `advance` allocates.
#[derive(Default)]
pub(super) struct DuePools(Vec<Due>);

impl DuePools {
    pub(super) fn reserve(&mut self, pools: usize) {
        self.0.reserve(pools);
    }

    /// Lists the pools that then have something due, and returns the number of objects that are.
    fn move_clocks(&mut self, ticks: u64, directory: &mut Directory) -> usize {
        self.0.clear();
        let advance = |entry: &mut Entry| {
            let archetype = entry.archetype();
            let ledger = entry.ledger_mut();
            let count = ledger.advance(ticks);
            self.0.extend(Due::of(archetype, ledger));
            count
        };
        directory.entries_mut().iter_mut().map(advance).sum()
    }

    /// The object that is listed to expire first, and the place of its entry.
    #[inline]
    fn first(&self, directory: &Directory) -> Option<(usize, AnyHandle)> {
        let mut first = 0;
        let mut lowest = self.0.first()?.rank;
        let mut may_tie = false;
        // With no branch, since the pools take turns at random.
        for (place, due) in self.0.iter().enumerate().skip(1) {
            may_tie |= due.rank == lowest;
            first = if due.rank < lowest { place } else { first };
            lowest = lowest.min(due.rank);
        }
        if may_tie {
            first = self.first_by_name(lowest, directory);
        }
        Some((first, self.0[first].handle))
    }

    /// Breaks a tie by the prefabs' names, which a later build of a game cannot rearrange.
    #[cold]
    fn first_by_name(&self, rank: u128, directory: &Directory) -> usize {
        let name = |&place: &usize| {
            let AnyHandle { raw, archetype } = self.0[place].handle;
            let ledger = directory.get(archetype)?.pool.ledger();
            Some(ledger.prefabs()[ledger.owner(raw.index())].name())
        };
        let tied = (0..self.0.len()).filter(|&place| self.0[place].rank == rank);
        tied.min_by_key(name).unwrap_or_default()
    }

    /// [`first`](Self::first), when the pools may have changed. An entry is never later than the truth.
    fn first_by_now(&mut self, directory: &mut Directory) -> Option<(usize, AnyHandle)> {
        loop {
            let (place, handle) = self.first(directory)?;
            let listed = self.0[place];
            self.update(place, directory.get_mut(handle.archetype).map(Entry::ledger_mut));
            if self.0.get(place) == Some(&listed) {
                return Some((place, handle));
            }
        }
    }

    /// Lists what is next in the pool at `place`, if it still exists and anything is.
    #[inline]
    fn update(&mut self, place: usize, ledger: Option<&mut Ledger>) {
        match ledger.and_then(|ledger| Due::of(self.0[place].handle.archetype, ledger)) {
            Some(next) => self.0[place] = next,
            None => _ = self.0.remove(place),
        }
    }
}
